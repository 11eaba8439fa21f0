# The hooks that come with drudge, as TOML that follows defaults.toml: NAME.toml, with NAME.sh as its `run`.
shipped_hooks = ''
foreach name : ['claude-mem']
  shipped_hooks += '\n@0@run = \'\'\'\n@1@\'\'\'\n'.format(import('fs').read(name + '.toml'), import('fs').read(name + '.sh'))
endforeach
