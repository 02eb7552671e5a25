#!/usr/bin/env bash
# The headers for Direct3D, built with MinGW-w64. Wine runs 11 on llvmpipe and 12 on lavapipe, and
# needs an X server for both.
# shellcheck source=tests/platforms/common.sh
source "$(dirname "$0")/common.sh"
need x86_64-w64-mingw32-g++ wine wineserver Xvfb

cross_build windows-x64 direct3d
# It ends with the script.
exec {server}< <(exec setpriv --pdeathsig TERM Xvfb -displayfd 1 -nolisten tcp -noreset 2>xvfb.log)
read -r own_display <&"$server"
export LIBGL_ALWAYS_SOFTWARE=1 LP_NUM_THREADS=2 XDG_CACHE_HOME=$scratch
start_wine
SCENARIO_PROGRAMS="wine $work/windows-x64/direct3d.exe" "$work/test_platform_direct3d"
