#!/usr/bin/env bash
# test_locks.sh BUILD: --locks on programs whose waiters and holders are known.
# shellcheck source=tests/preload/common.sh
source "$(dirname "$0")/common.sh"

# shellcheck disable=SC2016 # these are jq's
innermost='def innermost: sub(" at .*"; ""; "p");'

record --locks -- "$programs/contends" contended
expect "names, waiters, holders, and where each was" \
    "mutex in pop_job waiter main 1 pop_job push_job true
scores waiter main 1 read_scores save_scores true
world waiter main 1 draw_world step_world true
world waiter main 1 edit_world save_world true" \
    "$(ask "$innermost"'.waits[] | [.name, .thread, .behind, .count, (.stack, .holder_stack | innermost), .wait_ns >= 2e7]' \
        locks --stacks | jq -r 'map(tostring) | join(" ")' | sort)"
expect "each wait lies in the hold that caused it, and ends after that" "4 4" \
    "$(sql "SELECT count(*), sum(holder.obtained_ns < waiter.start_ns AND holder.end_ns <= waiter.obtained_ns)
            FROM lock_holds waiter JOIN lock_holds holder USING (address)
            WHERE waiter.thread = 'waiter' AND holder.thread = 'main'
              AND holder.end_ns BETWEEN waiter.start_ns AND waiter.end_ns")"
expect "both stacks for people" 2 \
    "$("$lapse" locks run.lapse --stacks --name scores | grep -c '_scores at contends.c')"
expect "no warnings" "[]" "$(ask .warnings locks)"

record --locks -- "$programs/contends" uncontended
expect "an uncontended lock writes nothing" "0 0" \
    "$(sql "SELECT (SELECT count(*) FROM lock_events) AS events, (SELECT count(*) FROM locks) AS names")"

record --locks -- "$programs/contends" load_level
expect "a condition variable" '[["ready","waiter","main","await_level","load_level",true]]' \
    "$(ask '.conditions | map([.name, .thread, .notifier, .function, .notifier_function, .wait_ns >= 2e7])' locks)"

"$programs/contends" errors
timeout 100 "$lapse" record -f -o run.lapse --heap --locks -- "$programs/contends" errors
expect "a wait that timed out" '[["main",2]]' "$(ask '.waits | map([.behind, .count])' locks --name scores)"

record --locks -- "$programs/contends" never_released
expect "a holder that never lets go" '[["main","holds"],["waiter","waits"]]' \
    "$(ask '.state | map([.thread, .state])' locks --at 1000s)"

record --locks -- "$programs/news" turns
expect "std::mutex is named by the program's function" '[["mutex in game::take_turn(std::mutex&)",true]]' \
    "$(ask '.locks | map([.name, .contended > 0])' locks)"

record --locks -- "$programs/instrumented" both_locks
expect "a lock that the program reports counts once" '[["plain",1],["reported",1]]' \
    "$(ask '.locks | map([.name, .contended]) | sort' locks)"
expect "zones of waiter and holder" "draw save" \
    "$(sql "SELECT zone, behind_zone FROM lock_holds WHERE name = 'plain' AND thread = 'waiter'")"
expect "the critical path crosses to the holder, and is not inferred" '["main","save","plain",false]' \
    "$(ask '.longest.path | map(select(.lock))[0] | [.thread, .zone, .lock, .inferred]' path --zone draw)"

record --locks -- "$programs/instrumented" notification
expect "and to the notifier" "[false]" \
    "$(ask '.longest.path | map(select(.thread == "main" and .zone == "load").inferred) | unique' path --zone await)"
