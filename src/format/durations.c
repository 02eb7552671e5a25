#include "durations.h"

#include "bytes.h"

#include <stdlib.h>

bool lp_durations_widen(lp_durations *durations, int64_t min, int64_t max) {
    if (durations->buckets) {
        min = LP_MIN(min, durations->min);
        max = LP_MAX(max, durations->max);
    }
    uint32_t first = lp_durations_bucket(min);
    uint32_t count = lp_durations_bucket(max) - first + 1;
    if (!durations->buckets || count != durations->bucket_count) {
        uint64_t *buckets = (uint64_t *)calloc(count, sizeof *buckets);
        if (!buckets)
            return false;
        if (durations->buckets)
            memcpy(buckets + (durations->first_bucket - first), durations->buckets,
                   durations->bucket_count * sizeof *buckets);
        free(durations->buckets);
        durations->buckets = buckets;
        durations->first_bucket = first;
        durations->bucket_count = count;
    }
    durations->min = min;
    durations->max = max;
    return true;
}

bool lp_durations_add(lp_durations *durations, int64_t ns) {
    ns = LP_MAX(ns, 0);
    bool within = durations->buckets && ns >= durations->min && ns <= durations->max;
    if (!within && !lp_durations_widen(durations, ns, ns))
        return false;
    durations->buckets[lp_durations_bucket(ns) - durations->first_bucket]++;
    durations->count++;
    durations->sum = lp_wrapping_add(durations->sum, ns);
    durations->sum_of_squares += (double)ns * (double)ns;
    return true;
}

bool lp_durations_merge(lp_durations *into, const lp_durations *from) {
    if (from->count == 0)
        return true;
    if (!lp_durations_widen(into, from->min, from->max))
        return false;
    uint64_t *buckets = into->buckets + (from->first_bucket - into->first_bucket);
    for (uint32_t i = 0; i < from->bucket_count; i++)
        buckets[i] += from->buckets[i];
    into->count += from->count;
    into->sum = lp_wrapping_add(into->sum, from->sum);
    into->sum_of_squares += from->sum_of_squares;
    return true;
}

void lp_durations_free(lp_durations *durations) {
    free(durations->buckets);
    memset(durations, 0, sizeof *durations);
}

static unsigned durations_bucket_shift(uint32_t bucket) {
    return bucket < 128 ? 0 : bucket / 64 - 1;
}

int64_t lp_durations_bucket_start(uint32_t bucket) {
    if (bucket > lp_durations_bucket(INT64_MAX))
        return INT64_MAX;
    unsigned shift = durations_bucket_shift(bucket);
    return (int64_t)(bucket - shift * 64) << shift;
}

int64_t lp_durations_percentile(const lp_durations *durations, double fraction) {
    if (durations->count == 0)
        return 0;
    /* The rank is this rounded up. The allowance keeps 0.07 of 100 from becoming the 8th. */
    double position = fraction * (double)durations->count * (1 - 1e-15);
    if (!(position > 1))
        return durations->min;
    if (position > (double)(durations->count - 1))
        return durations->max;
    uint32_t i = 0;
    for (uint64_t seen = 0; i + 1 < durations->bucket_count; i++) {
        seen += durations->buckets[i];
        if ((double)seen >= position)
            break;
    }
    uint32_t bucket = durations->first_bucket + i;
    int64_t width = (int64_t)1 << durations_bucket_shift(bucket);
    int64_t middle = lp_durations_bucket_start(bucket) + width / 2;
    return LP_MAX(durations->min, LP_MIN(middle, durations->max));
}
