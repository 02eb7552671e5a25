/* Cells and lines about the things in a trace, the same in every command. */
#ifndef LAPSE_CLI_TRACE_CELLS_H
#define LAPSE_CLI_TRACE_CELLS_H

#include "cli/table.h"

#include <lapse/reader.h>

/* clang-format off */
#define LP_OPTION_LIMIT \
    {"limit", 'l', "N", "at most N rows, or all for 0 (default: 40 in a table, all in CSV and JSON)"}
/* The three columns that lp_cells_place fills; `title` may be null. */
#define LP_COLUMNS_PLACE(title) {"file", NULL, false}, {"line", NULL, false}, {NULL, title, true}
/* clang-format on */

/* Reads --limit. */
size_t lp_row_limit(const lp_arguments *arguments, const lp_report *report);
/* Tells people of the rows that the limit left out, if any. */
void lp_report_rest(lp_report *report, size_t count, size_t limit);

/* Null for id 0. */
void lp_cell_name(lp_table *table, const lapse_trace *trace, lapse_id id);
/* For a site whose place the row does not have: with that, if another site has its name. */
void lp_cell_site(lp_table *table, const lapse_trace *trace, lapse_id site);
void lp_cell_track(lp_table *table, const lapse_trace *trace, lapse_id track);
/* The OS's number for a track's thread or for a process; null for others. */
void lp_cell_os_id(lp_table *table, const lapse_trace *trace, lapse_id id);
void lp_cell_pid(lp_table *table, const lapse_trace *trace, lapse_id id);
void lp_cells_place(lp_table *table, const lapse_trace *trace, lapse_id id);
/* Ends a row of `column_count` cells with a stack, for a column that has only a key. Programs get
 * it as lines of one text. With `shown`, people get a row for each call, in the column before. */
void lp_cell_stack(lp_table *table, const lapse_trace *trace, lapse_stack_id stack,
                   size_t column_count, bool shown);
/* As text, since JSON readers round large numbers. */
void lp_cell_address(lp_table *table, uint64_t address);
/* "pid" as a title if the trace has several processes, else null. */
const char *lp_pid_title(const lapse_trace *trace);

#endif
