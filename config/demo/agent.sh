#!/bin/sh
# The demo's scripted agent. It is no model: its first fix is only half right, and its second is whole.
set -eu
cat >/dev/null
echo '{"type": "session", "id": "scripted"}'

if [ -z "${DRUDGE_RESUME:-}" ]; then
  echo "The test wants lower case, so I will add that."
  printf '%s\n' 'slug() {' "  printf '%s' \"\$1\" | tr 'A-Z ' 'a-z-'" '}' >slug.sh
  git commit --quiet --all --message 'fix: make slugs lower case'
else
  echo "The output shows that punctuation is left in. I will fold it into dashes."
  printf '%s\n' 'slug() {' "  printf '%s' \"\$1\" | tr 'A-Z' 'a-z' | tr -cs 'a-z0-9' '-' | sed 's/-\$//'" '}' >slug.sh
  git commit --quiet --all --message 'fix: drop punctuation from slugs'
  printf '%s\n' 'fix: make slugs lower case, without punctuation' '' 'test.sh passes.' >.drudge/PR.md
fi
