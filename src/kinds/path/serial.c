#include "kinds/path/serial.h"

#include "base/search.h"
#include "common/containers.h"
#include "kinds/ranks/ranks.h"
#include "query/arithmetic.h"
#include "store/owners.h"
#include "store/store.h"

#include <stdlib.h>

typedef struct work_edge {
    int64_t time;
    int change; /* in the number of threads that work */
} work_edge;

typedef struct work_counter {
    lp_history *history;
    int64_t from, to;
    work_edge *edges;
    size_t count, capacity;
    size_t first_of_track;
} work_counter;

static bool add_work(work_counter *self, int64_t begin, int64_t end) {
    if (begin >= end)
        return true;
    if (self->count > self->first_of_track && begin <= self->edges[self->count - 1].time) {
        self->edges[self->count - 1].time = end;
        return true;
    }
    if (!LP_RESERVE(self->edges, self->capacity, self->count + 2))
        return false;
    self->edges[self->count++] = (work_edge){begin, 1};
    self->edges[self->count++] = (work_edge){end, -1};
    return true;
}

static bool add_unless_waiting(work_counter *self, const lp_dependencies *waits, int64_t begin,
                               int64_t end) {
    size_t at;
    LP_LOWER_BOUND(at, waits->count, waits->all[at].end <= begin);
    for (; at < waits->count && waits->all[at].begin < end; begin = waits->all[at++].end)
        if (!add_work(self, begin, waits->all[at].begin))
            return false;
    return add_work(self, begin, end);
}

/* Where its state is unknown, `is_likely` decides. */
static bool add_stretch(work_counter *self, const lp_track_history *track, int64_t begin,
                        int64_t end, bool is_likely) {
    const lp_state_spans *states = &track->states;
    begin = LP_MAX(begin, self->from);
    end = LP_MIN(end, self->to);
    for (size_t i = lp_first_span_until(states, begin);
         i < states->count && states->all[i].begin < end; i++) {
        const lp_state_span *span = &states->all[i];
        bool works = span->state <= LP_PREEMPTED || span->state == LP_IN_KERNEL ||
                     (span->state == LP_STATE_UNKNOWN && is_likely);
        if (works && !add_unless_waiting(self, &track->dependencies, LP_MAX(span->begin, begin),
                                         LP_MIN(span->end, end)))
            return false;
    }
    return true;
}

static bool add_thread(work_counter *self, lapse_id thread, bool is_own) {
    lapse_trace *trace = self->history->window.trace;
    lp_track_extent extent = lp_store_track_extent(trace, thread);
    if (!is_own && (extent.rows ? extent.end < self->from || extent.begin > self->to
                                : !lp_has_switches(trace, thread)))
        return true;
    const lp_track_history *track = lp_history_of(self->history, thread);
    self->first_of_track = self->count;
    if (!track || is_own || !extent.rows)
        return track && add_stretch(self, track, self->from, self->to, is_own);
    const lp_state_spans *zones = lp_history_zones_of(self->history, thread);
    bool going = zones;
    for (size_t i = going ? lp_first_span_until(zones, self->from) : 0;
         going && i < zones->count && zones->all[i].begin < self->to; i++)
        going = add_stretch(self, track, zones->all[i].begin, zones->all[i].end, true);
    return going;
}

LP_ORDER(compare_edges, work_edge, LP_RISING(time));

static int64_t on_path(const lp_path *path, int64_t from, int64_t to) {
    size_t at;
    int64_t ns = 0;
    LP_LOWER_BOUND(at, path->count, path->legs[at].end <= from);
    for (; at < path->count && path->legs[at].begin < to; at++)
        ns += lp_overlap(path->legs[at].begin, path->legs[at].end, from, to);
    return ns;
}

static bool count_window(work_counter *self, lapse_id own, const lp_path *path,
                         int64_t *serial_ns) {
    const lapse_trace *trace = self->history->window.trace;
    lapse_id process = lp_process_of(trace, own);
    bool is_rank = lp_rank_of(trace, own) >= 0;
    const lapse_definition *track;
    self->count = 0;
    for (lapse_id id = 1; (track = lapse_trace_definition(trace, id)); id++)
        if ((track->kind == LAPSE_DEFINES_THREAD || track->kind == LAPSE_DEFINES_FIBER) &&
            !lp_is_on_gpu(trace, id) && (is_rank || track->parent == process) &&
            !add_thread(self, id, id == own))
            return false;
    lp_sort(self->edges, self->count, sizeof *self->edges, compare_edges, NULL);
    int64_t since = self->from;
    int working = 0;
    for (size_t i = 0; i < self->count; i++) {
        *serial_ns += working <= 1 ? on_path(path, since, self->edges[i].time) : 0;
        working += self->edges[i].change;
        since = self->edges[i].time;
    }
    *serial_ns += on_path(path, since, self->to);
    return true;
}

bool lp_add_serial_time(lp_history *history, lapse_id own, const lp_path *path,
                        int64_t *serial_ns) {
    if (!path->count)
        return true;
    int64_t end =
        LP_MIN(path->legs[path->count - 1].end, lapse_trace_get_info(history->window.trace)->end);
    work_counter self = {history, .to = LP_MAX(path->legs->begin, 0)};
    bool going = true;
    while (going && self.to < end) {
        self.from = self.to;
        self.to += LP_MIN(end - self.from, lp_history_least_reach(history));
        lp_history_reach(history, self.from, self.to);
        going = count_window(&self, own, path, serial_ns);
    }
    free(self.edges);
    return going;
}
