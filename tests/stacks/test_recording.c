/* The stacks that a real program takes, wherever its trace goes. */
#include "support.h"

#include <signal.h>

#define MAY_CRASH "ASAN_OPTIONS=handle_segv=0 TSAN_OPTIONS=handle_segv=0 "
#define CUT "(stack cut short):0"
#define WHOLE "leaf:1001 < +inlined:2001 < outer:3001 < basics:* < main:* < _start:0"

static void check_basics(const char *path) {
    assert_like(zone_stack(path, "whole"), WHOLE);
    assert_string_equal(zone_stack(path, "two deep"), "leaf:1002 < +inlined:2001 < outer:3001");
    assert_string_equal(zone_stack(path, "none"), "");
    assert_string_equal(zone_stack(path, "noted"), "leaf:1006");
    assert_string_equal(event_stack(path, LAPSE_EVENT_ALLOCATE, 8),
                        "leaf:1007 < +inlined:2001 < outer:3001");
    assert_string_equal(event_stack(path, LAPSE_EVENT_FREE, 0), "leaf:1008");
    assert_string_equal(event_stack(path, LAPSE_EVENT_FREE_ALL, 0), "leaf:1009");
    assert_string_equal(message_stack(path, "plain"), "");
    assert_string_equal(message_stack(path, "suspended"), "absent");
}

TEST(the_recorder_stores_stacks_with_their_symbols) {
    RECORD("basics");
    check_basics("t.lapse");
    lapse_trace *trace = open_store("t.lapse", 0);
    assert_in_range(lapse_trace_get_info(trace)->last_stack, 10, 20); /* for 600 taken */
    const lapse_location *location = lapse_trace_location(trace, 1);
    assert_like(location->symbol->file, "*tests/stacks/programs/subject.c");
    assert_int_equal(lapse_trace_function(trace, location->symbol->function)->line, 1000);
    assert_string_equal(lapse_trace_definition(trace, location->module)->file, SUBJECT);
    assert_int_equal(lapse_trace_count_events(trace, 0, LAPSE_EVENT_MODULE), 2);
    assert_null(lapse_trace_warning(trace, 0));
    lapse_trace_close(trace);
    RUN(LAPSE_PROGRAM " cut t.lapse --from 1ns -o cut.lapse");
    check_basics("cut.lapse");
}

TEST(a_file_or_snapshot_that_the_program_wrote_is_symbolized_afterwards) {
    const char *ways[] = {"LAPSE_OUTPUT=t.lapse " SUBJECT " basics",
                          "LAPSE_FLIGHT=1M " SUBJECT " snapshot"};
    for (size_t i = 0; i < 2; i++) {
        RUN("%s", ways[i]);
        assert_like(zone_stack("t.lapse", "noted"), "stacks_subject+0x*:0");
        RUN(LAPSE_PROGRAM " symbolize t.lapse -f -o copy.lapse");
        check_basics("copy.lapse");
        assert_like(zone_stack("t.lapse", "noted"), "stacks_subject+0x*:0");
        RUN(LAPSE_PROGRAM " symbolize t.lapse");
        check_basics("t.lapse");
        RUN("cp t.lapse once && " LAPSE_PROGRAM " symbolize t.lapse && cmp once t.lapse");
        RUN(LAPSE_PROGRAM " info t.lapse --format json && rm t.lapse");
        assert_like(ran.output, "*\"complete\": true*\"warnings\": \\[]*");
    }
}

TEST(stacks_pass_through_libraries_odd_frames_and_signals) {
    RECORD("shapes");
    assert_like(message_stack("t.lapse", "sorting"), "say:* < compare:* < shapes:* < main:*");
    assert_like(message_stack("t.lapse", "realigned"),
                "say:* < realigned:* < large:* < shapes:* < main:*");
    assert_like(message_stack("t.lapse", "handler"), "say:* < on_signal:* < shapes:* < main:*");
    assert_like(message_stack("t.lapse", "thread"), "say:* < on_thread:* < *");
    int frames = 0;
    for (const char *at = message_stack("t.lapse", "deep"); (at = strstr(at, "recurse")); at++)
        frames++;
    assert_int_equal(frames, LAPSE_MAX_STACK_DEPTH - 1);
    assert_like(message_stack("t.lapse", "deep"), "recurse:* < " CUT);
    RECORD("context");
    assert_like(message_stack("t.lapse", "context"), "say:* < on_own_stack:*");
    RUN("SAY_EARLY=1 " LAPSE_PROGRAM " record -f -o t.lapse -- " SUBJECT);
    assert_like(message_stack("t.lapse", "early"), "say:* < before_main:*");
}

TEST(every_file_of_a_forking_program_is_symbolized) {
    RUN("mkdir runs && TSAN_OPTIONS=die_after_fork=0 LAPSE_OUTPUT=runs/t.lapse " SUBJECT " fork");
    RUN("cp -r runs folder && " LAPSE_PROGRAM " symbolize runs/t.lapse");
    RUN(LAPSE_PROGRAM " symbolize folder");
    const char *paths[] = {"runs/t.lapse", "folder"};
    for (size_t i = 0; i < 2; i++) {
        assert_like(message_stack(paths[i], "parent"), "say:* < forks:* < main:*");
        assert_like(message_stack(paths[i], "child"), "say:* < forks:* < main:*");
    }
}

static void expect_crash(const char *how, int number, const char *stack) {
    expect_exit(128 + number,
                MAY_CRASH LAPSE_PROGRAM " record -f -o t.lapse -- " SUBJECT " crash %s", how);
    assert_like(event_stack("t.lapse", LAPSE_EVENT_CRASH, ANY_SIZE), stack);
}

TEST(a_crash_has_its_stack) {
    expect_crash("write", SIGSEGV, "write_nowhere:101 < crash:* < main:* < _start:0");
    expect_crash("call", SIGSEGV, "(unknown):0 < crash:* < main:*");
    expect_crash("overflow", SIGSEGV, "overflow:* < overflow:* < overflow:* < " CUT);
    expect_crash("smash", SIGSEGV, "write_nowhere:101 < smash:* < 0x414141414141414* < " CUT);
    expect_crash("abort", SIGABRT, "*abort:* < crash:* < main:*");
}

TEST(info_shows_the_stack_of_a_crash_that_the_program_wrote) {
    process_run(&ran, MAY_CRASH "LAPSE_OUTPUT=t.lapse " SUBJECT " crash write");
    RUN(LAPSE_PROGRAM " info t.lapse");
    assert_like(ran.output, "*Stack at the crash\n  write_nowhere*crashes.c:101*\n  crash*");
    RUN(LAPSE_PROGRAM " symbolize t.lapse");
    assert_like(event_stack("t.lapse", LAPSE_EVENT_CRASH, 0), "write_nowhere:101 < crash:*");
    RUN(LAPSE_PROGRAM " info t.lapse --format json | jq -e '.complete == false'");
}

TEST(a_reader_that_attaches_late_gets_earlier_stacks_and_adds_symbols) {
    process program, recorder;
    process_start(&program, "LAPSE_LISTEN=0 " SUBJECT " wait");
    process_await(&program, "ready");
    long port = strtol(process_await(&program, "127.0.0.1:"), NULL, 10);
    process_start(&recorder, LAPSE_PROGRAM " record -o t.lapse --connect %ld", port);
    process_await(&recorder, "attached");
    process_tell(&program, "x");
    assert_int_equal(process_wait(&program), 0);
    assert_int_equal(process_wait(&recorder), 0);
    assert_like(message_stack("t.lapse", "before"), "say:* < keeps_saying:* < main:*");
    assert_string_equal(zone_stack("t.lapse", "noted"), "leaf:1006");
}

/* Has the program take a new stack once the server is up, and waits until that has its line. */
static void await_symbols_in_viewer(process *server, process *input) {
    char port[8], token[64];
    process_await(server, "Ctrl-C");
    assert_int_equal(
        sscanf(process_await(server, "http://127.0.0.1:"), "%7[0-9]/?token=%63s", port, token), 2);
    process_await(input, "ready");
    process_tell(input, "x");
    RUN("ask() { curl -sf --noproxy '*' -H 'Authorization: Bearer %s' \"$@\"; }; "
        "api=127.0.0.1:%s/api;"
        "until ask $api/trace > /dev/null && ask $api/sql?limit=9 --data-binary "
        "'select stack from zones' | grep -q 'subject.c:1006'; do sleep 0.05; done",
        token, port);
    kill(server->pid, SIGINT);
    assert_int_equal(process_wait(server), 0);
}

TEST(the_viewer_resolves_what_arrives_while_it_runs) {
    process program, server;
    process_start(&program, "LAPSE_OUTPUT=t.lapse " SUBJECT " wait");
    RUN("until [ -s t.lapse ]; do sleep 0.02; done");
    process_start(&server, LAPSE_PROGRAM " view t.lapse --no-browser");
    await_symbols_in_viewer(&server, &program);
    assert_int_equal(process_wait(&program), 0);

    process_start(&server, LAPSE_PROGRAM " view --no-browser -- " SUBJECT " wait");
    await_symbols_in_viewer(&server, &server);
}

TEST(a_file_that_is_being_written_or_is_damaged_is_left_alone) {
    process program;
    process_start(&program, "LAPSE_OUTPUT=t.lapse " SUBJECT " wait");
    process_await(&program, "ready");
    RUN("until " LAPSE_PROGRAM " messages t.lapse | grep -q before; do sleep 0.02; done");
    expect_exit(2, LAPSE_PROGRAM " symbolize t.lapse");
    assert_like(ran.error, "*t.lapse is still being recorded, and stays as it is*");
    assert_int_equal(process_wait(&program), 0);

    RUN("printf xxxx | dd of=t.lapse bs=1 seek=$(($(stat -c %%s t.lapse) - 60)) conv=notrunc");
    expect_exit(2, LAPSE_PROGRAM " symbolize t.lapse");
    assert_like(ran.error, "*t.lapse is damaged, and stays as it is*");
    RUN("ls -A");
    assert_string_equal(ran.output, "t.lapse\n");
}

#ifdef ALLOCATOR
TEST(stacks_can_be_taken_inside_malloc) {
    RUN(LAPSE_PROGRAM " record -o t.lapse -- " ALLOCATOR);
    assert_like(event_stack("t.lapse", LAPSE_EVENT_ALLOCATE, 1001), "before_main:*");
    assert_like(event_stack("t.lapse", LAPSE_EVENT_ALLOCATE, 1002), "wants_memory:* < main:*");
}
#endif
