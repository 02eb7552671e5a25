/* Whom a definition belongs to. */
#ifndef LAPSE_STORE_OWNERS_H
#define LAPSE_STORE_OWNERS_H

#include <lapse/reader.h>
#include <stdbool.h>

/* Whether it is a thread, a fiber or a lane. */
bool lp_is_track(const lapse_definition *definition);
/* The process that a definition belongs to, which may be itself; 0 if none. */
lapse_id lp_process_of(const lapse_trace *trace, lapse_id id);
/* For a lane, the thread, fiber or process that it lies beside; otherwise the track itself. */
lapse_id lp_owner_of(const lapse_trace *trace, lapse_id track);
/* Whether it is a GPU's queue, or a lane of one. */
bool lp_is_on_gpu(const lapse_trace *trace, lapse_id track);
/* Whether the end of a thread or a process is in the trace. False for the id 0. */
static inline bool lp_has_exited(const lapse_trace *trace, lapse_id id) {
    return id && lapse_trace_count_events(trace, id, LAPSE_EVENT_EXIT);
}

#endif
