#!/usr/bin/env bash
# Runs a command beside a Nomad cluster of its own: a server, and the clients "one" and "two".
#
#   with_cluster.sh NOMAD COMMAND...
#
# Nomad calls home and probes for clouds, so all of it lives in a new network namespace with only loopback, and ends with
# the command. Each client is a machine of its own, with its own processes and host name. It sees neither the command's
# TMPDIR nor this source tree, and nothing else sees its data.
#
# $DRUDGE_TEST_CLUSTER/NAME.pid is the process whose death ends that machine, and `$DRUDGE_TEST_CLUSTER/boot NAME` starts it
# anew.
set -euo pipefail

if [ $$ != 1 ]; then
  lab=$(mktemp -d)
  trap 'rm -rf "$lab"' EXIT
  mkdir "$lab/bin"
  # Some agents are scripts of Node's.
  if node=$(command -v node); then ln -s "$node" "$lab/bin/node"; fi
  export PATH=/usr/bin:/usr/sbin:/bin:/sbin
  as_root=()
  [ "$(id -u)" = 0 ] || as_root=(--map-root-user)
  DRUDGE_TEST_CLUSTER=$lab unshare "${as_root[@]}" --net --mount --pid --fork --mount-proc --kill-child "$0" "$@"
  exit
fi

lab=$DRUDGE_TEST_CLUSTER
source_tree=$(cd "$(dirname "$0")/../.." && pwd)
ip link set lo up
[ "$(ip -o link | wc -l)" = 1 ] || { echo "this network namespace has more than a loopback" >&2 && exit 1; }
mkdir "$lab/tmp" "$lab/data"
ln -s "$(readlink -f "$1")" "$lab/bin/nomad"
shift
export PATH=$lab/bin:$PATH TMPDIR=$lab/tmp NOMAD_ADDR=http://127.0.0.1:4646

configure() {
  cat >"$lab/$1.hcl" <<EOF
name = "$1"
data_dir = "$3"
disable_update_check = true
bind_addr = "127.0.0.1"
ports {
  http = $2
  rpc = $(($2 + 1))
  serf = $(($2 + 2))
}
advertise {
  http = "127.0.0.1"
  rpc = "127.0.0.1"
  serf = "127.0.0.1"
}
consul {
  auto_advertise = false
  server_auto_join = false
  client_auto_join = false
}
plugin "raw_exec" {
  config {
    enabled = true
  }
}
client {
  enabled = $4
  servers = ["127.0.0.1:4647"]
  network_interface = "lo"
  cpu_total_compute = 16000
  memory_total_mb = 32768
  options = { "fingerprint.denylist" = "env_aws,env_gce,env_azure,env_digitalocean,consul,vault" }
}
server {
  enabled = $5
  bootstrap_expect = $6
  min_heartbeat_ttl = "2s"
  heartbeat_grace = "5s"
  default_scheduler_config {
    scheduler_algorithm = "spread"
  }
}
EOF
}
configure server 4646 "$lab/server" false true 1
configure one 5646 "$lab/data" true false 0
configure two 6646 "$lab/data" true false 0

# A client that is not root leaves the machine's control groups alone.
cat >"$lab/boot" <<EOF
#!/bin/sh
cd /
env -i PATH="$PATH" unshare --mount --pid --uts --fork --mount-proc --kill-child sh -ec '
  hostname "\$0"
  for folder in "\$@"; do mount -t tmpfs tmpfs "\$folder"; done
  unshare --map-user=1000 --map-group=1000 nomad agent -config "$lab/\$0.hcl" &
  while :; do sleep 1000; done' "\$1" "$lab/tmp" "$lab/data" "$source_tree" >>"$lab/\$1.log" 2>&1 </dev/null &
echo \$! >"$lab/\$1.pid"
EOF
chmod +x "$lab/boot"

wait_for() {
  until "$@" >/dev/null 2>&1; do
    if [ "$SECONDS" -gt 90 ] || grep -q 'Error starting agent' "$lab"/*.log; then
      tail -n 20 "$lab"/*.log >&2
      exit 1
    fi
    sleep 0.1
  done
}
has_leader() { curl -sf "$NOMAD_ADDR/v1/status/leader" | grep 4647; }
has_clients() { [ "$(curl -sf "$NOMAD_ADDR/v1/nodes" | grep -o '"Status":"ready"' | wc -l)" = 2 ]; }

env -i "$lab/bin/nomad" agent -config "$lab/server.hcl" >"$lab/server.log" 2>&1 &
wait_for has_leader
"$lab/boot" one
"$lab/boot" two
wait_for has_clients
"$@"
