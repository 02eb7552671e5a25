#!/usr/bin/env bash
# test_page.sh PAGE STAGE: runs the examples of a page of the manual, in order, among the files that
# stage.sh made and whatever pages/NAME.sh adds. A page of the guide runs among the real examples.
#
#   c, cpp  A program, which becomes main.c or main.cpp; or statements, whose made-up names are in
#           pages/NAME.h. It must build without a warning, and record a trace that has none.
#   sh      Every command must succeed. The files that it names after -o are removed first.
#   sql     Each statement must run on run.lapse.
#   cmake   Lines of a project whose target `app` is main.c, which must build and record.
#   python, rust, fortran
#           A program, which becomes main.py, the package app/, or main.f90. It must record likewise.
#   toml    The end of that package's Cargo.toml.
#   json    It must parse.
#
# A block with no language is output. A line <!-- shows: REGEX --> above it says what both the page
# and the commands before it must show. A block under <!-- not run: REASON --> is left out.
page=$1
stage=$2
name=$(basename "$page" .md)
here=$(realpath "$(dirname "$0")")

# The ports in the examples are fixed, and must meet no real program.
uses_ports='LISTEN|--(connect|listen|port)|lapse control'
if [[ ! -v IN_NAMESPACE && $(sed -En '/^ *\x60{3}sh/,/^ *\x60{3}$/p' "$page") =~ $uses_ports ]]; then
    unshare -rn true 2>/dev/null || exit 77
    IN_NAMESPACE=1 exec unshare -rn "$0" "$@"
fi
[[ -v IN_NAMESPACE ]] && ip link set lo up

# shellcheck source=tests/support/expect.sh
source "$here/../support/expect.sh"
trap 'jobs -p | xargs -r kill 2>/dev/null || true; wait; rm -rf "$scratch"' EXIT
mkdir blocks
if [[ $page == */guide/* ]]; then
    cp -r "$stage/examples" home
    [[ -e home/game ]] || exit 77
else
    cp -r "$stage/files" home
fi
mkdir home/.local
ln -s "$here/bin" "$stage/prefix/lib" home/.local
export RUSTUP_HOME=${RUSTUP_HOME-$HOME/.rustup}
export HOME=$scratch/home MANUAL_LAPSE=$stage/prefix/bin/lapse PATH=$here/bin:$stage/prefix/bin:$PATH
export PKG_CONFIG_PATH=$stage/prefix/lib/pkgconfig CMAKE_PREFIX_PATH=$stage/prefix
unset "${!XDG_@}" LD_LIBRARY_PATH {http,all}_proxy
mapfile -t blocks < <(cd blocks && awk -f "$here/split_page.awk" "$page")
cd
if [[ -e $here/pages/$name.sh ]]; then
    # shellcheck source=/dev/null
    source "$here/pages/$name.sh"
fi

expect_clean_trace() {
    lapse record -q -f -o "$scratch/example.lapse" -- "$@"
    expect "its warnings" "" "$(lapse info "$scratch/example.lapse" --format json | jq -r '.warnings[].text')"
}

run_code() {
    local language=${1##*.} compiler=(cc -std=gnu99) source=$scratch/example.${1##*.} stubs flags
    [[ $language == cpp ]] && compiler=(c++ -std=c++17)
    if grep -q '^int main(' "$1"; then
        source=main.$language
        cp "$1" "$source"
    else
        [[ -e $here/pages/$name.h ]] && stubs=$here/pages/$name.h
        awk -v page="$page" -v first="$(basename "$1" ".$language")" -v stubs="${stubs-}" \
            -f "$here/wrap_statements.awk" "$1" >"$source"
    fi
    local package=lapse
    grep -q 'lapse/reader.h' "$source" && package=lapse-reader
    grep -q 'tracy/Tracy' "$source" && package=lapse-tracy
    read -ra flags <<<"$(pkg-config --cflags --libs $package)"
    grep -q 'vulkan/vulkan.h' "$source" && flags+=(-lvulkan)
    "${compiler[@]}" -g -Wall -Wextra -Wno-unused -Wno-unused-parameter -Werror "$source" \
        -o "$scratch/example" "${flags[@]}"
    if [[ $package == lapse-reader ]]; then
        "$scratch/example"
    else
        expect_clean_trace "$scratch/example"
    fi
}

run_rust() {
    cp "$1" app/src/main.rs
    (cd app && RUSTFLAGS='-D warnings' cargo build -q --offline)
    expect_clean_trace app/target/debug/app
}

run_fortran() {
    local flags
    read -ra flags <<<"$(pkg-config --variable=fortran_module lapse) $(pkg-config --libs lapse)"
    cp "$1" main.f90
    gfortran -Wall -Werror -fopenmp "${flags[0]}" main.f90 -o "$scratch/example" "${flags[@]:1}"
    expect_clean_trace "$scratch/example"
}

run_sql() {
    local statement
    while read -r -d ';' statement || [[ $statement ]]; do
        lapse query run.lapse - <<<"$statement" | sed -n 1,5p
    done <"$1"
}

run_cmake() {
    printf '%s\n' 'cmake_minimum_required(VERSION 3.16)' 'project(Example C)' \
        'add_executable(app main.c)' | cat - "$1" >CMakeLists.txt
    cmake -G Ninja -B "$1.build" >/dev/null
    cmake --build "$1.build" -j 2 >/dev/null
    expect_clean_trace "$1.build/app"
}

for block in "${blocks[@]}"; do
    echo "== $page:${block%.*}"
    block=$scratch/blocks/$block
    case $block in
    *.c | *.cpp) run_code "$block" ;;
    *.sql) run_sql "$block" ;;
    *.cmake) run_cmake "$block" ;;
    *.python) cp "$block" main.py && expect_clean_trace python3 main.py ;;
    *.toml) cat "$block" >>app/Cargo.toml ;;
    *.rust) run_rust "$block" ;;
    *.fortran) run_fortran "$block" ;;
    *.json) jq . "$block" >/dev/null ;;
    *.sh)
        { grep -oP ' -o \K\w[-\w.]*' "$block" || true; } | xargs rm -rf
        # shellcheck source=/dev/null
        source "$block" </dev/null >"$scratch/printed"
        cat "$scratch/printed"
        ;;
    *.shows)
        grep -Ef "$block" "$scratch/printed"
        grep -v '^<!--' "$page" | grep -Ef "$block"
        ;;
    *) expect "a language that this test knows" "" "${block##*.}" ;;
    esac
done
