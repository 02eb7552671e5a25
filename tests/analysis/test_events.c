/* lapse info, messages and plots. */
#include "analysis/answers.h"
#include "support/commands.h"
#include "text/text.h"

static void add_text(trace_builder *b, lapse_event event, const char *text) {
    event.text = lp_text_of(text);
    trace_builder_event(b, &event);
}

TEST(info_counts_and_describes) {
    trace_builder *b = trace_builder_create("t");
    lapse_id owner = trace_builder_process(b, "game", 42);
    lapse_id ui = trace_builder_thread(b, ""), talker = trace_builder_thread(b, "talker");
    add_event(b, LAPSE_EVENT_EXIT, trace_builder_thread(b, "silent"), 5, 0, 0);
    const char *const properties[][2] = {{"host", "box"}, {"about", "v1"}, {"clock", "tsc"}};
    for (size_t i = 0; i < 3; i++)
        ADD_DEFINITION(b, PROPERTY, .parent = owner, .name = properties[i][0],
                       .detail = properties[i][1], .file = "");
    lp_encoder_warn(trace_builder_encoder(b), "misnested", "A ended before B.", 2);
    trace_builder_begin(b, ui, trace_builder_site(b, "outer"), 0);
    add_named_zone(b, ui, "inner", 10, 20);
    add_text(b, (lapse_event){.type = LAPSE_EVENT_MESSAGE, .track = talker, .time = 30}, "hello");
    add_event(b, LAPSE_EVENT_SUSPEND, owner, 40, 0, 0);
    add_event(b, LAPSE_EVENT_RESUME, owner, 47, 0, 0);
    ADD_EVENT(b, STALL, ui, 60, .duration = 3);
    ADD_EVENT(b, GAP, ui, 70, .duration = 5, .number = 11, .size = 4);
    add_text(b, (lapse_event){80, 0, 11, 0xbad, .type = LAPSE_EVENT_CRASH, .track = ui},
             "outer\nf");
    trace_builder_close(b, true);

    ask("info t");
    assert_answer("", "zones threads processes frames messages samples lost_zones complete",
                  "1 2 1 0 1 0 11 true");
    assert_answer("", "program host clock processor about duration_ns",
                  "game box tsc null [v1] 80");
    assert_answer("", "unfinished_zones suspended_ns gaps stalled_ns lost_events", "1 7 1 3 4");
    assert_answer("tracks", "name zones", "main 1; talker 0");
    assert_answer("crashes", "signal signal_name thread address open_zones",
                  "11 SIGSEGV main 0xbad [outer,f]");
    assert_answer("warnings", "kind count", "crash 1; gap 1; misnested 2");
    assert_contains(printed_by("info t"), "ended by SIGSEGV on main, in outer > f.");
    assert_contains(printed_by("info t --format csv"), ",warnings\r\ngame,,box,");
}

TEST(lists_and_filters_messages) {
    trace_builder *b = trace_builder_create("t");
    lapse_id ui = trace_builder_thread(b, ""), loader = trace_builder_thread(b, "loader");
    lapse_event message = {
        .type = LAPSE_EVENT_MESSAGE, .flags = LAPSE_INFO, .track = ui, .time = 30};
    add_text(b, message, "ready");
    add_event(b, LAPSE_EVENT_INSTANT, ui, 40, trace_builder_site(b, "vsync"), 0);
    message = (lapse_event){10,
                            0,
                            0xff8000,
                            .type = LAPSE_EVENT_MESSAGE,
                            .flags = LAPSE_ERROR,
                            .track = loader,
                            .zone_site = trace_builder_site(b, "open")};
    add_text(b, message, "no file");
    trace_builder_close(b, true);

    ask("messages t");
    assert_answer("messages", "time_ns thread severity zone color text",
                  "10 loader error open #ff8000 no file; 30 main info null null ready");
    const char *const only_the_error[] = {"messages t -s warning", "messages t -t 'load*'",
                                          "messages t -c file", "messages t --to 29ns",
                                          "messages t -l 1"};
    for (size_t i = 0; i < 5; i++) {
        ask(only_the_error[i]);
        assert_answer("messages", "text", "no file");
    }
    ask("messages t --instants --from 30ns");
    assert_answer("messages", "severity text", "info ready; instant vsync");
}

TEST(summarises_typed_values) {
    trace_builder *b = trace_builder_create("t");
    lapse_event value = {.type = LAPSE_EVENT_VALUE, .track = trace_builder_thread(b, "")};
    const struct {
        const char *plot;
        uint32_t type;
        uint64_t number;
        const char *text;
    } points[] = {{"big", LAPSE_UINT64, UINT64_MAX, ""},
                  {"flag", LAPSE_BOOL, 1, ""},
                  {"level", LAPSE_STRING, 0, "cave"},
                  {"pair", LAPSE_INT8 | LAPSE_VALUE_IS_ARRAY, 0, "\x01\xfe"},
                  {"signed", LAPSE_INT32, (uint64_t)-7, ""},
                  {"signed", LAPSE_INT32, 3, ""}};
    for (size_t i = 0; i < sizeof points / sizeof *points; i++) {
        if (i == 0 || strcmp(points[i].plot, points[i - 1].plot) != 0)
            value.subject = trace_builder_define(b, LAPSE_DEFINES_PLOT, points[i].plot);
        value.time++;
        value.flags = points[i].type;
        value.number = points[i].number;
        add_text(b, value, points[i].text);
    }
    trace_builder_close(b, true);

    ask("plots t");
    assert_answer("plots", "name type last",
                  "big uint64 18446744073709551615; flag bool true; level string cave; "
                  "pair int8[] [1, -2]; signed int32 3");
    assert_answer("plots.2", "count min max", "1 null null");
    assert_answer("plots.4", "count min max mean", "2 -7 3 -2");
    ask("plots t --points --name signed");
    assert_answer("points", "time_ns value", "5 -7; 6 3");
}

TEST(large_values_keep_their_fractions) {
    trace_builder *b = trace_builder_create("t");
    lapse_id thread = trace_builder_thread(b, "");
    ADD_EVENT(b, VALUE, thread, 1, .subject = trace_builder_define(b, LAPSE_DEFINES_PLOT, "large"),
              .flags = LAPSE_DOUBLE, .number = lp_bits_of_double(1500000.95));
    trace_builder_close(b, true);
    assert_contains(expect_success(LAPSE_PROGRAM " plots t"), " 1500000.95");
}
