# What is installed besides the program and its plugins. No installed file names the prefix.
data_dir = get_option('datadir')
folder_options = ['bindir', 'datadir', 'includedir', 'libexecdir', 'mandir']
foreach name : folder_options
  if fs.is_absolute(get_option(name))
    error('-D@0@ must be inside the prefix'.format(name))
  endif
endforeach

# The way up from each of these folders to the prefix.
to_prefix = {}
foreach name, folder : {'bin': get_option('bindir'), 'pkgconfig': data_dir / 'pkgconfig', 'program': program_dir}
  steps = []
  foreach part : folder.split('/')
    steps += '..'
  endforeach
  to_prefix += {name: '/'.join(steps)}
endforeach

install_symlink('drudge', install_dir: get_option('bindir'), pointing_to: to_prefix['bin'] / program_dir / 'drudge')
install_subdir('../core/sdk/drudge', install_dir: get_option('includedir'))

# The manual, with each file that it links to in the same place as in the source.
doc_dir = data_dir / 'doc/drudge'
install_data('../README.md', install_dir: doc_dir)
foreach folder : ['docs', 'config', 'core/sdk/drudge', 'plugins/agents/command', 'plugins/deployments/vercel',
  'plugins/notifiers/slack', 'plugins/sandboxes/nomad']
  install_subdir('..' / folder, install_dir: doc_dir / folder, strip_directory: true, exclude_files: 'meson.build',
    exclude_directories: ['demo', 'plugins'])
endforeach

configure_file(input: 'drudge.pc.in', output: 'drudge.pc', install_dir: data_dir / 'pkgconfig', configuration: {
  'PREFIX': to_prefix['pkgconfig'],
  'INCLUDEDIR': get_option('includedir'),
  'PROGRAM_DIR': program_dir,
  'VERSION': meson.project_version(),
})

# `drudge update` builds with the same options.
options = ['option=-Dplugins=' + ','.join(get_option('plugins'))]
foreach name : folder_options + ['dashboard', 'debug', 'optimization']
  options += 'option=-D@0@=@1@'.format(name, get_option(name))
endforeach
configure_file(input: 'origin.in', output: 'origin', install_dir: program_dir,
  configuration: {'PREFIX': to_prefix['program'], 'OPTIONS': '\n'.join(options)})
meson.add_install_script('record_origin.sh', program_dir / 'origin')

install_data('completion/drudge.bash', rename: 'drudge', install_dir: data_dir / 'bash-completion/completions')
install_data('completion/drudge.zsh', rename: '_drudge', install_dir: data_dir / 'zsh/site-functions')
install_data('completion/drudge.fish', install_dir: data_dir / 'fish/vendor_completions.d')

man_page = custom_target('man-page', output: 'drudge.1', command: [drudge, 'man'], capture: true,
  env: {'DRUDGE_HOME': meson.current_build_dir()}, install: true, install_dir: get_option('mandir') / 'man1')
