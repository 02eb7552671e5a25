/* The options --frames and --frame-set, which most commands have. */
#ifndef LAPSE_KINDS_FRAMES_OPTIONS_H
#define LAPSE_KINDS_FRAMES_OPTIONS_H

#include "cli/command.h"
#include "kinds/frames/frames.h"

/* The set that --frame-set means; fails, listing the sets, if there is none. */
const lp_frame_set *lp_option_frame_set(const lp_arguments *arguments, const lapse_trace *trace,
                                        const lp_frame_sets *frames, const lp_filter *filter);
void lp_narrow_to_frames(const lp_arguments *arguments, lapse_trace *trace, lp_filter *filter);

#endif
