ledger = declare_dependency(
  dependencies: model,
  link_with: static_library('ledger',
    'changes.cpp', 'checkpoints.cpp', 'clashes.cpp', 'contexts.cpp', 'events.cpp', 'failures.cpp',
    'handoffs.cpp', 'latches.cpp', 'ledger.cpp', 'listing.cpp', 'migrations.cpp', 'notifications.cpp',
    'profiles.cpp', 'projects.cpp', 'relations.cpp', 'replay.cpp', 'sessions.cpp', 'spending.cpp',
    'tasks.cpp',
    'deliveries.cpp', 'reports.cpp',
    dependencies: model,
  ),
)
