#include "store/cache.h"

#include <stdlib.h>

#define CACHE_MEMORY (32u << 20)
#define CACHE_MOST_AGE_NS INT64_C(10000000000)

void lp_cache_init(lp_cache *cache) {
    *cache = (lp_cache){0};
}

void lp_cached_destroy(lp_cached *entry) {
    if (!entry)
        return;
    lp_zone_block_free(&entry->zones);
    lp_buffer_free(&entry->lod);
    free(entry);
}

static void unlink_entry(lp_cache *cache, lp_cached *entry) {
    *(entry->newer ? &entry->newer->older : &cache->newest) = entry->older;
    *(entry->older ? &entry->older->newer : &cache->oldest) = entry->newer;
}

static void link_as_newest(lp_cache *cache, lp_cached *entry) {
    entry->used_at = cache->trace_end;
    entry->newer = NULL;
    entry->older = cache->newest;
    *(cache->newest ? &cache->newest->newer : &cache->oldest) = entry;
    cache->newest = entry;
}

static void evict_down_to(lp_cache *cache, size_t memory) {
    for (lp_cached *entry = cache->oldest, *newer; entry && cache->memory > memory; entry = newer) {
        newer = entry->newer;
        cache->oldest = newer;
        *(newer ? &newer->older : &cache->newest) = NULL;
        lp_map_remove(&cache->entries, entry->key);
        cache->memory -= entry->memory;
        if (--entry->users == 0)
            lp_cached_destroy(entry);
    }
}

void lp_cache_free(lp_cache *cache) {
    evict_down_to(cache, 0);
    lp_map_free(&cache->entries);
}

void lp_cache_follow(lp_cache *cache, int64_t trace_end) {
    cache->trace_end = trace_end;
    while (cache->oldest && cache->oldest->used_at < trace_end - CACHE_MOST_AGE_NS)
        evict_down_to(cache, cache->memory - 1);
}

lp_cached *lp_cache_find(lp_cache *cache, uint64_t key) {
    lp_os_lock(&cache->lock);
    const uint64_t *address = lp_map_find(&cache->entries, key);
    lp_cached *entry = address ? (lp_cached *)(uintptr_t)*address : NULL;
    if (entry) {
        entry->users++;
        unlink_entry(cache, entry);
        link_as_newest(cache, entry);
    }
    lp_os_unlock(&cache->lock);
    return entry;
}

void lp_cache_add(lp_cache *cache, uint64_t key, lp_cached *entry) {
    entry->key = key;
    entry->memory = sizeof *entry + lp_zone_block_memory(&entry->zones) + entry->lod.capacity;
    entry->users = 1;
    lp_os_lock(&cache->lock);
    uint64_t *address = lp_map_insert(&cache->entries, key);
    /* Another thread may have unpacked the same block meanwhile. */
    if (address && *address == 0) {
        *address = (uintptr_t)entry;
        entry->users++;
        link_as_newest(cache, entry);
        cache->memory += entry->memory;
        evict_down_to(cache, CACHE_MEMORY);
    }
    lp_os_unlock(&cache->lock);
}

void lp_cache_release(lp_cache *cache, lp_cached *entry) {
    if (!entry)
        return;
    lp_os_lock(&cache->lock);
    bool was_last = --entry->users == 0;
    lp_os_unlock(&cache->lock);
    if (was_last)
        lp_cached_destroy(entry);
}
