# shellcheck shell=bash
# Sourced with the build folder as the first argument.
build=$(realpath "$1")
lapse=$build/lapse
# shellcheck disable=SC2034 # the tests use it
programs=$build/tests/preload
# shellcheck source=tests/support/expect.sh
source "$(dirname "${BASH_SOURCE[0]}")/../support/expect.sh"

# record FLAG... -- PROGRAM...: into run.lapse
record() { "$lapse" record -f -o run.lapse "$@"; }

# ask FILTER COMMAND [OPTION...]: what jq makes of the command's answer
ask() { "$lapse" "$2" run.lapse "${@:3}" --format json | jq -c "$1"; }

# sql QUERY: the values, with spaces between them
sql() { "$lapse" query run.lapse "$1" --format json | jq -r '.[][]' | paste -sd ' '; }
