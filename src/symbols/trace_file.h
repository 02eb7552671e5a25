/* Symbols for one file of a trace, without unpacking its zones. */
#ifndef LAPSE_SYMBOLS_TRACE_FILE_H
#define LAPSE_SYMBOLS_TRACE_FILE_H

#include "index/writer.h"
#include "symbols/resolver.h"

/* Writes the blocks of the file at `fd`, and then the symbols of all its locations, as a file that
 * can take its place. Returns 0, the errno value of a failure, or EBADMSG if the file is damaged
 * anywhere but at its end. */
int lp_symbolize_file(int fd, lp_resolver *resolver, lp_write_function *write, void *context);

#endif
