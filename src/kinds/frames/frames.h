/* Frames and their sets. Every answer is a pass over the events, and keeps none of them. */
#ifndef LAPSE_KINDS_FRAMES_FRAMES_H
#define LAPSE_KINDS_FRAMES_FRAMES_H

#include "query/pauses.h"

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

static inline int64_t lp_frame_duration(const lp_frame *frame) {
    return frame->end - frame->begin;
}

/* Those that lp_frame_of_event needs. */
bool lp_frame_pauses_load(lapse_trace *trace, lp_pauses *pauses);

/* Visits a set's frames that lie wholly within a range, in order of end, until `visit` returns
 * false. */
bool lp_frames_visit(lapse_trace *trace, lapse_id set, int64_t from, int64_t to,
                     bool (*visit)(void *context, const lp_frame *frame), void *context);

/* The frames numbered `first` to `last` as one: the last of them, from where the earliest begins.
 * Its track is 0 if none of them was recorded. */
bool lp_frames_numbered(lapse_trace *trace, lapse_id set, uint64_t first, uint64_t last,
                        lp_frame *span);

typedef struct lp_frame_set {
    lapse_id id;
    lapse_id track; /* of its first frame */
    uint64_t count, first_number, last_number;
} lp_frame_set;

typedef struct lp_frame_sets {
    lp_frame_set *sets; /* from malloc: those with frames, the busiest first */
    size_t count;
} lp_frame_sets;

bool lp_frame_sets_load(lapse_trace *trace, lp_frame_sets *sets);
/* The busiest set with this name, or with any if it is null, in a process that the filter has. */
const lp_frame_set *lp_frame_sets_find(const lapse_trace *trace, const lp_frame_sets *sets,
                                       const char *name, const lp_filter *filter);

#endif
