# Completion for lapse in fish. The program itself says what fits at the cursor.

function __lapse_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l program (string replace -r '^~/' $HOME/ -- $words[1])
    set -e words[1]
    set -l answer ($program --complete $words "$typed" 2>/dev/null)
    set -l option (string match -r -- '^--[^=]*=' "$typed")

    switch "$answer[1]"
        case words
            set -e answer[1]
            for choice in $answer
                printf '%s%s\n' "$option" $choice
            end
        case 'program *'
            set -e words[1..(string replace 'program ' '' $answer[1])]
            complete -C (string join -- ' ' (string escape -- $words) "$typed")
        case '*'
            # Fish's own completion of paths, as for a command that it does not know.
            complete -C "__lapse_path $typed"
    end
end

complete -c lapse -f -a '(__lapse_complete)'
