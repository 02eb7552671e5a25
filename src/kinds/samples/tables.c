#include "kinds/samples/tables.h"

static void open_samples(lp_rows *rows) {
    rows->cursor = lp_sample_cursor_open(rows->context.trace, &rows->filter, (lp_zone_kinds){0});
    rows->failed = !rows->cursor;
}

const void *lp_next_sample_row(lp_rows *rows) {
    const lp_sample *sample = lp_sample_cursor_next(rows->cursor);
    lp_sample_row *row = rows->context.data;
    if (sample)
        *row = (lp_sample_row){lp_real_call(lp_innermost_call(rows->context.trace, sample->stack)),
                               sample->track, *sample, rows->cursor};
    return sample ? row : NULL;
}

void lp_close_sample_rows(lp_rows *rows) {
    rows->failed |= !lp_sample_cursor_close(rows->cursor);
}

lp_cell lp_sample_row_zone(const void *row, lp_cell_context *context) {
    (void)context;
    return lp_int_cell(lp_sample_cursor_zone(((const lp_sample_row *)row)->cursor));
}

static lp_cell inlined_function_of(const void *any, lp_cell_context *context) {
    const lp_sample_row *row = any;
    lp_call innermost = lp_innermost_call(context->trace, row->sample.stack);
    return row->call.place.level && innermost.symbol
               ? lp_string_cell(lp_function_of(context->trace, innermost.symbol->function)->name)
               : LP_NULL_CELL;
}

/* clang-format off */
const lp_table lp_samples_tables[] = {
    {"samples", "a sample; `function` to `address` are of the real function that it fell in", LP_COLUMNS(
        LP_SAMPLE_TIME,
        LP_THREAD_COLUMN(lp_sample_row), LP_CALL_COLUMNS,
        {"weight_ns", LP_AS_DURATION, LP_SAMPLE_FIELD(weight_ns), "the processor time that it stands for"},
        {"core", LP_AS_CORE, LP_SAMPLE_FIELD(core), "the core that it was taken on"},
        LP_SAMPLE_ZONE, LP_TRACK_ID_COLUMNS(lp_sample_row), LP_STACK_COLUMNS(LP_SAMPLE_FIELD(stack)),
        {"inlined_function", LP_AS_TEXT, LP_GOT_BY(inlined_function_of),
         "the innermost function that was inlined there"}),
     LP_ABOUT(SAMPLES) | LP_ABOUT_STACKS, sizeof(lp_sample_row), open_samples, lp_next_sample_row,
     lp_close_sample_rows, .first = LAPSE_EVENT_SAMPLE, .last = LAPSE_EVENT_SAMPLE},
    {0}};
/* clang-format on */
