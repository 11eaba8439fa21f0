commands = declare_dependency(
  dependencies: scheduler,
  link_with: static_library('commands',
    'analytics.cpp', 'audit.cpp', 'command.cpp', 'context.cpp', 'controlling.cpp', 'cost.cpp', 'deciding.cpp',
    'define.cpp', 'demo.cpp', 'doctor.cpp', 'doctor_sandbox.cpp', 'drudgers.cpp', 'exporting.cpp',
    'follow.cpp', 'forges.cpp', 'holding.cpp', 'importing.cpp', 'init.cpp', 'inspecting.cpp', 'leases.cpp',
    'listing.cpp', 'logs.cpp', 'notifying.cpp', 'packets.cpp', 'page.cpp', 'planning.cpp', 'projects.cpp',
    'pulls.cpp', 'reporting.cpp', 'routing.cpp', 'running.cpp', 'sandboxes.cpp', 'schemas.cpp',
    'settings.cpp', 'staging.cpp', 'status.cpp', 'task_view.cpp', 'ticket_fields.cpp', 'tickets.cpp',
    'topology.cpp', 'waiting.cpp', 'work.cpp',
    'deployments.cpp', 'releases.cpp',
    dependencies: scheduler,
  ),
)
