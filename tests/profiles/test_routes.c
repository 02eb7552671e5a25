/* The routes about stacks, samples and switches, on the trace of profiled.h. */
#include "profiled.h"
#include "server/view_client.h"

#define WHOLE "from=0&to=200000000"
#define PAGE "offset=0&limit=3"

void before_all_tests(void) {
    write_profiled_trace("t");
    lp_buffer source = {0};
    for (int line = 1; line <= 50; line++)
        lp_put_format(&source, "line %d\n", line);
    write_file("test.c", lp_buffer_chars(&source));
    lp_buffer_free(&source);
    start_server("t");
}

void after_all_tests(void) {
    stop_server();
}

TEST(threads_and_cores_have_tiles) {
    assert_ok(
        GET("timeline/running?ids=%d&from=35000000&to=50000000&resolution=1000", PROFILED_MAIN));
    assert_picks("rows.0.items",
                 "[[30000000,40000000,1,0,10000000,0,0,0,0],[40000000,45000000,1,1,0,5000000,0,0,0,"
                 "'backup (77)'],[45000000,70000000,1,0,25000000,0,1,1,0]]");
    assert_ok(GET("timeline/running?ids=%d&" WHOLE "&resolution=1000000000", PROFILED_MAIN));
    assert_picks("rows.0.items.*.{2 4 5 6}", "[[8,125000000,15000000,1]]");
    assert_ok(GET("timeline/samples?ids=%d&" WHOLE "&resolution=20000000", PROFILED_WORKER));
    assert_picks("rows.0.items.*.1", "[5,20,15]");

    assert_ok(GET("cores"));
    assert_picks("cores.*.number", "[0,1]");
    long long first = pick_number("cores.0.id"), second = pick_number("cores.1.id");
    assert_ok(GET("timeline/cores?ids=%lld,%lld,12&" WHOLE "&resolution=100000", first, second));
    assert_picks("rows.0.items.*.{1 8}", "[[20000000,2],[40000000,2],[100000000,3],[160000000,3]]");
    assert_picks("rows.1.items.*.{1 8}", "[[70000000,2],[80000000,0],[150000000,2]]");
    assert_picks("rows.2.items", "[]");
}

#define CALLS "timeline/calls?ids=%d&from=%d000000&to=%d000000&resolution=%d"

TEST(samples_are_drawn_as_calls_where_there_is_no_zone) {
    assert_ok(GET(CALLS, PROFILED_WORKER, 0, 200, 100000));
    assert_picks("rows.0.items.*.{0 1 2 3 6}", "[[0,55000000,95000000,40,0]]");
    assert_picks("{functions.*.name levels}", "[['work'],[1]]");
    assert_ok(GET(CALLS, PROFILED_WORKER, 0, 200, 20000000));
    assert_picks("rows.0.items.*.{0 1 2 3}", "[[0,55000000,95000000,40]]");
    assert_ok(GET(CALLS, PROFILED_WORKER, 60, 62, 1000));
    assert_picks("rows.0.items.*.{1 2 6}", "[[59000000,63000000,1]]");

    /* Under "physics", broken where the thread did not run, and with no inlined call. */
    assert_ok(GET(CALLS "&first_depth=4", PROFILED_MAIN, 0, 55, 100000));
    assert_picks("rows.0.items.*.{0 1 2 3}",
                 "[[4,10000000,20000000,10],[4,30000000,40000000,10],[4,45000000,50000000,5]]");
    assert_picks("{functions.*.name levels}", "[['solve'],[5]]");
    /* Recursion, and then beside the child of "frame". */
    assert_ok(GET(CALLS, PROFILED_MAIN, 100, 200, 100000));
    assert_picks("rows.0.items.*.{0 1}", "[[5,110000000],[4,110000000],[3,110000000],[2,110000000],"
                                         "[2,130000000],[1,130000000]]");
}

TEST(a_zone_has_its_stack_and_its_waiting) {
    assert_ok(GET("zone/running?track=%d&depth=1&at=20000000", PROFILED_MAIN));
    assert_picks("{running_ns blocked_ns preempted_ns begin_core end_core migrations}",
                 "[25000000,10000000,5000000,0,1,1]");
    assert_ok(GET("zone/running?track=%d&depth=1&at=115000000", PROFILED_MAIN));
    assert_picks("{running_ns waits begin_core end_core}", "[10000000,0,1,1]");
    assert_ok(GET("zone?track=%d&depth=1&at=20000000", PROFILED_MAIN));
    assert_ok(GET("stack?id=%lld", (long long)pick_number("zone.stack")));
    assert_picks("calls.*.{name line module}", "[['step',11,'test'],['main',7,'test']]");
    assert_int_equal(GET("stack?id=9999"), 404);
}

TEST(samples_are_summed) {
    assert_ok(GET("samples/spots?of=functions&sort=total_ns&descending=1&search=S&inside=%d&" PAGE,
                  PROFILED_PHYSICS));
    assert_picks("{samples rows.*.name rows.*.total_samples}",
                 "[35,['solve','main','step'],[35,35,35]]");
    assert_ok(GET("samples/tree?inlined=1&direction=top_down&parts=100&track=%d", PROFILED_MAIN));
    assert_picks("{total_ns nodes.*.2}", "[60000000,[60,35,35,20,10,20,5]]");
    assert_ok(GET("samples/tree?inlined=1&direction=top_down&parts=100&path=%lld,%lld",
                  (long long)pick_number("nodes.0.1"), (long long)pick_number("nodes.1.1")));
    assert_picks("{total_ns nodes.*.2}", "[35000000,[35,20,10]]");
    assert_int_equal(GET("samples/spots?of=things&sort=name&" PAGE), 400);
    assert_int_equal(GET("samples/tree?direction=top_down&parts=1&inside=%d", PROFILED_MAIN), 404);
}

TEST(source_comes_with_costs_and_only_by_id) {
    assert_ok(GET("samples/spots?inlined=1&of=lines&sort=self_ns&descending=1&search=clamp&" PAGE));
    long long location = pick_number("rows.0.location");
    assert_ok(GET("samples/source?inlined=1&location=%lld&level=1&to=50000000", location));
    assert_picks("{line lines.20 sampled_ns costs.0 costs.1}",
                 "[21,'line 21',25000000,[3,20000000,20000000],[22,5000000,5000000]]");
    assert_int_equal(GET("samples/source?location=%lld&level=2", location), 404);
    assert_int_equal(GET("samples/source?location=9999&level=0"), 404);
    assert_int_equal(GET("samples/source?location=test.c&level=0"), 400);
}

/* From here on each test starts a server of its own. */

TEST(sampled_source_can_be_embedded) {
    trace_builder *builder = trace_builder_create("bare");
    trace_builder_event(builder, &(lapse_event){.type = LAPSE_EVENT_SAMPLE,
                                                .number = 5,
                                                .track = trace_builder_thread(builder, "main"),
                                                .stack = trace_builder_stack(builder, "main:2")});
    trace_builder_close(builder, true);
    expect_success(LAPSE "embed-sources bare -o embedded && rm test.c");
    stop_server();
    start_server("embedded");
    assert_ok(GET("samples/source?location=1&level=0"));
    assert_picks("{path lines.1 costs}", "['','line 2',[[2,5,5]]]");
}

TEST(machines_have_their_own_cores) {
    trace_builder *builder = trace_builder_create("ranks");
    static const char *const hosts[] = {"left", "right", "left"};
    for (int i = 0; i < 3; i++) {
        lapse_definition host = {.kind = LAPSE_DEFINES_PROPERTY,
                                 .name = "host",
                                 .detail = hosts[i],
                                 .parent = trace_builder_process(builder, "solver", 10 + i)};
        lp_encoder_define(trace_builder_encoder(builder), &host);
        lapse_id thread = trace_builder_thread(builder, "main");
        add_switch(builder, thread, LAPSE_EVENT_SWITCH_IN, 10 * i, 5, 0);
        add_switch(builder, thread, LAPSE_EVENT_SWITCH_OUT, 10 * i + 5, 5, LAPSE_SWITCH_BLOCKED);
    }
    trace_builder_close(builder, true);
    stop_server();
    start_server("ranks");
    assert_ok(GET("cores"));
    assert_picks("cores.*.{host number}", "[['left',5],['right',5]]");
    assert_ok(GET("timeline/cores?ids=%lld&from=0&to=30&resolution=1",
                  (long long)pick_number("cores.0.id")));
    assert_picks("rows.0.items.*.{0 1}", "[[0,5],[20,25]]");
}
