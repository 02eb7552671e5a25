#!/usr/bin/env bash
# The headers use nothing that MSVC lacks, as far as that can be told without it.
# shellcheck source=tests/platforms/common.sh
source "$(dirname "$0")/common.sh"
need clang clang++ x86_64-w64-mingw32-gcc wine wineserver

# The system's headers need gcc's words, so they come first. Then those words are forbidden.
headers=("$root/include" "$root/compat/tracy/public" "$root/compat/easy/include")
users=("$root"/tests/{tracy/programs/{conformance,gpu}.cpp,easy/conformance.cpp,client/every_call.c})
{
    grep -rhoE '#include <[a-z_]+(\.h)?>' "${headers[@]}" "${users[@]}" | sort -u |
        grep -v '<windows.h>\|<intrin.h>\|<dxgi.h>'
    printf '#undef %s\n' __GNUC__ __clang__ __linux__ __x86_64__
    printf '#define %s\n' _WIN32 '_MSC_VER 1930' '__FUNCSIG__ __func__' '__declspec(what)' __stdcall \
        '__forceinline inline' '__pragma(what)'
    echo '#pragma GCC poison __attribute__ __asm__ __thread __typeof__ __extension__ __int128' \
        __PRETTY_FUNCTION__ "$(grep -rhoE '\b__(builtin|atomic)_\w+' "${headers[@]}" | sort -u | xargs)"
} >as_msvc.h
for switches in "" "-DLAPSE_ENABLE -DTRACY_ENABLE -DTRACY_FIBERS -DBUILD_WITH_EASY_PROFILER"; do
    for user in "${users[@]}"; do
        # shellcheck disable=SC2086 # several words
        clang++ -xc++ -std=c++14 -fsyntax-only -pedantic-errors -Wno-unknown-pragmas -include as_msvc.h $switches \
            "${headers[@]/#/-I}" "$user"
    done
done
echo "ok: no word of gcc's"

# What clang makes in MSVC's mode can use the DLL that MinGW-w64 made.
cross_build windows-x64 lapse
cp "$work/windows-x64/liblapse.dll" .
cat >runtime.c <<'END'
int _fltused, play(void);
int main(void) { return play(); }
END
start_wine
for language in c c++; do
    clang --target=x86_64-pc-windows-msvc -x$language -O1 -ffreestanding -fno-exceptions -Wall \
        -Wextra -Werror -DLAPSE_ENABLE -I"$root/include" -c "$here/programs/msvc_game.c"
    x86_64-w64-mingw32-gcc msvc_game.o runtime.c liblapse.dll -o game.exe
    LAPSE_OUTPUT=$language.lapse wine game.exe
    expect "$language" "$([[ $language == c ]] && echo 6,0 || echo 9,1),3,4" \
        "$("$build/lapse" query $language.lapse --format csv "select count(*), max(depth),
            (select sum(value) from plot_points), (select max(text) from messages) from zones" |
            tail -1 | tr -d '\r')"
done
