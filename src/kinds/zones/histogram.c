#include "kinds/zones/histogram.h"

#include "query/arithmetic.h"

/* Where a duration lies between the minimum, 0, and just past the maximum, 1. */
static double position_of(const lp_durations *durations, bool logarithmic, int64_t ns) {
    double low = (double)durations->min + 1, high = (double)durations->max + 2;
    double at = (double)ns + 1;
    return logarithmic ? log(at / low) / log(high / low) : (at - low) / (high - low);
}

size_t lp_histogram(const lp_durations *durations, bool logarithmic, lp_bin *bins,
                    size_t capacity) {
    size_t count = 0;
    int64_t last_slot = -1;
    uint64_t room[LP_DURATION_BUCKETS];
    const uint64_t *counts = lp_durations_counts(durations, room);
    for (uint32_t i = 0; durations->count && capacity && i < durations->bucket_count; i++) {
        uint32_t bucket = durations->first_bucket + i;
        int64_t from = LP_MAX(lp_durations_bucket_start(bucket), durations->min);
        int64_t to = LP_MIN(lp_durations_bucket_start(bucket + 1) - 1, durations->max);
        int64_t slot =
            lp_round(floor(position_of(durations, logarithmic, from) * (double)capacity));
        if (slot > last_slot && count < capacity)
            bins[count++] = (lp_bin){.from = from};
        last_slot = slot;
        bins[count - 1].to = to;
        bins[count - 1].count += counts[i];
    }
    return count;
}
