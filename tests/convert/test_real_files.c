/* Files that other programs wrote: clang and node, which are run here, and those in
 * LAPSE_FOREIGN_TRACES. Those are a second opinion; the other tests make a file for each quirk. */
#include "support.h"

#include <unistd.h>

/* Counts a file's events by phase, with a JSON parser that is not ours. */
static const char *count_in_json(const char *path, const char *phases) {
    char command[1024];
    (void)snprintf(
        command, sizeof command,
        "node -e 'const json = JSON.parse(fs.readFileSync(process.argv[1]));"
        "process.stdout.write(`${json.traceEvents.filter(e => /[%s]/.test(e.ph)).length}`)' '%s'",
        phases, path);
    return shell(0, command);
}

TEST(what_clang_writes) {
    shell(0, "printf '#include <stdio.h>\\nint twice(int x) { return 2 * x; }' >a.c && "
             "clang -c -O1 -ftime-trace -ftime-trace-granularity=0 a.c");
    lapse_trace *trace = open_trace("a.json");
    assert_rows(trace, "SELECT count(*) FROM zones", count_in_json("a.json", "Xb"));
    assert_rows(trace, "SELECT depth FROM zones WHERE name = 'ExecuteCompiler'", "0");
    assert_rows(trace, "SELECT DISTINCT parent FROM zones WHERE name = 'Backend'",
                "ExecuteCompiler");
    assert_rows(
        trace, "SELECT count(*) FROM zones WHERE name = 'Source' AND text LIKE '%/include/stdio.h'",
        "1");
    lapse_trace_close(trace);
}

TEST(what_node_writes) {
    shell(0, "node --trace-event-categories v8,node,node.async_hooks,node.fs.sync -e "
             "'console.time(\"nap\"); fs.statSync(\".\"); setTimeout(() => "
             "console.timeEnd(\"nap\"), 20)'");
    lapse_trace *trace = open_trace("node_trace.1.log");
    assert_rows(trace, "SELECT count(*) FROM zones", count_in_json("node_trace.1.log", "XBb"));
    assert_rows(trace, "SELECT duration_ns > 10e6, unfinished FROM zones WHERE name = 'time::nap'",
                "1|0");
    assert_rows(trace, "SELECT DISTINCT thread FROM zones WHERE name = 'fs.sync.stat'",
                "JavaScriptMainThread");
    lapse_trace_close(trace);
}

static lapse_trace *open_foreign(const char *path) {
    if (access(FOREIGN_TRACES, R_OK) != 0)
        skip();
    return open_trace(path);
}

TEST(speedscopes_samples) {
    static const char *const cases[][2] = {
#define SAMPLE(name) FOREIGN_TRACES "/speedscope/" name ".json"
        {SAMPLE("bex-interaction"),
         "A|0|2; A>B|0|2; D|10|12; D>C|10|12; F|20|22; F>E|20|21; G|30|32; "
         "G>H|30|31; J|40|42; J>I|41|42; K|50|52; K>L|51|52"},
        {SAMPLE("invalid-x-nesting"), "alpha|0|10; beta|5|15"},
        {SAMPLE("multiprocess"),
         "alpha|0|1; beta|0|1; gamma|0|1; delta|0|1; epsilon|0|1; phi|0|1; zeta|0|1; eta|0|1"},
        {SAMPLE("must-retain-original-order"),
         "A|0|3; A>B|0|2; B>C|0|1; A|4|7; A>B|5|7; B>C|6|7; X|7|10"},
        {SAMPLE("only-begin-events"), "A|0|2; A>B|1|2; B>C|2|2"},
        {SAMPLE("simple-object"), "alpha|0|14; alpha>beta|1|13; beta>(unnamed)|7|11"},
        {SAMPLE("simple-partial-trailing-comma"),
         "alpha|0|14; alpha>beta|1|13; beta>gamma|2|7; beta>epsilon|7|11"},
        {SAMPLE("simple-with-samples"),
         "[root]|0|74710; [root]>function1|20770|34096; [root]>function2|34096|44701; "
         "function2>function3|34096|44701; [root]>[GC Young|54710|74710"},
        {SAMPLE("too-many-end-events"), "alpha|0|14; alpha>beta|1|13"},
        {SAMPLE("zero-duration-events"), "A|0|10; A>B|1|1; A>C|2|2; A>D|3|3"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        lapse_trace *trace = open_foreign(cases[i][0]);
        assert_rows(trace,
                    "SELECT coalesce(substr(parent, 1, 9) || '>', '') || substr(name, 1, 9), "
                    "start_ns / 1000, "
                    "end_ns / 1000 FROM zones ORDER BY thread_id, start_ns, depth",
                    cases[i][1]);
        lapse_trace_close(trace);
    }
}

TEST(other_releases_of_clang) {
    static const char *const paths[] = {FOREIGN_TRACES "/clang/clang9-colors.json",
                                        FOREIGN_TRACES "/clang/clang19-main.json"};
    for (size_t i = 0; i < 2; i++) {
        lapse_trace *trace = open_foreign(paths[i]);
        assert_rows(trace, "SELECT count(*) FROM zones WHERE NOT unfinished",
                    count_in_json(paths[i], "Xb"));
        assert_rows(trace, "SELECT duration_ns, parent FROM zones WHERE text LIKE '%\\sal.h'",
                    i ? "1141000|Source" : "3055000|Source");
        assert_rows(trace, "SELECT text FROM warnings", "");
        lapse_trace_close(trace);
    }
}

TEST(catapults_flows) {
    lapse_trace *trace = open_foreign(FOREIGN_TRACES "/catapult/flow_simple.json");
    assert_rows(trace,
                "SELECT group_concat(zone) FROM (SELECT * FROM flow_events ORDER BY time_ns) GROUP "
                "BY flow ORDER BY 1",
                "SenderA,OtherSlice,SomeSlice; SenderB,Blergh");
    lapse_trace_close(trace);
}

TEST(what_devtools_writes) {
    lapse_trace *trace = open_foreign(FOREIGN_TRACES "/devtools/chrome141-profile.json");
    /* The file was shortened, and lacks the nodes of five samples. */
    assert_rows(trace, "SELECT kind, count FROM warnings", "bad_event|5");
    assert_rows(trace,
                "SELECT thread, count(*), sum(function = '(program)') FROM samples GROUP BY 1",
                "CrRendererMain|416|400");
    lapse_trace_close(trace);
}

TEST(what_easy_profiler_writes) {
    lapse_trace *trace = open_foreign(FOREIGN_TRACES "/easy-2.1.prof");
    assert_rows(trace, "SELECT thread, site_name, parent, count(*) FROM zones GROUP BY 1, 2, 3",
                "Loader|load|-|5; Main|even|frame|10; Main|forced|quiet|20; Main|frame|-|20; "
                "Main|odd|frame|10; Main|quiet|frame|20; Main|under_off|frame|20");
    assert_rows(trace, "SELECT name, count(*) FROM instants GROUP BY 1",
                "ThreadFinished|1; tick|20");
    assert_rows(trace, "SELECT name, count(*), value, max(time_ns) > 0 FROM plot_points GROUP BY 1",
                "index|20|19|1; position|20|[1.5, 2.5, 19]|1; state|20|running|1");
    assert_rows(trace, "SELECT count(*) FROM frames", "20");
    assert_rows(trace, "SELECT duration_ns / 100 FROM zones WHERE name = 'forced' LIMIT 1", "1290");
    lapse_trace_close(trace);
}
