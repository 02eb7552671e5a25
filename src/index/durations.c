#include "durations.h"

#define DURATIONS_BUCKET_BITS 12
#define DURATIONS_BUCKET_MASK ((1u << DURATIONS_BUCKET_BITS) - 1)
#define DURATIONS_MOST_SPARSE 16384 /* a slot's other 20 bits hold more than this */
#define DURATIONS_FEWEST_SLOTS 4
#define DURATIONS_MOST_LISTED 236

static inline uint32_t durations_home(uint32_t slot_count, uint32_t bucket) {
    return (bucket * 40503u & 0xffffu) * slot_count >> 16;
}

/* The bucket's slot, or the free one where it belongs. */
static inline uint32_t *durations_slot(uint32_t *slots, uint32_t slot_count, uint32_t bucket) {
    uint32_t at = durations_home(slot_count, bucket);
    while (slots[at] && (slots[at] & DURATIONS_BUCKET_MASK) != bucket)
        at = (at + 1) & (slot_count - 1);
    return &slots[at];
}

static inline void durations_count_in(lp_durations *durations, uint32_t bucket, uint64_t count) {
    if (durations->buckets) {
        durations->buckets[bucket - durations->first_bucket] += count;
    } else if (durations->list_room) {
        for (; count; count--)
            durations->list[durations->listed++] = (uint16_t)bucket;
    } else if (count) {
        uint32_t *slot = durations_slot(durations->slots, durations->slot_count, bucket);
        durations->slots_used = (uint16_t)(durations->slots_used + (*slot == 0));
        *slot = (*slot | bucket) + ((uint32_t)count << DURATIONS_BUCKET_BITS);
    }
}

void lp_durations_count_in(lp_durations *durations, uint32_t bucket, uint64_t count) {
    durations_count_in(durations, bucket, count);
}

static size_t durations_entry_count(const lp_durations *durations) {
    return (size_t)durations->listed + durations->slot_count;
}

/* One of a sparse histogram, in the form of a slot. A list may have a bucket many times. */
static inline uint32_t durations_entry(const lp_durations *durations, size_t index) {
    return durations->list_room ? durations->list[index] | 1u << DURATIONS_BUCKET_BITS
                                : durations->slots[index];
}

static void durations_spread_slots(const lp_durations *durations, uint32_t first,
                                   uint64_t *counts) {
    for (size_t i = 0; i < durations_entry_count(durations); i++) {
        uint32_t slot = durations_entry(durations, i);
        if (slot)
            counts[(slot & DURATIONS_BUCKET_MASK) - first] += slot >> DURATIONS_BUCKET_BITS;
    }
}

const uint64_t *lp_durations_counts(const lp_durations *durations, uint64_t *room) {
    if (durations->buckets)
        return durations->buckets;
    memset(room, 0, durations->bucket_count * sizeof *room);
    durations_spread_slots(durations, durations->first_bucket, room);
    return room;
}

/* A copy whose extremes and range of buckets take in [min, max], with its storage as it was. */
static lp_durations durations_stretched(const lp_durations *durations, int64_t min, int64_t max) {
    lp_durations wider = *durations;
    wider.min = durations->bucket_count ? LP_MIN(min, durations->min) : min;
    wider.max = durations->bucket_count ? LP_MAX(max, durations->max) : max;
    wider.first_bucket = (uint16_t)lp_durations_bucket(wider.min);
    wider.bucket_count = (uint16_t)(lp_durations_bucket(wider.max) - wider.first_bucket + 1);
    return wider;
}

bool lp_durations_widen(lp_durations *durations, int64_t min, int64_t max) {
    lp_durations wider = durations_stretched(durations, min, max);
    if (!durations->buckets || wider.bucket_count != durations->bucket_count) {
        lp_durations_use_array(&wider, (uint64_t *)lp_calloc(wider.bucket_count, sizeof(uint64_t)));
        if (!wider.buckets)
            return false;
        if (durations->buckets)
            memcpy(wider.buckets + (durations->first_bucket - wider.first_bucket),
                   durations->buckets, durations->bucket_count * sizeof *wider.buckets);
        durations_spread_slots(durations, wider.first_bucket, wider.buckets);
        lp_durations_free(durations);
    }
    *durations = wider;
    return true;
}

static bool durations_slots_hold(size_t slot_count, size_t buckets) {
    return buckets <= slot_count / 4 * 3;
}

/* Of the buckets of a sparse histogram. */
static size_t durations_most_in_use(const lp_durations *durations) {
    return (size_t)durations->listed + durations->slots_used;
}

static void durations_count_entries(lp_durations *into, const lp_durations *from) {
    for (size_t i = 0; i < durations_entry_count(from); i++) {
        uint32_t slot = durations_entry(from, i);
        if (slot)
            durations_count_in(into, slot & DURATIONS_BUCKET_MASK, slot >> DURATIONS_BUCKET_BITS);
    }
}

static bool durations_grow_slots(lp_durations *durations, size_t buckets) {
    lp_durations grown = *durations;
    grown.slots_used = grown.list_room = grown.listed = 0;
    for (grown.slot_count = DURATIONS_FEWEST_SLOTS;
         !durations_slots_hold(grown.slot_count, buckets);)
        grown.slot_count = (uint16_t)(2 * grown.slot_count);
    grown.slots = (uint32_t *)lp_calloc(grown.slot_count, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    durations_count_entries(&grown, durations);
    lp_free(durations->slots);
    *durations = grown;
    return true;
}

/* It grows by 64 bytes from the 24 that an allocation has at least. */
static bool durations_reserve_list(lp_durations *durations, size_t count) {
    if (durations->list_room && count <= durations->list_room)
        return true;
    size_t room = 12 + (count + 19) / 32 * 32;
    uint16_t *list = (uint16_t *)lp_realloc(durations->list, room * sizeof *list);
    if (!list)
        return false;
    durations->list = list;
    durations->list_room = (uint16_t)room;
    return true;
}

bool lp_durations_make_room(lp_durations *durations, int64_t min, int64_t max, uint64_t count,
                            size_t buckets) {
    if (durations->buckets || count > DURATIONS_MOST_SPARSE ||
        durations->count + count > DURATIONS_MOST_SPARSE)
        return lp_durations_widen(durations, min, max);
    lp_durations wider = durations_stretched(durations, min, max);
    buckets = LP_MIN(durations_most_in_use(&wider) + buckets, (size_t)wider.bucket_count);
    bool has_room = wider.slot_count == 0 && wider.listed + count <= DURATIONS_MOST_LISTED
                        ? durations_reserve_list(&wider, wider.listed + (size_t)count)
                        : durations_slots_hold(wider.slot_count, buckets) ||
                              durations_grow_slots(&wider, buckets);
    if (has_room)
        *durations = wider;
    return has_room;
}

bool lp_durations_add(lp_durations *durations, int64_t ns) {
    ns = LP_MAX(ns, 0);
    bool has_room = ns >= durations->min && ns <= durations->max &&
                    (durations->buckets || durations->listed < durations->list_room ||
                     (durations->count < DURATIONS_MOST_SPARSE &&
                      durations_slots_hold(durations->slot_count, durations->slots_used + 1u)));
    if (LP_RARELY(!has_room) && !lp_durations_make_room(durations, ns, ns, 1, 1))
        return false;
    durations_count_in(durations, lp_durations_bucket(ns), 1);
    durations->count++;
    durations->sum = lp_wrapping_add(durations->sum, ns);
    durations->sum_of_squares += (double)ns * (double)ns;
    return true;
}

void lp_durations_prefetch(const lp_durations *durations, int64_t ns) {
    uint32_t bucket = lp_durations_bucket(LP_MAX(ns, 0));
    if (durations->list_room)
        LP_PREFETCH(&durations->list[durations->listed]);
    else if (durations->slots)
        LP_PREFETCH(&durations->slots[durations_home(durations->slot_count, bucket)]);
    else if (durations->buckets && bucket - durations->first_bucket < durations->bucket_count)
        LP_PREFETCH(&durations->buckets[bucket - durations->first_bucket]);
}

bool lp_durations_merge(lp_durations *into, const lp_durations *from) {
    if (from->count == 0)
        return true;
    if (from->buckets ? !lp_durations_widen(into, from->min, from->max)
                      : !lp_durations_make_room(into, from->min, from->max, from->count,
                                                durations_most_in_use(from)))
        return false;
    for (uint32_t i = 0; from->buckets && i < from->bucket_count; i++)
        into->buckets[from->first_bucket - into->first_bucket + i] += from->buckets[i];
    durations_count_entries(into, from);
    into->count += from->count;
    into->sum = lp_wrapping_add(into->sum, from->sum);
    into->sum_of_squares += from->sum_of_squares;
    return true;
}

bool lp_durations_move(lp_durations *into, lp_durations *from) {
    if (into->count == 0) {
        lp_durations empty = *into;
        *into = *from;
        *from = empty;
    }
    bool merged = lp_durations_merge(into, from);
    lp_durations_free(from);
    return merged;
}

void lp_durations_free(lp_durations *durations) {
    lp_free(durations->buckets);
    lp_free(durations->slots);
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

/* The first of the counts with which their sum reaches `position`, or else the last. The position
 * becomes that within it. */
static uint32_t durations_find_position(const uint64_t *counts, uint32_t count, double *position) {
    uint32_t at = 0;
    uint64_t before = 0;
    for (; at + 1 < count && (double)(before + counts[at]) < *position; at++)
        before += counts[at];
    *position -= (double)before;
    return at;
}

/* First the octave and then the bucket in it, which is quicker than spreading all of them out. */
static uint32_t durations_find_in_slots(const lp_durations *durations, double position) {
    uint64_t octaves[LP_DURATION_BUCKETS / 64] = {0}, buckets[64] = {0};
    for (size_t i = 0; i < durations_entry_count(durations); i++) {
        uint32_t slot = durations_entry(durations, i);
        octaves[(slot & DURATIONS_BUCKET_MASK) / 64] += slot >> DURATIONS_BUCKET_BITS;
    }
    uint32_t octave = durations_find_position(octaves, LP_DURATION_BUCKETS / 64, &position);
    for (size_t i = 0; i < durations_entry_count(durations); i++) {
        uint32_t slot = durations_entry(durations, i);
        buckets[slot % 64] +=
            (slot >> DURATIONS_BUCKET_BITS) * ((slot & DURATIONS_BUCKET_MASK) / 64 == octave);
    }
    return octave * 64 + durations_find_position(buckets, 64, &position);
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
    uint32_t bucket =
        durations->buckets
            ? durations->first_bucket +
                  durations_find_position(durations->buckets, durations->bucket_count, &position)
            : durations_find_in_slots(durations, position);
    int64_t width = (int64_t)1 << durations_bucket_shift(bucket);
    int64_t middle = lp_durations_bucket_start(bucket) + width / 2;
    return LP_MAX(durations->min, LP_MIN(middle, durations->max));
}
