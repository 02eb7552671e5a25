#include "store/file.h"

#include "os/tools/files.h"
#include "store/budget.h"

#include <errno.h>
#include <stdlib.h>

/* Enough for a node or a small block to come with its header in one read. */
#define FIRST_READ_SIZE 2048

static lp_os_status status_of(const lp_file *file) {
    return file->fd >= 0 ? lp_os_status_of_open(file->fd)
                         : lp_os_status_of(file->folder, file->name);
}

void lp_file_spare_descriptor(lp_file *file, int folder, bool pins) {
    file->pin = pins ? lp_os_pin(file->fd) : NULL;
    file->inode = status_of(file).inode;
    file->folder = folder;
    lp_os_close(file->fd);
    file->fd = -1;
}

bool lp_file_was_replaced(const lp_file *file, int folder) {
    lp_os_status named = lp_os_status_of(folder, file->name);
    return named.kind == LP_PATH_NOTHING ||
           named.inode != (file->fd >= 0 ? status_of(file).inode : file->inode);
}

bool lp_file_measure(lp_file *file) {
    lp_os_status status = status_of(file);
    bool grew = status.size > file->size && (file->fd >= 0 || status.inode == file->inode);
    if (grew) {
        lp_budget_add_input(status.size - file->size);
        file->size = status.size;
    }
    return grew;
}

static void append(const lp_file *file, uint64_t offset, size_t size, lp_buffer *into) {
    if (offset >= file->size)
        return;
    size = (size_t)LP_MIN(size, file->size - offset);
    uint8_t *room = lp_buffer_room(into, size);
    if (!room)
        return;
    int fd = file->fd >= 0 ? file->fd : lp_os_open(file->folder, file->name);
    bool is_same = fd >= 0 && (fd == file->fd || lp_os_status_of_open(fd).inode == file->inode);
    int64_t got = is_same ? lp_os_read_at(fd, room, size, offset)
                          : (int64_t)lp_os_read_pinned(file->pin, room, size, offset);
    into->size += (size_t)LP_MAX(got, 0);
    if (fd != file->fd)
        lp_os_close(fd);
}

void lp_file_read(const lp_file *file, uint64_t offset, size_t size, lp_buffer *into) {
    errno = 0;
    lp_buffer_clear(into);
    append(file, offset, size, into);
}

bool lp_file_read_block(const lp_file *file, uint64_t offset, lp_buffer *into) {
    lp_file_read(file, offset, FIRST_READ_SIZE, into);
    size_t size = into->size >= LP_BLOCK_HEADER_SIZE ? lp_block_size(into->bytes) : 0;
    if (size > into->size)
        append(file, offset + into->size, size - into->size, into);
    into->size = LP_MIN(into->size, size);
    return lp_block_is_intact(into->bytes, into->size);
}

void lp_file_close(lp_file *file) {
    lp_os_close(file->fd);
    lp_os_unpin(file->pin);
    free(file->name);
}
