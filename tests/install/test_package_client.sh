#!/usr/bin/env bash
# The amalgamated client is two files, which need no flags and no library.
# shellcheck source=tests/install/package.sh
source "$(dirname "$0")/package.sh"

mkdir lapse
tar -xf "$release"/lapse-*-client.tar.gz -C lapse --strip-components=1
expect "the files" "lapse.c lapse.h" "$(cd lapse && echo *)"

strict=(-Wall -Wextra -Wpedantic -Wshadow -Werror -I.)
for compiler in "gcc -std=c99" "gcc -std=gnu11" "clang -std=c99" "g++ -xc++ -std=c++11"; do
    for switch in -DLAPSE_ENABLE -ULAPSE_ENABLE; do
        # shellcheck disable=SC2086 # several words
        $compiler "${strict[@]}" $switch -fsyntax-only "$consumer/app.c"
    done
done

zones_in() {
    "$build/lapse" stats "$1" --format json | jq -r '.zones[] | "\(.name)=\(.count)"'
}
"$CC" "${strict[@]}" -c lapse/lapse.c
"$CC" -I. -DLAPSE_ENABLE "$consumer/app.c" lapse.o -pthread -o app
LAPSE_OUTPUT=alone.lapse ./app
expect "records alone" "work=3" "$(zones_in alone.lapse)"
"$build/lapse" record -q -o recorded.lapse -- ./app
expect "records under lapse record" "work=3" "$(zones_in recorded.lapse)"

cat >locks.cpp <<'END'
#include <lapse/lapse.h>
#include <mutex>
static lapse_mutex posix = LAPSE_MUTEX_INITIALIZER("posix");
static LAPSE_LOCKABLE(std::mutex, standard, "standard");
int main() {
    std::lock_guard<lapse::lockable<std::mutex>> hold(standard);
    return lapse_mutex_lock(&posix) || lapse_mutex_unlock(&posix) || lapse_is_connected();
}
END
g++ -I. -DLAPSE_ENABLE locks.cpp lapse.o -pthread -o locks
LAPSE_OUTPUT=locks.lapse ./locks
expect "the one header has the others' calls" "posix standard" \
    "$("$build/lapse" query locks.lapse 'SELECT name FROM lock_holds ORDER BY 1' --format json | jq -r '.[].name' | xargs)"
