#include "kinds/samples/tables.h"
#include "kinds/counters/tally.h"

static void open_counts(lp_rows *rows) {
    rows->cursor = lp_count_cursor_open(rows->context.trace, &rows->filter, (lp_zone_kinds){0});
    rows->failed = !rows->cursor;
}

/* clang-format off */
LP_GETTER(counter_of, lp_sample_row, lp_string_cell(
    row->sample.flags < LP_COUNTERS ? lp_counter_name(row->sample.flags) : NULL))

const lp_table lp_counters_tables[] = {
    {"counters", "a fault, or a sample of a counter; `function` to `address` are of the real "
                 "function that it fell in", LP_COLUMNS(
        LP_SAMPLE_TIME,
        LP_THREAD_COLUMN(lp_sample_row),
        {"counter", LP_AS_TEXT, LP_GOT_BY(counter_of), "as in `--counters`"},
        {"count", LP_AS_COUNT, LP_SAMPLE_FIELD(count), "how many events it stands for"},
        {"scaled", LP_AS_COUNT, LP_SAMPLE_FIELD(scaled), "of those, what scaling for multiplexing has added"},
        LP_CALL_COLUMNS,
        LP_SAMPLE_ZONE, LP_TRACK_ID_COLUMNS(lp_sample_row), LP_STACK_COLUMNS(LP_SAMPLE_FIELD(stack))),
     LP_ABOUT(COUNTERS) | LP_ABOUT_STACKS, sizeof(lp_sample_row), open_counts, lp_next_sample_row,
     lp_close_sample_rows, .first = LAPSE_EVENT_COUNT, .last = LAPSE_EVENT_COUNT},
    {0}};
/* clang-format on */
