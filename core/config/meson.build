config_files = []
foreach name, file : {
  'default_settings': 'config/defaults.toml',
  'setting_help': 'config/help.toml',
  'outside_rules': 'config/outside.md',
  'demo_agent': 'config/demo/agent.sh',
  'ticket_schema': 'config/schemas/ticket.json',
  'packet_schema': 'config/schemas/packet.json',
  'manifest_schema': 'config/schemas/manifest.json',
  'sandbox_schema': 'config/schemas/sandbox.json',
  'answer_schemas': 'config/schemas/answers.json',
  'handoff_schema': 'config/schemas/handoff.json',
}
  text = fs.read(meson.project_source_root() / file) + (name == 'default_settings' ? shipped_hooks : '')
  config_files += configure_file(input: embedding, output: name + '.cpp',
    configuration: {'NAME': name, 'FILE': file, 'TEXT': text})
endforeach

prompts = []
foreach name, purpose : prompt_purposes
  prompts += 'BuiltInPrompt{"@0@", "@1@", R"embedded('.format(name, purpose) \
    + fs.read(meson.project_source_root() / 'config/prompts' / name + '.md') + ')embedded"}'
endforeach
config_files += configure_file(input: 'prompts.cpp.in', output: 'prompts.cpp', configuration: {'PROMPTS': ',\n'.join(prompts)})

scaffolds = []
foreach name : scaffold_files
  scaffolds += '{"@0@", R"embedded('.format(name) + fs.read(meson.project_source_root() / 'config/plugins' / name) + ')embedded"}'
endforeach
config_files += configure_file(input: 'scaffolds.cpp.in', output: 'scaffolds.cpp', configuration: {'FILES': ',\n'.join(scaffolds)})

# From its headers, toml++ adds no shared library to the program's start.
toml = dependency('tomlplusplus', version: '>=3.3').partial_dependency(includes: true)
# It is headers only, and has no pkg-config file.
cpp.has_header('valijson/adapters/boost_json_adapter.hpp', required: true)
config = declare_dependency(
  dependencies: model,
  link_with: static_library('config',
    'credentials.cpp', 'load.cpp', 'notify.cpp', 'paths.cpp', 'schemas.cpp', 'settings.cpp', 'toml.cpp', 'validate.cpp', config_files,
    'deployments.cpp',
    'setting_key.cpp', 'settings_schema.cpp', 'toml_edit.cpp',
    dependencies: [model, toml], cpp_args: '-DVALIJSON_USE_EXCEPTIONS=1',
    cpp_pch: precompiled,
    override_options: small_code),
)
