#!/bin/sh
# Run by `meson install`. It adds to the installed file `origin` where `drudge update` finds newer source.
set -eu
origin=$MESON_INSTALL_DESTDIR_PREFIX/$1
cd "$MESON_SOURCE_ROOT"
[ -e .git ] && commit=$(git rev-parse HEAD) || exit 0

branch=$(git branch --show-current)
if upstream=$(git config "branch.$branch.merge") && url=$(git remote get-url "$(git config "branch.$branch.remote")"); then
  branch=${upstream#refs/heads/}
elif [ -n "$branch" ] || ! url=$(git config remote.origin.url); then
  url=$PWD
fi
# Anyone can read the file, so a password in the address is left out.
printf 'url=%s\nbranch=%s\ncommit=%s\n' "$url" "$branch" "$commit" | sed -E 's|^(url=https?://)[^/]*@|\1|' >>"$origin"
