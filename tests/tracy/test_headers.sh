#!/usr/bin/env bash
# The headers compile cleanly everywhere, vanish when disabled, and are used in full by the tests.
# shellcheck source=tests/tracy/common.sh
source "$(dirname "$0")/common.sh"

flags=(-Wall -Wextra -Wpedantic -Wshadow -Werror "-I$compat/public")
read -ra lua <<<"$(pkg-config --cflags lua5.4)"

# One file for all, since the C++ library's headers take most of the time.
for name in conformance gpu lua_host; do
    printf '#define main main_of_%s\n#include "%s"\n#undef main\n' $name "$here/programs/$name.cpp"
done >all.cpp
echo '#include <tracy/TracyC.h>' >>all.cpp
for switch in -DTRACY_ENABLE -UTRACY_ENABLE; do
    for compiler in gcc clang; do
        for standard in c99 c17; do
            $compiler -std=$standard $switch "${flags[@]}" -O2 -c "$here/programs/conformance.c"
        done
        for standard in c++11 c++14 c++17 c++20; do
            $compiler -std=$standard $switch "${flags[@]}" "${lua[@]}" -fsyntax-only all.cpp
        done
        echo "ok: $compiler $switch"
    done
done

# gcc takes a pointer to const for a read, here of memory that is new or freed.
cat >heap.c <<'END'
#include <stdlib.h>
#include <tracy/TracyC.h>
void *allocate(size_t size) { void *block = malloc(size); TracyCAlloc(block, size); return block; }
#ifdef __cplusplus
#include <tracy/Tracy.hpp>
void *allocate() { void *block = malloc(1); TracyAllocNS(block, 1, 4, "pool"); return block; }
#endif
END
gcc -DTRACY_ENABLE "${flags[@]}" -O2 -c heap.c
gcc -x c++ -DTRACY_ENABLE "${flags[@]}" -c heap.c

if [[ $(uname -m) == x86_64 ]]; then
    printf '#include <tracy/Tracy.hpp>\n#include <tracy/TracyC.h>\n%s\n' \
        'void f() { ZoneScoped; TracyCZone(zone, 1); TracyCZoneEnd(zone); }' >inline.cpp
    expect "both kinds of zone read the clock inline" 4 \
        "$(clang -DTRACY_ENABLE "${flags[@]}" -fno-exceptions -S -o - inline.cpp | grep -c rdtsc)"
fi

printf '#include <tracy/%s>\n' Tracy.hpp TracyC.h >both.cpp
# macros [FLAG...]: Tracy's public ones, with their parameters
macros() {
    gcc -E -dM "-I$compat/public" "$@" both.cpp | awk '$2 ~ /^(Zone|Tracy|Frame|Lock|SharedLock)/ {print $2}' | sort
}
names() {
    macros "$@" | sed 's/(.*//' | grep -vx 'TracyC\(Shared\)\?LockCtx' | sort
}
expect "the same macros, enabled or not" "$(names -DTRACY_ENABLE)" "$(names)"
expect "macros that no conformance program uses" "" \
    "$(names | comm -23 - <(cat "$here"/programs/conformance.* | grep -ow '[A-Za-z]*' | sort -u))"

# Lockables declare what they are given, and LockMark names its lock inside sizeof.
cp both.cpp calls.cpp
macros | sed -n 's/(\.\.\.)$/(evaluated);/p' >>calls.cpp
expect "disabled macros drop their arguments" "" "$(gcc -E -P "-I$compat/public" calls.cpp | grep evaluated)"
for source in conformance.cpp conformance.c; do
    g++ -x "$([[ $source == *.c ]] && echo c || echo c++)" "-I$compat/public" "$here/programs/$source" -pthread
    ./a.out
done
expect "disabled, a program needs no library" "" "$(nm -u a.out | grep -i 'lapse\|tracy')"

colors=/usr/share/X11/rgb.txt
if [[ -e $colors ]]; then
    echo '#include <common/TracyColor.hpp>' >colors.cpp
    awk 'NF == 4 && $4 != "DebianRed" && !/^!/ {
        printf "static_assert(tracy::Color::%s%s == %d, \"\");\n", toupper(substr($4, 1, 1)), substr($4, 2), $1 * 65536 + $2 * 256 + $3
    }' $colors >>colors.cpp
    gcc "${flags[@]}" -fsyntax-only colors.cpp
fi
expect "colours" 676 "$(grep -c '^LAPSE_TRACY_COLOR' "$compat/public/lapse_tracy/colors.def")"
