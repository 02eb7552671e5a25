#include "compare/judge/estimate.h"

#include "common/containers.h"

#include <math.h>
#include <stdlib.h>

#define EXPECTATION_DEGREES 10
#define INTERVAL_TAIL 0.05
#define NOTHING 1e-24 /* as a variance */

LP_ORDER(compare_values, double, LP_COMPARE(*a, *b));

double lp_real_median(double *values, size_t count) {
    for (size_t sorted = 1; count <= LP_MOST_RUNS && sorted < count; sorted++)
        for (size_t i = sorted; i > 0 && values[i] < values[i - 1]; i--) {
            double held = values[i];
            values[i] = values[i - 1];
            values[i - 1] = held;
        }
    if (count > LP_MOST_RUNS)
        lp_sort(values, count, sizeof *values, compare_values, NULL);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static void swap(lp_weighted *a, lp_weighted *b) {
    lp_weighted held = *a;
    *a = *b;
    *b = held;
}

/* By selection, since it is asked for a dozen times for each zone and run. */
double lp_weighted_quantile(lp_weighted *items, size_t count, double fraction) {
    double left = 0;
    for (size_t i = 0; i < count; i++)
        left += items[i].weight * fraction;
    for (;;) {
        double pivot = items[count / 2].value, below = 0, equal = 0;
        size_t lower = 0, higher = count;
        for (size_t i = 0; i < higher;) {
            if (items[i].value > pivot) {
                swap(&items[i], &items[--higher]);
            } else if (items[i].value < pivot) {
                below += items[i].weight;
                swap(&items[i++], &items[lower++]);
            } else {
                equal += items[i++].weight;
            }
        }
        if (lower && left <= below) {
            count = lower;
        } else if (higher < count && left > below + equal) {
            left -= below + equal;
            items += higher;
            count -= higher;
        } else {
            return pivot;
        }
    }
}

/* The chance that |t| is within sqrt(degrees) * tan(angle), which is a finite sum of cosines. */
static double chance_within(double angle, unsigned degrees) {
    double cosine = cos(angle), term = degrees % 2 ? cosine : 1, sum = 0;
    for (unsigned power = degrees % 2; power + 2 <= degrees; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return degrees % 2 ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

double lp_t_quantile(double probability, unsigned degrees) {
    double low = 0, high = M_PI_2;
    for (int i = 0; i < 20; i++) {
        double middle = (low + high) / 2;
        *(chance_within(middle, degrees) < 1 - 2 * probability ? &low : &high) = middle;
    }
    return sqrt(degrees) * tan(high);
}

static double mean(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum / (double)count;
}

static double sum_of_squares(const double *values, size_t count) {
    double centre = mean(values, count), sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (values[i] - centre) * (values[i] - centre);
    return sum;
}

double lp_change_of(const lp_evidence *evidence) {
    return mean(evidence->values + evidence->before, evidence->count - evidence->before) -
           mean(evidence->values, evidence->before);
}

/* The variance of a run's value that follows from how its batches stray. What a side's runs do
 * alike in a batch is the work or the change, and no noise; a run alone is held against the other.
 */
static double variance_by_batches(const lp_evidence *evidence) {
    size_t count = evidence->count, split = count > 2 ? evidence->before : count, used = 0;
    double strays[LP_MOST_RUNS][LP_BATCHES], column[LP_MOST_RUNS], sum = 0;
    for (size_t batch = 0; evidence->has_batches && batch < LP_BATCHES; batch++) {
        for (size_t run = 0; run < count; run++)
            column[run] = evidence->batches[run][batch];
        if (!isfinite(mean(column, count)))
            continue;
        for (size_t run = 0; run < count; run++)
            strays[run][used] = column[run] - (run < split ? mean(column, split)
                                                           : mean(column + split, count - split));
        used++;
    }
    if (used < 2)
        return 0;
    for (size_t run = 0; run < count; run++)
        sum += sum_of_squares(strays[run], used);
    return sum / (double)((count > 2 ? count - 2 : 1) * (used - 1) * used);
}

typedef struct side_summary {
    double mean, weight;
    double misfit; /* the squares of the runs' distances from the mean, each over its variance */
} side_summary;

static side_summary summarise(const lp_evidence *evidence, size_t first, size_t end,
                              double variance) {
    double weights[LP_MOST_RUNS];
    side_summary side = {0};
    for (size_t run = first; run < end; run++)
        side.weight += weights[run] =
            1 / (variance + evidence->doubts[run] * evidence->doubts[run]);
    for (size_t run = first; run < end; run++)
        side.mean += evidence->values[run] * (weights[run] / side.weight);
    for (size_t run = first; run < end; run++)
        side.misfit += weights[run] * pow(evidence->values[run] - side.mean, 2);
    return side;
}

lp_estimate lp_estimate_change(const lp_evidence *evidence, double risk) {
    double within = variance_by_batches(evidence);
    /* The very same times, as from a manual clock. */
    if (within < NOTHING && sum_of_squares(evidence->values, evidence->count) < NOTHING)
        return (lp_estimate){0};
    double variance = within + evidence->expected * evidence->expected + NOTHING;
    side_summary before = summarise(evidence, 0, evidence->before, variance);
    side_summary after = summarise(evidence, evidence->before, evidence->count, variance);
    unsigned degrees = EXPECTATION_DEGREES + (unsigned)evidence->count - 2;
    double error = sqrt((EXPECTATION_DEGREES + before.misfit + after.misfit) / degrees *
                        (1 / before.weight + 1 / after.weight));
    return (lp_estimate){after.mean - before.mean,
                         error * lp_t_quantile(INTERVAL_TAIL, degrees) + evidence->bias,
                         error * lp_t_quantile(risk, degrees) + evidence->bias};
}
