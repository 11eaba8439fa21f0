cli_files = []
foreach name, file : {
  'bash_completion': 'packaging/completion/drudge.bash',
  'zsh_completion': 'packaging/completion/drudge.zsh',
  'fish_completion': 'packaging/completion/drudge.fish',
  'man_page': 'packaging/drudge.1.in',
}
  cli_files += configure_file(input: embedding, output: name + '_text.cpp',
    configuration: {'NAME': name, 'FILE': file, 'TEXT': fs.read(meson.project_source_root() / file)})
endforeach

cli = declare_dependency(
  dependencies: commands,
  link_with: static_library('cli', 'cli.cpp', 'help.cpp', 'output.cpp', 'parameters.cpp', 'words.cpp',
    'completion.cpp', 'man_page.cpp', 'offers.cpp', cli_files,
    dependencies: [commands, dependency('CLI11', include_type: 'system')],
    cpp_pch: precompiled,
    override_options: small_code),
)
