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
install_subdir('../docs', install_dir: data_dir / 'doc/drudge', strip_directory: true)

configure_file(input: 'drudge.pc.in', output: 'drudge.pc', install_dir: data_dir / 'pkgconfig', configuration: {
  'PREFIX': to_prefix['pkgconfig'],
  'INCLUDEDIR': get_option('includedir'),
  'PROGRAM_DIR': program_dir,
  'VERSION': meson.project_version(),
})
