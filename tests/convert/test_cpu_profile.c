/* .cpuprofile files. */
#include "convert/support.h"

#define NODES                                                                              \
    "'nodes':[{'id':1,'callFrame':{'functionName':'(root)','url':''},'children':[2,4]},"   \
    "{'id':2,'callFrame':{'functionName':'','url':'a.js','lineNumber':0},'children':[3]}," \
    "{'id':3,'callFrame':{'functionName':'f','url':'a.js','lineNumber':9},'hitCount':2,"   \
    "'positionTicks':[{'line':11,'ticks':2}]},{'id':4,'callFrame':{'functionName':'(idle)'}}]"
#define TIMES "'startTime':1000,'endTime':1100"
#define SAMPLES "'samples':[3,2,4,3]"
#define DELTAS "'timeDeltas':[5,10,20,30]"
#define ANSWER                                                                               \
    "0|10000|f at a.js:10\n(anonymous) at a.js:1; 10000|20000|(anonymous) at a.js:1; 60000|" \
    "30000|f at a.js:10\n(anonymous) at a.js:1"

static void expect_samples(const char *samples, const char *warnings) {
    lapse_trace *trace = open_trace("profile");
    assert_rows(trace, "SELECT time_ns, weight_ns, stack FROM samples", samples);
    assert_rows(trace, "SELECT kind FROM warnings", warnings);
    lapse_trace_close(trace);
}

TEST(a_sample_lasts_until_the_next_and_idling_is_none) {
    write_json("profile", "{" NODES "," TIMES "," SAMPLES "," DELTAS "}");
    expect_samples(ANSWER, "");
    assert_contains(shell(0, "lapse stats profile"), "`lapse samples` shows");
}

TEST(members_come_in_any_order_layout_and_encoding) {
    write_json("profile", "\xef\xbb\xbf { " DELTAS " ,\r\n" SAMPLES
                          ",'title':'nodes','x':null,'y':{'samples':[1]}," NODES "," TIMES "}\n");
    expect_samples(ANSWER, "");
    shell(0, "tail -c +4 profile | jq -S . | iconv -t UTF-16 | gzip >other && mv other profile");
    expect_samples(ANSWER, "");
}

TEST(a_cut_file_keeps_its_samples) {
    write_json("profile", "{" NODES "," TIMES ",'samples':[2,2],'timeDeltas':[5,1");
    expect_samples("0|50000|(anonymous) at a.js:1; 50000|50000|(anonymous) at a.js:1",
                   "incomplete; truncated");
}

TEST(one_with_no_samples_says_why) {
    write_json("profile", "{" NODES "," TIMES "}");
    assert_contains(refusal_of("profile"), "has no \"samples\"");
    write_json("profile", "{'nodes':[{'id':}]," SAMPLES "}");
    assert_contains(refusal_of("profile"), "broken at byte 16");
}

TEST(lists_may_be_longer_than_any_one_value_of_json) {
    lp_buffer json = {0};
    lp_put_chars(&json, "{" NODES ",'samples':[");
    lp_put_repeated(&json, "2,3,3,3,", 50000);
    lp_put_chars(&json, "],'timeDeltas':[");
    lp_put_repeated(&json, "100,", 200000);
    lp_put_chars(&json, "]}");
    write_json("profile", lp_buffer_chars(&json));
    lp_buffer_free(&json);
    lapse_trace *trace = open_trace("profile");
    assert_rows(trace,
                "SELECT function, count(*), sum(weight_ns) / 1000000 FROM samples GROUP BY 1",
                "(anonymous)|50000|5000; f|150000|15000");
    lapse_trace_close(trace);
}

TEST(what_node_writes) {
    write_file("busy é.js",
               "function spin() { for (const end = Date.now() + 200; Date.now() < end;); }\n"
               "spin();\n");
    shell(0, "node --cpu-prof --cpu-prof-name=profile 'busy é.js'");
    char *own =
        strdup(shell(0, "jq -j '[.nodes[] | select(.callFrame.functionName == \"spin\").id] as "
                        "$ids | [.samples[] | select(IN($ids[]))] | length' profile"));
    lapse_trace *trace = open_trace("profile");
    assert_string_not_equal(own, "0");
    assert_rows(trace,
                "SELECT count(*) FROM samples WHERE function = 'spin' AND line = 1 AND file GLOB "
                "'/*/busy é.js' AND thread = 'main'",
                own);
    lapse_trace_close(trace);
    free(own);
}
