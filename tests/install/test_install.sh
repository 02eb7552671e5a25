#!/usr/bin/env bash
# test_install.sh BUILD_FOLDER: installs, moves the prefix, and uses it in each documented way.
build=$1
consumer=$(realpath "$(dirname "$0")/consumer")
# shellcheck source=tests/support/repository.sh
source "$(dirname "$0")/../support/repository.sh"
# shellcheck source=tests/support/expect.sh
source "$(dirname "$0")/../support/expect.sh"
unset LD_LIBRARY_PATH

cmake --install "$build" --prefix "$scratch/first" >/dev/null
mv first prefix
export PKG_CONFIG_PATH=$scratch/prefix/lib/pkgconfig

zones_of() {
    prefix/bin/lapse record -f -o app.lapse -- "$1"
    prefix/bin/lapse stats app.lapse --format json |
        jq -r '[.zones[] | "\(.name)=\(.count)"] | sort | join(" ")'
}

# compile OUTPUT SOURCE PKG_CONFIG_ARGUMENTS [FLAG...]
compile() {
    # shellcheck disable=SC2046,SC2086 # split into words, as users have it
    "$CC" "${@:4}" -o "$1" "$consumer/$2" $(pkg-config --cflags --libs $3)
}

compile shared app.c lapse -std=c99
expect "pkg-config" "work=3" "$(zones_of ./shared)"
compile static app.c "--static lapse" -static
expect "pkg-config, static" "work=3" "$(zones_of ./static)"
compile automatic app.c lapse -DNO_ZONES -finstrument-functions -O2 -flto -Wl,--as-needed
expect "pkg-config, automatic zones under LTO" "main=1 step=3" "$(zones_of ./automatic)"
compile count_zones count_zones.c lapse-reader
expect "pkg-config, reader" 4 "$(./count_zones app.lapse)"

cmake -S "$consumer" -B found -DCMAKE_PREFIX_PATH="$scratch/prefix" \
    -DCMAKE_C_FLAGS='-DNO_ZONES -flto' >/dev/null
cmake --build found >/dev/null
expect "find_package, shared" "main=1 step=3" "$(zones_of found/with_shared)"
expect "find_package, static" "main=1 step=3" "$(zones_of found/with_static)"
expect "find_package, reader" 4 "$(found/count_zones app.lapse)"

# With no C++ compiler and no pkg-config.
make_repository repository
CXX=false cmake -S "$consumer" -B fetched -DLAPSE_REPOSITORY="file://$scratch/repository" \
    -DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON \
    -DCMAKE_C_COMPILER_LAUNCHER="$repository_sources/tests/support/unoptimised" >/dev/null
cmake --build fetched -j 2 >/dev/null
expect "FetchContent, shared" "main=1 step=3 work=3" "$(zones_of fetched/with_shared)"
expect "FetchContent, static" "main=1 step=3 work=3" "$(zones_of fetched/with_static)"
expect "a subproject builds no tools" "" "$(find fetched -type f -name lapse)"
