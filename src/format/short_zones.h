/* How often each site has had a zone of each short duration.
 *
 * Nine zones in ten of a heavy recording are that short. One increment then stands for all that a
 * summary keeps of a zone, and the counts go into the summary only once in millions of zones. */
#ifndef LAPSE_FORMAT_SHORT_ZONES_H
#define LAPSE_FORMAT_SHORT_ZONES_H

#include "../base/bytes.h"
#include "../base/map.h"

#include "../../include/lapse/base.h"

#define LP_SHORT_ZONE_NS 512
#define LP_MOST_COUNTED_SITES 1024

/* Of finished zones with no recursion inside. */
typedef struct lp_short_counts {
    uint64_t child_ns;
    uint32_t by_duration[LP_SHORT_ZONE_NS];
} lp_short_counts;

/* A zeroed struct is empty. It must be emptied before a count can pass 32 bits. */
typedef struct lp_short_zones {
    lp_map sites; /* id to the address of its lp_short_counts */
    bool failed;  /* a block that it has counted was lost */
} lp_short_zones;

static inline lp_short_counts *lp_short_counts_at(const lp_map_entry *entry) {
    return (lp_short_counts *)(uintptr_t)entry->value;
}

/* Null if there are too many sites, or memory runs out. */
lp_short_counts *lp_short_counts_of(lp_short_zones *zones, lapse_id site);
/* Leaves it empty and usable. */
void lp_short_zones_free(lp_short_zones *zones);

#endif
