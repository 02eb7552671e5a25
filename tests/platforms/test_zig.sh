#!/usr/bin/env bash
# Tracy's way to a DLL, with `zig c++ -target x86_64-windows`.
#
# Before its first link zig builds its own C and C++ runtimes, which takes five minutes. So it
# links with MinGW-w64's build of the former, unless LAPSE_ZIG_RUNTIME=1.
# shellcheck source=tests/platforms/common.sh
source "$(dirname "$0")/common.sh"
PATH=$root/build-zig/bin:$PATH
need zig x86_64-w64-mingw32-gcc wine wineserver

export ZIG_GLOBAL_CACHE_DIR=${ZIG_GLOBAL_CACHE_DIR-$work/zig-cache}
export ZIG_LOCAL_CACHE_DIR=$ZIG_GLOBAL_CACHE_DIR
zig=(zig c++ -target x86_64-windows -O0 -g0 -fno-sanitize=undefined)

from_mingw() {
    for file in "$@"; do
        x86_64-w64-mingw32-gcc -print-file-name="$file"
    done
}

if [[ ${LAPSE_ZIG_RUNTIME-} == 1 ]]; then
    link_exe() { "${zig[@]}" "$@"; }
    link_dll() { link_exe -shared "$@"; }
else
    mapfile -t runtime < <(from_mingw lib{mingw32,mingwex,ucrt,kernel32,supc++,gcc,gcc_eh}.a)
    cat >alias.s <<'END'
.section .drectve
.ascii "-alternatename:__image_base__=__ImageBase"
END
    "${zig[@]}" -c alias.s -o alias.o
    runtime+=("$PWD/alias.o")
    link_with() { "${zig[@]}" -nostdlib "$(from_mingw "$1")" "${@:2}" "${runtime[@]}"; }
    link_exe() { link_with crt2.o -Wl,--entry=mainCRTStartup "$@"; }
    link_dll() { link_with dllcrt2.o -Wl,--entry=DllMainCRTStartup -shared "$@"; }
fi
tracy_programs "$work/zig" "${zig[@]}"
expect "nothing of gcc's runtime that zig's lacks" "" \
    "$(x86_64-w64-mingw32-nm -u "$work/zig/TracyClient.o" | grep -E ' __(cpu|emutls)_' || true)"

start_wine
SCENARIO_PROGRAMS="wine $work/zig" "$work/test_platform_windows_compat" 'tracy*'
