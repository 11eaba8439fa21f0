commands = declare_dependency(
  dependencies: pipeline,
  link_with: static_library('commands',
    'audit.cpp', 'leases.cpp', 'status.cpp', 'command.cpp', 'context.cpp', 'controlling.cpp', 'deciding.cpp', 'define.cpp', 'demo.cpp', 'doctor.cpp',
    'drudgers.cpp', 'follow.cpp', 'init.cpp', 'inspecting.cpp', 'listing.cpp', 'page.cpp', 'projects.cpp',
    'running.cpp', 'settings.cpp', 'task_view.cpp', 'ticket_fields.cpp', 'tickets.cpp',
    'exporting.cpp', 'importing.cpp', 'packets.cpp', 'planning.cpp', 'routing.cpp', 'schemas.cpp', 'topology.cpp',
    dependencies: pipeline,
  ),
)
