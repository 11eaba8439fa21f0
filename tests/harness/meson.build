real_agent = declare_dependency(
  dependencies: [test_base, model],
  link_with: static_library('real-agent', '../support/real_agent.cpp',
    dependencies: [test_base, model],
    override_options: test_options),
)

transcript = declare_dependency(
  dependencies: [test_main, plugin],
  link_with: static_library('transcript', 'transcript.cpp',
    dependencies: [test_base, plugin],
    override_options: test_options),
)

recordings_test = executable('recordings-test', 'recordings_test.cpp', 'start_test.cpp',
  dependencies: transcript,
  override_options: test_options,
)
test('recordings', recordings_test, depends: plugins)

# Needs DRUDGE_TEST_AGENTS, and a network namespace with only loopback.
agents_test = executable('agents-test', 'acp_test.cpp', 'agents_test.cpp', 'trial.cpp',
  dependencies: [transcript, real_agent, world],
  override_options: test_options,
)
test('agents', agents_test, depends: [drudge, plugins], suite: 'agents', timeout: 600)
