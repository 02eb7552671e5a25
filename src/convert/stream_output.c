#include "convert/stream_output.h"

#include <errno.h>

enum {
    WRITE_BYTES = 256 << 10
};

int lp_write_to_stream(void *stream, const void *bytes, size_t size) {
    errno = EIO;
    return fwrite(bytes, 1, size, stream) == size && fflush(stream) == 0 ? 0 : errno;
}

static void write_buffer(lp_stream_output *output) {
    if (!output->error && output->buffer->failed)
        output->error = ENOMEM;
    if (!output->error && output->buffer->size)
        output->error =
            lp_write_to_stream(output->stream, output->buffer->bytes, output->buffer->size);
    output->buffer->size = 0;
}

bool lp_stream_output_drain(lp_stream_output *output) {
    if (output->buffer->size >= WRITE_BYTES || output->buffer->failed)
        write_buffer(output);
    return !output->error;
}

int lp_stream_output_close(lp_stream_output *output, bool succeeded) {
    write_buffer(output);
    lp_buffer_free(output->buffer);
    return output->error ? output->error : succeeded ? 0 : ENOMEM;
}
