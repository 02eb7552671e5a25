#include "rewrite.h"

#include "index/writer.h"
#include "os/tools/files.h"
#include "store/scanner.h"
#include "workers.h"

#include <errno.h>

typedef struct copied_block {
    lp_block_job job;
    lp_buffer bytes;
} copied_block;

static void finish_block(lp_block_job *job, lp_workbench *own) {
    lp_buffer *bytes = &((copied_block *)job)->bytes;
    if (lp_block_read_header(bytes->bytes).type != LP_TYPE_ZONES ||
        !lp_unpack_zones(&own->unpacker, bytes->bytes, &own->unpacked))
        return;
    if (lp_repack_zones(own->zones, &own->packer, bytes->bytes, &own->unpacked)) {
        lp_buffer raw = *bytes;
        *bytes = own->packer.block;
        own->packer.block = raw;
    }
    lp_index_block_job(job, own, &own->unpacked);
}

static void append_block(void *writer, lp_block_job *job, lp_workbench *own) {
    (void)own;
    job->block.bytes = ((copied_block *)job)->bytes.bytes;
    job->block.size = ((copied_block *)job)->bytes.size;
    lp_writer_append(writer, &job->block);
}

static void add_sums(void *writer, lp_summary *sums, size_t count) {
    lp_writer_add_sums(writer, sums, count);
}

static void free_block(lp_block_job *job) {
    lp_buffer_free(&((copied_block *)job)->bytes);
}

static const lp_block_job_kind copied_blocks = {.size = sizeof(copied_block),
                                                .run = finish_block,
                                                .deliver = append_block,
                                                .deliver_sums = add_sums,
                                                .free = free_block};

static int submit_block(lp_workers *workers, const lp_scanned *scanned) {
    copied_block *copied = (copied_block *)lp_workers_next_job(workers);
    if (!copied)
        return ENOMEM;
    lp_buffer_clear(&copied->bytes);
    lp_put_bytes(&copied->bytes, scanned->bytes, scanned->place.header.size);
    if (copied->bytes.failed)
        return ENOMEM;
    lp_workers_submit(workers);
    return 0;
}

static int copy_blocks(const lp_file *file, lp_writer *writer, unsigned threads) {
    lp_workers *workers = lp_workers_create(&copied_blocks, writer, threads);
    lp_scanner scanner = lp_scanner_start(file, LP_FILE_HEADER_SIZE, file->size);
    int error = workers ? 0 : ENOMEM;
    for (lp_scanned scanned; !error && lp_scanner_next(&scanner, &scanned);)
        error = scanned.bytes ? submit_block(workers, &scanned) : EBADMSG;
    if (!error && scanner.offset != file->size)
        error = scanner.out_of_memory ? ENOMEM : EBADMSG;
    lp_scanner_free(&scanner);
    lp_workers_destroy(workers);
    return error;
}

static int write_to_file(void *file, const void *bytes, size_t size) {
    return lp_os_write_file(file, bytes, size);
}

static int copy_trace(const lp_file *file, lp_os_file *copy, unsigned threads) {
    uint8_t bytes[LP_FILE_HEADER_SIZE];
    lp_file_header header;
    if (lp_os_read_at(file->fd, bytes, sizeof bytes, 0) != sizeof bytes ||
        !lp_file_read_header(bytes, &header))
        return EBADMSG;
    lp_file_identity identity = {header.start_time, header.recording_id};
    lp_writer *writer = lp_writer_create(&identity, write_to_file, copy);
    if (!writer)
        return ENOMEM;
    int error = copy_blocks(file, writer, threads), closing = lp_writer_close(writer, true);
    return error ? error : closing;
}

static bool is_the_file(lp_os_status status, const lp_os_handle *written) {
    return status.device == written->device && status.inode == written->inode;
}

int lp_rewrite_trace(const char *path, const lp_os_handle *written, unsigned threads,
                     uint64_t *size) {
    lp_file file = {.fd = lp_os_open(LP_HERE, path), .folder = -1};
    if (file.fd < 0)
        return errno;
    lp_os_status status = lp_os_status_of_open(file.fd);
    file.size = status.size;
    lp_os_file copy;
    int error = is_the_file(status, written)
                    ? lp_os_create_file(&copy, path, LP_FILE_REPLACES | LP_FILE_WHOLE)
                    : ESTALE;
    if (!error) {
        error = copy_trace(&file, &copy, threads);
        if (!error && !is_the_file(lp_os_status_of(LP_HERE, path), written))
            error = ESTALE;
        *size = lp_os_status_of_open(copy.handle.descriptor).size;
        if (error)
            lp_os_abandon_file(&copy);
        else
            error = lp_os_close_file(&copy);
    }
    lp_file_close(&file);
    return error;
}
