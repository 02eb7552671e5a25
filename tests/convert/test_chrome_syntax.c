/* Chrome JSON as people save it, and as it breaks. */
#include "support.h"

#include <stdlib.h>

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

static void every_wrapping_gives_the_same(void **state) {
    (void)state;
    static const char *const forms[] = {CLEAN,
                                        "\xef\xbb\xbf" CLEAN,
                                        "\r\n[\r\n" FIRST ",\r\n" SECOND "\r\n]\r\n",
                                        "[" FIRST "," SECOND,
                                        "[" FIRST "," SECOND ",\n",
                                        "[" FIRST "," SECOND ",\n]",
                                        "[" SECOND "," FIRST ",{}]",
                                        "[" FIRST "][" SECOND "]",
                                        FIRST "\n" SECOND "\n",
                                        "{'traceEvents':[" FIRST "," SECOND ",",
                                        "{'traceEvents':[" FIRST "," SECOND "]",
                                        "{'traceEvents':[" FIRST "," SECOND
                                        ",],'displayTimeUnit':'ns','name':'x'}",
                                        "{'other':{'traceEvents':[" SECOND "]},'args':[" SECOND
                                        "],'traceEvents':[" FIRST "," SECOND "],'z':[[]]}"};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        write_json("form", forms[i]);
        assert_reads_as_clean("form");
    }
}

static void gzip_and_utf16_give_the_same(void **state) {
    (void)state;
    static const char *const commands[] = {
        "gzip <clean", "(head -c 20 clean | gzip; tail -c +21 clean | gzip)",
        "iconv -f UTF-8 -t UTF-16 clean", "iconv -f UTF-8 -t UTF-16BE clean | gzip"};
    write_json("clean", CLEAN);
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        char command[128];
        (void)snprintf(command, sizeof command, "%s >saved", commands[i]);
        shell(0, command);
        assert_reads_as_clean("saved");
    }
}

static void a_file_cut_anywhere_gives_its_whole_events(void **state) {
    (void)state;
    write_json("whole", CLEAN);
    lp_buffer whole = read_file("whole");
    size_t first_end = strlen("[" FIRST), second_end = whole.size - 2;
    for (size_t size = 1; size <= whole.size; size++) {
        write_file("cut", whole.bytes, size);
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

static void cut_and_damaged_gzip_are_told_apart(void **state) {
    (void)state;
    write_json("clean", CLEAN);
    shell(0, "gzip <clean | head -c -8 >cut; (cat cut; printf 12345678) >damaged");
    lapse_trace *trace = open_trace("cut");
    assert_int_equal(lapse_trace_get_info(trace)->zones, 2);
    assert_false(lapse_trace_get_info(trace)->complete);
    lapse_trace_close(trace);
    assert_string_equal(refusal_of("damaged"), "damaged: its gzip data is damaged");
}

static void broken_json_gets_the_offset_and_the_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"[{'ph':'X' 'ts':1}]",
         "bad: broken JSON at byte 11: expected a comma or }, at `\"ts\":1}]`"},
        {"\xef\xbb\xbf[{'ts':NaN}]", "byte 10: unexpected text, such as NaN"},
        {"[{'ts':1,}]", "byte 9: expected a key in double quotes"},
        {"[{},,{}]", "byte 4: expected a value"},
        {"[{'args':[1,]}]", "byte 12: expected a value"},
        {"[{} {}]", "byte 4: expected a comma or ]"},
        {"[{'name':'a\nb'}]", "a line break or control character inside a string"},
        {"[" SECOND "] \033[0m",
         "byte 39: unexpected text, such as NaN, Infinity or a single quote, at `\\x1b[0m`"},
        {"{'version':'1.0'}", "it has no trace events"},
        {"[1,2]", "it has no trace events"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_json("bad", cases[i][0]);
        assert_contains(refusal_of("bad"), cases[i][1]);
    }
    lp_buffer json = {0};
    lp_put_chars(&json, "[");
    lp_put_repeated(&json, SECOND ",", 40000);
    lp_put_chars(&json, "?");
    write_json("bad", lp_buffer_chars(&json));
    assert_contains(refusal_of("bad"), "byte 1480001:");
    lp_buffer_clear(&json);
    lp_put_repeated(&json, "[", 100000);
    write_json("bad", lp_buffer_chars(&json));
    assert_contains(refusal_of("bad"), "byte 1000: it nests more than 1000 deep");
    lp_buffer_free(&json);
}

static void no_damage_does_harm(void **state) {
    (void)state;
    static const char bytes[] = "{}[]\",:-.0159eEXBbCfP \\";
    lapse_trace_close(build_everything());
    shell(0, "lapse export everything.lapse --to chrome -o everything.json");
    lp_buffer json = read_file("everything.json");
    uint64_t seed = 1;
    unsigned opened = 0;
    for (int round = 0; round < 300; round++) {
        uint8_t *changed = &json.bytes[random_below(&seed, (unsigned)json.size)], before = *changed;
        *changed = (uint8_t)bytes[random_below(&seed, sizeof bytes)];
        write_file("changed", json.bytes, json.size);
        lapse_error error;
        lapse_trace *trace = lapse_trace_open("changed", 0, &error);
        if (trace) {
            assert_rows(trace, "SELECT count(*) FROM warnings WHERE kind = 'damaged'", "0");
            lapse_trace_close(trace);
            opened++;
        } else {
            assert_contains(error.text, "changed: ");
            *changed = before;
        }
    }
    assert_in_range(opened, 50, 299);
    lp_buffer_free(&json);
}

/* Writes several pieces' worth of events, each followed by `filler`, with `oddity` after one. */
static size_t write_long_file(const char *filler, const char *oddity) {
    lp_buffer json = {0};
    size_t oddity_at = 0;
    lp_put_chars(&json, "{'traceEvents':[");
    for (unsigned i = 0; i < 40000; i++) {
        lp_put_format(&json, "%s{'ph':'X','name':'z','ts':%u,'dur':1,'args':{'n':%u%s}}",
                      i ? ",\n" : "", 2 * i, i, filler);
        if (!oddity_at && json.size > 1800000) {
            oddity_at = json.size;
            lp_put_chars(&json, oddity);
        }
    }
    lp_put_chars(&json, "]}");
    write_json("long", lp_buffer_chars(&json));
    lp_buffer_free(&json);
    return oddity_at;
}

static void what_looks_like_a_gap_between_events_misleads_no_thread(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", ""},
        {",'a':'},{},{},{},{},{},{},{},{},{'", ""},
        {",'a':[{},{},{},{},{},{},{},{},{},{}]", ""},
        {"", "],'other':[{'ph':'X','name':'no','ts':1,'dur':1},{}],'traceEvents':[{}"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_long_file(cases[i][0], cases[i][1]);
        lapse_trace *trace = open_trace("long");
        assert_rows(trace, "SELECT count(*), sum(start_ns / 2000) FROM zones", "40000|799980000");
        assert_rows(trace, "SELECT text FROM warnings", "");
        lapse_trace_close(trace);
    }
    char place[64];
    (void)snprintf(place, sizeof place, "at byte %zu:", write_long_file("", ",{'ts':NaN}") + 7);
    assert_contains(refusal_of("long"), place);
}

static void no_temporary_folder_is_explained(void **state) {
    (void)state;
    write_json("clean", CLEAN);
    setenv("TMPDIR", "nowhere", 1);
    assert_contains(refusal_of("clean"),
                    "temporary file in nowhere: No such file or directory; set TMPDIR");
    setenv("TMPDIR", "temporary", 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_wrapping_gives_the_same),
        cmocka_unit_test(gzip_and_utf16_give_the_same),
        cmocka_unit_test(a_file_cut_anywhere_gives_its_whole_events),
        cmocka_unit_test(cut_and_damaged_gzip_are_told_apart),
        cmocka_unit_test(broken_json_gets_the_offset_and_the_cause),
        cmocka_unit_test(no_damage_does_harm),
        cmocka_unit_test(what_looks_like_a_gap_between_events_misleads_no_thread),
        cmocka_unit_test(no_temporary_folder_is_explained)};
    return RUN_TESTS(tests);
}
