#!/usr/bin/env bash
# dpkg installs the .deb in a root of its own, which claims this machine's packages, and removes it.
# shellcheck source=tests/install/package.sh
source "$(dirname "$0")/package.sh"
package=$(echo "$release"/lapse_*.deb)

# The package's scripts call ldconfig, which must leave this machine's cache alone.
mkdir tools
ln -s "$(type -P true)" tools/ldconfig
PATH=$scratch/tools:$PATH:/usr/sbin:/sbin

mkdir -p root/var/lib/dpkg/{info,updates}
cp /var/lib/dpkg/status root/var/lib/dpkg/
cp /var/lib/dpkg/info/format root/var/lib/dpkg/info/
run_dpkg() {
    dpkg --root="$scratch/root" --log=/dev/null --force-not-root --force-script-chrootless \
        --no-triggers "$@" >log 2>&1 || { grep -v 'files list file' log && exit 1; }
}
run_dpkg --install "$package"

expect_working_prefix "$scratch/root/usr"
expect "depends on the libraries, and not on MPI" "libsqlite3-0" \
    "$(dpkg-deb --field "$package" Depends | grep -o 'libsqlite3-0\|mpi')"
expect "brings no copies of them" "" "$(find root -name runtime)"
expect "root owns all, and only root may write" "" \
    "$(dpkg-deb --contents "$package" | awk '$2 != "root/root" || $1 ~ /^[^l](....w|.......w)/')"
for file in man/man1/lapse-record.1.gz bash-completion/completions/lapse zsh/vendor-completions/_lapse \
    fish/vendor_completions.d/lapse.fish doc/lapse/{copyright,CHANGELOG.md,docs/installing.md}; do
    expect "has $file" yes "$([[ -s root/usr/share/$file ]] && echo yes)"
done

for extra in "$release"/lapse-mpi_*.deb; do
    [[ -e $extra ]] || continue
    run_dpkg --install "$extra"
    expect "the MPI package" "root/usr/bin/lapse-mpi root/usr/lib/liblapse-mpi.so" "$(echo root/usr/*/*lapse-mpi*)"
    run_dpkg --purge lapse-mpi
done

run_dpkg --purge lapse
expect "leaves nothing behind" "var" "$(ls root)"
