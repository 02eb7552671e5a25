# shellcheck shell=bash
# Sourced by the tests here, whose first argument is the build folder.
build=$1
here=$(realpath "$(dirname "$0")")
lapse=$build/lapse
# shellcheck source=tests/support/expect.sh
source "$here/../support/expect.sh"
# shellcheck source=tests/support/mpi.sh
source "$here/../support/mpi.sh"

# launch RANKS COMMAND...
launch() {
    mpirun --timeout 120 -n "$@" </dev/null
}

# ask TRACE SQL: the rows, joined by " | ".
ask() {
    "$lapse" query "$1" "$2" --format json | jq -r 'map([.[] | tostring] | join(" ")) | join(" | ")'
}

# Each flow's begin and end, as a table for a query to start with.
flows="WITH flows AS (SELECT count(*) AS events,
           max(time_ns * (kind = 'end')) - max(time_ns * (kind = 'begin')) AS latency
       FROM flow_events GROUP BY flow)"

# expect_flows TRACE COUNT ERROR_NS: so many, each whole, and none that ends before it begins.
expect_flows() {
    expect "flows of $1" "$2 $2 0" \
        "$(ask "$1" "$flows SELECT count(*) AS a, sum(events = 2) AS b, sum(latency < -$3) AS c
                     FROM flows")"
}
