http = declare_dependency(
  dependencies: commands,
  link_with: static_library('http', 'listener.cpp', 'routes.cpp', 'webhook.cpp', dependencies: commands),
)
