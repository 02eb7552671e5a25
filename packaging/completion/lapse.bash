# shellcheck shell=bash
# Completion for lapse in bash. The program itself says what fits at the cursor.

_lapse() {
    local line=${COMP_LINE:0:COMP_POINT} words answer
    # COMP_WORDS is also split at = and :, which lapse must see within their words.
    # shellcheck disable=SC2162 # a backslash keeps a space in its word
    read -a words <<<"$line"
    [[ $line == *[^\\][[:space:]] ]] && words+=("")
    mapfile -t answer < <("${1/#\~\//$HOME/}" --complete "${words[@]:1}" 2>/dev/null)

    COMPREPLY=()
    case ${answer[0]-} in
    words)
        answer=("${answer[@]:1}")
        COMPREPLY=("${answer[@]%%$'\t'*}")
        ;;
    "program $((${#words[@]} - 2))")
        compopt -o filenames
        mapfile -t COMPREPLY < <(compgen -c -- "$2")
        ;;
    *) compopt -o default ;;
    esac
}

complete -F _lapse lapse
