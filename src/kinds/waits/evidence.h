/* The events of waits around a time, a thread at a time. */
#ifndef LAPSE_KINDS_WAITS_EVIDENCE_H
#define LAPSE_KINDS_WAITS_EVIDENCE_H

#include "base/map.h"
#include "text/text.h"

#include <lapse/reader.h>

/* How long before and after a wait the calls of a condition variable's wrapper are looked for. */
#define LP_CONDITION_REACH_NS 100000000

typedef struct lp_wait_event {
    int64_t time;
    uint64_t number, size;
    lapse_event_type type;
    uint32_t flags;
    lapse_id track, subject;
    lapse_stack_id stack;
    uint32_t text_size;
    size_t text_place;
} lp_wait_event;

typedef struct lp_wait_events {
    lapse_id thread;
    bool is_read;
    int64_t from, to;
    lp_wait_event *all; /* in order of time */
    size_t count, capacity;
    lp_buffer texts;
} lp_wait_events;

/* A zeroed struct with a trace is empty. */
typedef struct lp_wait_evidence {
    lapse_trace *trace;
    lp_records threads;
    size_t count; /* of all their events */
} lp_wait_evidence;

/* At least those from `from` to `to`. Thread 0 has the notifications and the waits on pipes of all.
 * It lasts until the next call, and its events and texts until the next one for that thread or the
 * next trim. Null if memory ran out or the work was cancelled. */
const lp_wait_events *lp_wait_events_of(lp_wait_evidence *evidence, lapse_id thread, int64_t from,
                                        int64_t to);
/* Forgets all if there is much. */
void lp_wait_evidence_trim(lp_wait_evidence *evidence);
void lp_wait_evidence_free(lp_wait_evidence *evidence);

typedef struct lp_notifier {
    lapse_id thread; /* 0 if there is none */
    int64_t time;
    bool is_inferred;
} lp_notifier;

/* Who ended a wait on the condition variable at `address`. False as above. */
bool lp_find_notifier(lp_wait_evidence *evidence, lapse_id waiter, uint64_t address, int64_t begin,
                      int64_t end, lp_notifier *notifier);

/* The thread that was blocked on that pipe in another call at about that time, or 0 unless there is
 * just one. False if memory ran out or the work was cancelled. */
bool lp_find_other_end(lp_wait_evidence *evidence, uint64_t inode, lapse_text call, int64_t time,
                       lapse_id *thread);

/* The index of the first that is after `time`, or else the count. */
size_t lp_first_wait_event_after(const lp_wait_events *events, int64_t time);
lapse_text lp_text_of_wait_event(const lp_wait_events *events, const lp_wait_event *event);

#endif
