/* Other formats know a process or a thread by its number in the OS. A trace may repeat those, and
 * its fibers and lanes have none, so here each gets a number of its own where it needs one. */
#ifndef LAPSE_CONVERT_TRACK_LABELS_H
#define LAPSE_CONVERT_TRACK_LABELS_H

#include "text/text.h"

#include <lapse/reader.h>

typedef struct lp_track_label {
    lapse_id process;
    int32_t pid; /* positive, and unique in the trace */
    int32_t tid; /* positive, and unique in the process */
} lp_track_label;

/* An array from malloc, indexed by id; null if memory runs out. Anything that belongs to a process
 * has its pid. */
lp_track_label *lp_label_tracks(const lapse_trace *trace);

/* Appends the name of a process or a track. A main thread with no name is "main"; any other gets
 * none. */
void lp_put_track_label(lp_buffer *out, const lapse_trace *trace, const lapse_definition *track);

/* The run-time name, or else the site's name or function. */
lapse_text lp_label_of_site(const lapse_trace *trace, lapse_id site, lapse_text run_time_name);

static inline lapse_text lp_run_time_name(const lapse_zone *zone) {
    return zone->notes ? zone->notes->name : (lapse_text){"", 0};
}

#endif
