#!/usr/bin/env bash
# test_game.sh LAPSE GAME: records the example, with Duktape's longjmp, and checks what it shows.
lapse=$1
# shellcheck source=tests/support/expect.sh
source "$(dirname "$0")/../support/expect.sh"

ask() {
    "$lapse" query game.lapse "$1" --format json | jq -r '.[][]' | paste -sd ' '
}

"$lapse" record -o game.lapse -- "$2" 100
expect "a clean trace of 5 million zones or more" "[true,100,4,0,true,[]]" \
    "$("$lapse" info game.lapse --format json |
        jq -c '[.zones >= 5e6, .frames, .threads, .lost_zones, .complete, .warnings]')"

# Six squads think in each of 99 frames, and every 131st thought throws.
expect "script errors" 5 "$(ask "SELECT count(*) FROM messages WHERE text LIKE '%RangeError%'")"
expect "after each error the stack is whole again" "594 1 1" \
    "$(ask "SELECT count(*), min(depth), max(depth) FROM zones WHERE name = 'log trip'")"
expect "the catching function is no child of what threw" 1 \
    "$(ask "SELECT (SELECT max(depth) FROM zones WHERE name = 'duk__handle_safe_call_error')
                 < (SELECT min(depth) FROM zones WHERE name = 'duk_err_longjmp') AS above")"
expect "holds of the database" $((594 * 7 + 1)) \
    "$(ask "SELECT count(*) FROM lock_holds WHERE name = 'database'")"
expect "leaks" 0 "$(ask "SELECT count(*) FROM allocations WHERE freed_ns IS NULL")"
