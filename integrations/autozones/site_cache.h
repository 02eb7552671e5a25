/* The site of each function that has been named, by address: an open-addressed table, at most a
 * quarter full, that is read with no lock. Slots are never emptied and outgrown tables never freed,
 * so a reader cannot be misled. Writers must take turns. */
#ifndef LP_AUTOZONES_SITE_CACHE_H
#define LP_AUTOZONES_SITE_CACHE_H

#include "mappings.h"

#include <lapse/lapse.h>

typedef struct lp_site_slot {
    uintptr_t function;
    lapse_site *site; /* null once forgotten */
} lp_site_slot;

typedef struct lp_site_table {
    size_t mask;
    size_t used;
    lp_site_slot *slots;
} lp_site_table;

extern __attribute__((visibility("hidden"))) lp_site_table *lp_site_cache;

/* The slot that has `function`, or the empty one where it would go, and which of these it is. */
static inline bool lp_site_table_probe(const lp_site_table *table, uintptr_t function,
                                       lp_site_slot **slot) {
    for (size_t at = (size_t)(function * UINT64_C(0x9E3779B97F4A7C15) >> 36);; at++) {
        *slot = &table->slots[at & table->mask];
        uintptr_t found = __atomic_load_n(&(*slot)->function, __ATOMIC_RELAXED);
        if (__builtin_expect(found == function, 1))
            return true;
        if (!found)
            return false;
    }
}

static inline lapse_site *lp_site_cache_find(uintptr_t function) {
    /* The two loads pair with the release stores in site_cache.c, of a table and of a site. */
    const lp_site_table *table = __atomic_load_n(&lp_site_cache, __ATOMIC_ACQUIRE);
    lp_site_slot *slot;
    return lp_site_table_probe(table, function, &slot)
               ? __atomic_load_n(&slot->site, __ATOMIC_ACQUIRE)
               : NULL;
}

/* Does nothing if memory runs out. */
void lp_site_cache_add(uintptr_t function, lapse_site *site);
void lp_site_cache_forget(lp_address_range functions);

#endif
