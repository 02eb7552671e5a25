#!/usr/bin/env bash
# The layer as a site builds it, from the installed sources with its own mpicc; and Fortran.
# shellcheck source=tests/cluster/common.sh
source "$(dirname "$0")/common.sh"

cmake --install "$build" --prefix "$PWD/prefix" --component Unspecified >/dev/null
lapse=$PWD/prefix/bin/lapse
expect "lapse does not need MPI" 0 "$(ldd "$lapse" | grep -c libmpi || :)"
expect "without a layer, --mpi says how to get one" 1 \
    "$("$lapse" record -o none.lapse --mpi -- true 2>&1 | grep -c 'make -f' || :)"
make -s -f prefix/share/lapse/mpi/Makefile MPICC=mpicc CFLAGS=-O0
export LAPSE_MPI_LIBRARY=$PWD/liblapse-mpi.so OMP_NUM_THREADS=2
launch 3 "$lapse" record -o plain.lapse --mpi -- "$build/tests/cluster/messages_plain"
expect_flows plain.lapse 500 500

command -v gfortran >/dev/null && [[ -e prefix/lib/liblapse-openmp.so ]] || exit 77
for binding in mpi mpi_f08; do
    mpifort -g -cpp -DBINDING=$binding -fopenmp -finstrument-functions "$here/ring.f90" -o ring \
        -Lprefix/lib -Wl,-rpath,"$PWD/prefix/lib" -llapse
    launch 2 "$lapse" record -o $binding.lapse --mpi --openmp --frames 3:5 -- ./ring
    expect "MPI from $binding, in frames 3 to 5 less one" "4 4" \
        "$(ask $binding.lapse "SELECT count(*) AS a, sum(text LIKE 'peer _, tag 5, 4 bytes in%') AS b
                               FROM zones WHERE name = 'MPI_Sendrecv'")"
    expect_flows $binding.lapse 4 500
    expect "procedures and regions" "parallel ring.f90:29 12 | work_ 6" \
        "$(ask $binding.lapse "SELECT name, count(*) FROM zones
                               WHERE name = 'work_' OR name LIKE 'parallel%' GROUP BY 1")"
done
