# Needs DRUDGE_TEST_FORGES and DRUDGE_TEST_GITEA.
plugins_test = executable('plugins-test', 'conformance_test.cpp', 'http_test.cpp', 'traps_test.cpp',
  include_directories: include_directories('../../plugins'),
  dependencies: [test_main, test_forge, plugin, dependency('threads')],
  override_options: test_options,
)
test('forge-plugins', plugins_test, depends: [drudge, plugins], suite: 'forges', timeout: 900)

hosted = declare_dependency(
  dependencies: [world, test_forge],
  link_with: static_library('hosted', 'hosted.cpp', dependencies: [world, test_forge], override_options: test_options),
)

# Also needs DRUDGE_TEST_AGENTS, and a network namespace with only loopback.
scenario_test = executable('scenario-test',
  'pass_test.cpp',
  'intake_test.cpp', 'journey_test.cpp', 'merge_test.cpp', 'pull_test.cpp', 'trouble_test.cpp', '../support/receiver.cpp',
  'release_test.cpp',
  dependencies: [test_main, hosted, real_agent],
  override_options: test_options,
  cpp_pch: test_precompiled,
)
test('forge-scenarios', scenario_test, depends: [drudge, plugins], suite: 'forges', timeout: 1200)
