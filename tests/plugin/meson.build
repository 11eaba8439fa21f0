add_languages('c', native: false)
c_options = test_options + ['c_std=gnu11']

test_plugins = [shared_module('drudge-agent-frozen', 'frozen/frozen.c', name_prefix: '', override_options: c_options)]

faulty = [['agent', 'future', '1']]
foreach kind : scaffold_kinds
  faulty += [[kind, 'faulty', '0']]
  test_plugins += shared_module('drudge-@0@-example'.format(kind), '../../config/plugins' / kind + '.cpp',
    name_prefix: '',
    dependencies: sdk,
    override_options: test_options,
  )
endforeach
foreach one : faulty
  test_plugins += shared_module('drudge-@0@-@1@'.format(one[0], one[1]), 'faulty.c',
    name_prefix: '',
    c_args: ['-DKIND="@0@"'.format(one[0]), '-DNAME="@0@"'.format(one[1]), '-DAHEAD=' + one[2],
      '-Wno-missing-field-initializers'],
    dependencies: sdk_c,
    override_options: c_options,
  )
endforeach

sdk_test = executable('sdk-test', 'sdk_test.cpp',
  dependencies: [test_main, world, plugin],
  override_options: test_options,
)
test('sdk', sdk_test, depends: [drudge, plugins, test_plugins], timeout: 600)
