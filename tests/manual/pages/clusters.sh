# shellcheck shell=bash disable=SC2154 # test_page.sh sets `here` and `stage`
[[ -e $stage/prefix/bin/lapse-mpi && -e $stage/prefix/lib/liblapse-openmp.so ]] || exit 77
# shellcheck source=tests/support/mpi.sh
source "$here/../support/mpi.sh"
export OMP_NUM_THREADS=2
read -ra flags <<<"$(pkg-config --cflags --libs lapse)"
mpicc -O2 -g -fopenmp "$here/../../examples/stencil/stencil.c" -o stencil "${flags[@]}" -lm
