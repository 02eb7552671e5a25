/* A zone's part of the peak needs no copy of all zones at each new peak. A pool numbers its peaks,
 * and a zone saves its bytes just before the first change to them after a peak. */
#include "kinds/memory/stats.h"

#include <stdlib.h>

typedef struct usage {
    struct usage_key {
        lapse_id pool, site;
        lapse_stack_id stack;
    } key;
    lp_memory_totals totals;
    uint64_t bytes;
    uint64_t peak_number; /* of a pool's latest peak; for a zone, the one its peak_bytes is from */
} usage;

typedef struct memory_summer {
    int64_t to;
    lp_memory_grouping grouping;
    lp_records pools, sites;
    size_t max_leaks, leak_capacity;
    lp_memory_stats *stats;
    bool failed;
} memory_summer;

static bool find_usages(memory_summer *self, const lp_allocation *allocation, usage **pool,
                        usage **site) {
    *pool = lp_records_get(&self->pools, &(struct usage_key){.pool = allocation->pool});
    *site = lp_records_get(
        &self->sites,
        &(struct usage_key){allocation->pool, allocation->zone_site,
                            self->grouping == LP_MEMORY_BY_STACK ? allocation->stack : 0});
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

static int compare_leaks(const void *left, const void *right, void *context) {
    (void)context;
    const lp_allocation *a = left, *b = right;
    int orders[] = {LP_COMPARE(b->size, a->size), LP_COMPARE(a->time, b->time),
                    LP_COMPARE(a->address, b->address)};
    return LP_FIRST_ORDER(orders);
}

static void keep_largest_leaks(memory_summer *self) {
    lp_memory_stats *stats = self->stats;
    lp_sort(stats->leaks, stats->leak_count, sizeof *stats->leaks, compare_leaks, NULL);
    stats->leak_count = LP_MIN(stats->leak_count, self->max_leaks);
}

static void add_leak(memory_summer *self, const lp_allocation *allocation) {
    lp_memory_stats *stats = self->stats;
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
        totals->allocations++;
        totals->allocated_bytes += allocation->size;
        totals->live_allocations += live;
        totals->live_bytes += live ? allocation->size : 0;
        totals->unknown_allocations += unknown;
        totals->unknown_bytes += unknown ? allocation->size : 0;
    }
    if (live && self->max_leaks > 0)
        add_leak(self, allocation);
}

/* `context` is not null to go by live bytes first. */
static int compare_totals(const void *left, const void *right, void *context) {
    const lp_memory_totals *a = left, *b = right;
    int orders[] = {context ? LP_COMPARE(b->live_bytes, a->live_bytes) : 0,
                    LP_COMPARE(b->peak_bytes, a->peak_bytes),
                    LP_COMPARE(b->allocated_bytes, a->allocated_bytes),
                    LP_COMPARE(a->pool, b->pool),
                    LP_COMPARE(a->site, b->site),
                    LP_COMPARE(a->stack, b->stack)};
    return LP_FIRST_ORDER(orders);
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
    }
    *count = usages->count;
    lp_sort(list, *count, sizeof *list, compare_totals, of_sites ? usages : NULL);
    return list;
}

bool lp_memory_stats_compute(lapse_trace *trace, const lp_filter *filter,
                             lp_memory_grouping grouping, size_t max_leaks, bool finds_misuse,
                             lp_memory_stats *stats) {
    *stats = (lp_memory_stats){0};
    lp_allocation_cursor *cursor =
        lp_allocations_open(trace, filter, finds_misuse ? &stats->warnings : NULL);
    if (!cursor)
        return false;
    memory_summer self = {
        .to = filter->to, .grouping = grouping, .max_leaks = max_leaks, .stats = stats};
    self.pools = self.sites = LP_RECORDS_OF(struct usage_key, usage);
    lp_allocations_watch_usage(cursor, change_usage, &self);
    for (const lp_allocation *next; !self.failed && (next = lp_allocations_next(cursor));)
        add_allocation(&self, next);
    if (lp_allocations_close(cursor) && !self.failed) {
        keep_largest_leaks(&self);
        stats->pools = list_totals(&self, &self.pools, &stats->pool_count);
        stats->sites = list_totals(&self, &self.sites, &stats->site_count);
    }
    lp_records_free(&self.pools);
    lp_records_free(&self.sites);
    bool succeeded = stats->pools && stats->sites;
    if (!succeeded)
        lp_memory_stats_free(stats);
    return succeeded;
}

void lp_memory_stats_free(lp_memory_stats *stats) {
    free(stats->pools);
    free(stats->sites);
    free(stats->leaks);
    lp_warnings_free(&stats->warnings);
    *stats = (lp_memory_stats){0};
}
