#!/bin/sh
# Does the Tasks of docs/getting-started.md, in place of a model.
set -eu
prompt=$(cat)
echo '{"type": "session", "id": "greeting"}'
case $prompt in
*'greet the world'*)
  cat >greet.sh <<'END'
echo "Hello, ${1:-world}"
END
  ;;
*'greet by name'*)
  cat >greet.sh <<'END'
echo "Hello, $1"
END
  ;;
*'Write a README'*) echo 'Run: sh greet.sh NAME' >README.md ;;
*'Add farewell.sh'*) echo 'echo Goodbye' >farewell.sh ;;
*) exit 1 ;;
esac
