#include "kinds/frames/events.h"

#include "kinds/switches/schedules.h"
#include "query/arithmetic.h"
#include "query/names.h"
#include "query/pauses.h"
#include "query/scan.h"

#include <stdlib.h>

#define MANY_HOLDS 200000

static void add_wait(const lapse_trace *trace, const lp_hold *hold, const lp_frame *frame,
                     lp_frame_events *events) {
    int64_t ns = lp_overlap(hold->wait_begin, hold->obtain, frame->begin, frame->end);
    if (ns == 0 || lp_process_of(trace, hold->track) != lp_process_of(trace, frame->track))
        return;
    lp_frame_waits *waits = hold->track == frame->track ? &events->own_waits : &events->other_waits;
    lp_accumulate(&waits->total_ns, ns);
    if (ns > waits->longest_ns) {
        waits->longest_ns = ns;
        waits->longest = *hold;
    }
}

static bool add_waits_of(lp_hold_cursor *cursor, const lapse_trace *trace, const lp_frame *frames,
                         size_t count, lp_frame_events *events) {
    for (const lp_hold *hold; cursor && (hold = lp_holds_next(cursor));)
        for (size_t i = 0; hold->behind && i < count; i++)
            add_wait(trace, hold, &frames[i], &events[i]);
    return lp_holds_close(cursor);
}

/* With many lock events, each frame gets a short replay of its own. */
static bool add_lock_waits(lapse_trace *trace, const lp_frame *frames, size_t count,
                           lp_frame_events *events, lp_warnings *warnings) {
    lp_filter all = {.from = INT64_MAX, .to = INT64_MIN};
    for (size_t i = 0; i < count; i++) {
        all.from = LP_MIN(all.from, frames[i].begin);
        all.to = LP_MAX(all.to, frames[i].end);
    }
    const int64_t reach = lp_window_length(trace) / 4;
    if (lapse_trace_count_events(trace, 0, LAPSE_EVENT_LOCK_OBTAIN) < MANY_HOLDS ||
        all.to / reach <= (int64_t)count)
        return add_waits_of(lp_holds_open(trace, &all, warnings), trace, frames, count, events);
    bool going = true;
    for (size_t i = 0; going && i < count; i++) {
        lp_filter one = {.from = frames[i].begin, .to = frames[i].end};
        going = add_waits_of(one.from > reach ? lp_holds_open_late(trace, &one, one.from - reach)
                                              : lp_holds_open(trace, &one, NULL),
                             trace, &frames[i], 1, &events[i]);
    }
    return going;
}

typedef struct message_taker {
    const lapse_trace *trace;
    lapse_id process;
    lp_frame_events *events;
    bool failed;
} message_taker;

static bool take_message(void *context, const lapse_event *event) {
    message_taker *self = context;
    if (event->type != LAPSE_EVENT_MESSAGE ||
        lp_process_of(self->trace, event->track) != self->process)
        return true;
    uint64_t index = self->events->message_count++;
    if (index < LP_FRAME_MESSAGES) {
        lp_put_bytes(&self->events->messages[index], event->text.bytes, event->text.size);
        self->failed = self->events->messages[index].failed;
    }
    return !self->failed;
}

static bool add_messages_and_stalls(lapse_trace *trace, const lp_pauses *pauses,
                                    const lp_frame *frame, lp_frame_events *events) {
    message_taker taker = {trace, lp_process_of(trace, frame->track), events, false};
    for (size_t i = 0; i < pauses->count; i++) {
        const lp_pause *stall = &pauses->pauses[i];
        if (stall->kind == LP_PAUSE_STALL && stall->process == taker.process)
            lp_accumulate(&events->stalled_ns,
                          lp_overlap(stall->begin, stall->end, frame->begin, frame->end));
    }
    return frame->begin == frame->end || (lp_scan_events(trace, LAPSE_FAMILY_MESSAGES, frame->begin,
                                                         frame->end - 1, take_message, &taker) &&
                                          !taker.failed);
}

lp_frame_events *lp_frame_events_gather(lapse_trace *trace, const lp_frame *frames, size_t count,
                                        lp_warnings *warnings) {
    lp_frame_events *events = calloc(count + 1, sizeof *events);
    lp_pauses pauses = {0};
    bool succeeded = events && lp_pauses_load(trace, &pauses) &&
                     add_lock_waits(trace, frames, count, events, warnings);
    for (size_t i = 0; succeeded && i < count; i++)
        succeeded = add_messages_and_stalls(trace, &pauses, &frames[i], &events[i]);
    lp_pauses_free(&pauses);
    if (succeeded)
        return events;
    lp_frame_events_free(events, count);
    return NULL;
}

void lp_frame_events_free(lp_frame_events *events, size_t count) {
    for (size_t i = 0; events && i < count; i++)
        for (size_t k = 0; k < LP_FRAME_MESSAGES; k++)
            lp_buffer_free(&events[i].messages[k]);
    free(events);
}
