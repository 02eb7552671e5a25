/* Samples, and the zones that they fell in.
 *
 * A sample knows only its thread and its time. So they are read in batches, and one pass over the
 * zones of a batch's time places all of it. A zone holds the samples from its begin up to, but not
 * at, its end. What the counters counted is placed in the same way. */
#ifndef LAPSE_KINDS_SAMPLES_SAMPLES_H
#define LAPSE_KINDS_SAMPLES_SAMPLES_H

#include "query/filter.h"

typedef struct lp_sample {
    int64_t time;
    int64_t weight_ns; /* the processor time that it stands for */
    lapse_id track;
    lapse_stack_id stack;
    lapse_core_id core;
    uint32_t flags;         /* of its event */
    uint64_t count, scaled; /* for a counter, in place of the weight */
} lp_sample;

/* Kinds of zone: those of a site, or those whose site or run-time name matches. Zeroes choose no
 * kind, and so do not limit. */
typedef struct lp_zone_kinds {
    lapse_id site;
    lp_patterns names;
} lp_zone_kinds;

typedef struct lp_sample_cursor lp_sample_cursor;

/* The samples in the filter's range and on its tracks that lie inside such a zone, at any depth:
 * thread after thread, in order of time. What the two point to must last. */
lp_sample_cursor *lp_sample_cursor_open(lapse_trace *trace, const lp_filter *filter,
                                        lp_zone_kinds inside);
/* The same for the events of the counters. */
lp_sample_cursor *lp_count_cursor_open(lapse_trace *trace, const lp_filter *filter,
                                       lp_zone_kinds inside);
/* Null at the end. The sample is valid until the next call. */
const lp_sample *lp_sample_cursor_next(lp_sample_cursor *cursor);
/* The site of the innermost zone around the last sample, or 0. */
lapse_id lp_sample_cursor_zone(lp_sample_cursor *cursor);

typedef struct lp_zone_around {
    lapse_id site; /* 0 past the outermost */
    uint32_t outer;
} lp_zone_around;

/* These walk all the zones around it. */
lp_zone_around lp_sample_cursor_innermost(lp_sample_cursor *cursor);
lp_zone_around lp_sample_cursor_outer(const lp_sample_cursor *cursor, lp_zone_around inner);

/* Returns false if the cursor is null, or ran out of memory or was cancelled. */
bool lp_sample_cursor_close(lp_sample_cursor *cursor);

/* Of such zones that touch the filter's range, the longest, without its notes. Its track is 0 if
 * there is none. */
bool lp_find_longest_zone(lapse_trace *trace, const lp_filter *filter, lp_zone_kinds kinds,
                          lapse_zone *found);

/* How many the system dropped in the filter's range, on its tracks or their processes. */
bool lp_count_lost_samples(lapse_trace *trace, const lp_filter *filter, uint64_t *lost);

#endif
