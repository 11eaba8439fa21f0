# Run by scripts/bench, not with the tests.
bench = executable('bench', 'daemon_bench.cpp', 'forge_bench.cpp', 'ledger_bench.cpp', 'launch_bench.cpp', 'measure.cpp',
  'load_bench.cpp', 'sandbox_bench.cpp', 'stream_bench.cpp',
  dependencies: [test_main, browser, api, enclosed, hosted],
  override_options: test_options,
  cpp_pch: test_precompiled,
)
benchmark('bench', bench, depends: [drudge, plugins], timeout: 600)
