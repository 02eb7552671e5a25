/* The model, which docs/command-line.md states for users.
 *
 * A busy machine disturbs in two ways. It interrupts, which lengthens some calls of a short zone
 * and every call of a long one. And it runs slower for a while, with a shared core or a lower
 * clock, which lengthens all zones alike. Slower code differs from both: it lengthens even a zone's
 * fastest calls, and leaves unrelated zones alone. */
#include "analysis/noise.h"

#include "analysis/arithmetic.h"
#include "analysis/containers.h"

#include <stdlib.h>

#define FAST_CALL 0.1 /* the percentile that stands for an undisturbed call */
#define FEW_CALLS 5
#define ENOUGH_CALLS 20
#define TIME_SLICE_NS 1e6       /* a call this long is likely to be interrupted on a busy machine */
#define ONE_INTERRUPTION_NS 1e7 /* what a single call may lose even on a quiet one */
#define CACHE_MISSES_NS 20.0
#define LARGEST_DRIFT 0.25 /* past this, all zones being slower is a regression after all */
#define NEGLIGIBLE_SHARE 0.002

double lp_relative_change(double before, double after) {
    return fmax(after, 1) / fmax(before, 1) - 1;
}

static double percentile(const lp_site_summary *summary, double fraction) {
    return (double)lp_durations_percentile(&summary->durations, fraction);
}

static double change_at(const lp_pair *pair, double fraction) {
    return lp_relative_change(percentile(&pair->before, fraction),
                              percentile(&pair->after, fraction));
}

double lp_median_change(const lp_pair *pair) {
    return change_at(pair, 0.5);
}

static uint64_t calls_of(const lp_pair *pair) {
    return LP_MIN(pair->before.durations.count, pair->after.durations.count);
}

/* A parent only repeats what its children say. */
static bool is_witness(const lp_pair *pair) {
    return calls_of(pair) >= FEW_CALLS && pair->before.self_ns > pair->before.total_ns / 2 &&
           pair->after.self_ns > pair->after.total_ns / 2;
}

static int compare_speeds(const void *a, const void *b, void *context) {
    (void)context;
    return LP_COMPARE(*(const double *)a, *(const double *)b);
}

bool lp_machine_noise_measure(const lp_pair *pairs, size_t count, int64_t clock_step_ns,
                              lp_machine_noise *machine) {
    *machine =
        (lp_machine_noise){calloc(count + 1, sizeof(double)), .clock_step_ns = clock_step_ns};
    if (!machine->speeds)
        return false;
    /* Each run's time as it was, and as it would be if every call took the median. */
    double actual[2] = {0}, steady[2] = {0};
    for (const lp_pair *pair = pairs; pair < pairs + count; pair++) {
        machine->heaviest_ns = LP_MAX(machine->heaviest_ns, pair->before.total_ns);
        if (!is_witness(pair))
            continue;
        if (percentile(&pair->before, FAST_CALL) > 10 * fmax((double)clock_step_ns, 10))
            machine->speeds[machine->speed_count++] = change_at(pair, FAST_CALL);
        const lp_site_summary *sides[2] = {&pair->before, &pair->after};
        for (size_t side = 0; side < 2; side++) {
            actual[side] += (double)sides[side]->durations.sum;
            steady[side] +=
                (double)sides[side]->durations.count * percentile(sides[side], FAST_CALL);
        }
    }
    if (steady[0] > 0 && steady[1] > 0)
        machine->interruptions =
            lp_relative_change(1e6 * actual[0] / steady[0], 1e6 * actual[1] / steady[1]);
    lp_sort(machine->speeds, machine->speed_count, sizeof(double), compare_speeds, NULL);
    return true;
}

void lp_machine_noise_free(lp_machine_noise *machine) {
    free(machine->speeds);
}

double lp_machine_drift(const lp_machine_noise *machine, const lp_pair *except) {
    size_t count = machine->speed_count;
    if (count < 2)
        return 0;
    size_t middle = (count - 1) / 2;
    /* Leaving out a value in the lower half moves the median up by a place. */
    if (except && is_witness(except))
        middle =
            (count - 2) / 2 + (change_at(except, FAST_CALL) <= machine->speeds[(count - 2) / 2]);
    return fmax(fmin(machine->speeds[middle], LARGEST_DRIFT), -LARGEST_DRIFT);
}

/* Three standard errors of the difference between the medians, from the ranks around them. When
 * both runs did the same varied work, all percentiles moved alike, and that is the better bound. */
static double sampling_noise(const lp_pair *pair) {
    double reach = fmin(1.5 / sqrt((double)calls_of(pair)), 0.5), by_ranks = 0;
    const lp_site_summary *sides[2] = {&pair->before, &pair->after};
    for (size_t side = 0; side < 2; side++)
        by_ranks = hypot(by_ranks, lp_relative_change(percentile(sides[side], 0.5 - reach),
                                                      percentile(sides[side], 0.5 + reach)) /
                                       2);
    double least = INFINITY, most = -INFINITY;
    for (int tenth = 1; tenth <= 8; tenth++) {
        least = fmin(least, change_at(pair, tenth / 10.0));
        most = fmax(most, change_at(pair, tenth / 10.0));
    }
    return fmin(by_ranks, 3 * (most - least));
}

double lp_noise_of(const lp_pair *pair, const lp_machine_noise *machine, bool slower) {
    double sign = slower ? 1 : -1, median = fmax(percentile(&pair->before, 0.5), 1);
    uint64_t calls = calls_of(pair);

    double noise = calls < FEW_CALLS      ? 0.2 + ONE_INTERRUPTION_NS / median
                   : calls < ENOUGH_CALLS ? 0.1 + sampling_noise(pair)
                                          : 0.03 + sampling_noise(pair);
    noise += (2 * (double)machine->clock_step_ns + CACHE_MISSES_NS) / median;
    if (median > TIME_SLICE_NS || calls < FEW_CALLS)
        noise += 1.5 * fmax(sign * machine->interruptions, 0);
    noise = (1 + noise) * (1 + fmax(sign * lp_machine_drift(machine, pair), 0)) - 1;

    /* What the fast calls do not share of the change is chance. */
    noise += fmax(sign * (lp_median_change(pair) - change_at(pair, FAST_CALL)), 0);

    /* Among hundreds of zones that cost next to nothing, some always change. */
    double negligible_ns = fmin(NEGLIGIBLE_SHARE * (double)machine->heaviest_ns, TIME_SLICE_NS);
    return fmax(noise, negligible_ns / (median * (double)calls));
}
