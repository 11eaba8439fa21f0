commands = declare_dependency(
  dependencies: scheduler,
  link_with: static_library('commands',
    'audit.cpp', 'command.cpp', 'context.cpp', 'controlling.cpp', 'deciding.cpp', 'define.cpp', 'demo.cpp',
    'doctor.cpp', 'drudgers.cpp', 'exporting.cpp', 'follow.cpp', 'holding.cpp', 'importing.cpp', 'init.cpp',
    'inspecting.cpp', 'leases.cpp', 'listing.cpp', 'logs.cpp', 'packets.cpp', 'page.cpp', 'planning.cpp',
    'projects.cpp', 'routing.cpp', 'running.cpp', 'schemas.cpp', 'settings.cpp', 'status.cpp',
    'task_view.cpp', 'ticket_fields.cpp', 'tickets.cpp', 'topology.cpp', 'waiting.cpp', 'work.cpp',
    'analytics.cpp', 'cost.cpp', 'notifying.cpp', 'reporting.cpp',
    dependencies: scheduler,
  ),
)
