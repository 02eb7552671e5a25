#include "kinds/threads/totals.h"

#include "common/containers.h"
#include "kinds/zones/calls.h"
#include "query/arithmetic.h"

typedef struct summer {
    lp_state_meter meter;
    lp_thread_totals totals;
} summer;

static bool add_range(summer *self, lapse_id track, int64_t from, int64_t to) {
    if (from >= to)
        return true;
    lp_thread_total *row =
        self->totals.count && self->totals.rows[self->totals.count - 1].track == track
            ? &self->totals.rows[self->totals.count - 1]
            : LP_APPEND(self->totals.rows, self->totals.count, self->totals.capacity);
    if (row)
        row->track = track;
    return row && lp_state_meter_add(&self->meter, track, from, to, &row->times);
}

static bool add_call(void *self, const lapse_zone *zone) {
    return add_range(self, zone->track, zone->begin, zone->end);
}

static bool add_lives(summer *self, lapse_trace *trace, const lp_filter *filter) {
    const lapse_definition *thread;
    bool going = true;
    for (lapse_id id = 1; going && (thread = lapse_trace_definition(trace, id)); id++) {
        int64_t begin, end;
        if (thread->kind == LAPSE_DEFINES_THREAD && lp_filter_has_track(filter, id))
            going = lp_thread_life(trace, id, &begin, &end) &&
                    add_range(self, id, LP_MAX(begin, filter->from), LP_MIN(end, filter->to));
    }
    return going;
}

/* The busiest first. */
LP_ORDER(compare_rows, lp_thread_total,
         LP_COMPARE(lp_wrapping_add(b->times.ns[LP_RUNNING], b->times.ns[LP_IN_KERNEL]),
                    lp_wrapping_add(a->times.ns[LP_RUNNING], a->times.ns[LP_IN_KERNEL])),
         LP_RISING(track));

bool lp_thread_totals_compute(lapse_trace *trace, const lp_filter *filter,
                              lp_thread_totals *totals) {
    lp_state_reader reader;
    *totals = (lp_thread_totals){0};
    if (!lp_state_reader_open(trace, &reader))
        return false;
    summer self = {.meter = {&reader, .reads_ahead = filter->names.count > 0}};
    bool going = filter->names.count ? lp_visit_outermost_calls(trace, filter, add_call, &self)
                                     : add_lives(&self, trace, filter);
    lp_state_meter_free(&self.meter);
    lp_state_reader_close(&reader);
    *totals = self.totals;
    lp_sort(totals->rows, totals->count, sizeof *totals->rows, compare_rows, NULL);
    return going;
}
