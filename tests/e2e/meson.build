# These run the built program.
e2e_test = executable('e2e-test',
  'cli_test.cpp',
  'control_test.cpp',
  'exchange_test.cpp',
  'keeping_test.cpp',
  'lease_test.cpp',
  'merge_test.cpp',
  'packet_test.cpp',
  'property_test.cpp',
  'session_test.cpp',
  'verify_test.cpp',
  'workspace_test.cpp',
  dependencies: [test_main, world],
  override_options: test_options,
  cpp_pch: test_precompiled,
)
test('e2e', e2e_test, depends: [drudge, plugins], timeout: 900)

scheduler_test = executable('scheduler-test',
  'chaos_test.cpp', 'daemon_test.cpp', 'dispatch_test.cpp', 'limits_test.cpp', 'line_test.cpp', 'money_test.cpp',
  dependencies: [test_main, world],
  override_options: test_options,
  cpp_pch: test_precompiled,
)
test('scheduler', scheduler_test, depends: [drudge, plugins], timeout: 900)

api_test = executable('api-test', 'api_test.cpp', 'stream_test.cpp',
  dependencies: [test_main, api],
  override_options: test_options,
)
test('api', api_test, depends: [drudge, plugins], timeout: 300)

notify_test = executable('notify-test', 'delivery_test.cpp', 'notifier_test.cpp', '../support/receiver.cpp',
  dependencies: [test_main, world, scheduler],
  override_options: test_options,
)
test('notify', notify_test, depends: [drudge, plugins], timeout: 600)

ship_test = executable('ship-test', 'deployment_test.cpp', 'release_test.cpp',
  dependencies: [test_main, world],
  override_options: test_options,
)
test('shipping', ship_test, depends: [drudge, plugins], timeout: 300)

pass_test = executable('pass-test', 'pass_test.cpp',
  dependencies: [test_main, world],
  override_options: test_options,
)
test('passes', pass_test, depends: [drudge, plugins], timeout: 600)

report_test = executable('report-test', 'operations_test.cpp', 'report_test.cpp',
  dependencies: [test_main, world, ledger],
  override_options: test_options,
)
test('reports', report_test, depends: [drudge, plugins], timeout: 300)

care_test = executable('care-test', 'adr_test.cpp', 'contest_test.cpp', 'hook_test.cpp', 'prompt_test.cpp',
  dependencies: [test_main, world],
  override_options: test_options,
  cpp_pch: test_precompiled,
)
test('care', care_test, depends: [drudge, plugins], timeout: 600)

# Needs DRUDGE_TEST_AGENTS, and a network namespace with only loopback.
real_agents_test = executable('real-agents-test', 'real_agents_test.cpp',
  dependencies: [test_main, world, real_agent],
  override_options: test_options,
)
test('real-agents', real_agents_test, depends: [drudge, plugins], suite: 'agents', timeout: 600)

# Its [sdk] cases need DRUDGE_TEST_MCP, which scripts/test sets.
steering_test = executable('steering-test', 'configure_test.cpp', 'glance_test.cpp', 'manual_test.cpp',
  'mcp_test.cpp',
  dependencies: [test_main, world],
  override_options: test_options,
)
test('steering', steering_test, depends: [drudge, plugins], timeout: 600)

# Its [systemd] case needs tests/support/with_systemd.sh.
install_test = executable('install-test', 'install_test.cpp',
  dependencies: [test_main, world],
  override_options: test_options,
)
test('install', install_test, args: '~[systemd]', depends: [drudge, plugins, man_page], timeout: 600)
