main_sources = files('daemon.cpp', 'main.cpp')
