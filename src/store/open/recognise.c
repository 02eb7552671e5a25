#include "store/open/recognise.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#define HEAD_SIZE (LP_FILE_HEADER_SIZE + LP_BLOCK_HEADER_SIZE)

bool lp_refuse(lapse_error *error, const char *name, const char *format, ...) {
    if (!error)
        return false;
    int length = snprintf(error->text, sizeof error->text, "%.600s: ", name);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text + length, sizeof error->text - (size_t)length, format, arguments);
    va_end(arguments);
    for (char *at = error->text; *at; at++)
        if ((unsigned char)*at < ' ' || *at == 0x7f)
            *at = '?';
    return false;
}

static bool has_magic(const void *head, size_t size) {
    return size && memcmp(head, LP_FILE_MAGIC, LP_MIN(size, LP_FILE_MAGIC_SIZE)) == 0;
}

/* A file whose own header is damaged is still known by its first block's. */
bool lp_store_recognises(const void *head, size_t size) {
    return has_magic(head, size) ||
           (size >= HEAD_SIZE && lp_block_size((const uint8_t *)head + LP_FILE_HEADER_SIZE));
}

static bool is_text(const uint8_t *head, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (head[i] < ' ' && (head[i] < '\t' || head[i] > '\r'))
            return false;
    return true;
}

static bool refuse_foreign(const char *name, const uint8_t *head, size_t size, lapse_error *error) {
    static const struct {
        const char *start, *what;
    } signatures[] = {{"\177ELF", "a program or a library"},
                      {"MZ", "a Windows program"},
                      {"#!", "a script"},
                      {"\x1f\x8b", "a gzip file"},
                      {"\x28\xb5\x2f\xfd", "a zstd file; unpack it first"},
                      {"\3757zXZ", "an xz file; unpack it first"},
                      {"BZh", "a bzip2 file; unpack it first"},
                      {"PK\3\4", "a zip archive; unpack it first"},
                      {"\x89PNG", "a PNG image"},
                      {"%PDF", "a PDF document"},
                      {"SQLite format", "an SQLite database"},
                      {"\x89LAPSE\n", "one whose line ends were converted; copy it as binary"},
                      {"\x89LAPSE\r\r", "one whose line ends were converted; copy it as binary"},
                      {"{", "JSON"},
                      {"[", "JSON"}};
    for (size_t i = 0; i < sizeof signatures / sizeof *signatures; i++) {
        size_t length = strlen(signatures[i].start);
        if (size >= length && memcmp(head, signatures[i].start, length) == 0)
            return lp_refuse(error, name, "not a Lapse trace: it looks like %s",
                             signatures[i].what);
    }
    return lp_refuse(error, name, "not a Lapse trace: %s",
                     is_text(head, size) ? "it looks like text" : "it does not start like one");
}

static bool check_head(lp_trace_file *file, const uint8_t *head, size_t size, lapse_error *error) {
    const char *name = file->file.name;
    if (size == 0)
        return lp_refuse(error, name, "%s",
                         file->file.size ? strerror(errno ? errno : EIO) : "the file is empty");
    if (!lp_store_recognises(head, size))
        return refuse_foreign(name, head, size, error);
    if (size < LP_FILE_HEADER_SIZE)
        return lp_refuse(error, name,
                         "the trace is cut short inside its header, after %zu of %d bytes", size,
                         LP_FILE_HEADER_SIZE);
    bool is_intact = lp_file_read_header(head, &file->header);
    if (has_magic(head, size) && file->header.version > LP_FORMAT_VERSION)
        return lp_refuse(error, name,
                         "the trace has format version %u, and this Lapse reads up to version %d; "
                         "open it with a newer Lapse",
                         file->header.version, LP_FORMAT_VERSION);
    file->header_is_damaged = !is_intact || !has_magic(head, size) || file->header.version == 0;
    return true;
}

bool lp_read_file_header(lp_trace_file *file, lapse_error *error) {
    lp_buffer head = {0};
    lp_file_read(&file->file, 0, HEAD_SIZE, &head);
    bool accepted = check_head(file, head.bytes, head.size, error);
    lp_buffer_free(&head);
    return accepted;
}
