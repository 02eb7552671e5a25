/* A source's time: from its ticks to nanoseconds, and the spans during which it is suspended.
 *
 * Nothing is calibrated beforehand. Every round reads the counter and the monotonic clock together,
 * and the entries since the last round lie between two such pairs. A trace's times therefore follow
 * the monotonic clock, however long it runs. If the two disagree about a round, as when the machine
 * slept in it, the counter's rate is measured on the spot, and the jump is kept out of durations.
 */
#include "../sampling/sampler.h"
#include "source.h"

/* A pair is some nanoseconds off. Making that up over this long keeps it out of durations. */
#define LP_CORRECTION_NS (20.0 * LP_MILLISECOND)

/* More than any pair is off, and the least time over which a rate is taken. */
#define LP_PAIR_SLACK_NS 10000.0
#define LP_SHORTEST_BASE_NS (LP_MILLISECOND / 20)

/* The most nanoseconds a tick that a slope has room for. */
#define LP_STEEPEST_SLOPE 127.0

void lp_source_start_clock(lp_source *source) {
    lp_clock_pair start = {source->pool->start_ticks, source->pool->start_ns};
    lp_time_line line = {start.ticks, start.ns, LP_SLOPE_OF_ONE};
    source->older_pair = source->newer_pair = start;
    source->line = line;
    source->horizon = start.ticks;
    source->last_suspend_change = source->now = source->start_ns = start.ns;
}

static lp_clock_pair read_pair(const lp_source *source) {
    lp_clock_pair pair;
    lp_pool_pair_clocks(source->pool, &pair.ticks, &pair.ns);
    return pair;
}

static double rate_between(lp_clock_pair from, lp_clock_pair to) {
    return (double)(to.ns - from.ns) / (double)(to.ticks - from.ticks);
}

/* It takes the longer, the longer a pair takes, since that is how far one may be off. */
static double measure_rate(const lp_source *source) {
    int64_t before = lp_os_monotonic_ns();
    lp_clock_pair first = read_pair(source), last = first;
    int64_t wanted = LP_MIN(LP_MAX(100 * (lp_os_monotonic_ns() - before), LP_SHORTEST_BASE_NS),
                            2 * LP_MILLISECOND);
    while (last.ns - first.ns < wanted)
        last = read_pair(source);
    return last.ticks > first.ticks ? rate_between(first, last) : 1;
}

static void draw_line(lp_source *source, uint64_t ticks, int64_t ns, double ns_per_tick) {
    double slope = LP_MIN(LP_MAX(ns_per_tick, 0.0), LP_STEEPEST_SLOPE) * (double)LP_SLOPE_OF_ONE;
    lp_time_line line = {ticks, ns, (int64_t)slope};
    source->line = line;
}

static void draw_line_on(lp_source *source, lp_clock_pair now) {
    if (now.ns - source->older_pair.ns >= LP_SHORTEST_BASE_NS)
        source->ns_per_tick = rate_between(source->older_pair, now);
    double ticks = (double)(now.ticks - source->horizon), expected = ticks * source->ns_per_tick;
    double error = (double)(now.ns - source->now) - expected;
    draw_line(source, source->horizon, source->now,
              (expected + error * LP_MIN(expected / LP_CORRECTION_NS, 1.0)) / LP_MAX(ticks, 1.0));
    source->now = lp_ticks_to_ns(&source->line, now.ticks);
    if (now.ns - source->newer_pair.ns > LP_SECOND) {
        source->older_pair = source->newer_pair;
        source->newer_pair = now;
    }
}

/* Whether the clocks have gone on by the same time, give or take this share of it. */
static bool clocks_agree(const lp_source *source, lp_clock_pair now, double share) {
    double elapsed = (double)(now.ns - source->now), slack = LP_PAIR_SLACK_NS + elapsed * share;
    double counted = (double)(int64_t)(now.ticks - source->horizon) * source->ns_per_tick;
    return source->ns_per_tick > 0 && now.ticks >= source->horizon && counted <= elapsed + slack &&
           counted >= elapsed - slack;
}

/* The rate is not yet known, or has changed, or one clock has jumped. */
static void draw_line_afresh(lp_source *source, lp_clock_pair now) {
    double rate = source->ns_per_tick = measure_rate(source);
    int64_t ticks = (int64_t)(now.ticks - source->horizon), ns = LP_MAX(now.ns, source->now);
    int64_t elapsed_ticks = (int64_t)((double)(ns - source->now) / rate);
    if (ticks > 0 && clocks_agree(source, now, 0.01)) {
        draw_line(source, source->horizon, source->now, (double)(ns - source->now) / (double)ticks);
    } else if (ticks >= 0 && ticks <= elapsed_ticks) {
        /* The counter stood still. Nothing tells when, so that time comes after the round. */
        draw_line(source, source->horizon, source->now, rate);
    } else {
        /* Readings lie near the last horizon or near this one, on either side of the middle. */
        uint64_t middle = source->horizon + (uint64_t)(ticks / 2);
        lp_counter_jump jump = {ticks > 0 ? 1 : middle + 1, ticks > 0 ? middle : ~middle,
                                (uint64_t)(ticks - elapsed_ticks), true};
        source->jump = jump;
        draw_line(source, now.ticks, ns, rate);
    }
    source->now = ns;
    source->older_pair = source->newer_pair = now;
}

void lp_source_read_clock(lp_source *source) {
    lp_clock_pair now = read_pair(source);
    source->jump.is_new = false;
    /* A counter that went back comes to the same readings again. */
    if (source->jump.first > 1)
        source->jump.count = 0;
    if (source->pool->clock != LP_CLOCK_COUNTER) {
        source->now = LP_MAX(now.ns, source->now);
        draw_line(source, now.ticks, source->now, 1);
    } else if (clocks_agree(source, now, 0.001)) {
        draw_line_on(source, now);
    } else {
        draw_line_afresh(source, now);
    }
    source->horizon = now.ticks;
    source->drain->now = LP_MAX(source->drain->now, source->now);
}

int64_t lp_source_time(const lp_source *source, uint64_t ticks) {
    return lp_ticks_to_ns(&source->line,
                          LP_MIN(lp_ticks_since_jump(source, ticks), source->horizon));
}

/* The process starts out recording, so its odd changes suspend it. */
static void write_change(lp_source *source, uint32_t change, int64_t time) {
    bool suspends = change % 2 == 1;
    time = LP_MAX(time, source->last_suspend_change);
    source->suspend_changes = change;
    source->last_suspend_change = time;
    if (suspends == (source->suspended_at != 0))
        return;
    source->suspended_at = suspends ? time : 0;
    lp_sampler_note_pause(source, 0, suspends, time);
    lapse_event event =
        lp_plain_event(suspends ? LAPSE_EVENT_SUSPEND : LAPSE_EVENT_RESUME, source->process, time);
    lp_encoder_event(source->drain->encoder, &event);
}

/* If the program toggles faster than the log holds, all that was missed counts as one pause. */
void lp_source_follow_suspensions(lp_source *source, uint32_t changes) {
    const lp_pool *pool = source->pool;
    if (changes - source->suspend_changes > LP_SUSPEND_LOG / 2)
        write_change(source, (changes - LP_SUSPEND_LOG / 4) | 1, source->last_suspend_change);
    while (source->suspend_changes != changes) {
        uint32_t change = source->suspend_changes + 1;
        /* Pairs with the release in lp_pool_set_suspended. */
        if (LP_ACQUIRE(&pool->suspend_log[change % LP_SUSPEND_LOG].change) != change) {
            /* A signal handler may have interrupted the call for good. Then the start of the round
             * stands in for its time. */
            if (!source->looks_closely)
                return;
            write_change(source, change, source->line.ns);
            continue;
        }
        uint64_t ticks = LP_PEEK(&pool->suspend_log[change % LP_SUSPEND_LOG].ticks);
        write_change(source, change,
                     ticks == pool->start_ticks ? source->start_ns : lp_source_time(source, ticks));
    }
}

void lp_source_keep_schedule(lp_source *source) {
    lp_pool *pool = source->pool;
    const lp_settings *settings = &pool->settings;
    int64_t elapsed = source->now - source->start_ns;
    uint32_t made = LP_PEEK(&pool->schedule_changes);
    if (settings->delay_ns && !(made & LP_DELAY_IS_OVER) && elapsed >= settings->delay_ns) {
        lp_pool_set_suspended(pool, false, 0);
        LP_SET_BITS(&pool->schedule_changes, LP_DELAY_IS_OVER);
    }
    if (settings->duration_ns && !(made & LP_DURATION_IS_OVER) &&
        elapsed - settings->delay_ns >= settings->duration_ns) {
        lp_pool_set_suspended(pool, true, 0);
        LP_SET_BITS(&pool->schedule_changes, LP_DURATION_IS_OVER);
    }
}
