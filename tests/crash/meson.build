trap = declare_dependency(
  dependencies: [test_base, util],
  link_with: static_library('trap', 'trap.cpp', dependencies: [test_base, util], override_options: test_options),
)

# drudge's own objects, linked once more so that their calls of these go through mortal.cpp. A function whose
# signature has changed fails the link.
string_view = 'St17basic_string_viewIcSt11char_traitsIcEE'
wrapped = {
  'MAIN': 'main',
  'FORK': 'fork',
  'SETSID': 'setsid',
  'SETPGID': 'setpgid',
  'EXECV': 'execv',
  'OPEN': 'sqlite3_open_v2',
  'COMMIT': '_ZN6drudge11Transaction6commitEv',
  'SPAWN': '_ZN6drudge5spawnERKNS_7ProgramERKSt6vectorIiSaIiEE',
  'RUN': '_ZN6drudge11run_programERKNS_7ProgramENS_8DeadlineE' + string_view,
  'REPLACE': '_ZN6drudge12replace_fileERKNSt10filesystem7__cxx114pathE' + string_view,
}
symbols = []
wraps = []
foreach name, symbol : wrapped
  symbols += '-DSYMBOL_@0@="@1@"'.format(name, symbol)
  wraps += '-Wl,--wrap=' + symbol
endforeach
mortal = executable('mortal-drudge', 'mortal.cpp',
  objects: drudge.extract_all_objects(recursive: false),
  dependencies: [trap, cli, http, mcp],
  cpp_args: symbols,
  link_args: wraps + '-Wl,--exclude-libs,ALL',
  override_options: test_options,
)
# It looks for these beside itself.
beside_mortal = []
foreach name : ['plugins', 'drudge-relay']
  beside_mortal += custom_target('mortal-' + name, output: name,
    command: ['ln', '-sfn', '..' / '..' / name, '@OUTPUT@'], depends: plugins, build_by_default: true)
endforeach

# Its [forge] cases need DRUDGE_TEST_FORGES, its [sandbox] case bubblewrap, and its [engine] case
# support/with_engine.sh.
crash_test = executable('crash-test', 'journey.cpp', 'matrix_test.cpp',
  dependencies: [test_main, trap, hosted, enclosed],
  override_options: test_options,
)
test('crash', crash_test, args: '[local]', depends: [drudge, plugins, mortal, beside_mortal], timeout: 600)
alias_target('crash', crash_test, drudge, plugins, mortal, beside_mortal)
