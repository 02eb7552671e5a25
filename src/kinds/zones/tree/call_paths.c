#include "kinds/zones/tree/call_paths.h"

#include "query/arithmetic.h"
#include "query/scan.h"
#include "store/store.h"

#include <stdlib.h>

#define RECENT_PATHS 8192
#define DISCARD_ROUNDS 16

typedef struct recent_path {
    struct lp_call_path_key key;
    uint32_t index;
} recent_path;

typedef struct path_worker {
    lp_records paths;
    const lp_zone_block *block;
    uint32_t *path_of_ancestor; /* 0 until a zone below it has asked */
    size_t ancestors_capacity;
    recent_path recent[RECENT_PATHS];
} path_worker;

void lp_add_figures(lp_tree_node *sum, const lp_tree_node *figures) {
    sum->count += figures->count;
    sum->unfinished += figures->unfinished;
    sum->discarded += figures->discarded;
    lp_accumulate(&sum->total_ns, figures->total_ns);
    lp_accumulate(&sum->self_ns, figures->self_ns);
    lp_accumulate(&sum->discarded_ns, figures->discarded_ns);
    lp_add_partial_times(&sum->partial, &figures->partial);
}

static lp_call_path *path_at(const lp_records *paths, uint32_t index) {
    return (lp_call_path *)paths->all + index;
}

/* 0 if memory runs out. */
static uint32_t child_path(lp_records *paths, uint32_t parent, lapse_id site) {
    lp_call_path *path = lp_records_get(paths, &(struct lp_call_path_key){parent, site});
    return path ? (uint32_t)(path - path_at(paths, 0)) : 0;
}

static inline uint32_t find_path(path_worker *self, uint32_t parent, uint16_t code) {
    lapse_id site = self->block->sites[code];
    recent_path *recent = &self->recent[(parent * 37 + site) % RECENT_PATHS];
    if (LP_RARELY(recent->key.parent != parent || recent->key.site != site))
        *recent = (recent_path){{parent, site}, child_path(&self->paths, parent, site)};
    return recent->index;
}

/* False if memory runs out. */
static bool find_ancestor(path_worker *self, uint16_t index) {
    const lp_ancestor *ancestor = &self->block->ancestors[index];
    uint32_t *paths = self->path_of_ancestor;
    if (ancestor->parent && !paths[ancestor->parent] && !find_ancestor(self, ancestor->parent))
        return false;
    return (paths[index] = find_path(self, paths[ancestor->parent], ancestor->code)) != 0;
}

static bool count_run(void *state, const lp_zone_run *run) {
    path_worker *self = state;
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
        lp_call_path *sum = path_at(&self->paths, path);
        if (zone->flags & LAPSE_ZONE_UNFINISHED) {
            sum->figures.unfinished++;
            continue;
        }
        sum->figures.count++;
        lp_accumulate(&sum->figures.total_ns, zone->end - zone->begin);
        lp_accumulate(&sum->figures.self_ns, lp_ended_self_ns(zone));
        lp_accumulate(&sum->recursive_ns, zone->recursive_ns);
        lp_accumulate(&sum->discarded_children_ns,
                      lp_zone_discarded_ns(run->block, (size_t)(zone - run->block->zones)));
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
        lp_call_path *sum = path_at(into, path->number);
        lp_add_figures(&sum->figures, &path->figures);
        lp_accumulate(&sum->recursive_ns, path->recursive_ns);
        lp_accumulate(&sum->discarded_children_ns, path->discarded_children_ns);
    }
    return true;
}

static bool add_partial_zones(void *paths, lp_partial_zone *zones, size_t count) {
    uint32_t path_of[LP_MOST_PARTIAL_ZONES + 1]; /* by index plus one */
    path_of[0] = 0;
    for (size_t i = 0; i < count; i++) {
        if (!(path_of[i + 1] = child_path(paths, path_of[zones[i].parent], zones[i].site)))
            return false;
        lp_call_path *sum = path_at(paths, path_of[i + 1]);
        lp_add_partial_times(&sum->figures.partial, &zones[i].times);
        lp_accumulate(&sum->discarded_children_ns, zones[i].discarded_children_ns);
    }
    return true;
}

/* Discards are known by site and parent site only, so they are shared among the paths that end in
 * the parent's site, by the time that each spent in discarded children. */
typedef struct discard_sum {
    struct discard_key {
        lapse_id parent_site;
        lapse_id site; /* 0 for the time to take off the parent's self time */
    } key;
    lp_portions count, ns;
    bool is_placed;
} discard_sum;

typedef struct path_discards {
    const lp_filter *filter;
    lp_records sums;
    bool failed;
} path_discards;

static void sum_discards(void *context, lapse_id track, const lp_discards *discards) {
    path_discards *pass = context;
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

static double weight_for(const discard_sum *sum, const lp_call_path *parent) {
    return 1 + (sum->key.site
                    ? (double)parent->discarded_children_ns + (double)parent->figures.discarded_ns
                    : (double)parent->figures.self_ns);
}

/* The paths that end in a site are a chain through next_sibling, whose links are an index plus one.
 */
static void chain_path(lp_records *paths, uint32_t index, uint32_t *first_of_site) {
    lp_call_path *path = path_at(paths, index);
    path->next_sibling = first_of_site[path->key.site];
    first_of_site[path->key.site] = index + 1;
}

static bool share_discards(lp_records *paths, uint32_t *first_of_site, uint32_t first,
                           discard_sum *sum) {
    sum->is_placed = true;
    for (uint32_t link = first; link; link = path_at(paths, link - 1)->next_sibling)
        sum->count.weight = sum->ns.weight += weight_for(sum, path_at(paths, link - 1));
    for (uint32_t link = first; link; link = path_at(paths, link - 1)->next_sibling) {
        lp_call_path *parent = path_at(paths, link - 1);
        double weight = parent->next_sibling ? weight_for(sum, parent) : INFINITY;
        lp_tree_node share = {.discarded = (uint64_t)lp_take_portion(&sum->count, weight),
                              .discarded_ns = lp_take_portion(&sum->ns, weight)};
        if (!sum->key.site) {
            parent->figures.self_ns = lp_length(share.discarded_ns, parent->figures.self_ns);
        } else if (share.discarded || share.discarded_ns) {
            size_t known = paths->count;
            uint32_t child = child_path(paths, link - 1, sum->key.site);
            if (!child)
                return false;
            if (child == known)
                chain_path(paths, child, first_of_site);
            lp_add_figures(&path_at(paths, child)->figures, &share);
        }
    }
    return true;
}

/* A parent that was discarded too has a path only from the next round on. What has none in the end
 * goes to the root. */
static bool add_discards(lapse_trace *trace, const lp_filter *filter, lp_records *paths) {
    uint32_t *first_of_site =
        calloc((size_t)lapse_trace_get_info(trace)->last_id + 1, sizeof *first_of_site);
    if (!first_of_site)
        return false;
    for (uint32_t i = 0; i < paths->count; i++)
        chain_path(paths, i, first_of_site);
    path_discards pass = {filter, LP_RECORDS_OF(struct discard_key, discard_sum), false};
    lp_store_discards(trace, 0, filter->from, filter->to, sum_discards, &pass);
    discard_sum *sums = pass.sums.all;
    for (unsigned round = 1; round <= DISCARD_ROUNDS; round++) {
        for (size_t i = 0; !pass.failed && i < pass.sums.count; i++) {
            uint32_t first = first_of_site[sums[i].key.parent_site];
            if (!sums[i].is_placed && (first || round == DISCARD_ROUNDS))
                pass.failed = !share_discards(paths, first_of_site, first ? first : 1, &sums[i]);
        }
    }
    lp_records_free(&pass.sums);
    free(first_of_site);
    return !pass.failed;
}

static void link_paths(lp_call_path *paths, size_t count) {
    for (size_t i = count; i-- > 1;) {
        lp_call_path *parent = &paths[paths[i].key.parent];
        paths[i].number = parent->size; /* so far only its place among its siblings' subtrees */
        parent->size += paths[i].size + 1;
        paths[i].next_sibling = parent->first_child;
        parent->first_child = (uint32_t)i;
    }
    for (size_t i = 1; i < count; i++)
        paths[i].number += paths[paths[i].key.parent].number + 1;
}

lp_call_path *lp_call_paths_gather(lapse_trace *trace, const lp_filter *filter, size_t *count) {
    path_worker *workers = calloc(LP_MAX_WORKERS, sizeof *workers);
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
    succeeded = succeeded &&
                lp_visit_partial_zones(trace, filter, NULL, add_partial_zones, &workers[0].paths) &&
                add_discards(trace, filter, &workers[0].paths);
    lp_call_path *paths = lp_records_take(&workers[0].paths, count);
    free(workers);
    if (!succeeded) {
        free(paths);
        return NULL;
    }
    link_paths(paths, *count);
    return paths;
}
