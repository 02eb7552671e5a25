#!/usr/bin/env bash
# test_heap.sh BUILD: --heap on programs whose allocations are known.
sources=$(realpath "$(dirname "$0")")
# shellcheck source=tests/preload/common.sh
source "$(dirname "$0")/common.sh"

[[ -z $(LD_PRELOAD=libjemalloc.so.2:libmimalloc.so.2 env true 2>&1) ]] || exit 77

# sizes_in FUNCTION: of its allocations, in order; a live one has a +
sizes_in() {
    sql "SELECT size || iif(outcome = 'freed', '', '+') AS size FROM allocations
         WHERE pool = 'heap' AND stack LIKE '%$1 at%' ORDER BY time_ns, allocations.size"
}

record --heap --heap-resolution 0 -- "$programs/allocates" measures
expect "totals, with nothing of Lapse's own" "[[13110,6000000,1000000,10,5000]]" \
    "$(ask '.pools | map([.allocations, .peak_bytes, .live_bytes, .live_allocations, .short_lived])' memory)"
for leader in "peak swell 5000000" "leaked leak 1000000" "calls hoard 8000" "short-lived churn 5000"; do
    read -r sort name amount <<<"$leader"
    expect "first by $sort" "\"$name\"" "$(ask '.functions[0].function' memory --functions --sort "$sort")"
    expect "its tree" "[\"$name\",$amount]" \
        "$(ask '.nodes[0] | [.name, .bytes // .calls]' memory --bottom-up --sort "$sort")"
    expect "its flame graph" 1 \
        "$("$lapse" memory run.lapse --folded --sort "$sort" | grep -c ";main;measures;$name $amount$")"
done

for allocator in "" libjemalloc.so.2 libmimalloc.so.2; do
    under=(--heap --heap-resolution 0 --locks -- sh -c "LD_PRELOAD=\$LD_PRELOAD:$allocator exec \"\$@\"" sh)
    record "${under[@]}" "$programs/allocates" family
    expect "the malloc family $allocator" "1001 1002 1003 1004 1005 1006 1007 1008 17 1009+" "$(sizes_in family)"
    record "${under[@]}" "$programs/news" forms
    expect "operator new" "3001 3002 3003 3072 3073 3074+" "$(sizes_in game::forms | grep -o '\b3...\b+\?' | paste -sd ' ')"
    [[ $allocator ]] || continue
    record "${under[@]}" "$programs/allocates" own_calls
    expect "its own calls" "2001 2002 2003" "$(sizes_in own_calls | grep -o '\b2...\b+\?' | paste -sd ' ')"
    expect "its own mappings are left out" 0 "$(sql "SELECT count(*) FROM allocations WHERE pool != 'heap'")"
done

# Each brings an allocator, which starts before everything else.
for sanitizer in address thread; do
    gcc -g -fsanitize=$sanitizer -D_GNU_SOURCE "$sources/allocates.c" -o sanitized
    ASAN_OPTIONS=detect_leaks=0 ./sanitized measures || continue
    ASAN_OPTIONS=detect_leaks=0 record --heap --locks -- ./sanitized measures
    expect "under the $sanitizer sanitizer" "[5000000]" \
        "$(ask '.functions | map(select(.function == "swell").peak_bytes)' memory)"
done

record --heap -- "$programs/allocates" mappings
expect "mappings in pieces, in pages of 64 KiB" '[["mappings",28,11],["reservations",100,97]]' \
    "$(ask '.pools | map([.name, .peak_bytes / 65536, .live_bytes / 65536])' memory)"

record --heap -- "$programs/allocates" threads
expect "blocks that threads pass on are each paired with their own free" "200000 200000 0" \
    "$(sql "SELECT count(*), sum(outcome = 'freed'), sum(freed_ns < time_ns) FROM allocations WHERE size = 777")"
expect "so at most eight are live at once" true \
    "$(ask '.functions[] | select(.function == "swap_blocks") | .peak_bytes <= 8 * 777' memory)"

record --heap -- "$programs/allocates" forks
expect "a forked child has its own heap, and may free what it inherited" "[[[10,10],[300,0]],[]]" \
    "$(ask '[(.pools | map([.allocations, .live_allocations])), .warnings]' memory)"

status=0
record --heap -- "$programs/allocates" untouched || status=$?
expect "errno, symbols and the exit status" 42 $status

# With 24,000 samples a tenth is fifteen standard deviations.
record --heap-sample 16K -- "$programs/allocates" long_run
expect "sampling estimates calls, bytes and short-lived allocations" "[16384,10,10,10]" \
    "$(ask '.pools[0] | [.sample_bytes, (.allocations / 4e4, .allocated_bytes / 4e7, .short_lived / 4e4 | round)]' memory)"
expect "from few events" 1 "$(sql "SELECT count(*) < 60000 FROM memory_events")"
expect "and says so" 1 "$("$lapse" memory run.lapse | grep -c estimates)"

record --heap -- "$programs/instrumented" frames
expect "the zone that allocates" '["spawn","heap",210,210000]' \
    "$(ask '.zones[0] | [.zone, .pool, .allocations, .live_bytes]' memory)"
expect "the frame that allocates" "$(seq 20 | jq -sc 'map([., . * 1000 + 30])')" \
    "$(ask '.frames | map([.frame, .allocated_bytes]) | sort' memory --per-frame --name heap)"
expect "the program's own pool stays apart" "[20]" "$(ask '.pools | map(.live_bytes)' memory --name default)"
