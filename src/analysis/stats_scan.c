/* Statistics by a pass over the zones.
 *
 * A zone knows the time in its descendants of the same site, which is enough to count recursion
 * once as long as a site's zones on one track share a row. When notes or parents split them, the
 * question becomes which descendants are in the same row. Zones arrive children first and are
 * numbered as they come, so a zone's descendants are those numbered from its level's `first` on.
 * Each row keeps a stack of the time that it has counted, by number; a zone takes its descendants'
 * entries off and puts its own on. Entries that no open level separates are merged, which bounds
 * the stack by the depth. */
#include "analysis/arithmetic.h"
#include "analysis/scan.h"
#include "analysis/stats_rows.h"

#include <stdlib.h>

typedef struct counted_time {
    uint64_t number;
    int64_t ns;
} counted_time;

typedef struct counted_stack {
    counted_time *entries;
    size_t count, capacity;
} counted_stack;

typedef struct worker {
    lp_row_finder finder;
    lp_stats_rows rows;
    bool splits_sites;
    counted_stack *stacks; /* one for each row */
    size_t stack_count, stack_capacity;
    uint64_t number, first[LAPSE_MAX_DEPTH + 1];
} worker;

static void merge_entries(counted_stack *stack, const uint64_t *first, unsigned levels) {
    size_t kept = 0;
    unsigned level = 0;
    for (size_t i = 0; i < stack->count; i++) {
        bool separated = kept == 0;
        for (; level < levels && first[level] <= stack->entries[i].number; level++)
            separated = true;
        if (separated)
            stack->entries[kept++] = stack->entries[i];
        else
            lp_accumulate(&stack->entries[kept - 1].ns, stack->entries[i].ns);
    }
    stack->count = kept;
}

/* Finds the time that the row has already counted inside this zone. */
static bool find_counted_inside(worker *self, const lp_stats_row *row, const lapse_zone *zone,
                                int64_t *inside) {
    size_t index = (size_t)(row - (const lp_stats_row *)self->rows.records.all);
    while (self->stack_count <= index)
        if (!LP_APPEND(self->stacks, self->stack_count, self->stack_capacity))
            return false;
    counted_stack *stack = &self->stacks[index];
    *inside = 0;
    while (stack->count > 0 && stack->entries[stack->count - 1].number >= self->first[zone->depth])
        lp_accumulate(inside, stack->entries[--stack->count].ns);
    if (stack->count > 2 * ((size_t)zone->depth + 1))
        merge_entries(stack, self->first, zone->depth);
    if (!LP_RESERVE(stack->entries, stack->capacity, stack->count + 1))
        return false;
    stack->entries[stack->count++] =
        (counted_time){self->number, lp_length(zone->begin, zone->end)};
    return true;
}

static bool count_zone(void *state, const lp_scanned_zone *scanned) {
    worker *self = state;
    const lapse_zone *zone = scanned->zone;
    if (self->splits_sites) {
        self->number++;
        for (unsigned level = scanned->shared_levels; level <= zone->depth; level++)
            self->first[level] = self->number;
    }
    lp_stats_row *row = lp_find_row(&self->finder, &self->rows, zone, true);
    if (!row)
        return !self->finder.failed;
    if (zone->flags & LAPSE_ZONE_UNFINISHED) {
        row->summary.unfinished++;
        return true;
    }
    int64_t duration = lp_length(zone->begin, zone->end), inside = zone->recursive_ns;
    if (self->splits_sites && !find_counted_inside(self, row, zone, &inside))
        return false;
    lp_accumulate(&row->summary.total_ns, lp_length(inside, duration));
    lp_accumulate(&row->summary.self_ns, lp_length(zone->child_ns, duration));
    return lp_durations_add(&row->summary.durations, duration);
}

static bool merge_rows(lp_stats_rows *into, const lp_stats_rows *from) {
    const lp_stats_row *rows = from->records.all;
    for (size_t i = 0; i < from->records.count; i++) {
        lp_stats_key key = rows[i].key;
        if (!lp_text_pool_keep(&into->texts, &key.name) ||
            !lp_text_pool_keep(&into->texts, &key.text))
            return false;
        lp_stats_row *sum = lp_records_get(&into->records, &key);
        if (!sum || !lp_durations_merge(&sum->summary.durations, &rows[i].summary.durations))
            return false;
        lp_accumulate(&sum->summary.total_ns, rows[i].summary.total_ns);
        lp_accumulate(&sum->summary.self_ns, rows[i].summary.self_ns);
        sum->summary.unfinished += rows[i].summary.unfinished;
    }
    return true;
}

/* Time in the discarded children of a site, to be taken off the self time of its rows. */
typedef struct discarded_children {
    lp_stats_key key;
    lp_portions portions;
} discarded_children;

typedef struct discard_pass {
    const lp_stats_plan *plan;
    lp_stats_rows *rows;
    lp_records children;
    bool failed;
} discard_pass;

static void count_discards(void *context, lapse_id track, const lp_discards *discards) {
    discard_pass *pass = context;
    if (!lp_filter_has_track(&pass->plan->request->filter, track) ||
        pass->plan->site_uses[discards->site] == LP_SITE_IGNORED)
        return;
    lp_stats_key key = lp_stats_key_of(pass->plan, track, discards->site,
                                       discards->count ? discards->parent_site : 0);
    if (discards->count == 0) {
        discarded_children *children = lp_records_get(&pass->children, &key);
        if (children)
            lp_accumulate(&children->portions.amount, discards->total_ns);
        pass->failed |= !children;
        return;
    }
    lp_stats_row *row = lp_records_get(&pass->rows->records, &key);
    if (row) {
        row->summary.discarded += discards->count;
        lp_accumulate(&row->summary.discarded_ns, discards->total_ns);
    }
    pass->failed |= !row;
}

static lp_portions *portions_for(const discard_pass *pass, const lp_stats_row *row) {
    lp_stats_key key = {
        .site = row->key.site, .track = row->key.track, .process = row->key.process};
    discarded_children *children = lp_records_find(&pass->children, &key);
    return children ? &children->portions : NULL;
}

static bool add_discards(const lp_stats_plan *plan, lp_stats_rows *rows) {
    const lp_filter *filter = &plan->request->filter;
    discard_pass pass = {plan, rows, LP_RECORDS_OF(lp_stats_key, discarded_children), false};
    lp_store_discards(plan->trace, 0, filter->from, filter->to, count_discards, &pass);
    lp_stats_row *all = rows->records.all;
    for (size_t i = 0; i < rows->records.count; i++) {
        lp_portions *portions = portions_for(&pass, &all[i]);
        if (portions)
            portions->weight += (double)all[i].summary.self_ns;
    }
    for (size_t i = 0; i < rows->records.count; i++) {
        lp_site_summary *summary = &all[i].summary;
        lp_portions *portions = portions_for(&pass, &all[i]);
        if (portions && summary->self_ns > 0) {
            summary->discarded_children_ns = lp_take_portion(portions, (double)summary->self_ns);
            summary->self_ns = lp_length(summary->discarded_children_ns, summary->self_ns);
        }
    }
    lp_records_free(&pass.children);
    return !pass.failed;
}

bool lp_stats_scan(const lp_stats_plan *plan, lp_stats_rows *rows) {
    worker *workers = calloc(LP_MAX_WORKERS, sizeof *workers);
    if (!workers)
        return false;
    size_t ids = (size_t)lapse_trace_get_info(plan->trace)->last_id + 1;
    bool splits_sites = (plan->request->groups & (LP_BY_TEXT | LP_BY_VALUE | LP_BY_PARENT)) ||
                        memchr(plan->site_uses, LP_SITE_SPLIT_BY_NAME, ids);
    for (size_t i = 0; i < LP_MAX_WORKERS; i++) {
        workers[i].finder.plan = plan;
        workers[i].rows = *rows;
        workers[i].splits_sites = splits_sites;
    }
    lp_scan scan = {&plan->request->filter, splits_sites, count_zone, workers, sizeof *workers};
    bool succeeded = lp_scan_zones(plan->trace, &scan);
    *rows = workers[0].rows;
    for (size_t i = 0; i < LP_MAX_WORKERS; i++) {
        if (i > 0) {
            succeeded = succeeded && merge_rows(rows, &workers[i].rows);
            lp_stats_rows_free(&workers[i].rows);
        }
        for (size_t k = 0; k < workers[i].stack_count; k++)
            free(workers[i].stacks[k].entries);
        free(workers[i].stacks);
        lp_row_finder_free(&workers[i].finder);
    }
    free(workers);
    return succeeded && add_discards(plan, rows);
}
