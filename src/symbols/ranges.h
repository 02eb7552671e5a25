/* Ranges of addresses, each with a value, to be added, sorted once, and then searched. */
#ifndef LAPSE_SYMBOLS_RANGES_H
#define LAPSE_SYMBOLS_RANGES_H

#include "base/bytes.h"

typedef struct lp_range {
    uint64_t start, end;
    uint64_t value;
    uint64_t reach; /* the highest end among this range and those before it */
} lp_range;

/* A zeroed struct is empty. Free `ranges`. */
typedef struct lp_ranges {
    lp_range *ranges;
    size_t count, capacity;
} lp_ranges;

/* A range that starts at 0 is left out: that is where linkers put the code that they drop. */
void lp_ranges_add(lp_ranges *all, uint64_t start, uint64_t end, uint64_t value);
void lp_ranges_sort(lp_ranges *all);
/* Of those that hold the address, the one that starts last, and of those the one with the highest
 * value; or null. */
const lp_range *lp_ranges_find(const lp_ranges *all, uint64_t address);

#endif
