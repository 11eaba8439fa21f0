model = declare_dependency(
  dependencies: util,
  link_with: static_library('model', 'agent_event.cpp', 'usage.cpp', dependencies: util),
)
