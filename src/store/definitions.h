/* Takes a file's definitions into the trace, and gives its ids those of the trace.
 *
 * Whatever a file says, parents end up of the kinds that model.h states, so following them always
 * comes to an end. An id that is used but whose definition was lost gets a placeholder. */
#ifndef LAPSE_STORE_DEFINITIONS_H
#define LAPSE_STORE_DEFINITIONS_H

#include "store/workspace.h"

/* Adds one with the file's ids, or replaces the earlier one. */
void lp_take_definition(lapse_trace *trace, lp_trace_file *file, lapse_definition definition);

/* The trace's id for one of the file's, which becomes a placeholder of this kind if need be. */
lapse_id lp_require_definition(lapse_trace *trace, lp_trace_file *file, lapse_id id,
                               lapse_definition_kind kind);
/* The same for every id in an intact block of zones or events. */
void lp_require_definitions_of(lp_workspace *work, lp_trace_file *file, const uint8_t *block);

#endif
