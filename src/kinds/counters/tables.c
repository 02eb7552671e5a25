#include "kinds/counters/tally.h"
#include "query/table.h"
#include "store/calls.h"

typedef struct count_row {
    lp_call call;
    lapse_id track;
    lp_sample sample;
    lp_sample_cursor *cursor;
} count_row;

static void open_counts(lp_rows *rows) {
    rows->cursor = lp_count_cursor_open(rows->context.trace, &rows->filter, (lp_zone_kinds){0});
    rows->failed = !rows->cursor;
}

static const void *next_count(lp_rows *rows) {
    const lp_sample *sample = lp_sample_cursor_next(rows->cursor);
    count_row *row = rows->context.data;
    if (sample)
        *row = (count_row){lp_real_call(lp_innermost_call(rows->context.trace, sample->stack)),
                           sample->track, *sample, rows->cursor};
    return sample ? row : NULL;
}

static void close_counts(lp_rows *rows) {
    rows->failed |= !lp_sample_cursor_close(rows->cursor);
}

/* clang-format off */
#define COUNT(member) LP_FIELD(count_row, sample.member)
LP_GETTER(zone_of, count_row, lp_int_cell(lp_sample_cursor_zone(row->cursor)))
LP_GETTER(counter_of, count_row, lp_string_cell(
    row->sample.flags < LP_COUNTERS ? lp_counter_name(row->sample.flags) : NULL))

const lp_table lp_counters_tables[] = {
    {"counters", "a fault, or a sample of a counter; `function` to `address` are of the real "
                 "function that it fell in", LP_COLUMNS(
        {"time_ns", LP_AS_TIME, COUNT(time), "when it was taken", LP_BOUNDS},
        LP_THREAD_COLUMN(count_row),
        {"counter", LP_AS_TEXT, LP_GOT_BY(counter_of), "as in `--counters`"},
        {"count", LP_AS_COUNT, COUNT(count), "how many events it stands for"},
        {"scaled", LP_AS_COUNT, COUNT(scaled), "of those, what scaling for multiplexing has added"},
        LP_CALL_COLUMNS,
        {"zone", LP_AS_NAME, LP_GOT_BY(zone_of), "the site of the zone around it", LP_COSTLY,
         LP_ABOUT_ZONES},
        LP_TRACK_ID_COLUMNS(count_row), LP_STACK_COLUMNS(COUNT(stack))),
     LP_ABOUT(COUNTERS) | LP_ABOUT_STACKS, sizeof(count_row), open_counts, next_count,
     close_counts, .first = LAPSE_EVENT_COUNT, .last = LAPSE_EVENT_COUNT},
    {0}};
/* clang-format on */
