/* SQL over a trace. docs/sql.md lists the tables.
 *
 * Each query has a private SQLite connection whose tables are views of the store, so rows stream,
 * and any number of threads may each run their own query on one trace. Only one statement that
 * reads is accepted: nothing that a query says can write a file or open one. */
#ifndef LAPSE_QUERY_SQL_QUERY_H
#define LAPSE_QUERY_SQL_QUERY_H

#include "query/cell.h"

#include <lapse/reader.h>
#include <stdbool.h>

typedef struct lp_query lp_query;

/* Called often, on the thread that runs the query; true ends it with LP_QUERY_CANCELLED. So does
 * the thread's watcher (query/progress.h), which is also asked while no rows come. */
typedef bool lp_query_cancelled(void *context);

/* Null, with the cause in `error`, if the statement is wrong or not allowed. `cancelled` may be
 * null. The query holds cursors on the trace until it is closed. */
lp_query *lp_query_open(lapse_trace *trace, const char *sql, lp_query_cancelled *cancelled,
                        void *context, lapse_error *error);
void lp_query_close(lp_query *query);

/* Sets a parameter such as ":from", if the statement has it. Call before the first row. */
void lp_query_bind(lp_query *query, const char *name, int64_t value);

/* The topics (warnings.h) of the tables and columns that it reads. */
unsigned lp_query_topics(const lp_query *query);

int lp_query_column_count(const lp_query *query);
/* Valid until the query is closed. */
const char *lp_query_column_name(const lp_query *query, int column);

typedef enum lp_query_status {
    LP_QUERY_ROW,
    LP_QUERY_DONE,
    LP_QUERY_CANCELLED,
    LP_QUERY_FAILED /* the cause is in `error` */
} lp_query_status;

lp_query_status lp_query_next(lp_query *query, lapse_error *error);

/* A cell of the current row. A real is never NaN. Text is valid until the next lp_query_next. */
lp_cell lp_query_column(lp_query *query, int column);

#endif
