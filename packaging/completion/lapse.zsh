#compdef lapse
# Completion for lapse in zsh. The program itself says what fits at the cursor.

local -a answer choices
answer=("${(@f)$(${~words[1]} --complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")

case $answer[1] in
words)
  compset -P '--[^=]#='
  choices=("${(@)${(@)answer[2,-1]%$'\t'}/$'\t'/:}")
  _describe lapse choices
  ;;
program*)
  local -i skipped=$((${answer[1]#program } + 1))
  shift $skipped words
  ((CURRENT -= skipped))
  _normal
  ;;
*)
  compset -P '--[^=]#='
  _files
  ;;
esac
