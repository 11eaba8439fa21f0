util_dependencies = [
  boost_json,
  fmt,
  dependency('sqlite3', version: '>=3.38', static: true),
  dependency('libsodium', static: true),
  dependency('re2', static: true),
]
util = declare_dependency(
  include_directories: core_includes,
  dependencies: util_dependencies,
  link_with: static_library('util',
    'crypto.cpp', 'environment.cpp', 'files.cpp', 'json.cpp', 'json_codec.cpp', 'linux.cpp', 'log.cpp',
    'patterns.cpp', 'process.cpp', 'secrets.cpp', 'sqlite.cpp', 'text.cpp', 'time.cpp',
    include_directories: core_includes,
    dependencies: util_dependencies,
  ),
)
