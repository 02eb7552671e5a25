#!/usr/bin/env bash
# test_instructions.sh COUNTED LAPSE: guards the instructions that recording takes, on the program's
# thread and in the drain. Callgrind's counts depend on the compiler, but not on the machine.
set -euo pipefail
counted=$1 lapse=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
status=0

total_of() {
    awk '$1 == "totals:" { sum += $2 } END { printf "%.0f", sum }' "$@"
}

# judge WHAT INSTRUCTIONS TIMES LIMIT: far fewer than the limit would mean that something else was
# counted, or that the limit should be lowered.
judge() {
    local tenths=$((($2 * 10 + $3 / 2) / $3)) verdict=ok
    if ((tenths > $4 * 10 || tenths < $4 * 4)); then
        verdict=FAILED status=1
    fi
    printf '%-16s %4d.%d instructions, at most %3d: %s\n' "$1" $((tenths / 10)) $((tenths % 10)) \
        "$4" $verdict
}

expect_zones() {
    local zones
    zones=$("$lapse" info "$1.lapse" --format json | jq .zones)
    if ((zones != $2)); then
        echo "FAILED: $1 has $zones zones, not $2"
        status=1
    fi
}

# A kind, the loop that is taken off its count, and its limit.
costs=(
    zone two_reads 34
    next one_read 29
    conditional two_reads 42
    exported two_reads 66
    automatic two_reads 145
    suspended no_read 13
    off no_read 13
    text two_reads 145
    plot one_read 70
)
times=50000
kinds=(no_read one_read two_reads)
for ((i = 0; i < ${#costs[@]}; i += 3)); do
    kinds+=("${costs[i]}")
done
LAPSE_CLOCK=counter LAPSE_OUTPUT=program.lapse valgrind -q --tool=callgrind \
    --callgrind-out-file=program-counts --toggle-collect=measure --dump-after=measure \
    "$counted" $times "${kinds[@]}"
declare -A totals
for i in "${!kinds[@]}"; do
    totals[${kinds[i]}]=$(total_of "program-counts.$((i + 1))")
done
for ((i = 0; i < ${#costs[@]}; i += 3)); do
    judge "${costs[i]}" $((totals[${costs[i]}] - totals[${costs[i + 1]}])) $times "${costs[i + 2]}"
done
# Six kinds leave zones. `next` and `automatic` each have one more for each call.
expect_zones program $((6 * (times + 1) + 4))

# in_recorder KIND ZONES: counts the recorder alone. The program runs at its own speed, since the
# work of packing depends on the times between zones.
in_recorder() {
    LAPSE_CLOCK=counter valgrind -q --tool=callgrind --callgrind-out-file="$1-counts" \
        "$lapse" record --quiet -o "$1.lapse" -- "$counted" "$2" "$1"
}

# drain KIND LIMIT: from the first zone to the closed file. Those times still vary, as do zstd's
# versions, so these have more slack.
drain() {
    local zones=400000
    in_recorder "$1" $zones
    judge "drain, $1" $(($(total_of "$1-counts") - $(total_of no_read-counts))) $zones "$2"
    expect_zones "$1" $((zones + 1))
}
in_recorder no_read 1
drain zone 145
drain tree 500

exit $status
