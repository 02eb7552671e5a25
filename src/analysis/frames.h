/* Frames as an array for each set, and their statistics. For why one was slow, see slow_frame.h. */
#ifndef LAPSE_ANALYSIS_FRAMES_H
#define LAPSE_ANALYSIS_FRAMES_H

#include "analysis/pauses.h"

typedef struct lp_frame {
    int64_t begin, end;
    uint64_t number;
    lapse_id track;      /* that ended it */
    bool is_startup;     /* LAPSE_FRAME_IS_STARTUP */
    uint8_t interrupted; /* an lp_interruption of that track */
} lp_frame;

lp_frame lp_frame_of_event(const lapse_trace *trace, const lp_pauses *pauses,
                           const lapse_event *event);
/* Why statistics leave it out, as JSON and SQL have it: "startup", "suspended" or "gap"; or null.
 */
const char *lp_frame_left_out(const lp_frame *frame);

typedef struct lp_frame_set {
    lapse_id id;
    lp_frame *frames; /* in order of end */
    size_t count;
} lp_frame_set;

typedef struct lp_frames {
    lp_frame_set *sets; /* those with frames, the busiest first */
    size_t count;
} lp_frames;

bool lp_frames_load(lapse_trace *trace, lp_frames *frames);
void lp_frames_free(lp_frames *frames);

/* The busiest set with this name, or with any if it is null, in a process that the filter has. */
const lp_frame_set *lp_frames_find(const lapse_trace *trace, const lp_frames *frames,
                                   const char *name, const lp_filter *filter);
/* Null if it was not recorded. */
const lp_frame *lp_frame_numbered(const lp_frame_set *set, uint64_t number);
/* The time that the frames numbered `first` to `last` span; false if there is none of them. */
bool lp_frames_range(const lp_frame_set *set, uint64_t first, uint64_t last, int64_t *from,
                     int64_t *to);

static inline int64_t lp_frame_duration(const lp_frame *frame) {
    return frame->end - frame->begin;
}

/* Of the frames wholly within a range, less the start-up frame and the interrupted ones. */
typedef struct lp_frame_stats {
    const lp_frame **slowest_first; /* into the set */
    size_t count;
    int64_t total_ns, mean_ns, deviation_ns;
    size_t interrupted;
    const lp_frame *startup; /* null if it is not in range */
} lp_frame_stats;

bool lp_frame_stats_compute(const lp_frame_set *set, int64_t from, int64_t to,
                            lp_frame_stats *stats);
void lp_frame_stats_free(lp_frame_stats *stats);
/* Exact, by nearest rank: 0 gives the minimum and 1 the maximum. 0 if there are no frames. */
int64_t lp_frame_percentile(const lp_frame_stats *stats, double fraction);
/* How many took longer than the budget. */
size_t lp_frames_over_budget(const lp_frame_stats *stats, int64_t budget_ns);

#endif
