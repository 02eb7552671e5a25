/* Statistics of a set's frames that lie wholly within a range, less those that are left out. For
 * why one was slow, see slow_frame.h. */
#ifndef LAPSE_KINDS_FRAMES_STATS_H
#define LAPSE_KINDS_FRAMES_STATS_H

#include "kinds/frames/frames.h"
#include "query/column.h"

typedef struct lp_frame_question {
    lapse_id set;
    int64_t from, to, budget_ns;
    size_t worst; /* how many of the slowest to list */
} lp_frame_question;

typedef enum lp_frame_percentile {
    LP_FRAME_MIN,
    LP_FRAME_P25,
    LP_FRAME_P50,
    LP_FRAME_P75,
    LP_FRAME_P90,
    LP_FRAME_P95,
    LP_FRAME_P99,
    LP_FRAME_MAX,
    LP_FRAME_PERCENTILES
} lp_frame_percentile;

typedef struct lp_frame_stats {
    uint64_t count, over_budget, interrupted;
    int64_t total_ns, mean_ns, deviation_ns;
    int64_t percentiles[LP_FRAME_PERCENTILES]; /* exact, by nearest rank; 0 with no frames */
    lp_frame startup;                          /* its track is 0 if it is not in range */
    lp_frame *worst;                           /* from malloc; the slowest first */
    size_t worst_count;
} lp_frame_stats;

extern const lp_column lp_frame_stats_columns[];

bool lp_frame_stats_compute(lapse_trace *trace, const lp_frame_question *question,
                            lp_frame_stats *stats);

#endif
