model = declare_dependency(
  dependencies: util,
  link_with: static_library('model',
    'agent_event.cpp', 'conclusion.cpp', 'lifecycle.cpp', 'progress.cpp', 'session.cpp', 'task.cpp', 'ticket.cpp',
    'todo_list.cpp', 'usage.cpp',
    dependencies: util,
  ),
)
