/* perf.data: through perf itself, and through a script in its place for what this machine cannot
 * record. */
#include "convert/support.h"

TEST(shares_are_those_of_perf_report) {
    if (system(
            "HOME=. perf record -q -N -g -e cpu-clock:u -m 64 -o perf.data -- " // NOLINT
            "awk 'BEGIN { for (; i < 2e6; i++) s += sqrt(i); for (; j < 5e5; j++) t = j \"\" }'"))
        skip();
    shell(0, "HOME=. perf report -q -i perf.data --stdio --no-children -g none --sort symbol -t , "
             "2>/dev/null | sed -En 's/^ *([0-9.]+)% *,\\[.\\] ([^0][^ ,]*).*/\\2 \\1/p' | "
             "awk '{ sum[$1] += $2 } END { for (name in sum) print name, sum[name] }' | sort -k "
             "1,1 >theirs");
    shell(0, "test -s theirs");
    static const char *const ways[] = {"cp perf.data file", "gzip <perf.data >file"};
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        shell(0, ways[i]);
        assert_string_equal(
            shell(0, "HOME=. lapse query file \"SELECT function, 100.0 * sum(weight_ns) / (SELECT "
                     "sum(weight_ns) FROM samples) FROM samples WHERE function != '(unknown)' "
                     "GROUP BY 1\" "
                     "--format csv 2>/dev/null | tr -d \"'\\r\" | tail -n +2 | tr , ' ' | sort -k "
                     "1,1 | join "
                     "-a 1 -a 2 theirs - | "
                     "awk 'NF != 3 || ($2 - $3) ^ 2 > 0.0001'"),
            "");
    }
}

/* Makes `fake/perf` print these, and end so. */
static void pretend(const char *printed, const char *complaint, int status) {
    write_file("printed", printed);
    write_file("file", "PERFILE2");
    run_script(
        0,
        "mkdir -p fake && printf '%%s\\n' '#!/bin/sh' 'cat printed; printf \"%s\" >&2; exit %d' "
        ">fake/perf && chmod +x fake/perf",
        complaint, status);
}

static lapse_trace *import(const char *printed, const char *complaint, int status) {
    pretend(printed, complaint, status);
    shell(0, "PATH=$PWD/fake:$PATH lapse import file -f -o t.lapse");
    return open_trace("t.lapse");
}

TEST(cycles_are_weighed_by_their_periods_and_names_may_be_odd) {
    lapse_trace *trace =
        import("Web 1/2 3.0: x 7/8 5.000000000:    3000 cpu_core/cycles/u: \n"
               "\tffffffff81000000 clear_page ([kernel.kallsyms])\n"
               "\t            1234 f<void (*)(int)> (/opt/my (old) app)\n"
               "\t            7f00 [unknown] ([unknown])\n\n"
               "Web 1/2 3.0: x 7/8 5.000001000:    2000 cpu_atom/cycles/u: \n\n"
               "         renamed 7/8 5.000003000:    4000   cycles:ppp:      1234 g (/lib/a.so "
               "(deleted))\n"
               "           other 7/7 5.000004000:       9  page-faults:      1234 g (/lib/a.so "
               "(deleted))\n"
               "           other 7/7 5.000005000:       1 sched:sched_switch:  12 g (/lib/a.so)\n",
               "", 0);
    assert_rows(trace, "SELECT time_ns, thread, weight_ns, stack FROM samples",
                "0|renamed|1500|clear_page\nf<void (*)(int)>\n(unknown); 1000|renamed|1000|-; "
                "3000|renamed|2000|g");
    assert_rows(trace, "SELECT DISTINCT module FROM stacks WHERE module != '' ORDER BY 1",
                "/lib/a.so; /lib/a.so (deleted); /opt/my (old) app; [kernel]");
    assert_rows(trace, "SELECT counter, sum(count) FROM counters GROUP BY 1",
                "cycles|9000; page-faults|9");
    assert_rows(trace, "SELECT name FROM processes", "other");
    assert_rows(trace, "SELECT text FROM warnings",
                "Samples of \"sched:sched_switch\" have no counterpart and were left out.");
    lapse_trace_close(trace);
}

TEST(samples_of_anything_else_say_that_they_are_not_time) {
    lapse_trace *trace =
        import("a 1/1 1.0: 1 r01c2: 1 f (/a)\na 1/1 1.5: 3 r01c2: 1 g (/a)\n", "", 0);
    assert_rows(trace, "SELECT round(100.0 * weight_ns / sum(weight_ns) OVER ()) FROM samples",
                "25; 75");
    assert_rows(trace, "SELECT kind FROM warnings", "not_time");
    lapse_trace_close(trace);
}

TEST(what_perf_complains_of_is_passed_on) {
    lapse_trace *trace =
        import("a 1/1 1.0: 1 cpu-clock: 1 f (/a)\n", "Warning:\\n  lost 3 chunks!\\n", 1);
    assert_rows(trace, "SELECT text FROM warnings WHERE kind = 'perf_warning'",
                "perf script failed: Warning: lost 3 chunks!");
    assert_false(lapse_trace_get_info(trace)->complete);
    lapse_trace_close(trace);

    pretend("", "", 0);
    assert_contains(shell(2, "PATH=$PWD/fake:$PATH lapse info file"), "has no samples");
    assert_contains(shell(2, "lapse info file"), "perf cannot read it: ");
    assert_contains(shell(2, "PATH=/nowhere " LAPSE_PROGRAM " info file"), "linux-perf");
}
