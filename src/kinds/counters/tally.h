/* What the counters counted, summed by function and by zone.
 *
 * Counts are placed in zones as samples are. They are summed by stack first, so that a function's
 * share costs in proportion to the stacks and not to the counts. */
#ifndef LAPSE_KINDS_COUNTERS_TALLY_H
#define LAPSE_KINDS_COUNTERS_TALLY_H

#include "format/counter_names.h"
#include "kinds/samples/samples.h"

typedef struct lp_counted {
    uint64_t of[LP_COUNTERS];
} lp_counted;

/* A function, or the zones of a site. The id 0 is code without a stack, or outside all zones. */
typedef struct lp_tally_row {
    uint32_t id;
    lp_counted self;
    lp_counted total;     /* with what it called or holds; recursion counts once */
    uint64_t last_charge; /* while summing */
} lp_tally_row;

typedef struct lp_tally_rows {
    lp_tally_row *rows; /* from malloc; in no order */
    size_t count;
} lp_tally_rows;

typedef struct lp_counter_tally {
    uint32_t recorded; /* a bit for each counter of the trace, even if it counted nothing */
    lp_counted all;
    lp_counted scaled; /* of those, what stands for the time in which it was not counting */
    lp_counted cut;    /* of those, the ones whose stacks are cut short */
    lp_counted lost;   /* besides those, in the filter's processes: where they fell is not known */
    lp_tally_rows functions, zones;
} lp_counter_tally;

/* The filter's names are not looked at. Free it only if it succeeds. */
bool lp_tally_compute(lapse_trace *trace, const lp_filter *filter, lp_zone_kinds inside,
                      bool shows_inlined, lp_counter_tally *tally);
void lp_tally_free(lp_counter_tally *tally);

/* The most first. */
void lp_sort_tally_rows(lp_tally_rows rows, lapse_counter counter, bool by_total);
/* To sort by: cycles, or else the first that was recorded. */
lapse_counter lp_usual_counter(const lp_counter_tally *tally);

/* NaN if either is missing. */
double lp_instructions_per_cycle(const lp_counted *counts);

#endif
