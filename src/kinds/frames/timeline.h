/* Frames by number, from their event index. The functions return false if its file
 * cannot be read. */
#ifndef LAPSE_KINDS_FRAMES_TIMELINE_H
#define LAPSE_KINDS_FRAMES_TIMELINE_H

#include "kinds/frames/frames.h"
#include "query/timeline/event_index.h"

/* An item's flags are 1 for the start-up, 2 for a suspension and 4 for a gap. It has no track. */
lp_frame lp_frame_of_item(const lp_item *item);

typedef struct lp_frame_bars {
    int64_t first, group; /* bar i has the `group` numbers from first + i * group on */
    lp_run *bars;         /* zeroed by the caller; a bar's peak is its worst frame that counts */
    size_t count;
} lp_frame_bars;

bool lp_frame_bars_fill(const lp_event_index *frames, lapse_id set, lp_frame_bars *bars);

typedef enum lp_frame_pick {
    LP_FRAME_NUMBERED,
    LP_FRAME_AFTER_NUMBER,
    LP_FRAME_BEFORE_NUMBER,
    LP_FRAME_NEAREST_TIME /* on the border of two, the later */
} lp_frame_pick;

/* `frame` gets a count of 0 if there is none. */
bool lp_frame_pick_one(const lp_event_index *frames, lapse_id set, lp_frame_pick pick,
                       int64_t value, lp_run *frame);

#endif
