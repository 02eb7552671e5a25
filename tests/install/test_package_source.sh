#!/usr/bin/env bash
# The source release builds with no Node, no git and, where a namespace is allowed, no network.
# shellcheck source=tests/install/package.sh
source "$(dirname "$0")/package.sh"

mkdir source missing
tar -xf "$release"/lapse-*-source.tar.gz -C source --strip-components=1
expect "holds no build" "" "$(find source -name node_modules -o -name CMakeCache.txt -o -name .git)"

for program in node npm npx git; do
    ln -s "$(type -P false)" missing/$program
done
offline=(env "PATH=$scratch/missing:$PATH")
if unshare -rn true 2>/dev/null; then
    offline+=(unshare -rn)
fi
# Without optimisation, to be quick.
"${offline[@]}" cmake -S source -B built -G Ninja -DCMAKE_BUILD_TYPE=None >/dev/null
"${offline[@]}" cmake --build built -j 2 >log || { cat log && exit 1; }
cmake --install built --prefix prefix >/dev/null
expect_working_prefix "$scratch/prefix"
