#!/usr/bin/env bash
# With no TRACY_PORT, programs take 8086 and the ports after it. This runs in a network namespace
# of its own, so that it meets no real program.
if [[ ! -v IN_NAMESPACE ]]; then
    unshare -rn true 2>/dev/null || exit 77
    IN_NAMESPACE=1 exec unshare -rn "$0" "$@"
fi
# shellcheck source=tests/tracy/common.sh
source "$(dirname "$0")/common.sh"
ip link set lo up

mkfifo in1 out1 in2 out2
"$programs/game" <in1 >out1 &
exec 3>in1 4<out1
echo first >&3 && read -r _ <&4
"$programs/game" <in2 >out2 3>&- &
exec 5>in2 6<out2
echo second >&5 && read -r _ <&6
expect "listeners" "127.0.0.1:8086 127.0.0.1:8087" "$(ss -Hltn | awk '{print $4}' | sort | xargs)"
expect "no broadcasts" "" "$(ss -Hau)"

"$build/compat/bin/tracy-capture" -o t.lapse 3>&- 5>&- &
echo await >&3 && read -r _ <&4
exec 3>&- 5>&-
wait
expect "tracy-capture takes the first" "0 first" "$(outline)"
