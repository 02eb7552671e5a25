# shellcheck shell=bash disable=SC2154 # test_page.sh sets `here` and `stage`
[[ -e stencil && -e $stage/prefix/lib/liblapse-openmp.so ]] || exit 77
# shellcheck source=tests/support/mpi.sh
source "$here/../support/mpi.sh"
