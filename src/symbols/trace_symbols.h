/* Symbols for a trace that is open, in memory only. */
#ifndef LAPSE_SYMBOLS_TRACE_SYMBOLS_H
#define LAPSE_SYMBOLS_TRACE_SYMBOLS_H

#include "symbols/resolver.h"

#include <lapse/reader.h>

typedef enum lp_wanted_locations {
    LP_NOT_LOOKED_UP, /* so that a trace with its symbols reads the same everywhere */
    LP_WITHOUT_LINES
} lp_wanted_locations;

/* Looks up those locations, and leaves a warning for each module whose
 * build is not here. Like a refresh it needs the trace to itself. With a null resolver it uses one
 * of its own. False if memory runs out. */
bool lp_resolve_trace(lapse_trace *trace, lp_resolver *resolver, lp_wanted_locations wanted);

#endif
