# Needs DRUDGE_TEST_BROWSER, which scripts/test sets, and a network namespace with only loopback.
browser = declare_dependency(
  dependencies: world,
  link_with: static_library('browser', 'browser.cpp', dependencies: world, override_options: test_options),
)
dashboard_test = executable('dashboard-test', 'dashboard_test.cpp',
  dependencies: [test_main, browser],
  override_options: test_options,
)
test('dashboard', dashboard_test, depends: [drudge, plugins], suite: 'browser', timeout: 600)
