# From its headers, spdlog adds no shared library to the start of every command.
spdlog = dependency('spdlog').partial_dependency(includes: true)
scheduler = declare_dependency(
  dependencies: pipeline,
  link_with: static_library('scheduler',
    'agenda.cpp', 'fairness.cpp', 'live_settings.cpp', 'log_file.cpp', 'narration.cpp', 'pacer.cpp', 'scheduler.cpp',
    'workers.cpp',
    dependencies: [pipeline, spdlog], cpp_args: '-DSPDLOG_FMT_EXTERNAL',
    cpp_pch: precompiled,
  ),
)
