#!/usr/bin/env bash
# Runs a command beside a container engine of its own, which has the image localhost/drudge-test:1:
#
#   with_engine.sh docker|podman COMMAND...
#
# It needs root. The engine lives in new namespaces, with no network but loopback and with its fixed paths covered,
# so it meets no engine of the machine's and ends with the command. $DRUDGE_TEST_ENGINE is its client.
set -euo pipefail
export PATH=/usr/bin:/usr/sbin:$PATH
engine=$1

if [ $$ != 1 ]; then
  lab=$(mktemp -d)
  cgroup_name=drudge-${lab##*.}
  trap 'rm -rf "$lab"; find /sys/fs/cgroup -depth -type d -path "*/$cgroup_name*" -delete 2>/dev/null || true' EXIT
  LAB=$lab GROUP=$cgroup_name unshare --net --mount --pid --fork --mount-proc --kill-child "$0" "$@"
  exit
fi

shift
ip link set lo up
for folder in /run /var/lib/containers /var/lib/docker /dev/shm /etc/docker; do
  if [ -d "$folder" ]; then mount -t tmpfs tmpfs "$folder"; fi
done
export DRUDGE_TEST_BACKEND=$engine DRUDGE_TEST_ENGINE=$LAB/$engine
if [ "$engine" = docker ]; then
  echo '{}' >"$LAB/daemon.json"
  # It would also make /opt/containerd.
  unshare --mount sh -c 'mount -t tmpfs tmpfs /opt && exec "$@"' sh \
    dockerd --config-file "$LAB/daemon.json" --data-root "$LAB/data" --exec-root "$LAB/exec" \
    --pidfile "$LAB/pid" --host "unix://$LAB/socket" --iptables=false --bridge=none --ip-forward=false \
    --ip-masq=false --cgroup-parent "/$GROUP" >"$LAB/log" 2>&1 &
  client="$(type -P docker) --host unix://$LAB/socket"
else
  # Podman's own limits on files and processes may be above what this machine lets root set.
  printf '[containers]\ndefault_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]\n' >"$LAB/containers.conf"
  client="env CONTAINERS_CONF=$LAB/containers.conf PATH=$PATH $(type -P podman) --root $LAB/data --runroot $LAB/run"
  client+=" --tmpdir $LAB/tmp --runtime runc --cgroup-manager cgroupfs --events-backend none"
fi
printf '#!/bin/sh\nexec %s "$@"\n' "$client" >"$DRUDGE_TEST_ENGINE"
chmod +x "$DRUDGE_TEST_ENGINE"
until "$DRUDGE_TEST_ENGINE" info >/dev/null 2>"$LAB/error"; do
  if [ -z "$(jobs -r)" ] || [ "$SECONDS" -gt 60 ]; then
    cat "$LAB/error" "$LAB/log" >&2
    exit 1
  fi
  sleep 0.1
done
"$(dirname "$0")/make_image.sh" curl >"$LAB/image.tar"
"$DRUDGE_TEST_ENGINE" import "$LAB/image.tar" localhost/drudge-test:1 >/dev/null 2>"$LAB/error" || cat "$LAB/error" >&2
DRUDGE_TEST_CGROUP=/$GROUP "$@"
