/* The unpacked blocks that were used last, within a fixed budget, shared by all threads.
 *
 * An entry does not change once it is in the cache. It is counted while it is in use, so one that
 * is evicted meanwhile lives until its last user releases it. */
#ifndef LAPSE_STORE_CACHE_H
#define LAPSE_STORE_CACHE_H

#include "format/zone_block.h"
#include "index/index.h"
#include "os/tools/threads.h"

/* It has either a block's zones, or its level of detail and any children. Allocate one zeroed. */
typedef struct lp_cached {
    lp_zone_block zones;
    lp_buffer lod; /* as stored; empty if the block has none */
    lp_ref children[LP_FAN_OUT];

    uint64_t key;
    int64_t used_at; /* where the trace ended then */
    size_t memory;
    unsigned users; /* the cache itself is one */
    struct lp_cached *newer, *older;
} lp_cached;

typedef struct lp_cache {
    lp_os_mutex lock;
    lp_map entries; /* key to address */
    lp_cached *newest, *oldest;
    size_t memory;
    int64_t trace_end;
} lp_cache;

void lp_cache_init(lp_cache *cache);
void lp_cache_free(lp_cache *cache);

/* Call whenever the trace has grown, with no other thread at it. A view that follows the end of a
 * trace never comes back to a block, so what has long been unused goes before the budget is spent.
 */
void lp_cache_follow(lp_cache *cache, int64_t trace_end);

/* Null if it is not there. */
lp_cached *lp_cache_find(lp_cache *cache, uint64_t key);
/* The caller goes on as a user of the entry, whether or not the cache keeps it. */
void lp_cache_add(lp_cache *cache, uint64_t key, lp_cached *entry);
/* Null is allowed. */
void lp_cache_release(lp_cache *cache, lp_cached *entry);
/* For an entry that was never added. */
void lp_cached_destroy(lp_cached *entry);

#endif
