#!/usr/bin/env bash
# The conformance programs are real Tracy programs, and the library has Tracy 0.13's C ABI. Only the
# real headers are used: the real library would listen on every interface.
# shellcheck source=tests/tracy/common.sh
source "$(dirname "$0")/common.sh"
[[ -e $real_headers/tracy/TracyC.h ]] || skip "no real Tracy 0.13.1; bench/run installs it"

flags=(-DTRACY_ENABLE -DTRACY_FIBERS -DONLY_TRACY_0_13 -isystem "$real_headers")
g++ -std=c++11 "${flags[@]}" -fsyntax-only "$here/programs/conformance.cpp"

library=$build/compat/tracy/src
gcc -std=c99 "${flags[@]}" "$here/programs/conformance.c" "-L$library" -lTracyClient "-Wl,-rpath,$library"
record ./a.out
contents | diff -u <(grep -v 'later\|^block|3.|' "$here/conformance_c.txt") -

# The demangler is part of Tracy's own call stacks, and in no header for programs.
exported() {
    nm -D --defined-only "$1" | awk '$3 ~ /^___tracy_/ && !/demangle/ {print $3}' | sort
}
expect "symbols of the real library that ours lacks" "" \
    "$(comm -23 <(exported "$real_headers/../../lib/libTracyClient.so") <(exported "$library/libTracyClient.so"))"
