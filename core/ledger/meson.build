ledger = declare_dependency(
  dependencies: model,
  link_with: static_library('ledger',
    'backups.cpp', 'parts.cpp', 'passes.cpp',
    'changes.cpp', 'checkpoints.cpp', 'clashes.cpp', 'contexts.cpp', 'deliveries.cpp', 'events.cpp',
    'failures.cpp', 'forge_links.cpp', 'handoffs.cpp', 'latches.cpp', 'ledger.cpp', 'listing.cpp',
    'migrations.cpp', 'notifications.cpp', 'profiles.cpp', 'projects.cpp', 'relations.cpp', 'replay.cpp',
    'reports.cpp', 'sessions.cpp', 'spending.cpp', 'tasks.cpp',
    'adrs.cpp', 'contests.cpp', 'hooks.cpp', 'prompts.cpp',
    'shipping.cpp',
    dependencies: model,
    cpp_pch: precompiled,
  ),
)
