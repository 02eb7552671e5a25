#!/usr/bin/env bash
# Each way in which people build against Tracy, with only the directory changed.
# shellcheck source=tests/support/repository.sh
source "$(dirname "$0")/../support/repository.sh"
# shellcheck source=tests/tracy/common.sh
source "$(dirname "$0")/common.sh"
consumer=$here/consumer

# expect_one_trace WHAT EXPECTED PROGRAM: recorded by the client's own drain, which a second copy of
# the client would give a second file.
expect_one_trace() {
    rm -f t.lapse*
    LAPSE_OUTPUT=t.lapse "$3"
    expect "$1" "$2 t.lapse" "$(outline) $(echo t*.lapse*)"
}
app="0 main,1 work"
mixed="0 lapse,1 tracy,2 lapse again,3 tracy C"

cmake --install "$build" --prefix first >/dev/null
mv first prefix
opt_in=$scratch/prefix/lib/lapse/compat
expect "Tracy's names stay out of the prefix" prefix/lib/pkgconfig/lapse-tracy.pc \
    "$(find prefix -path prefix/lib/lapse/compat -prune -o -iname '*tracy*' -print | grep -v /doc/)"
export PKG_CONFIG_PATH=$scratch/prefix/lib/pkgconfig
read -ra lapse_flags <<<"$(pkg-config --cflags --libs lapse)"
read -ra tracy_flags <<<"$(pkg-config --cflags --libs lapse-tracy)"

clang++ -DTRACY_ENABLE "-I$compat/public" "$here/programs/mixed.cpp" "$compat/public/TracyClient.cpp"
expect_one_trace "TracyClient.cpp in the program" "$mixed" ./a.out
g++ -Wall -Wextra -Wpedantic -Wshadow -Werror -std=c++11 -DTRACY_ENABLE -shared -fPIC "$compat/public/TracyClient.cpp" -o libown.so
own=(-DTRACY_ENABLE "-I$compat/public" -L. -lown "-Wl,-rpath,$scratch")
gcc -shared -fPIC "$consumer/work.c" -o libwork.so "${own[@]}"
g++ "$consumer/main.cpp" -lwork "${own[@]}"
expect_one_trace "TracyClient.cpp as a library" "$app" ./a.out
clang++ -Wall -Wextra -Wpedantic -Wshadow -Werror -std=c++20 -DTRACY_ENABLE -fsyntax-only "$compat/public/TracyClient.cpp"

g++ -c "$here/programs/mixed.cpp" "${tracy_flags[@]}"
g++ mixed.o "${tracy_flags[@]}"
expect_one_trace "pkg-config lapse-tracy" "$mixed" ./a.out
g++ mixed.o "${lapse_flags[@]}" "${tracy_flags[@]}"
expect_one_trace "lapse, then lapse-tracy" "$mixed" ./a.out
g++ mixed.o "${tracy_flags[@]}" "${lapse_flags[@]}"
expect_one_trace "lapse-tracy, then lapse" "$mixed" ./a.out
g++ mixed.o "$build/compat/tracy/src/libTracyClient.a" "${lapse_flags[@]}" -lzstd
expect_one_trace "static TracyClient, then lapse" "$mixed" ./a.out
g++ mixed.o "${lapse_flags[@]}" "${own[@]}"
expect_one_trace "lapse, then TracyClient.cpp" "$mixed" ./a.out
expect "installed commands" "name,src_file,src_line" "$("$opt_in/bin/tracy-csvexport" t.lapse | head -c 22)"

# The options reach a shared library that was built without them.
g++ -DTRACY_MANUAL_LIFETIME "$here/programs/game.cpp" "${tracy_flags[@]}"
expect "options" "a: started 0, listening 0, connected 0" "$(echo a | ./a.out)"

export CMAKE_C_COMPILER_LAUNCHER=$root/tests/support/unoptimised
# with_cmake FOLDER [OPTION...]
with_cmake() {
    CXX=false cmake -G Ninja -S "$consumer" -B "$@" >log 2>&1 && cmake --build "$1" -j 2 >log 2>&1 && return
    cat log
    exit 1
}
with_cmake found "-DCMAKE_PREFIX_PATH=$opt_in"
expect_one_trace "find_package" "$app" found/app
with_cmake found -DVERSION="0.11.1;EXACT" -DTRACY_STATIC=ON
expect_one_trace "find_package, static, with a version" "$app" found/app
with_cmake off "-DCMAKE_PREFIX_PATH=$compat" -DVERSION=0.13 -DTRACY_ENABLE=OFF
expect "find_package in the sources, disabled" "" "$(off/app && nm off/app off/libwork.so | grep -i 'lapse\|tracy_')"
ln -s "$compat" linked
with_cmake added -DWAY=subdirectory "-DWHERE=$scratch/linked"
expect_one_trace "add_subdirectory, on a symbolic link" "$app" added/app

make_repository repository
with_cmake fetched -DWAY=fetch "-DWHERE=$scratch/repository" -DTRACY_STATIC=OFF
expect_one_trace "FetchContent, shared" "$app" fetched/app

PKG_CONFIG_PATH=$opt_in/lib/pkgconfig meson setup meson_found "$consumer" >/dev/null
ninja -C meson_found >/dev/null
expect_one_trace "Meson, through pkg-config tracy" "$app" meson_found/app
cp -r "$consumer" with_subproject
mkdir with_subproject/subprojects
ln -s "$compat" with_subproject/subprojects/tracy
meson setup meson_sub with_subproject --force-fallback-for=tracy -Dtracy:on_demand=true \
    --buildtype=plain -Dcpp_args=-O0 >/dev/null
ninja -C meson_sub >/dev/null
expect_one_trace "Meson subproject" "$app" meson_sub/app
