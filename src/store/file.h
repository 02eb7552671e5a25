/* Reading one trace file by offset. It is read rather than mapped, so that memory stays bounded and
 * a file that shrinks is an error instead of a signal. Any thread may read at any time. */
#ifndef LAPSE_STORE_FILE_H
#define LAPSE_STORE_FILE_H

#include "format/block.h"

typedef struct lp_file {
    char *name;
    int fd;     /* or -1: then each read opens `name` in `folder`, so many files need few of them */
    int folder; /* not owned */
    uint64_t size;
    uint64_t inode; /* if `fd` is -1 */
    void *pin;      /* then a mapping that keeps the file in being, or null */
} lp_file;

/* Closes the descriptor. With `pins`, it stays readable even if another file takes its name. */
void lp_file_spare_descriptor(lp_file *file, int folder, bool pins);
/* Whether its name in `folder` is gone, or is another file's. */
bool lp_file_was_replaced(const lp_file *file, int folder);

/* Looks up the size again. True if it grew. */
bool lp_file_measure(lp_file *file);

/* Replaces what `into` holds with up to `size` bytes; fewer at the end or on an error. It clears
 * errno, so ENOMEM there after reading or unpacking has failed says that the file is not to blame.
 */
void lp_file_read(const lp_file *file, uint64_t offset, size_t size, lp_buffer *into);
/* The same for the block at `offset`. False unless it is intact. */
bool lp_file_read_block(const lp_file *file, uint64_t offset, lp_buffer *into);

/* Frees the name too. */
void lp_file_close(lp_file *file);

#endif
