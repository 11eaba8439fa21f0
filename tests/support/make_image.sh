#!/usr/bin/env bash
# Prints a tar of a small root file system, made of this machine's own programs: make_image.sh [PROGRAM...]
set -euo pipefail
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
chmod 755 "$root"
mkdir -p "$root"/{usr/{bin,lib,lib64},etc,proc,sys,dev,run,tmp}
chmod 1777 "$root/tmp"
for folder in bin lib lib64; do ln -s "usr/$folder" "$root/$folder"; done

add_libraries() {
  { ldd "$1" 2>/dev/null || true; } | tr ' \t' '\n' | { grep '^/' || true; } | while read -r library; do
    [ -e "$root$library" ] || install -D "$library" "$root$library"
  done
}

for name in sh bash env cat ls mkdir rm mv cp ln touch chmod sleep id echo true false head tail wc tr sort grep sed \
  dd date timeout setsid uname basename dirname git "$@"; do
  program=$(type -P "$name") || { echo "$0: $name is not on PATH" >&2 && exit 1; }
  install "$program" "$root/usr/bin/${name##*/}"
  add_libraries "$program"
done
# `git submodule` is a script, and a local clone starts git by a second name.
helpers=$(git --exec-path)
for name in git-submodule git-sh-setup git-sh-i18n; do install -D "$helpers/$name" "$root$helpers/$name"; done
ln -s git "$root/usr/bin/git-upload-pack"
# The agent CLIs still ask for the libraries that glibc has merged into its own.
libc=$(ldd "$(type -P sh)" | grep -o '/[^ ]*/libc\.so\.6')
for name in libpthread.so.0 libdl.so.2 librt.so.1 libm.so.6; do install -D "${libc%/*}/$name" "$root${libc%/*}/$name"; done
printf 'root:x:0:0::/tmp:/bin/sh\n' >"$root/etc/passwd"
printf 'root:x:0:\n' >"$root/etc/group"
tar -C "$root" --owner=0 --group=0 --numeric-owner --sort=name --mtime=@0 -c .
