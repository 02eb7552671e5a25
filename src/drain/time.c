/* A source's time: from its ticks to nanoseconds, and the spans during which it is suspended.
 *
 * Nothing is calibrated beforehand. Every round reads the counter and the monotonic clock together,
 * and the entries since the last round lie between two such pairs. A trace's times therefore follow
 * the monotonic clock, however long it runs. */
#include "sampler.h"
#include "source.h"

/* A pair is some nanoseconds off. Making that up over this long keeps it out of durations. */
#define LP_CORRECTION_NS (20.0 * LP_MILLISECOND)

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

static void draw_line_to(lp_source *source, lp_clock_pair now) {
    const lp_clock_pair *older = &source->older_pair;
    double rate = (double)(now.ns - older->ns) / (double)(now.ticks - older->ticks);
    double ticks = (double)(now.ticks - source->horizon), expected = ticks * rate;
    double error = (double)(now.ns - source->now) - expected;
    double ns = expected + error * LP_MIN(expected / LP_CORRECTION_NS, 1.0);
    double slope = LP_MIN(LP_MAX(ns, 0.0) / ticks, LP_STEEPEST_SLOPE) * (double)LP_SLOPE_OF_ONE;
    lp_time_line line = {source->horizon, source->now, (int64_t)slope};
    source->line = line;
    if (now.ns - source->newer_pair.ns > LP_SECOND) {
        source->older_pair = source->newer_pair;
        source->newer_pair = now;
    }
}

void lp_source_read_clock(lp_source *source) {
    lp_clock_pair now;
    lp_pool_pair_clocks(source->pool, &now.ticks, &now.ns);
    bool is_counter = source->pool->clock == LP_CLOCK_COUNTER;
    if (is_counter && now.ticks > source->horizon) {
        draw_line_to(source, now);
    } else {
        /* The ticks are nanoseconds already, or the counter started anew when the machine woke. */
        source->line.ticks = now.ticks;
        source->line.ns = LP_MAX(now.ns, source->now);
        source->older_pair = source->newer_pair = now;
    }
    source->horizon = now.ticks;
    source->now = lp_ticks_to_ns(&source->line, now.ticks);
    source->drain->now = LP_MAX(source->drain->now, source->now);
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
        if (LP_ACQUIRE(&pool->suspend_log[change % LP_SUSPEND_LOG].change) != change)
            return;
        uint64_t ticks = LP_PEEK(&pool->suspend_log[change % LP_SUSPEND_LOG].ticks);
        write_change(source, change,
                     ticks == pool->start_ticks
                         ? source->start_ns
                         : lp_ticks_to_ns(&source->line, LP_MIN(ticks, source->horizon)));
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
