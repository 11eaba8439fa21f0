pipeline = declare_dependency(
  dependencies: forge,
  link_with: static_library('pipeline',
    'advance.cpp', 'clashes.cpp', 'control.cpp', 'decide.cpp', 'dispatch.cpp', 'leases.cpp', 'merge.cpp',
    'next_step.cpp', 'polish.cpp', 'record.cpp', 'review.cpp', 'start.cpp', 'upkeep.cpp',
    'notifiers.cpp', 'notify.cpp',
    'forge/checks.cpp', 'forge/display.cpp', 'forge/feedback.cpp', 'forge/intake.cpp', 'forge/merging.cpp',
    'forge/news.cpp', 'forge/publish.cpp', 'forge/round.cpp', 'forge/sync.cpp', 'forge/tend.cpp',
    'forge/tracking.cpp', 'forge/update.cpp',
    'ship/deployments.cpp', 'ship/due_releases.cpp', 'ship/fix_task.cpp', 'ship/release_place.cpp',
    'ship/release_plan.cpp', 'ship/release_run.cpp', 'ship/releases.cpp',
    dependencies: forge,
  ),
)
