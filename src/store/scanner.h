/* Goes through part of a file block by block, checking each, and finds its way again after damage
 * by looking for the next intact one. */
#ifndef LAPSE_STORE_SCANNER_H
#define LAPSE_STORE_SCANNER_H

#include "store/trace.h"

typedef struct lp_scanner {
    const lp_file *file;
    uint64_t offset, end; /* `offset` is past everything that was returned */
    lp_buffer window;
    uint64_t window_offset;
    uint64_t patience; /* how many bytes may still be checked in vain */
    bool out_of_memory;
} lp_scanner;

typedef struct lp_scanned {
    const uint8_t *bytes; /* of an intact block, valid until the next call; null for damage */
    lp_damage place;      /* filled in for an intact block too */
} lp_scanned;

lp_scanner lp_scanner_start(const lp_file *file, uint64_t offset, uint64_t end);
/* False at the end, or where nothing intact follows and the rest may be a block still to come. */
bool lp_scanner_next(lp_scanner *scanner, lp_scanned *scanned);
void lp_scanner_free(lp_scanner *scanner);

#endif
