#!/usr/bin/env bash
# What programs that are written for Tracy record.
# shellcheck source=tests/tracy/common.sh
source "$(dirname "$0")/common.sh"

for language in c cpp; do
    record "$programs/conformance_$language"
    contents | diff -u "$here/conformance_$language.txt" -
done
expect "sites have their file and line" \
    "$here/programs/conformance.cpp|$(grep -n '"ZoneScopedN"' "$here/programs/conformance.cpp" | cut -d: -f1)" \
    "$(rows "select file, line from sites where name = 'ZoneScopedN'")"

counts() {
    "$lapse" stats t.lapse --name relabelled --format json "$@" | jq -c '[.zones[].count] | sort'
}
expect "a relabelled zone counts under its site" "[6]" "$(counts)"
expect "by label" "[3,3]" "$(counts --group name)"
expect "by value" "[2,2,2]" "$(counts --group value)"
expect "by text" "[1,1,1,1,2]" "$(counts --group text)"

rm t.lapse
LAPSE_OUTPUT=t.lapse "$programs/conformance_cpp"
contents | diff -u "$here/conformance_cpp.txt" -

record "$programs/contention"
expect "late releases are no misuse" "released|400" \
    "$(rows "select outcome, count(*) from lock_holds group by 1" && warnings)"

record "$programs/gpu"
expect "CUDA, Metal and WebGPU leave a warning" $'0 on the processor\nwarning|gpu_not_recorded|23' "$(outline)"

# sampled LINE [VARIABLE=VALUE...]: the rate, and whether switches were asked for
sampled() {
    LAPSE_CONTEXT_SWITCHES=0 record env -u TRACY_NO_SYS_TRACE "${@:2}" "$programs/game" <<<"$1" >/dev/null 2>&1
    rows "select distinct iif(name = 'sampling', substr(value, instr(value, ' at ') + 4, 6), name) from properties where name in ('sampling', 'switches') order by 1" |
        paste -sd ,
}
expect "no sampling unless asked for" "" "$(sampled step)"
expect "a rate asks for it" "400 Hz,switches" "$(sampled step TRACY_SAMPLING_HZ=400)"
expect "so does the call" "1000 H" "$(sampled sample TRACY_NO_CONTEXT_SWITCH=1)"
expect "unless it is forbidden" "switches" "$(sampled sample TRACY_NO_SAMPLING=1)"
