# Every plugin is built into this folder, where the built program looks for it. They use the public SDK only.
plugin_sources = {
  'agent-acp': files('agents/acp/acp.cpp', 'agents/acp/policy.cpp', 'agents/acp/script.cpp',
    'agents/acp/setup.cpp', 'agents/acp/work.cpp'),
  'agent-claude': files('agents/claude/claude.cpp', 'agents/claude/command.cpp',
    'agents/claude/needs.cpp'),
  'agent-codex': files('agents/codex/codex.cpp', 'agents/codex/command.cpp', 'agents/codex/meter.cpp',
    'agents/codex/needs.cpp', 'agents/codex/refusal.cpp'),
  'agent-command': files('agents/command/command.cpp'),
  'agent-opencode': files('agents/opencode/command.cpp', 'agents/opencode/needs.cpp',
    'agents/opencode/opencode.cpp'),
  'sandbox-bwrap': files('sandboxes/bwrap/bwrap.cpp', 'sandboxes/bwrap/toolchains.cpp'),
  'sandbox-docker': files('sandboxes/docker/docker.cpp', 'sandboxes/docker/engine.cpp',
    'sandboxes/docker/image.cpp'),
  'sandbox-host': files('sandboxes/host/host.cpp'),
  'sandbox-nomad': files('sandboxes/nomad/job.cpp', 'sandboxes/nomad/nomad.cpp'),
  'sandbox-sbx': files('sandboxes/sbx/sbx.cpp'),
  'notifier-desktop': files('notifiers/desktop/desktop.cpp'),
  'notifier-email': files('notifiers/email/email.cpp', 'notifiers/email/message.cpp'),
  'notifier-slack': files('notifiers/slack/slack.cpp'),
  'notifier-telegram': files('notifiers/telegram/telegram.cpp'),
  'notifier-webhook': files('notifiers/webhook/webhook.cpp'),
  'forge-gitea': files('forges/gitea/gitea.cpp', 'forges/gitea/pulls.cpp', 'forges/gitea/releases.cpp'),
  'forge-github': files('forges/github/checks.cpp', 'forges/github/github.cpp', 'forges/github/pulls.cpp',
    'forges/github/releases.cpp'),
  'forge-gitlab': files('forges/gitlab/checks.cpp', 'forges/gitlab/gitlab.cpp', 'forges/gitlab/pulls.cpp',
    'forges/gitlab/releases.cpp'),
  'deployment-railway': files('deployments/railway/railway.cpp'),
  'deployment-vercel': files('deployments/vercel/vercel.cpp'),
}

chosen_plugins = []
foreach choice : get_option('plugins')
  matches = []
  foreach name : plugin_sources.keys()
    if choice in ['all', name.split('-')[0], name]
      matches += name
    endif
  endforeach
  if matches == []
    error('-Dplugins has "@0@"; it takes all, a kind such as forge, or any of: @1@'.format(choice,
      ', '.join(plugin_sources.keys())))
  endif
  chosen_plugins += matches
endforeach

# Each of these libraries is built only if a chosen plugin needs it.
plugin_common = static_library('plugin-common', 'common/events.cpp', 'common/launch.cpp', 'common/shell.cpp',
  'common/boost_json.cpp', 'common/machine.cpp', 'common/needs.cpp', 'common/sandboxing.cpp',
  dependencies: sdk,
  gnu_symbol_visibility: 'inlineshidden',
  pic: true,
  build_by_default: false,
)

# Plugins that load libcurl are never unloaded, since its search for a host may outlast a call's deadline.
curl = dependency('libcurl', required: false)
plugin_curl = declare_dependency(
  dependencies: curl,
  link_args: '-Wl,-z,nodelete',
  link_with: static_library('plugin-curl', 'common/http.cpp', 'common/transfer.cpp',
    dependencies: [sdk, curl],
    gnu_symbol_visibility: 'inlineshidden',
    pic: true,
    build_by_default: false,
  ),
)

plugin_forge = static_library('plugin-forge', 'common/forge_api.cpp', 'common/forge_cache.cpp',
  'common/platform_api.cpp',
  dependencies: [sdk, curl, dependency('libsodium')],
  gnu_symbol_visibility: 'inlineshidden',
  pic: true,
  build_by_default: false,
)

plugins = []
foreach name, sources : plugin_sources
  if name not in chosen_plugins
    if get_option('tests')
      error('the tests need every plugin, and -Dplugins leaves out @0@: set -Dtests=false'.format(name))
    endif
    continue
  endif
  kind = name.split('-')[0]
  runs_programs = kind in ['agent', 'sandbox']
  uses_network = not runs_programs and name != 'notifier-desktop'
  if uses_network and not curl.found()
    error('the plugin @0@ needs libcurl: install it, or leave the plugin out of -Dplugins'.format(name))
  endif
  plugins += shared_module('drudge-' + name, sources,
    name_prefix: '',
    include_directories: include_directories('.'),
    dependencies: [sdk, uses_network ? plugin_curl : [], name == 'notifier-email' ? dependency('libsodium') : []],
    link_with: [runs_programs ? plugin_common : [], kind in ['forge', 'deployment'] ? plugin_forge : []],
    link_args: ['-Wl,--exclude-libs,ALL', runs_programs ? [own_runtime, '-Wl,--gc-sections'] : []],
    gnu_symbol_visibility: 'inlineshidden',
    install: true,
    install_dir: program_dir / 'plugins',
  )
endforeach
plugin_dir = meson.current_build_dir()
