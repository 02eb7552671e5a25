#!/usr/bin/env bash
# src/whole_client.c names every source of the client, and compiles cleanly as C and as C++.
set -euo pipefail
cd "$(dirname "$0")/../../src"

if ! diff <(sed -n 's/^#include "\(.*\.c\)"$/\1/p' whole_client.c | sort) \
    <(printf '%s\n' {base,format,index,os,os/linux,os/windows,capture,capture/*,client}/*.c | sort); then
    echo "FAILED: src/whole_client.c must include exactly the sources of these folders"
    exit 1
fi

for compiler in gcc clang; do
    for language in "c -std=c11" "c++ -std=c++11" "c++ -std=c++20"; do
        echo "$compiler -x $language"
        # shellcheck disable=SC2086 # two words
        $compiler -x $language -fsyntax-only -Wall -Wextra -Wpedantic -Wshadow -Werror whole_client.c
    done
done
