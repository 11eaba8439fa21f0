# scripts/fuzz builds the same targets for libFuzzer. entry.cpp is here so that it is compiled and linted with them.
fuzz_test = executable('fuzz-test', 'entry.cpp', 'fuzz_test.cpp', 'targets.cpp',
  dependencies: [test_main, mcp],
  override_options: test_options,
)
test('fuzz', fuzz_test, depends: plugins)
