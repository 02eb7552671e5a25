/* Changing a running program: by `lapse control` over the wire, and by a session on a command. */
#include "fixture.h"

#include <sys/stat.h>

#define CONTROL LAPSE_PROGRAM " control -c %d "

static const char *snapshot_counts(void) {
    control("snapshot -f " TRACE);
    return ask(TRACE, COUNTS);
}

TEST(suspend_and_resume) {
    start_listening_subject("");
    control("suspend");
    assert_contains(control("status"), ",false,true,");
    order("zones 5 missed");
    control("resume");
    assert_contains(control(""), ",true,false,");
    order("zones 2 kept");
    assert_string_equal(snapshot_counts(), "kept,2");
    assert_int_equal(order("connections"), 0);
    assert_int_equal(process_wait(&subject), 0);
}

static void *set_gravity(void *session) {
    lapse_error error;
    return lp_session_set_parameter(session, "gravity", 4, &error) == ETIMEDOUT ? session : NULL;
}

TEST(what_a_stopped_program_did_not_answer_never_takes_effect) {
    start_listening_subject("LAPSE_TOKEN=secret");
    order("parameters");
    lp_session *session = attach_session(TRACE);
    lp_session_await(session, LP_SESSION_WAITING, PATIENCE_NS);
    process_stop(&subject);
    process reader;
    process_start(&reader,
                  "LAPSE_TOKEN=secret " LAPSE_PROGRAM " record -o late.lapse -c %d --suspended",
                  port);
    pthread_t other;
    pthread_create(&other, NULL, set_gravity, session);
    lapse_error error;
    assert_int_equal(lp_session_set_suspended(session, true, &error), ETIMEDOUT);
    void *has_timed_out;
    pthread_join(other, &has_timed_out);
    assert_non_null(has_timed_out);
    assert_true(lp_session_get_status(session).stopped_ns > 4 * LP_SECOND);
    process_await(&reader, "does not answer");
    kill(reader.pid, SIGTERM);
    assert_int_equal(process_wait(&reader), 2);

    kill(subject.pid, SIGCONT);
    assert_int_equal(lp_session_set_parameter(session, "fog", 0, &error), 0);
    assert_int_equal(lp_session_get_status(session).stopped_ns, 0);
    assert_contains(control("status"), ",true,false,");
    assert_int_equal(order("gravity"), 10);
    lp_session_close(session);
    assert_int_equal(process_wait(&subject), 0);
}

TEST(statuses_and_thresholds) {
    start_listening_subject("");
    order("zones 1 log a");
    order("zones 1 spin");
    assert_string_equal(control("set-status 'log*=off'"), "log a,off,,,subject.c,7\n");
    control("set-min-duration spin=1h");
    order("zones 4 log b");
    order("zones 4 spin");
    assert_string_equal(control("sites"), "log a,off,,,subject.c,7\n"
                                          "log b,off,,,subject.c,7\n"
                                          "spin,on,3600000000000,,subject.c,7\n");
    assert_string_equal(snapshot_counts(), "log a,1 | spin,1");
    assert_string_equal(control("set-min-duration spin=default"), "spin,on,,,subject.c,7\n");
    control("set-status 'log b=on'");
    order("zones 2 log b");
    order("zones 2 spin");
    assert_string_equal(snapshot_counts(), "log a,1 | log b,2 | spin,3");
    assert_int_equal(process_wait(&subject), 0);
}

TEST(the_frame_rate_is_known_while_nothing_records) {
    start_listening_subject(MANUAL " LAPSE_ON_DEMAND=1");
    assert_contains(control("status"), ",false,false,,,0,");
    order("frames 20");
    assert_contains(control("status"), ",false,false,20000000,50,0,");
    order("pass 4000");
    assert_contains(control("status"), ",4000000000,0.25,");
    expect_failure("no flight recorder", CONTROL "snapshot " TRACE, port);
    assert_false(file_exists(TRACE));
    assert_int_equal(process_wait(&subject), 0);
}

TEST(parameters_call_back) {
    start_listening_subject("");
    order("parameters");
    assert_string_equal(control("parameters"), "gravity,integer,10\nfog,bool,1\nreset,trigger,0\n");
    control("set gravity=-9223372036854775808");
    process_await(&subject, "call 1: gravity is -9223372036854775808");
    assert_true(order("gravity") == INT64_MIN);
    control("set fog=off");
    control("press reset");
    control("press reset");
    process_await(&subject, "call 3: reset is 1");
    assert_contains(control("parameters"), "fog,bool,0");
    expect_failure("no parameter named 'wind'", CONTROL "set wind=1", port);
    expect_failure("not a trigger", CONTROL "press fog", port);
    control("snapshot " TRACE);
    expect("select count(*) from messages", "3");
    expect_failure("use -f", CONTROL "snapshot " TRACE, port);
    assert_int_equal(order("many-parameters 300"), 253);
    assert_int_equal(process_wait(&subject), 0);
}

TEST(parameters_start_no_thread_until_there_is_a_drain) {
    start_subject("");
    long threads = order("threads");
    order("parameters");
    assert_int_equal(order("threads"), threads);
    assert_int_equal(order("gravity"), 10);
    order("listen 0 0");
    find_port();
    control("set gravity=3");
    process_await(&subject, "gravity is 3");
    if (!IS_SANITIZED) /* their own threads would keep the process alive */
        process_tell(&subject, "leave\n");
    assert_int_equal(process_wait(&subject), 0);
}

TEST(mistakes_are_named) {
    int holder = reserve_port(&port);
    expect_failure("nothing listens", CONTROL "status", port);
    expect_failure("nothing listens", CONTROL "--wait 100ms status", port);
    expect_failure("did you mean suspend", CONTROL "suspnd", port);
    expect_failure("needs PATTERN=STATUS", CONTROL "set-status", port);
    expect_failure("force-on", CONTROL "set-status a=maybe", port);
    expect_failure("PATTERN=TIME", CONTROL "set-min-duration a=3", port);
    expect_failure("not a pattern", CONTROL "sites 'a\\'", port);
    expect_failure("whole number", CONTROL "set a=1.5", port);
    expect_failure("unexpected argument", CONTROL "resume now", port);
    close(holder);
}

/* A subject whose orders come through a pipe, under a session in this process. */
static lp_session *run_session(const char *variables, FILE **orders) {
    char command[1024];
    snprintf(command, sizeof command, "exec env %s " SUBJECT " <orders >answers", variables);
    char *program[] = {"sh", "-c", command, NULL};
    assert_int_equal(mkfifo("orders", 0600), 0);
    lp_os_file file = fresh_file(TRACE);
    lapse_error error;
    lp_session *session = lp_session_run(program, &file, &error);
    assert_non_null(session);
    assert_int_equal(lp_session_set_suspended(session, true, &error), ENOTCONN);
    *orders = fopen("orders", "we");
    setvbuf(*orders, NULL, _IONBF, 0);
    assert_true(lp_session_await(session, LP_SESSION_WAITING, PATIENCE_NS).has_trace);
    return session;
}

/* The subject defines them last, so all before is done. */
static void await_parameters(lp_session *session, size_t wanted) {
    for (size_t count = 0, waited = 0; count < wanted; waited++) {
        assert_true(waited < 60000);
        sleep_ms(1);
        free(lp_session_parameters(session, &count));
    }
}

TEST(a_command_is_controlled_in_the_same_way) {
    FILE *orders;
    lapse_error error;
    lp_session *session = run_session("LAPSE_FLIGHT=1M", &orders);
    assert_int_equal(lp_session_set_status(session, "a*", LP_EXACT_NAME, LAPSE_OFF, &error), 0);
    fputs("zones 2 a*\nzones 3 ab\nparameters\n", orders);
    await_parameters(session, 3);
    assert_int_equal(lp_session_set_parameter(session, "gravity", 4, &error), 0);
    size_t count;
    lp_live_parameter *parameters = lp_session_parameters(session, &count);
    assert_int_equal(parameters[0].value, 4);
    free(parameters);
    lp_os_file copy = fresh_file("copy.lapse");
    assert_int_equal(lp_session_snapshot(session, &copy, &error), 0);
    expect_in("copy.lapse", COUNTS, "ab,3");
    assert_int_equal(lp_session_set_suspended(session, true, &error), 0);
    assert_true(lp_session_get_status(session).is_suspended);
    fputs("zones 3 ab\n", orders);
    fclose(orders);
    lp_session_status status = lp_session_await(session, LP_SESSION_CONNECTED, PATIENCE_NS);
    assert_string_equal(status.detail, "the program exited with status 0");
    assert_int_equal(lp_session_set_suspended(session, false, &error), ENOTCONN);
    assert_int_equal(lp_session_close(session).totals.zones, 3);
    expect(COUNTS, "ab,3");
}

TEST(closing_a_session_ends_its_command) {
    FILE *orders;
    lapse_error error;
    lp_session *session = run_session("", &orders);
    lp_os_file copy = fresh_file("copy.lapse");
    assert_int_equal(lp_session_snapshot(session, &copy, &error), ENODATA);
    assert_false(file_exists("copy.lapse"));
    assert_contains(lp_session_close(session).detail, "signal 15");
    fclose(orders);
    assert_int_equal(INFO("complete"), 1);
}

TEST(a_command_that_gives_no_trace_says_why) {
    char *missing[] = {"./missing", NULL}, *plain[] = {"true", NULL};
    lapse_error error;
    lp_os_file file = fresh_file(TRACE);
    assert_null(lp_session_run(missing, &file, &error));
    assert_contains(error.text, "cannot run ./missing");
    file = fresh_file(TRACE);
    lp_session *session = lp_session_run(plain, &file, &error);
    assert_contains(lp_session_await(session, LP_SESSION_WAITING, PATIENCE_NS).detail,
                    "not instrumented");
    assert_false(lp_session_close(session).has_trace);
    assert_false(file_exists(TRACE));
}

/* Null unless the list is whole and in order. */
static void *list_many_sites(void *session) {
    lp_live_site *sites;
    size_t count;
    lapse_error error;
    bool is_right = lp_session_sites(session, &sites, &count, &error) == 0 && count == 20000;
    for (size_t i = 0; is_right && i < count; i++)
        is_right = strtoul(sites[i].name + strlen("site"), NULL, 10) == i;
    free(sites);
    return is_right ? session : NULL;
}

TEST(several_threads_list_sites_of_many_pages) {
    start_listening_subject("");
    order("sites 20000 site");
    lp_session *session = attach_session(TRACE);
    lp_session_await(session, LP_SESSION_WAITING, PATIENCE_NS);
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, list_many_sites, session);
    for (int i = 0; i < 3; i++) {
        void *result;
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
    assert_int_equal(lp_session_close(session).totals.zones, 20000);
    assert_int_equal(process_wait(&subject), 0);
}
