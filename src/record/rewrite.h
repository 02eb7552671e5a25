/* Finishing the blocks that were put off; see stage.h.
 *
 * A file is only ever appended to, and its index holds offsets, so all of it is written anew. The
 * copy takes the file's name once it is whole. Until then, and after any failure, the file is a
 * complete trace that is only larger and slower to read. */
#ifndef LAPSE_RECORD_REWRITE_H
#define LAPSE_RECORD_REWRITE_H

#include "os/os.h"

/* For a file that has been closed, on up to so many threads beside the caller's. Returns 0 with the
 * new size, or an errno value: ESTALE if its name leads to another file by now. */
int lp_rewrite_trace(const char *path, const lp_os_handle *written, unsigned threads,
                     uint64_t *size);

#endif
