/* Decides what a table does for a statement, beyond listing its rows.
 *
 * SQLite hands a plan back as a string. This one has two characters for each step: what to do, and
 * 'A' plus the column. The comparisons come first, in the order of the values that SQLite passes.
 */
#ifndef LAPSE_QUERY_SQL_PLAN_H
#define LAPSE_QUERY_SQL_PLAN_H

#include "query/table.h"

#include <sqlite3.h>

#define LP_MAX_COMPARISONS 16
#define LP_MAX_SORT_KEYS 8
#define LP_MAX_SQL_COLUMNS 62

typedef enum lp_plan_step {
    LP_EQUAL = '=',
    LP_LESS = '<',
    LP_AT_MOST = '[',
    LP_GREATER = '>',
    LP_AT_LEAST = ']',
    LP_ASCENDING = 'a', /* the rows are to come sorted, by these columns in turn */
    LP_DESCENDING = 'd',
    LP_READ = 'r' /* the statement has a use for the column */
} lp_plan_step;

static inline int lp_column_of_step(const char *step) {
    return step[1] - 'A';
}

/* As xBestIndex. The plan's number is how many of the sorted rows will probably be taken, if the
 * first column to sort by is a descending one with LP_WITHIN_LENGTH; and otherwise 0. */
int lp_sql_plan(const lp_table *table, const lapse_trace *trace, bool may_collate,
                sqlite3_index_info *plan);

#endif
