#!/usr/bin/env bash
# test_references.sh STAGE: the manual and the product agree. Whatever the manual names exists, and
# it names every command, flag, variable, build option, key, SQL column, warning and route.
# shellcheck disable=SC2016 # the backquotes are Markdown's
set -euo pipefail
shopt -s globstar
stage=$1
lapse=$stage/prefix/bin/lapse
cd "$(dirname "$0")/../.."
pages=(README.md CHANGELOG.md docs/**/*.md)
product=(src include compat integrations bindings)
everything=tests/compatibility/traces/format-1.lapse # a trace with every kind of event

# These three take what they are about, and lists with a name on each line.
exist() { comm -23 <(sort -u <<<"$2") <(sort -u <<<"$3") | sed -n "s|.\+|$1: & does not exist|p"; }
documented() { comm -13 <(sort -u <<<"$2") <(sort -u <<<"$3") | sed -n "s|.\+|$1: & is not documented|p"; }
agree() { exist "$@" && documented "$@"; }

quoted() { { grep -oP '`[^`]+`' || true; } | tr -d '`'; }
flags_in() { grep -oP '`\K--[a-z][-a-z0-9]*' || true; }
first_cells() { grep -oP '^\| \K[^|]*`[^|]*' || true; }
anchor() { tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'; }

# section PAGE[#ANCHOR]: its text, up to the next heading of the second level.
section() {
    [[ $1 == *#* ]] || { cat "docs/$1" && return; }
    awk -v wanted="${1#*#}" '/^## / { title = tolower(substr($0, 4)); gsub(/ /, "-", title) } title == wanted' \
        "docs/${1%#*}"
}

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

# A command's flags are where the list of commands leads, among the common options, or settings.
check_flags() {
    local others='--cap-add --static --perf-basic-prof --interpreted-frames-native-stack' command link own flags common settings
    exist flag "$(cat "${pages[@]}" | flags_in)" "$(tr ' ' '\n' <<<"${flags_of[*]} --help --version $others")"
    agree command "$(grep -oP '\[`\K[a-z-]+(?=`\]\()' <(sed '/^## /q' docs/command-line.md))" "$commands"
    common=$(section command-line.md#common-options | flags_in)$'\n--help'
    settings=$(first_cells <docs/settings.md | flags_in)
    for command in $commands; do
        link=$(grep -m 1 -oP "\[\`$command\`\]\(\K[^)]+" docs/command-line.md) || continue
        own=$(section "${link/#\#/command-line.md#}" | grep -oP '(?<![-\w])--[a-z][-a-z0-9]*' || true)
        flags=$(grep -oP -- '--\S+' <<<"${flags_of[$command]}")
        [[ $link == \#* ]] && exist "lapse $command" "$own" "$flags"
        if [[ $command == record || $command == view ]]; then
            exist "lapse $command" "$settings" "$flags"
            own+=$'\n'$settings
        fi
        documented "lapse $command" "$own"$'\n'"$common" "$flags"
    done
}

check_names() {
    local name='\b(LAPSE|lapse)_\w*[A-Za-z0-9]\b(?![.0-9_a-z]*\.deb)'
    exist name "$(grep -hoP "$name" "${pages[@]}")" \
        "$(grep -rhoIP "$name" CMakeLists.txt bench cmake scripts tests "${product[@]}")"
    agree variable "$(grep -oP '`\KLAPSE_\w+' docs/settings.md)" "$(grep -rhoP '"\KLAPSE_\w+(?=")' "${product[@]}")"
    documented "build option" "$(first_cells <docs/building.md | quoted)" "$(grep -oP '^option\(\K\w+' CMakeLists.txt)"
}

# keys_of COMMAND [ARGUMENT...]: all keys of its JSON and columns of its CSV.
keys_of() {
    local subject=("$everything")
    [[ $1 == diff ]] && subject+=("$everything")
    [[ $1 == counters ]] && subject=(tests/compatibility/traces/format-2.lapse)
    [[ $* == *--instructions* ]] && subject=("$stage/files/sampled_game.lapse")
    [[ $1 == control ]] && subject=(--connect "$port")
    "$lapse" "$@" "${subject[@]}" --format json | jq -r 'paths | last | strings'
    "$lapse" "$@" "${subject[@]}" --format csv | sed -n '1{s/\r//; s/,/\n/g; p}'
} 2>/dev/null

# The page is what the code makes, and a command gives just the keys that it has there.
check_keys() {
    local common=$'trace_warnings\nwarnings\nkind\ncount\ntext\ntrace' command rows listed actual words
    "$lapse" --keys 2>&1 | cmp -s - docs/keys.md || echo "run: lapse --keys >docs/keys.md"
    for command in $commands; do
        [[ ${flags_of[$command]} == *--format* && $command != query ]] || continue
        rows=$(section "keys.md#$command")
        listed=$(cut -d '|' -f 3,4 <<<"$rows" | quoted | tr . '\n')
        actual=$({ echo && cut -d '|' -f 2 <<<"$rows" | quoted; } |
            while read -ra words; do keys_of "$command" "${words[@]}"; done)
        exist "lapse $command" "$listed" "$actual"
        documented "lapse $command" "$common"$'\n'"$listed" "$actual"
    done
}

# A kind is the first literal in a call that warns, or a macro's value.
check_warnings() {
    local listed raised='(warn\w*|blame)\([^;"{]*"\K[a-z_]+(?=",)|_WARNING "\K[a-z_]+'
    listed=$(first_cells <docs/warnings.md | quoted)
    exist warning "$listed" "$(grep -rhoP '"\K[a-z_]+(?=")' "${product[@]}")"
    documented warning "$listed" "$(grep -rhzoP "$raised" "${product[@]}" | tr '\0' '\n')"
}

check_routes() {
    local routes
    routes=$(section http-api.md#routes)
    agree route "$(first_cells <<<"$routes" | grep -oP '(POST )?`[^`]+`' | tr -d '`')" \
        "$(grep -rhoP '\bLP_(GET|POST)\("[^"]+' src | sed -E 's/.*GET\("//; s/.*POST\("/POST /')"
    exist parameter "$(grep '^| ' <<<"$routes" | cut -d '|' -f 3 | quoted)" "$(grep -rhoP '"\K[a-z_]+(?=")' src)"
}

check_links() {
    { grep -noP '\]\(\K(?!https?:)[^) ]+' "$1" || true; } | while IFS=':#' read -r line path heading; do
        local target=$1
        [[ $path ]] && target=$(dirname "$1")/$path
        if [[ ! -e $target ]]; then
            echo "$1:$line: there is no $path"
        elif [[ $heading ]] && ! grep -qFx -- "$heading" <(sed -n '/^```/,/^```/d; s/^#\+ //p' "$target" | anchor); then
            echo "$1:$line: $target has no heading $heading"
        fi
    done
}

# lapse control needs a program to ask.
coproc game { LAPSE_LISTEN=0 exec "$stage/files/game" 2>&1; }
# shellcheck disable=SC2154 # coproc sets it
pid=$game_PID
trap 'kill "$pid"' EXIT
read -r -u "${game[0]}" announcement
port=$(grep -oP '[0-9]+(?=[^0-9]*$)' <<<"$announcement")

faults=$(
    check_keys
    for page in "${pages[@]}"; do
        check_command_lines "$page"
        check_links "$page"
    done
    documented "in README.md, the page" "$(grep -oP '\(\Kdocs/[^#)]+' README.md)" "$(printf '%s\n' docs/**/*.md)"
    check_flags
    check_names
    check_warnings
    check_routes
)
echo "${faults:-ok: ${#pages[@]} pages}"
[[ ! $faults ]]
