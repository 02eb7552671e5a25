#!/usr/bin/env bash
# Lapse's module and Tracy's, installed and as a subproject.
# shellcheck source=tests/bindings/common.sh
source "$(dirname "$0")/common.sh"

expect_solver() {
    record "$1"
    expect "zones" "step 0 9 | engine 1 0 | think 2 0 | step 0 10 | engine 1 0 | think 2 0 | slow 1 10" \
        "$(ask "select name, depth, duration_ns from zones where start_ns < 19 order by start_ns, name = 'slow', depth")"
    expect "places and notes" "step null null null 1099511627776 | think solver.F90 8 text -7" \
        "$(ask "select distinct name, file, line, text, value from zones where value order by 1")"
    expect "OpenMP's threads" "even 20000 4 1 | hot 40000 4 0 | odd 20000 4 1" \
        "$(ask "select name, count(*), count(distinct thread), max(depth) from zones where start_ns = 19 group by 1")"
    expect "frames" "4 38" "$(ask "select count(*), sum(duration_ns) from frames")"
    expect "plots" "step 1099511627777.75" "$(ask "select name, sum(value) from plot_points group by 1")"
    expect "messages" "step info | low warning" "$(ask "select text, severity from messages")"
}

expect_tracy() {
    record "$1"
    expect "zones" "outer label solve 19 solver text 5 1 | solve solve solve 23 solver null null 0 | static static static 27 solver null null 0" \
        "$(ask "select site_name, name, function, line, thread, substr(text, 1, 4), value, stack_id is not null from zones order by line")"
    expect "messages" "solver hello | fiber on a fiber" "$(ask "select thread, text from messages order by 2")"
    expect "memory" "64 1 | 32 1" "$(ask "select size, freed_ns is not null from allocations order by 1 desc")"
    expect "the rest" "load 1.75 3 1" "$(ask "select name, sum(value), (select count(*) from frames) a,
        (select count(*) from frame_images) b from plot_points group by 1")"
}

# with_cmake FOLDER OPTION
with_cmake() {
    cmake -G Ninja -S "$here/fortran" -B "$@" >log 2>&1 && cmake --build "$1" -j 2 >log 2>&1 && return
    cat log
    exit 1
}
with_cmake found "-DCMAKE_PREFIX_PATH=$scratch/prefix;$scratch/prefix/lib/lapse/compat"
expect_solver found/solver
expect_tracy found/for_tracy
CMAKE_C_COMPILER_LAUNCHER=$here/../support/unoptimised with_cmake added "-DFROM=$here/../.."
expect_solver added/solver
expect_tracy added/for_tracy

# Solvers are often built with wide default kinds.
read -ra flags <<<"$(pkg-config --libs lapse)"
make_engine
gfortran -O2 -fopenmp -fdefault-integer-8 -fdefault-real-8 "$(pkg-config --variable=fortran_module lapse)" \
    "$here/fortran/solver.F90" ./libengine.so "${flags[@]}"
expect_solver ./a.out
