/* Shows the tables to SQLite. plan.h decides what each does for a statement, selection.h turns
 * conditions into less reading, and row_sorter.h serves GROUP BY and the lists of the longest. */
#ifndef LAPSE_QUERY_SQL_VIRTUAL_TABLE_H
#define LAPSE_QUERY_SQL_VIRTUAL_TABLE_H

#include "query/sql/selection.h"

/* The context must last as long as the connection. Returns an SQLite result code. */
int lp_sql_add_tables(sqlite3 *connection, lp_sql_context *context);

#endif
