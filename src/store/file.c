#include "file.h"

#include "budget.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

/* Enough for a node or a small block to come with its header in one read. */
#define FIRST_READ_SIZE 2048

static uint64_t inode_of(int fd) {
    struct stat status;
    return fstat(fd, &status) == 0 ? status.st_ino : 0;
}

void lp_file_spare_descriptor(lp_file *file, int folder, bool pins) {
    void *pin = pins ? mmap(NULL, 1, PROT_READ, MAP_SHARED, file->fd, 0) : MAP_FAILED;
    file->pin = pin == MAP_FAILED ? NULL : pin;
    file->inode = inode_of(file->fd);
    file->folder = folder;
    close(file->fd);
    file->fd = -1;
}

bool lp_file_was_replaced(const lp_file *file, int folder) {
    struct stat status;
    return fstatat(folder, file->name, &status, 0) != 0 ||
           status.st_ino != (file->fd >= 0 ? inode_of(file->fd) : file->inode);
}

bool lp_file_measure(lp_file *file) {
    struct stat status;
    if (file->fd >= 0 ? fstat(file->fd, &status) : fstatat(file->folder, file->name, &status, 0))
        return false;
    bool grew =
        (uint64_t)status.st_size > file->size && (file->fd >= 0 || status.st_ino == file->inode);
    if (grew) {
        lp_budget_add_input((uint64_t)status.st_size - file->size);
        file->size = (uint64_t)status.st_size;
    }
    return grew;
}

/* With an old size of 0, mremap maps the same file once more. The system does the copying, so that
 * a file that has shrunk raises no signal. */
static void append_from_pin(const lp_file *file, uint64_t offset, size_t size, lp_buffer *into) {
    char *mapped = file->pin ? mremap(file->pin, 0, offset + size, MREMAP_MAYMOVE) : MAP_FAILED;
    if (mapped == MAP_FAILED)
        return;
    struct iovec to = {into->bytes + into->size, size}, from = {mapped + offset, size};
    ssize_t got = process_vm_readv(getpid(), &to, 1, &from, 1, 0);
    into->size += got > 0 ? (size_t)got : 0;
    munmap(mapped, offset + size);
}

static void append(const lp_file *file, uint64_t offset, size_t size, lp_buffer *into) {
    if (offset >= file->size)
        return;
    size = (size_t)LP_MIN(size, file->size - offset);
    if (!lp_buffer_room(into, size))
        return;
    int fd = file->fd;
    if (fd < 0)
        fd = openat(file->folder, file->name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool is_same = fd >= 0 && (fd == file->fd || inode_of(fd) == file->inode);
    if (!is_same)
        append_from_pin(file, offset, size, into);
    while (is_same && size) {
        ssize_t got = pread(fd, into->bytes + into->size, size, (off_t)offset);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            break;
        into->size += (size_t)got;
        offset += (size_t)got;
        size -= (size_t)got;
    }
    if (fd != file->fd)
        close(fd);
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
    if (file->fd >= 0)
        close(file->fd);
    if (file->pin)
        munmap(file->pin, 1);
    free(file->name);
}
