config_files = []
foreach name, file : {
  'default_settings': 'config/defaults.toml',
  'default_prompt': 'config/prompt.md',
  'demo_agent': 'config/demo/agent.sh',
}
  config_files += configure_file(input: embedding, output: name + '.cpp',
    configuration: {'NAME': name, 'FILE': file, 'TEXT': fs.read(meson.project_source_root() / file)})
endforeach

# From its headers, toml++ adds no shared library to the program's start.
toml = dependency('tomlplusplus', version: '>=3.3').partial_dependency(includes: true)
config = declare_dependency(
  dependencies: model,
  link_with: static_library('config', 'load.cpp', 'paths.cpp', 'settings.cpp', 'toml.cpp', 'validate.cpp', config_files,
    dependencies: [model, toml]),
)
