#include "kinds/samples/samples.h"
#include "query/table.h"
#include "store/calls.h"

typedef struct sample_row {
    lp_call call;
    lapse_id track;
    lp_sample sample;
    lp_sample_cursor *cursor;
} sample_row;

static void open_samples(lp_rows *rows) {
    rows->cursor = lp_sample_cursor_open(rows->context.trace, &rows->filter, (lp_zone_kinds){0});
    rows->failed = !rows->cursor;
}

static const void *next_sample(lp_rows *rows) {
    const lp_sample *sample = lp_sample_cursor_next(rows->cursor);
    sample_row *row = rows->context.data;
    if (sample)
        *row = (sample_row){lp_real_call(lp_innermost_call(rows->context.trace, sample->stack)),
                            sample->track, *sample, rows->cursor};
    return sample ? row : NULL;
}

static void close_samples(lp_rows *rows) {
    rows->failed |= !lp_sample_cursor_close(rows->cursor);
}

static lp_cell inlined_function_of(const void *any, lp_cell_context *context) {
    const sample_row *row = any;
    lp_call innermost = lp_innermost_call(context->trace, row->sample.stack);
    return row->call.place.level
               ? lp_string_cell(lp_function_of(context->trace, innermost.symbol->function)->name)
               : LP_NULL_CELL;
}

/* clang-format off */
#define SAMPLE(member) LP_FIELD(sample_row, sample.member)
LP_GETTER(zone_of, sample_row, lp_int_cell(lp_sample_cursor_zone(row->cursor)))

const lp_table lp_samples_tables[] = {
    {"samples", "a sample; `function` to `address` are of the real function that it fell in", LP_COLUMNS(
        {"time_ns", LP_AS_TIME, SAMPLE(time), "when it was taken", LP_BOUNDS},
        LP_THREAD_COLUMN(sample_row), LP_CALL_COLUMNS,
        {"weight_ns", LP_AS_DURATION, SAMPLE(weight_ns), "the processor time that it stands for"},
        {"core", LP_AS_CORE, SAMPLE(core), "the core that it was taken on"},
        {"zone", LP_AS_NAME, LP_GOT_BY(zone_of), "the site of the zone around it", LP_COSTLY,
         LP_ABOUT_ZONES},
        LP_TRACK_ID_COLUMNS(sample_row), LP_STACK_COLUMNS(SAMPLE(stack)),
        {"inlined_function", LP_AS_TEXT, LP_GOT_BY(inlined_function_of),
         "the innermost function that was inlined there"}),
     LP_ABOUT(SAMPLES) | LP_ABOUT_STACKS, sizeof(sample_row), open_samples, next_sample,
     close_samples, .first = LAPSE_EVENT_SAMPLE, .last = LAPSE_EVENT_SAMPLE},
    {0}};
/* clang-format on */
