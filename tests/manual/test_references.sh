#!/usr/bin/env bash
# test_references.sh LAPSE: whatever the manual names exists: commands, flags, the names of the
# interface, files and headings. And it names every command, and README.md every page.
# shellcheck disable=SC2016 # the backquotes are Markdown's
set -euo pipefail
lapse=$1
cd "$(dirname "$0")/../.."
pages=(README.md CHANGELOG.md docs/*.md)

commands=$("$lapse" --complete '' | tail -n +2 | cut -f 1)
declare -A flags_of
for command in $commands; do
    flags_of[$command]=$("$lapse" "$command" --help | sed -n 's/^  \(\(-.\),\|   \) \(--[a-z0-9-]*\).*/\2 \3/p' | xargs)
done

# Each `lapse COMMAND ...` in code, up to where the words are no longer its own.
check_command_lines() {
    { grep -noP '(^|[`$&|(]|=\S+|run .*?) ?\blapse \K[a-z][^`|#;&]*' "$1" || true; } |
        sed -E "s/ -- .*//; s/'[^']*'//g" | while IFS=': ' read -r line command words; do
        if [[ ! -v flags_of[$command] ]]; then
            echo "$1:$line: there is no command '$command'"
            continue
        fi
        for flag in $(grep -oP '(^|[ \[])\K--?[a-z][-a-z0-9]*' <<<"$words" || true); do
            [[ " ${flags_of[$command]} " == *" $flag "* ]] || echo "$1:$line: lapse $command has no $flag"
        done
    done
}

# Each `--flag` by itself is some command's, unless it is listed here as another program's.
check_flags() {
    local known=" ${flags_of[*]} --version --cap-add --static "
    { grep -noP '`(-., )?\K--[a-z][-a-z0-9]*' "$1" || true; } | while IFS=: read -r line flag; do
        [[ $known == *" $flag "* ]] || echo "$1:$line: no command has $flag"
    done
}

check_names() {
    local pattern='\b(LAPSE|lapse)_\w*[A-Za-z0-9]\b(?![.0-9_a-z]*\.deb)'
    grep -noP "$pattern" "${pages[@]}" | awk -F : '
        NR == FNR { exists[$0]; next }
        !($3 in exists) { print $1 ":" $2 ": the sources have no " $3 }' \
        <(grep -rhoIP "$pattern" CMakeLists.txt bench cmake compat include integrations src scripts tests) -
}

anchors_of() {
    sed -n '/^```/,/^```/d; s/^#\+ //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

check_links() {
    { grep -noP '\]\(\K(?!https?:)[^) ]+' "$1" || true; } | while IFS=':#' read -r line path anchor; do
        local target=$1
        [[ $path ]] && target=$(dirname "$1")/$path
        if [[ ! -e $target ]]; then
            echo "$1:$line: there is no $path"
        elif [[ $anchor ]] && ! grep -qFx -- "$anchor" <(anchors_of "$target"); then
            echo "$1:$line: $target has no heading $anchor"
        fi
    done
}

check_coverage() {
    for command in $commands; do
        grep -qF "[\`$command\`]" docs/command-line.md || echo "docs/command-line.md does not list $command"
    done
    for page in docs/*.md; do
        grep -qF "($page)" README.md || echo "README.md does not list $page"
    done
}

faults=$(
    for page in "${pages[@]}"; do
        check_command_lines "$page"
        check_flags "$page"
        check_links "$page"
    done
    check_names
    check_coverage
)
echo "${faults:-ok: ${#pages[@]} pages}"
[[ ! $faults ]]
