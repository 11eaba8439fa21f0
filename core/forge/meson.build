forge = declare_dependency(
  dependencies: session,
  link_with: static_library('forge',
    'connection.cpp', 'effects.cpp', 'remote.cpp',
    dependencies: session,
  ),
)
