#include "symbols/trace_file.h"

#include "store/scanner.h"
#include "symbols/symbolizer.h"

#include <errno.h>

static int copy_blocks(const lp_file *file, lp_writer *writer, lp_symbolizer *symbolizer,
                       bool *is_complete) {
    lp_scanner scanner = lp_scanner_start(file, LP_FILE_HEADER_SIZE, file->size);
    lp_scanned scanned;
    bool is_intact = true;
    while (is_intact && lp_scanner_next(&scanner, &scanned)) {
        is_intact = scanned.bytes != NULL;
        lp_block block = {.bytes = scanned.bytes,
                          .size = is_intact ? scanned.place.header.size : 0};
        lp_writer_append(writer, &block);
        lp_symbolizer_watch(symbolizer, &block);
        if (is_intact && scanned.place.header.type == LP_TYPE_END) {
            lp_input block_stats = lp_raw_section(scanned.bytes, LP_SECTION_BLOCK_STATS);
            *is_complete = lp_get_varint(&block_stats) & 1;
        }
    }
    /* What is left over can only be a block that was cut short, or else reading failed. */
    int error = scanner.out_of_memory                                           ? ENOMEM
                : !is_intact || file->size - scanner.offset > LP_MAX_BLOCK_SIZE ? EBADMSG
                                                                                : 0;
    lp_scanner_free(&scanner);
    return error;
}

int lp_symbolize_file(int fd, lp_resolver *resolver, lp_write_function *write, void *context) {
    lp_file file = {.fd = fd, .folder = -1};
    lp_buffer bytes = {0};
    lp_file_header header;
    lp_file_measure(&file);
    lp_file_read(&file, 0, LP_FILE_HEADER_SIZE, &bytes);
    bool has_header =
        bytes.size == LP_FILE_HEADER_SIZE && lp_file_read_header(bytes.bytes, &header);
    lp_buffer_free(&bytes);
    if (!has_header)
        return EBADMSG;
    lp_file_identity identity = {header.start_time, header.recording_id};
    lp_symbolizer *symbolizer = lp_symbolizer_create(resolver);
    lp_writer *writer = symbolizer ? lp_writer_create(&identity, write, context) : NULL;
    bool is_complete = false;
    int error = writer ? copy_blocks(&file, writer, symbolizer, &is_complete) : ENOMEM;
    if (!error) {
        lp_symbolizer_wait(symbolizer);
        lp_symbolizer_write(symbolizer, writer);
    }
    lp_symbolizer_destroy(symbolizer);
    int closing = writer ? lp_writer_close(writer, is_complete) : 0;
    return error ? error : closing;
}
