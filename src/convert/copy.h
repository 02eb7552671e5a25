/* Copies a trace, or a part of it, through an encoder. Several traces may go into one encoder.
 *
 * A zone that is open at the start of the range keeps its begin, as in any recording that starts
 * late, and one that is open at its end becomes unfinished. */
#ifndef LAPSE_CONVERT_COPY_H
#define LAPSE_CONVERT_COPY_H

#include "format/encoder.h"

#include <lapse/reader.h>
#include <stdio.h>

typedef struct lp_part {
    int64_t from, to; /* INT64_MIN and INT64_MAX for open ends */
    /* Indexed by id; null for all. A process that is marked, or has a marked track, is copied with
     * its own events and all of its frames. */
    const bool *tracks;
} lp_part;

#define LP_WHOLE_TRACE ((lp_part){INT64_MIN, INT64_MAX, NULL})

/* Times go to the encoder on the recording's clock. False if memory ran out. */
bool lp_copy_trace(lapse_trace *trace, lp_part part, lp_encoder *encoder);
/* The same on a clock that reads `start_time` at the trace's time 0. */
bool lp_copy_trace_at(lapse_trace *trace, lp_part part, lp_encoder *encoder, int64_t start_time);

/* Writes the part as a trace that starts at `from`. Returns 0 or an errno value. */
int lp_cut_trace(lapse_trace *trace, lp_part part, FILE *stream);

#endif
