#include "site_cache.h"

enum {
    FIRST_SLOT_COUNT = 4096
};

static lp_site_slot empty_slot;
static lp_site_table empty_table = {.slots = &empty_slot};
lp_site_table *lp_site_cache = &empty_table;

static size_t slot_count(const lp_site_table *table) {
    return table->last / sizeof *table->slots + 1;
}

static void put(lp_site_table *table, uintptr_t function, lapse_id site) {
    lp_site_slot *slot;
    table->used += !lp_site_table_probe(table, function, &slot);
    __atomic_store_n(&slot->function, function, __ATOMIC_RELAXED);
    /* Pairs with the load in lp_site_cache_find, and publishes the site's definition. */
    __atomic_store_n(&slot->site, site, __ATOMIC_RELEASE);
}

static bool grow(void) {
    const lp_site_table *old = lp_site_cache;
    size_t count = old->last ? 2 * slot_count(old) : FIRST_SLOT_COUNT;
    lp_site_slot *slots = lp_map_zeroed(count * sizeof *slots + sizeof(lp_site_table));
    if (!slots)
        return false;
    lp_site_table *table = (lp_site_table *)(slots + count);
    *table = (lp_site_table){.last = (count - 1) * sizeof *slots, .slots = slots};
    for (size_t i = 0; i < slot_count(old); i++)
        if (old->slots[i].site)
            put(table, old->slots[i].function, old->slots[i].site);
    /* Pairs with the load in lp_site_cache_probe, and publishes the filled table. */
    __atomic_store_n(&lp_site_cache, table, __ATOMIC_RELEASE);
    return true;
}

void lp_site_cache_add(uintptr_t function, lapse_id site) {
    if (lp_site_cache->used < slot_count(lp_site_cache) / 4 || grow())
        put(lp_site_cache, function, site);
}

void lp_site_cache_forget(lp_address_range functions) {
    for (size_t i = 0; i < slot_count(lp_site_cache); i++)
        if (lp_range_holds(functions, lp_site_cache->slots[i].function))
            __atomic_store_n(&lp_site_cache->slots[i].site, 0, __ATOMIC_RELAXED);
}
