# Every plugin is built into this folder, where the built program looks for it. They use the public SDK only.
plugin_sources = {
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
  'sandbox-sbx': files('sandboxes/sbx/sbx.cpp'),
}

plugin_common = static_library('plugin-common', 'common/events.cpp', 'common/launch.cpp', 'common/shell.cpp',
  'common/machine.cpp', 'common/needs.cpp', 'common/sandboxing.cpp',
  dependencies: sdk,
  gnu_symbol_visibility: 'inlineshidden',
  pic: true,
)

plugins = []
foreach name, sources : plugin_sources
  plugins += shared_module('drudge-' + name, sources,
    name_prefix: '',
    include_directories: include_directories('.'),
    dependencies: sdk,
    link_with: plugin_common,
    gnu_symbol_visibility: 'inlineshidden',
  )
endforeach

# Only these load libcurl. They are never unloaded, since its search for a host may outlast a call's deadline.
curl = dependency('libcurl')
plugin_curl = declare_dependency(
  dependencies: curl,
  link_args: '-Wl,-z,nodelete',
  link_with: static_library('plugin-curl', 'common/http.cpp', 'common/transfer.cpp',
    dependencies: [sdk, curl],
    gnu_symbol_visibility: 'inlineshidden',
    pic: true,
  ),
)
notifiers = {
  'desktop': [files('notifiers/desktop/desktop.cpp'), []],
  'email': [files('notifiers/email/email.cpp', 'notifiers/email/message.cpp'), [plugin_curl, dependency('libsodium')]],
  'slack': [files('notifiers/slack/slack.cpp'), plugin_curl],
  'telegram': [files('notifiers/telegram/telegram.cpp'), plugin_curl],
  'webhook': [files('notifiers/webhook/webhook.cpp'), plugin_curl],
}
foreach name, parts : notifiers
  plugins += shared_module('drudge-notifier-' + name, parts[0],
    name_prefix: '',
    include_directories: include_directories('.'),
    dependencies: [sdk, parts[1]],
    gnu_symbol_visibility: 'inlineshidden',
  )
endforeach

plugin_forge = static_library('plugin-forge', 'common/forge_api.cpp', 'common/forge_cache.cpp',
  'common/platform_api.cpp',
  dependencies: [sdk, curl, dependency('libsodium')],
  gnu_symbol_visibility: 'inlineshidden',
  pic: true,
)
forges = {
  'gitea': files('forges/gitea/gitea.cpp', 'forges/gitea/pulls.cpp',
    'forges/gitea/releases.cpp'),
  'github': files('forges/github/checks.cpp', 'forges/github/github.cpp', 'forges/github/pulls.cpp',
    'forges/github/releases.cpp'),
  'gitlab': files('forges/gitlab/checks.cpp', 'forges/gitlab/gitlab.cpp', 'forges/gitlab/pulls.cpp',
    'forges/gitlab/releases.cpp'),
}
foreach name, sources : forges
  plugins += shared_module('drudge-forge-' + name, sources,
    name_prefix: '',
    include_directories: include_directories('.'),
    dependencies: [sdk, plugin_curl],
    link_with: plugin_forge,
    gnu_symbol_visibility: 'inlineshidden',
  )
endforeach

foreach name : ['railway', 'vercel']
  plugins += shared_module('drudge-deployment-' + name,
    'deployments' / name / name + '.cpp',
    name_prefix: '',
    include_directories: include_directories('.'),
    dependencies: [sdk, plugin_curl],
    link_with: plugin_forge,
    gnu_symbol_visibility: 'inlineshidden',
  )
endforeach
plugin_dir = meson.current_build_dir()
