#!/usr/bin/env bash
# Lapse uses nothing that MSVC lacks, as far as that can be told without it: clang in MSVC's mode
# builds it with gcc's extensions taken away, and Wine runs the result.
# shellcheck source=tests/platforms/common.sh
source "$(dirname "$0")/common.sh"
wine_headers=/usr/include/wine/wine
need clang clang++ lld-link llvm-lib llvm-symbolizer x86_64-w64-mingw32-gcc wine wineserver
[[ -d $wine_headers ]] || need libwine-dev

# Programs that need C++'s library get this system's. Its headers need gcc's words, so they come
# first. Then those words are forbidden.
headers=("$root/include" "$root/compat/tracy/public" "$root/compat/easy/include")
users=("$root"/tests/{tracy/programs/{conformance,gpu}.cpp,easy/conformance.cpp,client/every_call.c})
mkdir empty && touch empty/intrin.h
{
    grep -rhoE '#include <[a-z_]+(\.h)?>' "${headers[@]}" "${users[@]}" | sort -u |
        grep -v '<windows.h>\|<dxgi.h>'
    printf '#undef %s\n' __GNUC__ __clang__ __linux__ __x86_64__
    printf '#define %s\n' _WIN32 '_MSC_VER 1930' '__FUNCSIG__ __func__' '__declspec(what)' __stdcall \
        '__forceinline inline' '__pragma(what)'
    echo 'void __nop(), *_ReturnAddress();'
    echo '#pragma GCC poison __attribute__ __asm__ __thread __typeof__ __extension__ __int128' \
        __PRETTY_FUNCTION__ "$(grep -rhoE '\b__(builtin|atomic)_\w+' "${headers[@]}" | sort -u | xargs)"
} >no_gnu.h
as_cpp=(clang++ -xc++ -std=c++14 -fsyntax-only -pedantic-errors -Wno-unknown-pragmas -Iempty
    -include no_gnu.h "${headers[@]/#/-I}")
enabled=(-DLAPSE_ENABLE -DTRACY_ENABLE -DTRACY_FIBERS -DBUILD_WITH_EASY_PROFILER)
for user in "${users[@]}"; do
    "${as_cpp[@]}" "$user"
    "${as_cpp[@]}" "${enabled[@]}" "$user"
done
echo "ok: no word of gcc's"

# Under /ZI, __LINE__ is a variable unless it is pasted.
cat >edit_and_continue.cpp <<'END'
#include <lapse/lockable.hpp>
#include <tracy/Tracy.hpp>
extern int line;
#define __LINE__ line
#define lineU 7U
void marked() {
    static constexpr tracy::SourceLocationData place = {nullptr, "f", TracyFile, TracyLine, 0};
    TracyLockable(std::mutex, theirs);
    LAPSE_LOCKABLE(std::mutex, ours, "ours");
    ZoneScoped;
    LAPSE_ZONE("zone");
}
END
"${as_cpp[@]}" "${enabled[@]}" -Wno-builtin-macro-redefined -Wno-macro-redefined edit_and_continue.cpp
echo "ok: lines are constants"

# A compiler and a linker that are used as Microsoft's are. MinGW-w64 gives the start-up code, and
# the import libraries under Microsoft's names. Only clang needs to be told of instructions.
export STAND_INS=$work/msvc-tools
mkdir -p "$STAND_INS"
touch -d @0 "$STAND_INS"/{atomic,chrono,limits,mutex,thread}
from_mingw() { x86_64-w64-mingw32-gcc -print-file-name="$1"; }
for library in advapi32 ws2_32; do
    ln -sf "$(from_mingw "lib$library.a")" "$STAND_INS/$library.lib"
done
cat >"$STAND_INS/clang-cl" <<END
#!/bin/bash
exec clang --driver-mode=cl -imsvc "$here/msvc/include" -imsvc "$STAND_INS" \\
    -imsvc $wine_headers/msvcrt -imsvc $wine_headers/windows /FIas_msvc.h /DUNICODE /GS- /GR- /Zl \\
    -msse4.2 -mxsave -Werror=gnu -Werror=pedantic -Wno-language-extension-token \\
    "\${@:1:\$#-1}" /EHs-c- -- "\${@: -1}"
END
cat >"$STAND_INS/link" <<END
#!/bin/sh
case " \$* " in
*" /dll "*) start="$(from_mingw dllcrt2.o) /entry:DllMainCRTStartup" ;;
*) start="$(from_mingw crt2.o) /entry:mainCRTStartup" ;;
esac
exec lld-link "\$@" \$start -lldmingw /libpath:"$STAND_INS" \\
    /alternatename:__image_base__=__ImageBase /alternatename:__chkstk=___chkstk_ms \\
    /alternatename:_fltused=__ImageBase \\
    $(for library in mingw32 mingwex ucrt kernel32 gcc; do from_mingw "lib$library.a"; done | xargs)
END
chmod +x "$STAND_INS"/{clang-cl,link}

# with_cmake FOLDER TYPE SHARED TARGET...
with_cmake() {
    cmake -G Ninja -S "$here/msvc" -B "$work/$1" -DCMAKE_TOOLCHAIN_FILE="$here/msvc/toolchain.cmake" \
        -DCMAKE_BUILD_TYPE="$2" -DBUILD_SHARED_LIBS="$3" -DLAPSE_WERROR=ON >/dev/null
    ninja --quiet -C "$work/$1" -j "$(nproc)" "${@:4}"
}
with_cmake msvc-static Debug OFF c_game tracy_game_alone
with_cmake msvc-shared RelWithDebInfo ON cpp_game easy_profiler

# Tracy's way in Visual Studio: add its file to the project, or make a DLL of it.
mkdir tracy
cp "$work"/msvc-shared/*.dll "$work/msvc-static/tracy_game_alone.exe" tracy
(
    cd tracy
    public=$root/compat/tracy/public
    compile() { "$STAND_INS/clang-cl" /c /W4 /WX /DTRACY_ENABLE "/I$public" "$@"; }
    compile /DTRACY_EXPORTS "$public/TracyClient.cpp"
    compile /DTRACY_IMPORTS "$here/programs/tracy_engine.cpp"
    compile /DTRACY_IMPORTS "$here/programs/tracy_game.cpp"
    "$STAND_INS/link" /dll TracyClient.obj /out:TracyClient.dll /implib:TracyClient.lib
    "$STAND_INS/link" /dll tracy_engine.obj TracyClient.lib /out:engine.dll /implib:engine.lib
    "$STAND_INS/link" tracy_game.obj engine.lib TracyClient.lib /out:tracy_game.exe
)
# This one needs C++'s library, so MinGW-w64 builds it, for the DLLs from above.
x86_64-w64-mingw32-g++ -static -DBUILD_WITH_EASY_PROFILER "${headers[@]/#/-I}" \
    "$here/programs/easy_game.cpp" tracy/lapse{-easy,}.dll -o tracy/easy_game.exe

start_wine
SCENARIO_PROGRAMS="wine $scratch/tracy" "$work/test_platform_windows_compat"
SCENARIO_PROGRAMS=$work "$work/test_platform_msvc"

# The client's own tests, as MinGW-w64 builds them, on the DLL from above.
cross_build windows-x64 events model misuse
cp "$work"/windows-x64/{events,model,misuse}.exe .
cp "$work/msvc-shared/lapse.dll" liblapse.dll
for group in events model misuse; do
    scenarios $group "wine $scratch/$group.exe"
done
