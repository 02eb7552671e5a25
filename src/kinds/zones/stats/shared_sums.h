/* Sums by site that all workers of a scan add to.
 *
 * They are for blocks with thousands of sites, where a summary for each worker would take as much
 * memory again with every core. The sites are divided among shards, each behind a lock. A worker
 * sorts a block's zones by shard and then goes round the shards, so it takes each lock once. */
#ifndef LAPSE_KINDS_ZONES_STATS_SHARED_SUMS_H
#define LAPSE_KINDS_ZONES_STATS_SHARED_SUMS_H

#include "os/tools/threads.h"
#include "store/store.h"

#define LP_SUM_SHARDS 64

typedef struct lp_shared_sums {
    struct lp_sum_shard {
        _Alignas(64) lp_os_mutex mutex;
        lp_summary sums;
    } shards[LP_SUM_SHARDS];
} lp_shared_sums;

void lp_shared_sums_init(lp_shared_sums *shared);
/* False if memory runs out. */
bool lp_shared_sums_add(lp_shared_sums *shared, const lp_zone_run *run);
void lp_shared_sums_free(lp_shared_sums *shared);

#endif
