/* lapse record --pid and lapse view --pid, as a user who is not root. */
#include "outside.h"

#include <signal.h>
#include <unistd.h>

#define SPINNERS                                                                  \
    "select distinct function from samples where function in ('from_the_start', " \
    "'in_later_thread', 'in_child') order by 1"

static process subject, recorder;

static void start_subject(const char *command) {
    if (!has_perf)
        skip();
    unlink("t.lapse");
    process_start(&subject, CONFINE " env %s", command);
    process_await(&subject, "ready\n");
}

static void attach(const char *options) {
    process_start(&recorder, CONFINE " ./lapse record -fo t.lapse --pid %d %s", subject.pid,
                  options);
    process_await(&recorder, "attached to ");
}

static void detach(void) {
    kill(recorder.pid, SIGINT);
    assert_int_equal(process_wait(&recorder), 0);
    assert_contains(recorder.error, "lapse: detached\n");
}

static void await_rows(const char *sql, const char *expected) {
    for (int tries = 0; tries < 1200 && strcmp(rows(sql), expected) != 0; tries++)
        sleep_ms(50);
    assert_string_equal(rows(sql), expected);
}

static void follow_threads_and_children(void) {
    process_tell(&subject, "thread\nchild\n");
    await_rows(SPINNERS, "\nfrom_the_start\nin_child\nin_later_thread\n");
}

static int perf_events_in_subject(void) {
    process_run(&last, "sh -c 'ls -l /proc/%d/fd | grep -c perf_event'", subject.pid);
    return (int)strtol(last.output, NULL, 10);
}

TEST(present_and_later_threads_and_children_are_sampled) {
    start_subject("./running");
    attach("");
    assert_contains(recorder.error, "attached to running (process ");
    follow_threads_and_children();
    detach();
    assert_string_equal(rows("select distinct thread from samples where function = "
                             "'in_later_thread' and stack like '%spin%'"),
                        "\nlater\n");
    assert_string_equal(rows("select kind from warnings"), "\n");
    assert_int_equal(process_wait(&subject), 0);
}

TEST(a_thread_that_never_wakes_is_blocked_throughout) {
    start_subject("./running");
    assert_false(process_run(&last,
                             "sh -c 'until grep -qs \"(sleeper) S\" /proc/%d/task/*/stat; do sleep "
                             "0.01; done'",
                             subject.pid));
    attach("--duration 200ms");
    assert_int_equal(process_wait(&recorder), 0);
    assert_string_equal(rows("select reason, sum(duration_ns) > 150000000 from switches where "
                             "thread = 'sleeper' group by 1"),
                        "\nblocked,1\n");
    assert_int_equal(process_wait(&subject), 0);
}

TEST(the_children_that_a_script_has_already_are_sampled) {
    start_subject("sh -c './running; exit 7'");
    attach("--cpu-samples --sample-rate 500 --sample-unwind fp");
    await_rows(SPINNERS, "\nfrom_the_start\n");
    assert_int_equal(process_wait(&subject), 7);
    assert_int_equal(process_wait(&recorder), 0);
    assert_contains(recorder.error, "lapse: the program ended\n");
    assert_string_equal(rows("select distinct weight_ns from samples"), "\n2000000\n");
}

TEST(a_program_that_listens_gives_its_zones_and_is_left_as_it_was) {
    start_subject("LAPSE_LISTEN=0 ./listening");
    attach("");
    follow_threads_and_children();
    assert_in_range(perf_events_in_subject(), 1, 100000);
    detach();
    assert_int_equal(perf_events_in_subject(), 0);
    assert_string_equal(rows("select distinct zone from samples where function = "
                             "'in_later_thread' and zone is not null"),
                        "\nin_later_thread\n");

    attach("");
    kill(recorder.pid, SIGKILL);
    process_wait(&recorder);
    for (int tries = 0; tries < 1200 && perf_events_in_subject(); tries++)
        sleep_ms(50);
    assert_int_equal(perf_events_in_subject(), 0);
    assert_int_equal(process_wait(&subject), 0);
}

TEST(a_program_that_samples_itself_goes_on_doing_so) {
    start_subject("LAPSE_LISTEN=0 LAPSE_CPU_SAMPLES=1 LAPSE_SAMPLE_RATE=250 ./listening");
    int port = (int)strtol(process_await(&subject, "listening on 127.0.0.1:"), NULL, 10);
    attach("--sample-rate 2000");
    await_rows("select min(weight_ns) from samples", "\n500000\n");
    detach();
    process_start(&recorder, CONFINE " ./lapse record -fo t.lapse --connect %d", port);
    process_await(&recorder, "attached to ");
    await_rows("select weight_ns from samples order by time_ns desc limit 1", "\n4000000\n");
    detach();
    assert_int_equal(process_wait(&subject), 0);
}

TEST(a_program_that_does_not_admit_the_reader_is_sampled_from_outside) {
    start_subject("LAPSE_LISTEN=0 ./listening");
    process_await(&subject, "listening on ");
    process_stop(&subject);
    attach("");
    assert_contains(recorder.error, "are not recorded: it is stopped");
    kill(subject.pid, SIGCONT);
    await_rows(SPINNERS, "\nfrom_the_start\n");
    detach();
    assert_string_equal(rows("select count(*) from zones"), "\n0\n");
    assert_int_equal(process_wait(&subject), 0);
}

TEST(the_viewer_detaches_too) {
    start_subject("./running");
    process_start(&recorder, CONFINE " ./lapse view --no-browser -fo t.lapse --pid %d",
                  subject.pid);
    process_await(&recorder, "connected to process ");
    await_rows(SPINNERS, "\nfrom_the_start\n");
    kill(recorder.pid, SIGINT);
    assert_int_equal(process_wait(&recorder), 0);
    assert_int_equal(process_wait(&subject), 0);
}

static void assert_refused(const char *confinement, long pid, const char *options,
                           const char *reason) {
    static const char *const commands[] = {"record", "view --no-browser"};
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(process_run(&last, CONFINE " %s ./lapse %s -o t.lapse --pid %ld %s",
                                     confinement, commands[i], pid, options),
                         2);
        assert_contains(last.error, reason);
        assert_false(file_exists("t.lapse"));
    }
}

TEST(refusals_name_their_cause) {
    start_subject("./running");
    assert_refused("--no-perf", subject.pid, "", "because perf events are forbidden");
    assert_refused("", subject.pid, "--flight 1M", "--flight does not go with --pid");
    assert_refused("", subject.pid, "-- true", "name ");
    assert_refused("", 0, "", "--pid");
    process_run(&last, "sh -c 'ls /proc/%d/task | grep -vx %d'", subject.pid, subject.pid);
    assert_refused("", strtol(last.output, NULL, 10), "", "is a thread; its process is ");
    kill(subject.pid, SIGKILL);
    process_run(&last,
                "sh -c 'until grep -q \"^Threads:.1$\" /proc/%d/status; do sleep 0.01; done'",
                subject.pid);
    assert_refused("", subject.pid, "", " has ended");
    process_wait(&subject);
    assert_refused("", INT32_MAX, "", "there is no process 2147483647");

    start_subject("./running undumpable");
    assert_refused("", subject.pid, "", "may be watched only by root");
    assert_int_equal(process_wait(&subject), 0);
    if (geteuid() == 0)
        assert_refused("", getpid(), "", "belongs to root (uid 0)");
}
