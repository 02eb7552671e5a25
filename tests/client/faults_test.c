/* Kills, crashes, full disks, full pools and signal handlers. */
#include "scenario.h"
#include "support/commands.h"

#include <sys/resource.h>
#include <sys/time.h>

#define FINISHED "select count(*) from zones where not unfinished"

/* The sanitizers' own handlers would turn a fault into an exit. */
#define PLAIN_SIGNALS "ASAN_OPTIONS=handle_segv=0 TSAN_OPTIONS=handle_segv=0"

PROGRAM(killed) {
    LAPSE_ZONE("outer");
    make_zones(123457);
    raise(SIGKILL);
}

TEST(sigkill_under_the_recorder_loses_nothing) {
    start_recording(IN_RECORDER, "", "killed");
    assert_int_equal(process_wait(&recorded), 128 + SIGKILL);
    expect("select unfinished, count(*) from zones group by 1", "0,123457 | 1,1");
    assert_true(reported("info " TRACE, "complete"));
}

PROGRAM(idles) {
    LAPSE_ZONE("outer");
    make_zones(1000);
    announce("ready");
    await_input();
    make_zones(atoi(program_argument)); /* NOLINT(cert-err34-c): none means 0 */
    announce("done");
}

TEST(a_program_that_drains_itself_writes_as_it_goes) {
    start_recording(IN_PROGRAM, "", "idles");
    process_await(&recorded, "ready");
    sleep_ms(100);
    wait_until(reported("info " TRACE, "zones") == 1000);
    kill(recorded.pid, SIGKILL);
    process_wait(&recorded);
    expect("select unfinished, count(*) from zones group by 1", "0,1000 | 1,1");
    assert_false(reported("info " TRACE, "complete"));
}

static void own_handler(int number) {
    announce("own handler");
    signal(number, SIG_DFL);
    raise(number);
}

__attribute__((no_sanitize("undefined"))) static int overflow_the_stack(int depth) {
    volatile char frame[256] = {(char)depth};
    return depth < 0 ? 0 : overflow_the_stack(depth + 1) + frame[0];
}

static void crash(void) {
    lapse_thread_name("worker");
    LAPSE_ZONE("outer");
    make_zones(3);
    if (strcmp(program_argument, "handled-late") == 0)
        signal(SIGSEGV, own_handler);
    LAPSE_ZONE_IF_SLOWER("inner", 1000000000000);
    if (strcmp(program_argument, "abort") == 0)
        abort();
    if (strcmp(program_argument, "stack") == 0)
        overflow_the_stack(0);
    volatile uintptr_t nowhere = 0x1230;
    *(volatile int *)nowhere = 1;
}

PROGRAM(crashes) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (strcmp(program_argument, "handled") == 0)
        signal(SIGSEGV, own_handler);
    run_on_thread(crash);
}

static void expect_crash(const char *program, int signal_number, const char *output) {
    FOR_EACH_HOST(where) {
        start_recording(where, PLAIN_SIGNALS, program);
        assert_int_equal(process_wait(&recorded), 128 + signal_number);
        assert_string_equal(recorded.output, output);
        assert_int_equal(ask_number(TRACE, "select signal from state_events where kind = 'crash'"),
                         signal_number);
        expect(
            "select thread, replace(text, char(10), ' > ') from state_events where kind = 'crash'",
            "worker,outer > inner");
        expect("select unfinished, count(*) from zones group by 1", "0,3 | 1,2");
    }
}

TEST(a_fault_is_recorded_and_the_status_stays) {
    expect_crash("crashes fault", SIGSEGV, "");
    expect("select address from state_events where kind = 'crash'", "4656");
}

TEST(so_is_an_abort) {
    expect_crash("crashes abort", SIGABRT, "");
}

TEST(the_programs_own_handler_still_runs) {
    expect_crash("crashes handled", SIGSEGV, "own handler\n");
    expect_crash("crashes handled-late", SIGSEGV, "own handler\n");
}

TEST(a_stack_overflow_is_recorded_too) {
    if (IS_SANITIZED) /* they keep the stack for signals to themselves */
        skip();
    expect_crash("crashes stack", SIGSEGV, "");
}

TEST(a_program_outlives_its_recorder) {
    start_recording(IN_RECORDER, "LAPSE_POOL=64K", "idles 500000");
    process_await(&recorded, "ready");
    sleep_ms(100);
    wait_until(reported("info " TRACE, "zones") == 1000);
    kill(recorded.pid, SIGKILL);
    process_tell(&recorded, "go");
    process_await(&recorded, "done");
    process_await(&recorded, "lapse: the recorder is gone");
    process_wait(&recorded);
    assert_true(ask_number(TRACE, FINISHED) >= 1000);
}

PROGRAM(fills_the_disk) {
    if (*program_argument)
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){20000, 20000});
    for (uint64_t i = 0; i < 200000; i++) {
        LAPSE_ZONE_AS(z, "filler");
        lapse_zone_value(z, (int64_t)(i * 0x9e3779b97f4a7c15u));
        if (i == 100)
            lapse_flush();
    }
    announce("done");
}

TEST(a_full_disk_ends_the_trace_and_not_the_program) {
    record(IN_PROGRAM, "LAPSE_POOL=64K", "fills_the_disk limited");
    assert_contains(recorded.error, "File too large; the trace ends here, and the program runs on");
    assert_in_range(ask_number(TRACE, FINISHED), 100, 150000);
    assert_false(reported("info " TRACE, "complete"));

    expect_failure("cannot write /dev/full: No space left on device",
                   LAPSE_PROGRAM " record -o /dev/full --pool 64K -- %s fills_the_disk", self);
    assert_string_equal(ran.output, "done\n");
}

TEST(the_recorder_passes_on_a_signal_and_completes_the_file) {
    static const int signals[] = {SIGINT, SIGTERM};
    for (int i = 0; i < 2; i++) {
        start_recording(IN_RECORDER, "", "idles");
        process_await(&recorded, "ready");
        kill(recorded.pid, signals[i]);
        process_await(&recorded, "wrote");
        assert_int_equal(process_wait(&recorded), 128 + signals[i]);
        expect(FINISHED, "1000");
        assert_true(reported("info " TRACE, "complete"));
    }
}

static void nest(int levels) {
    LAPSE_ZONE("nest");
    LAPSE_PLOT("level", levels);
    for (int i = 0; levels && i < 3; i++)
        nest(levels - 1);
}

/* 29,524 zones a round. */
PROGRAM(overflows) {
    LAPSE_ZONE("outer");
    announce("ready");
    await_input();
    nest(9);
    announce("overflowed");
    await_input();
    lapse_flush();
    make_zones(10);
    nest(9);
}

static void overflow_while_the_recorder_is_stopped(const char *variables, bool drops) {
    start_recording(IN_RECORDER, variables, "overflows");
    process_await(&recorded, "ready");
    process_stop(&recorded);
    process_tell(&recorded, "1");
    if (drops)
        process_await(&recorded, "overflowed");
    else
        sleep_ms(200);
    kill(recorded.pid, SIGCONT);
    assert_int_equal(process_wait(&recorded), 0);
}

TEST(a_full_pool_drops_whole_zones_and_counts_them) {
    overflow_while_the_recorder_is_stopped("LAPSE_POOL=64K LAPSE_OVERFLOW=drop", true);
    long long kept = reported("info " TRACE, "zones"), lost = reported("info " TRACE, "lost_zones");
    assert_true(lost > 20000);
    assert_int_equal(kept + lost, 2 * 29524 + 11);
    expect("select (select count(*) from plot_points) + sum(lost_events), max(duration_ns) > 0 "
           "from state_events where kind = 'gap'",
           "59048,1");
    expect("select sum(unfinished + repaired), sum(name = 'good' and depth = 1) from zones",
           "0,10");
}

TEST(or_it_makes_the_thread_wait_and_says_so) {
    overflow_while_the_recorder_is_stopped("LAPSE_POOL=64K", false);
    assert_int_equal(reported("info " TRACE, "zones"), 2 * 29524 + 11);
    expect("select count(*) > 0 from state_events where kind = 'stall'", "1");
}

static volatile sig_atomic_t handled;
static char long_text[3000];

static void record_in_handler(int number) {
    (void)number;
    LAPSE_ZONE_AS(z, "handler");
    if (handled++ % 16 == 0) {
        lapse_zone_text(z, long_text, 1500);
        make_zones(300);
    }
}

static void start_timer(void (*handler)(int), long microseconds) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigaction(SIGALRM, &action, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, NULL);
}

PROGRAM(interrupted) {
    long loops = 0;
    memset(long_text, 'x', sizeof long_text);
    make_zones(1);
    for (start_timer(record_in_handler, IS_SANITIZED ? 500 : 50);
         handled < (IS_SANITIZED ? 200 : 2000); loops++) {
        LAPSE_BEGIN_IF_SLOWER(z, "loop", 0);
        if (loops % 1000 == 0)
            lapse_zone_text(z, long_text, sizeof long_text);
        LAPSE_NEXT(z, "next");
        LAPSE_END(z);
    }
    signal(SIGALRM, SIG_IGN);
    printf("%ld", 1 + 2 * loops + handled + (handled + 15L) / 16 * 300);
}

TEST(zones_in_a_signal_handler_that_interrupts_others) {
    static const char *const settings[] = {"", "LAPSE_POOL=64K",
                                           "LAPSE_POOL=64K LAPSE_OVERFLOW=drop"};
    for (int i = 0; i < 3; i++) {
        record(i % 2, settings[i], "interrupted");
        long long emitted = strtoll(recorded.output, NULL, 10),
                  lost = reported("info " TRACE, "lost_zones");
        assert_int_equal(reported("info " TRACE, "zones") + lost, emitted);
        assert_true(i == 2 || lost == 0);
        expect("select count(*) from zones where name = 'handler' and length(text) != 1500", "0");
        expect("select text from warnings where kind in ('misnested', 'ended_twice', 'stray_note')",
               "");
    }
}

static sigjmp_buf escape;

static void jump_away(int number) {
    siglongjmp(escape, number);
}

PROGRAM(abandons_a_write) {
    make_zones(5);
    signal(SIGSEGV, jump_away);
    if (!sigsetjmp(escape, 1))
        lapse_message(LAPSE_INFO, 0, (const char *)0x1000, 100);
    make_zones(100000);
}

TEST(a_write_that_never_finishes_is_passed_over) {
    if (IS_SANITIZED) /* they object to the bad pointer */
        skip();
    record(IN_PROGRAM, "LAPSE_POOL=64K", "abandons_a_write");
    expect(FINISHED, "100005");
    expect("select lost_events from state_events where kind = 'gap'", "1");
}

static void exit_inside_a_request(int number) {
    (void)number;
    REQUIRE(lapse_flush() == 0);
    exit(0); /* NOLINT(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp): programs do */
}

PROGRAM(exits_in_handler) {
    make_zones(7);
    start_timer(exit_inside_a_request, 20000);
    for (;;)
        lapse_flush();
}

TEST(a_handler_may_exit_while_its_thread_waits_for_the_drain) {
    if (IS_SANITIZED) /* they hold signals back, and object to exit in a handler */
        skip();
    FOR_EACH_HOST(where) {
        record(where, "", "exits_in_handler");
        expect(FINISHED, "7");
        assert_true(reported("info " TRACE, "complete"));
    }
}

static pthread_barrier_t all_inside;

static void crash_with_the_others(int index) {
    LAPSE_ZONE("doomed");
    pthread_barrier_wait(&all_inside);
    volatile uintptr_t nowhere = 0x1230 + 8 * (uintptr_t)index;
    *(volatile int *)nowhere = 1;
}

PROGRAM(crashes_together) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    pthread_barrier_init(&all_inside, NULL, 8);
    run_on_threads(8, crash_with_the_others);
}

TEST(threads_that_crash_together_all_wait_for_the_file) {
    start_recording(IN_PROGRAM, PLAIN_SIGNALS " LAPSE_FLIGHT=1M", "crashes_together");
    assert_int_equal(process_wait(&recorded), 128 + SIGSEGV);
    expect("select text from state_events where kind = 'crash'", "doomed");
    expect_in("snapshot-1.lapse", "select count(*) from zones where unfinished", "8");
}

static void switch_fibers(int count) {
    lapse_id fiber = lapse_fiber_define("fiber", 0);
    for (int i = 0; i < count; i++) {
        lapse_fiber_enter(fiber);
        lapse_fiber_leave();
    }
}

PROGRAM(switches_for_ever) {
    make_zones(1);
    announce("ready");
    await_input();
    switch_fibers(10000);
    uint64_t cursor = lapse_detail_self->cursor;
    switch_fibers(10000);
    announce(lapse_detail_self->cursor == cursor ? "stayed, done" : "moved, done");
}

TEST(a_thread_does_not_run_off_its_buffer_after_the_recorder_died) {
    start_recording(IN_RECORDER, "LAPSE_POOL=64K", "switches_for_ever");
    process_await(&recorded, "ready");
    kill(recorded.pid, SIGKILL);
    process_tell(&recorded, "go");
    process_await(&recorded, "done");
    process_wait(&recorded);
    assert_contains(recorded.output, "stayed");
}
