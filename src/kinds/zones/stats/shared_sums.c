#include "kinds/zones/stats/shared_sums.h"

#include <stdlib.h>

void lp_shared_sums_init(lp_shared_sums *shared) {
    for (size_t i = 0; i < LP_SUM_SHARDS; i++)
        shared->shards[i] = (struct lp_sum_shard){0};
}

static size_t shard_of(const lp_zone_run *run, const lp_ended_zone *zone) {
    return run->block->sites[zone->code] % LP_SUM_SHARDS;
}

/* Each shard's zones stay in order of ending, and start at its entry of `starts`. */
static void sort_by_shard(const lp_zone_run *run, lp_ended_zone *sorted,
                          size_t starts[LP_SUM_SHARDS + 1]) {
    memset(starts, 0, (LP_SUM_SHARDS + 1) * sizeof *starts);
    for (const lp_ended_zone *zone = run->first; zone < run->end; zone++)
        starts[shard_of(run, zone)]++;
    for (size_t i = 1; i <= LP_SUM_SHARDS; i++)
        starts[i] += starts[i - 1];
    for (const lp_ended_zone *zone = run->end; zone > run->first; zone--)
        sorted[--starts[shard_of(run, zone - 1)]] = zone[-1];
}

bool lp_shared_sums_add(lp_shared_sums *shared, const lp_zone_run *run) {
    lp_ended_zone *sorted = malloc((size_t)(run->end - run->first) * sizeof *sorted);
    if (!sorted)
        return false;
    size_t starts[LP_SUM_SHARDS + 1];
    sort_by_shard(run, sorted, starts);
    lp_zone_block part = *run->block;
    bool added = true;
    /* Workers that started at the same shard would wait for each other all the way round. */
    size_t first = lp_hash_number(0, (uint64_t)run->first->end) % LP_SUM_SHARDS;
    for (size_t turn = 0; added && turn < LP_SUM_SHARDS; turn++) {
        size_t i = (first + turn) % LP_SUM_SHARDS;
        struct lp_sum_shard *shard = &shared->shards[i];
        part.zones = sorted + starts[i];
        part.zone_count = starts[i + 1] - starts[i];
        lp_os_lock(&shard->mutex);
        lp_summary_add_zones(&shard->sums, &part, run->from, run->to);
        added = !shard->sums.failed;
        lp_os_unlock(&shard->mutex);
    }
    free(sorted);
    return added;
}

void lp_shared_sums_free(lp_shared_sums *shared) {
    for (size_t i = 0; i < LP_SUM_SHARDS; i++) {
        lp_summary_free(&shared->shards[i].sums);
    }
}
