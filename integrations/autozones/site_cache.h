/* The site of each function that has been named, by address: an open-addressed table, at most a
 * quarter full, that is read with no lock. Slots are never emptied and outgrown tables never freed,
 * so a reader cannot be misled. Writers must take turns. */
#ifndef LP_AUTOZONES_SITE_CACHE_H
#define LP_AUTOZONES_SITE_CACHE_H

#include "mappings.h"

#include <lapse/lapse.h>

typedef struct lp_site_slot {
    uintptr_t function;
    lapse_id site; /* 0 once forgotten */
} lp_site_slot;

typedef struct lp_site_table {
    size_t last; /* the offset of the last slot, which is also a mask for offsets */
    size_t used;
    lp_site_slot *slots;
} lp_site_table;

extern __attribute__((visibility("hidden"))) lp_site_table *lp_site_cache;

/* The slot that has `function`, or the empty one where it would go, and which of these it is. */
static inline bool lp_site_table_probe(const lp_site_table *table, uintptr_t function,
                                       lp_site_slot **slot) {
    for (size_t at = (size_t)(function * UINT64_C(0x9E3779B97F4A7C15) >> 32);;
         at += sizeof **slot) {
        *slot = (lp_site_slot *)((char *)table->slots + (at & table->last));
        uintptr_t found = __atomic_load_n(&(*slot)->function, __ATOMIC_RELAXED);
        if (__builtin_expect(found == function, 1))
            return true;
        if (!found)
            return false;
    }
}

static inline bool lp_site_cache_probe(uintptr_t function, lp_site_slot **slot) {
    /* Pairs with the release store of a table in site_cache.c. */
    return lp_site_table_probe(__atomic_load_n(&lp_site_cache, __ATOMIC_ACQUIRE), function, slot);
}

/* 0 if it has none. */
static inline lapse_id lp_site_cache_find(uintptr_t function) {
    lp_site_slot *slot;
    /* Pairs with the release store of a site in site_cache.c. */
    return lp_site_cache_probe(function, &slot) ? __atomic_load_n(&slot->site, __ATOMIC_ACQUIRE)
                                                : 0;
}

/* Does nothing if memory runs out. */
void lp_site_cache_add(uintptr_t function, lapse_id site);
void lp_site_cache_forget(lp_address_range functions);

#endif
