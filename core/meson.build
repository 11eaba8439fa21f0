# Each folder is a library that depends only on folders before it.
core_includes = include_directories('.')
# Meson takes it from each library's own folder.
precompiled = '../precompiled.hpp'
# Most code runs once in a short process, where fewer pages to fault in beat faster loops.
small_code = get_option('optimization') == '2' ? ['optimization=s'] : []
fs = import('fs')
# Builds a text file into the program, as the function drudge::embedded::NAME().
embedding = files('embedded.cpp.in')

subdir('util')
subdir('sdk')
subdir('relay')
subdir('model')
subdir('config')
subdir('ledger')
subdir('plugin')
subdir('workspace')
subdir('session')
subdir('forge')
subdir('pipeline')
subdir('scheduler')
subdir('commands')
subdir('dashboard')
subdir('cli')
subdir('http')
subdir('mcp')
subdir('main')
