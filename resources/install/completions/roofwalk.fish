# Completions for roofwalk and roofwalk-gui, which are asked for their own options.
function __roofwalk_answer
    set -l typed (commandline -opc)
    set -l current (commandline -ct)
    set -l program (string replace -r '^~/' "$HOME/" -- $typed[1])
    set -e typed[1]
    command -q $program; and $program __complete $typed "$current" 2>/dev/null
end

function __roofwalk_words
    set -l answer (__roofwalk_answer)
    set -l current (commandline -ct)
    set -l option (string match -r -- '^--[^=]*=' "$current")
    if test "$answer[1]" = folders
        set -a answer (__fish_complete_directories (string replace -r -- '^--[^=]*=' '' "$current"))
    end
    set -e answer[1]
    string join \n -- "$option"$answer
end

for program in roofwalk roofwalk-gui
    complete -c $program -e
    complete -c $program -f -a '(__roofwalk_words)'
    complete -c $program -F -n 'contains files (__roofwalk_answer)'
end
