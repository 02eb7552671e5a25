/* A path as steps for people: its legs, cut where the innermost zone changes.
 *
 * Zones shorter than a 200th of the path count as their parents. A path of thousands of legs has
 * runs of very short ones merged, under the longest of them. So the steps are few, and still follow
 * one another without a gap. */
#ifndef LAPSE_KINDS_PATH_STEPS_H
#define LAPSE_KINDS_PATH_STEPS_H

#include "kinds/path/shares.h"
#include "query/arithmetic.h"
#include "query/column.h"

typedef struct lp_path_step {
    lp_leg leg;
    lapse_zone zone; /* its site is 0 outside any; only its place and its sites are filled in */
    lapse_text name; /* the zone's, or its run-time name */
    lapse_id lock;   /* that it held, and another waited for */
    bool is_inferred, is_merged;
} lp_path_step;

extern const lp_column lp_path_step_columns[];

typedef struct lp_path_steps {
    lp_path_step *all;
    size_t count, capacity;
    lp_text_pool *texts;
} lp_path_steps;

/* The caller frees the steps, also after a failure. */
bool lp_path_steps_make(lapse_trace *trace, const lp_path *path, lp_path_steps *steps);
void lp_path_steps_free(lp_path_steps *steps);

/* Steps in a row that differ only in their states, which is what people want to read. */
typedef struct lp_path_stretch {
    const lp_path_step *first, *end;
    lp_state_times times;
    int64_t ns;
} lp_path_stretch;

/* The one after `*at`, which starts as zeroes. False at the end. */
bool lp_next_path_stretch(const lp_path_steps *steps, lp_path_stretch *at);

static inline int64_t lp_step_duration(const lp_path_step *step) {
    return lp_length(step->leg.begin, step->leg.end);
}

#endif
