/* The sums of counts that are made up, as the command, SQL and the viewer's route give them. */
#include "server/view_client.h"
#include "support/trace_builder.h"

static trace_builder *builder;
static lapse_id main_thread, solve;

static void count(lapse_counter counter, int64_t time, const char *stack, uint64_t number,
                  uint64_t scaled) {
    trace_builder_event(builder, &(lapse_event){.type = LAPSE_EVENT_COUNT,
                                                .track = main_thread,
                                                .time = time,
                                                .flags = counter,
                                                .number = number,
                                                .size = scaled,
                                                .stack = trace_builder_stack(builder, stack)});
}

/* "frame" is 100 to 900, and holds "solve" from 200 to 500, which holds itself from 300 to 400. */
void before_all_tests(void) {
    builder = trace_builder_create("t");
    lapse_id owner = trace_builder_process(builder, "test", 7);
    main_thread = trace_builder_thread(builder, "main");
    solve = trace_builder_site(builder, "solve");
    lapse_definition counters = {
        .kind = LAPSE_DEFINES_PROPERTY,
        .parent = owner,
        .name = "counters",
        .file = "",
        .detail = "major-faults, cycles, instructions; not counted: branches, because of this"};
    lp_encoder_define(trace_builder_encoder(builder), &counters);
    trace_builder_begin(builder, main_thread, trace_builder_site(builder, "frame"), 100);
    trace_builder_begin(builder, main_thread, solve, 200);
    trace_builder_zone(builder, main_thread, solve, 300, 400);
    trace_builder_end(builder, main_thread, 500);
    trace_builder_end(builder, main_thread, 900);
    count(LAPSE_COUNTER_CYCLES, 50, "main", 1000, 0);
    count(LAPSE_COUNTER_CYCLES, 250, "main;solve", 2000, 0);
    count(LAPSE_COUNTER_INSTRUCTIONS, 260, "main;solve;+clamp", 3000, 1500);
    count(LAPSE_COUNTER_CYCLES, 350, "main;solve;solve", 6000000000, 0);
    count(LAPSE_COUNTER_INSTRUCTIONS, 360, "main;solve;solve", 9000000000, 4500000000);
    count(LAPSE_COUNTER_CYCLES, 500, "main;draw", 400, 0);
    count(LAPSE_COUNTER_INSTRUCTIONS, 600, "main;draw", 100, 50);
    count((lapse_counter)99, 700, "main", 5, 0);
    trace_builder_event(builder, &(lapse_event){.type = LAPSE_EVENT_COUNTS_LOST,
                                                .track = owner,
                                                .time = 800,
                                                .flags = LAPSE_COUNTER_CYCLES,
                                                .number = 77});
    trace_builder_close(builder, true);
    start_server("t");
}

void after_all_tests(void) {
    stop_server();
}

static const char *lapse(const char *words) {
    static process command;
    assert_int_equal(process_run(&command, LAPSE_PROGRAM " %s", words), 0);
    return command.output;
}

TEST(functions_have_their_own_and_total_counts_and_recursion_counts_once) {
    assert_string_equal(
        lapse("counters t --format csv"),
        "name,major_faults,total_major_faults,cycles,total_cycles,instructions,total_instructions,"
        "ipc,total_ipc,module\r\n"
        "solve,0,0,6000002000,6000002000,9000003000,9000003000,1.5,1.5,/test\r\n"
        "main,0,0,1000,6000003400,0,9000003100,,1.4999996666668556,/test\r\n"
        "draw,0,0,400,400,100,100,0.25,0.25,/test\r\n");
    assert_contains(lapse("counters t --inlined --name clamp --format csv"),
                    "clamp,0,0,0,0,3000,3000,");
}

TEST(so_do_zones) {
    const char *zones = lapse("counters t --zones --total --format csv");
    assert_contains(zones, "\nframe,0,0,400,6000002400,100,9000003100,0.25,");
    assert_contains(zones, "\nsolve,0,0,6000002000,6000002000,9000003000,9000003000,1.5,1.5,");
    assert_contains(zones, "\n(outside zones),0,0,1000,1000,0,0,,,");
    assert_contains(lapse("counters t --zone solve --to 299ns --format csv"),
                    "\nmain,0,0,0,2000,0,3000,");
}

TEST(people_are_told_of_scaling_and_loss) {
    const char *table = lapse("counters t");
    assert_contains(table, "0 major-faults\n");
    assert_contains(table, " cycles; 77 more were dropped\n");
    assert_contains(table, " instructions, scaled up from 50% of the time\n");
    assert_contains(table, "1.50 instructions per cycle\n");
    assert_contains(table, "0.25");
}

TEST(sql_and_the_route_agree) {
    assert_contains(
        lapse("query t --format csv \"select counter, sum(count), sum(scaled) from counters "
              "where zone = 'solve' group by 1\""),
        "cycles,6000002000,0\r\ninstructions,9000003000,4500001500\r\n");
    assert_ok(GET("counters?of=zones&by_total=1&offset=0&limit=2"));
    assert_picks("{total counter lost.cycles rows.*.site.name rows.*.total.cycles}",
                 "[3,'cycles',77,['frame','solve'],[6000002400,6000002000]]");
    assert_ok(
        GET("counters?of=functions&counter=instructions&ascending=1&inside=%d&offset=0&limit=9",
            (int)solve));
    assert_picks("{ipc rows.*.function}", "[1.5,['main','solve']]");
    assert_int_equal(GET("counters?of=zones&counter=nonsense&offset=0&limit=2"), 400);
}
