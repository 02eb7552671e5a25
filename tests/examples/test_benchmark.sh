#!/usr/bin/env bash
# test_benchmark.sh LAPSE_BENCH
# shellcheck source=tests/support/expect.sh
source "$(dirname "$0")/../support/expect.sh"

"$1" --quick >table.md
expect "rows with no figure, Tracy's aside" "" "$(grep 'not measured' table.md | grep -v Tracy)"
expect "zones missing from the floods" 2 "$(grep -c 'missing from the file | 0 zones' table.md)"
expect "one group alone" "Start-up" "$("$1" --quick start | sed -n 's/^| \(.*\):.*/\1/p' | uniq)"
