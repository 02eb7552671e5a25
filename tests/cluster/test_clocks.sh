#!/usr/bin/env bash
# Ranks whose clocks are seconds apart, and drift.
# shellcheck source=tests/cluster/common.sh
source "$(dirname "$0")/common.sh"
program=$build/tests/cluster/messages_plain
SHIFT_SINCE=$(date +%s)
export SHIFT_SINCE SHIFT_MONOTONIC_MS=7000

# shifted TRACE MILLISECONDS
shifted() {
    launch 3 env LD_PRELOAD="$build/tests/cluster/libshifted_clock.so" \
        "$lapse" record -o "$1" --mpi -- "$program" "$2"
}

# The dates are wrong too, and by the end drift has added 10 ms or more to each rank's offset.
SHIFT_DATE_MS=-3000 SHIFT_PPM=10000 shifted run.lapse 600
"$lapse" imbalance run.lapse --format json >report.json
error=$(jq .clock_error_ns report.json)
echo "the stated error is $error ns"
expect "the offsets in seconds" "[0,7,14]" \
    "$(jq -c '[.clocks[].offset_ns / 1e9 + 0.1 | floor]' report.json)"
# A loaded machine makes the error larger, and a drift within it cannot be seen.
expect "the drifts" true "$(jq '.clock_error_ns as $error | all(.clocks[];
    (.drift_ppm - 10000 * .rank | fabs) * 1000 <= 2 * $error + 1e5)' report.json)"
expect_flows run.lapse 590 $((2 * error))

SHIFT_DATE_MS=-3000 shifted steady.lapse 0
error=$("$lapse" imbalance steady.lapse --format json | jq .clock_error_ns)
expect_flows steady.lapse 500 $((2 * error))

latencies="$flows SELECT min(latency) AS a, max(latency) AS b, count(*) AS c FROM flows"
"$lapse" merge run.lapse -o merged.lapse
"$lapse" merge run.lapse/rank-{2,0,1}.lapse -o parts.lapse
for merged in merged.lapse parts.lapse; do
    expect "$merged keeps the times" "$(ask run.lapse "$latencies")" "$(ask $merged "$latencies")"
    expect "and the error" "$(jq .clock_error_ns report.json)" \
        "$("$lapse" imbalance $merged --format json | jq .clock_error_ns)"
done

LAPSE_MPI_CLOCKS=0 shifted dates.lapse 0
expect "unmeasured, there is no stated error" null \
    "$("$lapse" imbalance dates.lapse --format json | jq .clock_error_ns)"
expect_flows dates.lapse 500 1000000
