#include "analysis/call_paths.h"

#include "analysis/arithmetic.h"
#include "analysis/containers.h"
#include "analysis/scan.h"
#include "store/store.h"

#include <stdlib.h>

#define RECENT_PATHS 8192

typedef struct recent_path {
    struct lp_call_path_key key;
    uint32_t index;
} recent_path;

typedef struct worker {
    lp_records paths;
    const lp_zone_block *block;
    uint32_t *path_of_ancestor; /* 0 until a zone below it has asked */
    size_t ancestors_capacity;
    recent_path recent[RECENT_PATHS];
} worker;

void lp_add_figures(lp_tree_node *sum, const lp_tree_node *figures) {
    sum->count += figures->count;
    sum->unfinished += figures->unfinished;
    sum->discarded += figures->discarded;
    lp_accumulate(&sum->total_ns, figures->total_ns);
    lp_accumulate(&sum->self_ns, figures->self_ns);
    lp_accumulate(&sum->discarded_ns, figures->discarded_ns);
}

static lp_call_path *path_at(const lp_records *paths, uint32_t index) {
    return (lp_call_path *)paths->all + index;
}

/* 0 if memory runs out. */
static uint32_t child_path(lp_records *paths, uint32_t parent, lapse_id site) {
    lp_call_path *path = lp_records_get(paths, &(struct lp_call_path_key){parent, site});
    return path ? (uint32_t)(path - path_at(paths, 0)) : 0;
}

static inline uint32_t find_path(worker *self, uint32_t parent, uint16_t code) {
    lapse_id site = self->block->sites[code];
    recent_path *recent = &self->recent[(parent * 37 + site) % RECENT_PATHS];
    if (LP_RARELY(recent->key.parent != parent || recent->key.site != site))
        *recent = (recent_path){{parent, site}, child_path(&self->paths, parent, site)};
    return recent->index;
}

/* False if memory runs out. */
static bool find_ancestor(worker *self, uint16_t index) {
    const lp_ancestor *ancestor = &self->block->ancestors[index];
    uint32_t *paths = self->path_of_ancestor;
    if (ancestor->parent && !paths[ancestor->parent] && !find_ancestor(self, ancestor->parent))
        return false;
    return (paths[index] = find_path(self, paths[ancestor->parent], ancestor->code)) != 0;
}

static bool count_run(void *state, const lp_zone_run *run) {
    worker *self = state;
    self->block = run->block;
    size_t known = 0;
    if (!LP_RESERVE(self->path_of_ancestor, self->ancestors_capacity,
                    run->block->ancestors_capacity))
        return false;
    for (const lp_ended_zone *zone = run->first; zone < run->end; zone++) {
        if (zone->begin < run->from)
            continue;
        uint16_t parent = zone->place.parent;
        while (known <= parent)
            self->path_of_ancestor[known++] = 0;
        if (parent && !self->path_of_ancestor[parent] && !find_ancestor(self, parent))
            return false;
        uint32_t path = find_path(self, self->path_of_ancestor[parent], zone->code);
        if (!path)
            return false;
        lp_tree_node *figures = &path_at(&self->paths, path)->figures;
        if (zone->flags & LAPSE_ZONE_UNFINISHED) {
            figures->unfinished++;
        } else {
            figures->count++;
            lp_accumulate(&figures->self_ns, lp_length(zone->child_ns, zone->end - zone->begin));
        }
    }
    return true;
}

static bool merge_paths(lp_records *into, lp_records *from) {
    for (uint32_t i = 1; i < from->count; i++) {
        lp_call_path *path = path_at(from, i);
        /* `number` is free until the walk, and holds the path's index in `into`. */
        path->number = child_path(into, path_at(from, path->key.parent)->number, path->key.site);
        if (!path->number)
            return false;
        lp_add_figures(&path_at(into, path->number)->figures, &path->figures);
    }
    return true;
}

/* Discards are known by site and parent site only, so they are shared among the paths that end in
 * the parent's site, by self time. */
typedef struct discard_sum {
    struct discard_key {
        lapse_id parent_site;
        lapse_id site; /* 0 for the time to take off the parent's self time */
    } key;
    lp_portions count, ns;
} discard_sum;

typedef struct discard_pass {
    const lp_filter *filter;
    lp_records sums;
    bool failed;
} discard_pass;

static void sum_discards(void *context, lapse_id track, const lp_discards *discards) {
    discard_pass *pass = context;
    if (!lp_filter_has_track(pass->filter, track))
        return;
    struct discard_key key = {discards->parent_site, discards->site};
    if (discards->count == 0)
        key = (struct discard_key){discards->site, 0};
    discard_sum *sum = lp_records_get(&pass->sums, &key);
    if (sum) {
        lp_accumulate(&sum->count.amount, (int64_t)discards->count);
        lp_accumulate(&sum->ns.amount, discards->total_ns);
    }
    pass->failed |= !sum;
}

/* `first` starts a chain of paths through next_sibling, in which a link is an index plus one. */
static bool share_discards(lp_records *paths, uint32_t first, discard_sum *sum) {
    for (uint32_t link = first; link; link = path_at(paths, link - 1)->next_sibling)
        sum->count.weight = sum->ns.weight +=
            (double)path_at(paths, link - 1)->figures.total_ns + 1;
    for (uint32_t link = first; link; link = path_at(paths, link - 1)->next_sibling) {
        lp_tree_node *parent = &path_at(paths, link - 1)->figures;
        double weight = (double)parent->total_ns + 1;
        lp_tree_node share = {.discarded = (uint64_t)lp_take_portion(&sum->count, weight),
                              .discarded_ns = lp_take_portion(&sum->ns, weight)};
        if (!sum->key.site) {
            parent->self_ns = lp_length(share.discarded_ns, parent->self_ns);
        } else if (share.discarded || share.discarded_ns) {
            uint32_t child = child_path(paths, link - 1, sum->key.site);
            if (!child)
                return false;
            lp_add_figures(&path_at(paths, child)->figures, &share);
        }
    }
    return true;
}

/* Also starts each total as the time outside kept children. */
static bool add_discards(lapse_trace *trace, const lp_filter *filter, lp_records *paths) {
    uint32_t *first_of_site =
        calloc((size_t)lapse_trace_get_info(trace)->last_id + 1, sizeof *first_of_site);
    if (!first_of_site)
        return false;
    for (uint32_t i = 0; i < paths->count; i++) {
        lp_call_path *path = path_at(paths, i);
        path->figures.total_ns = path->figures.self_ns;
        path->next_sibling = first_of_site[path->key.site];
        first_of_site[path->key.site] = i + 1;
    }
    discard_pass pass = {filter, LP_RECORDS_OF(struct discard_key, discard_sum), false};
    lp_store_discards(trace, 0, filter->from, filter->to, sum_discards, &pass);
    discard_sum *sums = pass.sums.all;
    for (size_t i = 0; !pass.failed && i < pass.sums.count; i++)
        pass.failed = !share_discards(paths, first_of_site[sums[i].key.parent_site], &sums[i]);
    lp_records_free(&pass.sums);
    free(first_of_site);
    return !pass.failed;
}

static void link_and_total(lp_call_path *paths, size_t count) {
    for (size_t i = count; i-- > 1;) {
        lp_call_path *parent = &paths[paths[i].key.parent];
        lp_accumulate(&parent->figures.total_ns, paths[i].figures.total_ns);
        paths[i].number = parent->size; /* so far only its place among its siblings' subtrees */
        parent->size += paths[i].size + 1;
        paths[i].next_sibling = parent->first_child;
        parent->first_child = (uint32_t)i;
    }
    for (size_t i = 1; i < count; i++)
        paths[i].number += paths[paths[i].key.parent].number + 1;
}

lp_call_path *lp_call_paths_gather(lapse_trace *trace, const lp_filter *filter, size_t *count) {
    worker *workers = calloc(LP_MAX_WORKERS, sizeof *workers);
    if (!workers)
        return NULL;
    for (size_t i = 0; i < LP_MAX_WORKERS; i++)
        workers[i].paths = LP_RECORDS_OF(struct lp_call_path_key, lp_call_path);
    bool succeeded = true;
    for (size_t i = 0; succeeded && i < LP_MAX_WORKERS; i++)
        succeeded = lp_records_get(&workers[i].paths, &(struct lp_call_path_key){UINT32_MAX, 0});
    lp_scan scan = {filter, NULL, false, count_run, workers, sizeof *workers, LP_NO_NOTES};
    succeeded = succeeded && lp_scan_zones(trace, &scan);
    for (size_t i = 0; i < LP_MAX_WORKERS; i++)
        free(workers[i].path_of_ancestor);
    for (size_t i = 1; i < LP_MAX_WORKERS; i++) {
        succeeded = succeeded && merge_paths(&workers[0].paths, &workers[i].paths);
        lp_records_free(&workers[i].paths);
    }
    succeeded = succeeded && add_discards(trace, filter, &workers[0].paths);
    lp_call_path *paths = lp_records_take(&workers[0].paths, count);
    free(workers);
    if (!succeeded) {
        free(paths);
        return NULL;
    }
    link_and_total(paths, *count);
    return paths;
}
