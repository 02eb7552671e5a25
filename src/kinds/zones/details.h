/* One zone and its relatives. The functions return false if memory ran out or the work was
 * cancelled, and then leave nothing to free. */
#ifndef LAPSE_KINDS_ZONES_DETAILS_H
#define LAPSE_KINDS_ZONES_DETAILS_H

#include "common/containers.h"

#include <lapse/reader.h>

/* Copies a zone that a cursor gave, with at most `max_text` bytes of its name and of its text. */
bool lp_zone_keep(lapse_zone *kept, const lapse_zone *zone, size_t max_text);
void lp_zone_release(lapse_zone *kept);

/* The run-time name, or else the site's. */
lapse_text lp_zone_name(const lapse_trace *trace, const lapse_zone *zone);

typedef struct lp_zone_stack {
    lapse_zone *zones; /* a zone, its parent, and so on to the outermost; all kept */
    size_t count, capacity;
} lp_zone_stack;

/* The zone of this track and depth that holds the time, and of several the one that begins last.
 * The stack is empty if there is none. */
bool lp_zone_stack_at(lapse_trace *trace, lapse_id track, unsigned depth, int64_t time,
                      lp_zone_stack *stack);
void lp_zone_stack_free(lp_zone_stack *stack);

/* The zones inside it at any depth, at a cost that does not grow with their number. */
bool lp_zone_count_descendants(lapse_trace *trace, const lapse_zone *zone, uint64_t *count);

/* In what follows, the zones that are handed back have no notes. */

typedef struct lp_child_group {
    lapse_id site;
    uint64_t count;
    int64_t total_ns;
    lapse_zone longest;
} lp_child_group;

typedef struct lp_child_groups {
    lp_child_group *groups; /* from malloc; the most time first */
    size_t count;
} lp_child_groups;

/* The direct children, by site. */
bool lp_zone_children(lapse_trace *trace, const lapse_zone *zone, lp_child_groups *children);

typedef enum lp_zone_step {
    LP_TO_FIRST_CHILD,
    LP_TO_NEXT_OF_SITE, /* on any track, by begin */
    LP_TO_PREVIOUS_OF_SITE
} lp_zone_step;

/* `found` gets the track 0 if there is no such zone. */
bool lp_zone_take_step(lapse_trace *trace, const lapse_zone *zone, lp_zone_step step,
                       lapse_zone *found);

/* By begin, and for equal ones in an order that is always the same. */
int lp_zone_compare_begins(const lapse_zone *a, const lapse_zone *b);

#endif
