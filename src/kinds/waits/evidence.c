#include "kinds/waits/evidence.h"

#include "base/search.h"
#include "common/containers.h"
#include "format/block.h"
#include "kinds/switches/schedules.h"
#include "query/progress.h"
#include "store/owners.h"

#include <stdlib.h>

#define MOST_EVENTS 1000000
#define MOST_NOTIFICATIONS 4096
#define MOST_PIPE_WAITS 256 /* on each side */
#define PIPE_REACH_NS 1000000000
#define LONGEST_REACH_NS 2000000000

static bool is_on_pipe(lapse_event_type type, uint32_t flags) {
    return type == LAPSE_EVENT_WAIT && flags == LAPSE_WAIT_PIPE;
}

static bool read_events(lapse_trace *trace, lp_wait_events *events) {
    lapse_event_cursor *cursor =
        lapse_events_open(trace, LAPSE_FAMILY_WAITS, events->thread, events->from, events->to);
    const lapse_event *event = NULL;
    events->count = 0;
    lp_buffer_clear(&events->texts);
    while (cursor && (event = lapse_events_next(cursor))) {
        if (!events->thread != (event->type == LAPSE_EVENT_CONDITION_NOTIFY) &&
            !is_on_pipe(event->type, event->flags))
            continue;
        lp_wait_event *added = LP_APPEND(events->all, events->count, events->capacity);
        if (!added)
            break;
        *added = (lp_wait_event){event->time,       event->number, event->size,
                                 event->type,       event->flags,  event->track,
                                 event->subject,    event->stack,  (uint32_t)event->text.size,
                                 events->texts.size};
        lp_put_bytes(&events->texts, event->text.bytes, event->text.size);
    }
    bool is_whole = cursor && !event;
    lapse_events_close(cursor);
    return is_whole && !events->texts.failed && !lp_progress_is_cancelled();
}

const lp_wait_events *lp_wait_events_of(lp_wait_evidence *evidence, lapse_id thread, int64_t from,
                                        int64_t to) {
    if (!evidence->threads.record_size)
        evidence->threads = LP_RECORDS_OF(lapse_id, lp_wait_events);
    lp_wait_events *events = lp_records_get(&evidence->threads, &thread);
    if (!events || (events->is_read && from >= events->from && to <= events->to))
        return events;
    int64_t reach = LP_MIN(lp_window_length(evidence->trace), LONGEST_REACH_NS);
    events->from = lp_clamp_time(from) - reach;
    events->to = lp_clamp_time(to) + reach;
    evidence->count -= events->count;
    events->is_read = read_events(evidence->trace, events);
    evidence->count += events->count;
    return events->is_read ? events : NULL;
}

void lp_wait_evidence_free(lp_wait_evidence *evidence) {
    lp_wait_events *all = evidence->threads.all;
    for (size_t i = 0; i < evidence->threads.count; i++) {
        free(all[i].all);
        lp_buffer_free(&all[i].texts);
    }
    lp_records_free(&evidence->threads);
    evidence->count = 0;
}

void lp_wait_evidence_trim(lp_wait_evidence *evidence) {
    const size_t events_per_thread = 16; /* what its buffers are worth */
    if (evidence->threads.count > 2 &&
        evidence->count + evidence->threads.count * events_per_thread > MOST_EVENTS)
        lp_wait_evidence_free(evidence);
}

/* A notification for one may have been for another waiter, so with several notifiers the last is
 * only a guess. One for all leaves no doubt about those after it. */
bool lp_find_notifier(lp_wait_evidence *evidence, lapse_id waiter, uint64_t address, int64_t begin,
                      int64_t end, lp_notifier *notifier) {
    const int64_t from = LP_MAX(begin, lp_clamp_time(end) - LP_CONDITION_REACH_NS);
    const lp_wait_events *all = lp_wait_events_of(evidence, 0, from, end);
    const lapse_id process = lp_process_of(evidence->trace, waiter);
    const size_t after = all ? lp_first_wait_event_after(all, end) : 0;
    *notifier = (lp_notifier){0};
    for (size_t i = after; i-- && after - i < MOST_NOTIFICATIONS && all->all[i].time >= from;) {
        const lp_wait_event *one = &all->all[i];
        if (one->type != LAPSE_EVENT_CONDITION_NOTIFY || one->number != address ||
            lp_process_of(evidence->trace, one->track) != process)
            continue;
        if (notifier->thread && !(one->flags & LAPSE_CONDITION_ALL))
            notifier->is_inferred |= one->track != notifier->thread;
        else
            *notifier = (lp_notifier){one->track, one->time, false};
    }
    return all;
}

bool lp_find_other_end(lp_wait_evidence *evidence, uint64_t inode, lapse_text call, int64_t time,
                       lapse_id *thread) {
    const int64_t from = lp_clamp_time(time) - PIPE_REACH_NS,
                  to = lp_clamp_time(time) + PIPE_REACH_NS;
    const lp_wait_events *all = lp_wait_events_of(evidence, 0, from, to);
    *thread = 0;
    if (!all)
        return false;
    const size_t middle = lp_first_wait_event_after(all, time);
    for (size_t i = middle - LP_MIN(middle, MOST_PIPE_WAITS);
         i < LP_MIN(middle + MOST_PIPE_WAITS, all->count); i++) {
        const lp_wait_event *one = &all->all[i];
        const lapse_text text = lp_text_of_wait_event(all, one);
        if (!is_on_pipe(one->type, one->flags) || one->number != inode || one->time < from ||
            one->time > to ||
            (text.size >= call.size && memcmp(text.bytes, call.bytes, call.size) == 0))
            continue;
        if (*thread && *thread != one->track) {
            *thread = 0;
            break;
        }
        *thread = one->track;
    }
    return true;
}

size_t lp_first_wait_event_after(const lp_wait_events *events, int64_t time) {
    size_t place;
    LP_LOWER_BOUND(place, events->count, events->all[place].time <= time);
    return place;
}

lapse_text lp_text_of_wait_event(const lp_wait_events *events, const lp_wait_event *event) {
    return (lapse_text){event->text_size ? (const char *)events->texts.bytes + event->text_place
                                         : "",
                        event->text_size};
}
