/* A zone's part of the peak needs no copy of all zones at each new peak. A pool numbers its peaks,
 * and a zone saves its bytes just before the first change to them after a peak. */
#include "kinds/memory/stats.h"

#include "common/containers.h"
#include "kinds/frames/frames.h"

#include <stdlib.h>

typedef struct usage {
    struct usage_key {
        lapse_id pool, site;
        lapse_stack_id stack;
        uint32_t frame; /* its place in the list, from 1 */
    } key;
    lp_memory_totals totals;
    uint64_t bytes;
    uint64_t peak_number; /* of a pool's latest peak; for a zone, the one its peak_bytes is from */
} usage;

typedef struct memory_summer {
    lapse_trace *trace;
    int64_t to;
    lp_memory_grouping grouping;
    lp_records pools, sites;
    bool by_frame;
    lp_frame *frames;
    size_t frame_count, frame_capacity;
    size_t max_leaks, leak_capacity;
    lp_memory_stats *stats;
    bool failed;
} memory_summer;

/* A frame has its begin but not its end. */
static uint32_t frame_at(const memory_summer *self, int64_t time) {
    size_t low = 0, high = self->frame_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (self->frames[middle].end <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low < self->frame_count && self->frames[low].begin <= time ? (uint32_t)low + 1 : 0;
}

static bool find_usages(memory_summer *self, const lp_allocation *allocation, usage **pool,
                        usage **site) {
    struct usage_key key = {.pool = allocation->pool};
    *pool = lp_records_get(&self->pools, &key);
    if (self->by_frame)
        key.frame = frame_at(self, allocation->time);
    else
        key.site = allocation->zone_site;
    key.stack = self->grouping == LP_MEMORY_BY_STACK ? allocation->stack : 0;
    *site = lp_records_get(&self->sites, &key);
    self->failed |= !*pool || !*site;
    return *pool && *site;
}

static void catch_up_with_peak(usage *site, const usage *pool) {
    if (site->peak_number != pool->peak_number)
        site->totals.peak_bytes = site->bytes;
    site->peak_number = pool->peak_number;
    site->totals.peak_time = pool->totals.peak_time;
}

static void change_usage(void *context, int64_t time, const lp_allocation *allocation,
                         bool in_use) {
    memory_summer *self = context;
    usage *pool, *site;
    if (time > self->to || !find_usages(self, allocation, &pool, &site))
        return;
    catch_up_with_peak(site, pool);
    uint64_t change = in_use ? allocation->size : 0 - allocation->size;
    site->bytes += change;
    pool->bytes += change;
    if (pool->bytes > pool->totals.peak_bytes) {
        pool->totals.peak_bytes = pool->bytes;
        pool->totals.peak_time = time;
        pool->peak_number++;
    }
}

LP_ORDER(compare_leaks, lp_allocation, LP_FALLING(own_size), LP_RISING(time), LP_RISING(address));

static void keep_largest_leaks(memory_summer *self) {
    lp_memory_stats *stats = self->stats;
    lp_sort(stats->leaks, stats->leak_count, sizeof *stats->leaks, compare_leaks, NULL);
    stats->leak_count = LP_MIN(stats->leak_count, self->max_leaks);
}

static void add_leak(memory_summer *self, const lp_allocation *allocation) {
    lp_memory_stats *stats = self->stats;
    stats->all_leaks++;
    if (stats->leak_count / 2 > self->max_leaks)
        keep_largest_leaks(self);
    lp_allocation *leak = LP_APPEND(stats->leaks, stats->leak_count, self->leak_capacity);
    if (leak)
        *leak = *allocation;
    self->failed |= !leak;
}

static void add_allocation(memory_summer *self, const lp_allocation *allocation) {
    usage *usages[2];
    if (!find_usages(self, allocation, &usages[0], &usages[1]))
        return;
    bool unknown = allocation->fate == LP_FATE_UNKNOWN;
    bool live = allocation->fate == LP_LIVE || (!unknown && allocation->freed_time > self->to);
    for (size_t i = 0; i < 2; i++) {
        lp_memory_totals *totals = &usages[i]->totals;
        totals->is_automatic |= allocation->is_automatic;
        totals->allocations += allocation->count;
        totals->short_lived += allocation->is_short_lived ? allocation->count : 0;
        totals->allocated_bytes += allocation->size;
        totals->live_allocations += live ? allocation->count : 0;
        totals->live_bytes += live ? allocation->size : 0;
        totals->unknown_allocations += unknown ? allocation->count : 0;
        totals->unknown_bytes += unknown ? allocation->size : 0;
    }
    if (live && self->max_leaks > 0 && !lp_pool_is_reserved(self->trace, allocation->pool))
        add_leak(self, allocation);
}

static int compare_totals(const lp_memory_totals *a, const lp_memory_totals *b) {
    int orders[] = {LP_COMPARE(b->peak_bytes, a->peak_bytes),
                    LP_COMPARE(b->allocated_bytes, a->allocated_bytes),
                    LP_COMPARE(a->pool, b->pool),
                    LP_COMPARE(a->site, b->site),
                    LP_COMPARE(a->stack, b->stack),
                    LP_COMPARE(a->frame, b->frame)};
    return LP_FIRST_ORDER(orders);
}

const char *const lp_memory_measures[] = {"peak",        "leaked",    "calls",
                                          "short-lived", "allocated", NULL};

uint64_t lp_memory_amount(const lp_memory_totals *totals, lp_memory_measure measure) {
    const uint64_t amounts[] = {totals->peak_bytes, totals->live_bytes, totals->allocations,
                                totals->short_lived, totals->allocated_bytes};
    return amounts[measure];
}

bool lp_pool_is_reserved(const lapse_trace *trace, lapse_id pool) {
    const lapse_definition *defined = lapse_trace_definition(trace, pool);
    return defined && (defined->flags & LAPSE_POOL_IS_RESERVED);
}

typedef struct totals_order {
    const lapse_trace *trace;
    lp_memory_measure measure;
} totals_order;

static int compare_amounts(const void *left, const void *right, void *context) {
    const lp_memory_totals *a = left, *b = right;
    const totals_order *by = context;
    int order = a->pool == b->pool ? 0
                                   : lp_pool_is_reserved(by->trace, a->pool) -
                                         lp_pool_is_reserved(by->trace, b->pool);
    if (!order)
        order = LP_COMPARE(lp_memory_amount(b, by->measure), lp_memory_amount(a, by->measure));
    return order ? order : compare_totals(a, b);
}

void lp_sort_memory_totals(const lapse_trace *trace, lp_memory_totals *all, size_t count,
                           lp_memory_measure measure) {
    lp_sort(all, count, sizeof *all, compare_amounts, &(totals_order){trace, measure});
}

static lp_memory_totals *list_totals(const memory_summer *self, const lp_records *usages,
                                     size_t *count) {
    bool of_sites = usages == &self->sites;
    lp_memory_totals *list = calloc(usages->count + 1, sizeof *list);
    if (!list)
        return NULL;
    for (size_t i = 0; i < usages->count; i++) {
        usage *item = (usage *)usages->all + i;
        if (of_sites)
            catch_up_with_peak(
                item, lp_records_find(&self->pools, &(struct usage_key){.pool = item->key.pool}));
        list[i] = item->totals;
        list[i].pool = item->key.pool;
        list[i].site = item->key.site;
        list[i].stack = item->key.stack;
        list[i].frame = item->key.frame ? (int64_t)self->frames[item->key.frame - 1].number : -1;
    }
    *count = usages->count;
    lp_sort_memory_totals(self->trace, list, *count, of_sites ? LP_LEAKED : LP_AT_PEAK);
    return list;
}

static bool sum_allocations(memory_summer *self, const lp_filter *filter, bool finds_misuse) {
    lp_memory_stats *stats = self->stats;
    *stats = (lp_memory_stats){0};
    lp_allocation_cursor *cursor =
        lp_allocations_open(self->trace, filter, finds_misuse ? &stats->warnings : NULL);
    if (!cursor)
        return false;
    self->to = filter->to;
    self->pools = self->sites = LP_RECORDS_OF(struct usage_key, usage);
    lp_allocations_watch_usage(cursor, change_usage, self);
    for (const lp_allocation *next; !self->failed && (next = lp_allocations_next(cursor));)
        add_allocation(self, next);
    if (lp_allocations_close(cursor) && !self->failed) {
        keep_largest_leaks(self);
        stats->pools = list_totals(self, &self->pools, &stats->pool_count);
        stats->sites = list_totals(self, &self->sites, &stats->site_count);
    }
    lp_records_free(&self->pools);
    lp_records_free(&self->sites);
    bool succeeded = stats->pools && stats->sites;
    if (!succeeded)
        lp_memory_stats_free(stats);
    return succeeded;
}

bool lp_memory_stats_compute(lapse_trace *trace, const lp_filter *filter,
                             lp_memory_grouping grouping, size_t max_leaks, bool finds_misuse,
                             lp_memory_stats *stats) {
    memory_summer self = {
        .trace = trace, .grouping = grouping, .max_leaks = max_leaks, .stats = stats};
    return sum_allocations(&self, filter, finds_misuse);
}

static bool add_frame(void *context, const lp_frame *frame) {
    memory_summer *self = context;
    lp_frame *added = LP_APPEND(self->frames, self->frame_count, self->frame_capacity);
    if (added)
        *added = *frame;
    self->failed |= !added;
    return added;
}

bool lp_memory_stats_by_frame(lapse_trace *trace, const lp_filter *filter, lapse_id set,
                              lp_memory_stats *stats) {
    memory_summer self = {.trace = trace, .by_frame = true, .stats = stats};
    *stats = (lp_memory_stats){0};
    bool succeeded = lp_frames_visit(trace, set, INT64_MIN, INT64_MAX, add_frame, &self) &&
                     sum_allocations(&self, filter, false);
    free(self.frames);
    return succeeded;
}

void lp_memory_stats_free(lp_memory_stats *stats) {
    free(stats->pools);
    free(stats->sites);
    free(stats->leaks);
    lp_warnings_free(&stats->warnings);
    *stats = (lp_memory_stats){0};
}
