/* The command line, SQL and exports on the trace of profiled.h. */
#include "analysis/answers.h"
#include "profiled.h"

void before_all_tests(void) {
    write_profiled_trace("t");
}

TEST(functions_have_self_and_total) {
    ask("samples t --limit 2");
    assert_answer("functions", "name self_samples", "work 40; solve 35");
    ask("samples t --inlined");
    assert_answer("", "samples sampled_ns lost_samples", "100 100000000 7");
    assert_answer("functions", "name self_samples total_samples",
                  "work 40 40; " HOSTILE
                  " 20 20; clamp 20 20; solve 15 35; test+0x1234 5 5; main 0 60; step 0 35");
    assert_answer("functions.3", "self_share total_ns module file", "0.15 35000000 /test test.c");
    ask("samples t --sort total --thread main --name 's*' --name main");
    assert_answer("functions", "name total_samples", "main 60; solve 35; step 35");
    ask("samples t --inlined --lines --from 0 --to 125ms --thread main --limit 4");
    assert_answer("lines", "function line self_samples total_samples",
                  HOSTILE " 30 20 20; clamp 3 20 20; solve 22 15 15; main 7 0 35");
    assert_contains(printed_by("samples t"), "The system dropped 7 more.");
    assert_contains(printed_by("samples t --format csv"),
                    "\nwork,0.4,40000000,40,0.4,40000000,40,/test,test.c,1\r");
}

TEST(groups_count_each_sample_once) {
    ask("samples t --group thread");
    assert_answer("threads", "name self_samples", "main 60; worker 40");
    ask("samples t --group thread --zone physics");
    assert_answer("threads", "name self_samples", "main 35");
    ask("samples t --group module");
    assert_answer("modules", "name self_samples total_samples", "test 100 100");
    ask("samples t --group file");
    assert_answer("files", "name self_samples total_samples", "test.c 95 100; test 5 5");
    assert_refused("samples t --group file --lines", "--lines does not go with --group");
}

TEST(samples_are_found_inside_zones) {
    ask("samples t --inlined --zone 'phys*'");
    assert_answer("functions", "name self_samples", "clamp 20; solve 15; main 0; step 0");
    ask("samples t --zone frame --zone physics");
    assert_answer("", "samples", "60");
    ask("samples t --zone physics --longest");
    assert_answer("zone", "name thread start_ns duration_ns", "physics main 10000000 40000000");
    assert_answer("", "samples", "25");
    ask("samples t --zone physics --at 115ms");
    assert_answer("functions", "name self_samples total_samples",
                  "solve 10 10; main 0 10; step 0 10");
    assert_refused("samples t --zone physics --at 55ms", "is open at 55ms");
    assert_refused("samples t --longest", "--longest needs --zone");
    assert_contains(printed_by("samples t --zone nothing"), "No samples match");
}

TEST(trees_go_both_ways) {
    ask("samples t --tree --zone physics");
    assert_answer("nodes", "name self_ns", "main 0; step 0; solve 25000000; solve 10000000");
    ask("samples t --tree --inlined --zone physics");
    assert_answer(
        "nodes", "depth name samples self_ns",
        "0 main 35 0; 1 step 35 0; 2 solve 35 5000000; 3 clamp 20 20000000; 3 solve 10 10000000");
    ask("samples t --tree --inlined --name solve --depth 1");
    assert_answer("nodes", "name samples self_ns", "solve 35 5000000");
    ask("samples t --bottom-up --inlined --name solve");
    assert_answer("nodes", "depth name samples",
                  "0 solve 15; 1 solve 10; 2 step 10; 3 main 10; 1 step 5; 2 main 5");
    ask("samples t --tree --min-percent 30");
    assert_answer("nodes", "name", "main; step; solve; work");
    assert_refused("samples t --tree --lines", "--lines does not go with a call tree");
}

TEST(zones_divide_into_running_and_waiting) {
    ask("stats t --sort waiting");
    assert_answer(
        "zones", "name running_ns preempted_ns blocked_ns unknown_ns waits migrations",
        "frame 125000000 15000000 60000000 0 4 1; physics 35000000 5000000 10000000 0 2 1; "
        "render 20000000 10000000 0 0 1 0");
    ask("query t \"SELECT waiting_ns, begin_core, end_core, stack FROM zones WHERE name = "
        "'physics'\"");
    assert_answer("", "waiting_ns begin_core end_core stack",
                  "15000000 0 1 step at test.c:11\nmain at test.c:7; 0 1 1 null");
}

TEST(sql_has_samples_switches_and_stacks) {
    ask("query t 'SELECT zone, function, inlined, count(*) AS n FROM samples WHERE time_ns < 60e6 "
        "GROUP BY 1, 2, 3'");
    assert_answer("", "zone function inlined n",
                  "null work 0 5; physics solve 0 5; physics solve 1 20");
    ask("query t \"SELECT * FROM switches WHERE thread = 'main' AND in_ns BETWEEN 30e6 AND 45e6\"");
    assert_answer(
        "", "out_ns in_ns reason out_core in_core next_tid next_name",
        "20000000 30000000 blocked 0 0 null null; 40000000 45000000 preempted 0 1 77 backup");
    ask("query t 'SELECT depth, function, line FROM messages m JOIN stacks s ON s.id = "
        "m.stack_id'");
    assert_answer("", "depth function line", "0 greet 35; 1 main 6");
    ask("query t \"SELECT count(*) AS n FROM samples p JOIN stacks s ON s.id = p.stack_id WHERE "
        "s.function = 'solve'\"");
    assert_answer("", "n", "45");
    ask("query t \"SELECT stack FROM state_events WHERE kind = 'crash' UNION ALL SELECT stack FROM "
        "allocations WHERE size = 350\"");
    assert_answer("", "stack",
                  "boom at test.c:38\nmain at test.c:9; cache at test.c:37\nmain at test.c:5");
}

TEST(messages_leaks_and_crashes_have_stacks) {
    ask("messages t --stacks");
    assert_answer("messages", "text stack", "hello greet at test.c:35\nmain at test.c:6");
    assert_contains(printed_by("messages t --stacks"), "  greet at test.c:35\n");
    assert_contains(printed_by("memory t --leaks"), "  cache at test.c:37\n");
    ask("memory t --stacks");
    assert_answer(
        "zones", "live_bytes stack",
        "400 load at test.c:36\nmain at test.c:5; 350 cache at test.c:37\nmain at test.c:5");
    assert_contains(printed_by("info t"),
                    "Stack at the crash\n  boom at test.c:38\n  main at test.c:9\n");
    ask("info t");
    assert_answer("", "samples context_switches threads", "100 5 2");
}

TEST(exports_hold_samples_and_switches) {
    assert_string_equal(
        printed_by("export t --to folded --samples"),
        "main;step;solve;clamp 20000000\nmain;step;solve 5000000\nmain;" HOSTILE " 20000000\n"
        "main;step;solve;solve 10000000\nmain;test+0x1234 5000000\nwork 40000000\n");
    assert_refused("export t --to chrome --samples", "--samples goes with --to folded");

    printed_by("export t --to chrome -o t.json");
    ask("query t.json \"SELECT name, depth FROM zones WHERE start_ns = 10500000 ORDER BY 2\"");
    assert_answer("", "name", "main; step; solve; clamp");
    ask("query t.json \"SELECT name, sum(duration_ns) AS ns FROM zones WHERE function = "
        "'lapse.switch' GROUP BY 1\"");
    assert_answer("", "name ns", "blocked 80000000; preempted 15000000; running 215000000");

    const char *decoded =
        printed_by("export t --to perfetto | protoc --decode Trace -I '" CONVERT_TESTS
                   "' perfetto.proto | awk -f '" CONVERT_TESTS "/perfetto.awk'");
    assert_contains(decoded, "main state: preempted 0 77 backup 40000000-45000000\n");
    assert_contains(decoded, "worker state: running 0 120000000-160000000\n");
    /* Each run is two switches: a time, the thread that leaves, its state and the one that comes.
     */
    assert_contains(decoded, "core 0: 0 0 0 1002 20000000 1002 1 0\n");
    assert_contains(decoded, "core 1: 45000000 0 0 1002 70000000 1002 0 0\n");

    printed_by("export t --to perfetto -o t.pftrace");
    /* There an inlined function is a frame like any other. */
#define SAMPLES_IN(trace)                                                                          \
    "query " trace " 'SELECT time_ns, thread, weight_ns, core, (SELECT group_concat(function) || " \
    "group_concat(line) FROM stacks WHERE id = stack_id) AS stack FROM samples'"
    char *own = strdup(printed_by(SAMPLES_IN("t")));
    assert_string_equal(printed_by(SAMPLES_IN("t.pftrace")), own);
    free(own);
}

TEST(a_trace_without_them_says_how_to_record_them) {
    trace_builder *builder = trace_builder_create("plain");
    add_named_zone(builder, trace_builder_thread(builder, "main"), "a", 0, 10);
    trace_builder_close(builder, true);
    assert_contains(printed_by("samples plain"), "lapse record --sample");
    assert_contains(printed_by("stats plain --waiting"), "lapse record --sample");
    assert_refused("export plain --to folded --samples", "lapse record --sample");
    ask("stats plain --waiting");
    assert_answer("zones", "running_ns unknown_ns", "0 10");
    ask("query plain 'SELECT running_ns, begin_core FROM zones'");
    assert_answer("", "running_ns begin_core", "null null");
}
