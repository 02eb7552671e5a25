/* Which of the sites of one name in a trace is which in another, although code has moved.
 *
 * Sites with the same function and file are matched first, and then ever less alike ones. Among
 * equals the order is kept: that of their lines, or that of their first calls if their calls and
 * lines then fit better. Where one side has more, the ones that fit worst are left over. */
#ifndef LAPSE_COMPARE_JUDGE_SITE_MATCHING_H
#define LAPSE_COMPARE_JUDGE_SITE_MATCHING_H

#include <lapse/model.h>
#include <stdbool.h>

typedef struct lp_matched_site {
    const lapse_definition *site;
    bool is_after; /* which trace it is from */
    double count, median_ns;
    void *user;
    void *partner; /* the result: the other one's `user`, or null as at first */
} lp_matched_site;

/* It reorders them. False if memory runs out. */
bool lp_match_sites(lp_matched_site *sites, size_t count);

#endif
