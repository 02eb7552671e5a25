/* tracy-csvexport, on a trace with known times. */
#include "support/commands.h"
#include "support/files.h"
#include "support/trace_builder.h"

#define STATISTICS "name,src_file,src_line,total_ns,total_perc,counts,mean_ns,min_ns,max_ns,std_ns"
#define UNWRAPPED "name,src_file,src_line,ns_since_start,exec_time_ns,thread,value\n"

/* Frame lasts 100 and 10 ns, the second inside the first; f<A,B> lasts 10, 20, 41 and 0. */
void before_all_tests(void) {
    trace_builder *b = trace_builder_create("t");
    lapse_id first = trace_builder_thread(b, "first"), second = trace_builder_thread(b, "second");
    lapse_id frame = trace_builder_site(b, "Frame"), f = trace_builder_site(b, "f<A,B>");
    lapse_id plot = trace_builder_define(b, LAPSE_DEFINES_PLOT, "frame rate");
    trace_builder_begin(b, first, frame, 0);
    trace_builder_zone(b, first, frame, 10, 20);
    trace_builder_zone(b, first, f, 20, 30);
    trace_builder_end_with(b, first, 100, LP_STEP_END,
                           &(lapse_zone_notes){.name = {"label", 5}, .text = {"a\"b\nc", 5}});
    trace_builder_zone(b, second, f, 0, 20);
    trace_builder_zone(b, second, f, 20, 61);
    trace_builder_zone(b, second, f, 70, 70);
    ADD_EVENT(b, VALUE, second, 80, .subject = plot, .flags = LAPSE_INT64, .number = (uint64_t)-3);
    trace_builder_begin(b, second, frame, 90);
    ADD_EVENT(b, MESSAGE, second, 200, .text = {"=1+1", 4});
    trace_builder_close(b, true);
}

static const char *exported(const char *arguments) {
    return expect_success(COMMANDS "tracy-csvexport %s", arguments);
}

TEST(sums_as_tracy_does) {
    assert_string_equal(exported("t"),
                        STATISTICS "\n"
                                   "Frame,test.c,1,110,55.000000,2,55,10,100,63.639610\n"
                                   "\"f<A,B>\",test.c,1,71,35.500000,3,23,10,41,15.842980\n");
    assert_string_equal(exported("--self -f frame t"),
                        STATISTICS "\n"
                                   "Frame,test.c,1,90,45.000000,2,45,10,80,49.497475\n");
    assert_string_equal(exported("t --case --filter frame"), STATISTICS "\n");
}

TEST(truncates_the_mean) {
    assert_string_equal(exported("--truncated_mean t"),
                        STATISTICS ",percentile_ns,truncated_mean_ns\n"
                                   "Frame,test.c,1,110,55.000000,2,55,10,100,63.639610,91,10\n"
                                   "\"f<A,B>\",test.c,1,71,35.500000,3,23,10,41,15.842980,37,15\n");
    assert_contains(exported("--truncated_mean=50 t"), "15.842980,20,15\n");
}

TEST(lists_zones_plots_and_messages) {
    assert_string_equal(exported("-u -p -f FRAME t"),
                        UNWRAPPED "Frame,test.c,1,10,10,1,\n"
                                  "Frame,test.c,1,0,100,1,\"a\"\"b\nc\"\n"
                                  "frame rate,,,80,,,-3.000000\n");
    assert_string_equal(
        exported("-u -s ';' -f A,B t"),
        "name;src_file;src_line;ns_since_start;exec_time_ns;thread;value\n"
        "f<A,B>;test.c;1;20;10;1;\nf<A,B>;test.c;1;0;20;2;\nf<A,B>;test.c;1;20;41;2;\n");
    assert_string_equal(exported("-m t"), "MessageName,total_ns\n'=1+1,200\n");
    assert_string_equal(exported("-g t"),
                        "name,src_file,Time from start of program,GPU execution time\n");
    trace_builder *empty = trace_builder_create("empty");
    trace_builder_thread(empty, "main");
    trace_builder_close(empty, true);
    assert_string_equal(exported("-m empty"), "The trace has no messages.\n");
}

static void assert_refused(const char *arguments, const char *cause) {
    expect_exit(1, COMMANDS "tracy-csvexport %s", arguments);
    assert_contains(ran.error, cause);
}

TEST(says_what_is_wrong) {
    assert_refused("", "Usage");
    assert_refused("--truncated_mean=100 t", "from 1 to 99");
    assert_refused("missing", "missing");
    assert_refused("t >/dev/full", "No space");
    write_file("real", "tr\xfdP and the rest of a capture");
    assert_refused("real", "a Tracy capture");
}
