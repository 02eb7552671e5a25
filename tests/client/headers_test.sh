#!/bin/sh
# headers_test.sh INCLUDE_FOLDER SOURCE: the public headers are clean in every language that they
# promise, and compile to nothing when disabled.
set -eu
flags="-I$1 -D_POSIX_C_SOURCE=200809L -O2 -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror"
for compiler in "gcc -std=c99" "clang -std=c99" "g++ -xc++ -std=c++11" "clang++ -xc++ -std=c++20"; do
    echo "$compiler"
    # shellcheck disable=SC2086
    $compiler $flags -DLAPSE_ENABLE -c "$2" -o every_call.o
    # shellcheck disable=SC2086
    $compiler $flags "$2" -pthread -o every_call
    ./every_call
done
