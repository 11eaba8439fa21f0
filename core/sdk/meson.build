sdk_c = declare_dependency(include_directories: include_directories('.'))
sdk = declare_dependency(dependencies: [sdk_c, dependency('boost', modules: ['json'], include_type: 'system')])
