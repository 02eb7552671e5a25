# shellcheck shell=bash disable=SC2034 # the variables are for the scripts that source this
# What the scripts here share. Their arguments are the build folder and the real Tracy's headers.
here=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
root=$(realpath "$here/../..")
compat=$root/compat/tracy
build=$1
real_headers=${2-}
lapse=$build/lapse
programs=$build/tests/tracy
# shellcheck source=tests/support/expect.sh
source "$root/tests/support/expect.sh"
unset LD_LIBRARY_PATH TRACY_PORT TRACY_NO_EXIT
# What sampling adds to a trace differs from run to run. It has tests of its own.
export TRACY_NO_SYS_TRACE=1

skip() {
    echo "skipped: $1"
    exit 77
}

# record PROGRAM [ARGUMENT...]: into t.lapse
record() {
    "$lapse" record -q -f -o t.lapse -- "$@"
}

# The rows of a query of t.lapse, with | between fields.
rows() {
    "$lapse" query t.lapse "$1" --format json |
        jq -r '.[] | [.[] | . // "" | tostring | gsub("\n"; "/")] | join("|")'
}

# The zones of t.lapse in order, as DEPTH NAME, and any warnings.
outline() {
    rows "select depth || ' ' || name from zones order by start_ns, depth" | paste -sd ,
    warnings
}

warnings() {
    "$lapse" info t.lapse --format json | jq -r '.warnings[] | "warning|\(.kind)|\(.count)"' | sort
}

# All that t.lapse holds, without times and addresses.
contents() {
    rows "select 'zone', thread, depth, site_name, nullif(name, site_name), function, color, text, value from zones order by thread, start_ns, depth"
    rows "select 'discarded', name, sum(count) from discards group by 2"
    rows "select 'frames', name, count(*) from frames group by 2"
    rows "select 'plot', name, format, color, step, fill from plots order by 2"
    rows "select 'point', name, cast(value as text) from plot_points order by time_ns"
    rows "select 'message', severity, color, text from messages order by time_ns"
    rows "select 'about', value from properties where name = 'about' order by 2"
    rows "select 'block', size, pool, outcome from allocations order by 2"
    rows "select 'hold', name, shared, depth, outcome, substr(held_at, 1, instr(held_at, ' (') - 1) from lock_holds order by start_ns"
    rows "select 'track', kind, name, group_number from threads where group_number order by 3"
    warnings | sed /gpu_clock_jumped/d # made-up timestamps fit only if nothing holds the program up
}
