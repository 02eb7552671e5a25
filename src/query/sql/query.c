#include "query/sql/query.h"

#include "common/error.h"
#include "query/sql/virtual_table.h"
#include "query/table.h"
#include "store/budget.h"
#include "text/text.h"

#include <stdlib.h>

enum {
    INSTRUCTIONS_PER_CHECK = 20000,
    MAX_VALUE_BYTES = 64 << 20
};

struct lp_query {
    lp_sql_context context;
    sqlite3 *connection;
    sqlite3_stmt *statement;
    bool refused;
    unsigned topics;
};

static unsigned topics_of(const char *table_name, const char *column_name) {
    const lp_table *table = lp_table_named(table_name);
    const lp_column *column = table ? lp_column_named(table->columns, column_name) : NULL;
    return (table ? table->topics : 0) | (column ? column->topics : 0);
}

static int authorise(void *context, int action, const char *first, const char *second,
                     const char *database, const char *trigger) {
    (void)database, (void)trigger;
    bool allowed = action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE;
    if (action == SQLITE_FUNCTION)
        allowed = sqlite3_stricmp(second, "load_extension") != 0 &&
                  sqlite3_stricmp(second, "fts3_tokenizer") != 0;
    else if (action == SQLITE_PRAGMA)
        allowed = sqlite3_stricmp(first, "table_info") == 0;
    else if (action == SQLITE_UPDATE) /* SQLite asks this when it first meets a virtual table */
        allowed = strcmp(first, "sqlite_master") == 0;
    else if (action == SQLITE_READ)
        ((lp_query *)context)->topics |= topics_of(first, second);
    ((lp_query *)context)->refused |= !allowed;
    return allowed ? SQLITE_OK : SQLITE_DENY;
}

static int check_cancelled(void *context) {
    return lp_sql_is_cancelled(context);
}

static int connect(lp_query *query) {
    int status = sqlite3_open_v2(":memory:", &query->connection,
                                 SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, NULL);
    if (status != SQLITE_OK)
        return status;
    sqlite3_limit(query->connection, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_limit(query->connection, SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES);
    sqlite3_db_config(query->connection, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_set_authorizer(query->connection, authorise, query);
    sqlite3_progress_handler(query->connection, INSTRUCTIONS_PER_CHECK, check_cancelled,
                             &query->context);
    return lp_sql_add_tables(query->connection, &query->context);
}

static void explain_failure(const lp_query *query, lapse_error *error) {
    const char *message = sqlite3_errmsg(query->connection);
    if (sqlite3_errcode(query->connection) == SQLITE_NOMEM && lp_budget_refusal())
        message = lp_budget_refusal();
    lp_buffer text = {0};
    lp_put_format(&text, "%.500s", message);
    if (strstr(message, "no such table") == message)
        for (size_t i = 0; lp_table_at(i); i++)
            lp_put_format(&text, i ? ", %s" : "; the tables are %s", lp_table_at(i)->name);
    else if (strstr(message, "no such column") == message)
        lp_put_chars(&text, "; SELECT * FROM schema lists the columns");
    lp_set_error(error, "%s", text.failed ? message : lp_buffer_chars(&text));
    lp_buffer_free(&text);
}

/* Whether anything but blanks, comments and semicolons is left. */
static bool has_statement(lp_query *query, const char *sql) {
    sqlite3_stmt *statement = NULL;
    int status = sqlite3_prepare_v2(query->connection, sql, -1, &statement, NULL);
    sqlite3_finalize(statement);
    return status != SQLITE_OK || statement;
}

static bool prepare(lp_query *query, const char *sql, lapse_error *error) {
    const char *rest = "";
    int status = connect(query);
    if (status == SQLITE_OK)
        status = sqlite3_prepare_v2(query->connection, sql, -1, &query->statement, &rest);
    if (query->refused || (query->statement && !sqlite3_stmt_readonly(query->statement)))
        lp_set_error(error, "a query may only read the trace; use SELECT");
    else if (status != SQLITE_OK)
        explain_failure(query, error);
    else if (!query->statement)
        lp_set_error(error, "the query is empty");
    else if (has_statement(query, rest))
        lp_set_error(error, "a query is one statement, and more follows the semicolon");
    else
        return true;
    return false;
}

lp_query *lp_query_open(lapse_trace *trace, const char *sql, lp_query_cancelled *cancelled,
                        void *context, lapse_error *error) {
    lp_query *query = calloc(1, sizeof *query);
    if (!query) {
        lp_set_error(error, "out of memory");
        return NULL;
    }
    query->context =
        (lp_sql_context){trace, cancelled, context, strcasestr(sql, "collate") != NULL};
    if (prepare(query, sql, error))
        return query;
    lp_query_close(query);
    return NULL;
}

void lp_query_close(lp_query *query) {
    if (!query)
        return;
    sqlite3_finalize(query->statement);
    sqlite3_close(query->connection);
    free(query);
}

void lp_query_bind(lp_query *query, const char *name, int64_t value) {
    int index = sqlite3_bind_parameter_index(query->statement, name);
    if (index)
        sqlite3_bind_int64(query->statement, index, value);
}

unsigned lp_query_topics(const lp_query *query) {
    return query->topics;
}

int lp_query_column_count(const lp_query *query) {
    return sqlite3_column_count(query->statement);
}

const char *lp_query_column_name(const lp_query *query, int column) {
    const char *name = sqlite3_column_name(query->statement, column);
    return name ? name : "";
}

lp_query_status lp_query_next(lp_query *query, lapse_error *error) {
    switch (sqlite3_step(query->statement)) {
    case SQLITE_ROW:
        return LP_QUERY_ROW;
    case SQLITE_DONE:
        return LP_QUERY_DONE;
    case SQLITE_INTERRUPT:
        return LP_QUERY_CANCELLED;
    default:
        explain_failure(query, error);
        return LP_QUERY_FAILED;
    }
}

lp_cell lp_query_column(lp_query *query, int column) {
    int type = sqlite3_column_type(query->statement, column);
    if (type == SQLITE_NULL)
        return LP_NULL_CELL;
    if (type == SQLITE_INTEGER)
        return lp_int_cell(sqlite3_column_int64(query->statement, column));
    if (type == SQLITE_FLOAT)
        return lp_real_cell(sqlite3_column_double(query->statement, column));
    const char *bytes = sqlite3_column_blob(query->statement, column);
    return lp_text_cell(
        (lapse_text){bytes ? bytes : "", (size_t)sqlite3_column_bytes(query->statement, column)});
}
