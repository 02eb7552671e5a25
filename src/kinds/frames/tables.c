#include "kinds/frames/frames.h"
#include "query/table.h"

static void open_frames(lp_rows *rows) {
    *(lp_pauses *)rows->context.data = (lp_pauses){0};
    rows->failed = !lp_frame_pauses_load(rows->context.trace, rows->context.data);
    lp_open_event_rows(rows);
}

static void close_frames(lp_rows *rows) {
    lp_close_event_rows(rows);
    lp_pauses_free(rows->context.data);
}

static lp_cell left_out(const void *event, lp_cell_context *context) {
    lp_frame frame = lp_frame_of_event(context->trace, context->data, event);
    return lp_string_cell(lp_frame_left_out(&frame));
}

/* clang-format off */
LP_GETTER(start_of, lapse_event, lp_int_cell(row->time - row->duration))
LP_GETTER(is_startup, lapse_event, lp_int_cell((row->flags & LAPSE_FRAME_IS_STARTUP) != 0))

const lp_table lp_frames_tables[] = {
    {"frames", "a frame", LP_COLUMNS(
        {"name", LP_AS_NAME, LP_EVENT(subject), "its set, by default main", LP_CHOOSES_NAME},
        /* Frames are found by their end. */
        {"start_ns", LP_AS_TIME, LP_GOT_BY(start_of), "when it began", LP_BOUNDS_FROM},
        {"duration_ns", LP_AS_DURATION, LP_EVENT(duration), "how long it took"},
        {"end_ns", LP_AS_TIME, LP_EVENT(time), "when it ended", LP_BOUNDS | LP_IN_ORDER},
        {"number", LP_AS_COUNT, LP_EVENT(number), "in its set, from 0"},
        {"startup", LP_AS_BOOL, LP_GOT_BY(is_startup), "whether it holds the start-up"},
        LP_THREAD_COLUMN(lapse_event),
        {"frame_set_id", LP_AS_INTEGER, LP_EVENT(subject), "joins frame_sets.id"},
        LP_TRACK_ID_COLUMNS(lapse_event),
        {"left_out", LP_AS_TEXT, LP_GOT_BY(left_out),
         "why statistics leave it out: startup, suspended or gap"}),
     LP_ABOUT(FRAMES), sizeof(lp_pauses), open_frames, lp_next_event_row, close_frames,
     .first = LAPSE_EVENT_FRAME, .last = LAPSE_EVENT_FRAME},
    {"frame_sets", "a set of frames",
     LP_COLUMNS(LP_DEFINITION_ID, LP_DEFINITION_NAME, LP_DEFINITION_PROCESS),
     LP_DEFINITION_ROWS(FRAME_SET, FRAME_SET)},
    {0}};
/* clang-format on */
