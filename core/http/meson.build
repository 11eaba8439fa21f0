http_dependencies = [commands, dashboard,
  dependency('boost', version: '>=1.81', modules: ['url'], static: static_boost, include_type: 'system')]
http = declare_dependency(
  dependencies: http_dependencies,
  link_with: static_library('http',
    'access.cpp', 'api.cpp', 'call.cpp', 'connection.cpp', 'cursors.cpp', 'listener.cpp', 'loop.cpp', 'message.cpp',
    'metrics.cpp', 'openapi.cpp', 'origin.cpp', 'parameters.cpp', 'preview.cpp', 'routes.cpp', 'streams.cpp',
    'tokens.cpp', 'webhook.cpp', 'wire.cpp',
    dependencies: http_dependencies,
    cpp_pch: precompiled,
    override_options: small_code,
  ),
)
