/* Bytes that are only appended, and of which all but the last 64 KiB lie in a temporary file.
 * If no file can be made or written, they stay in memory. Any number of threads may read at once,
 * while none appends. */
#ifndef LAPSE_QUERY_SPILL_H
#define LAPSE_QUERY_SPILL_H

#include "base/bytes.h"

#include <stdio.h>

/* Returns a new file that nothing else uses, or null. */
typedef FILE *lp_file_maker(void);

/* Set `make_file` and zero the rest. */
typedef struct lp_spill {
    lp_file_maker *make_file;
    FILE *file;
    uint64_t file_size;
    lp_buffer
        recent; /* what follows the file's bytes; append to it, and then call lp_spill_settle */
} lp_spill;

static inline uint64_t lp_spill_size(const lp_spill *spill) {
    return spill->file_size + spill->recent.size;
}

/* Moves what is recent to the file, if there is enough. False if memory ran out. */
bool lp_spill_settle(lp_spill *spill);
/* False if the file cannot be read. */
bool lp_spill_read(const lp_spill *spill, uint64_t offset, void *bytes, size_t size);
/* Drops the bytes from this offset on. */
void lp_spill_rewind(lp_spill *spill, uint64_t offset);
void lp_spill_free(lp_spill *spill);

#endif
