# shellcheck shell=bash
# Sourced by the tests here, whose first argument is the build folder. MPI stays on this machine:
# shared memory between the ranks, and loopback between them and mpirun.
build=$1
here=$(realpath "$(dirname "$0")")
lapse=$build/lapse
# shellcheck source=tests/support/expect.sh
source "$here/../support/expect.sh"

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_plm=isolated OMPI_MCA_oob_tcp_if_include=lo
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_osc=sm
export OMPI_MCA_btl_vader_single_copy_mechanism=none
export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none
export OMPI_MCA_mpi_yield_when_idle=1 OMP_WAIT_POLICY=passive KMP_BLOCKTIME=0 TMPDIR=$scratch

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
