#include "kinds/waits/evidence.h"

#include "base/search.h"
#include "common/containers.h"
#include "format/block.h"
#include "kinds/switches/schedules.h"
#include "query/progress.h"

#include <stdlib.h>

#define MOST_EVENTS 1000000
#define LONGEST_REACH_NS 2000000000

static bool read_events(lapse_trace *trace, lp_wait_events *events) {
    lapse_event_cursor *cursor =
        lapse_events_open(trace, LAPSE_FAMILY_WAITS, events->thread, events->from, events->to);
    const lapse_event *event = NULL;
    events->count = 0;
    lp_buffer_clear(&events->texts);
    while (cursor && (event = lapse_events_next(cursor))) {
        if (!events->thread != (event->type == LAPSE_EVENT_CONDITION_NOTIFY))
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
