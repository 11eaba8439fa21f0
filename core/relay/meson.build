# A program of its own, which the top meson.build puts beside drudge.
relay_sources = files('answer.cpp', 'dial.cpp', 'link.cpp', 'mirror.cpp', 'relay.cpp', 'system.cpp')
