/* The legs of flows that a timeline draws, from their event index. */
#ifndef LAPSE_KINDS_FLOWS_TIMELINE_H
#define LAPSE_KINDS_FLOWS_TIMELINE_H

#include "query/timeline/tile.h"

/* Of the legs that leave the track and touch the window, gives one for each pixel in which any
 * begins, one for each in which any from before the window ends, and a few that only cross it.
 * Each comes as a run of one. False if memory ran out or the event index's file cannot be read. */
bool lp_flow_tile(const lp_event_index *flows, lapse_id track, const lp_window *window,
                  lp_run_sink *sink, void *context);

#endif
