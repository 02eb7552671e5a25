/* easy_profiler's files, laid out here byte by byte apart from the code under test. */
#include "support.h"

#define VERSION(major, minor, patch) ((major) << 24 | (minor) << 16 | (patch))

static void put(lp_buffer *out, uint64_t number, unsigned width) {
    for (unsigned i = 0; i < width; i++)
        lp_put_bytes(out, &(uint8_t){(uint8_t)(number >> 8 * i)}, 1);
}

static void put_string(lp_buffer *out, const char *text) {
    lp_put_bytes(out, text, strlen(text) + 1);
}

static void put_descriptor(lp_buffer *out, unsigned id, unsigned type, const char *name) {
    put(out, 16 + strlen(name) + 1 + sizeof "a.cpp", 2);
    put(out, id, 4);
    put(out, 10 + id, 4);
    put(out, 0xff336699, 4);
    put(out, type, 1);
    put(out, 1, 1);
    put(out, strlen(name) + 1, 2);
    put_string(out, name);
    put_string(out, "a.cpp");
}

/* The clock has two ticks a nanosecond, and has run for a month. */
static void put_record_start(lp_buffer *out, size_t size, unsigned id, uint64_t begin,
                             uint64_t end) {
    put(out, size, 2);
    put(out, 5000000000000000 + 2 * begin, 8);
    put(out, 5000000000000000 + 2 * end, 8);
    put(out, id, 4);
}

static void put_block(lp_buffer *out, unsigned id, uint64_t begin, uint64_t end, const char *name) {
    put_record_start(out, 21 + strlen(name), id, begin, end);
    put_string(out, name);
}

static void put_value(lp_buffer *out, unsigned type, bool is_array, const void *data, size_t size) {
    put_record_start(out, 34 + size, 4, 60, 60);
    put(out, 0, 2);
    put(out, size, 2);
    put(out, type, 1);
    put(out, is_array, 1);
    put(out, 0xabc, 8);
    lp_put_bytes(out, data, size);
}

static void put_header(lp_buffer *out, unsigned version, unsigned id_width) {
    lp_put_chars(out, "ysaE");
    put(out, version, 4);
    put(out, 42, version > VERSION(1, 0, 0) ? id_width : 0);
    put(out, 2000000000, 8);
    put(out, 5000000000000000, 8);
    put(out, 5000000000001000, 8);
    if (version >= VERSION(2, 0, 0)) {
        put(out, UINT64_MAX, 8); /* sizes that must not be believed */
        put(out, UINT64_MAX, 8);
        put(out, 11, 4);
        put(out, 5, 4);
    } else {
        put(out, 8, 4);
        put(out, UINT64_MAX, 8);
        put(out, 5, 4);
        put(out, UINT64_MAX, 8);
    }
    if (version >= VERSION(2, 1, 0)) {
        put(out, 2, 4);
        put(out, 1, 4);
    }
}

static lp_buffer make_file(unsigned version) {
    lp_buffer file = {0}, *out = &file;
    unsigned id_width = version >= VERSION(1, 3, 0) ? 8 : 4;
    bool has_values = version >= VERSION(2, 0, 0);
    put_header(out, version, id_width);
    put_descriptor(out, 0, 1, "frame");
    put(out, 0, 2);
    put_descriptor(out, 2, 1, "a.cpp:12");
    put_descriptor(out, 3, 0, "tick");
    put_descriptor(out, 4, 2, "value");

    put(out, 7, id_width);
    put(out, 5, 2);
    put_string(out, "Main");
    put(out, 1, 4);
    put_record_start(out, 16 + id_width + sizeof "kworker", 9, 1, 2);
    put(out, 0, id_width - 4);
    put_string(out, "kworker");
    put(out, has_values ? 9 : 6, 4);
    put_block(out, 2, 10, 20, "even");
    put_block(out, 3, 25, 25, "");
    put_block(out, 0, 0, 50, "");
    if (has_values) {
        put_value(out, 4, false, &(int16_t){-2}, 2);
        put_value(out, 10, true, (const float[]){0.1F, 2}, 8);
        put_value(out, 12, true, "on", 3);
    }
    put_block(out, 2, 50, 90, "odd");
    put_block(out, 0, 50, 90, "");
    put_block(out, 2, 80, 95, "stored");

    put(out, 8, id_width);
    put(out, 0, 2);
    put(out, 0, 4);
    put(out, 1, 4);
    put_block(out, 0, 5, 15, "");
    if (version >= VERSION(2, 1, 0)) {
        lp_put_chars(out, "ysaE");
        put(out, 12 + sizeof "look", 2);
        put(out, 2500000000000030, 8);
        put(out, 0xff0000ff, 4);
        put_string(out, "look");
        lp_put_chars(out, "ysaE");
    }
    return file;
}

static const char *switches_of(lapse_trace *trace) {
    static char text[1024];
    static const char *const types[] = {"begin", "out", "in", "lost", "end"};
    char *at = text;
    *at = '\0';
    lapse_event_cursor *cursor =
        lapse_events_open(trace, LAPSE_FAMILY_SWITCHES, 0, INT64_MIN, INT64_MAX);
    for (const lapse_event *event; (event = lapse_events_next(cursor)); at += sprintf(at, "; ")) {
        const lapse_definition *track = lapse_trace_definition(trace, event->track);
        at +=
            sprintf(at, "%s %d", types[event->type - LAPSE_EVENT_SWITCHES_BEGIN], (int)event->time);
        if (track->kind == LAPSE_DEFINES_THREAD)
            at += sprintf(at, " %d", (int)track->number);
        if (event->flags & LAPSE_SWITCH_HAS_NEXT)
            at += sprintf(at, " to %d/%d %.*s", (int)event->number, (int)event->size,
                          (int)event->text.size, event->text.size ? event->text.bytes : "");
    }
    lapse_events_close(cursor);
    return text;
}

TEST(every_version_is_read) {
    static const unsigned versions[] = {VERSION(1, 0, 0), VERSION(1, 0, 1), VERSION(1, 2, 0),
                                        VERSION(1, 3, 0), VERSION(2, 0, 1), VERSION(2, 1, 0)};
    for (size_t i = 0; i < sizeof versions / sizeof *versions; i++) {
        lp_buffer file = make_file(versions[i]);
        write_bytes("a.prof", file.bytes, file.size);
        lp_buffer_free(&file);
        lapse_trace *trace = open_trace("a.prof");
        assert_rows(
            trace,
            "SELECT thread, site_name, line, start_ns, end_ns, depth FROM zones ORDER BY 4, 6",
            "Main|frame|10|0|50|0; 8|frame|10|5|15|0; Main|even|12|10|20|1; "
            "Main|frame|10|50|90|0; Main|odd|12|50|90|1; Main|stored|12|80|95|0");
        assert_rows(trace, "SELECT DISTINCT file, color FROM sites", "a.cpp|3368601");
        assert_rows(trace, "SELECT number, start_ns, end_ns FROM frames", "0|0|50; 1|50|90");
        assert_rows(trace, "SELECT name, time_ns, zone FROM instants", "tick|25|frame");
        assert_rows(trace, "SELECT pid FROM processes", i ? "42" : "0");
        assert_rows(trace, "SELECT type, value FROM plot_points",
                    i >= 4 ? "int16|-2; float[]|[0.1, 2]; string|on" : "");
        assert_rows(trace, "SELECT time_ns, text, color FROM messages",
                    i == 5 ? "30|look|255" : "");
        assert_rows(trace, "SELECT kind, count FROM warnings ORDER BY 1", "overlapping|1");
        assert_string_equal(switches_of(trace), "begin 0; out 1 7 to 9/0 kworker; in 2 7; ");
        assert_true(lapse_trace_get_info(trace)->complete);
        lapse_trace_close(trace);
    }
}

TEST(ticks_need_not_divide_a_nanosecond) {
    lp_buffer file = make_file(VERSION(2, 1, 0));
    lp_write_fixed(file.bytes + 16, 2445190, 8); /* the clock rate */
    write_bytes("a.prof", file.bytes, file.size);
    lp_buffer_free(&file);
    lapse_trace *trace = open_trace("a.prof");
    assert_rows(trace, "SELECT duration_ns / 10 FROM zones WHERE site_name = 'odd'", "3271");
    lapse_trace_close(trace);
}

TEST(a_file_cut_anywhere_gives_what_is_whole) {
    lp_buffer file = make_file(VERSION(2, 1, 0));
    uint64_t zones = 0;
    for (size_t size = 4; size < file.size; size += 3) {
        write_bytes("cut.prof", file.bytes, size);
        lapse_error error;
        lapse_trace *trace = lapse_trace_open("cut.prof", 0, &error);
        if (!trace) {
            assert_int_equal(zones, 0);
            assert_contains(error.text, "an easy_profiler file that ends");
            continue;
        }
        assert_false(lapse_trace_get_info(trace)->complete);
        assert_in_range(lapse_trace_get_info(trace)->zones, zones, zones + 1);
        zones = lapse_trace_get_info(trace)->zones;
        lapse_trace_close(trace);
    }
    assert_int_equal(zones, 6);
    lp_buffer_free(&file);
}

TEST(no_damage_does_harm) {
    lp_buffer file = make_file(VERSION(2, 1, 0));
    for (size_t at = 4; at < file.size; at++) {
        file.bytes[at] ^= 0xff;
        write_bytes("changed.prof", file.bytes, file.size);
        file.bytes[at] ^= 0xff;
        lapse_error error;
        lapse_trace *trace = lapse_trace_open("changed.prof", 0, &error);
        if (trace) {
            assert_in_range(lapse_trace_get_info(trace)->zones, 0, 10);
            lapse_trace_close(trace);
        } else {
            assert_contains(error.text, at == 7 ? "easy_profiler 253.1.0" : "changed.prof: ");
        }
    }
    lp_buffer_free(&file);
}

static uint64_t take(lp_input *input, unsigned width) {
    lp_input bytes = lp_get_bytes(input, width);
    uint64_t number = 0;
    assert_false(input->failed);
    while (width-- > 0)
        number = number << 8 | bytes.at[width];
    return number;
}

/* What easy_profiler's own reader insists on. */
static void assert_old_viewer_accepts(const char *path) {
    lp_buffer file = read_bytes(path);
    lp_input in = lp_input_of(file.bytes, file.size);
    assert_int_equal(take(&in, 4), 0x45617379);
    assert_int_equal(take(&in, 4), VERSION(2, 1, 0));
    take(&in, 8);
    assert_int_equal(take(&in, 8), 0);
    uint64_t begin = take(&in, 8), end = take(&in, 8), record_bytes = take(&in, 8);
    uint64_t descriptor_bytes = take(&in, 8), records = take(&in, 4), descriptors = take(&in, 4);
    uint64_t threads = take(&in, 4);
    assert_true(record_bytes && descriptor_bytes && records && descriptors && threads);
    assert_int_equal(take(&in, 4), 0);
    for (uint64_t id = 0; id < descriptors; id++) {
        lp_input body = lp_get_bytes(&in, take(&in, 2));
        descriptor_bytes -= body.left;
        assert_int_equal(body.at[body.left - 1], 0);
        assert_int_equal(body.at[15 + body.at[14]], 0);
        assert_int_equal(take(&body, 4), id);
    }
    while (threads--) {
        take(&in, 8);
        lp_get_bytes(&in, take(&in, 2));
        for (uint64_t left = take(&in, 4); left > 0; left--, records--) {
            lp_input body = lp_get_bytes(&in, take(&in, 2));
            record_bytes -= body.left;
            assert_true(body.left > 24 && body.at[body.left - 1] == 0);
        }
        for (uint64_t left = take(&in, 4), last_end = begin; left > 0; left--, records--) {
            lp_input body = lp_get_bytes(&in, take(&in, 2));
            record_bytes -= body.left;
            uint64_t record_begin = take(&body, 8), record_end = take(&body, 8);
            assert_in_range(record_end, LP_MAX(last_end, record_begin), end);
            assert_in_range(take(&body, 4), 0, descriptors - 1);
            last_end = record_end;
        }
    }
    assert_int_equal(take(&in, 4), 0x45617379);
    assert_true(!in.left && !records && !record_bytes && !descriptor_bytes);
    lp_buffer_free(&file);
}

TEST(an_export_comes_back) {
    lapse_trace *original = build_everything();
    shell(0, "lapse export everything.lapse --to prof -o everything.prof");
    assert_old_viewer_accepts("everything.prof");
    lapse_trace *back = open_trace("everything.prof");
    assert_same_rows(original, back,
                     "SELECT name, file, line, start_ns, end_ns, depth FROM zones ORDER BY 4, 6");
    assert_same_rows(original, back, "SELECT name, time_ns, type, value, thread FROM plot_points");
    assert_rows(back, "SELECT name, time_ns FROM instants", "hello|150; late|500; tick|510");
    assert_rows(back, "SELECT count(*) FROM frames", "3");
    lapse_trace_close(original);
    lapse_trace_close(back);
}

TEST(an_export_keeps_within_the_old_limits) {
    trace_builder *builder = trace_builder_create("deep.lapse");
    lapse_id thread = trace_builder_thread(builder, "");
    for (int time = 0; time < 300; time++)
        trace_builder_begin(builder, thread, trace_builder_site(builder, "down"), time);
    trace_builder_close(builder, true);
    assert_contains(shell(0, "lapse export deep.lapse --to prof -o deep.prof"),
                    "more than 253 deep were left out");
    assert_old_viewer_accepts("deep.prof");
    assert_string_equal(
        shell(0, "lapse query deep.prof 'SELECT thread, count(*) n FROM zones' --format csv"),
        "thread,n\r\nMain,253\r\n");

    trace_builder_close(trace_builder_create("empty.lapse"), true);
    assert_contains(shell(2, "lapse export empty.lapse --to prof -o empty.prof"),
                    "cannot be empty");
    shell(0, "! ls | grep empty.prof");
}

static const char *import_with_log(int status, const char *log) {
    lp_buffer file = make_file(VERSION(2, 1, 0));
    write_bytes("a.prof", file.bytes, file.size);
    lp_buffer_free(&file);
    write_file("switches.log", log);
    return shell(status, "lapse import a.prof --switch-log switches.log -fo a.lapse");
}

static void assert_switches(const char *path, const char *expected) {
    lapse_trace *trace = open_trace(path);
    assert_string_equal(switches_of(trace), expected);
    lapse_trace_close(trace);
}

TEST(a_switch_log_is_read_however_it_was_saved) {
    static const char *const logs[] = {
        "4000000000000000 7 3 early 3\n5000000000000020 7 31 Web Content 30\n"
        "5000000000000040 31 7 game 42\n5000000000000060 7 0  0\n5000000000000100 0 7 game 42\n",
        "\xef\xbb\xbf"
        "5000000000000040\t31\t7\tgame\t42 \r\n\r\n  5000000000000020  7 31 Web Content 30\r\n"
        "5000000000000100 0 7 game 42\r5000000000000060 7 0 0\r\n4000000000000000 7 3 early 3"};
    for (size_t i = 0; i < sizeof logs / sizeof *logs; i++) {
        assert_null(strstr(import_with_log(0, logs[i]), "switch"));
        assert_switches("a.lapse", "begin 0; out 10 7 to 31/30 Web Content; in 20 7; "
                                   "out 30 7 to 0/0 ; in 50 7; end 51; ");
    }
    shell(0, "lapse export a.lapse --to prof -o again.prof");
    assert_old_viewer_accepts("again.prof");
    assert_switches("again.prof",
                    "begin 0; out 10 7 to 31/0 Web Content; in 20 7; out 30 7; in 50 7; ");
}

TEST(a_wrong_switch_log_is_explained) {
    assert_contains(import_with_log(0, "5000000000000020 7 3 x 3\r\n\r\nWARNING: skipped probes\n"
                                       "99999999999999999999 7 3 x 3\n5000000000000040 3 7\n"),
                    "from line 3 on. Each should be TICKS PREVIOUS_THREAD NEXT_THREAD NEXT_NAME "
                    "NEXT_PROCESS. (3)");
    assert_contains(import_with_log(0, "12 7 3 x 3\n"), "Is it from another run?");
    assert_contains(import_with_log(2, "hello\n"), "the context switch log has no switches");
    assert_contains(shell(2, "lapse import a.prof --switch-log none.log -o b.lapse"), "none.log: ");
    assert_contains(shell(2, "lapse import a.lapse --switch-log switches.log -o b.lapse"),
                    "only with a .prof file");
    assert_contains(shell(2, "lapse export a.lapse --to prof -o ns.prof && "
                             "lapse import ns.prof --switch-log switches.log -o b.lapse"),
                    "without its clock rate");
}
