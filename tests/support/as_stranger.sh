#!/usr/bin/env bash
# Runs a command as an ordinary user with a new home and a bare environment, and with a folder out of sight.
#   as_stranger.sh HIDDEN... -- COMMAND...
set -euo pipefail

hidden=()
while [ "$1" != -- ]; do
  hidden+=(--tmpfs "$1")
  shift
done
shift

home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
as_user=()
if [ "$(id -u)" = 0 ]; then
  chown 65534:65534 "$home"
  as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
fi
bwrap --dev-bind / / "${hidden[@]}" --chdir "$home" "${as_user[@]}" \
  env -i HOME="$home" TMPDIR="$home" PATH=/usr/bin:/bin "$@"
