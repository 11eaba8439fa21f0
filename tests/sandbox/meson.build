enclosed = declare_dependency(
  dependencies: [world, dependency('threads')],
  link_with: static_library('enclosed', 'enclosed.cpp', dependencies: world, override_options: test_options),
)

# Needs bubblewrap. Under support/with_engine.sh it tests that engine instead, and then "[image]" applies too.
conformance_test = executable('conformance-test', 'conformance_test.cpp',
  dependencies: [test_main, enclosed],
  override_options: test_options,
)
test('conformance', conformance_test, args: '~[image]', depends: [drudge, plugins], suite: 'sandbox', timeout: 600)

sandbox_test = executable('sandbox-test', 'clone_test.cpp', 'login_test.cpp', 'sbx_test.cpp', 'setting_up_test.cpp',
  dependencies: [test_main, enclosed],
  override_options: test_options,
  cpp_pch: test_precompiled,
)
test('sandbox', sandbox_test, depends: [drudge, plugins], suite: 'sandbox', timeout: 600)

# Also needs DRUDGE_TEST_AGENTS, and a network namespace with only loopback.
enclosed_agents_test = executable('enclosed-agents-test', 'agents_test.cpp',
  dependencies: [test_main, enclosed, real_agent],
  override_options: test_options,
)
test('enclosed-agents', enclosed_agents_test, args: '~[image]', depends: [drudge, plugins], suite: 'agents', timeout: 600)

# Runs under support/with_cluster.sh, and needs DRUDGE_TEST_AGENTS.
executable('cluster-test', 'cluster_test.cpp',
  dependencies: [test_main, enclosed, real_agent],
  override_options: test_options,
)
