/* Signal handlers that stay or jump away, cancelled threads, and drains that stand still. */
#include "client/scenario.h"

#include <fcntl.h>
#include <lapse/live.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/time.h>

#define FINISHED "select count(*) from zones where not unfinished"

static sigjmp_buf escape;

static void jump_away(int number) {
    siglongjmp(escape, number);
}

static void interrupt_after(long microseconds) {
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, microseconds}}, NULL);
}

__attribute__((noinline)) static void work_for_ever(void) {
    for (;;) {
        LAPSE_ZONE("work");
    }
}

static void work_until_the_time_is_up(long microseconds) {
    if (sigsetjmp(escape, 1))
        return;
    interrupt_after(microseconds);
    work_for_ever();
}

/* About one jump in three leaves a word unwritten. */
PROGRAM(jumps) {
    signal(SIGALRM, jump_away);
    for (int i = 0; i < 400; i++) {
        LAPSE_ZONE("job");
        work_until_the_time_is_up(20 + i);
    }
    make_zones(31000);
    if (*program_argument)
        abort();
    REQUIRE(lapse_flush() == 0);
    _exit(0);
}

TEST(jumps_out_of_writes_hold_up_nothing) {
    static const char *const settings[] = {"", "LAPSE_POOL=64K"};
    if (IS_SANITIZED) /* they hold signals back */
        skip();
    for (int i = 0; i < 4; i++) {
        record(i % 2, settings[i / 2], "jumps");
        expect("select name, count(*), max(depth) from zones where name != 'work' group by 1",
               "good,31000,0 | job,400,0");
    }
}

TEST(nor_the_crash_that_follows) {
    if (IS_SANITIZED)
        skip();
    start_recording(IN_PROGRAM, "LAPSE_FLIGHT=64M", "jumps and-crashes");
    assert_int_equal(process_wait(&recorded), 128 + SIGABRT);
    for (int i = 0; i < 2; i++)
        expect_in(i ? TRACE : "snapshot-1.lapse",
                  "select count(*), (select signal from state_events where kind = 'crash') "
                  "from zones where name = 'good'",
                  "31000,6");
}

/* The first steps of the inline path, as a signal may find them. */
static lapse_token begin_and_be_interrupted(lapse_site *site, void (*handler)(void)) {
    lapse_detail_thread *thread = lapse_detail_self;
    lapse_detail_slot slot;
    while (!lapse_detail_reserve(thread, 1, &slot)) {
        lapse_detail_give_back(slot.cursor, 1);
        LAPSE_MESSAGE("on to the next buffer");
    }
    handler();
    lapse_detail_commit(thread->pool, (uint32_t)slot.cursor, slot.time, site->id);
    return lapse_detail_token(thread, slot.cursor);
}

static void stay_for_long(void) {
    LAPSE_ZONE("handler");
    make_zones(50000);
    REQUIRE(lapse_flush() == 0);
}

static void stay_and_be_interrupted(void) {
    LAPSE_SITE(site, "inner");
    lapse_end((lapse_begin)(&site));
    lapse_end(begin_and_be_interrupted(&site, stay_for_long));
}

PROGRAM(parks) {
    LAPSE_SITE(site, "parked");
    lapse_end((lapse_begin)(&site));
    for (int i = 0; i < 20; i++) {
        lapse_token zone = begin_and_be_interrupted(&site, stay_for_long);
        lapse_zone_value(zone, 7);
        LAPSE_BEGIN(child, "child");
        LAPSE_END(child);
        lapse_end(zone);
    }
    if (*program_argument)
        lapse_end(begin_and_be_interrupted(&site, stay_and_be_interrupted));
}

TEST(a_write_that_is_finished_late_takes_its_proper_place) {
    FOR_EACH_HOST(where) {
        record(where, where ? "LAPSE_CLOCK=counter LAPSE_POOL=64K" : "LAPSE_CLOCK=counter",
               "parks");
        expect("select name, count(*), max(depth), sum(value) from zones group by 1",
               "child,20,1, | good,1000000,1, | handler,20,0, | parked,21,0,140");
        expect("select count(*) from state_events where kind = 'gap'", "0");
        expect_no_warnings();
    }
}

TEST(so_does_one_inside_the_handler_of_another) {
    record(IN_PROGRAM, "LAPSE_CLOCK=counter", "parks nested");
    expect("select name, count(*) from zones where name in ('inner', 'parked') group by 1",
           "inner,2 | parked,22");
    expect_no_warnings();
}

static void flush_once(void) {
    REQUIRE(lapse_flush() == 0);
}

PROGRAM(jumps_out_of_requests) {
    signal(SIGALRM, jump_away);
    for (volatile int i = 0; i < 100; i++)
        if (!sigsetjmp(escape, 1))
            for (interrupt_after(20 + 3 * i);;)
                flush_once();
    make_zones(7);
    flush_once();
    run_on_thread(flush_once);
}

TEST(a_request_that_is_jumped_out_of_holds_up_no_other) {
    if (IS_SANITIZED)
        skip();
    FOR_EACH_HOST(where) {
        record(where, "", "jumps_out_of_requests");
        expect(FINISHED, "7");
        assert_true(reported("info " TRACE, "complete"));
    }
}

static void ignore_parameter(void *context, int64_t value) {
    (void)context, (void)value;
}

static void *call_everything(void *result) {
    pthread_cancel(pthread_self());
    lapse_start("started.lapse", 0);
    make_zones(200000);
    LAPSE_MESSAGE_STACK("where", 8);
    LAPSE_FRAME();
    lapse_parameter_define("knob", LAPSE_PARAMETER_BOOL, 0, ignore_parameter, NULL);
    lapse_listen("0", 0);
    lapse_record_cpu_samples(1);
    make_zones(1);
    lapse_record_cpu_samples(0);
    lapse_stop_listening();
    lapse_start_flight_recorder(1 << 20);
    lapse_snapshot("snapshot.lapse");
    lapse_flush();
    pid_t child = IS_SANITIZED ? 1 : fork();
    if (!child) {
        make_zones(1);
        _exit(0);
    }
    return result;
}

PROGRAM(is_cancelled) {
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, call_everything, NULL);
    pthread_join(thread, &result);
    REQUIRE(result != PTHREAD_CANCELED && lapse_stop() == 0);
}

TEST(no_call_is_a_cancellation_point) {
    run_alone("LAPSE_POOL=64K", "is_cancelled");
    expect_in("started.lapse", FINISHED, "200001");
    FOR_EACH_HOST(where) {
        remove("started.lapse");
        record(where, "LAPSE_POOL=64K LAPSE_SAMPLER=timer", "is_cancelled");
    }
}

static void *wait_for_the_pool(void *result) {
    pthread_cancel(pthread_self());
    LAPSE_ZONE("outer");
    for (int i = 0; i < 20000; i++) {
        lapse_fiber_enter(lapse_fiber_define("fiber", 0));
        make_zones(10);
        lapse_fiber_leave();
    }
    return result;
}

PROGRAM(outruns) {
    pthread_t thread;
    void *result;
    make_zones(1);
    announce("ready");
    await_input();
    pthread_create(&thread, NULL, wait_for_the_pool, NULL);
    pthread_join(thread, &result);
    REQUIRE(result != PTHREAD_CANCELED);
    announce("done");
}

static void expect_all_kept_or_counted(void) {
    long long lost = reported("info " TRACE, "lost_zones");
    assert_true(lost > 0);
    assert_int_equal(ask_number(TRACE, "select count(*) from zones") + lost, 200002);
}

/* The three wait side by side. */
TEST(a_program_runs_on_when_its_drain_stands_still) {
    static process dropping, piping;
    assert_int_equal(mkfifo("pipe", 0600), 0);
    process_start(&piping, "LAPSE_POOL=64K LAPSE_OUTPUT=pipe %s outruns", self);
    process_start(&dropping,
                  LAPSE_PROGRAM " record --pool 64K --overflow drop -o dropped.lapse -- %s outruns",
                  self);
    start_recording(IN_RECORDER, "LAPSE_POOL=64K", "outruns");
    process *const all[] = {&recorded, &dropping, &piping};
    for (int i = 0; i < 3; i++) {
        process_await(all[i], "ready");
        if (all[i] != &piping)
            process_stop(all[i]);
        process_tell(all[i], "go");
    }
    for (int i = 0; i < 3; i++) {
        process_await(all[i], "done");
        kill(all[i]->pid, SIGCONT);
        assert_int_equal(process_wait(all[i]), 0);
    }
    assert_contains(piping.error, "the recording has made no progress for 5 s");
    expect_all_kept_or_counted();
    assert_int_equal(rename("dropped.lapse", TRACE), 0);
    expect_all_kept_or_counted();
}
