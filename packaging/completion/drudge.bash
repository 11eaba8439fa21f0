# shellcheck shell=bash
# Completion of drudge for bash. The program says what may come next.
_drudge() {
  local words=() word value at
  # bash has split --option=value in three, and has left the quotes in.
  for ((at = 1; at <= COMP_CWORD; at++)); do
    word=${COMP_WORDS[at]}
    if [[ $word == = ]]; then
      ((at == COMP_CWORD)) || continue
      word=
    fi
    case $word in
      \'*) word=${word#\'} && word=${word%\'} ;;
      \"*) word=${word#\"} && word=${word%\"} ;;
      *) word=${word//\\/} ;;
    esac
    words+=("$word")
  done
  COMPREPLY=()
  while IFS=$'\t' read -r value _; do
    case $value in
      :files) compopt -o default ;;
      :folders) compopt -o dirnames ;;
      *)
        [[ ${COMP_WORDS[COMP_CWORD]} == [\'\"]* ]] || printf -v value %q "$value"
        COMPREPLY+=("${value//\\,/,}")
        ;;
    esac
  done < <(command drudge --complete "${words[@]}" 2>/dev/null)
}
complete -F _drudge drudge
