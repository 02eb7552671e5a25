#!/usr/bin/env bash
# The client for Windows, built with MinGW-w64, under Wine.
# shellcheck source=tests/platforms/common.sh
source "$(dirname "$0")/common.sh"
need x86_64-w64-mingw32-g++ wine wineserver

programs=$work/windows-x64
cross_build windows-x64 events model misuse flight stacks windows windows_static plug_in plug_in_host \
    easy_game
link_exe() { x86_64-w64-mingw32-g++ -static "$@"; }
link_dll() { link_exe -shared "$@"; }
tracy_programs "$programs" x86_64-w64-mingw32-g++ -std=c++11

expect "the DLL needs only what Windows has" "ADVAPI32.dll KERNEL32.dll WS2_32.dll msvcrt.dll" \
    "$(x86_64-w64-mingw32-objdump -p "$programs/liblapse.dll" | sed -n 's/.*DLL Name: //p' |
        LC_ALL=C sort | paste -sd ' ')"

start_wine
scenarios events "wine $programs/events.exe"
scenarios model "wine $programs/model.exe"
scenarios misuse "wine $programs/misuse.exe"
scenarios flight "wine $programs/flight.exe" a_signal_takes_a_snapshot a_crash_takes_a_snapshot
SCENARIO_PROGRAMS="wine $programs/stacks.exe" "$work/test_platform_stacks"
SCENARIO_PROGRAMS=$programs "$work/test_platform_pe_files"
SCENARIO_PROGRAMS="wine $programs/windows.exe" "$work/test_platform_windows"
SCENARIO_PROGRAMS="wine $programs/windows_static.exe" "$work/test_platform_windows"
SCENARIO_PROGRAMS="wine $programs" "$work/test_platform_windows_compat"
