main_sources = files('main.cpp')
