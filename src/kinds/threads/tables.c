#include "format/block.h"
#include "kinds/threads/states.h"
#include "query/table.h"

#include <stdlib.h>

typedef struct state_row {
    lp_state_span span;
    lapse_id track;

    lp_state_reader reader;
    lp_state_spans spans; /* of a window */
    size_t next;
    int64_t read_until, end;
} state_row;

static void open_states(lp_rows *rows) {
    state_row *self = rows->context.data;
    self->next = self->spans.count = 0;
    self->read_until = self->end = 0;
    rows->failed = !self->reader.trace && !lp_state_reader_open(rows->context.trace, &self->reader);
}

/* Rows are cut at the ends of windows, so these are the same whatever the filter. */
static bool read_window(lp_rows *rows, state_row *self) {
    lapse_trace *trace = rows->context.trace;
    int64_t length = lp_window_length(trace);
    while (self->read_until >= self->end || self->read_until > rows->filter.to) {
        if (!(self->track = lp_rows_next_track(rows)))
            return false;
        self->read_until = self->end = 0;
        if (lapse_trace_definition(trace, self->track)->kind != LAPSE_DEFINES_THREAD)
            continue;
        rows->failed |= !lp_thread_life(trace, self->track, &self->read_until, &self->end);
        self->end = lp_clamp_time(self->end);
        if (rows->filter.from > self->read_until)
            self->read_until +=
                (LP_MIN(rows->filter.from, self->end) - self->read_until - 1) / length * length;
    }
    int64_t from = self->read_until;
    self->read_until += LP_MIN(self->end - from, length);
    self->next = 0;
    lp_schedules_hold(self->reader.schedules, from, self->read_until);
    rows->failed |=
        !lp_read_states(&self->reader, self->track, from, self->read_until, &self->spans);
    return !rows->failed;
}

static const void *next_state(lp_rows *rows) {
    state_row *self = rows->context.data;
    if (rows->failed || (self->next == self->spans.count && !read_window(rows, self)))
        return NULL;
    self->span = self->spans.all[self->next++];
    return self;
}

static void release_states(void *data) {
    state_row *self = data;
    lp_state_reader_close(&self->reader);
    free(self->spans.all);
}

static uint64_t count_states(const lapse_trace *trace) {
    return 2 * lapse_trace_count_events(trace, 0, LAPSE_EVENT_SWITCH_OUT) + 1;
}

/* clang-format off */
LP_GETTER(state_of, lp_state_span, lp_string_cell(lp_thread_state_name(row->state)))
LP_GETTER(duration_of, lp_state_span, lp_int_cell(row->end - row->begin))

const lp_table lp_threads_tables[] = {
    {"thread_states", "a time in which a thread was in one state; a long one may be several rows", LP_COLUMNS(
        LP_THREAD_COLUMN(state_row),
        {"state", LP_AS_TEXT, LP_GOT_BY(state_of),
         "running, kernel, preempted, blocked, waiting, profiler, suspended or unknown"},
        {"start_ns", LP_AS_TIME, LP_FIELD(state_row, span.begin), "when it began", LP_BOUNDS},
        {"end_ns", LP_AS_TIME, LP_FIELD(state_row, span.end), "when the next began", LP_BOUNDS},
        {"duration_ns", LP_AS_DURATION, LP_GOT_BY(duration_of), "its length"},
        LP_TRACK_ID_COLUMNS(state_row)),
     LP_ABOUT(SWITCHES), sizeof(state_row), open_states, next_state, .release = release_states,
     .count = count_states},
    {0}};
/* clang-format on */
