#!/usr/bin/env bash
# The headers for graphics APIs compile cleanly, call no library that they are not given, and vanish
# when they are disabled.
here=$(realpath "$(dirname "$0")")
root=$here/../..
# shellcheck source=tests/support/expect.sh
source "$root/tests/support/expect.sh"
flags=(-Wall -Wextra -Wpedantic -Wshadow -Werror -DCL_TARGET_OPENCL_VERSION=120 -c -o calls.o)

# What the object needs of Lapse or of a graphics API.
needs() {
    nm -u calls.o | awk '$2 ~ /^(lapse|___tracy|vk|gl|cl[A-Z])/ { print substr($2, 1, 2) }' | LC_ALL=C sort -u | xargs
}

for compiler in 'gcc -xc -std=c99' 'clang -xc -std=c99' 'clang -xc++ -std=c++11'; do
    $compiler "${flags[@]}" "-I$root/include" -DLAPSE_ENABLE "$here/every_call.c"
    expect "$compiler" "cl la" "$(needs)"
    $compiler "${flags[@]}" "-I$root/include" "$here/every_call.c"
    expect "$compiler, disabled" "" "$(needs)"
done

flags+=("-I$root/compat/tracy/public" "-I$root/tests" -std=c++11)
clang "${flags[@]}" -DTRACY_ENABLE "$here/every_macro.cpp"
expect "with a symbol table, Tracy's macros link no Vulkan" "__ cl gl la" "$(needs)"
gcc "${flags[@]}" "$here/every_macro.cpp"
expect "disabled, they need no header or library" "" "$(needs)"
