#!/usr/bin/env bash
# test_kept_traces.sh BUILD_FOLDER: each trace in traces/ gives the answers that were kept with it,
# and those of the current format hold every kind of definition and event between them.
build=$1
here=$(realpath "$(dirname "$0")")
# shellcheck source=tests/support/expect.sh
source "$here/../support/expect.sh"

for trace in "$here"/traces/*.lapse; do
    "$build/tests/compatibility/list_trace" "$trace" | diff "${trace%.lapse}.txt" -
    while read -r kept; do
        mapfile -t question < <(jq -r '.question[]' <<<"$kept")
        "$build/lapse" "${question[0]}" "$trace" "${question[@]:1}" --format json >answer 2>log ||
            cat log
        # Objects may gain keys.
        expect "${trace##*/}: ${question[*]}" "$(jq -c .answer <<<"$kept")" "$(jq -c --slurpfile now answer '
            def like($old):
                if type != ($old | type) then .
                elif type == "object" then . as $new | $old | with_entries(.value as $was | .value = ($new[.key] | like($was)))
                elif type == "array" then [keys[] as $i | .[$i] | like($old[$i])]
                else . end;
            .answer as $old | $now[0] | like($old)' <<<"$kept")"
    done <"${trace%.lapse}.jsonl"
done

"$build/tests/compatibility/write_kept_trace" new.lapse
version=$("$build/tests/compatibility/list_trace" new.lapse | grep -o 'format_version=[0-9]*')
grep -l "^trace $version " "$here"/traces/*.txt | xargs -r -d '\n' cut -d ' ' -f 1,2 >kinds || true
missing=$(grep -oP '^ *\KLAPSE_(DEFINES|EVENT)_\w+ = \w+' "$here/../../include/lapse/model.h" |
    while read -r name _ value; do
        [[ $name == LAPSE_EVENT_* ]] && line="event type" || line="definition kind"
        grep -qx "$line=$((value))" kinds || echo "$name"
    done)
expect "kinds in no kept trace of $version (see docs/developing.md)" "" "$missing"
