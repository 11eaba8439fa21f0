project('drudge', 'cpp',
  version: '0.1.0',
  meson_version: '>=1.0',
  default_options: ['cpp_std=c++20', 'buildtype=release', 'optimization=2', 'warning_level=3'],
)

if host_machine.system() != 'linux'
  error('drudge runs on Linux only')
endif

cpp = meson.get_compiler('cpp')
add_project_arguments(
  # Designated initialisers leave members out on purpose: they keep their defaults.
  '-Wno-missing-field-initializers',
  '-Wshadow',
  '-DDRUDGE_VERSION="@0@"'.format(meson.project_version()),
  language: 'cpp',
)
if cpp.get_id() == 'gcc' and cpp.version().version_compare('<13')
  # GCC 12 raises these inside std::string and std::optional when it optimises (its bugs 105329 and 80635).
  add_project_arguments('-Wno-restrict', '-Wno-maybe-uninitialized', language: 'cpp')
endif
if dependency('fmt').version().version_compare('>=12.2')
  # Without this, <fmt/core.h> has no fmt::format.
  add_project_arguments('-DFMT_DEPRECATED_HEAVY_CORE', language: 'cpp')
endif

# For the program, and the plugins that a launch loads. Only C crosses between them, and what each links stays hidden.
own_runtime = get_option('b_sanitize') == 'none' ? ['-static-libstdc++', '-static-libgcc'] : []

# The program finds the relay and the plugins beside itself, built or installed, so an installed tree can be moved.
program_dir = get_option('libexecdir') / 'drudge'

subdir('config/hooks')
subdir('config/plugins')
subdir('config/prompts')
subdir('core')
subdir('plugins')

drudge = executable('drudge', main_sources, dependencies: [cli, http, mcp],
  link_args: ['-Wl,--exclude-libs,ALL,--gc-sections', own_runtime],
  install: true, install_dir: program_dir)

# It runs inside sandboxes, whatever their C library. Whoever needs the plugins needs it too.
plugins += executable('drudge-relay', relay_sources, include_directories: core_includes,
  cpp_args: '-ffunction-sections', link_args: ['-static', '-s', '-Wl,--gc-sections'],
  override_options: ['b_sanitize=none'], install: true, install_dir: program_dir)

subdir('packaging')

alias_target('program', drudge, plugins, man_page)

if get_option('tests')
  subdir('tests')
endif
