#compdef drudge
# Completion of drudge for zsh. The program says what may come next.
_drudge() {
  local -a given described
  local line value
  given=("${(@Q)words[2,CURRENT-1]}")
  compset -P 1 '--[a-z-]##=' && given+=("${IPREFIX%=}")
  for line in ${(f)"$(command drudge --complete "${given[@]}" "${(Q)PREFIX}" 2>/dev/null)"}; do
    case $line in
      :files) _files; return ;;
      :folders) _files -/; return ;;
    esac
    value=${line%%$'\t'*}
    described+=("${${value//\\/\\\\}//:/\\:}${${line#*$'\t'}:+:${line#*$'\t'}}")
  done
  _describe drudge described
}
if [[ $funcstack[1] == _drudge ]]; then _drudge; else compdef _drudge drudge; fi
