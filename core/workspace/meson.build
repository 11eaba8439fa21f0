workspace = declare_dependency(
  dependencies: config,
  link_with: static_library('workspace',
    'candidate.cpp', 'commits.cpp', 'copy.cpp', 'detect.cpp', 'git.cpp', 'landing.cpp', 'parking.cpp',
    'pool.cpp', 'repository.cpp', 'status.cpp', 'submodules.cpp', 'worktree.cpp', 'clone.cpp', 'lending.cpp',
    'parcel.cpp',
    dependencies: config,
    cpp_pch: precompiled,
    override_options: small_code,
  ),
)
