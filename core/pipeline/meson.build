pipeline = declare_dependency(
  dependencies: session,
  link_with: static_library('pipeline',
    'advance.cpp', 'clashes.cpp', 'control.cpp', 'decide.cpp', 'dispatch.cpp', 'leases.cpp', 'merge.cpp',
    'next_step.cpp', 'polish.cpp', 'record.cpp', 'review.cpp', 'start.cpp', 'upkeep.cpp',
    'notifiers.cpp', 'notify.cpp',
    dependencies: session,
  ),
)
