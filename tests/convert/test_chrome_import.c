/* What Chrome's events become. */
#include "support.h"

#include "convert/import.h"

#define ZONES                                                                                  \
    "SELECT z.name || ' ' || (start_ns / 1000) || '-' || (end_ns / 1000) || ' d' || depth || " \
    "iif(kind = 'lane', ' lane' || number, '') || iif(unfinished, ' open', '') || "            \
    "iif(repaired, ' repaired', '') || coalesce(' (' || text || ')', '') "                     \
    "FROM zones z JOIN threads t ON t.id = thread_id ORDER BY thread_id, start_ns, depth, end_ns"

#define X(name, ts, dur) "{'ph':'X','name':'" #name "','ts':" #ts ",'dur':" #dur "},"
#define B(name, ts) "{'ph':'B','name':'" #name "','ts':" #ts "},"
#define E(name, ts) "{'ph':'E','name':'" #name "','ts':" #ts "},"
#define END(ts) "{'ph':'E','ts':" #ts "},"
#define ASYNC(phase, name, id, ts, more) \
    "{'ph':'" #phase "','cat':'c','name':'" #name "','id':" id ",'ts':" #ts more "},"
#define JS(name, id, tid, data)                                                                    \
    "{'ph':'P','name':'" #name "','id':" #id ",'tid':" #tid ",'ts':11,'args':{'data':{" data "}}}" \
    ","
#define JS_NODES                                      \
    "{'callFrame':{'functionName':'(root)'},'id':1}," \
    "{'id':2,'parent':1,'callFrame':{'functionName':'f','url':'http://h:80/a.js','lineNumber':4}}"

typedef struct quirk {
    const char *name, *events, *sql, *expected, *warnings;
} quirk;

static const quirk quirks[] = {
    {"children first", X(c, 1, 1) X(b, 0, 5) X(a, 0, 9), ZONES, "a 0-9 d0; b 0-5 d1; c 1-2 d2", ""},
    {"equal times, parents first", X(a, 0, 9) X(b, 1, 2) X(c, 1, 2), ZONES,
     "a 0-9 d0; b 1-3 d1; c 1-3 d2", ""},
    {"equal times, children first", X(d, 2, 1) X(c, 1, 5) X(b, 1, 5) X(a, 0, 9), ZONES,
     "a 0-9 d0; b 1-6 d1; c 1-6 d2; d 2-3 d3", ""},
    {"pairs and complete events mix", X(x, 0, 2) B(a, 0) E(a, 2) X(y, 3, 4) B(b, 3) END(5), ZONES,
     "a 0-2 d0; x 0-2 d1; y 3-7 d0; b 3-5 d1", ""},
    {"pairs with no length keep their place",
     B(a, 0) B(first, 0) END(0) B(b, 0) B(last, 5) B(in, 5) END(5) END(5) END(5) END(5) B(after, 5)
         END(5) B(c, 5) END(6),
     "SELECT name, parent FROM zones", "first|a; in|last; last|b; b|a; a|-; after|-; c|-", ""},
    {"complete events with no length", X(a, 0, 9) X(b, 1, 0) X(c, 2, 0), ZONES,
     "a 0-9 d0; b 1-1 d1; c 2-2 d1", ""},
    {"a thread's id in two processes",
     "{'ph':'B','name':'a','ts':0,'pid':1,'tid':5},{'ph':'B','name':'b','ts':1,'pid':2,'tid':5},"
     "{'ph':'E','ts':2,'pid':1,'tid':5},{'ph':'E','ts':3,'pid':2,'tid':5}",
     ZONES, "a 0-2 d0; b 1-3 d0", ""},
    {"unsorted pairs", E(a, 9) E(b, 5) B(b, 1) B(a, 0), ZONES, "a 0-9 d0; b 1-5 d1", ""},
    {"an end just before its begin", B(a, 0) E(b, 2) B(b, 2) END(9), ZONES, "a 0-9 d0; b 2-2 d1",
     ""},
    {"an end with no begin", END(0) B(a, 1) E(zzz, 2) E(a, 3), ZONES, "a 0-2 d0",
     "unmatched_end|2"},
    {"ends under other names", B(a, 0) B(b, 1) E(x, 2) E(y, 3), ZONES,
     "a 0-3 d0 repaired; b 1-2 d1 repaired", "misnested|2; unmatched_end|2"},
    {"a forgotten end", B(a, 0) B(b, 1) E(a, 4) X(c, 6, 1), ZONES,
     "a 0-4 d0; b 1-4 d1 repaired; c 6-7 d0", "misnested|1"},
    {"crossed pairs", B(a, 0) B(b, 1) E(a, 2) E(b, 3), ZONES, "a 0-2 d0; b 1-3 d0 lane0",
     "overlapping|1"},
    {"overlap", X(a, 0, 10) X(b, 5, 10) X(c, 6, 20) X(d, 7, 1), ZONES,
     "a 0-10 d0; d 7-8 d1; b 5-15 d0 lane0; c 6-26 d0 lane1", "overlapping|2"},
    {"never ended", B(a, 0) "{'ph':'X','name':'b','ts':1}," X(c, 2, -1) X(d, 3, 4), ZONES,
     "a 0-7 d0 open; b 1-7 d1 open; c 2-7 d2 open; d 3-7 d3", ""},
    {"thread duration alone", "{'ph':'X','ts':0,'tdur':4}", ZONES, "(unnamed) 0-4 d0", ""},
    {"exact times at the epoch",
     X(a, 1700000000000000.001, 0.0014) X(b, '1700000000000000.1235', '2')
         X(c, 1.700000000000003e15, 1E-3) X(d, 1700000000000004, 0),
     "SELECT start_ns, duration_ns FROM zones", "0|1; 123|2000; 2999|1; 3999|0", ""},
    {"negative times", X(a, -5.5, 1) X(b, 1, 1), "SELECT start_ns FROM zones", "0; 6500", ""},
    {"bad times", X(a, 0, 1) X(b, 1e30, 1) X(c, 'soon', 1) X(d, null, 1), ZONES, "a 0-1 d0",
     "bad_event|3"},
    {"ids as strings",
     "{'ph':'B','ts':0,'pid':7,'tid':24572},{'ph':'E','ts':1,'pid':'7','tid':'24572'},"
     "{'ph':'X','ts':2,'dur':1,'pid':7.0,'tid':'stream "
     "7'},{'ph':'X','ts':3,'dur':1,'pid':'','tid':'-1'}",
     "SELECT thread, pid, duration_ns FROM zones JOIN processes p ON p.id = process_id ORDER BY "
     "start_ns",
     "24572|7|1000; stream 7|7|1000; -1|0|1000", ""},
    {"names come anywhere",
     "{'ph':'X','ts':5,'dur':1,'pid':3,'tid':3},{'args':{'name':'io'},'ph':'M','name':'thread_name'"
     ",'pid':3,'tid':3},"
     "{'ph':'M','name':'thread_sort_index','pid':3,'tid':3,'args':{'sort_index':-2}},"
     "{'ph':'M','name':'process_name','pid':3,'ts':0,'args':{'name':'app'}},"
     "{'ph':'M','name':'process_labels','pid':3,'args':{'labels':'tab'}}",
     "SELECT t.name, main, group_number, p.name, f.value, start_ns FROM threads t, processes p, "
     "properties f, zones",
     "io|1|-2|app|tab|0", ""},
    {"arguments",
     "{'ph':'B','cat':'gc','ts':0,'args':{'detail':'x.h','o':{'k':[1,{'n':null}],'t':true},'value':"
     "7}},"
     "{'ph':'E','ts':1,'args':{'bytes':1.5}}",
     "SELECT text, value, function FROM zones",
     "x.h\no: {k: [1, {n: null}], t: true}\nbytes: 1.5|7|gc", ""},
    {"async pairs cross threads and processes",
     ASYNC(b, a, "16", 0, ",'pid':1") ASYNC(S, b, "'x'", 1, ",'pid':1") ASYNC(
         b, c, "16", 2, ",'pid':1") ASYNC(e, c, "'16'", 3, "") ASYNC(e, a, "'0x10'", 4, ",'tid':5")
         ASYNC(F, b, "'x'", 5, "") ASYNC(b, d, "3", 6, ",'pid':1"),
     ZONES, "a 0-4 d0 lane0; c 2-3 d1 lane0; d 6-6 d0 lane0 open; b 1-5 d0 lane1", ""},
    {"local ids belong to their process",
     "{'ph':'b','id2':{'local':1},'pid':1,'ts':0},{'ph':'b','id2':{'local':1},'pid':2,'ts':1},"
     "{'ph':'e','id2':{'local':1},'pid':1,'ts':2},{'ph':'e','id2':{'local':1},'pid':2,'ts':4}",
     "SELECT duration_ns FROM zones ORDER BY start_ns", "2000; 3000", ""},
    {"clang's includes",
     ASYNC(b, s, "0", 0, ",'args':{'detail':'in'}") ASYNC(e, s, "0", 1, "")
         ASYNC(b, s, "0", 0, ",'args':{'detail':'out'}") ASYNC(e, s, "0", 5, ""),
     ZONES, "s 0-5 d0 lane0 (out); s 0-1 d1 lane0 (in)", ""},
    {"instants",
     X(a, 0, 5) "{'ph':'i','name':'i','ts':0,'args':{'n':1,'m':'x'}},{'ph':'I','name':'g','s':'g','"
                "ts':1},{'ph':'R','name':'r','ts':6}",
     "SELECT name, site_name, thread, zone FROM instants", "i (n: 1, m: x)|i|0|a; g|g|-|-; r|r|0|-",
     ""},
    {"counters",
     "{'ph':'C','name':'pets','ts':0,'args':{'cats':9007199254740993,'dogs':'0.5','mood':'ok'}},"
     "{'ph':'C','name':'heap','id':2,'ts':1,'args':{'value':-1e3}}",
     "SELECT name, value FROM plot_points",
     "pets.cats|9007199254740993; pets.dogs|0.5; pets.mood|ok; heap[2]|-1000", ""},
    {"flows",
     X(a, 0, 1) X(b, 4, 1) ASYNC(f, n, "'7'", 4, "") ASYNC(t, n, "7", 2, "") ASYNC(
         s, n, "7", 0, "") "{'ph':'X','name':'c','ts':6,'dur':1,'bind_id':'0x3','flow_out':true},{'"
                           "ph':'X','name':'d','ts':8,'dur':1,'bind_id':3,'flow_in':true}",
     "SELECT group_concat(kind || ' ' || coalesce(zone, '-')) FROM flow_events GROUP BY flow ORDER "
     "BY 1",
     "begin a,step -,end b; begin c,end d", ""},
    {"a flow's end binds to the next zone, unless it says otherwise",
     X(loop, 0, 99) X(inner, 7, 1) X(run, 7, 5) B(none, 20) END(20) X(same, 30, 1)
         ASYNC(f, n, "1", 5, "") ASYNC(f, n, "2", 5, ",'bp':'e'") ASYNC(f, n, "3", 20, "")
             ASYNC(f, n, "4", 30, "") ASYNC(f, n, "5", 40, "") ASYNC(
                 b, async, "6", 6, ",'tid':0") "{'ph':'X','name':'other','ts':50,'dur':1,'tid':1}",
     "SELECT time_ns / 1000, zone FROM flow_events ORDER BY 1",
     "5|loop; 7|run; 20|none; 30|same; 40|-", ""},
    {"a flow is known by its name and category too",
     ASYNC(s, up, "7", 0, "") ASYNC(s, down, "7", 1, "") ASYNC(s, up, "7", 2, ",'cat':'d'")
         ASYNC(f, down, "7", 3, "") ASYNC(f, up, "7", 4, ",'cat':'d'") ASYNC(f, up, "7", 5, ""),
     "SELECT group_concat(time_ns / 1000) FROM flow_events GROUP BY flow ORDER BY 1",
     "0,5; 1,3; 2,4", ""},
    {"a bound flow stays with its own zone",
     X(child, 0, 1) "{'ph':'X','name':'own','ts':0,'dur':5,'bind_id':1,'flow_out':true}",
     "SELECT zone FROM flow_events", "own", ""},
    {"async events pair only with their own name",
     ASYNC(b, a, "1", 0, "") ASYNC(e, b, "1", 2, "") X(c, 0, 9), ZONES,
     "c 0-9 d0; a 0-9 d0 lane0 open", "unmatched_end|1"},
    {"locations",
     "{'ph':'X','name':'f','ts':0,'dur':1,'loc':'reader.d:41'},{'ph':'B','name':'f','ts':2,'loc':'"
     "C:/a.d:7:3'}," E(f, 3) "{'ph':'X','name':'f','ts':4,'dur':1,'loc':'b.d'}",
     "SELECT file, coalesce(line, 0) FROM zones ORDER BY start_ns", "reader.d|41; C:/a.d|7; b.d|0",
     ""},
    {"a JavaScript profile, with its start last",
     X(a, 0, 1) JS(ProfileChunk, 1, 9,
                   "'cpuProfile':{'nodes':[" JS_NODES "],'samples':[1,2]},'timeDeltas':[5,10]")
         JS(ProfileChunk, 1, 9, "'timeDeltas':[20,-5],'lines':[1,1],'cpuProfile':{'samples':[1,2]}")
             JS(ProfileChunk, 2, 9, "'timeDeltas':[1],'cpuProfile':{'samples':[1]}")
                 JS(Profile, 1, 3, "'startTime':10"),
     "SELECT function, time_ns / 1000, weight_ns / 1000, thread, file || ':' || line FROM samples",
     "f|25|15|3|http://h:80/a.js:5; f|40|5|3|http://h:80/a.js:5", "bad_event|1"},
    {"an old JavaScript profile, in one instant",
     "{'ph':'I','name':'CpuProfile','ts':9,'args':{'data':{'cpuProfile':{'nodes':[" JS_NODES
     "],'startTime':1,'samples':[2,2],'timeDeltas':[1,3]}}}}",
     "SELECT function, time_ns, weight_ns FROM samples", "f|0|3000; f|3000|3000", ""},
    {"what has no counterpart", X(a, 0, 1) "{'ph':'O','ts':0},{'ph':'N','ts':0},{},{'name':'a'},7",
     ZONES, "a 0-1 d0", "bad_event|2; unsupported_event|2"}};

static void check_quirk(void) {
    const quirk *tested = test_data;
    lp_buffer json = {0};
    lp_put_format(&json, "[%s]", tested->events);
    write_json("quirk.json", lp_buffer_chars(&json));
    lp_buffer_free(&json);
    lapse_trace *trace = open_trace("quirk.json");
    assert_rows(trace, tested->sql, tested->expected);
    assert_rows(trace, "SELECT kind, sum(count) FROM warnings GROUP BY 1", tested->warnings);
    assert_true(lapse_trace_get_info(trace)->complete);
    lapse_trace_close(trace);
}

__attribute__((constructor)) static void add_quirks(void) {
    for (size_t i = 0; i < sizeof quirks / sizeof *quirks; i++)
        add_test(quirks[i].name, check_quirk, NULL, NULL, &quirks[i]);
}

TEST(samples_become_zones_on_a_lane) {
    write_json("samples.json",
               "{'samples':[{'ts':20,'sf':'2'},{'ts':0,'sf':1},{'ts':10,'sf':2},{'ts':30,'sf':'c'},"
               "{'ts':0,'sf':9,'tid':1}],'traceEvents':[],'stackFrames':{'1':{'name':'a'},"
               "'2':{'name':'b','parent':'1'},'c':{'name':'c','parent':1}}}");
    lapse_trace *trace = open_trace("samples.json");
    assert_rows(trace, ZONES, "a 0-40 d0 lane0; b 10-30 d1 lane0; c 30-40 d1 lane0");
    assert_rows(trace, "SELECT kind, count FROM warnings ORDER BY 1",
                "bad_event|1; samples_as_zones|4");
    lapse_trace_close(trace);
}

TEST(a_sample_without_a_pid_belongs_to_its_thread) {
    write_json("samples.json",
               "{'samples':[{'ts':0,'sf':1,'tid':6},{'ts':1,'sf':1,'tid':'gpu'}],'stackFrames':{'1'"
               ":{'name':'a'}},"
               "'traceEvents':[{'ph':'X','name':'work','ts':0,'dur':9,'pid':5,'tid':6}]}");
    lapse_trace *trace = open_trace("samples.json");
    assert_rows(trace,
                "SELECT z.name, thread, pid FROM zones z JOIN processes p ON p.id = process_id "
                "ORDER BY 1, 2",
                "a|6|5; a|gpu|0; work|6|5");
    lapse_trace_close(trace);
}

static lapse_trace *import_built(lp_buffer *json) {
    write_json("built.json", lp_buffer_chars(json));
    lp_buffer_free(json);
    return open_trace("built.json");
}

TEST(zones_past_the_greatest_depth_are_counted) {
    lp_buffer json = {0};
    lp_put_chars(&json, "[");
    for (int i = 0; i < 10000; i++)
        lp_put_format(&json, "{'ph':'%c','ts':%d},", i < 5000 ? 'B' : 'E', i);
    lapse_trace *trace = import_built(&json);
    assert_rows(trace, "SELECT count(*), max(depth), max(duration_ns) FROM zones",
                "1024|1023|9999000");
    assert_int_equal(lapse_trace_get_info(trace)->lost_zones, 5000 - 1024);
    lapse_trace_close(trace);
}

TEST(async_events_that_never_end_leave_lanes_for_the_rest) {
    lp_buffer json = {0};
    lp_put_chars(&json, "[");
    for (int i = 0; i < 3000; i++)
        lp_put_format(&json, "{'ph':'b','id':%d,'ts':%d},", i, i);
    lp_put_chars(&json, "{'ph':'e','id':2000,'ts':2500}");
    lapse_trace *trace = import_built(&json);
    assert_rows(trace, "SELECT count(*), count(DISTINCT thread_id) FROM zones", "3000|260");
    assert_rows(trace, "SELECT duration_ns, depth FROM zones WHERE NOT unfinished", "500000|0");
    lapse_trace_close(trace);
}

TEST(names_past_the_limit_are_run_time_names) {
#ifdef __SANITIZE_THREAD__ /* slow, and the threads do nothing here that they do not below */
    skip();
#endif
    lp_buffer json = {0};
    lp_put_chars(&json, "[");
    for (int i = 0; i < 18000; i++)
        lp_put_format(&json, "{'ph':'X','name':'%04000d','ts':%d,'dur':1},", i, i);
    write_json("names.json", lp_buffer_chars(&json));
    lp_buffer_free(&json);
    lapse_trace *trace = open_trace("names.json");
    assert_rows(trace,
                "SELECT count(*), sum(site_name = '(other names)') BETWEEN 1 AND 1000 FROM zones "
                "WHERE CAST(name AS INTEGER) = start_ns / 1000",
                "18000|1");
    lapse_trace_close(trace);
}

TEST(long_texts_are_visibly_cut) {
    lp_buffer json = {0};
    lp_put_chars(&json, "[{'ph':'B','ts':0,'name':'");
    lp_put_repeated(&json, "0123456789", 150000);
    lp_put_chars(&json, "','args':{");
    lp_put_repeated(&json, "'key':'a long value, and many of them',", 20000);
    lp_put_chars(&json, "'k':0}},{'ph':'E','ts':1,'args':{'k':1}}]");
    lapse_trace *trace = import_built(&json);
    assert_rows(trace,
                "SELECT length(name), substr(name, -5), length(text), substr(text, -5) FROM zones",
                "4101|[cut]|65541|[cut]");
    lapse_trace_close(trace);
}

/* Writes a trace's zones in no order, and imports them with room for only a few. */
static lapse_trace *import_shuffled(lapse_trace *original) {
    const char *json = rows(
        original,
        "SELECT json_group_array(json(event)) FROM (SELECT json_object('ph', 'X', 'name', name, "
        "'tid', thread, 'ts', start_ns / 1e3, 'dur', duration_ns / 1e3, 'args', "
        "json(iif(text IS NULL, '{}', json_object('text', text, 'value', value)))) AS event "
        "FROM zones ORDER BY (start_ns + end_ns) * 7919 % 10007)");
    write_file("shuffled.json", json);
    lapse_error error;
    lp_input_file *source = lp_import_open("shuffled.json", &error);
    FILE *output = fopen("shuffled.lapse", "w");
    assert_int_equal(lp_import(source, NULL, "shuffled.json", output, 0, &error), 0);
    lp_input_file_close(source);
    assert_int_equal(fclose(output), 0);
    return open_trace("shuffled.lapse");
}

TEST(a_large_shuffled_file_reads_like_a_sorted_one) {
    lapse_trace *original = build_random("random.lapse", 3, 120000);
    lapse_trace *imported = import_shuffled(original);
    assert_same_rows(
        original, imported,
        "SELECT thread, start_ns, end_ns, name, text, value FROM zones ORDER BY 1, 2, 3, 4, 5");
    assert_same_rows(original, imported,
                     "SELECT thread, depth, count(*), sum(self_ns) FROM zones GROUP BY 1, 2");
    lapse_trace_close(original);
    lapse_trace_close(imported);
}
