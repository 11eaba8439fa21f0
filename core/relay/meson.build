# A program of its own, which the top meson.build puts beside drudge.
relay_sources = files('relay.cpp')
