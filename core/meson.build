# Each folder is a library that depends only on folders before it.
core_includes = include_directories('.')

subdir('util')
subdir('sdk')
subdir('model')
subdir('plugin')
