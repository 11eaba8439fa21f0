ledger = declare_dependency(
  dependencies: model,
  link_with: static_library('ledger',
    'changes.cpp', 'checkpoints.cpp', 'events.cpp', 'failures.cpp', 'replay.cpp',
    'ledger.cpp', 'listing.cpp', 'migrations.cpp', 'projects.cpp', 'relations.cpp',
    'sessions.cpp', 'tasks.cpp',
    'contexts.cpp', 'handoffs.cpp', 'profiles.cpp',
    dependencies: model,
  ),
)
