/* Shows the tables to SQLite, and turns a query's conditions into less reading.
 *
 * Conditions on time narrow the range that the store's index is asked for, and those on a thread
 * choose the tracks. Those on a name are settled once per site. SQLite still checks every
 * condition on the rows that it gets, so these may let too much through but never too little. */
#ifndef LAPSE_QUERY_SQL_VIRTUAL_TABLE_H
#define LAPSE_QUERY_SQL_VIRTUAL_TABLE_H

#include "query/sql/query.h"

#include <sqlite3.h>

typedef struct lp_sql_context {
    lapse_trace *trace;
    lp_query_cancelled *cancelled; /* may be null */
    void *cancel_context;
} lp_sql_context;

/* The context must last as long as the connection. Returns an SQLite result code. */
int lp_sql_add_tables(sqlite3 *connection, lp_sql_context *context);

bool lp_sql_is_cancelled(const lp_sql_context *context);

#endif
