#!/bin/sh
# Moves what claude-mem has learnt in a Drudger's workspace into the memory of the project itself.
set -eu
[ -n "$DRUDGE_HARNESS" ] && [ -n "$DRUDGE_WORKSPACE" ] || exit 0

plugins=${CLAUDE_CONFIG_DIR:-$HOME/.claude}/plugins
newest=$(printf '%s\n' "$plugins"/cache/thedotmack/claude-mem/*/scripts/worker-service.cjs | sort -V | tail -n 1)
for scripts in "${CLAUDE_PLUGIN_ROOT:-$plugins}/scripts" "${newest%/*}" "$plugins/marketplaces/thedotmack/plugin/scripts" ""; do
  [ -n "$scripts" ] || exit 0
  [ ! -f "$scripts/worker-service.cjs" ] || break
done

# claude-mem knows a project and its worktrees by their folders' names, and adopts only a worktree that is on a
# branch. By now the workspace is on none, or on another task's, so empty folders with the same names stand in.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 143' TERM
project=$scratch/project/${DRUDGE_PROJECT_ROOT##*/}
workspace=$scratch/workspace/${DRUDGE_WORKSPACE##*/}
(
  export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
  git init -q "$project"
  git -C "$project" -c user.name=drudge -c user.email=drudge@localhost commit -q --allow-empty -m empty
  git -C "$project" worktree add -q -b settled "$workspace"
)
node "$scripts/bun-runner.js" "$scripts/worker-service.cjs" adopt --branch settled --cwd "$workspace"
