#include "short_zones.h"

lp_short_counts *lp_short_counts_of(lp_short_zones *zones, lapse_id site) {
    uint64_t *address = zones->sites.count < LP_MOST_COUNTED_SITES
                            ? lp_map_insert(&zones->sites, site)
                            : lp_map_find(&zones->sites, site);
    if (!address)
        return NULL;
    if (!*address)
        *address = (uintptr_t)lp_calloc(1, sizeof(lp_short_counts));
    lp_map_entry entry = {site, *address};
    if (!entry.value)
        lp_map_remove(&zones->sites, site);
    return lp_short_counts_at(&entry);
}

void lp_short_zones_free(lp_short_zones *zones) {
    size_t position = 0;
    for (const lp_map_entry *entry; (entry = lp_map_next(&zones->sites, &position));)
        lp_free(lp_short_counts_at(entry));
    lp_map_free(&zones->sites);
}
