/* Statistics by a pass over the zones.
 *
 * A zone knows the time in its descendants of the same site, which is enough to count recursion
 * once as long as a site's zones on one track share a row. They are then summed as the index does
 * it. When notes or parents split them, the question becomes which descendants are in the same row.
 * Zones arrive children first and are numbered as they come, so a zone's descendants are those
 * numbered from its level's `first` on. Each row keeps a stack of the time that it has counted, by
 * number; a zone takes its descendants' entries off and puts its own on. Entries that no open level
 * separates are merged, which bounds the stack by the depth. */
#include "query/scan.h"
#include "kinds/zones/stats/rows.h"
#include "kinds/zones/stats/shared_sums.h"
#include "query/arithmetic.h"
#include "query/progress.h"

#include <stdlib.h>

/* The zones of a block with so many sites go to the shared sums. */
#define MANY_SITES 4096

typedef struct counted_time {
    uint64_t number;
    int64_t ns;
} counted_time;

typedef struct counted_stack {
    counted_time *entries;
    size_t count, capacity;
} counted_stack;

typedef struct shared_rows {
    lp_os_mutex mutex;
    lp_stats_rows *rows;
} shared_rows;

typedef struct scan_worker {
    const lp_stats_plan *plan;

    /* While sites are not split: what is not yet in the rows, all from tracks with this key. */
    lp_summary sums;
    lp_stats_key key_of_sums;
    lp_shared_sums *shared_sums; /* null if the tracks have different keys */
    shared_rows *shared_rows;

    /* When they are. */
    lp_stats_rows rows;
    lp_row_finder finder;
    counted_stack *stacks; /* one for each row */
    size_t stack_count, stack_capacity;
    unsigned shared_levels; /* how many, from the outermost down, enclosed the last zone too */
    uint64_t number, first[LAPSE_MAX_DEPTH + 1];
} scan_worker;

/* Empties `from`, or leaves it to be freed. */
static bool move_into_row(lp_stats_rows *rows, const lp_stats_key *key, lp_site_summary *from) {
    lp_stats_row *row = lp_records_get(&rows->records, key);
    if (!row)
        return false;
    lp_site_summary *sum = &row->summary;
    lp_accumulate(&sum->total_ns, from->total_ns);
    lp_accumulate(&sum->self_ns, from->self_ns);
    lp_accumulate(&sum->discarded_children_ns, from->discarded_children_ns);
    sum->unfinished += from->unfinished;
    return lp_durations_move(&sum->durations, &from->durations);
}

/* `key` is that of all the rows, but for the site. */
static bool move_sums(const lp_stats_plan *plan, lp_summary *sums, lp_stats_key key,
                      lp_stats_rows *rows) {
    bool moved = !sums->failed;
    size_t position = 0, done = 0;
    for (const lp_map_entry *entry; moved && (entry = lp_map_next(&sums->sites, &position));) {
        lp_site_summary *sum = lp_summary_at(entry);
        key.site = (lapse_id)entry->key;
        sum->self_ns = LP_MAX(sum->self_ns, 0);
        moved = (plan->site_uses[key.site] == LP_SITE_IGNORED || move_into_row(rows, &key, sum)) &&
                lp_progress_of_rows(done++, sums->sites.count);
    }
    lp_summary_free(sums);
    return moved;
}

static bool share_sums(scan_worker *self) {
    lp_os_lock(&self->shared_rows->mutex);
    bool moved = move_sums(self->plan, &self->sums, self->key_of_sums, self->shared_rows->rows);
    lp_os_unlock(&self->shared_rows->mutex);
    return moved;
}

static bool sum_run(void *state, const lp_zone_run *run) {
    scan_worker *self = state;
    lp_stats_key key = lp_stats_key_of(self->plan, run->track, 0, 0);
    if (self->shared_sums && run->block->code_count >= MANY_SITES &&
        !run->block->has_discarded_children)
        return lp_shared_sums_add(self->shared_sums, run);
    if (memcmp(&key, &self->key_of_sums, sizeof key) != 0 && !share_sums(self))
        return false;
    self->key_of_sums = key;
    lp_summary_add_zones(&self->sums, run->block, run->from, run->to);
    return !self->sums.failed;
}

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
static bool find_counted_inside(scan_worker *self, size_t row, const lp_ended_zone *zone,
                                int64_t *inside) {
    while (self->stack_count <= row)
        if (!LP_APPEND(self->stacks, self->stack_count, self->stack_capacity))
            return false;
    counted_stack *stack = &self->stacks[row];
    unsigned depth = zone->place.depth;
    *inside = 0;
    while (stack->count > 0 && stack->entries[stack->count - 1].number >= self->first[depth])
        lp_accumulate(inside, stack->entries[--stack->count].ns);
    if (depth == 0)
        return true;
    if (stack->count > 2 * ((size_t)depth + 1))
        merge_entries(stack, self->first, depth);
    if (!LP_RESERVE(stack->entries, stack->capacity, stack->count + 1))
        return false;
    stack->entries[stack->count++] =
        (counted_time){self->number, lp_length(zone->begin, zone->end)};
    return true;
}

static bool count_split_zone(scan_worker *self, const lp_ended_zone *zone) {
    self->number++;
    for (unsigned level = self->shared_levels; level <= zone->place.depth; level++)
        self->first[level] = self->number;
    self->shared_levels = zone->place.depth;
    uint32_t place = lp_find_row(&self->finder, zone);
    if (!place)
        return !self->finder.failed;
    lp_site_summary *summary = &((lp_stats_row *)self->rows.records.all)[place - 1].summary;
    if (zone->flags & LAPSE_ZONE_UNFINISHED) {
        summary->unfinished++;
        return true;
    }
    int64_t duration = lp_length(zone->begin, zone->end), inside;
    if (!find_counted_inside(self, place - 1, zone, &inside))
        return false;
    lp_accumulate(&summary->total_ns, lp_length(inside, duration));
    lp_accumulate(&summary->self_ns, lp_ended_self_ns(zone));
    const lp_zone_block *block = self->finder.block;
    lp_accumulate(&summary->discarded_children_ns,
                  lp_zone_discarded_ns(block, (size_t)(zone - block->zones)));
    return lp_durations_add(&summary->durations, duration);
}

static bool count_split_run(void *state, const lp_zone_run *run) {
    scan_worker *self = state;
    if (!run->is_continued)
        self->shared_levels = 0;
    bool counted = lp_row_finder_start(&self->finder, run);
    for (const lp_ended_zone *zone = run->first; counted && zone < run->end; zone++) {
        if (zone->begin >= run->from)
            counted = count_split_zone(self, zone);
        else
            self->shared_levels = LP_MIN(self->shared_levels, zone->place.depth);
    }
    return counted;
}

static bool merge_rows(lp_stats_rows *into, lp_stats_rows *from) {
    lp_stats_row *rows = from->records.all;
    for (size_t i = 0; i < from->records.count; i++) {
        lp_stats_key key = rows[i].key;
        if (!lp_text_pool_keep(&into->texts, &key.name) ||
            !lp_text_pool_keep(&into->texts, &key.text) ||
            !move_into_row(into, &key, &rows[i].summary) ||
            !lp_progress_of_rows(i, from->records.count))
            return false;
    }
    return true;
}

/* Time in discarded children that a file has only by site, to be taken off its rows' self time. */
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
    size_t count = pass.children.count ? rows->records.count : 0;
    for (size_t i = 0; i < count; i++) {
        lp_portions *portions = portions_for(&pass, &all[i]);
        if (portions)
            portions->weight += (double)all[i].summary.self_ns;
    }
    for (size_t i = 0; i < count; i++) {
        lp_site_summary *summary = &all[i].summary;
        lp_portions *portions = portions_for(&pass, &all[i]);
        if (portions && summary->self_ns > 0) {
            int64_t portion = lp_take_portion(portions, (double)summary->self_ns);
            lp_accumulate(&summary->discarded_children_ns, portion);
            summary->self_ns = lp_length(portion, summary->self_ns);
        }
    }
    lp_records_free(&pass.children);
    return !pass.failed;
}

bool lp_stats_scan(const lp_stats_plan *plan, lp_stats_rows *rows) {
    scan_worker *workers = calloc(LP_MAX_WORKERS, sizeof *workers);
    if (!workers)
        return false;
    bool splits_sites =
        plan->splits_by_name || (plan->request->groups & (LP_BY_TEXT | LP_BY_VALUE | LP_BY_PARENT));
    lp_shared_sums shared;
    lp_shared_sums_init(&shared);
    shared_rows of_all = {.rows = rows};
    for (size_t i = 0; i < LP_MAX_WORKERS; i++) {
        workers[i].plan = plan;
        workers[i].shared_sums = plan->request->groups ? NULL : &shared;
        workers[i].shared_rows = &of_all;
        workers[i].rows = *rows;
        workers[i].finder =
            (lp_row_finder){.plan = plan, .rows = &workers[i].rows, .may_add = true};
    }
    lp_site_choice choice = lp_stats_choice(plan);
    lp_scan scan = {.filter = &plan->request->filter,
                    .choice = splits_sites ? NULL : &choice,
                    .whole_tracks = splits_sites,
                    .visit = splits_sites ? count_split_run : sum_run,
                    .states = workers,
                    .state_size = sizeof *workers,
                    .notes = lp_stats_note_detail(plan)};
    bool succeeded = lp_scan_zones(plan->trace, &scan);
    if (splits_sites)
        *rows = workers[0].rows;
    for (size_t i = 0; succeeded && i < LP_SUM_SHARDS; i++)
        succeeded =
            move_sums(plan, &shared.shards[i].sums, (lp_stats_key){0}, rows) &&
            (rows->records.count < MANY_SITES || lp_progress_report((double)i / LP_SUM_SHARDS));
    lp_shared_sums_free(&shared);
    for (size_t i = 0; i < LP_MAX_WORKERS; i++) {
        succeeded = succeeded && share_sums(&workers[i]);
        lp_summary_free(&workers[i].sums);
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
