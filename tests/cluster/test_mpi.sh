#!/usr/bin/env bash
# The MPI layer under the real mpirun: loaded or linked, with and without a client in the program.
# shellcheck source=tests/cluster/common.sh
source "$(dirname "$0")/common.sh"
programs=$build/tests/cluster

# zones TRACE RANK CONDITION
zones() {
    ask "$1" "SELECT z.name, replace(text, char(10), '; ') AS text, value FROM zones z
              JOIN processes p ON p.id = process_id WHERE rank = $2 AND $3"
}

launch 3 "$lapse" record -o run.lapse --mpi -- "$programs/messages_plain"
expect "a file for each rank" "job rank-0.lapse rank-1.lapse rank-2.lapse" "$(cd run.lapse; echo *)"
expect "a clean trace" "[3,true,[]]" \
    "$("$lapse" info run.lapse --format json | jq -c '[.processes, .complete, .warnings]')"
expect_flows run.lapse 500 500
expect "sends" "MPI_Send peer 1, tag 7, 40 bytes out 40 | MPI_Ssend peer 1, tag 8, 8 bytes out 8" \
    "$(zones run.lapse 0 "text LIKE 'peer 1, tag _,%'")"
expect "a wildcard is told what came" "MPI_Recv peer 0, tag 7, 40 bytes in 40" \
    "$(zones run.lapse 1 "text LIKE '%tag 7,%'")"
expect "peers are ranks of the world" \
    "MPI_Sendrecv peer 1, tag 31, 4 bytes in; peer 2, tag 31, 4 bytes out 8" \
    "$(zones run.lapse 0 "z.name = 'MPI_Sendrecv'")"
expect "collectives" "MPI_Bcast root 1, 8 bytes 8 | MPI_Allreduce 4 bytes 4 | \
MPI_Gatherv root 2, 4 bytes 4 | MPI_Alltoall 12 bytes 12" \
    "$(zones run.lapse 2 "text LIKE '% bytes'")"
expect "MPI_Pcontrol leaves out one of two exchanges" "3 3" \
    "$(ask run.lapse "SELECT count(*) AS a, (SELECT count(*) FROM state_events
                      WHERE kind = 'suspend') AS b FROM zones WHERE text LIKE '%tag 50%'")"
expect "MPI_Waitall names the late peer first" \
    "MPI_Waitall peer 2, tag 40, 0 bytes in; peer 1, tag 40, 0 bytes in 0" \
    "$(zones run.lapse 0 "z.name = 'MPI_Waitall' AND text LIKE '%tag 40%'")"
expect "and the wait is counted for it" true \
    "$("$lapse" imbalance run.lapse --format json |
        jq 'any(.waits[]; .rank == 0 and .peer == 2 and .max_wait_ns > 2e8)')"

status=0
launch 3 "$lapse" record -o run.lapse -- true >refusal.txt 2>&1 || status=$?
expect "another job is refused" "2 yes" "$status $(grep -q 'another job' refusal.txt && echo yes)"

nested="SELECT count(*) FROM zones WHERE name = 'MPI_Barrier' AND parent = 'blocking'"
launch 3 "$lapse" record -o static.lapse --mpi --ranks 0,2 -- "$programs/messages_static"
expect "a static client gets the layer's zones, on the chosen ranks" "2 2" \
    "$(ask static.lapse "$nested") $(ask static.lapse "SELECT count(*) FROM processes")"

LAPSE_OUTPUT=linked.lapse launch 3 "$programs/messages_linked"
expect "linked, with LAPSE_OUTPUT" 3 "$(ask linked.lapse "$nested")"
expect_flows linked.lapse 500 500

launch 3 "$lapse" record -o dead.lapse --mpi -- "$programs/messages_plain" die >/dev/null 2>&1 || :
expect "a rank that dies says so" "messages_plain rank 1 9" \
    "$(ask dead.lapse "SELECT p.name, signal FROM state_events JOIN processes p
                       ON p.id = process_id WHERE kind = 'crash' AND rank = 1" 2>&-)"

if [[ $EUID == 0 ]] && setpriv --reuid 65534 --regid 65534 --clear-groups true; then
    mkdir -m 777 user
    chmod 755 .
    cp -L "$lapse" "$build/liblapse-mpi.so" "$build/src/client/liblapse.so.1" \
        "$programs/messages_plain" user
    (cd user && HOME=$PWD TMPDIR=$PWD setpriv --reuid 65534 --regid 65534 --clear-groups \
        mpirun --timeout 120 -n 3 ./lapse record -o run.lapse --mpi -- ./messages_plain </dev/null)
    expect_flows user/run.lapse 500 500
fi
