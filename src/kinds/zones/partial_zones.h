/* The zones that statistics do not count although they have time in the range: those that an end
 * of it cuts, and unfinished ones. With the counted zones they account for all of the time.
 *
 * They are the stacks at the two ends of each track, so the cost does not grow with the range. */
#ifndef LAPSE_KINDS_ZONES_PARTIAL_ZONES_H
#define LAPSE_KINDS_ZONES_PARTIAL_ZONES_H

#include "common/containers.h"
#include "query/column.h"
#include "query/filter.h"

/* Times within the range. Discarded children are taken to be spread evenly over a zone's own time.
 */
typedef struct lp_partial_times {
    uint64_t count;
    int64_t total_ns, self_ns;
} lp_partial_times;

void lp_add_partial_times(lp_partial_times *sum, const lp_partial_times *more);

typedef struct lp_partial_zone {
    lapse_id site;
    lapse_text name; /* the run-time one, if any */
    size_t parent;   /* an index plus one, or 0; a parent comes before its children */
    lp_partial_times times;
    int64_t discarded_children_ns;
} lp_partial_zone;

/* Gets those of one track. It may change them, and returns false to end the search as a failure. */
typedef bool lp_partial_visitor(void *context, lp_partial_zone *zones, size_t count);

#define LP_MOST_PARTIAL_ZONES (2 * LAPSE_MAX_DEPTH) /* of one track */

/* The filter's names are not looked at. Run-time names go to `texts`, or are left out for null. */
bool lp_visit_partial_zones(lapse_trace *trace, const lp_filter *filter, lp_text_pool **texts,
                            lp_partial_visitor *visit, void *context);

/* Their sums by site, which like rows of statistics are split by run-time name if the site has no
 * name of its own. */
typedef struct lp_partial_row {
    struct lp_partial_key {
        lapse_text name;
        uint64_t site;
    } key;
    lp_partial_times times; /* recursion is counted once */
} lp_partial_row;

extern const lp_column lp_partial_columns[];

typedef struct lp_partial_stats {
    lp_partial_row *rows; /* the most self time first */
    size_t count;
    lp_text_pool *texts;
} lp_partial_stats;

/* With `by_name` all sites are split. */
bool lp_partial_stats_compute(lapse_trace *trace, const lp_filter *filter, bool by_name,
                              lp_partial_stats *stats);
void lp_partial_stats_free(lp_partial_stats *stats);

#endif
