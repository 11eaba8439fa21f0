session_dependencies = [ledger, plugin, workspace]
session = declare_dependency(
  dependencies: session_dependencies,
  link_with: static_library('session',
    'answering.cpp', 'owed_pass.cpp', 'parts.cpp', 'pass_draft.cpp', 'pass_outcome.cpp', 'untouched.cpp',
    'agent_files.cpp', 'agent_run.cpp', 'allowance.cpp', 'briefing.cpp', 'casting.cpp', 'choices.cpp',
    'close_out.cpp', 'collect.cpp', 'daemon_record.cpp', 'draft.cpp', 'enclosure.cpp', 'excerpt.cpp',
    'follow_ups.cpp', 'gates.cpp', 'gateway.cpp', 'handback.cpp', 'journal.cpp', 'last_good.cpp',
    'launch.cpp', 'layout.cpp', 'leftovers.cpp', 'liveness.cpp', 'metering.cpp', 'prepare.cpp', 'prompt.cpp',
    'proxy.cpp', 'recap.cpp', 'run_directory.cpp', 'sandbox_choice.cpp', 'site.cpp', 'stages.cpp',
    'supervisor.cpp', 'templates.cpp', 'tree.cpp', 'variables.cpp',
    'outpost.cpp', 'releasing.cpp', 'remote.cpp',
    'harness_process.cpp', 'harness_server.cpp', 'harness_wire.cpp',
    dependencies: session_dependencies,
    cpp_pch: precompiled,
    override_options: small_code,
  ),
)
