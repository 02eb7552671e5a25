#!/usr/bin/env bash
# test_together.sh BUILD: all flags at once, as an ordinary user, on a script's children, and live;
# and programs that nothing can be preloaded into.
# shellcheck source=tests/preload/common.sh
source "$(dirname "$0")/common.sh"

# That user may not be able to reach the build.
cp "$lapse" "$build"/liblapse-{heap,locks,timer}.so "$programs"/{allocates,allocates_statically,contends} .
chmod 777 .
as_user=(env "HOME=$PWD" "XDG_STATE_HOME=$PWD")
! setpriv --reuid=65534 true 2>/dev/null || ((EUID != 0)) ||
    as_user+=(setpriv --reuid=65534 --regid=65534 --clear-groups)
flags=(--heap --locks --sample --counters page-faults)

cat >script <<'END'
#!/bin/sh
./allocates measures | ./contends contended
echo out && echo error >&2
exit 7
END
chmod 755 script

status=0
"${as_user[@]}" ./lapse record -o run.lapse "${flags[@]}" -- ./script >out 2>errors || status=$?
expect "the script's status and output" "7 out error" "$status $(<out) $(grep -v '^lapse: ' errors)"
expect "one child's heap" "[5000000]" "$(ask '.functions | map(select(.function == "swell").peak_bytes)' memory)"
expect "the other's locks" 4 "$(ask '.locks | map(.contended) | add' locks)"
expect "nothing is lost" "[true,0]" "$(ask '[.complete, .lost_events]' info)"

mkfifo address
"${as_user[@]}" ./lapse view --no-browser "${flags[@]}" -- sh -c './script >&2; exec sleep 900' >address &
viewer=$!
trap 'kill $viewer; wait; rm -rf "$scratch"' EXIT
exec 3<address
read -r url <&3
get() { curl -sSf -H "Authorization: Bearer ${url##*=}" "${url%%/[?#]*}/api/$1"; }
until [[ $(get "locks?offset=0&limit=9" | jq '.rows | map(.contended) | add') == 4 ]] &&
    pool=$(get memory | jq -e '.rows[] | select(.allocations == 13110).pool') &&
    top=$(get "memory/sites?pool=$pool&by=function&sort=peak&offset=0&limit=1" | jq -c '.rows[0].functions') &&
    [[ $top != *+0x* ]]; do # symbols follow their stacks
    get trace >/dev/null
    sleep 0.1
done
expect "live, while the program runs" '["swell"]' "$top"

# said STATUS PROGRAM...: what Lapse says of preloading
said() {
    local status=0
    "${as_user[@]}" ./lapse record -f -o run.lapse "${flags[@]}" -- "${@:2}" 2>errors || status=$?
    ((status == $1)) && grep preload errors
}
expect "a static program" \
    "lapse: ./allocates_statically is linked statically, so no library can be preloaded to record its heap and locks" \
    "$(said 42 ./allocates_statically untouched)"
if [[ ${as_user[*]} == *setpriv* ]] && ! findmnt -no OPTIONS -T . | grep -q nosuid; then
    # To another user who has no rights either.
    chown 65533 allocates && chmod 4755 allocates
    expect "a setuid program" \
        "lapse: ./allocates is setuid or otherwise privileged, so no library can be preloaded to record its heap and locks" \
        "$(said 42 ./allocates untouched)"
fi
expect "nor a process that is running" 1 \
    "$("$lapse" record -o other.lapse --heap --pid $$ 2>&1 | grep -c 'has to start the program')"
