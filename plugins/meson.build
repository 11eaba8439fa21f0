# Every plugin is built into this folder, where the built program looks for it. They use the public SDK only.
plugin_sources = {
  'agent-command': files('agents/command/command.cpp'),
  'sandbox-host': files('sandboxes/host/host.cpp'),
}

plugins = []
foreach name, sources : plugin_sources
  plugins += shared_module('drudge-' + name, sources,
    name_prefix: '',
    include_directories: include_directories('.'),
    dependencies: sdk,
    gnu_symbol_visibility: 'inlineshidden',
  )
endforeach
plugin_dir = meson.current_build_dir()
