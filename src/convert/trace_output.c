#include "convert/trace_output.h"

#include "convert/stream_output.h"

bool lp_trace_output_open(lp_trace_output *output, FILE *stream, int64_t start_time) {
    lp_file_identity identity = {.start_time = start_time};
    output->writer = lp_writer_create(&identity, lp_write_to_stream, stream);
    output->encoder = output->writer ? lp_encoder_create(lp_writer_append, output->writer) : NULL;
    if (output->writer && !output->encoder)
        lp_writer_close(output->writer, false);
    return output->encoder != NULL;
}

int lp_trace_output_close(lp_trace_output *output, bool complete) {
    lp_encoder_flush(output->encoder);
    lp_encoder_destroy(output->encoder);
    return lp_writer_close(output->writer, complete);
}
