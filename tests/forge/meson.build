plugins_test = executable('plugins-test', 'conformance_test.cpp',
  dependencies: [test_main, test_forge, plugin],
  override_options: test_options,
)
test('forge-plugins', plugins_test, depends: plugins, suite: 'forges', timeout: 600)
