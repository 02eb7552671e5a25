/* Writes the tables of query/column.h in the report's format.
 *
 * People get readable units; CSV and JSON get plain numbers, with times in nanoseconds. In JSON a
 * table is an array with an object per row. A table for the terminal holds back its first rows to
 * choose the widths of its columns. CSV has room for one table only, so a command with several
 * picks one. */
#ifndef LAPSE_CLI_TABLE_H
#define LAPSE_CLI_TABLE_H

#include "cli/report.h"
#include "query/column.h"

/* What it points to must last until the table's end. */
typedef struct lp_listing {
    const char *key; /* of the array in the open JSON object; null if that is the whole document */
    const lp_column *columns;
    lapse_trace *trace;
    const void *data;                                        /* for the getters and `style_of` */
    unsigned conditions;                                     /* see lp_column.when */
    lp_style (*style_of)(const void *row, const void *data); /* may be null */
} lp_listing;

typedef struct lp_table_writer lp_table_writer;

/* With no rows, people get nothing, not even the titles. */
lp_table_writer *lp_table_begin(lp_report *report, const lp_listing *listing);
void lp_table_row(lp_table_writer *table, const void *row);
/* Returns whether there were rows. */
bool lp_table_end(lp_table_writer *table);

/* The three in one for an array, up to the limit, and then lp_report_rest. */
bool lp_write_table(lp_report *report, const lp_listing *listing, const void *rows, size_t row_size,
                    size_t count, size_t limit);
/* Takes the members of the listing last. */
#define LP_WRITE_TABLE(report, rows, count, limit, ...) \
    lp_write_table(report, &(lp_listing){.key = __VA_ARGS__}, rows, sizeof *(rows), count, limit)

/* Writes a row as members of the open JSON object, but for those of LP_KEY. */
void lp_write_members(lp_report *report, const lp_column *columns, const void *row,
                      lapse_trace *trace, const void *data);

/* Reads --limit. */
size_t lp_row_limit(const lp_arguments *arguments, const lp_report *report);
/* Tells people of the rows that the limit left out, if any. */
void lp_report_rest(lp_report *report, size_t count, size_t limit);

/* clang-format off */
#define LP_OPTION_LIMIT \
    {"limit", 'l', "N", "at most N rows, or all for 0 (default: 40 in a table, all in CSV and JSON)"}

/* These take where a definition's id comes from, and any further members. */
#define LP_PID_COLUMN(...) {"pid", LP_AS_PID, __VA_ARGS__, .title = "pid", \
    .meaning = "the process's id", .flags = LP_IF_PROCESSES}
#define LP_FILE_COLUMNS(...) \
    {"file", LP_AS_FILE, __VA_ARGS__, .meaning = "the place in the source"}, \
    {"line", LP_AS_LINE, __VA_ARGS__, .meaning = LP_LIKEWISE}
#define LP_PLACE_COLUMNS(its_title, ...) LP_FILE_COLUMNS(__VA_ARGS__), \
    {NULL, LP_AS_PLACE, __VA_ARGS__, .title = (its_title), .flags = LP_MAY_SHORTEN | LP_FAINT}
/* Only describes a member that the command writes itself, such as an array of texts. */
#define LP_KEY(name, its_meaning) {name, LP_AS_ANY, .meaning = its_meaning}
/* In place of `.title`. */
#define LP_SHORT_TITLE(text) .title = (text), .flags = LP_MAY_SHORTEN
/* clang-format on */

#endif
