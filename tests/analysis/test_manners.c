/* What all the commands share: help, errors, and text that stays text. */
#include "analysis/answers.h"
#include "support/commands.h"
#include "text/text.h"

static const char *const answering[] = {"info",   "stats",    "frames", "locks",
                                        "memory", "messages", "plots",  "diff t"};
#define ANSWERING_COUNT (sizeof answering / sizeof *answering)

/* Gives everything that has a name or a text this one. */
static void write_trace_named(const char *name) {
    trace_builder *b = trace_builder_create("t");
    trace_builder_process(b, name, 1);
    lapse_id thread = trace_builder_thread(b, name), site = trace_builder_site(b, name);
    lapse_event event = {.track = thread, .zone_site = site, .text = lp_text_of(name)};
    const struct {
        lapse_event_type type;
        lapse_definition_kind subject;
    } kinds[] = {{LAPSE_EVENT_FRAME, LAPSE_DEFINES_FRAME_SET},
                 {LAPSE_EVENT_VALUE, LAPSE_DEFINES_PLOT},
                 {LAPSE_EVENT_LOCK_OBTAIN, LAPSE_DEFINES_LOCK},
                 {LAPSE_EVENT_ALLOCATE, LAPSE_DEFINES_MEMORY_POOL},
                 {LAPSE_EVENT_MESSAGE, LAPSE_DEFINES_PLOT}};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        event.type = kinds[i].type;
        event.subject = trace_builder_define(b, kinds[i].subject, name);
        event.flags = event.type == LAPSE_EVENT_VALUE ? LAPSE_STRING : 0;
        trace_builder_event(b, &event);
    }
    trace_builder_zone(b, thread, site, 0, 1500000);
    trace_builder_close(b, true);
}

TEST(every_command_has_help_with_examples) {
    char *page = strdup(printed_by("--help")), arguments[64], example[64];
    size_t commands = 0;
    for (char *line = strstr(page, "Commands:\n") + 10; *line == ' ';
         line = strchr(line, '\n') + 1) {
        int size = (int)strcspn(line + 2, " ");
        snprintf(arguments, sizeof arguments, "%.*s --help", size, line + 2);
        snprintf(example, sizeof example, "lapse %.*s", size, line + 2);
        assert_contains(strstr(printed_by(arguments), "\nExamples:\n"), example);
        commands++;
    }
    free(page);
    assert_true(commands > ANSWERING_COUNT);
    assert_contains(printed_by("help stats"), "--bottom-up");
    assert_contains(printed_by("--version"), "lapse 0.");
}

TEST(mistakes_get_one_helpful_line) {
    write_trace_named("zone");
    assert_refused("stast t", "did you mean 'stats'?");
    assert_refused("frame t", "did you mean 'frames'?");
    assert_refused("xyzzy", "see 'lapse --help'");
    assert_refused("stats t --fromat csv", "did you mean --format?");
    assert_refused("stats t --form=csv", "unknown option --form;");
    assert_refused("stats t -Z", "unknown option -Z");
    assert_refused("stats t --exact=yes", "--exact takes no value");
    assert_refused("stats t --limit", "--limit needs a value");
    assert_refused("stats t --limit many", "a whole number");
    assert_refused("stats t --format xml", "table, csv, json or markdown");
    assert_refused("stats t --from 3", "ns, us, ms, s");
    assert_refused("stats t --frames a:b", "FIRST:LAST");
    assert_refused("stats t --name 'a\\'", "* is any text");
    assert_refused("stats t --group colour", "name, text, value");
    assert_refused("stats t --percentiles 101", "from 0 to 100");
    assert_refused("stats t u", "unexpected argument 'u'");
    assert_refused("stats", "usage: lapse stats TRACE");
    assert_refused("stats t > /dev/full", "No space left on device");
}

TEST(a_bad_file_gets_one_line_from_every_command) {
    char arguments[64];
    for (size_t i = 0; i < ANSWERING_COUNT; i++) {
        snprintf(arguments, sizeof arguments, "%s t", answering[i]);
        assert_refused(arguments, "No such file");
    }
    fclose(fopen("t", "w"));
    assert_refused("stats t", "empty");
}

TEST(a_cut_file_is_read_and_reported) {
    trace_builder *b = trace_builder_create("t");
    add_named_zone(b, trace_builder_thread(b, ""), "kept", 0, 10);
    trace_builder_close(b, false);
    expect_success("%s stats t", LAPSE_PROGRAM);
    assert_contains(ran.output, "kept");
    assert_contains(ran.error, "t is incomplete");
}

TEST(a_warning_is_told_by_the_commands_that_it_affects) {
    static const struct {
        const char *command, *kinds;
    } cases[] = {{"stats t", "gap; misnested; new_kind"},
                 {"stats t --tree", "gap; misnested; new_kind"},
                 {"stats t --waiting", "gap; misnested; switches_lost; new_kind"},
                 {"frames t", "gap; misnested; frame_misuse; new_kind"},
                 {"imbalance t", "gap; misnested; new_kind"},
                 {"samples t", "gap; samples_lost; new_kind"},
                 {"locks t", "gap; new_kind"},
                 {"memory t", "gap; new_kind"},
                 {"messages t", "gap; new_kind"},
                 {"plots t", "gap; value_misuse; new_kind"},
                 {"diff t t", "gap; misnested; new_kind; gap; misnested; new_kind"},
                 {"query t 'SELECT count(*) FROM zones'", "gap; misnested; new_kind"},
                 {"query t 'SELECT number FROM frames'", "gap; frame_misuse; new_kind"}};
    static const char *const kinds[] = {"misnested",    "frame_misuse", "switches_lost",
                                        "samples_lost", "value_misuse", "new_kind"};
    trace_builder *b = trace_builder_create("t");
    lapse_id thread = trace_builder_thread(b, "");
    add_named_zone(b, thread, "kept", 0, 10);
    add_event(b, LAPSE_EVENT_GAP, thread, 20, 0, 7);
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        lp_encoder_warn(trace_builder_encoder(b), kinds[i], "Something was.", 1);
    trace_builder_close(b, true);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        expect_success("%s %s --format csv", LAPSE_PROGRAM, cases[i].command);
        assert_contains(ran.error, "lapse: t: gap: 7 zones and 0 other events were lost.\n");
        for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++)
            assert_int_equal(!strstr(ran.error, kinds[k]), !strstr(cases[i].kinds, kinds[k]));
        if (strstr(cases[i].command, "query"))
            continue;
        ask(cases[i].command);
        assert_answer("trace_warnings", "kind", cases[i].kinds);
    }
    assert_contains(printed_by("diff t t --format markdown"), "Warning about t: 7 zones");
}

TEST(misuse_is_told_wherever_it_changes_an_answer) {
    static const struct {
        const char *command;
        bool of_lock, of_memory;
    } cases[] = {{"locks t", true, false},
                 {"locks t --at 40ns", true, false},
                 {"frames t --explain 0", true, false},
                 {"query t 'SELECT count(*) FROM lock_holds'", true, false},
                 {"memory t", false, true},
                 {"query t 'SELECT sum(size) FROM allocations'", false, true},
                 {"query t 'SELECT count(*) FROM lock_events'", false, false},
                 {"stats t", false, false}};
    trace_builder *b = trace_builder_create("t");
    lapse_id thread = trace_builder_thread(b, "");
    lapse_id lock = trace_builder_define(b, LAPSE_DEFINES_LOCK, "queue");
    lapse_id pool = trace_builder_define(b, LAPSE_DEFINES_MEMORY_POOL, "heap");
    add_event(b, LAPSE_EVENT_LOCK_RELEASE, thread, 10, lock, 8);
    add_event(b, LAPSE_EVENT_ALLOCATE, thread, 20, pool, 8);
    add_event(b, LAPSE_EVENT_ALLOCATE, thread, 30, pool, 8);
    ADD_EVENT(b, FRAME, thread, 50, .subject = trace_builder_define(b, LAPSE_DEFINES_FRAME_SET, ""),
              .duration = 50);
    trace_builder_close(b, true);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        expect_success("%s %s --format csv", LAPSE_PROGRAM, cases[i].command);
        assert_int_equal(!!strstr(ran.error, "lock_release_without_obtain"), cases[i].of_lock);
        assert_int_equal(!!strstr(ran.error, "double_allocation"), cases[i].of_memory);
    }
    ask("frames t --explain 0");
    assert_answer("warnings", "kind count", "lock_release_without_obtain 1");
}

TEST(people_get_units_and_programs_nanoseconds) {
    write_trace_named("zone");
    assert_string_equal(printed_by("stats t"), "zone  count    total     self     mean  deviation  "
                                               "    min      p50      p99      max  where\n"
                                               "zone      1  1.50 ms  1.50 ms  1.50 ms       0 ns  "
                                               "1.50 ms  1.50 ms  1.50 ms  1.50 ms  test.c:1\n");
    assert_string_equal(printed_by("stats t --format csv"),
                        "name,count,total_ns,self_ns,mean_ns,deviation_ns,min_ns,p50_ns,p90_ns,"
                        "p99_ns,max_ns,discarded,discarded_ns,discarded_children_ns,unfinished,"
                        "function,file,line\r\n"
                        "zone,1,1500000,1500000,1500000,0,1500000,1500000,1500000,1500000,1500000,"
                        "0,0,0,0,,test.c,1\r\n");
}

TEST(names_come_back_and_are_no_formulas) {
    const char *const names[][2] = {{"f<A,B>", "\r\n\"f<A,B>\",1,"},
                                    {"say \"hi\"\nnow", "\r\n\"say \"\"hi\"\"\nnow\",1,"},
                                    {"=1+1", "\r\n'=1+1,1,"},
                                    {"naïve 日本", "\r\nnaïve 日本,1,"}};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        write_trace_named(names[i][0]);
        assert_contains(printed_by("stats t --format csv"), names[i][1]);
        ask("stats t");
        assert_answer("zones", "name", names[i][0]);
    }
}

TEST(no_control_character_gets_out) {
    write_trace_named("\033]0;x\a\xc2\x9b\xff<b>|");
    const char *const formats[] = {"table", "csv", "markdown", "json"};
    char arguments[64];
    for (size_t i = 0; i < ANSWERING_COUNT * 4; i++) {
        snprintf(arguments, sizeof arguments, "%s t --format %s", answering[i / 4], formats[i % 4]);
        const char *printed = printed_by(arguments);
        assert_null(strpbrk(printed, "\033\a\x9b\xff"));
        if (strcmp(arguments, "frames t --format csv") != 0)
            assert_contains(printed, "\\xff");
        assert_true(i % 4 != 2 || !strstr(printed, "<b>|"));
    }
    ask("stats t");
    assert_answer("zones", "name", "\033]0;x\a\xc2\x9b\\xff<b>|");
    assert_refused("stats t --thread other", "\\x1b]0;x\\x07\\u009b\\xff");
}

static const char *shown_on_terminal(terminal *screen, const char *environment) {
    terminal_open(screen, 80);
    expect_success("%s %s stats t > %s", environment, LAPSE_PROGRAM, screen->path);
    return terminal_close(screen);
}

TEST(a_terminal_gets_colour_and_rows_that_fit) {
    write_trace_named("a_rather_long_name_of_a_function_that_would_wrap_the_row");
    terminal screen;
    assert_contains(shown_on_terminal(&screen, "TERM=xterm NO_COLOR="), "\033[1mzone\033[0m");
    assert_null(strchr(shown_on_terminal(&screen, "TERM=dumb"), '\033'));
    const char *row = strchr(shown_on_terminal(&screen, "TERM=xterm NO_COLOR=1"), '\n') + 1;
    assert_contains(row, "a_rather_long_name_of_a_f...  ");
    assert_int_equal(strcspn(row, "\r"), 80);
    assert_contains(printed_by("stats t"), "would_wrap_the_row");
}

TEST(long_output_streams_and_a_closed_pipe_is_quiet) {
    trace_builder *b = trace_builder_create("t");
    lapse_event message = {.type = LAPSE_EVENT_MESSAGE,
                           .track = trace_builder_thread(b, ""),
                           .text = lp_text_of("one of many")};
    for (; message.time < 20000; message.time++)
        trace_builder_event(b, &message);
    trace_builder_close(b, true);
    size_t lines = 0;
    for (const char *at = printed_by("messages t"); *at; at++)
        lines += *at == '\n';
    assert_int_equal(lines, 20001);
    expect_success("bash -o pipefail -c '%s messages t | head -n 1'", LAPSE_PROGRAM);
    assert_string_equal(ran.error, "");
}
