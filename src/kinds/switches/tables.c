#include "kinds/switches/intervals.h"
#include "query/table.h"
#include "store/owners.h"

typedef struct switch_row {
    lp_sched_interval wait;
    lapse_id track;
} switch_row;

static bool open_next_thread(lp_rows *rows) {
    lapse_trace *trace = rows->context.trace;
    lp_sched_cursor_close(rows->cursor);
    lapse_id id;
    do
        id = lp_rows_next_track(rows);
    while (id && !(lp_is_track(lapse_trace_definition(trace, id)) && lp_has_switches(trace, id)));
    rows->cursor = id ? lp_sched_cursor_open(trace, id) : NULL;
    rows->failed |= id && !rows->cursor;
    return rows->cursor;
}

static const void *next_switch(lp_rows *rows) {
    const lp_sched_interval *wait;
    do {
        while (!rows->cursor || !(wait = lp_sched_cursor_next(rows->cursor)) ||
               wait->begin > rows->filter.to)
            if (!open_next_thread(rows))
                return NULL;
    } while (wait->state == LP_RUNNING || wait->end < rows->filter.from);
    *(switch_row *)rows->context.data = (switch_row){*wait, (lapse_id)rows->position};
    return rows->context.data;
}

static void close_switches(lp_rows *rows) {
    lp_sched_cursor_close(rows->cursor);
}

/* clang-format off */
#define WAIT(member) LP_FIELD(switch_row, wait.member)
LP_GETTER(end_of, lp_sched_interval, lp_int_cell_if(!row->is_cut, row->end))
LP_GETTER(duration_of, lp_sched_interval, lp_int_cell(row->end - row->begin))
LP_GETTER(reason_of, lp_sched_interval,
          lp_string_cell(row->state == LP_WAITING ? NULL : lp_thread_state_name(row->state)))
LP_GETTER(next_tid, lp_sched_interval, lp_int_cell_if(row->has_next, row->next_thread))
LP_GETTER(next_pid, lp_sched_interval, lp_int_cell_if(row->has_next, row->next_process))
LP_GETTER(next_name, lp_sched_interval, lp_string_cell(row->next_name))

const lp_table lp_switches_tables[] = {
    {"switches", "a time in which a thread was off the processor", LP_COLUMNS(
        LP_THREAD_COLUMN(switch_row),
        {"out_ns", LP_AS_TIME, WAIT(begin), "when it left", LP_BOUNDS},
        {"in_ns", LP_AS_TIME, LP_GOT_BY(end_of), "when it came back, if that was seen", LP_BOUNDS},
        {"duration_ns", LP_AS_DURATION, LP_GOT_BY(duration_of), "as much of it as was seen"},
        {"reason", LP_AS_TEXT, LP_GOT_BY(reason_of), "preempted or blocked, if it is known"},
        {"out_core", LP_AS_CORE, WAIT(core), "the core that it left"},
        {"in_core", LP_AS_CORE, WAIT(next_core), "the core that it came back on"},
        {"next_tid", LP_AS_INTEGER, LP_GOT_BY(next_tid), "what ran instead; 0 for an idle core"},
        {"next_pid", LP_AS_INTEGER, LP_GOT_BY(next_pid), "that thread's pid", LP_OR_NULL},
        {"next_name", LP_AS_TEXT, LP_GOT_BY(next_name), "that thread's name", LP_OR_NULL},
        LP_TRACK_ID_COLUMNS(switch_row)),
     LP_ABOUT(SWITCHES), sizeof(switch_row), NULL, next_switch, close_switches,
     .first = LAPSE_EVENT_SWITCH_OUT, .last = LAPSE_EVENT_SWITCH_OUT, .replays = true},
    {0}};
/* clang-format on */
