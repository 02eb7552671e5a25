#include "query/table.h"

#include "store/calls.h"

lapse_id lp_rows_next_track(lp_rows *rows) {
    while (rows->position < lapse_trace_get_info(rows->context.trace)->last_id)
        if (lp_filter_has_track(&rows->filter, (lapse_id)++rows->position))
            return (lapse_id)rows->position;
    return 0;
}

/* One track has a cursor of its own. Several are picked out of all, which keeps them in order. */
void lp_open_event_rows(lp_rows *rows) {
    lapse_id track = rows->filter.tracks ? lp_rows_next_track(rows) : 0;
    if (rows->filter.tracks && !track)
        return;
    if (track && lp_rows_next_track(rows))
        track = 0;
    rows->cursor = lapse_events_open(rows->context.trace, LAPSE_FAMILY_OF(rows->table->first),
                                     track, rows->filter.from, rows->filter.to);
    rows->failed |= !rows->cursor;
}

const void *lp_next_event_row(lp_rows *rows) {
    const lapse_event *event;
    do
        event = rows->cursor ? lapse_events_next(rows->cursor) : NULL;
    while (event && (event->type < rows->table->first || event->type > rows->table->last));
    return event;
}

void lp_close_event_rows(lp_rows *rows) {
    lapse_events_close(rows->cursor);
}

void lp_open_id_rows(lp_rows *rows) {
    rows->position = rows->filter.from > 0 ? (size_t)rows->filter.from - 1 : 0;
}

const void *lp_next_definition_row(lp_rows *rows) {
    const lapse_trace *trace = rows->context.trace;
    int64_t last_id = LP_MIN(rows->filter.to, lapse_trace_get_info(trace)->last_id);
    while ((int64_t)rows->position < last_id) {
        const lapse_definition *found = lapse_trace_definition(trace, (lapse_id)++rows->position);
        if (found && found->kind >= rows->table->first && found->kind <= rows->table->last)
            return found;
    }
    return NULL;
}

uint64_t lp_count_definitions(const lapse_trace *trace) {
    return lapse_trace_get_info(trace)->last_id;
}

/* clang-format off */
#define OF_CALL(name, expression) \
    lp_cell name(const void *row, lp_cell_context *context) { \
        const lp_call *call = row; \
        (void)context; \
        return call->symbol ? (expression) : LP_NULL_CELL; \
    }
#define LOCATION lapse_trace_location(context->trace, call->place.location)
OF_CALL(lp_call_function,
        lp_string_cell(lp_function_of(context->trace, call->symbol->function)->name))
OF_CALL(lp_call_file, lp_string_cell(call->symbol->file))
OF_CALL(lp_call_line, lp_int_cell(call->symbol->line))
OF_CALL(lp_call_inlined, lp_int_cell(call->symbol->inlined_into || (!call->index && call->place.level)))
OF_CALL(lp_call_module, lp_int_cell(LOCATION->module))
OF_CALL(lp_call_address,
        lp_int_cell_if(!(LOCATION->flags & LAPSE_LOCATION_IS_CUT), (int64_t)LOCATION->address))
/* clang-format on */
