"""Types lines into an interactive shell on a terminal, each followed by Tab and Enter.

    type_in_shell.py bash|zsh|fish SET_UP LINE...

A function named drudge takes the completed lines. This prints the arguments of each, joined by "|".
"""
import os
import pty
import shlex
import sys
import tempfile

shell, set_up, *lines = sys.argv[1:]
bare = {'bash': ['--norc'], 'zsh': ['--no-rcs'], 'fish': ['--no-config', '--private']}[shell]

with tempfile.NamedTemporaryFile('r') as record:
    to = shlex.quote(record.name)
    if shell == 'fish':
        function = f"function drudge; string join -- '|' $argv >> {to}; end"
    else:
        function = f"drudge() {{ local IFS='|'; printf '%s\\n' \"$*\" >> {to}; }}"
    pid, terminal = pty.fork()
    if pid == 0:
        os.execvpe(shell, [shell, *bare, '-i'], {**os.environ, 'TERM': 'xterm'})
    keys = [set_up, function, *(line + '\t' for line in lines), 'exit']
    os.write(terminal, ''.join(line + '\n' for line in keys).encode())
    try:
        while shown := os.read(terminal, 4096):
            sys.stderr.buffer.write(shown)
    except OSError:  # The shell has closed the terminal.
        pass
    os.waitpid(pid, 0)
    print(record.read(), end='')
