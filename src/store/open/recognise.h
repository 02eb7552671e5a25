/* Tells a trace file from other files by how it starts, and says what those look like. */
#ifndef LAPSE_STORE_OPEN_RECOGNISE_H
#define LAPSE_STORE_OPEN_RECOGNISE_H

#include "store/trace.h"

/* Reads the header of a file whose size is known. False, with the reason, if it cannot be opened.
 */
bool lp_read_file_header(lp_trace_file *file, lapse_error *error);

/* Fills in one line that starts with the file's name. `error` may be null. Returns false. */
bool lp_refuse(lapse_error *error, const char *name, const char *format, ...) LAPSE_PRINTF(3, 4);

#endif
