# shellcheck shell=bash disable=SC2034 # the variables are for the scripts that source this
# Each test here takes a binding from the release's files, into a folder of its own. The argument is
# the release's folder; tests/install/ makes that, and runs these.
release=$1
here=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
# shellcheck source=tests/support/expect.sh
source "$here/../support/expect.sh"

mkdir prefix
tar -xf "$release"/lapse-*-linux-*.tar.gz -C prefix --strip-components=1
export PATH=$scratch/prefix/bin:$PATH PKG_CONFIG_PATH=$scratch/prefix/lib/pkgconfig
unset LD_LIBRARY_PATH
version=$(pkg-config --modversion lapse)

# With the shared client, beside the binding's static one.
make_engine() {
    local flags
    read -ra flags <<<"$(pkg-config --cflags --libs lapse)"
    cc -shared -fPIC "$here/engine.c" -o libengine.so "${flags[@]}"
}

# ask SQL: the rows of t.lapse, joined by " | ".
ask() {
    lapse query t.lapse "$1" --format json | jq -r 'map([.[] | tostring] | join(" ")) | join(" | ")'
}

record() {
    lapse record -q -f --clock manual -o t.lapse -- "$@"
    expect "warnings" "" "$(ask 'select text from warnings')" >&2
}
