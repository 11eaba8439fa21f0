main_sources = files('address.cpp', 'daemon.cpp', 'installation.cpp', 'main.cpp', 'service.cpp', 'update.cpp')
