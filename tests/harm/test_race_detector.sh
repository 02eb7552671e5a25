#!/usr/bin/env bash
# test_race_detector.sh LAPSE TRACY_LIBRARY LIBRARY...: a program that is built with ThreadSanitizer,
# and a client that is not.
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/support/expect.sh
source "$here/../support/expect.sh"
lapse=$1

c++ -O1 -g -fsanitize=thread -DTRACY_ENABLE -I"$here/../../compat/tracy/public" \
    "$here/race_free.cpp" "${@:2}" -Wl,-rpath,"$(dirname "$2")" -pthread -o program

# The sanitizer of gcc 12 crashes at random where the kernel uses 32 bits of address randomisation.
run=(./program)
if setarch -R true 2>/dev/null; then
    run=(setarch -R ./program)
fi
export TSAN_OPTIONS=atexit_sleep_ms=0 LAPSE_POOL=256K LAPSE_FLIGHT=1M LAPSE_LISTEN=0

# reports COMMAND...: where the sanitizer found something, or how else the command failed.
reports() {
    "$@" 2>log || { grep SUMMARY log || cat log; } | sort -u
}
zones() {
    "$lapse" query "$1" "select count(*) from zones where name = 'job'" --format csv | tail -1 | tr -d '\r'
}

expect "no report with a drain in the program" "" "$(reports env LAPSE_OUTPUT=own.lapse "${run[@]}")"
expect "which has its child's zones too" 39000 "$(zones own.lapse)"
expect "none under the recorder" "" "$(reports "$lapse" record -qo run.lapse -- "${run[@]}")"
expect "which has them all" 39000 "$(zones run.lapse)"
expect "the program's own race is still found" 1 \
    "$(reports env LAPSE_OUTPUT=racy.lapse "${run[@]}" races | grep -c 'race_free.cpp.* in work')"
