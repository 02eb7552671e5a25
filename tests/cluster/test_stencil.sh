#!/usr/bin/env bash
# The example, the report on it, and lapse-mpi.
# shellcheck source=tests/cluster/common.sh
source "$(dirname "$0")/common.sh"
export OMP_NUM_THREADS=2

launch 4 "$lapse" record -o run.lapse --mpi --openmp -- "$build/examples/stencil" 12 2048
"$lapse" imbalance run.lapse
"$lapse" imbalance run.lapse --format json >report.json
expect "the slow rank" '[4,"parallel stencil.c",1]' \
    "$(jq -c '[.rank_count, (.ranks[] | select(.name | startswith("parallel")) |
                             (.name | split(":")[0]), .slowest_rank)]' report.json)"
expect "and its slow thread" '["OpenMP 1",1]' \
    "$(jq -c '.threads[] | select(.name | startswith("parallel")) | [.slowest_thread, .rank]' \
        report.json)"
expect "it comes first" 1 "$(jq '.ranks[0].slowest_rank' report.json)"
expect "rank 0 waits for it" true "$(jq 'any(.waits[]; .rank == 0 and .peer == 1)' report.json)"

launch 2 "$lapse" record -o steps.lapse --mpi --openmp --frames 50:60 -- \
    "$build/examples/stencil" 70 8
expect "only steps 50 to 60" "22 50 60 22" \
    "$(ask steps.lapse "SELECT count(*) AS a, min(number) AS b, max(number) AS c,
                        (SELECT count(*) FROM zones WHERE name = 'relax') AS d FROM frames")"

# same RANKS OPTION...
same() {
    "$lapse" stats run.lapse "${@:2}" >alone.txt
    launch "$1" "$build/lapse-mpi" stats run.lapse "${@:2}" >together.txt
    expect "lapse-mpi on $1 ranks: ${*:2}" "" "$(diff alone.txt together.txt)"
}
same 3
same 2 --format json --group text,process --frames 3:9 --percentiles 75
same 5 --format csv --name 'MPI_*' --sort p99
same 2 --tree
launch 3 "$build/lapse-mpi" stats missing.lapse >refusal.txt 2>&1 || :
expect "a mistake is told once" 1 "$(grep -c 'missing.lapse' refusal.txt)"
