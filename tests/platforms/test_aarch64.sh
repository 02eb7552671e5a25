#!/usr/bin/env bash
# The client's scenarios on Linux for aarch64, under qemu.
#
# Left out is what qemu cannot do (a thread after a fork, a true /proc) or does slowly, and what
# needs a recorder that reads the counter. That moves in steps of a microsecond under qemu, too
# coarse to order two threads' uses of one address.
# shellcheck source=tests/platforms/common.sh
source "$(dirname "$0")/common.sh"
need aarch64-linux-gnu-gcc qemu-aarch64

cross_build linux-aarch64 events faults faults_lse flight misuse model stacks zones
qemu="qemu-aarch64 -L /usr/aarch64-linux-gnu $work/linux-aarch64"
ulimit -c 0

# only GROUP PROGRAM TEST...
only() {
    for test in "${@:3}"; do
        SCENARIO_PROGRAMS=$qemu/$2 "$build/tests/client/test_client_$1" "$test" 2>&1 | tee log
        grep -q 'PASSED  ] 1 test' log
    done
}

scenarios events "$qemu/events"
scenarios model "$qemu/model"
scenarios misuse "$qemu/misuse" threads_that_reuse_addresses
scenarios flight "$qemu/flight"
SCENARIO_PROGRAMS=$qemu/stacks "$work/test_platform_stacks"
only zones zones zones_nest_with_exact_times next_ends_and_begins_at_one_instant \
    durations_agree_with_the_system_clock_whichever_is_read \
    parked_threads_that_hold_the_whole_pool_stop_nobody
only faults faults a_fault_is_recorded_and_the_status_stays the_programs_own_handler_still_runs \
    a_write_that_never_finishes_is_passed_over zones_in_a_signal_handler_that_interrupts_others
only faults faults_lse zones_in_a_signal_handler_that_interrupts_others

# shellcheck disable=SC2086 # several words
{
    LAPSE_OUTPUT=own.lapse $qemu/zones one_zone
    "$build/lapse" record -o refused.lapse -- $qemu/zones one_zone 2>log || echo "status $?" >>log
}
expect "its own counter is the default" counter \
    "$("$build/lapse" query own.lapse "select value from properties where name = 'clock'" \
        --format json | jq -r '.[].value')"
expect "a recorder with another counter says so" 2 "$(grep -c 'use --clock monotonic\|^status 2' log)"
