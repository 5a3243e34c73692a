#compdef roofwalk roofwalk-gui
# Completions for roofwalk and roofwalk-gui, which are asked for their own options.
_roofwalk() {
    local line found=1
    local -a answer whole unfinished
    answer=("${(@f)$(${(Q)~words[1]} __complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")
    compset -P 1 '--[^=]#='
    for line in "${(@)answer[2,-1]}"; do
        case $line in
        *:$'\t') unfinished+=("${line%$'\t'}") ;;
        *$'\t') whole+=("${line%$'\t'}") ;;
        *) whole+=("${line/$'\t'/:}") ;;
        esac
    done
    _describe argument whole && found=0
    compadd -S '' -a unfinished && found=0
    case $answer[1] in
    files) _files && found=0 ;;
    folders) _files -/ && found=0 ;;
    esac
    return found
}

# Loaded from a folder of $fpath, this file is the function's first call.
if [[ $funcstack[1] == _roofwalk ]]; then
    _roofwalk "$@"
else
    compdef _roofwalk roofwalk roofwalk-gui
fi
