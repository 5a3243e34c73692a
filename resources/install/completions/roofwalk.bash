# Completions for roofwalk and roofwalk-gui, which are asked for their own options.
# shellcheck shell=bash
_roofwalk() {
    local word typed=() paths current=$2
    # Bash cuts --by=module into three words.
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do [[ $word == = ]] || typed+=("$word"); done
    COMPREPLY=()
    {
        read -r paths
        while IFS=$'\t' read -r word _; do COMPREPLY+=("$word"); done
    } < <("${1/#\~\//$HOME/}" __complete "${typed[@]}" "$current" 2>/dev/null)

    if ((${#COMPREPLY[@]} == 0)); then
        # Readline knows best how to quote a path.
        [[ $paths != files ]] || compopt -o default
        [[ $paths != folders ]] || compopt -o dirnames
    elif [[ $paths == files ]]; then
        compopt -o filenames
        mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$current")
    elif [[ ${COMPREPLY[0]} == *: ]]; then
        compopt -o nospace
    fi
}
complete -F _roofwalk roofwalk roofwalk-gui
