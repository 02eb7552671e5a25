/* What happened in a frame besides its zones, and may tell why it was slow. */
#ifndef LAPSE_KINDS_FRAMES_EVENTS_H
#define LAPSE_KINDS_FRAMES_EVENTS_H

#include "kinds/frames/frames.h"
#include "kinds/locks/locks.h"

#define LP_FRAME_MESSAGES 3

/* Behind other threads, within the frame. */
typedef struct lp_frame_waits {
    int64_t total_ns, longest_ns;
    lp_hold longest; /* if there was any */
} lp_frame_waits;

typedef struct lp_frame_events {
    lp_frame_waits own_waits, other_waits; /* for locks: of the frame's thread, and of the others */
    int64_t stalled_ns;                    /* of the process's threads, waiting for the drain */
    uint64_t message_count;
    lp_buffer messages[LP_FRAME_MESSAGES]; /* the first ones of the process */
} lp_frame_events;

/* An array with an element for each frame. If the locks are replayed from the start, their misuse
 * goes to `warnings`. */
lp_frame_events *lp_frame_events_gather(lapse_trace *trace, const lp_frame *frames, size_t count,
                                        lp_warnings *warnings);
void lp_frame_events_free(lp_frame_events *events, size_t count);

#endif
