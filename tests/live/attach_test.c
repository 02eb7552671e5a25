/* Attaching and detaching, and what each reader's trace then holds. */
#include "fixture.h"
#include "support/files.h"

static process reader;

static void end_both(void) {
    assert_int_equal(process_wait(&subject), 0);
    assert_int_equal(process_wait(&reader), 0);
    assert_contains(reader.error, "the program ended");
}

TEST(a_reader_gets_the_past_and_the_rest) {
    start_listening_subject("");
    order("zones 3 before");
    assert_int_equal(order("connected"), 0);
    start_reader(&reader, "");
    await_answer("connected", 1);
    order("zones 5 after");
    order("open 0 still open");
    end_both();
    expect(COUNTS, "after,5 | before,3 | still open,1");
    assert_int_equal(INFO("complete"), 1);
    expect_no_warnings();
}

TEST(the_reader_may_start_first) {
    int holder = reserve_port(&port);
    process_start(&reader, LAPSE_PROGRAM " record -o " TRACE " --connect localhost:%d", port);
    process_await(&reader, "waiting: nothing listens");
    char variable[64];
    snprintf(variable, sizeof variable, "LAPSE_LISTEN=%d", port);
    start_subject(variable);
    order("zones 2 early");
    await_answer("connected", 1);
    end_both();
    close(holder);
    assert_string_equal(subject.error, "");
    expect(COUNTS, "early,2");
}

TEST(a_reader_that_reaches_nobody_leaves_no_file) {
    int holder = reserve_port(&port);
    process_start(&reader, LAPSE_PROGRAM " record -o " TRACE " --connect %d", port);
    process_await(&reader, "waiting");
    kill(reader.pid, SIGINT);
    assert_int_equal(process_wait(&reader), 2);
    assert_contains(reader.error, "no program was reached");
    assert_false(file_exists(TRACE));
    close(holder);
}

static unsigned count_named(lapse_trace *trace, const char *name, unsigned depth, unsigned flags) {
    unsigned count = 0;
    lapse_zone_cursor *cursor = lapse_zones_open(trace, 0, INT64_MIN, INT64_MAX);
    for (const lapse_zone *zone; (zone = lapse_zones_next(cursor));)
        count += zone->depth == depth && zone->flags == flags &&
                 strcmp(lapse_trace_definition(trace, zone->site)->name, name) == 0;
    lapse_zones_close(cursor);
    return count;
}

/* The noise pushes the begins out of the ring. */
TEST(a_hundred_attaches_under_load_show_the_open_zones) {
    start_listening_subject("LAPSE_FLIGHT=64K");
    order("open 0 main loop");
    order("idler 0 hello");
    order("worker");
    order("worker");
    order("noise 256");
    unsigned items = 0;
    const int rounds = IS_SANITIZED ? 10 : 100;
    for (int round = 0; round < rounds; round++) {
        lp_session *session = attach_session(TRACE);
        lp_session_await(session, LP_SESSION_WAITING, PATIENCE_NS);
        lp_session_status status = lp_session_close(session);
        if (status.end != LP_END_FINISHED)
            fail_msg("round %d: %s", round, status.detail);
        lapse_trace *trace = open_trace(TRACE);
        assert_int_equal(count_named(trace, "main loop", 0, LAPSE_ZONE_UNFINISHED), 1);
        assert_int_equal(count_named(trace, "idle", 0, LAPSE_ZONE_UNFINISHED), 1);
        assert_int_equal(count_named(trace, "worker", 0, LAPSE_ZONE_UNFINISHED), 2);
        assert_int_equal(count_named(trace, "item", 0, 0) + count_named(trace, "item", 1, 0), 0);
        items += count_named(trace, "item", 2, 0);
        assert_true(lapse_trace_get_info(trace)->complete);
        assert_null(lapse_trace_warning(trace, 0));
        lapse_trace_close(trace);
    }
    assert_true(items > 0);
    await_answer("connections", rounds);
    await_answer("sockets", 1);
    assert_int_equal(process_wait(&subject), 0);
}

static bool idler_has_arrived(lapse_trace *trace) {
    lapse_trace_refresh(trace);
    return lapse_trace_count_events(trace, 0, LAPSE_EVENT_MESSAGE) &&
           count_named(trace, "idle", 0, LAPSE_ZONE_UNFINISHED);
}

TEST(what_an_idle_thread_said_arrives_by_itself) {
    start_listening_subject("");
    lp_session *session = attach_session(TRACE);
    assert_true(lp_session_await(session, LP_SESSION_WAITING, PATIENCE_NS).has_trace);
    lapse_trace *trace = open_trace(TRACE);
    order("idler 0 hello");
    wait_until(idler_has_arrived(trace));
    lapse_trace_close(trace);
    lp_session_close(session);
    assert_int_equal(process_wait(&subject), 0);
}

TEST(on_demand_it_records_only_while_attached) {
    start_listening_subject("LAPSE_ON_DEMAND=1");
    for (int round = 0; round < 2; round++) {
        await_answer("recording", 0);
        order("zones 7 unseen");
        start_reader(&reader, "");
        await_answer("connected", 1);
        order("zones 2 seen");
        detach_reader(&reader);
        expect(COUNTS, "seen,2");
    }
    assert_int_equal(process_wait(&subject), 0);
}

TEST(an_attach_may_resume_the_program) {
    start_subject("LAPSE_SUSPENDED=1");
    assert_int_equal(order("listen %u 0", LAPSE_LISTEN_RESUMES), 0);
    find_port();
    start_reader(&reader, "--suspended");
    await_answer("connected", 1);
    assert_int_equal(order("recording"), 0);
    detach_reader(&reader);
    start_reader(&reader, "");
    assert_int_equal(order("recording"), 1);
    detach_reader(&reader);
    assert_int_equal(order("recording"), 0);
    assert_int_equal(process_wait(&subject), 0);
}

TEST(a_program_may_wait_at_its_exit) {
    start_subject("");
    assert_int_equal(order("listen %u 0", LAPSE_LISTEN_WAIT_AT_EXIT), 0);
    find_port();
    order("zones 4 kept");
    process_tell(&subject, "exit\n");
    process_await(&subject, "waiting at exit");
    assert_string_equal(control("sites"), "kept,on,,,subject.c,7\n");
    control("snapshot copy.lapse");
    process_start(&reader, LAPSE_PROGRAM " record -o " TRACE " --connect %d", port);
    end_both();
    expect(COUNTS, "kept,4");
    expect_in("copy.lapse", COUNTS, "kept,4");
}

TEST(a_duration_ends_the_recording_and_not_the_program) {
    start_listening_subject("");
    order("zones 1 log line");
    start_reader(&reader, "--duration 20ms --status 'log*=off' --min-duration 'log*=1ms'");
    assert_int_equal(process_wait(&reader), 0);
    assert_int_equal(INFO("complete"), 1);
    assert_string_equal(control("sites"), "log line,off,1000000,,subject.c,7\n");
    assert_int_equal(process_wait(&subject), 0);
}

TEST(a_stalled_reader_loses_counted_zones_but_no_definitions) {
    start_listening_subject("LAPSE_FLIGHT=1M");
    start_reader(&reader, "");
    process_stop(&reader);
    order("noise 16000");
    order("zones 1 defined meanwhile");
    order("noise 1");
    kill(reader.pid, SIGCONT);
    detach_reader(&reader);
    long long lost = INFO("lost_zones");
    assert_true(lost > 0);
    assert_int_equal(INFO("zones") + lost, 16002);
    assert_int_equal(INFO("complete"), 1);
    assert_contains(reader.error, "zones were lost");
    expect("select count(*) from sites where name = 'defined meanwhile'", "1");
    assert_int_equal(process_wait(&subject), 0);
}

TEST(a_long_round_is_not_held_against_the_reader) {
    start_listening_subject("LAPSE_FLIGHT=1M " LAPSE_PROGRAM " record -qo whole.lapse --");
    start_reader(&reader, "");
    process_stop(&subject); /* its recorder */
    order("burst 30000");
    kill(subject.pid, SIGCONT);
    end_both();
    assert_int_equal(INFO("lost_zones"), 0);
    assert_int_equal(INFO("zones"), 30000);
}

TEST(a_reader_that_catches_up_gets_zones_again) {
    start_listening_subject("LAPSE_FLIGHT=1M");
    start_reader(&reader, "");
    order("open 0 across the gap");
    process_stop(&reader);
    order("noise 16000");
    kill(reader.pid, SIGCONT);
    wait_until(INFO("lost_zones"));
    order("zones 9 later");
    end_both();
    expect("select name, depth, count(*) from zones where name != 'noise' group by 1, 2",
           "across the gap,0,1 | later,1,9");
    assert_int_equal(INFO("zones") + INFO("lost_zones"), 16009);
}

TEST(a_reader_that_stays_stalled_is_dropped) {
    start_listening_subject(MANUAL " LAPSE_FLIGHT=1M");
    start_reader(&reader, "");
    process_stop(&reader);
    order("noise 16000");
    for (int tries = 0; order("connected"); tries++) {
        assert_true(tries < 100);
        order("pass 31000");
    }
    kill(reader.pid, SIGCONT);
    assert_int_equal(process_wait(&reader), 0);
    assert_contains(reader.error, "broke");
    assert_int_equal(INFO("complete"), 0);
    assert_int_equal(process_wait(&subject), 0);
}

TEST(neither_a_vanished_nor_a_stalled_reader_holds_up_the_exit) {
    start_listening_subject("");
    start_reader(&reader, "");
    kill(reader.pid, SIGKILL);
    process_wait(&reader);
    await_answer("connected", 0);
    start_reader(&reader, "");
    process_stop(&reader);
    order("zones 3 last");
    assert_int_equal(process_wait(&subject), 0);
    kill(reader.pid, SIGCONT);
    assert_int_equal(process_wait(&reader), 0);
    expect(COUNTS, "last,3");
}

TEST(a_crash_reaches_the_reader_and_writes_no_file) {
    start_listening_subject("");
    start_reader(&reader, "");
    order("zones 2 done");
    order("open 0 fatal");
    process_tell(&subject, "crash\n");
    assert_int_equal(process_wait(&subject), 128 + SIGABRT);
    assert_int_equal(process_wait(&reader), 0);
    expect(COUNTS, "done,2 | fatal,1");
    assert_int_equal(INFO("signal"), SIGABRT);
    assert_false(file_exists("snapshot-1.lapse"));
}

TEST(listening_can_stop_and_start_again) {
    start_subject("");
    assert_int_equal(order("listen 0 nonsense"), EINVAL);
    assert_int_equal(order("listen 0 127.0.0.1:65536"), EINVAL);
    assert_int_equal(order("listen 64 0"), EINVAL);
    assert_int_equal(order("listening"), 0);
    assert_int_equal(order("listen 0 localhost:0"), 0);
    assert_int_equal(order("listen 0 0"), EBUSY);
    find_port();
    start_reader(&reader, "");
    order("zones 2 first");
    order("stop");
    assert_int_equal(order("listening") + order("recording") + order("connected"), 0);
    assert_int_equal(process_wait(&reader), 0);
    assert_contains(reader.error, "stopped listening");
    expect(COUNTS, "first,2");

    assert_int_equal(order("listen 0 0"), 0);
    find_port();
    order("zones 3 second");
    start_reader(&reader, "");
    end_both();
    expect(COUNTS, "second,3");
}

TEST(children_leave_the_port_alone) {
    int holder = reserve_port(&port);
    char variable[64];
    snprintf(variable, sizeof variable, "LAPSE_LISTEN=%d", port);
    start_subject(variable);
    start_reader(&reader, "");
    assert_int_equal(order("sockets"), 2);
    assert_int_equal(order("fork"), 0);
    assert_int_equal(order("exec"), 0);
    expect_success("%s " SUBJECT " once", variable);
    assert_contains(ran.error, "Address already in use");
    order("zones 1 parent");
    end_both();
    close(holder);
    assert_string_equal(subject.error, "");
    expect(COUNTS, "parent,1");
}

/* Closing a descriptor that another thread uses is a race by the program's own choice. */
TEST(it_listens_on_after_the_program_closed_the_socket) {
    if (IS_SANITIZED)
        skip();
    start_listening_subject("");
    order("close");
    await_answer("sockets", 1);
    start_reader(&reader, "");
    end_both();
}

TEST(under_a_recorder_it_is_the_recorder_that_listens) {
    start_subject(LAPSE_PROGRAM " record -q -o whole.lapse --listen 0 --");
    find_port();
    assert_int_equal(order("connected"), 1);
    assert_int_equal(order("connections"), 1);
    await_answer("listening", 1);
    order("zones 2 parent");
    assert_int_equal(order("exec"), 0);
    start_reader(&reader, "");
    control("set-status parent=off");
    order("zones 2 parent");
    end_both();
    expect(COUNTS, "at once,1 | parent,2");
    expect_in("whole.lapse", COUNTS, "at once,1 | parent,2");
}

TEST(sources_can_be_embedded_after_recording) {
    write_file("subject.c", "int main(void) {}\n");
    expect_success(LAPSE_PROGRAM " record -o " TRACE " --embed-sources " SUBJECT " once");
    lapse_trace *trace = open_trace(TRACE);
    const lapse_definition *last =
        lapse_trace_definition(trace, lapse_trace_get_info(trace)->last_id);
    assert_string_equal(last->detail, "int main(void) {}\n");
    assert_int_equal(count_named(trace, "once", 0, 0), 1);
    lapse_trace_close(trace);
    expect_failure("ordinary file", LAPSE_PROGRAM " record -o /dev/null --embed-sources true");
}

TEST(mistakes_on_the_command_line_are_named) {
    const char *record_to = LAPSE_PROGRAM " record -o " TRACE;
    expect_failure("but only one", "%s --connect 0 -- true", record_to);
    expect_failure("is not an address", "%s --connect localhost:http", record_to);
    expect_failure("is not an address", "%s --connect '[::1'", record_to);
    expect_failure("start the program with LAPSE_POOL", "%s --connect 0 --pool 1M", record_to);
    expect_failure("do not go with --connect", "%s --connect 0 --mpi", record_to);
    expect_failure("--duration", "%s --connect 0 --duration 5", record_to);
    assert_false(file_exists(TRACE));
    assert_int_equal(process_run(&subject, "LAPSE_LISTEN=yes " SUBJECT " once"), 0);
    assert_contains(subject.error, "ignoring LAPSE_LISTEN=yes: expected PORT or HOST:PORT");
}
