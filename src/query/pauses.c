#include "query/pauses.h"

#include "base/search.h"
#include "common/containers.h"
#include "query/arithmetic.h"
#include "query/names.h"
#include "query/scan.h"

#include <stdlib.h>

typedef enum question {
    HIDES_EVENTS,
    SUSPENDS,
    LOSES_DATA
} question;

/* The pauses that bear on one question in one process or thread, merged where they meet, and
 * sorted. */
typedef struct lp_cover {
    question question;
    lapse_id owner;
    int64_t begin, end;
} lp_cover;

typedef struct loader {
    const lapse_trace *trace;
    lp_pauses *pauses;
    size_t capacity;
    lp_map open_by_track; /* the index of a suspended span that has not ended */
    bool failed;
} loader;

static void add_pause(loader *self, const lapse_event *event, lp_pause pause) {
    lp_pause *added = LP_APPEND(self->pauses->pauses, self->pauses->count, self->capacity);
    pause.track = event->track;
    pause.process = lp_process_of(self->trace, event->track);
    if (added)
        *added = pause;
    self->failed |= !added;
}

static void suspend(loader *self, const lapse_event *event) {
    if (lp_map_find(&self->open_by_track, event->track))
        return;
    uint64_t *open = lp_map_insert(&self->open_by_track, event->track);
    if (open)
        *open = self->pauses->count;
    self->failed |= !open;
    int64_t end = LP_MAX(event->time, lapse_trace_get_info(self->trace)->end);
    add_pause(self, event, (lp_pause){event->time, end, .kind = LP_PAUSE_SUSPENDED});
}

static bool take_event(void *context, const lapse_event *event) {
    loader *self = context;
    int64_t time = event->time, begin = lp_wrapping_subtract(time, event->duration);
    begin = LP_MIN(begin, time);
    const uint64_t *open;
    switch (event->type) {
    case LAPSE_EVENT_SUSPEND:
        suspend(self, event);
        break;
    case LAPSE_EVENT_RESUME:
    case LAPSE_EVENT_EXIT:
        open = lp_map_find(&self->open_by_track, event->track);
        if (open)
            self->pauses->pauses[*open].end = time;
        lp_map_remove(&self->open_by_track, event->track);
        break;
    case LAPSE_EVENT_GAP:
        add_pause(self, event,
                  (lp_pause){begin, time, LP_PAUSE_GAP, .lost_zones = event->number,
                             .lost_events = event->size});
        break;
    case LAPSE_EVENT_ATTACH:
        add_pause(self, event, (lp_pause){LP_MIN(time, 0), time, .kind = LP_PAUSE_BEFORE_ATTACH});
        break;
    case LAPSE_EVENT_STALL:
        add_pause(self, event, (lp_pause){begin, time, .kind = LP_PAUSE_STALL});
        break;
    default:
        break;
    }
    return !self->failed;
}

LP_ORDER(compare_pauses, lp_pause, LP_RISING(begin), LP_RISING(track), LP_RISING(kind));

LP_ORDER(compare_covers, lp_cover, LP_RISING(question), LP_RISING(owner), LP_RISING(begin));

static bool make_covers(lp_pauses *pauses) {
    lp_cover *covers = NULL;
    size_t capacity = 0;
    if (!lp_grow_array(&covers, &capacity, 2 * pauses->count + 1, sizeof *covers))
        return false;
    size_t count = 0;
    for (size_t i = 0; i < pauses->count; i++) {
        const lp_pause *pause = &pauses->pauses[i];
        bool attach = pause->kind == LP_PAUSE_BEFORE_ATTACH;
        if (pause->kind != LP_PAUSE_STALL)
            covers[count++] = (lp_cover){HIDES_EVENTS, pause->process,
                                         attach ? INT64_MIN : pause->begin, pause->end};
        if (pause->kind == LP_PAUSE_GAP)
            covers[count++] = (lp_cover){LOSES_DATA, pause->process, pause->begin, pause->end};
        if (pause->kind == LP_PAUSE_SUSPENDED)
            covers[count++] = (lp_cover){SUSPENDS, pause->track, pause->begin, pause->end};
    }
    lp_sort(covers, count, sizeof *covers, compare_covers, NULL);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        lp_cover *last = kept ? &covers[kept - 1] : NULL;
        if (last && last->question == covers[i].question && last->owner == covers[i].owner &&
            covers[i].begin <= last->end)
            last->end = LP_MAX(last->end, covers[i].end);
        else
            covers[kept++] = covers[i];
    }
    pauses->covers = covers;
    pauses->cover_count = kept;
    return true;
}

bool lp_pauses_load(lapse_trace *trace, lp_pauses *pauses) {
    *pauses = (lp_pauses){0};
    loader self = {.trace = trace, .pauses = pauses};
    bool succeeded =
        lp_scan_unusual_states(trace, take_event, &self) && !self.failed && make_covers(pauses);
    lp_map_free(&self.open_by_track);
    if (succeeded)
        lp_sort(pauses->pauses, pauses->count, sizeof *pauses->pauses, compare_pauses, NULL);
    else
        lp_pauses_free(pauses);
    return succeeded;
}

void lp_pauses_free(lp_pauses *pauses) {
    free(pauses->pauses);
    free(pauses->covers);
    *pauses = (lp_pauses){0};
}

lp_pause_totals lp_pauses_total(const lp_pauses *pauses, lp_pause_kind kind) {
    lp_pause_totals totals = {0};
    for (size_t i = 0; i < pauses->count; i++) {
        const lp_pause *pause = &pauses->pauses[i];
        if (pause->kind == kind) {
            totals.count++;
            lp_accumulate(&totals.total_ns, lp_length(pause->begin, pause->end));
        }
    }
    return totals;
}

/* Whether a cover begins at or before `begins_by` and ends at or after `ends_from`. */
static bool is_covered(const lp_pauses *pauses, question asked, lapse_id owner, int64_t ends_from,
                       int64_t begins_by) {
    lp_cover latest = {asked, owner, begins_by, 0};
    size_t after;
    LP_LOWER_BOUND(after, pauses->cover_count,
                   compare_covers(&pauses->covers[after], &latest, NULL) <= 0);
    const lp_cover *cover = after ? &pauses->covers[after - 1] : NULL;
    return cover && cover->question == asked && cover->owner == owner && cover->end >= ends_from;
}

bool lp_pauses_hide_events(const lp_pauses *pauses, lapse_id process, int64_t from, int64_t to) {
    return is_covered(pauses, HIDES_EVENTS, process, from, to);
}

lp_interruption lp_pauses_interrupt(const lp_pauses *pauses, const lapse_trace *trace,
                                    lapse_id track, int64_t from, int64_t to) {
    if (from >= to || pauses->cover_count == 0)
        return LP_UNINTERRUPTED;
    lapse_id process = lp_process_of(trace, track);
    if (is_covered(pauses, SUSPENDS, process, from + 1, to - 1) ||
        is_covered(pauses, SUSPENDS, track, from + 1, to - 1))
        return LP_BY_SUSPENSION;
    return is_covered(pauses, LOSES_DATA, process, from + 1, to - 1) ? LP_BY_GAP : LP_UNINTERRUPTED;
}

const lp_pause *lp_pauses_next_break(const lp_pauses *pauses, size_t *position, int64_t before) {
    while (*position < pauses->count && pauses->pauses[*position].begin < before) {
        const lp_pause *pause = &pauses->pauses[(*position)++];
        if (pause->kind == LP_PAUSE_SUSPENDED || pause->kind == LP_PAUSE_GAP)
            return pause;
    }
    return NULL;
}
