# shellcheck shell=bash
# What the scripts share. All that they print here goes to stderr.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/${DRUDGE_BUILD_FOLDER:-build}
cache=${XDG_CACHE_HOME:-$HOME/.cache}/drudge
# Without these, ccache keeps nothing that uses a precompiled header.
export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime

# Installs those of the Debian packages that are missing. Without apt it can only name them.
install_packages() {
  local missing=() package as_root=()
  if ! command -v apt-get >/dev/null; then
    [ -f "$build/build.ninja" ] || echo "drudge needs these, by their Debian names: $*" >&2
    return 0
  fi
  local installed
  installed=$(dpkg-query --show --showformat='${db:Status-Abbrev}${Package}\n' "$@" 2>/dev/null || true)
  for package in "$@"; do
    grep -qxF "ii $package" <<<"$installed" || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing ${missing[*]}" >&2
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2 &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs conda-forge's packages once, and prints the folder of their programs. Fails without micromamba.
conda_programs() {
  local folder
  folder=$cache/conda-$(sha256sum <<<"$*" | cut -c1-12)
  if [ ! -e "$folder/installed" ]; then
    command -v micromamba >/dev/null && rm -rf "$folder" &&
      micromamba create --yes --quiet --prefix "$folder" --channel conda-forge "$@" >&2 &&
      touch "$folder/installed" || return 1
  fi
  echo "$folder/bin"
}

# For tests/support/with_engine.sh, which needs root. An engine that the machine has already is left as it is.
install_engine() {
  [ "$(id -u)" = 0 ] || return 1
  local PATH=$PATH:/usr/sbin
  if [ "$1" = docker ]; then
    command -v dockerd >/dev/null || install_packages docker.io
    command -v dockerd >/dev/null && { command -v docker >/dev/null || install_packages docker-cli; }
  else
    command -v podman >/dev/null || install_packages podman
    command -v podman >/dev/null && { command -v runc >/dev/null || install_packages runc; }
  fi
}

# Installs the packages of a package.json once, under a name, and prints their node_modules folder.
npm_packages() {
  local manifest=$2 folder
  folder=$cache/$1-$(sha256sum <"$manifest" | cut -c1-12)
  if [ ! -e "$folder/installed" ]; then
    { command -v npm >/dev/null || install_packages nodejs npm ca-certificates; } &&
      mkdir -p "$folder" && cp "$manifest" "$folder" &&
      npm install --prefix "$folder" --no-audit --no-fund --no-package-lock --loglevel=error >&2 &&
      touch "$folder/installed" || return 1
  fi
  echo "$folder/node_modules"
}

install_forges() {
  install_packages python3-gitlab &&
    DRUDGE_TEST_FORGES=$(npm_packages forges "$root/tests/support/forges/package.json") &&
    DRUDGE_TEST_GITEA=$(conda_programs gitea=1.25.5)/gitea &&
    export DRUDGE_TEST_FORGES DRUDGE_TEST_GITEA
}

# The agent CLIs and Chromium call home, so they run where there is no network but loopback.
offline() {
  local namespaces=--net
  [ "$(id -u)" = 0 ] || namespaces=-rn
  # shellcheck disable=SC2016 # The inner shell expands them.
  unshare "$namespaces" sh -c 'PATH=$PATH:/usr/sbin ip link set lo up && exec "$@"' sh "$@"
}

install_browser() {
  { command -v chromium >/dev/null || install_packages chromium fonts-dejavu-core; } && command -v chromium >/dev/null &&
    DRUDGE_TEST_BROWSER=$(npm_packages browser "$root/tests/dashboard/package.json") &&
    export DRUDGE_TEST_BROWSER
}

install_build_packages() {
  # Debian 12's unversioned Boost is too old to have JSON.
  local boost=
  if grep -qs bookworm /etc/os-release; then boost=1.81; fi
  install_packages g++ meson ninja-build ccache mold pkg-config git "libboost$boost-dev" "libboost-json$boost-dev" \
    "libboost-filesystem$boost-dev" "libboost-url$boost-dev" libsqlite3-dev libtomlplusplus-dev libfmt-dev libcli11-dev \
    libsodium-dev libre2-dev libspdlog-dev libvalijson-dev libyaml-cpp-dev libcurl4-openssl-dev
  command -v npm >/dev/null || install_packages nodejs npm ca-certificates
}

install_test_packages() {
  install_packages catch2 curl sqlite3 gpg gpg-agent iproute2 python3 bsdutils \
    openssl python3-aiosmtpd python3-jsonschema libnotify-bin dbus-daemon python3-dbus python3-gi bubblewrap git-lfs
}

# Sets the build directory up if it is new, with these options.
set_up_build() {
  [ -f "$build/build.ninja" ] && return 0
  if command -v mold >/dev/null; then export CXX_LD=mold; fi
  local log
  log=$(meson setup "$build" "$root" "$@" 2>&1) || {
    echo "$log" >&2
    return 1
  }
}

# The same with the tests, also in a build that was set up without them.
# shellcheck disable=SC2120 # Not every script has options to give.
set_up_tests() {
  set_up_build -Dtests=true "$@"
  meson configure "$build" -Dtests=true "$@" >/dev/null
}

# Ninja's default is two more jobs than cores, and each compiler takes up to 1 GB.
build_targets() {
  if ! ninja -C "$build" -n "$@" | grep 'no work to do' >/dev/null; then ninja -C "$build" -j "$(nproc)" "$@" >&2; fi
}
