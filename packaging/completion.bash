# Bash completion for Berth. `berth` works out the choices, from the same tables as it reads options with.
# shellcheck shell=bash

_berth() {
  local answer lines
  answer=$(command berth --complete "${COMP_LINE:0:COMP_POINT}" "$2" 2>/dev/null </dev/null)
  mapfile -t lines <<<"$answer"
  COMPREPLY=("${lines[@]:1}")
  # A value is to follow.
  [[ ${COMPREPLY[0]-} != *[=:] ]] || compopt -o nospace
  ((${#COMPREPLY[@]} == 0)) || return 0

  case ${lines[0]} in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    programs)
      compopt -o default -o filenames
      [[ -n $2 && $2 != */* ]] && answer=$(compgen -c -- "$2") && mapfile -t COMPREPLY <<<"$answer"
      ;;
  esac
  return 0
}

complete -F _berth @completed@
