/* The model, which docs/command-line.md states for users.
 *
 * A busy machine disturbs in two ways. It interrupts, which lengthens some calls of a short zone
 * and every call of a long one. And it runs slower for a while, with a shared core or a lower
 * clock, which lengthens all zones alike. Slower code differs from both: it lengthens even a zone's
 * fastest calls, and leaves unrelated zones alone. */
#include "compare/noise.h"

#include "common/containers.h"
#include "query/arithmetic.h"
#include "query/progress.h"

#include <stdlib.h>

#define FAST_CALL 0.1 /* the percentile that stands for an undisturbed call */
#define FEW_CALLS 5
#define ENOUGH_CALLS 20
#define TIME_SLICE_NS 1e6       /* a call this long is likely to be interrupted on a busy machine */
#define ONE_INTERRUPTION_NS 1e7 /* what a single call may lose even on a quiet one */
#define CACHE_MISSES_NS 20.0
#define LARGEST_DRIFT 0.25 /* past this, all zones being slower is a regression after all */
#define MANY_ZONES 10
#define NEGLIGIBLE_SHARE_PER_ZONE 2e-5
#define LARGEST_NEGLIGIBLE_SHARE 0.01
#define CROWDING 0.1 /* what sharing caches adds to fast calls on a machine that is fully busy */

double lp_relative_change(double before, double after) {
    return fmax(after, 1) / fmax(before, 1) - 1;
}

static double percentile(const lp_zone_in_run *zone, double fraction) {
    return (double)lp_durations_percentile(&zone->durations, fraction);
}

static double change_at(const lp_pair *pair, double fraction) {
    return lp_relative_change(percentile(&pair->runs[LP_BEFORE], fraction),
                              percentile(&pair->runs[LP_AFTER], fraction));
}

double lp_median_change(const lp_pair *pair) {
    return change_at(pair, 0.5);
}

static uint64_t calls_of(const lp_pair *pair) {
    return LP_MIN(pair->runs[LP_BEFORE].durations.count, pair->runs[LP_AFTER].durations.count);
}

/* A parent only repeats what its children say. */
static bool is_witness(const lp_pair *pair) {
    return calls_of(pair) >= FEW_CALLS &&
           pair->runs[LP_BEFORE].self_ns > pair->runs[LP_BEFORE].total_ns / 2 &&
           pair->runs[LP_AFTER].self_ns > pair->runs[LP_AFTER].total_ns / 2;
}

LP_ORDER(compare_speeds, double, LP_COMPARE(*a, *b));

/* How much longer a run's zones took than if all their calls had been fast ones; 0 if there is too
 * little to tell by. */
static double lost_time(const lp_pair *pairs, size_t count, lp_compared_run run,
                        double longest_call_ns) {
    double actual = 0, steady = 0;
    for (size_t i = 0; i < count && lp_progress_of_rows(i, count); i++) {
        const lp_pair *pair = &pairs[i];
        if (!is_witness(pair) || percentile(&pair->runs[LP_BEFORE], 0.5) > longest_call_ns)
            continue;
        const lp_durations *calls = &pair->runs[run].durations;
        actual += (double)calls->sum;
        steady += (double)calls->count * percentile(&pair->runs[run], FAST_CALL);
    }
    return steady < ONE_INTERRUPTION_NS / 2 ? 0 : fmax(actual / steady - 1, 0);
}

bool lp_machine_noise_measure(const lp_pair *pairs, size_t count, int64_t clock_step_ns,
                              lp_machine_noise *machine) {
    *machine =
        (lp_machine_noise){calloc(count + 1, sizeof(double)), .clock_step_ns = clock_step_ns};
    if (!machine->speeds)
        return false;
    int64_t heaviest_ns = 0;
    for (const lp_pair *pair = pairs; pair < pairs + count; pair++) {
        if (!lp_progress_of_rows((size_t)(pair - pairs), count))
            return false;
        heaviest_ns = LP_MAX(heaviest_ns, pair->runs[LP_BEFORE].total_ns);
        if (!is_witness(pair))
            continue;
        if (percentile(&pair->runs[LP_BEFORE], FAST_CALL) > 10 * fmax((double)clock_step_ns, 10))
            machine->speeds[machine->speed_count++] = change_at(pair, FAST_CALL);
        for (lp_compared_run run = LP_BEFORE; run < LP_RUNS; run++)
            machine->longest_delay_ns[run] =
                fmax(machine->longest_delay_ns[run],
                     percentile(&pair->runs[run], 1) - percentile(&pair->runs[run], 0.5));
    }
    /* The more zones there are, the surer it is that some of the trifling ones change. */
    double share = fmin(NEGLIGIBLE_SHARE_PER_ZONE * (double)count, LARGEST_NEGLIGIBLE_SHARE);
    machine->negligible_ns = fmin(share * (double)heaviest_ns, ONE_INTERRUPTION_NS);
    /* Long zones are the better sample, until the machine is so busy that none of their calls
     * escapes; then only the short ones show it. */
    for (lp_compared_run run = LP_BEFORE; run < LP_RUNS; run++)
        machine->lost[run] = fmax(lost_time(pairs, count, run, INFINITY),
                                  lost_time(pairs, count, run, TIME_SLICE_NS));
    lp_sort(machine->speeds, machine->speed_count, sizeof(double), compare_speeds, NULL);
    return !lp_progress_is_cancelled();
}

void lp_machine_noise_free(lp_machine_noise *machine) {
    free(machine->speeds);
}

static double speed_at(const lp_machine_noise *machine, size_t index) {
    return fmax(fmin(machine->speeds[index], LARGEST_DRIFT), -LARGEST_DRIFT);
}

double lp_machine_drift(const lp_machine_noise *machine) {
    size_t count = machine->speed_count;
    if (count < 2)
        return 0;
    double lower = speed_at(machine, (count - 1) / 2), upper = speed_at(machine, count / 2);
    return lower > 0 ? lower : fmin(upper, 0);
}

/* How far the other zones went in a direction: half of them, or of many a tenth, since a slow spell
 * does not hit all kinds of code alike. The zone in question is taken to be among the farthest. */
static double drift_of_others(const lp_machine_noise *machine, double sign) {
    size_t count = machine->speed_count;
    if (count < 2)
        return 0;
    size_t farther = count >= MANY_ZONES ? LP_MAX(count / 10, 2) : count / 2;
    return sign * speed_at(machine, sign > 0 ? count - 1 - farther : farther);
}

/* Three standard errors of the difference between the fast calls, from the ranks around them. When
 * both runs did the same varied work, all percentiles moved alike, and that is the better bound. */
static double sampling_noise(const lp_pair *pair) {
    double reach = 3 * sqrt(FAST_CALL * (1 - FAST_CALL) / (double)calls_of(pair)), by_ranks = 0;
    for (lp_compared_run run = LP_BEFORE; run < LP_RUNS; run++) {
        double low = percentile(&pair->runs[run], fmax(FAST_CALL - reach, 0));
        double high = percentile(&pair->runs[run], FAST_CALL + reach);
        by_ranks = hypot(by_ranks, lp_relative_change(low, high) / 2);
    }
    double least = INFINITY, most = -INFINITY;
    for (int tenth = 1; tenth <= 8; tenth++) {
        least = fmin(least, change_at(pair, tenth / 10.0));
        most = fmax(most, change_at(pair, tenth / 10.0));
    }
    return fmin(by_ranks, 3 * (most - least));
}

static double compound(double noise, double more) {
    return (1 + noise) * (1 + fmax(more, 0)) - 1;
}

double lp_noise_of(const lp_pair *pair, const lp_machine_noise *machine, lp_compared_run slow) {
    lp_compared_run quick = slow == LP_AFTER ? LP_BEFORE : LP_AFTER;
    double sign = slow == LP_AFTER ? 1 : -1, median = fmax(percentile(&pair->runs[quick], 0.5), 1);
    uint64_t calls = calls_of(pair);

    double noise = (2 * (double)machine->clock_step_ns + CACHE_MISSES_NS) / median;
    if (calls < FEW_CALLS) {
        /* With no spread of its own to go by, it may have had the worst that any zone had. */
        double delay_ns = fmax(ONE_INTERRUPTION_NS, 2 * machine->longest_delay_ns[slow]);
        noise += 0.2 + delay_ns / median + 2 * machine->lost[slow];
    } else {
        noise += (calls < ENOUGH_CALLS ? 0.1 : 0.03) + sampling_noise(pair);
    }
    noise += CROWDING * fmin(machine->lost[slow], 1);
    noise = compound(noise, drift_of_others(machine, sign));

    /* Interruptions show as the part of the change that the fast calls lack. A long zone may have
     * no call that escaped them, so there the other zones' word counts too. */
    double lacking = (1 + lp_median_change(pair)) / (1 + change_at(pair, FAST_CALL));
    noise = compound(noise, pow(lacking, sign) - 1);
    if (median > TIME_SLICE_NS)
        noise = compound(noise, 1.5 * ((1 + machine->lost[slow]) / (1 + machine->lost[quick]) - 1));

    return fmax(noise, machine->negligible_ns / (median * (double)calls));
}
