/* The pool's memory. Each of its tables is mapped only as far as it is used, so a program that is
 * not recorded has less than a megabyte of it, and one that is has about what its drain lags by. */
#include "../base/bytes.h"
#include "../os/races.h"
#include "client.h"

/* The parts before these hold the definitions. */
#define LP_FIRST_THREAD_PART LP_PART_SLOTS

static struct {
    lp_os_mapping mapping;
    lp_os_part parts[LP_PARTS];
    bool is_shared;
    uint32_t lock; /* for extending */
} pool_memory;

static size_t whole_granules(size_t size) {
    return (size + LP_GRANULE - 1) / LP_GRANULE * LP_GRANULE;
}

static void place_part(lp_pool_part which, size_t start, size_t end, size_t size) {
    lp_os_part part = {start, size, whole_granules(end - start), 0};
    pool_memory.parts[which] = part;
}

int lp_map_pool(lp_pool **pool, uint32_t chunk_count) {
    place_part(LP_PART_SITE_STATES, 0, LP_HEADER_AT, LP_GRANULE);
    place_part(LP_PART_HEADER, LP_HEADER_AT, LP_INDEX_AT, LP_INDEX_AT - LP_HEADER_AT);
    place_part(LP_PART_INDEX, LP_INDEX_AT, LP_HEADS_AT, LP_GRANULE);
    place_part(LP_PART_HEADS, LP_HEADS_AT, LP_RECORDS_AT, LP_RECORDS_AT - LP_HEADS_AT);
    place_part(LP_PART_RECORDS, LP_RECORDS_AT, LP_SLOTS_AT, LP_GRANULE);
    place_part(LP_PART_SLOTS, LP_SLOTS_AT, LP_CHUNKS_AT, LP_GRANULE);
    place_part(LP_PART_CHUNKS, LP_CHUNKS_AT, lp_pool_size(chunk_count), LP_GRANULE);
    pool_memory.is_shared = lp_has_recorder();
    int error =
        lp_os_reserve(&pool_memory.mapping, pool_memory.parts, LP_PARTS, pool_memory.is_shared);
    if (!error)
        lp_hide_from_race_detector(pool_memory.mapping.base, pool_memory.mapping.size);
    *pool = (lp_pool *)pool_memory.mapping.base;
    return error;
}

lp_os_mapping *lp_pool_mapping(void) {
    return &pool_memory.mapping;
}

bool lp_has_shared_pool(void) {
    return pool_memory.is_shared;
}

int lp_renew_pool_mapping(void) {
    return lp_os_renew(&pool_memory.mapping, pool_memory.parts, LP_PARTS, LP_FIRST_THREAD_PART,
                       pool_memory.is_shared);
}

size_t lp_committed(lp_pool_part part) {
    return LP_LOAD(&pool_memory.parts[part].size); /* pairs with the exchange in lp_os_extend */
}

/* A quarter more spares system calls, unless a limit leaves no room for it. */
bool lp_commit(lp_pool_part which, size_t size) {
    if (lp_first_copy())
        return lp_first_copy()->commit(which, size);
    lp_os_part *part = &pool_memory.parts[which];
    if (size <= lp_committed(which) || size > part->most)
        return size <= part->most;
    lp_os_interruptions saved;
    lp_lock(&pool_memory.lock, &saved);
    bool is_mapped = size <= part->size ||
                     !lp_os_extend(&pool_memory.mapping, part,
                                   LP_MIN(whole_granules(size + size / 4), part->most)) ||
                     !lp_os_extend(&pool_memory.mapping, part, whole_granules(size));
    lp_unlock(&pool_memory.lock, &saved);
    return is_mapped;
}
