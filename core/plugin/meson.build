plugin_dependencies = [
  model,
  sdk_c,
  dependency('boost', modules: ['filesystem'], static: static_boost, include_type: 'system'),
  dependency('dl'),
]
plugin = declare_dependency(
  dependencies: plugin_dependencies,
  link_with: static_library('plugin', 'call.cpp', 'harness.cpp', 'loader.cpp', 'options.cpp', 'sandbox.cpp',
    'forge.cpp', 'notifier.cpp', 'platform.cpp', 'file_name.cpp',
    'check/apart.cpp', 'check/check.cpp', 'check/deployment_suite.cpp', 'check/forge_suite.cpp',
    'check/harness_suite.cpp', 'check/notifier_suite.cpp', 'check/replay.cpp', 'check/sandbox_suite.cpp',
    'check/troubles.cpp',
    dependencies: plugin_dependencies,
    cpp_pch: precompiled,
    override_options: small_code),
)
