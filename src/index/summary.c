#include "summary.h"

/* What the map and the allocator add to each site. */
#define SUMMARY_SITE_OVERHEAD 64
/* Up to so many sites, each gets an array of buckets at once, which is quickest to count in. */
#define SUMMARY_MOST_TALLIED_SITES 4096
#define SUMMARY_BATCH 32u

/* Two codes of a block can be one site, as when two mangled names read the same. They then have to
 * share a tally, since growing the buckets moves them. */
typedef struct summary_entry {
    lp_site_summary site;
    struct lp_tally *tally; /* while a block is being added */
} summary_entry;

static lp_site_summary *summary_site(lp_summary *summary, lapse_id id) {
    uint64_t *address = lp_map_insert(&summary->sites, id);
    if (address && *address == 0) {
        *address = (uintptr_t)lp_calloc(1, sizeof(summary_entry));
        summary->memory += sizeof(summary_entry) + SUMMARY_SITE_OVERHEAD;
    }
    lp_map_entry entry = {id, address ? *address : 0};
    if (entry.value == 0) {
        lp_map_remove(&summary->sites, id);
        summary->failed = true;
    }
    return lp_summary_at(&entry);
}

static bool summary_may_grow(const lp_summary *summary) {
    return !summary->most_memory || summary->memory < summary->most_memory;
}

/* Accounts for a change to durations that took `before` bytes. Returns `succeeded`. */
static bool summary_note_change(lp_summary *summary, const lp_durations *durations, size_t before,
                                bool succeeded) {
    summary->failed |= !succeeded;
    summary->memory += lp_durations_memory(durations) - before;
    return succeeded;
}

static bool summary_widen(lp_summary *summary, lp_durations *durations, int64_t min, int64_t max) {
    size_t before = lp_durations_memory(durations);
    return summary_note_change(summary, durations, before,
                               summary_may_grow(summary) &&
                                   lp_durations_widen(durations, min, max));
}

/* The way without a tally, which leaves the site's histogram sparse. */
static inline void summary_add_to_site(lp_summary *summary, lp_site_summary *site,
                                       const lp_ended_zone *zone) {
    int64_t ns = zone->end - zone->begin;
    size_t before = lp_durations_memory(&site->durations);
    if (zone->flags & LAPSE_ZONE_UNFINISHED) {
        site->unfinished++;
    } else if (summary_note_change(summary, &site->durations, before,
                                   summary_may_grow(summary) &&
                                       lp_durations_add(&site->durations, ns))) {
        site->total_ns =
            lp_wrapping_add(site->total_ns, lp_wrapping_subtract(ns, zone->recursive_ns));
        site->self_ns = lp_wrapping_add(site->self_ns, lp_wrapping_subtract(ns, zone->child_ns));
    }
}

/* For a block whose zones nearly all have different sites. Each zone then misses the cache three
 * times, so zones go in batches, whose misses overlap. */
static void summary_add_scattered(lp_summary *summary, const lp_zone_block *block,
                                  const lp_ended_zone *zone, const lp_ended_zone *last,
                                  int64_t from) {
    lp_site_summary *sites[SUMMARY_BATCH];
    for (size_t count; (count = LP_MIN((size_t)(last - zone), SUMMARY_BATCH)) > 0; zone += count) {
        for (size_t i = 0; i < count; i++)
            lp_map_prefetch(&summary->sites, block->sites[zone[i].code]);
        for (size_t i = 0; i < count; i++) {
            sites[i] =
                zone[i].begin >= from ? summary_site(summary, block->sites[zone[i].code]) : NULL;
            if (sites[i]) {
                LP_PREFETCH(&sites[i]->durations);
                LP_PREFETCH(&sites[i]->self_ns);
            }
        }
        for (size_t i = 0; i < count; i++)
            if (sites[i])
                lp_durations_prefetch(&sites[i]->durations, zone[i].end - zone[i].begin);
        for (size_t i = 0; i < count; i++)
            if (sites[i])
                summary_add_to_site(summary, sites[i], &zone[i]);
    }
}

/* What one block adds to a site, for the durations that its buckets already have room for. Only the
 * two sums that lie together in a zone do so here, since compilers add neighbours as vectors. */
struct lp_tally {
    int64_t min;
    uint64_t width; /* durations from min to just under this more; 0 until the site is known */
    uint64_t child_ns, recursive_ns;
    uintptr_t buckets; /* the address that summary_bucket's 0 would have */
    uint64_t sum;
    double sum_of_squares;
    uint64_t count;
    lp_site_summary *site;
};

/* Up to here a double holds a duration exactly. */
#define SUMMARY_EXACT_NS ((int64_t)1 << 53)
#define SUMMARY_BUCKET_BIAS ((size_t)(1023 + 6) * 64)

/* lp_durations_bucket plus the bias, with no branch and no counting of leading zeros: a double's
 * exponent and first six bits are the octave and the place in it. Durations below 64 are moved into
 * the octave from 64, and all others are doubled to make room. */
static inline size_t summary_bucket(double ns) {
    return (size_t)(lp_bits_of_double(ns + (ns > 64 ? ns : 64)) >> 46);
}

/* A zone that is its site's first in the block, has flags, or is a new extreme. */
static LP_OUT_OF_LINE void summary_add_unusual_zone(lp_summary *summary, const lp_zone_block *block,
                                                    const lp_ended_zone *zone) {
    struct lp_tally *tally = &summary->tallies[zone->code];
    if (!tally->site)
        tally->site = summary_site(summary, block->sites[zone->code]);
    if (!tally->site)
        return;
    if (!tally->site->durations.buckets && summary->sites.count > SUMMARY_MOST_TALLIED_SITES) {
        summary_add_to_site(summary, tally->site, zone);
        return;
    }
    summary_entry *entry = (summary_entry *)tally->site;
    if (!entry->tally)
        entry->tally = tally;
    tally = entry->tally;
    lp_durations *durations = &tally->site->durations;
    int64_t ns = zone->end - zone->begin;
    if (zone->flags & LAPSE_ZONE_UNFINISHED) {
        tally->site->unfinished++;
    } else if (summary_widen(summary, durations, ns, ns)) {
        durations->buckets[lp_durations_bucket(ns) - durations->first_bucket]++;
        tally->count++;
        tally->sum += (uint64_t)ns;
        tally->sum_of_squares += (double)ns * (double)ns;
        tally->child_ns += (uint64_t)zone->child_ns;
        tally->recursive_ns += (uint64_t)zone->recursive_ns;
        tally->min = durations->min;
        tally->width =
            (uint64_t)LP_MAX(LP_MIN(durations->max, SUMMARY_EXACT_NS) + 1 - tally->min, 0);
        tally->buckets = (uintptr_t)durations->buckets -
                         (durations->first_bucket + SUMMARY_BUCKET_BIAS) * sizeof(uint64_t);
    }
}

static inline void summary_add_zone(lp_summary *summary, struct lp_tally *tallies,
                                    const lp_zone_block *block, const lp_ended_zone *zone) {
    struct lp_tally *tally = &tallies[zone->code];
    int64_t ns = zone->end - zone->begin;
    if (LP_RARELY((uint64_t)(ns - tally->min) >= tally->width || zone->flags)) {
        summary_add_unusual_zone(summary, block, zone);
        return;
    }
    double exact_ns = (double)ns;
    tally->count++;
    tally->sum += (uint64_t)ns;
    tally->child_ns += (uint64_t)zone->child_ns;
    tally->recursive_ns += (uint64_t)zone->recursive_ns;
    tally->sum_of_squares += exact_ns * exact_ns;
    ++*(uint64_t *)(tally->buckets + summary_bucket(exact_ns) * sizeof(uint64_t));
}

static void summary_add_tally(const struct lp_tally *tally) {
    lp_site_summary *site = tally->site;
    ((summary_entry *)site)->tally = NULL;
    site->durations.count += tally->count;
    site->durations.sum = lp_wrapping_add(site->durations.sum, (int64_t)tally->sum);
    site->durations.sum_of_squares += tally->sum_of_squares;
    site->total_ns = lp_wrapping_add(site->total_ns, (int64_t)(tally->sum - tally->recursive_ns));
    site->self_ns = lp_wrapping_add(site->self_ns, (int64_t)(tally->sum - tally->child_ns));
}

/* Their self times leave it out already. */
static void summary_add_discarded_children(lp_summary *summary, const lp_zone_block *block,
                                           const lp_ended_zone *zone, const lp_ended_zone *last,
                                           int64_t from) {
    for (; zone < last; zone++) {
        int64_t ns = block->discarded_ns[zone - block->zones];
        lp_site_summary *site = ns && zone->begin >= from && !(zone->flags & LAPSE_ZONE_UNFINISHED)
                                    ? summary_site(summary, block->sites[zone->code])
                                    : NULL;
        if (site)
            site->discarded_children_ns = lp_wrapping_add(site->discarded_children_ns, ns);
    }
}

void lp_summary_add_zones(lp_summary *summary, const lp_zone_block *block, int64_t from,
                          int64_t to) {
    const lp_ended_zone *zone = block->zones + lp_first_zone_ending_from(block, from);
    const lp_ended_zone *last =
        block->zones + lp_first_zone_ending_from(block, lp_clamp_time(to) + 1);
    if (zone >= last)
        return;
    if (block->has_discarded_children)
        summary_add_discarded_children(summary, block, zone, last, from);
    if (block->code_count > block->zone_count / 4) {
        summary_add_scattered(summary, block, zone, last, from);
        return;
    }
    if (!LP_RESERVE(summary->tallies, summary->tallies_capacity, block->code_count)) {
        summary->failed = true;
        return;
    }
    struct lp_tally *const tallies = summary->tallies;
    memset(tallies, 0, block->code_count * sizeof *tallies);
    if (block->block_stats.begin >= from) {
        for (; zone < last; zone++)
            summary_add_zone(summary, tallies, block, zone);
    }
    for (; zone < last; zone++)
        if (zone->begin >= from)
            summary_add_zone(summary, tallies, block, zone);
    for (size_t code = 0; code < block->code_count; code++)
        if (tallies[code].site)
            summary_add_tally(&tallies[code]);
}

void lp_summary_add_discards(lp_summary *summary, const lp_discards *row) {
    lp_site_summary *site = row->site ? summary_site(summary, row->site) : NULL;
    if (!site)
        return;
    if (row->count) {
        site->discarded += row->count;
        site->discarded_ns = lp_wrapping_add(site->discarded_ns, row->total_ns);
    } else {
        site->discarded_children_ns = lp_wrapping_add(site->discarded_children_ns, row->total_ns);
        site->self_ns = lp_wrapping_subtract(site->self_ns, row->total_ns);
    }
}

void lp_summary_add_block(lp_summary *summary, const lp_zone_block *block) {
    lp_summary_add_zones(summary, block, INT64_MIN, INT64_MAX);
    for (size_t i = 0; i < block->discard_count; i++)
        lp_summary_add_discards(summary, &block->discards[i]);
}

/* A summary that is left out for want of memory still has the counts taken. */
static void summary_take_short_counts(lp_summary *summary, lapse_id id, lp_short_counts *counts) {
    const uint32_t *const of = counts->by_duration;
    uint32_t min = 0, max = LP_SHORT_ZONE_NS - 1;
    while (min <= max && !of[min])
        min++;
    if (min > max)
        return;
    while (!of[max])
        max--;
    lp_site_summary *site = summary_site(summary, id);
    if (site && summary_widen(summary, &site->durations, min, max)) {
        lp_durations *durations = &site->durations;
        uint64_t count = 0, sum = 0, sum_of_squares = 0;
        for (uint64_t ns = min; ns <= max; ns++) {
            durations->buckets[lp_durations_bucket((int64_t)ns) - durations->first_bucket] +=
                of[ns];
            count += of[ns];
            sum += of[ns] * ns;
            sum_of_squares += of[ns] * ns * ns;
        }
        durations->count += count;
        durations->sum = lp_wrapping_add(durations->sum, (int64_t)sum);
        durations->sum_of_squares += (double)sum_of_squares;
        site->total_ns = lp_wrapping_add(site->total_ns, (int64_t)sum);
        site->self_ns = lp_wrapping_add(site->self_ns, (int64_t)(sum - counts->child_ns));
    }
    memset(counts, 0, sizeof *counts);
}

void lp_summary_take_short_zones(lp_summary *summary, lp_short_zones *zones) {
    size_t position = 0;
    for (const lp_map_entry *entry; (entry = lp_map_next(&zones->sites, &position));)
        summary_take_short_counts(summary, (lapse_id)entry->key, lp_short_counts_at(entry));
    summary->failed |= zones->failed;
    zones->failed = false;
    /* So that other sites get their turn. */
    if (zones->sites.count == LP_MOST_COUNTED_SITES)
        lp_short_zones_free(zones);
}

void lp_summary_add_earlier_sums(lp_summary *summary, const lp_open_zone *open) {
    lp_site_summary *site =
        open->child_ns || open->recursive_ns ? summary_site(summary, open->site) : NULL;
    if (!site)
        return;
    site->total_ns = lp_wrapping_subtract(site->total_ns, open->recursive_ns);
    site->self_ns = lp_wrapping_subtract(site->self_ns, open->child_ns);
}

static void summary_add_site(lp_summary *summary, lapse_id id, const lp_site_summary *from) {
    lp_site_summary *site = summary_site(summary, id);
    if (!site)
        return;
    size_t before = lp_durations_memory(&site->durations);
    summary_note_change(summary, &site->durations, before,
                        summary_may_grow(summary) &&
                            lp_durations_merge(&site->durations, &from->durations));
    site->total_ns = lp_wrapping_add(site->total_ns, from->total_ns);
    site->self_ns = lp_wrapping_add(site->self_ns, from->self_ns);
    site->discarded_children_ns =
        lp_wrapping_add(site->discarded_children_ns, from->discarded_children_ns);
    site->unfinished += from->unfinished;
    site->discarded += from->discarded;
    site->discarded_ns = lp_wrapping_add(site->discarded_ns, from->discarded_ns);
}

void lp_summary_add_summary(lp_summary *summary, const lp_summary *other) {
    size_t position = 0;
    summary->failed |= other->failed;
    for (const lp_map_entry *entry; (entry = lp_map_next(&other->sites, &position));)
        summary_add_site(summary, (lapse_id)entry->key, lp_summary_at(entry));
}

static void summary_put_durations(lp_buffer *records, const lp_durations *durations,
                                  uint64_t *room) {
    lp_put_varint(records, durations->count);
    if (durations->count == 0)
        return;
    uint8_t squares[sizeof(uint64_t)];
    lp_write_fixed(squares, lp_bits_of_double(durations->sum_of_squares), sizeof squares);
    lp_put_varint(records, (uint64_t)durations->min);
    lp_put_varint(records, (uint64_t)(durations->max - durations->min));
    lp_put_varint(records, (uint64_t)durations->sum);
    lp_put_bytes(records, squares, sizeof squares);
    const uint64_t *counts = lp_durations_counts(durations, room);
    for (uint32_t i = 0, empty = 0; i < durations->bucket_count; i++, empty++) {
        if (counts[i]) {
            lp_put_varint(records, empty);
            lp_put_varint(records, counts[i]);
            empty = 0;
        }
    }
}

static int summary_compare_entries(const void *left, const void *right, void *unused) {
    (void)unused;
    uint64_t a = ((const lp_map_entry *)left)->key, b = ((const lp_map_entry *)right)->key;
    return LP_COMPARE(a, b);
}

void lp_put_summary(lp_buffer *records, const lp_summary *summary) {
    lp_map_entry *entries = (lp_map_entry *)lp_malloc((summary->sites.count + 1) * sizeof *entries);
    uint64_t *room = (uint64_t *)lp_malloc(LP_DURATION_BUCKETS * sizeof *room);
    if (!entries || !room) {
        records->failed = true;
        lp_free(entries);
        lp_free(room);
        return;
    }
    size_t count = 0, position = 0;
    for (const lp_map_entry *entry; (entry = lp_map_next(&summary->sites, &position));)
        entries[count++] = *entry;
    lp_sort(entries, count, sizeof *entries, summary_compare_entries, NULL);
    for (size_t i = 0; i < count; i++) {
        const lp_site_summary *site = lp_summary_at(&entries[i]);
        lp_put_varint(records, entries[i].key - (i ? entries[i - 1].key : 0));
        summary_put_durations(records, &site->durations, room);
        lp_put_signed(records, lp_wrapping_subtract(site->durations.sum, site->total_ns));
        lp_put_signed(records, site->self_ns);
        lp_put_signed(records, site->discarded_children_ns);
        lp_put_varint(records, site->unfinished);
        lp_put_varint(records, site->discarded);
        lp_put_signed(records, site->discarded_ns);
    }
    lp_free(entries);
    lp_free(room);
}

/* Reads everything but the buckets, and returns those as they are stored. */
static lp_input summary_get_durations(lp_input *records, lp_durations *durations) {
    durations->count = lp_get_varint(records);
    if (durations->count == 0)
        return lp_input_of(NULL, 0);
    durations->min = (int64_t)lp_get_at_most(records, INT64_MAX);
    durations->max =
        durations->min + (int64_t)lp_get_at_most(records, (uint64_t)(INT64_MAX - durations->min));
    durations->sum = (int64_t)lp_get_varint(records);
    lp_input squares = lp_get_bytes(records, sizeof(uint64_t));
    uint64_t square_bits = squares.failed ? 0 : lp_read_u64(squares.at);
    memcpy(&durations->sum_of_squares, &square_bits, sizeof square_bits);

    lp_input buckets = *records;
    uint64_t above = lp_durations_bucket(durations->max) - lp_durations_bucket(durations->min);
    for (uint64_t left = durations->count; left && !records->failed;) {
        above -= lp_get_at_most(records, above);
        left -= lp_get_at_most(records, left);
    }
    buckets.left -= records->left;
    return buckets;
}

/* The buckets go straight into place, since most of a wide range of them are empty. */
static void summary_add_buckets(lp_summary *summary, lapse_id id, const lp_durations *stored,
                                lp_input buckets) {
    lp_site_summary *site = summary_site(summary, id);
    if (!site)
        return;
    lp_durations *durations = &site->durations;
    size_t before = lp_durations_memory(durations);
    bool has_room =
        summary_may_grow(summary) && lp_durations_make_room(durations, stored->min, stored->max,
                                                            stored->count, buckets.left / 2);
    if (!summary_note_change(summary, durations, before, has_room))
        return;
    for (uint32_t bucket = lp_durations_bucket(stored->min); buckets.left;) {
        bucket += (uint32_t)lp_get_varint(&buckets);
        lp_durations_count_in(durations, bucket, lp_get_varint(&buckets));
    }
    durations->count += stored->count;
    durations->sum = lp_wrapping_add(durations->sum, stored->sum);
    durations->sum_of_squares += stored->sum_of_squares;
}

/* With a null summary it only checks the records. */
static bool summary_read(lp_summary *summary, lp_input records, const lp_id_map *ids) {
    for (lapse_id stored_id = 0; records.left;) {
        stored_id += lp_get_u32(&records);
        lapse_id id = lp_map_id(ids, stored_id);
        lp_site_summary site;
        memset(&site, 0, sizeof site);
        lp_durations durations = site.durations;
        lp_input buckets = summary_get_durations(&records, &durations);
        site.total_ns = lp_wrapping_subtract(durations.sum, lp_get_signed(&records));
        site.self_ns = lp_get_signed(&records);
        site.discarded_children_ns = lp_get_signed(&records);
        site.unfinished = lp_get_varint(&records);
        site.discarded = lp_get_varint(&records);
        site.discarded_ns = lp_get_signed(&records);
        if (id == 0 || !(durations.sum_of_squares >= 0))
            return false;
        if (summary)
            summary_add_site(summary, id, &site);
        if (summary && durations.count)
            summary_add_buckets(summary, id, &durations, buckets);
    }
    return !records.failed;
}

bool lp_summary_add_stored(lp_summary *summary, lp_input records, const lp_id_map *ids) {
    return summary_read(NULL, records, ids) && summary_read(summary, records, ids);
}

void lp_site_summary_destroy(lp_site_summary *site) {
    if (site)
        lp_durations_free(&site->durations);
    lp_free(site);
}

void lp_summary_free(lp_summary *summary) {
    size_t position = 0;
    for (const lp_map_entry *entry; (entry = lp_map_next(&summary->sites, &position));)
        lp_site_summary_destroy(lp_summary_at(entry));
    lp_map_free(&summary->sites);
    lp_free(summary->tallies);
    memset(summary, 0, sizeof *summary);
}
