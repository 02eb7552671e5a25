/* The rows of a table that a plan's comparisons leave, found with as little reading as may be.
 *
 * Comparisons of times narrow the range that the store's index is asked for, those of a length let
 * it pass over blocks, and those of a thread choose the tracks. Those of a name are settled once
 * per site. SQLite still checks every condition on the rows that it gets, so these may let too much
 * through but never too little. */
#ifndef LAPSE_QUERY_SQL_SELECTION_H
#define LAPSE_QUERY_SQL_SELECTION_H

#include "query/sql/plan.h"
#include "query/sql/query.h"

typedef struct lp_sql_context {
    lapse_trace *trace;
    lp_query_cancelled *cancelled; /* may be null */
    void *cancel_context;
    bool may_collate; /* the statement has the word COLLATE */
} lp_sql_context;

bool lp_sql_is_cancelled(const lp_sql_context *context);

typedef struct lp_integer_range {
    const lp_column *column;
    int64_t low, high;
} lp_integer_range;

/* Set the context, and the table and context of the rows; zero the rest. */
typedef struct lp_selection {
    const lp_sql_context *context;
    lp_rows rows; /* `failed` says that memory ran out or the query was cancelled */
    bool is_open, is_empty;
    uint64_t rows_read;
    lp_integer_range ranges[LP_MAX_COMPARISONS + 1]; /* one more for lp_selection_narrow */
    size_t range_count;

    /* A join selects again and again, mostly by the same thread and name, so these are kept. */
    const lp_column *track_column, *name_column;
    lp_buffer track_key, name;
    bool *tracks;
    uint8_t *matches; /* whether each id has the name */
    bool by_track, by_name;
    lp_site_choice named_sites;
} lp_selection;

/* Ends any pass, and takes the comparisons that `steps` starts with. False if memory runs out. */
bool lp_selection_choose(lp_selection *self, const char *steps, int count, sqlite3_value **values);
/* Before a pass: adds a comparison of integers. */
void lp_selection_narrow(lp_selection *self, lp_integer_range range);
/* Starts a pass, or starts it again. */
void lp_selection_start(lp_selection *self);
/* Null at the end, or with `rows.failed`. The row is valid until the next call. */
const void *lp_selection_next(lp_selection *self);
void lp_selection_free(lp_selection *self);

#endif
