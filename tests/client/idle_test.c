/* What has ended or fallen quiet costs the drain nothing, and may come back at any time. */
#include "scenario.h"

#define QUIET_NS 2000000000

/* Long enough for the drain to set everything aside, unless the machine is busy. */
static void fall_quiet(void) {
    REQUIRE(lapse_flush() == 0);
    pass(QUIET_NS);
    usleep(150000);
}

static lapse_id request_fiber(int number) {
    char name[32];
    snprintf(name, sizeof name, "request %d", number);
    return lapse_fiber_define(name, 0);
}

static void serve(int number) {
    lapse_fiber_enter(request_fiber(number));
    {
        LAPSE_ZONE("serve");
        LAPSE_MESSAGE("served");
        pass(10);
    }
    lapse_fiber_leave();
}

PROGRAM(fibers_return) {
    LAPSE_SITE(late, "late");
    int64_t start = lapse_now();
    for (int i = 0; i < 3000; i++)
        serve(i);
    serve(0);
    fall_quiet();
    for (int i = 0; i < 3000; i += 100)
        serve(i);
    for (int round = 0; round < 2; round++) {
        fall_quiet();
        lapse_fiber_enter(request_fiber(1));
        lapse_zone_at(&late, NULL, start + round, start + round + 1);
        lapse_fiber_leave();
    }
}

TEST(a_fiber_that_was_left_can_be_entered_again) {
    record(IN_RECORDER, MANUAL, "fibers_return");
    expect("select kind, count(*), max(zones) from threads where name like 'request%' group by 1",
           "fiber,3000,3 | lane,1,2");
    expect("select name, count(*), sum(duration_ns), max(depth) from zones group by 1",
           "late,2,2,0 | serve,3031,30310,0");
    expect("select count(*), count(distinct thread) from messages", "3031,3000");
    expect_no_warnings();
}

PROGRAM(parked) {
    LAPSE_SITE(request, "span");
    LAPSE_BEGIN(own, "own");
    lapse_span span = lapse_span_begin(&request, NULL);
    lapse_fiber_enter(request_fiber(1));
    LAPSE_BEGIN(waiting, "waiting");
    lapse_fiber_enter(request_fiber(2));
    LAPSE_BEGIN(strayed, "strayed");
    lapse_fiber_leave();
    pass(QUIET_NS);
    fall_quiet();
    REQUIRE(lapse_snapshot("snapshot.lapse") == 0 && lapse_start("late.lapse", 0) == 0);
    lapse_span_end(span);
    LAPSE_END(strayed);
    LAPSE_END(own);
    lapse_fiber_enter(request_fiber(1));
    LAPSE_END(waiting);
    /* It stays in the fiber, which has nothing open. */
    fall_quiet();
    make_zones(1);
    REQUIRE(lapse_flush() == 0);
    announce("flushed");
    await_input();
}

TEST(quiet_tracks_keep_their_open_zones_and_wake_at_the_next_step) {
    const char *sql = "select name, duration_ns / 1000000000, unfinished from zones order by 1";
    const char *all = "good,0,0 | own,4,0 | span,4,0 | strayed,4,0 | waiting,4,0";
    start_recording(IN_PROGRAM, MANUAL " LAPSE_FLIGHT=1M", "parked");
    process_await(&recorded, "flushed");
    expect(sql, all);
    expect_in("late.lapse", sql, all);
    expect_in("snapshot.lapse", sql, "own,4,1 | span,4,1 | strayed,4,1 | waiting,4,1");
    assert_int_equal(process_wait(&recorded), 0);
}

PROGRAM(old_plots) {
    char name[32];
    for (int changes = 1; changes <= 3000; changes += 2999) {
        for (int i = 0; i < 3000; i++) {
            snprintf(name, sizeof name, "plot %d", i);
            lapse_plot(lapse_plot_define(name), 1);
        }
        REQUIRE(lapse_flush() == 0);
        for (int i = changes; i < 2 * changes; i++) {
            snprintf(name, sizeof name, "plot %d", changes == 1 ? 0 : i - changes + 1);
            lapse_plot_configure(lapse_plot_define(name), LAPSE_PLOT_BYTES, 0, 0);
        }
        REQUIRE(lapse_flush() == 0);
        announce(changes == 1 ? "one" : "all");
        await_input();
    }
}

/* The second time there are more changes than the log of them holds. */
TEST(an_old_plot_can_still_be_given_a_look) {
    const char *sql = "select count(*) from plots where format = 'bytes'";
    start_recording(IN_RECORDER, "", "old_plots");
    process_await(&recorded, "one");
    expect(sql, "1");
    process_tell(&recorded, "\n");
    assert_int_equal(process_wait(&recorded), 0);
    expect(sql, "3000");
}

static long resident_bytes(void) {
    char line[128];
    FILE *file = fopen("/proc/self/statm", "r");
    REQUIRE(file && fgets(line, sizeof line, file) && fclose(file) == 0);
    return strtol(strchr(line, ' '), NULL, 10) * sysconf(_SC_PAGESIZE);
}

/* A definition takes about 250 bytes, and a track over a thousand. */
PROGRAM(many_fibers) {
    enum {
        FIBERS = 100000
    };
    long before = 0;
    for (int i = 0; i < 2 * FIBERS; i++) {
        serve(i);
        if (i % 1000 == 0)
            REQUIRE(lapse_flush() == 0);
        before = i == FIBERS ? resident_bytes() : before;
    }
    REQUIRE((resident_bytes() - before) / FIBERS < 500);
}

TEST(a_fiber_that_was_left_keeps_only_its_definition) {
    if (IS_SANITIZED)
        skip();
    record(IN_PROGRAM, MANUAL " LAPSE_FLIGHT=1M", "many_fibers");
    assert_int_equal(reported("info " TRACE, "zones"), 200000);
}
