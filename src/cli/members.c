#include "cli/table.h"

void lp_write_members(lp_report *report, const lp_column *columns, const void *row,
                      lapse_trace *trace, const void *data) {
    lp_cell_context context = {.trace = trace, .data = (void *)data};
    for (const lp_column *column = columns; column->type; column++)
        if (column->name && (column->from.get || column->from.form))
            lp_json_cell(&report->json, column->name, column->type,
                         lp_column_cell(column, row, &context));
    lp_require_memory(!context.scratch.failed);
    lp_buffer_free(&context.scratch);
}
