/* From totals by stack to those by function, and to call trees. The parts of one pool's peak add
 * up, so neither needs another replay. */
#include "kinds/memory/stats.h"

#include "query/own_call.h"

#include <stdlib.h>

typedef struct caller_group {
    struct caller_key {
        lapse_id pool, site;
        lapse_function_id function;
    } key;
    size_t place; /* in the list, from 1 */
} caller_group;

static void add_totals(lp_memory_totals *sum, const lp_memory_totals *part) {
    sum->allocations += part->allocations;
    sum->allocated_bytes += part->allocated_bytes;
    sum->short_lived += part->short_lived;
    sum->live_allocations += part->live_allocations;
    sum->live_bytes += part->live_bytes;
    sum->unknown_allocations += part->unknown_allocations;
    sum->unknown_bytes += part->unknown_bytes;
    sum->peak_bytes += part->peak_bytes;
}

lp_memory_totals *lp_memory_regroup(const lapse_trace *trace, const lp_memory_stats *stats,
                                    bool by_function, size_t *count) {
    lp_records groups = LP_RECORDS_OF(struct caller_key, caller_group);
    lp_memory_totals *list = calloc(stats->site_count + 1, sizeof *list);
    for (size_t i = 0; list && i < stats->site_count; i++) {
        const lp_memory_totals *row = &stats->sites[i];
        const lapse_symbol *symbol =
            by_function ? lp_programs_own_real_call(trace, row->stack).symbol : NULL;
        struct caller_key key = {row->pool, by_function ? 0 : row->site,
                                 symbol ? symbol->function : 0};
        caller_group *found = lp_records_get(&groups, &key);
        if (!found) {
            free(list);
            list = NULL;
        } else if (found->place) {
            add_totals(&list[found->place - 1], row);
        } else {
            lp_memory_totals *sum = &list[(found->place = groups.count) - 1];
            *sum = *row;
            sum->site = key.site;
            sum->function = key.function;
            sum->stack = by_function ? row->stack : 0;
        }
    }
    *count = groups.count;
    lp_records_free(&groups);
    return list;
}

bool lp_memory_profile(const lapse_trace *trace, const lp_memory_stats *stats, lapse_id pool,
                       lp_memory_measure measure, lp_profile *profile) {
    *profile = (lp_profile){.stacks = calloc(stats->site_count + 1, sizeof *profile->stacks)};
    const bool wants_reserved =
        stats->pool_count && lp_pool_is_reserved(trace, stats->pools[0].pool);
    for (size_t i = 0; profile->stacks && i < stats->site_count; i++) {
        const lp_memory_totals *row = &stats->sites[i];
        const lp_cost cost = {row->allocations, (int64_t)lp_memory_amount(row, measure)};
        if (cost.ns <= 0 ||
            (pool ? row->pool != pool : lp_pool_is_reserved(trace, row->pool) != wants_reserved))
            continue;
        profile->stacks[profile->count++] = (lp_stack_cost){row->stack, cost};
        lp_add_cost(&profile->all, cost);
    }
    lp_profile_sort(profile);
    return profile->stacks;
}
