# Each folder is a library that depends only on folders before it.
core_includes = include_directories('.')
fs = import('fs')
# Builds a text file into the program, as the function drudge::embedded::NAME().
embedding = files('embedded.cpp.in')

subdir('util')
subdir('sdk')
subdir('model')
subdir('config')
subdir('ledger')
subdir('plugin')
subdir('workspace')
subdir('session')
subdir('pipeline')
subdir('commands')
subdir('cli')
subdir('main')
