#!/usr/bin/env bash
# test_recorded.sh LAPSE PLANTED GAME: the causes of real slow frames, for a user who is not root.
# shellcheck source=tests/support/expect.sh
source "$(dirname "$0")/../support/expect.sh"

# The build may be where only its owner can go.
cp "$1" lapse
cp "$2" planted
cp "$3" game
as_user=()
if ((EUID == 0)); then
    chown 65534 .
    as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
fi

# explain CAUSE SEED MILLISECONDS [OPTION]...: leaves the planted frame's answer in `worst`.
explain() {
    "${as_user[@]}" ./lapse record "${@:4}" -f -o t.lapse -- ./planted "${@:1:3}" >answer
    ./lapse frames t.lapse --explain "$(cut -f1 answer)" --format json | jq '.worst[0]' >worst
    jq -r .sentence worst
}

explain preemption 2 60
[[ $(jq .states.unknown_ns worst) != "$(jq .duration_ns worst)" ]] || exit 77
expect "preemption, with no flags" "preempted solve" "$(jq -r '"\(.cause) \(.cause_zone)"' worst)"
expect "the zone ran for a small part of the frame" true \
    "$(jq '([.path[] | select(.zone == "solve" and .state == "running").duration_ns] | add)
           < .duration_ns / 4' worst)"

explain join 2 300
expect "a join, and a mutex that is not instrumented" "blocked First stream true" \
    "$(jq -r '"\(.cause) \(.cause_thread) \(.cause_zone) \(.inferred)"' worst)"
expect "the longest step" "First stream" \
    "$(jq -r '.path | max_by(.duration_ns) | "\(.thread) \(.zone)"' worst)"
expect "the steps and the states add up" true \
    "$(jq '.duration_ns == ([.path[].duration_ns] | add) and .duration_ns == (.states | add)' worst)"

explain join 2 300 --sample
expect "the same with wait stacks" "blocked First stream false" \
    "$(jq -r '"\(.cause) \(.cause_thread) \(.cause_zone) \(.inferred)"' worst)"
expect "the chain" true "$(jq '.sentence | test(
    "^Main waited .* for Worker, which was blocked in lookup_asset behind First, which was running stream")' worst)"

# Of three autosaves, a loaded machine may delay one by more than it takes.
"${as_user[@]}" ./lapse record -o game.lapse -- ./game 250
expect "an autosave" true "$(for frame in 40 140 240; do
    ./lapse frames game.lapse --explain $frame --format json
done | jq -s 'any(.[].worst[0]; .cause == "blocked" and .cause_zone == "execute SQL" and
                  any(.path[]; .zone == "execute SQL" and .caller == "autosave" and .lock == "database"))')"
