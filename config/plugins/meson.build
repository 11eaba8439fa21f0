# What `plugin new` writes, by its file here: for each kind a source, KIND.cpp, in which `example` stands for the name.
scaffold_kinds = ['agent', 'deployment', 'forge', 'notifier', 'sandbox']
scaffold_files = ['meson.build.in', 'README.md.in', 'rest.hpp', 'recordings/success.jsonl', 'recordings/success.expect']
foreach kind : scaffold_kinds
  scaffold_files += kind + '.cpp'
endforeach
