#include "query/sql/virtual_table.h"

#include "base/heap.h"
#include "base/map.h"
#include "query/sql/row_sorter.h"

#include <stdlib.h>

typedef struct table {
    sqlite3_vtab base;
    const lp_table *shape;
    const lp_sql_context *context;
} table;

typedef struct cursor {
    sqlite3_vtab_cursor base;
    lp_selection selection;
    const char *steps; /* the plan's, after its comparisons */
    bool has_row;
    const void *row;       /* if they are not sorted */
    lp_row_sorter *sorter; /* if they are */
    /* If `is_ranking`, the sorter has every row whose first key is at least this, and only some of
     * the others. */
    int64_t least_ranked;
    bool is_ranking;
} cursor;

static int connect_table(sqlite3 *connection, void *context, int count, const char *const *words,
                         sqlite3_vtab **result, char **error) {
    (void)count, (void)error;
    const lp_table *shape = lp_table_named(words[0]);
    lp_buffer declaration = {0};
    for (const lp_column *column = shape->columns; column->name; column++)
        lp_put_format(&declaration, "%s\"%s\" %s", declaration.size ? ", " : "CREATE TABLE t(",
                      column->name, lp_column_type_name(column));
    lp_put_chars(&declaration, ")");
    int status = sqlite3_declare_vtab(connection, lp_buffer_chars(&declaration));
    lp_buffer_free(&declaration);
    table *made = status == SQLITE_OK ? malloc(sizeof *made) : NULL;
    if (!made)
        return status == SQLITE_OK ? SQLITE_NOMEM : status;
    *made = (table){.shape = shape, .context = context};
    *result = &made->base;
    return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *base) {
    free(base);
    return SQLITE_OK;
}

static int choose_plan(sqlite3_vtab *base, sqlite3_index_info *plan) {
    const table *of = (table *)base;
    return lp_sql_plan(of->shape, of->context->trace, of->context->may_collate, plan);
}

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **result) {
    const table *of = (table *)base;
    cursor *made = calloc(1, sizeof *made + of->shape->data_size);
    if (!made)
        return SQLITE_NOMEM;
    made->selection.context = of->context;
    made->selection.rows = (lp_rows){of->shape, .context = {of->context->trace, .data = made + 1}};
    *result = &made->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base) {
    cursor *self = (cursor *)base;
    lp_row_sorter_destroy(self->sorter);
    lp_selection_free(&self->selection);
    free(self);
    return SQLITE_OK;
}

static int failure(const cursor *self) {
    return lp_sql_is_cancelled(self->selection.context) ? SQLITE_INTERRUPT : SQLITE_NOMEM;
}

static const lp_column *first_key(const cursor *self) {
    return &self->selection.rows.table->columns[lp_column_of_step(self->steps)];
}

static bool is_less(const void *a, const void *b) {
    return *(const int64_t *)a < *(const int64_t *)b;
}

/* Adds the rows that may be among the `wanted` longest. The more of those it has seen, the more
 * blocks the table can pass over. */
static bool add_longest_rows(cursor *self, size_t wanted) {
    lp_rows *rows = &self->selection.rows;
    int64_t *longest = malloc(wanted * sizeof *longest);
    size_t count = 0;
    bool added = longest;
    self->least_ranked = INT64_MIN;
    for (const void *row; added && (row = lp_selection_next(&self->selection));) {
        int64_t length = lp_column_cell(first_key(self), row, &rows->context).integer;
        if (length < self->least_ranked)
            continue;
        added = lp_row_sorter_add(self->sorter, row);
        if (count < wanted)
            lp_heap_push(longest, count++, &length, sizeof length, is_less);
        else
            lp_heap_replace_first(longest, count, &length, sizeof length, is_less);
        if (count == wanted)
            self->least_ranked = longest[0];
        rows->shortest = LP_MAX(rows->shortest, self->least_ranked);
    }
    free(longest);
    return added;
}

static bool add_all_rows(cursor *self) {
    bool added = true;
    for (const void *row; added && (row = lp_selection_next(&self->selection));)
        added = lp_row_sorter_add(self->sorter, row);
    return added;
}

/* `ranked` is the plan's number. */
static bool start_pass(cursor *self, size_t ranked) {
    lp_rows *rows = &self->selection.rows;
    lp_selection_start(&self->selection);
    lp_row_sorter_destroy(self->sorter);
    self->sorter = NULL;
    self->is_ranking = ranked > 0;
    if (self->selection.is_empty || (*self->steps != LP_ASCENDING && *self->steps != LP_DESCENDING))
        return true;
    self->sorter = lp_row_sorter_create(rows->table->columns, self->steps, &rows->context);
    return self->sorter && (ranked ? add_longest_rows(self, ranked) : add_all_rows(self)) &&
           !rows->failed && lp_row_sorter_finish(self->sorter);
}

static inline lp_cell cell_of(cursor *self, int column) {
    lp_rows *rows = &self->selection.rows;
    return self->sorter ? lp_row_sorter_cell(self->sorter, column)
                        : lp_column_cell(&rows->table->columns[column], self->row, &rows->context);
}

static bool is_past_ranking(cursor *self) {
    return self->is_ranking && self->least_ranked > INT64_MIN &&
           (!self->has_row ||
            cell_of(self, lp_column_of_step(self->steps)).integer < self->least_ranked);
}

static int next_row(sqlite3_vtab_cursor *base) {
    cursor *self = (cursor *)base;
    if (!self->sorter) {
        self->has_row = (self->row = lp_selection_next(&self->selection)) != NULL;
        return self->selection.rows.failed ? failure(self) : SQLITE_OK;
    }
    if (!lp_row_sorter_next(self->sorter, &self->has_row))
        return failure(self);
    if (!is_past_ranking(self))
        return SQLITE_OK;
    lp_selection_narrow(&self->selection,
                        (lp_integer_range){first_key(self), INT64_MIN, self->least_ranked - 1});
    return start_pass(self, 0) ? next_row(base) : failure(self);
}

static int filter_rows(sqlite3_vtab_cursor *base, int ranked, const char *steps, int count,
                       sqlite3_value **values) {
    cursor *self = (cursor *)base;
    self->steps = steps + 2 * count;
    return lp_selection_choose(&self->selection, steps, count, values) &&
                   start_pass(self, (size_t)ranked)
               ? next_row(base)
               : failure(self);
}

static int is_at_end(sqlite3_vtab_cursor *base) {
    return !((cursor *)base)->has_row;
}

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int column) {
    cursor *self = (cursor *)base;
    lp_cell cell = cell_of(self, column);
    if (cell.type == LP_CELL_INTEGER)
        sqlite3_result_int64(result, cell.integer);
    else if (cell.type == LP_CELL_REAL)
        sqlite3_result_double(result, cell.real);
    else if (cell.type == LP_CELL_TEXT)
        sqlite3_result_text(result, cell.text.bytes, (int)cell.text.size, SQLITE_TRANSIENT);
    return self->selection.rows.context.scratch.failed ? failure(self) : SQLITE_OK;
}

/* For `a OR b` SQLite may scan once for each, and drop from the second scan the rowids that the
 * first gave. So a row must have one rowid under any filter, and rows may share one if they are
 * alike in all that the statement reads. */
static int read_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
    cursor *self = (cursor *)base;
    uint64_t hash = 0;
    for (const char *step = self->steps; *step; step += 2) {
        if (*step != LP_READ)
            continue;
        lp_cell cell = cell_of(self, lp_column_of_step(step));
        hash =
            lp_hash_number(hash + cell.type, cell.type == LP_CELL_TEXT
                                                 ? lp_hash_bytes(0, cell.text.bytes, cell.text.size)
                                             : cell.type ? (uint64_t)cell.integer
                                                         : 0);
    }
    *rowid = (sqlite3_int64)hash;
    return SQLITE_OK;
}

int lp_sql_add_tables(sqlite3 *connection, lp_sql_context *context) {
    /* With no xCreate a module is a table by itself, and with no xUpdate it cannot be written. */
    static const sqlite3_module module = {.xConnect = connect_table,
                                          .xBestIndex = choose_plan,
                                          .xDisconnect = disconnect_table,
                                          .xOpen = open_cursor,
                                          .xClose = close_cursor,
                                          .xFilter = filter_rows,
                                          .xNext = next_row,
                                          .xEof = is_at_end,
                                          .xColumn = read_column,
                                          .xRowid = read_rowid};
    int status = SQLITE_OK;
    for (size_t i = 0; lp_table_at(i) && status == SQLITE_OK; i++)
        status = sqlite3_create_module(connection, lp_table_at(i)->name, &module, context);
    return status;
}
