#!/usr/bin/env bash
# Only src/os knows the system, so that a port has nothing else to write.
root=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tests/support/expect.sh
source "$root/tests/support/expect.sh"
cd "$root/src"

# C's signal.h is left out, since nearly all of it is POSIX's.
standard='assert|ctype|errno|float|inttypes|limits|locale|math|setjmp|std[a-z]+|string|time'
compiler='arm_neon|immintrin|intrin'
libraries='dwarf|elfutils/\w+|gelf|getopt|lapse/[a-z/]+|libelf|libiberty/\w+|microhttpd|mpi|rapidjson/[a-z/]+'
libraries+='|capstone|regex|sqlite3|zlib|zstd|Zydis/Zydis'

outside_os() {
    grep -rnE "$1" . --exclude-dir=os --exclude=whole_client.c --exclude=CMakeLists.txt || true
}

expect "headers are C's, the compiler's or a portable library's" "" \
    "$(outside_os '^\s*#\s*include\s*<' | grep -vE "<(cstdlib|new|($standard|$compiler|$libraries)\.h)>")"
expect "a platform's own headers stay in src/os" "" \
    "$(outside_os '^\s*#\s*include\s*".*(linux|windows)/')"
expect "and so do the calls on files that C's headers declare beyond the standard" "" \
    "$(outside_os '\b(realpath|mkstemp|mkdtemp|popen)\(')"
expect "the client holds nothing of the tools" "" "$(grep -n os/tools whole_client.c)"
