session_dependencies = [ledger, plugin, workspace]
session = declare_dependency(
  dependencies: session_dependencies,
  link_with: static_library('session',
    'agent_run.cpp', 'allowance.cpp', 'briefing.cpp', 'casting.cpp', 'choices.cpp', 'close_out.cpp',
    'collect.cpp', 'daemon_record.cpp', 'draft.cpp', 'excerpt.cpp', 'follow_ups.cpp', 'gates.cpp',
    'handback.cpp', 'journal.cpp', 'last_good.cpp', 'launch.cpp', 'leftovers.cpp', 'liveness.cpp',
    'metering.cpp', 'prepare.cpp', 'prompt.cpp', 'recap.cpp', 'run_directory.cpp', 'site.cpp', 'stages.cpp',
    'supervisor.cpp', 'tree.cpp', 'variables.cpp',
    dependencies: session_dependencies,
  ),
)
