main_sources = files('address.cpp', 'daemon.cpp', 'formatting.cpp', 'installation.cpp', 'main.cpp',
  'service.cpp', 'update.cpp')
