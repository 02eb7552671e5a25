/* A mergeable distribution of durations: exact count, sum, extremes and deviation, and a histogram
 * with 64 buckets to the octave, so that a percentile is within 1 %. A zeroed struct is empty.
 *
 * One slow zone among a few quick ones spans a thousand buckets, and a trace may have 100,000 sites
 * like that. So a histogram starts sparse: as a list with the bucket of each duration, and then as
 * a small hash table of the buckets in use. It becomes an array once it has counted so much that
 * the array's size no longer matters. */
#ifndef LAPSE_INDEX_DURATIONS_H
#define LAPSE_INDEX_DURATIONS_H

#include "../base/bytes.h"

#define LP_DURATION_BUCKETS 3712

typedef struct lp_durations {
    uint64_t count;
    int64_t sum, min, max;
    double sum_of_squares;
    uint64_t *buckets; /* from first_bucket on; null while it is sparse */
    union {
        uint16_t *list;  /* if list_room is not 0 */
        uint32_t *slots; /* if slot_count is not 0: each 0, or a count and its bucket */
    };
    uint16_t first_bucket, bucket_count; /* from that of min to that of max */
    uint16_t slot_count, slots_used;
    uint16_t list_room, listed;
} lp_durations;

/* These two return false, and change nothing, if memory runs out. A negative `ns` counts as 0. */
bool lp_durations_add(lp_durations *durations, int64_t ns);
bool lp_durations_merge(lp_durations *into, const lp_durations *from);
/* Merges without copying where it can, and empties `from` even if it fails. */
bool lp_durations_move(lp_durations *into, lp_durations *from);
void lp_durations_free(lp_durations *durations);
/* Starts loading what adding this duration will change. */
void lp_durations_prefetch(const lp_durations *durations, int64_t ns);

static inline size_t lp_durations_memory(const lp_durations *durations) {
    return durations->buckets ? durations->bucket_count * sizeof *durations->buckets
                              : durations->slot_count * sizeof *durations->slots +
                                    durations->list_room * sizeof *durations->list;
}

/* For a copy of a histogram, whose memory stays the original's: gives it this array instead. */
static inline void lp_durations_use_array(lp_durations *copy, uint64_t *buckets) {
    copy->buckets = buckets;
    copy->slots = NULL;
    copy->slot_count = copy->slots_used = copy->list_room = copy->listed = 0;
}

/* The counts of the buckets from first_bucket on: its own, or `room` filled in, which must have
 * space for LP_DURATION_BUCKETS. */
const uint64_t *lp_durations_counts(const lp_durations *durations, uint64_t *room);

/* Nearest rank, for a fraction from 0 to 1; within min and max; 0 if empty. */
int64_t lp_durations_percentile(const lp_durations *durations, double fraction);

/* The shortest duration that falls in a bucket. */
int64_t lp_durations_bucket_start(uint32_t bucket);

/* Below 128 ns every duration has a bucket of its own. `ns` must not be negative. */
static inline uint32_t lp_durations_bucket(int64_t ns) {
    unsigned shift = (unsigned)lp_highest_bit((uint64_t)ns | 64) - 6;
    return shift * 64 + (uint32_t)(ns >> shift);
}

/* For a caller that keeps the count and the sums itself. It first makes room for `count` more
 * durations within [min, max], in at most `buckets` different buckets, and then counts them. False,
 * with nothing changed, if memory runs out. */
bool lp_durations_make_room(lp_durations *durations, int64_t min, int64_t max, uint64_t count,
                            size_t buckets);
void lp_durations_count_in(lp_durations *durations, uint32_t bucket, uint64_t count);
/* Makes room in the array, which the caller may then count in directly. */
bool lp_durations_widen(lp_durations *durations, int64_t min, int64_t max);

#endif
