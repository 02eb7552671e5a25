/* Binary search. It is a macro so that the test can be any expression, compiled in place. */
#ifndef LAPSE_BASE_SEARCH_H
#define LAPSE_BASE_SEARCH_H

#include <stddef.h>

/* Sets the variable `place` to the first of `count` places where `is_before` is false, or to
 * `count`. That is an expression in `place`, true for a leading part of the places only. */
#define LP_LOWER_BOUND(place, count, is_before)                  \
    for (size_t lp_low = 0, lp_high = (count);                   \
         ((place) = lp_low + (lp_high - lp_low) / 2) < lp_high;) \
        if (is_before)                                           \
            lp_low = (place) + 1;                                \
        else                                                     \
            lp_high = (place)

#endif
