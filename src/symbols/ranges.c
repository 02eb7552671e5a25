#include "symbols/ranges.h"
#include "common/containers.h"

#include "base/search.h"

void lp_ranges_add(lp_ranges *all, uint64_t start, uint64_t end, uint64_t value) {
    if (start && start < end && LP_RESERVE(all->ranges, all->capacity, all->count + 1))
        all->ranges[all->count++] = (lp_range){start, end, value, end};
}

LP_ORDER(compare_ranges, lp_range, LP_RISING(start), LP_RISING(value));

void lp_ranges_sort(lp_ranges *all) {
    lp_sort(all->ranges, all->count, sizeof *all->ranges, compare_ranges, NULL);
    for (size_t i = 1; i < all->count; i++)
        all->ranges[i].reach = LP_MAX(all->ranges[i].end, all->ranges[i - 1].reach);
}

const lp_range *lp_ranges_find(const lp_ranges *all, uint64_t address) {
    size_t after;
    LP_LOWER_BOUND(after, all->count, all->ranges[after].start <= address);
    for (; after && address < all->ranges[after - 1].reach; after--)
        if (address < all->ranges[after - 1].end)
            return &all->ranges[after - 1];
    return NULL;
}
