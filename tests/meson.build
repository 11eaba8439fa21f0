test_base = declare_dependency(
  include_directories: include_directories('.'),
  dependencies: dependency('catch2'),
  compile_args: [
    '-DDRUDGE_SOURCE_DIR="@0@"'.format(meson.project_source_root()),
    '-DDRUDGE_BUILD_DIR="@0@"'.format(meson.project_build_root()),
  ],
)
# Tests spend their time in other programs, so optimising them would only slow the build.
test_options = ['optimization=0']
test_precompiled = '../../core/precompiled.hpp'
test_main = declare_dependency(
  dependencies: test_base,
  link_whole: static_library('test-main', 'support/main.cpp', dependencies: dependency('catch2'),
    override_options: test_options),
)

world = declare_dependency(
  dependencies: [test_base, util],
  link_with: static_library('world', 'support/world.cpp', dependencies: [test_base, util],
    override_options: test_options),
)

api = declare_dependency(
  dependencies: world,
  link_with: static_library('api', 'support/api.cpp', dependencies: world, override_options: test_options),
)

# Needs DRUDGE_TEST_FORGES and DRUDGE_TEST_GITEA, which scripts/test sets.
test_forge = declare_dependency(
  dependencies: [test_base, util],
  link_with: static_library('test-forge', 'support/test_forge.cpp', dependencies: [test_base, util],
    override_options: test_options),
)

subdir('unit')
subdir('harness')
subdir('e2e')
subdir('plugin')
subdir('forge')
subdir('sandbox')
subdir('crash')
subdir('fuzz')
subdir('dashboard')
subdir('bench')
