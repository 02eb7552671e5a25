/* Making up for the samples that the kernel withholds from an ordinary user: those that fall in it.
 *
 * Its timer ticks all the same, once in each period that a thread runs, and the switches tell when
 * that is. Within one run on a core, a single sample gives the times of all ticks, and those that
 * brought none fell in the kernel. A run without any may be too short for a tick. There the ticks
 * go by the thread's running time so far, less what its samples stand for. */
#include "sampled.h"

static int64_t period_of_samples(const lp_sampler *sampler) {
    return LP_SECOND / LP_MAX(sampler->config.rate, 1u);
}

static void emit_withheld_sample(lp_sampler *sampler, lp_sampled_thread *thread, int64_t time) {
    const int64_t period = period_of_samples(sampler);
    thread->unsampled_ns -= period;
    if (thread->is_paused || thread->process->shows_pause || time <= sampler->samples_unsure_until)
        return;
    lapse_location_id location = lp_unnamed_kernel_location(sampler);
    lapse_event event = lp_plain_event(LAPSE_EVENT_SAMPLE, lp_sampled_track(sampler, thread), time);
    event.flags = LAPSE_SAMPLE_IN_KERNEL | LAPSE_SAMPLE_WAS_WITHHELD;
    event.stack = lp_encoder_stack(sampler->drain->encoder, &location, 1);
    event.core = thread->core;
    event.number = (uint64_t)period;
    lp_encoder_event(sampler->drain->encoder, &event);
}

/* A sample comes a little after its tick. */
static int64_t lateness_of_samples(int64_t period) {
    return LP_MIN(period / 4, (int64_t)50000);
}

static void count_run_until(lp_sampler *sampler, lp_sampled_thread *thread, int64_t time) {
    const int64_t period = period_of_samples(sampler), from = thread->counted_until;
    if (!from || time <= from)
        return;
    thread->unsampled_ns += time - from;
    thread->counted_until = time;
    while (thread->last_tick && thread->last_tick + period + lateness_of_samples(period) < time)
        emit_withheld_sample(sampler, thread, thread->last_tick += period);
    while (!thread->last_tick && thread->unsampled_ns >= period + period / 4)
        emit_withheld_sample(sampler, thread,
                             LP_MAX(from, time - (thread->unsampled_ns - period - period / 4)));
}

void lp_count_running_time(lp_sampler *sampler, lp_sampled_thread *thread, int64_t time,
                           bool runs_on) {
    if (!sampler->adds_withheld_samples)
        return;
    if (!runs_on)
        count_run_until(sampler, thread, time);
    thread->counted_until = runs_on ? time : 0;
    thread->last_tick = 0;
}

static bool is_on_the_beat(int64_t since_tick, int64_t period) {
    const int64_t slack = LP_MAX(period / 8, (int64_t)100000);
    return (since_tick + slack) % period <= 2 * slack;
}

/* A tick that is off the beat came late, as when the host of a virtual machine took the core away.
 * Then that is what the ticks before it were lost to. */
void lp_count_sample(lp_sampler *sampler, lp_sampled_thread *thread, int64_t time) {
    if (!sampler->adds_withheld_samples)
        return;
    const int64_t period = period_of_samples(sampler);
    const int64_t from = thread->counted_until ? thread->counted_until : time;
    const int64_t earliest =
        thread->last_tick ? thread->last_tick + period / 2 : from + lateness_of_samples(period);
    if (!thread->last_tick || is_on_the_beat(time - thread->last_tick, period)) {
        thread->unsampled_ns += time - from - period;
        for (int64_t missing = (time - earliest) / period; missing > 0; missing--)
            emit_withheld_sample(sampler, thread, time - missing * period);
    }
    thread->counted_until = thread->last_tick = time;
}

void lp_count_all_running_time(lp_sampler *sampler, int64_t time) {
    size_t position = 0;
    for (const lp_map_entry *entry;
         sampler->adds_withheld_samples && (entry = lp_map_next(&sampler->threads, &position));)
        count_run_until(sampler, (lp_sampled_thread *)(uintptr_t)entry->value, time);
}
