/* When each thread ran and waited, within a window of time that moves over the trace.
 *
 * A thread is read when it is first asked for, from its last switch before the window, so the cost
 * follows the window and not the trace. What is read reaches a margin past both ends. It is for one
 * thread at a time, and must be gone before the trace is refreshed. */
#ifndef LAPSE_KINDS_SWITCHES_SCHEDULES_H
#define LAPSE_KINDS_SWITCHES_SCHEDULES_H

#include "kinds/switches/intervals.h"
#include "text/text.h"

typedef struct lp_state_span {
    int64_t begin, end;
    lapse_core_id core; /* that it ran on, or left */
    uint8_t state;      /* an lp_thread_state */
    bool ends_thread;
} lp_state_span;

/* In order, and they do not overlap. A zeroed struct is empty. */
typedef struct lp_state_spans {
    lp_state_span *all; /* from malloc */
    size_t count, capacity;
} lp_state_spans;

/* The index of the first span that ends at `time` or later, or else the count. */
size_t lp_first_span_until(const lp_state_spans *spans, int64_t time);
/* The span that leads up to a moment: begin < time <= end. Null if there is none. */
const lp_state_span *lp_span_before(const lp_state_spans *spans, int64_t time);

int64_t lp_running_within(const lp_state_spans *spans, int64_t from, int64_t to);
/* Whether a thread was preempted for so long around one of its spans that, once woken, it might
 * wait `ns` for a core. */
bool lp_could_lack_core(const lp_state_spans *schedule, const lp_state_span *around, int64_t ns);

typedef struct lp_schedules lp_schedules;

/* It has no window yet. Null if memory runs out. */
lp_schedules *lp_schedules_create(lapse_trace *trace);
void lp_schedules_destroy(lp_schedules *schedules);
lapse_trace *lp_schedules_trace(const lp_schedules *schedules);

/* How long a window may be, for this trace to have a bounded amount in it on average. */
int64_t lp_window_length(const lapse_trace *trace);
/* Moves the window to [from, to], unless it holds that. A move ends the life of all that was
 * returned. */
void lp_schedules_hold(lp_schedules *schedules, int64_t from, int64_t to);
/* Moves it to start at `time`, unless it holds that. */
void lp_schedules_include(lp_schedules *schedules, int64_t time);

/* Time in no span is unknown. Null if memory ran out or the work was cancelled. */
const lp_state_spans *lp_schedule_of(lp_schedules *schedules, lapse_id thread);
/* The threads that did anything in the window and could have woken this one or taken its core:
 * those of its process, and those of other processes unless they are ranks. Null as above. */
const lapse_id *lp_neighbours_of(lp_schedules *schedules, lapse_id thread, size_t *count);

/* Appends the name of what ran on the core that a thread had to leave for this span, or nothing if
 * the core is not known. */
bool lp_put_preemptor(lp_buffer *out, lp_schedules *schedules, lapse_id thread,
                      const lp_state_span *span);

/* Finds the time of a track's last event of a family before `time`, and its type; else that is 0.
 * False if memory ran out. */
bool lp_find_last_event(lapse_trace *trace, lapse_event_family family, lapse_id track, int64_t time,
                        lapse_event *found);

#endif
