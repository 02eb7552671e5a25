#!/bin/sh
# builds_test.sh SOURCE_FOLDER BUILD_FOLDER: a program written for easy_profiler compiles cleanly,
# enabled or not, and builds against an installation in the ways that people ask for it.
set -eu
source=$1
program=$source/tests/easy/conformance.cpp
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

strict="-Wall -Wextra -Wpedantic -Wshadow -Werror -I$source/include -I$source/compat/easy/include"
for compiler in "g++ -std=c++11" "g++ -std=c++20" "clang++ -std=c++11" "clang++ -std=c++20"; do
    for switch in -DBUILD_WITH_EASY_PROFILER -UBUILD_WITH_EASY_PROFILER; do
        # shellcheck disable=SC2086
        $compiler $strict $switch -fsyntax-only "$program"
    done
done

# easy_profiler's own samples include the reader only for the headers that come with it.
cat >sample.cpp <<'END'
#include <easy/reader.h>
std::atomic_bool stop;
std::vector<std::string> names;
#ifdef READS
int main() { profiler::SerializedData blocks; return fillTreesFromFile("run.prof", blocks); }
#endif
END
for switch in -DBUILD_WITH_EASY_PROFILER -UBUILD_WITH_EASY_PROFILER; do
    # shellcheck disable=SC2086
    g++ -std=c++11 $strict $switch -fsyntax-only sample.cpp
    # shellcheck disable=SC2086
    g++ -std=c++11 $strict $switch -DREADS -fsyntax-only sample.cpp 2>&1 | grep -m 1 error: |
        grep -q 'Use <lapse/reader.h>'
done

# Disabled, it needs no library and evaluates nothing.
# shellcheck disable=SC2086
g++ $strict -DBUILD_WITH_EASY_PROFILER -DDISABLE_EASY_PROFILER "$program" -o disabled
test "$(./disabled)" = "0 0 0"

records() {
    test "$(LAPSE_CLOCK=manual "$1")" = "33 1 2"
}

cmake --install "$2" --prefix prefix >/dev/null
# shellcheck disable=SC2046
g++ "$program" $(PKG_CONFIG_PATH=$scratch/prefix/lib/pkgconfig pkg-config --cflags --libs lapse-easy) -o by_pkg_config
records ./by_pkg_config

cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.16)
project(consumer CXX)
if(FROM)
  add_subdirectory(\${FROM} easy_profiler EXCLUDE_FROM_ALL)
else()
  find_package(easy_profiler 2.1 REQUIRED)
endif()
add_executable(consumer $program)
target_link_libraries(consumer easy_profiler)
END
export CMAKE_GENERATOR=Ninja CMAKE_C_COMPILER_LAUNCHER="$source/tests/support/unoptimised"
cmake -B by_package -DCMAKE_PREFIX_PATH="$scratch/prefix/lib/lapse/compat" >/dev/null
ln -s "$source/compat/easy" linked
cmake -B by_subdirectory -DFROM="$scratch/linked" -DBUILD_SHARED_LIBS=OFF >/dev/null
for folder in by_package by_subdirectory; do
    cmake --build $folder -j 2 >/dev/null
    records $folder/consumer
done
