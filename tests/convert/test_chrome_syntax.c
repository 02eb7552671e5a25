/* Chrome JSON as people save it, and as it breaks. */
#include "support.h"

#define FIRST "{'ph':'X','name':'caf\xc3\xa9 \xf0\x9f\x99\x82','ts':1,'dur':9}"
#define SECOND "{'ph':'X','name':'b','ts':2,'dur':3}"
#define CLEAN "[" FIRST ",\n" SECOND "]\n"

static void assert_reads_as_clean(const char *path) {
    lapse_trace *trace = open_trace(path);
    assert_rows(trace, "SELECT name, start_ns, end_ns, depth FROM zones",
                "b|1000|4000|1; caf\xc3\xa9 \xf0\x9f\x99\x82|0|9000|0");
    assert_rows(trace, "SELECT text FROM warnings", "");
    assert_true(lapse_trace_get_info(trace)->complete);
    assert_string_equal(shell(0, "ls temporary"), "");
    lapse_trace_close(trace);
}

TEST(every_wrapping_gives_the_same) {
    static const char *const forms[] = {
        CLEAN,
        "\xef\xbb\xbf" CLEAN,
        "\r\n[\r\n" FIRST ",\r\n" SECOND "\r\n]\r\n",
        "[" FIRST "," SECOND,
        "[" FIRST "," SECOND ",\n",
        "[" FIRST "," SECOND ",\n]",
        "[" SECOND "," FIRST ",{}]",
        "[" FIRST "][" SECOND "]",
        "[" FIRST ",\n[" SECOND ",\n",
        "[," FIRST ",," SECOND "]",
        "[" FIRST "\n" SECOND "]",
        "{'traceEvents':[" FIRST "," SECOND "]\n,}",
        "{'traceEvents':[" FIRST "]}{'traceEvents':[" SECOND "]}",
        "{'traceEvents':[" FIRST "," SECOND "],'displayTimeUnit':'ns'",
        "{'run':{'in':'C:\\dir\\','loss':[-nan,],},'traceEvents':[" FIRST "," SECOND "],'z':inf,}",
        "[" FIRST ",{'ph':'X','name':'b','ts':002,'dur':3.,}]",
        FIRST "\n" SECOND "\n",
        "{'traceEvents':[" FIRST "," SECOND ",",
        "{'traceEvents':[" FIRST "," SECOND "]",
        "{'traceEvents':[" FIRST "," SECOND ",],'displayTimeUnit':'ns','name':'x'}",
        "{'other':{'traceEvents':[" SECOND "]},'args':[" SECOND "],'traceEvents':[" FIRST "," SECOND
        "],'z':[[]]}"};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        write_json("form", forms[i]);
        assert_reads_as_clean("form");
    }
}

TEST(gzip_and_utf16_give_the_same) {
    static const char *const commands[] = {"gzip <clean",
                                           "(head -c 20 clean | gzip; tail -c +21 clean | gzip)",
                                           "iconv -f UTF-8 -t UTF-16 clean",
                                           "iconv -f UTF-8 -t UTF-16LE clean",
                                           "iconv -f UTF-8 -t UTF-32 clean",
                                           "iconv -f UTF-8 -t UTF-16BE clean | gzip"};
    write_json("clean", CLEAN);
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        char command[128];
        (void)snprintf(command, sizeof command, "%s >saved", commands[i]);
        shell(0, command);
        assert_reads_as_clean("saved");
    }
}

TEST(a_file_cut_anywhere_gives_its_whole_events) {
    write_json("whole", CLEAN);
    lp_buffer whole = read_bytes("whole");
    size_t first_end = strlen("[" FIRST), second_end = whole.size - 2;
    for (size_t size = 1; size <= whole.size; size++) {
        write_bytes("cut", whole.bytes, size);
        if (size < first_end) {
            assert_contains(refusal_of("cut"),
                            size > 1 ? "ends before its first event" : "no trace events");
            continue;
        }
        lapse_trace *trace = open_trace("cut");
        bool inside = size > first_end + 2 && size < second_end;
        assert_int_equal(lapse_trace_get_info(trace)->zones, size < second_end ? 1 : 2);
        assert_int_equal(lapse_trace_get_info(trace)->complete, !inside);
        assert_rows(trace, "SELECT count(*) FROM warnings WHERE text LIKE '%ends at byte%'",
                    inside ? "1" : "0");
        lapse_trace_close(trace);
    }
    lp_buffer_free(&whole);
}

TEST(cut_and_damaged_gzip_are_told_apart) {
    write_json("clean", CLEAN);
    shell(0, "gzip <clean | head -c -8 >cut; (cat cut; printf 12345678) >damaged");
    lapse_trace *trace = open_trace("cut");
    assert_int_equal(lapse_trace_get_info(trace)->zones, 2);
    assert_false(lapse_trace_get_info(trace)->complete);
    lapse_trace_close(trace);
    assert_string_equal(refusal_of("damaged"), "damaged: its gzip data is damaged");
}

TEST(what_printf_and_python_write_is_read) {
    static const char *const cases[][2] = {
        {"NaN", "NaN"},
        {"-Infinity", "-Infinity"},
        {"inf", "inf"},
        {"[-inf,nan,-nan(ind),1e400,]", "[-inf, nan, -nan(ind), 1e400]"},
        {"{'a':True,'b':None,'p':0x7ffe10,'q':(nil),}",
         "{a: True, b: None, p: 0x7ffe10, q: (nil)}"},
        {"'pkg\\core\\new.py'", "pkg\\core\\new.py"},
        {"'C:\\users\\'", "C:\\users\\"},
        {"'temp\\'", "temp\\"},
        {"'a\tb\nc\033[0m \\'d\\' \\u00e9\\\\'", "a\tb\nc\033[0m \"d\" \xc3\xa9\\"},
        {"'operator'' _km'", "operator\"\" _km"},
        {"'\\ud83d\\ude42\\ud83d'", "\xf0\x9f\x99\x82\xef\xbf\xbd"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char json[256], expected[128];
        (void)snprintf(json, sizeof json,
                       "[" FIRST ",{'ph':'X','ts':3,'args':{'text':%s,'value':7},'dur':1}," SECOND
                       "]",
                       cases[i][0]);
        (void)snprintf(expected, sizeof expected, "%s|7|2", cases[i][1]);
        write_json("loose", json);
        lapse_trace *trace = open_trace("loose");
        assert_rows(trace, "SELECT text, value, depth FROM zones WHERE duration_ns = 1000",
                    expected);
        assert_rows(trace, "SELECT text FROM warnings", "");
        lapse_trace_close(trace);
    }
}

static void assert_one_loss(const char *path, size_t offset, const char *cause) {
    char place[32];
    lapse_trace *trace = open_trace(path);
    (void)snprintf(place, sizeof place, " byte %zu ", offset);
    assert_rows(trace, "SELECT kind, count FROM warnings WHERE kind != 'samples_as_zones'",
                "bad_event|1");
    assert_contains(rows(trace, "SELECT text FROM warnings"), place);
    assert_contains(rows(trace, "SELECT text FROM warnings"), cause);
    assert_rows(trace, "SELECT count(*) FROM zones", "2");
    assert_true(lapse_trace_get_info(trace)->complete);
    lapse_trace_close(trace);
}

TEST(an_unreadable_event_costs_only_itself) {
    static const char *const cases[][2] = {
        {"{'ph':'X' 'ts':1}", "Missing a comma"},
        {"{'ph':'X','ts':1,5,'args':{'name':'n'}}", "Missing a name"},
        {"{'ph':'X','ts':1,'args':{'o':{'k':?},'l':[{},{}]}}", "Invalid value"},
        {"{'ph':'X','name':'cut sho", "is broken"},
        {"{'ph':'X','name':", "is broken"},
        {"{'ph':'X','ts':1,'args':{'a':1}", "is broken"},
        {"warning: low on {memory", "No event starts there"},
        {"{'ph':'X','ts':null,'dur':1}", "\"ts\" is missing"},
        {"{'ph':'X','ts':NaN,'dur':1}", "\"ts\" is missing"},
        {"{'ph':'X','ts':1,'dur':-nan}", "\"dur\" is no number"},
        {"{'name':'a','ts':1}", "no \"ph\""}};
    static const char *const surroundings[][2] = {
        {"[" FIRST ",\n", ",\n" SECOND "]"},
        {"\xef\xbb\xbf" FIRST "\n", "\n" SECOND "\n"},
        {"{'traceEvents':[" FIRST ",",
         "],'stackFrames':{'1':{'name':'f'}},'samples':[{'ts':1,'sf':1}]}"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        for (size_t k = 0; k < sizeof surroundings / sizeof *surroundings; k++) {
            char json[512];
            (void)snprintf(json, sizeof json, "%s%s%s", surroundings[k][0], cases[i][0],
                           surroundings[k][1]);
            write_json("bad", json);
            assert_one_loss("bad", strlen(surroundings[k][0]), k ? "left out" : cases[i][1]);
        }
    }
}

TEST(faults_elsewhere_cost_no_event) {
    write_json("header", "{'about':{'a':?},'traceEvents':[" FIRST "," SECOND "]}");
    assert_one_loss("header", 0, "broken at byte 14.");
    write_json("frame", "{'stackFrames':{'1':{'name':?},'2':{'name':'f'}},"
                        "'samples':[{'ts':1,'sf':2}],'traceEvents':[" FIRST "]}");
    assert_one_loss("frame", 20, "broken at byte 28.");
    lp_buffer json = {0};
    lp_put_chars(&json, "[" FIRST ",{'args':");
    lp_put_repeated(&json, "[", 100000);
    lp_put_chars(&json, "}," SECOND "]");
    write_json("deep", lp_buffer_chars(&json));
    assert_one_loss("deep", strlen("[" FIRST ","), "It nests more than 1000 deep.");
    lp_buffer_free(&json);
}

TEST(a_file_without_a_readable_event_gets_the_cause) {
    static const char *const cases[][2] = {
        {"[{'ph':'X' 'ts':1}]",
         "bad: no event can be read; its JSON is broken at byte 11: Missing"},
        {"[{'ph':'X'}]", "the first is at byte 1: Its \"ts\" is missing"},
        {"[1,2]", "at byte 1: No event starts there."},
        {"{'version':'1.0'}", "it has no trace events"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_json("bad", cases[i][0]);
        assert_contains(refusal_of("bad"), cases[i][1]);
    }
}

TEST(no_damage_does_harm) {
    static const char bytes[] = "{}[]\",:-.0159eEXBbCfP \\";
    lapse_trace_close(build_everything());
    shell(0, "lapse export everything.lapse --to chrome -o everything.json");
    lp_buffer json = read_bytes("everything.json");
    uint64_t seed = 1;
    const unsigned first = (unsigned)strcspn(lp_buffer_chars(&json), "[") + 1;
    lapse_trace *whole = open_trace("everything.json");
    uint64_t zones = lapse_trace_get_info(whole)->zones;
    lapse_trace_close(whole);
    for (int round = 0; round < 300; round++) {
        uint8_t *changed = &json.bytes[first + random_below(&seed, (unsigned)json.size - first)],
                before = *changed;
        *changed = (uint8_t)bytes[random_below(&seed, sizeof bytes)];
        write_bytes("changed", json.bytes, json.size);
        *changed = before;
        lapse_trace *trace = open_trace("changed");
        assert_rows(trace, "SELECT count(*) FROM warnings WHERE kind = 'damaged'", "0");
        assert_in_range(lapse_trace_get_info(trace)->zones, zones - 1, zones + 1);
        lapse_trace_close(trace);
    }
    lp_buffer_free(&json);
}

/* Several windows' worth of events, of which every `spoil_every`th is cut short. Returns where the
 * last of those starts. */
static size_t write_long_file(const char *filler, unsigned spoil_every) {
    lp_buffer json = {0};
    size_t spoilt_at = 0;
    uint64_t seed = 1;
    lp_put_chars(&json, "{'traceEvents':[");
    for (unsigned i = 1; i <= 12000; i++) {
        size_t start = json.size;
        lp_put_format(&json, "{'ph':'X','name':'z','ts':%u,'dur':1,'args':{'n':%u%s}}", 2 * i, i,
                      filler);
        if (i % spoil_every == 1) {
            json.size -= 1 + random_below(&seed, (unsigned)(json.size - start - 1));
            spoilt_at = start;
        }
        lp_put_chars(&json, ",\n");
    }
    lp_put_chars(&json, "]}");
    write_json("long", lp_buffer_chars(&json));
    lp_buffer_free(&json);
    return spoilt_at;
}

TEST(each_spoilt_event_of_a_long_file_is_counted) {
    static const char *const fillers[] = {"", ",'a':'},{},{','b':[{},{'name':1}]",
                                          ",'a':'C:\\dir','b':inf"};
    for (size_t i = 0; i < sizeof fillers / sizeof *fillers; i++) {
        write_long_file(fillers[i], 3);
        lapse_trace *trace = open_trace("long");
        assert_rows(trace, "SELECT count(*), sum(start_ns % 6000 = 4000) FROM zones", "8000|0");
        assert_rows(trace, "SELECT count(*), sum(count) FROM warnings", "21|4000");
        lapse_trace_close(trace);
    }
}

TEST(offsets_are_those_of_the_file_in_any_encoding) {
    char place[32];
    size_t offset = write_long_file(",'a':'\xe2\x82\xac\xf0\x9f\x99\x82'", 11000);
    char command[128];
    (void)snprintf(command, sizeof command,
                   "iconv -f UTF-8 -t UTF-16 -c long >wide; head -c %zu long | iconv -f UTF-8 -t "
                   "UTF-16 -c | wc -c",
                   offset);
    const size_t offsets[] = {offset, strtoul(shell(0, command), NULL, 10)};
    for (size_t i = 0; i < 2; i++) {
        lapse_trace *trace = open_trace(i ? "wide" : "long");
        (void)snprintf(place, sizeof place, "from byte %zu ", offsets[i]);
        assert_contains(rows(trace, "SELECT text FROM warnings"), place);
        assert_rows(trace, "SELECT count(*), sum(unicode(substr(text, -1)) = 0x1f642) FROM zones",
                    "11998|11998");
        lapse_trace_close(trace);
    }
}

TEST(no_temporary_folder_is_explained) {
    write_json("clean", CLEAN);
    setenv("TMPDIR", "nowhere", 1);
    assert_contains(refusal_of("clean"),
                    "temporary file in nowhere: No such file or directory; set TMPDIR");
    setenv("TMPDIR", "temporary", 1);
}
