#include "kinds/frames/frames.h"

#include "common/containers.h"
#include "query/names.h"
#include "query/scan.h"

lp_frame lp_frame_of_event(const lapse_trace *trace, const lp_pauses *pauses,
                           const lapse_event *event) {
    int64_t begin = lp_wrapping_subtract(event->time, LP_MAX(event->duration, 0));
    lp_frame frame = {.begin = LP_MIN(begin, event->time),
                      .end = event->time,
                      .number = event->number,
                      .track = event->track,
                      .is_startup = event->flags & LAPSE_FRAME_IS_STARTUP};
    frame.interrupted = lp_pauses_interrupt(pauses, trace, frame.track, frame.begin, frame.end);
    return frame;
}

const char *lp_frame_left_out(const lp_frame *frame) {
    static const char *const words[] = {[LP_BY_SUSPENSION] = "suspended", [LP_BY_GAP] = "gap"};
    return frame->is_startup ? "startup" : words[frame->interrupted];
}

bool lp_frame_pauses_load(lapse_trace *trace, lp_pauses *pauses) {
    *pauses = (lp_pauses){0};
    return (lapse_trace_count_events(trace, 0, LAPSE_EVENT_SUSPEND) == 0 &&
            lapse_trace_count_events(trace, 0, LAPSE_EVENT_GAP) == 0) ||
           lp_pauses_load(trace, pauses);
}

typedef struct visitor {
    const lapse_trace *trace;
    lapse_id set;
    int64_t from;
    bool (*visit)(void *context, const lp_frame *frame);
    void *context;
    lp_pauses pauses;
} visitor;

static bool visit_event(void *context, const lapse_event *event) {
    const visitor *self = context;
    if (event->type != LAPSE_EVENT_FRAME || event->subject != self->set)
        return true;
    lp_frame frame = lp_frame_of_event(self->trace, &self->pauses, event);
    return frame.begin < self->from || self->visit(self->context, &frame);
}

bool lp_frames_visit(lapse_trace *trace, lapse_id set, int64_t from, int64_t to,
                     bool (*visit)(void *context, const lp_frame *frame), void *context) {
    visitor self = {trace, set, from, visit, .context = context};
    bool succeeded = lp_frame_pauses_load(trace, &self.pauses) &&
                     lp_scan_events(trace, LAPSE_FAMILY_FRAMES, from, to, visit_event, &self);
    lp_pauses_free(&self.pauses);
    return succeeded;
}

typedef struct number_search {
    uint64_t first, last;
    lp_frame *span;
} number_search;

static bool widen_span(void *context, const lp_frame *frame) {
    const number_search *search = context;
    if (frame->number < search->first || frame->number > search->last)
        return true;
    int64_t begin = search->span->track ? LP_MIN(search->span->begin, frame->begin) : frame->begin;
    *search->span = *frame;
    search->span->begin = begin;
    return search->first < search->last;
}

bool lp_frames_numbered(lapse_trace *trace, lapse_id set, uint64_t first, uint64_t last,
                        lp_frame *span) {
    *span = (lp_frame){0};
    return lp_frames_visit(trace, set, INT64_MIN, INT64_MAX, widen_span,
                           &(number_search){first, last, span});
}

typedef struct set_counter {
    lp_records sets;
    bool failed;
} set_counter;

static bool count_frame(void *context, const lapse_event *event) {
    set_counter *self = context;
    if (event->type != LAPSE_EVENT_FRAME)
        return true;
    lp_frame_set *set = lp_records_get(&self->sets, &event->subject);
    self->failed = !set;
    if (!set)
        return false;
    if (set->count++ == 0) {
        set->track = event->track;
        set->first_number = event->number;
    }
    set->last_number = event->number;
    return true;
}

static int compare_sets(const void *left, const void *right, void *context) {
    const lp_frame_set *a = left, *b = right;
    const lapse_definition *a_is = lapse_trace_definition(context, a->id);
    const lapse_definition *b_is = lapse_trace_definition(context, b->id);
    int orders[] = {LP_COMPARE(b->count, a->count),
                    LP_COMPARE(a_is && *a_is->name, b_is && *b_is->name), LP_COMPARE(a->id, b->id)};
    return LP_FIRST_ORDER(orders);
}

bool lp_frame_sets_load(lapse_trace *trace, lp_frame_sets *sets) {
    set_counter self = {LP_RECORDS_OF(lapse_id, lp_frame_set), false};
    bool succeeded =
        lp_scan_events(trace, LAPSE_FAMILY_FRAMES, INT64_MIN, INT64_MAX, count_frame, &self) &&
        !self.failed;
    if (!succeeded)
        lp_records_free(&self.sets);
    sets->sets = lp_records_take(&self.sets, &sets->count);
    lp_sort(sets->sets, sets->count, sizeof *sets->sets, compare_sets, trace);
    return succeeded;
}

const lp_frame_set *lp_frame_sets_find(const lapse_trace *trace, const lp_frame_sets *sets,
                                       const char *name, const lp_filter *filter) {
    for (size_t i = 0; i < sets->count; i++) {
        const lp_frame_set *set = &sets->sets[i];
        const lapse_definition *definition = lapse_trace_definition(trace, set->id);
        bool named = !name || strcmp(name, lp_name_of(trace, set->id)) == 0 ||
                     (definition && strcmp(name, definition->name) == 0);
        if (named && lp_filter_has_track(filter, lp_process_of(trace, set->track)))
            return set;
    }
    return NULL;
}
