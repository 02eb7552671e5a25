/* From the cycle counter to times, when it and the monotonic clock part ways; and what the drain
 * says of the clock. This executable has a monotonic clock of its own, which a program can bend. */
#include "capture/drain/source.h"

#include "scenario.h"

#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>

static _Atomic int64_t bend_at, pause_ns, leap_ns, slew_percent;

static int64_t true_ns(void) {
    struct timespec now;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    return now.tv_sec * LP_SECOND + now.tv_nsec;
}

/* In a pause the clock stands still, and so does every thread that reads it. */
int clock_gettime(clockid_t clock_id, struct timespec *tp) {
    if (clock_id != CLOCK_MONOTONIC)
        return (int)syscall(SYS_clock_gettime, clock_id, tp);
    int64_t at = bend_at, now = true_ns();
    for (; at && now >= at && now < at + pause_ns; now = true_ns())
        usleep(1000);
    if (at && now >= at)
        now += leap_ns - pause_ns + (now - at) * slew_percent / 100;
    *tp = (struct timespec){now / LP_SECOND, now % LP_SECOND};
    return 0;
}

/* Each zone has the least that it can have lasted as its value, and the one around it the most. */
PROGRAM(bent_clock) {
    pause_ns = strcmp(program_argument, "sleep") == 0 ? LP_SECOND : 0;
    leap_ns = strcmp(program_argument, "leap") == 0 ? 10 * LP_SECOND : 0;
    slew_percent = strcmp(program_argument, "slew") == 0 ? 8 : 0;
    for (int i = 0; i < 100; i++) {
        if (i == 20)
            bend_at = true_ns() + LP_MILLISECOND;
        int64_t before = lapse_now();
        LAPSE_BEGIN(zone, "nap");
        int64_t begun = lapse_now();
        usleep(2000);
        lapse_zone_value(zone, lapse_now() - begun);
        LAPSE_END(zone);
        LAPSE_PLOT("most", (double)(lapse_now() - before));
    }
}

/* Where a leap or a change of rate fell within a round is not known, so a few zones may be off. */
TEST(zones_keep_their_lengths_when_the_clocks_part) {
    static const char *const programs[] = {"bent_clock sleep", "bent_clock leap",
                                           "bent_clock slew"};
    for (size_t i = 0; i < 3; i++) {
        record(IN_PROGRAM, "", programs[i]);
        long long first_wrong = i == 2 ? 50 : 0;
        char sql[512];
        snprintf(sql, sizeof sql,
                 "select count(*) from (select row_number() over (order by start_ns) n, * from "
                 "zones) z join (select row_number() over (order by time_ns) n, value most from "
                 "plot_points) using (n) where n <= %lld or duration_ns between z.value * 0.99 and "
                 "most * 1.01",
                 first_wrong);
        assert_in_range(ask_number(TRACE, sql), 98, 100);
        expect_no_warnings();
    }
}

/* No program can move the counter, so the source is told that it stood elsewhere at the start. */
TEST(readings_from_before_a_jump_of_the_counter_keep_their_times) {
    if (!lp_os_counter_is_trustworthy())
        skip();
    static lp_pool pool = {.clock = LP_CLOCK_COUNTER};
    for (int went_back = 0; went_back < 2; went_back++) {
        lp_drain drain = {0};
        lp_source source = {.drain = &drain, .pool = &pool};
        lp_clock_pair before, after;
        lp_pool_pair_clocks(&pool, &pool.start_ticks, &pool.start_ns);
        sleep_ms(10);
        lp_pool_pair_clocks(&pool, &before.ticks, &before.ns);
        sleep_ms(10);
        lp_pool_pair_clocks(&pool, &after.ticks, &after.ns);
        uint64_t moved = went_back ? pool.start_ticks : 0 - pool.start_ticks / 2;
        pool.start_ticks += moved;
        lp_source_start_clock(&source);
        lp_source_read_clock(&source);
        int64_t slack = (source.now - pool.start_ns) / 50;
        assert_in_range(lp_source_time(&source, before.ticks + moved), before.ns - slack,
                        before.ns + slack);
        assert_in_range(lp_source_time(&source, after.ticks), after.ns - slack, after.ns + slack);
    }
}

PROGRAM(one_zone) {
    make_zones(1);
}

TEST(the_zones_that_measure_the_cost_are_in_no_trace_and_obey_no_rule) {
    static const char *const settings[] = {"", "LAPSE_CLOCK=monotonic", "LAPSE_STATUS='*=off'"};
    for (size_t i = 0; i < 3; i++) {
        record(IN_RECORDER, settings[i], "one_zone");
        assert_true(reported("info " TRACE, "zone_cost_ns") > 0);
        assert_int_equal(reported("info " TRACE, "zones"), i < 2);
        assert_int_equal(reported("info " TRACE, "sites"), i < 2);
        expect_no_warnings();
    }
}
