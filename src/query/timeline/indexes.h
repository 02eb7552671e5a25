/* The event indexes of a trace: one for each family whose kind has `rows`, made when it is first
 * asked for. */
#ifndef LAPSE_QUERY_TIMELINE_INDEXES_H
#define LAPSE_QUERY_TIMELINE_INDEXES_H

#include "query/timeline/event_index.h"

typedef struct lp_event_indexes lp_event_indexes;

/* `make_file` gives the files that large event indexes move out to. */
lp_event_indexes *lp_event_indexes_create(lapse_trace *trace, lp_file_maker *make_file);
void lp_event_indexes_destroy(lp_event_indexes *rows);

/* Call after the trace has grown, while no other thread uses the rows. */
void lp_event_indexes_outdate(lp_event_indexes *rows);
/* Up to date, and valid until the next lp_event_indexes_outdate; null if memory ran out or the work
 * was cancelled. Any number of threads may ask at once. To draw tiles, pass their `resolution`: if
 * the file has a level of detail as fine as that, no event is read. Otherwise pass 0. */
const lp_event_index *lp_event_indexes_get(lp_event_indexes *rows, lapse_event_family family,
                                           int64_t resolution);

#endif
