/* Rows of typed cells, streamed in the report's format.
 *
 * People get readable units; CSV and JSON get plain numbers, with times in nanoseconds. In JSON a
 * table is an array with an object per row. A table for the terminal holds back its first rows to
 * choose the widths of its columns. Give every column a cell, in order, and the row ends by itself.
 * CSV has room for one table only, so a command with several picks one. */
#ifndef LAPSE_CLI_TABLE_H
#define LAPSE_CLI_TABLE_H

#include "cli/report.h"

typedef struct lp_column {
    const char *key;   /* in CSV and JSON; null to leave the column out of them */
    const char *title; /* for people; null likewise */
    bool may_shorten;  /* its text may lose its end so that rows fit the terminal */
} lp_column;

typedef struct lp_table lp_table;

/* `key` names the array in the open JSON object; null if the table is the whole document. The
 * columns must last until the end. With no rows, people get nothing, not even the titles. */
lp_table *lp_table_begin(lp_report *report, const char *key, const lp_column *columns,
                         size_t count);
#define LP_TABLE_BEGIN(report, key, columns) \
    lp_table_begin(report, key, columns, sizeof(columns) / sizeof *(columns))
/* Returns the number of rows. */
uint64_t lp_table_end(lp_table *table);

/* Applies to the rest of this row. */
void lp_table_style(lp_table *table, lp_style style);
/* Indents the next cell, for people, as a level of a tree. */
void lp_table_indent(lp_table *table, unsigned levels);

void lp_cell_text(lp_table *table, lapse_text text);
void lp_cell_string(lp_table *table, const char *text);
/* Text that was built in a buffer, which it frees. */
void lp_cell_built(lp_table *table, lp_buffer *text);
void lp_cell_printf(lp_table *table, const char *format, ...) LAPSE_PRINTF(2, 3);
void lp_cell_int(lp_table *table, int64_t value);
/* With thousands separated. */
void lp_cell_count(lp_table *table, uint64_t count);
void lp_cell_real(lp_table *table, double value);
void lp_cell_duration(lp_table *table, int64_t ns);
/* A moment in the trace. */
void lp_cell_time(lp_table *table, int64_t ns);
void lp_cell_bytes(lp_table *table, uint64_t bytes);
/* `fraction` 0.5 is 50 % for people and 0.5 for programs. */
void lp_cell_percent(lp_table *table, double fraction);
/* A number with a label of the caller's own for people. */
void lp_cell_labelled(lp_table *table, const char *number, const char *label);
void lp_cell_bool(lp_table *table, bool value);
void lp_cell_null(lp_table *table);
/* A bar, `fraction` of `width` characters long. For a column with no key. */
void lp_cell_bar(lp_table *table, double fraction, unsigned width);

#endif
