yaml = dependency('yaml-cpp', version: '>=0.7', static: true)
model = declare_dependency(
  dependencies: util,
  link_with: static_library('model',
    'agent_event.cpp', 'conclusion.cpp', 'lifecycle.cpp', 'progress.cpp', 'session.cpp', 'task.cpp', 'ticket.cpp',
    'todo_list.cpp', 'usage.cpp',
    'manifest.cpp', 'outline.cpp', 'packet.cpp', 'routing.cpp', 'seal.cpp', 'ticket_file.cpp',
    dependencies: [util, yaml],
  ),
)
