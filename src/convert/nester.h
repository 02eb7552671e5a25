/* The assembler's last stage: takes zones and events sorted by track and time, parents first, and
 * decides for each zone whether it nests on its thread or needs a lane. */
#ifndef LAPSE_CONVERT_NESTER_H
#define LAPSE_CONVERT_NESTER_H

#include "convert/assembler.h"

typedef struct lp_nester lp_nester;

/* Unfinished zones end at `trace_end`. For the frames, see lp_assembler_make_frames. */
lp_nester *lp_nester_create(lp_encoder *encoder, int64_t trace_end, lapse_id frame_thread,
                            lapse_id frame_set);
/* Ends what is open and frees the nester. False if memory ran out at any point. */
bool lp_nester_close(lp_nester *nester);

void lp_nester_zone(lp_nester *nester, const lp_imported_zone *zone);
void lp_nester_event(lp_nester *nester, lapse_event event);
void lp_nester_flow(lp_nester *nester, const lp_loose_flow *flow);

#endif
