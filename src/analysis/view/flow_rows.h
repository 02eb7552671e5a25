/* The legs of flows that a timeline draws, from the digest of LP_FLOW_ROWS. */
#ifndef LAPSE_ANALYSIS_VIEW_FLOW_ROWS_H
#define LAPSE_ANALYSIS_VIEW_FLOW_ROWS_H

#include "analysis/view/picture.h"
#include "analysis/view/rows.h"

/* Of the legs that leave the track and touch the window, gives one for each pixel in which any
 * begins, one for each in which any from before the window ends, and a few that only cross it.
 * Each comes as a run of one. False if memory ran out or the digest's file cannot be read. */
bool lp_flow_picture(const lp_digest *flows, lapse_id track, const lp_window *window,
                     lp_run_sink *sink, void *context);

#endif
