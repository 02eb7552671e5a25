#include "store/scanner.h"

#define WINDOW_SIZE (256u << 10)

lp_scanner lp_scanner_start(const lp_file *file, uint64_t offset, uint64_t end) {
    /* Without a limit, a file of headers that each claim megabytes would take quadratic time. */
    return (lp_scanner){.file = file,
                        .offset = offset,
                        .end = end,
                        .patience = 4 * (end - offset) + 4 * (uint64_t)LP_MAX_BLOCK_SIZE};
}

/* Null if the bytes are past the end or cannot be read. */
static const uint8_t *bytes_at(lp_scanner *scanner, uint64_t offset, size_t size) {
    if (offset + size > scanner->end)
        return NULL;
    if (offset < scanner->window_offset ||
        offset + size > scanner->window_offset + scanner->window.size) {
        size_t wanted = (size_t)LP_MIN(LP_MAX(size, WINDOW_SIZE), scanner->end - offset);
        lp_file_read(scanner->file, offset, wanted, &scanner->window);
        scanner->window_offset = offset;
        scanner->out_of_memory |= scanner->window.failed;
        if (scanner->window.size < size)
            return NULL;
    }
    return scanner->window.bytes + (offset - scanner->window_offset);
}

/* Its size is 0 if there is none. */
static lp_block_header header_at(lp_scanner *scanner, uint64_t offset) {
    const uint8_t *bytes = bytes_at(scanner, offset, LP_BLOCK_HEADER_SIZE);
    return bytes && lp_block_size(bytes) ? lp_block_read_header(bytes) : (lp_block_header){0};
}

static const uint8_t *intact_block_at(lp_scanner *scanner, uint64_t offset) {
    size_t size = header_at(scanner, offset).size;
    const uint8_t *bytes = size ? bytes_at(scanner, offset, size) : NULL;
    if (!bytes || lp_block_is_intact(bytes, size))
        return bytes;
    scanner->patience -= LP_MIN(scanner->patience, size);
    return NULL;
}

/* The offset of the first intact block from `offset` on, or the end. */
static uint64_t find_block(lp_scanner *scanner, uint64_t offset) {
    while (scanner->patience && offset + LP_BLOCK_HEADER_SIZE <= scanner->end) {
        const uint8_t *bytes = bytes_at(scanner, offset, LP_BLOCK_HEADER_SIZE);
        if (!bytes) {
            /* An unreadable stretch, as on a failing disk: what lies beyond may be fine. */
            offset += WINDOW_SIZE;
            continue;
        }
        size_t size = scanner->window.size - (size_t)(offset - scanner->window_offset);
        const uint8_t *magic = memmem(bytes, size, LP_BLOCK_MAGIC, LP_BLOCK_MAGIC_SIZE);
        offset += magic ? (size_t)(magic - bytes) : size - LP_BLOCK_MAGIC_SIZE;
        if (magic && intact_block_at(scanner, offset))
            return offset;
        offset++;
    }
    return scanner->end;
}

bool lp_scanner_next(lp_scanner *scanner, lp_scanned *scanned) {
    uint64_t offset = scanner->offset;
    lp_block_header header = header_at(scanner, offset);
    uint64_t next = offset + header.size;
    scanned->bytes = intact_block_at(scanner, offset);
    /* Believe a damaged block's size if it leads to another block: bytes may also have gone. */
    if (!scanned->bytes &&
        (header.size == 0 || (next != scanner->end && header_at(scanner, next).size == 0))) {
        bool is_all_there = header.size && next < scanner->end;
        uint64_t found = find_block(scanner, offset + 1);
        if (found == scanner->end && !is_all_there)
            return false;
        next = found == scanner->end ? next : found;
    }
    scanned->place = (lp_damage){offset, next - offset, header};
    scanner->offset = next;
    return next > offset;
}

void lp_scanner_free(lp_scanner *scanner) {
    lp_buffer_free(&scanner->window);
}
