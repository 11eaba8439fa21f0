#!/usr/bin/env bash
# Runs a command beside a `systemd --user` of its own, which $XDG_RUNTIME_DIR and $XDG_CONFIG_HOME lead to.
#
# It needs root. The manager lives in new namespaces and sees only a new cgroup, so it meets no process of the
# machine's and ends with the command.
set -euo pipefail

if [ $$ != 1 ]; then
  lab=$(mktemp -d)
  group=$(findmnt --noheadings --first-only --types cgroup2 --output TARGET)/drudge-${lab##*.}
  trap 'rm -rf "$lab"; find "$group" -depth -type d -delete' EXIT
  mkdir "$group"
  (
    echo "$BASHPID" >"$group/cgroup.procs"
    LAB=$lab exec unshare --cgroup --net --mount --pid --fork --mount-proc --kill-child "$0" "$@"
  )
  exit
fi

PATH=$PATH:/usr/sbin ip link set lo up
mount -t tmpfs tmpfs /sys/fs/cgroup
mount -t cgroup2 cgroup2 /sys/fs/cgroup
mount -t tmpfs tmpfs /run
export XDG_RUNTIME_DIR=/run/user/0 XDG_CONFIG_HOME=$LAB/config
mkdir -p /run/systemd/system "$XDG_RUNTIME_DIR" "$XDG_CONFIG_HOME/systemd/user" /sys/fs/cgroup/manager
printf '[Unit]\nDefaultDependencies=no\n' >"$XDG_CONFIG_HOME/systemd/user/idle.target"
# None of the machine's own user units starts with the service.
cp "$XDG_CONFIG_HOME"/systemd/user/{idle,basic}.target
(
  echo 0 >/sys/fs/cgroup/manager/cgroup.procs
  exec env -i HOME="$LAB" XDG_RUNTIME_DIR="$XDG_RUNTIME_DIR" XDG_CONFIG_HOME="$XDG_CONFIG_HOME" \
    /lib/systemd/systemd --user --unit=idle.target --log-target=console >"$LAB/log" 2>&1
) &
until systemctl --user is-active --quiet idle.target 2>/dev/null; do
  if [ -z "$(jobs -r)" ] || [ "$SECONDS" -gt 60 ]; then
    cat "$LAB/log" >&2
    exit 1
  fi
  sleep 0.1
done
"$@"
