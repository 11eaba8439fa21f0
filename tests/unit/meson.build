unit_test = executable('unit-test',
  'config_test.cpp',
  'forge_test.cpp',
  'ledger_test.cpp',
  'lifecycle_test.cpp',
  'packet_test.cpp',
  'scheduling_test.cpp',
  'text_test.cpp',
  dependencies: [test_main, commands],
  override_options: test_options,
  cpp_pch: test_precompiled,
)
test('unit', unit_test)
