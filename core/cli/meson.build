cli = declare_dependency(
  dependencies: commands,
  link_with: static_library('cli', 'cli.cpp', 'help.cpp', 'output.cpp', 'parameters.cpp', 'words.cpp',
    dependencies: [commands, dependency('CLI11', include_type: 'system')],
    cpp_pch: precompiled),
)
