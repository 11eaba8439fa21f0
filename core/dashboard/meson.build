dashboard_source = files('no_assets.cpp')
if get_option('dashboard')
  node = find_program('node', required: false)
  npm = find_program('npm', required: false)
  if not node.found() or not npm.found()
    error('the dashboard is built with node and npm: install them, or set -Ddashboard=false')
  endif
  dashboard_packages = custom_target('dashboard-packages', input: 'install.js', output: 'installed',
    depend_files: 'package.json', command: [node, '@INPUT@', npm, '@OUTPUT@'])
  dashboard_source = custom_target('dashboard-assets', input: 'bundle.js', output: 'assets.cpp', depfile: 'assets.d',
    depends: dashboard_packages, depend_files: 'tsconfig.json', command: [node, '@INPUT@', '@OUTPUT@', '@DEPFILE@'])
endif
dashboard = declare_dependency(
  include_directories: core_includes,
  link_with: static_library('dashboard', dashboard_source, include_directories: core_includes,
    cpp_args: '-Wno-overlength-strings'),
)
