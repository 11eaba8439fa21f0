# Static where the distribution has an archive: each shared library adds to the start of every command.
static_boost = dependency('boost', version: '>=1.81', modules: ['json'], static: true, required: false).found()
util_dependencies = [
  dependency('boost', version: '>=1.81', modules: ['json'], static: static_boost, include_type: 'system'),
  dependency('fmt', version: '>=9'),
  dependency('sqlite3', version: '>=3.38', static: true),
  dependency('libsodium', static: true),
  dependency('re2', static: true),
  dependency('threads'),
]
util = declare_dependency(
  include_directories: core_includes,
  dependencies: util_dependencies,
  link_with: static_library('util',
    'crypto.cpp', 'environment.cpp', 'files.cpp', 'json.cpp', 'json_codec.cpp', 'linux.cpp', 'log.cpp',
    'patterns.cpp', 'process.cpp', 'secrets.cpp', 'sqlite.cpp', 'text.cpp', 'time.cpp',
    'endpoint.cpp', 'sockets.cpp', 'untrusted.cpp',
    include_directories: core_includes,
    dependencies: util_dependencies,
    cpp_pch: precompiled,
  ),
)
