/* Waits summed up: those that are alike, and all of each stack. */
#ifndef LAPSE_KINDS_WAITS_STATS_H
#define LAPSE_KINDS_WAITS_STATS_H

#include "common/containers.h"
#include "kinds/samples/profile.h"
#include "kinds/waits/waits.h"
#include "query/column.h"

/* Threads of one process and name count as one, since many programs start one for each task. */
typedef struct lp_wait_group {
    struct lp_wait_key {
        uint64_t thread, waker, call; /* hashes of their names */
        uint32_t reason, is_inferred;
        lapse_stack_id stack;
        lapse_id zone_site;
    } key;
    uint64_t count;
    int64_t total_ns;
    /* Of the longest. The texts are never null. */
    int64_t max_ns, longest_start;
    lapse_id track;
    const char *call, *object, *waker;
    uint64_t first_object; /* a hash */
    bool has_other_objects;
} lp_wait_group;

typedef struct lp_wait_stats {
    lp_wait_group *groups; /* the longest total first */
    size_t count;
    lp_profile profile;    /* in which a sample is a wait */
    lp_cost brief, unseen; /* those that are short, and the others that have no stack */
    lp_text_pool *texts;
} lp_wait_stats;

typedef struct lp_wait_choice {
    lp_patterns reasons, zones; /* the latter of the innermost zone */
} lp_wait_choice;

/* The filter's names choose the waits that have such a function in their stack. */
bool lp_wait_stats_compute(lapse_trace *trace, const lp_filter *filter, lp_wait_choice choice,
                           lp_wait_stats *stats);
void lp_wait_stats_free(lp_wait_stats *stats);

/* The condition under which a group has its whole stack. */
#define LP_WITH_WAIT_STACKS 1u

/* Of an lp_wait_group, and of the lp_wait_stats. */
extern const lp_column lp_wait_group_columns[], lp_wait_total_columns[];

#endif
