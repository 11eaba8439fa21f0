ledger = declare_dependency(
  dependencies: model,
  link_with: static_library('ledger',
    'changes.cpp', 'checkpoints.cpp', 'contexts.cpp', 'events.cpp', 'failures.cpp', 'handoffs.cpp',
    'ledger.cpp', 'listing.cpp', 'migrations.cpp', 'notifications.cpp', 'profiles.cpp', 'projects.cpp',
    'relations.cpp', 'replay.cpp', 'sessions.cpp', 'tasks.cpp',
    dependencies: model,
  ),
)
