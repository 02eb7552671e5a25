#!/usr/bin/env bash
# The example in Fortran, and the report on it.
# shellcheck source=tests/cluster/common.sh
source "$(dirname "$0")/common.sh"
export OMP_NUM_THREADS=2

printed=$(launch 2 "$lapse" record -q -o run.lapse --mpi -- "$build/examples/poisson")
steps=$(grep -oP 'after \K\d+' <<<"$printed")
expect "it converges" true "$( ((steps < 2000)) && echo true)"
expect "a frame for each step of each rank" $((2 * steps)) "$(ask run.lapse "SELECT count(*) FROM frames")"
expect "a zone on each thread" "$((4 * steps)) 4" \
    "$(ask run.lapse "SELECT count(*), count(DISTINCT thread_id) FROM zones WHERE name = 'apply Laplacian'")"
expect "MPI's calls nest in the module's zones, and the set-up is left out" "$((4 * steps)) 1" \
    "$(ask run.lapse "SELECT count(*), min(depth) FROM zones WHERE name = 'MPI_Allreduce'")"
expect "the message" "$printed" "$(ask run.lapse "SELECT DISTINCT text FROM messages")"
expect "the slow rank" 1 "$("$lapse" imbalance run.lapse --format json |
    jq '.ranks[] | select(.name == "apply Laplacian") | .slowest_rank')"
