# shellcheck shell=bash

# fetch_from_viewer PATH COMMAND...: starts a `lapse view`, prints what it serves at PATH, and stops it.
fetch_from_viewer() (
    path=$1
    shift
    unset DISPLAY WAYLAND_DISPLAY
    coproc viewer { exec "$@"; }
    # shellcheck disable=SC2154 # coproc sets it
    pid=$viewer_PID
    exec {announcement}<&"${viewer[0]}"
    # While it runs a program, the first signal goes to that.
    trap 'while kill "$pid" 2>/dev/null; do sleep 0.2; done' EXIT
    read -r -t 120 -u "$announcement" address &&
        curl --silent --show-error --fail --noproxy '*' --max-time 120 "${address%/*}/$path?${address#*\?}"
)
