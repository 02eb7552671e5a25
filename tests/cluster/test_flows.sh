#!/usr/bin/env bash
# One flow for each message, and no change to the program, under Open MPI and MPICH.
# shellcheck source=tests/cluster/common.sh
source "$(dirname "$0")/common.sh"
root=$here/../..

# expect_true_flows TRACE COUNT: each begins and ends in calls that tell of one tag and size.
expect_true_flows() {
    expect_flows "$1" "$2" 500
    expect "the ends of each flow of $1 agree" "$2" "$(ask "$1" "
        WITH calls AS MATERIALIZED (SELECT thread_id, start_ns, end_ns,
                 substr(text, instr(text, 'tag'), instr(text, ' bytes') - instr(text, 'tag')) AS told
             FROM zones WHERE text LIKE 'peer %')
        SELECT count(*) FROM (SELECT flow FROM flow_events f JOIN calls c
            ON c.thread_id = f.thread_id AND time_ns BETWEEN start_ns AND end_ns
            GROUP BY flow HAVING count(*) = 2 AND (min(told) = max(told) OR told LIKE 'tag 9,%'))")"
}

mpicc "$here/flows.c" -o flows
count=$(launch 2 "$lapse" record -q -o open.lapse --mpi -- ./flows)
expect_true_flows open.lapse "$count"

command -v mpicc.mpich >/dev/null || exit 77
launch_mpich() {
    UCX_TLS=self,sm timeout 300 mpiexec.mpich -launcher fork -hosts 127.0.0.1 -n 2 "$@" </dev/null
}
mpicc.mpich "$here/flows.c" -o flows_mpich
mpicc.mpich -Wall -Wextra -Werror -D_GNU_SOURCE -fPIC -fvisibility=hidden -I"$root/include" -shared \
    -Wl,-rpath,"$build/src/client" -o layer.so "$root"/integrations/{mpi/*.c,layer/client.c}

expect "a layer for another MPI leaves the program alone" 3 \
    "$(launch_mpich "$lapse" record -q -o foreign.lapse --mpi -- ./flows_mpich session 2>foreign.txt)"
expect "and says so" 2 "$(grep -c 'built for another MPI' foreign.txt)"

export LAPSE_MPI_LIBRARY=$PWD/layer.so
count=$(launch_mpich "$lapse" record -q -o mpich.lapse --mpi -- ./flows_mpich)
expect_true_flows mpich.lapse "$count"
expect "large-count collectives" "3 bytes | 3 bytes" \
    "$(ask mpich.lapse "SELECT text FROM zones WHERE name = 'MPI_Allgatherv_c'")"
count=$(launch_mpich "$lapse" record -q -o session.lapse --mpi -- ./flows_mpich session)
expect_true_flows session.lapse "$count"
