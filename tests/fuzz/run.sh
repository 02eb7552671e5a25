#!/usr/bin/env bash
# run.sh PROGRAM TARGET FOLDER [LIBFUZZER OPTION...]: makes the target's seeds in the folder, and
# fuzzes there. An input that takes too long or too much memory is a finding, like a crash.
set -euo pipefail
program=$1 target=$2 folder=$3
shift 3
mkdir -p "$folder/corpus"
cd "$folder"
export TMPDIR=$PWD UBSAN_OPTIONS=print_stacktrace=1
"$program" --target="$target" --make-seeds
exec "$program" --target="$target" -dict=dictionary -max_len=16384 -timeout=30 \
    -malloc_limit_mb=128 -rss_limit_mb=1536 -print_final_stats=1 "$@" corpus
