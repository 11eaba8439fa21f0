yaml = dependency('yaml-cpp', version: '>=0.7', static: true)
model = declare_dependency(
  dependencies: util,
  link_with: static_library('model',
    'actions.cpp',
    'agent_event.cpp', 'ci.cpp', 'conclusion.cpp', 'contest.cpp', 'forge_text.cpp', 'latch.cpp', 'lifecycle.cpp',
    'manifest.cpp', 'notification.cpp', 'outline.cpp', 'packet.cpp', 'progress.cpp', 'routing.cpp',
    'seal.cpp', 'session.cpp', 'task.cpp', 'ticket.cpp', 'ticket_file.cpp', 'todo_list.cpp', 'usage.cpp',
    'version.cpp',
    'answers.cpp', 'pass.cpp', 'test_guard.cpp', 'triage.cpp',
    dependencies: [util, yaml],
    cpp_pch: precompiled,
  ),
)
