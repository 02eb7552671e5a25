#include "cli/trace_cells.h"

#include "query/names.h"
#include "store/calls.h"
#include "text/units.h"

#include <inttypes.h>

#define ROWS_FOR_PEOPLE 40

size_t lp_row_limit(const lp_arguments *arguments, const lp_report *report) {
    uint64_t limit = lp_option_number(
        arguments, "limit", lp_report_is_for_people(report) ? ROWS_FOR_PEOPLE : 0, 0, SIZE_MAX);
    return limit ? (size_t)limit : SIZE_MAX;
}

void lp_report_rest(lp_report *report, size_t count, size_t limit) {
    if (count > limit)
        lp_report_line(report, LP_STYLE_FAINT, "... and %s more (--limit 0 shows all)",
                       lp_count_label(count - limit).text);
}

void lp_cell_name(lp_table *table, const lapse_trace *trace, lapse_id id) {
    if (id)
        lp_cell_string(table, lp_name_of(trace, id));
    else
        lp_cell_null(table);
}

void lp_cell_site(lp_table *table, const lapse_trace *trace, lapse_id site) {
    lp_buffer name = {0};
    lp_put_distinct_name(&name, trace, site);
    if (site)
        lp_cell_built(table, &name);
    else
        lp_cell_null(table);
}

void lp_cell_track(lp_table *table, const lapse_trace *trace, lapse_id track) {
    lp_buffer name = {0};
    lp_put_track_name(&name, trace, track);
    if (track)
        lp_cell_built(table, &name);
    else
        lp_cell_null(table);
}

void lp_cell_os_id(lp_table *table, const lapse_trace *trace, lapse_id id) {
    const lapse_definition *owner = lapse_trace_definition(trace, lp_owner_of(trace, id));
    if (owner && (owner->kind == LAPSE_DEFINES_THREAD || owner->kind == LAPSE_DEFINES_PROCESS))
        lp_cell_int(table, owner->number);
    else
        lp_cell_null(table);
}

void lp_cell_pid(lp_table *table, const lapse_trace *trace, lapse_id id) {
    lp_cell_os_id(table, trace, lp_process_of(trace, id));
}

void lp_cells_place(lp_table *table, const lapse_trace *trace, lapse_id id) {
    const lapse_definition *definition = lapse_trace_definition(trace, id);
    lp_cell_string(table, definition ? definition->file : "");
    lp_cell_int(table, definition ? definition->line : 0);
    lp_buffer place = {0};
    lp_put_place(&place, trace, id);
    lp_cell_built(table, &place);
}

void lp_cell_stack(lp_table *table, const lapse_trace *trace, lapse_stack_id stack,
                   size_t column_count, bool shown) {
    lp_buffer text = {0};
    lp_put_stack(&text, trace, stack);
    if (stack)
        lp_cell_built(table, &text);
    else
        lp_cell_null(table);
    for (lp_call call = lp_innermost_call(trace, shown ? stack : 0); call.symbol;
         call = lp_outer_call(trace, call)) {
        for (size_t i = 2; i < column_count; i++)
            lp_cell_string(table, "");
        lp_buffer line = {0};
        lp_put_call(&line, trace, call.symbol, lp_base_name(call.symbol->file));
        lp_table_style(table, LP_STYLE_FAINT);
        lp_table_indent(table, 1);
        lp_cell_built(table, &line);
        lp_cell_null(table);
    }
}

void lp_cell_address(lp_table *table, uint64_t address) {
    lp_cell_printf(table, "0x%" PRIx64, address);
}

const char *lp_pid_title(const lapse_trace *trace) {
    unsigned processes = 0;
    for (lapse_id id = 1; processes < 2 && id <= lapse_trace_get_info(trace)->last_id; id++)
        processes += lapse_trace_definition(trace, id)->kind == LAPSE_DEFINES_PROCESS;
    return processes > 1 ? "pid" : NULL;
}
