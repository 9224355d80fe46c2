# shellcheck shell=bash
_haul() {
  local word=${COMP_WORDS[COMP_CWORD]} command=
  COMPREPLY=()
  if ((COMP_CWORD > 1)); then
    [[ $word == -* ]] || return 0
    command=${COMP_WORDS[1]}
  fi
  mapfile -t COMPREPLY < <(compgen -W "$(haul words -- "$command")" -- "$word")
}
complete -o default -F _haul haul
