# From its headers, spdlog and its fmt add no shared library to the start of every command.
spdlog = dependency('spdlog').partial_dependency(includes: true)
log_file = static_library('log-file', 'log_file.cpp',
  dependencies: [pipeline, spdlog],
  cpp_args: ['-DSPDLOG_FMT_EXTERNAL', '-DFMT_HEADER_ONLY'],
  override_options: small_code,
)
scheduler = declare_dependency(
  dependencies: pipeline,
  link_with: static_library('scheduler',
    'agenda.cpp', 'fairness.cpp', 'live_settings.cpp', 'narration.cpp', 'pacer.cpp', 'scheduler.cpp', 'workers.cpp',
    dependencies: pipeline,
    link_with: log_file,
    cpp_pch: precompiled,
    override_options: small_code,
  ),
)
