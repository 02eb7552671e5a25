/* Empties a buffer into a stream. The first failure sticks. */
#ifndef LAPSE_CONVERT_STREAM_OUTPUT_H
#define LAPSE_CONVERT_STREAM_OUTPUT_H

#include "base/bytes.h"

#include <stdio.h>

typedef struct lp_stream_output {
    FILE *stream;
    lp_buffer *buffer;
    int error;
} lp_stream_output;

/* Writes the buffer if enough has gathered. False after a failure. */
bool lp_stream_output_drain(lp_stream_output *output);
/* Writes the rest and frees the buffer. Returns the errno value of the first failure, or else
 * ENOMEM unless the caller `succeeded`, or else 0. */
int lp_stream_output_close(lp_stream_output *output, bool succeeded);

/* Flushes too. Returns 0 or an errno value. It fits lp_write_function. */
int lp_write_to_stream(void *stream, const void *bytes, size_t size);

#endif
