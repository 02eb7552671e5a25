#!/usr/bin/env bash
# test_heaptrack.sh BUILD: calls and peak agree with heaptrack's, on programs of others.
# shellcheck source=tests/preload/common.sh
source "$(dirname "$0")/common.sh"
type heaptrack sqlite3 &>/dev/null || exit 77

# heaptrack loads the C++ library, whose reserve for exceptions it then counts. It rounds the peak,
# and gcc's has a table of 32 KiB more or less, by where its pages happen to be mapped.
agree() {
    rm -f theirs.*
    record --heap -- "${@:2}" >/dev/null
    heaptrack -o theirs "${@:2}" &>/dev/null
    heaptrack_print -p0 -a0 -T0 theirs.* >printed
    local calls peak
    calls=$(sed -n 's/^calls to allocation functions: \([0-9]*\).*/\1/p' printed)
    peak=$(sed -n 's/^peak heap memory consumption: //p' printed | numfmt --from=si)
    ask '.pools[0] | {allocations, peak_bytes}' memory --name heap | tee ours
    echo "heaptrack: $calls calls, $peak bytes"
    expect "$1: calls within 0.1 %, and the peak within 150 kB" true \
        "$(jq "$calls > 10000 and (.allocations / $calls - 1 | fabs) < 0.001 and
               (.peak_bytes + 72704 - $peak | fabs) < 150000" ours)"
}

agree sqlite3 sqlite3 :memory: \
    "CREATE TABLE t AS SELECT printf('%0200d', value % 10007) AS name FROM generate_series(1, 20000)" \
    "CREATE INDEX by_name ON t(name)" "SELECT count(DISTINCT name) FROM t"
cat >code.c <<'END'
#include <stdio.h>
#include <stdlib.h>
int main(int count, char **all) {
    while (count--)
        printf("%ld\n", strtol(all[count], NULL, 0) * count);
}
END
agree "the compiler" "$(gcc -print-prog-name=cc1)" -quiet -imultiarch "$(gcc -print-multiarch)" -O2 code.c
