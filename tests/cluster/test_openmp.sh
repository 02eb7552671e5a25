#!/usr/bin/env bash
# The OpenMP tool on programs of clang and of gcc.
# shellcheck source=tests/cluster/common.sh
source "$(dirname "$0")/common.sh"

place_of() {
    echo "regions.c:$(grep -n "/\* $1 \*/" "$here/regions.c" | cut -d: -f1)"
}

for variant in clang-O2 gcc-O0 gcc-O2; do
    compiler=${variant%-*} trace=$variant.lapse uneven=$(place_of uneven)
    $compiler -g "-${variant#*-}" -fopenmp "$here/regions.c" -o "$compiler"
    expect "$variant: the result" "870 21" "$("$lapse" record -o $trace --openmp -- "./$compiler")"
    expect "a clean trace" "[3,true,[]]" \
        "$("$lapse" info $trace --format json | jq -c '[.threads, .complete, .warnings]')"
    expect "regions on every thread" \
        "parallel $(place_of loops) 3 | parallel $uneven 3 | parallel $(place_of tasks) 3" \
        "$(ask $trace "SELECT name, count(DISTINCT thread_id) FROM zones
                       WHERE name LIKE 'parallel%' GROUP BY 1")"
    expect "loops, of which gcc's static ones make no call" \
        "$([[ $compiler == gcc ]] && echo 3 || echo 6)" \
        "$(ask $trace "SELECT count(*) FROM zones WHERE name LIKE 'loop regions.c:%'
                       AND parent LIKE 'parallel%'")"
    expect "tasks" 33 "$(ask $trace "SELECT count(*) FROM zones WHERE name = 'task $(place_of first)'")"
    expect "all nest, and none is left open" "0 0" \
        "$(ask $trace "SELECT sum(unfinished) AS a, (SELECT count(*) FROM threads
                       WHERE kind = 'lane') AS b FROM zones")"
    expect "the last barrier is on every thread, and ends with its region" "3 2 0" \
        "$(ask $trace "SELECT count(*) AS a, sum(duration_ns > 2.5e8) AS b, sum(duration_ns > 1.4e9)
                       AS c FROM zones WHERE name = 'barrier $uneven'")"
    expect "the slow thread" "[\"parallel $uneven\",3,\"OpenMP 2\"]" \
        "$("$lapse" imbalance $trace --format json |
            jq -c '.threads[0] | [.name, .threads, .slowest_thread]')"
done
regions_of() {
    "$lapse" record -f -o lines.lapse --openmp -- "$1" >/dev/null
    ask lines.lapse "SELECT DISTINCT name FROM zones WHERE name LIKE 'parallel%' ORDER BY 1"
}
gcc -g -O2 -fopenmp -ffunction-sections -Wl,--gc-sections,--compress-debug-sections=zstd \
    -include "$here/../stacks/programs/dropped.c" "$here/regions.c" -o dropping
expect "lines beside dropped code, in sections that zstd compressed" \
    "parallel $(place_of loops) | parallel $uneven | parallel $(place_of tasks)" "$(regions_of ./dropping)"
LC_ALL=C sed -i 's/\x28\xb5\x2f\xfd/oops/g' dropping
expect "damaged sections give offsets and a warning" "parallel dropping openmp_no_lines" \
    "$(regions_of ./dropping | cut -d+ -f1) $(ask lines.lapse "SELECT kind FROM warnings")"
expect "nothing is left behind" "" "$(find . -name 'lapse-gomp-*')"

LAPSE_LIBOMP=none "$lapse" record -o gomp.lapse --openmp -- ./gcc >/dev/null 2>said.txt
expect "without libomp there is a warning" "1 openmp_not_recorded" \
    "$(grep -c libgomp said.txt) $(ask gomp.lapse "SELECT kind FROM warnings")"
