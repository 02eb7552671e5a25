#include "convert/input_file.h"

#include "os/tools/files.h"
#include "store/budget.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    BYTES_PER_CHECK = 1 << 20
};

struct lp_input_file {
    gzFile file;    /* zlib passes through what is not gzip */
    int descriptor; /* which is zlib's to close */
    int64_t file_size;
    bool regular, cut;
    const char *failure;
    uint64_t offset, checked_offset, reported_input;
    size_t head_size;
    char head[4096];
};

static size_t read_file(lp_input_file *source, void *bytes, size_t size) {
    if (source->failure)
        return 0;
    int got = gzread(source->file, bytes, (unsigned)size);
    if (got == (int)size)
        return size;
    int system_error = errno, error;
    gzerror(source->file, &error);
    if (error == Z_BUF_ERROR)
        source->cut = true;
    else if (error == Z_DATA_ERROR)
        source->failure = "its gzip data is damaged";
    else if (error != Z_OK)
        source->failure = strerror(error == Z_ERRNO ? system_error : ENOMEM);
    return got > 0 ? (size_t)got : 0;
}

lp_input_file *lp_input_file_open(const char *path) {
    int fd = lp_os_open_input(path);
    if (fd < 0)
        return NULL;
    lp_input_file *source = calloc(1, sizeof *source);
    if (!source || !(source->file = gzdopen(fd, "rb"))) {
        free(source);
        lp_os_close(fd);
        errno = ENOMEM;
        return NULL;
    }
    source->descriptor = fd;
    lp_os_status status = lp_os_status_of_open(fd);
    if (status.kind == LP_PATH_FILE) {
        source->regular = true;
        source->file_size = (int64_t)status.size;
    }
    gzbuffer(source->file, 64 << 10);
    source->head_size = read_file(source, source->head, sizeof source->head);
    return source;
}

void lp_input_file_close(lp_input_file *source) {
    if (source)
        gzclose(source->file);
    free(source);
}

lapse_text lp_input_file_head(const lp_input_file *source) {
    return (lapse_text){source->head, source->head_size};
}

int lp_input_file_plain_descriptor(const lp_input_file *source) {
    return source->regular && gzdirect(source->file) ? source->descriptor : -1;
}

/* How many bytes a pipe has given before unpacking is not known, so it is taken on trust. */
static uint64_t input_so_far(const lp_input_file *source) {
    return source->regular ? (uint64_t)gzoffset(source->file) : source->offset;
}

uint64_t lp_input_file_allowance(const lp_input_file *source) {
    return lp_memory_allowance(input_so_far(source));
}

static void check_expansion(lp_input_file *source) {
    uint64_t input = input_so_far(source);
    lp_budget_add_input(input - source->reported_input);
    source->reported_input = input;
    source->checked_offset = source->offset;
    if (source->offset > lp_memory_allowance(input))
        source->failure = "its gzip data unpacks to over 256 times its size; if that is as it "
                          "should be, unpack it first";
}

size_t lp_input_file_read(lp_input_file *source, void *bytes, size_t size) {
    size_t done = 0;
    if (source->offset < source->head_size) {
        done = source->head_size - source->offset;
        if (done > size)
            done = size;
        memcpy(bytes, source->head + source->offset, done);
    }
    if (done < size)
        done += read_file(source, (char *)bytes + done, size - done);
    source->offset += done;
    if (source->offset - source->checked_offset >= BYTES_PER_CHECK)
        check_expansion(source);
    return done;
}

uint64_t lp_input_file_offset(const lp_input_file *source) {
    return source->offset;
}

double lp_input_file_progress(const lp_input_file *source) {
    return source->file_size ? (double)gzoffset(source->file) / (double)source->file_size : 0;
}

const char *lp_input_file_failure(const lp_input_file *source) {
    return source->failure;
}

bool lp_input_file_is_cut(const lp_input_file *source) {
    return source->cut;
}
