# shellcheck shell=bash disable=SC2034 # the variables are for the scripts that source this
# What the scripts here share. Their argument is the build folder, in which they keep their own.

# Debian's Wine fails to start if its heap is put, at random, where Windows has a page of its own.
if [[ ! ${ADDRESSES_ARE_FIXED-} ]] && setarch -R true 2>/dev/null; then
    ADDRESSES_ARE_FIXED=1 exec setarch -R "$0" "$@"
fi

here=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
root=$(realpath "$here/../..")
build=$(realpath "$1")
work=$build/tests/platforms
# shellcheck source=tests/support/expect.sh
source "$root/tests/support/expect.sh"
unset CC CXX CFLAGS CXXFLAGS LDFLAGS

need() {
    for command in "$@"; do
        if ! command -v "$command" >/dev/null; then
            echo "skipped: there is no $command"
            exit 77
        fi
    done
}

# cross_build TOOLCHAIN TARGET...: builds programs/ in $work/TOOLCHAIN.
cross_build() {
    cmake -G Ninja -S "$here/programs" -B "$work/$1" -DLAPSE_WERROR=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
        -DCMAKE_TOOLCHAIN_FILE="$root/cmake/toolchains/$1.cmake" >/dev/null
    ninja --quiet -C "$work/$1" -j "$(nproc)" "${@:2}"
}

# scenarios GROUP COMMAND [TEST...]: runs tests/client/GROUP_test.c, but for the tests named, on the
# programs that COMMAND runs.
scenarios() {
    SCENARIO_PROGRAMS=$2 SCENARIO_LEAVES_OUT="${*:3}" "$build/tests/client/test_client_$1"
}

# A Windows of our own, which fetches no Mono or Gecko and starts no debugger. Its server is started
# here so that it outlasts each test's processes.
start_wine() {
    export WINEPREFIX=$work/wine WINEDEBUG=-all LC_ALL=C.UTF-8
    export WINEDLLOVERRIDES=mscoree,mshtml,winemenubuilder.exe,winedbg.exe=d
    unset DISPLAY WAYLAND_DISPLAY
    [[ ! ${own_display-} ]] || export DISPLAY=:$own_display
    trap 'wineserver -k; wineserver -w; rm -rf "$scratch"' EXIT
    mkdir -p "$WINEPREFIX"
    wineserver -k || true # one that an interrupted run left
    wineserver -w
    wineserver -p </dev/null >wine.log 2>&1
    wine cmd /c exit </dev/null >>wine.log 2>&1 || { cat wine.log && exit 1; }
}

# tracy_programs FOLDER COMPILER...: the client as a DLL, the way that Tracy is built, and a program
# and a DLL that share it. $link holds flags for the linker.
tracy_programs() {
    local public=$root/compat/tracy/public
    local compiler=("${@:2}" -Wall -Wextra -Werror -DTRACY_ENABLE -I"$public")
    mkdir -p "$1"
    "${compiler[@]}" -DTRACY_EXPORTS -c "$public/TracyClient.cpp" -o "$1/TracyClient.o"
    "${compiler[@]}" -DTRACY_IMPORTS -c "$here/programs/tracy_engine.cpp" -o "$1/engine.o"
    "${compiler[@]}" -DTRACY_IMPORTS -c "$here/programs/tracy_game.cpp" -o "$1/game.o"
    (
        cd "$1"
        local system=(-lws2_32 -ldbghelp -ladvapi32 -luser32)
        link_dll TracyClient.o -o TracyClient.dll -Wl,--out-implib,TracyClient.lib "${system[@]}"
        link_dll engine.o TracyClient.lib -o engine.dll -Wl,--out-implib,engine.lib
        link_exe game.o engine.lib TracyClient.lib -o tracy_game.exe
        link_exe game.o engine.o TracyClient.o -o tracy_game_alone.exe "${system[@]}"
    )
}
