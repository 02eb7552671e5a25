/* A new trace file: an encoder, joined to a writer, joined to a stream. */
#ifndef LAPSE_CONVERT_TRACE_OUTPUT_H
#define LAPSE_CONVERT_TRACE_OUTPUT_H

#include "index/writer.h"

#include <stdio.h>

typedef struct lp_trace_output {
    lp_encoder *encoder;
    lp_writer *writer;
} lp_trace_output;

/* `start_time` becomes the trace's time 0. False if memory runs out. */
bool lp_trace_output_open(lp_trace_output *output, FILE *stream, int64_t start_time);
/* Leaves the stream open. Returns 0, or the errno value of a failed write. */
int lp_trace_output_close(lp_trace_output *output, bool complete);

#endif
