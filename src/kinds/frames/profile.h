/* Where the time of one frame went, zone by zone: what slow_frame.c compares. */
#ifndef LAPSE_KINDS_FRAMES_PROFILE_H
#define LAPSE_KINDS_FRAMES_PROFILE_H

#include "common/containers.h"
#include "kinds/frames/slow_frame.h"

typedef struct lp_profile_key {
    lapse_id site; /* 0 for the frame thread's time outside any zone */
    uint16_t on_frame_thread;
    uint16_t of_discarded; /* the row is for the time in the site's discarded children */
    lapse_text name;       /* the run-time name, if the site has none of its own */
} lp_profile_key;

typedef struct lp_profile_row {
    lp_profile_key key;
    lp_frame_share share;
    lp_zone_call most_self, widest;
    int64_t widest_ns; /* that call's time within the frame */
    uint64_t calls_begun, threads;
    lapse_id last_track;
} lp_profile_row;

/* The frame's end, or earlier if a cut file lacks the rest of the track. */
int64_t lp_frame_known_until(const lapse_trace *trace, const lp_frame *frame, lapse_id track);

/* Makes `rows` records of lp_profile_row, whose texts lie in `texts`. The caller frees both, also
 * after a failure. For progress, this is the `nth` frame `of` so many, counted from 0. */
bool lp_profile_frame(lapse_trace *trace, const lp_frame *frame, size_t nth, size_t of,
                      lp_records *rows, lp_text_pool **texts);

#endif
