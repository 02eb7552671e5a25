#!/usr/bin/env bash
# check.sh SRC OBJECT...: includes and calls point one way, and no struct's name is defined twice.
set -euo pipefail
cd "$1"
shift
export LC_ALL=C
status=0

# Each folder may include only from itself and from those before it.
layers="base format os index capture client common text store symbols record query convert export
        server cli kinds compare report mpi"

# Lines of "FILE INCLUDED", both from the top.
includes() {
    local file included
    grep -rE '^#include "' --include='*.[ch]' --include='*.cpp' -- */ | tr -d '"' |
        while IFS=': ' read -r file _ included _; do
            [[ -e ${file%/*}/$included ]] && included=${file%/*}/$included
            echo "$file $included"
        done | awk '{ while (sub("[a-z]+/\\.\\./", "", $2)); } $2 !~ /^\.\./ && $2 ~ "/"'
}
includes=$(includes)

awk -v layers="${layers//$'\n'/}" '
    BEGIN { for (i = split(layers, names); i > 0; i--) floor[names[i]] = i }
    { split($1, from, "/"); split($2, to, "/") }
    !(from[1] in floor) { print from[1] "/ is in no layer"; failed = 1; next }
    floor[to[1]] > floor[from[1]] { print $1 " includes " $2 ", which lies above it"; failed = 1 }
    END { exit failed }' <<<"$includes" || status=1

# The same for the folders within these. tsort names the members of a cycle.
grep -E '^(store|query|server|cli|kinds)/' <<<"$includes" | sed -E 's,/[^/ ]+( |$),\1,g' |
    tsort >/dev/null || status=1

# No object needs, through others, a symbol of its own. The frameworks do reach up for two lists.
nm -APg "$@" | sed -E 's,^[^ ]*/src/,,; s,CMakeFiles/[^/]*/,,' | awk '
    $3 != "U" { home[$2] = $1 }
    $3 == "U" && $2 !~ /^lp_(kinds|apis)$/ { needs[$1 " " $2] = $2 }
    END { for (pair in needs) if (needs[pair] in home) { $0 = pair; print $1, home[$2] } }' |
    tsort >/dev/null || status=1

# A build has only one platform's folder.
for other in linux windows; do
    if grep -rhoE '\b(struct|union|enum) \w+ \{' --exclude-dir="$other" . ../include |
        awk '{ print $2 " is defined twice" }' | sort | uniq -d | grep .; then
        status=1
    fi
done
exit "$status"
