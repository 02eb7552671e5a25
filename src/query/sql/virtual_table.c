#include "query/sql/virtual_table.h"

#include "base/map.h"
#include "format/block.h"
#include "query/names.h"
#include "query/progress.h"
#include "query/table.h"

#include <stdlib.h>

/* A plan is a string with two characters for each value that SQLite is to pass: what to do with it,
 * and 'A' plus its column. */
enum {
    AT_LEAST = '>',
    AT_MOST = '<',
    EXACTLY = '=',
    ON_TRACK = 't',
    NAMED = 'n',
    MAX_STEPS = 16
};

enum {
    ROWS_PER_CHECK = 1 << 14,
    UNSEEN = 0,
    MATCHES = 1,
    DIFFERS = 2
};

typedef struct table {
    sqlite3_vtab base;
    const lp_table *shape;
    const lp_sql_context *context;
} table;

typedef struct cursor {
    sqlite3_vtab_cursor base;
    const lp_sql_context *context;
    lp_rows rows;
    bool is_open;
    const void *row;
    uint64_t rows_read;

    /* A join filters again and again, mostly by the same thread and name, so these are kept. */
    const lp_column *track_column, *name_column;
    lp_buffer track_key, name;
    bool *tracks;
    uint8_t *verdicts; /* on the name, by id */
    bool by_track, by_name;
    lp_site_choice named_sites;
} cursor;

bool lp_sql_is_cancelled(const lp_sql_context *context) {
    return lp_progress_is_cancelled() ||
           (context->cancelled && context->cancelled(context->cancel_context));
}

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

static char step_for(const lp_table *shape, sqlite3_index_info *plan, int index) {
    const struct sqlite3_index_constraint *condition = &plan->aConstraint[index];
    if (!condition->usable || condition->iColumn < 0)
        return 0;
    unsigned flags = shape->columns[condition->iColumn].flags, relation = condition->op;
    bool equal = relation == SQLITE_INDEX_CONSTRAINT_EQ;
    if (flags & (LP_CHOOSES_TRACK | LP_CHOOSES_NAME)) {
        if (!equal || sqlite3_stricmp(sqlite3_vtab_collation(plan, index), "BINARY") != 0)
            return 0;
        return flags & LP_CHOOSES_TRACK ? ON_TRACK : NAMED;
    }
    bool lower = (flags & LP_BOUNDS_FROM) && (equal || relation == SQLITE_INDEX_CONSTRAINT_GT ||
                                              relation == SQLITE_INDEX_CONSTRAINT_GE);
    bool upper = (flags & LP_BOUNDS_TO) && (equal || relation == SQLITE_INDEX_CONSTRAINT_LT ||
                                            relation == SQLITE_INDEX_CONSTRAINT_LE);
    return lower && upper ? EXACTLY : lower ? AT_LEAST : upper ? AT_MOST : 0;
}

static double rows_in(const lp_table *shape, const lapse_trace *trace) {
    double rows = shape->count ? (double)shape->count(trace) : 0;
    for (unsigned type = shape->first; !shape->count && type <= shape->last; type++)
        rows += (double)lapse_trace_count_events(trace, 0, (lapse_event_type)type);
    return rows + 1;
}

static int choose_plan(sqlite3_vtab *base, sqlite3_index_info *plan) {
    const lp_table *shape = ((table *)base)->shape;
    char steps[2 * MAX_STEPS + 1] = {0};
    double read = rows_in(shape, ((table *)base)->context->trace), rows = read;
    int count = 0;
    for (int i = 0; i < plan->nConstraint && count < MAX_STEPS; i++) {
        char step = step_for(shape, plan, i);
        if (!step)
            continue;
        steps[2 * count] = step;
        steps[2 * count + 1] = (char)('A' + plan->aConstraint[i].iColumn);
        plan->aConstraintUsage[i].argvIndex = ++count;
        double share = step == EXACTLY ? 1e-4 : step == ON_TRACK ? 0.25 : 0.05;
        rows *= share;
        read *= shape->replays || step == NAMED ? 1 : share;
    }
    plan->idxStr = sqlite3_mprintf("%s", steps);
    plan->needToFreeIdxStr = 1;
    plan->estimatedRows = (sqlite3_int64)rows + 1;
    /* The constant is what it takes to open a cursor and unpack a block. */
    plan->estimatedCost = read + rows + (shape->is_in_memory ? 1 : 1000);
    plan->orderByConsumed = plan->nOrderBy == 1 && !plan->aOrderBy[0].desc &&
                            plan->aOrderBy[0].iColumn >= 0 &&
                            (shape->columns[plan->aOrderBy[0].iColumn].flags & LP_IN_ORDER);
    return plan->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **result) {
    const table *of = (table *)base;
    cursor *made = calloc(1, sizeof *made + of->shape->data_size);
    if (!made)
        return SQLITE_NOMEM;
    made->context = of->context;
    made->rows = (lp_rows){of->shape, .context = {of->context->trace, .data = made + 1}};
    *result = &made->base;
    return SQLITE_OK;
}

static void end_pass(cursor *self) {
    if (self->is_open && self->rows.table->close)
        self->rows.table->close(&self->rows);
    self->is_open = false;
}

static int failure(const cursor *self) {
    return lp_sql_is_cancelled(self->context) ? SQLITE_INTERRUPT : SQLITE_NOMEM;
}

static int close_cursor(sqlite3_vtab_cursor *base) {
    cursor *self = (cursor *)base;
    end_pass(self);
    if (self->rows.table->release)
        self->rows.table->release(self->rows.context.data);
    lp_buffer_free(&self->rows.context.scratch);
    lp_buffer_free(&self->track_key);
    lp_buffer_free(&self->name);
    free(self->tracks);
    free(self->verdicts);
    free(self);
    return SQLITE_OK;
}

static bool is_named(cursor *self, lp_cell value) {
    lp_cell name = lp_column_show(self->name_column, value, &self->rows.context);
    return name.type == LP_CELL_TEXT &&
           lp_text_compare(name.text, lp_buffer_text(&self->name)) == 0;
}

static bool is_named_id(const void *context, lapse_id id) {
    cursor *self = (cursor *)context;
    if (self->verdicts[id] == UNSEEN)
        self->verdicts[id] = is_named(self, lp_int_cell(id)) ? MATCHES : DIFFERS;
    return self->verdicts[id] == MATCHES;
}

static bool is_wanted(cursor *self, const void *row) {
    lp_cell_context *context = &self->rows.context;
    if (self->by_track && !self->tracks[lp_column_value(self->track_column, row, context).integer])
        return false;
    if (!self->by_name)
        return true;
    lp_cell name = lp_column_value(self->name_column, row, context);
    return name.type == LP_CELL_TEXT ? is_named(self, name)
                                     : is_named_id(self, (lapse_id)name.integer);
}

static int next_row(sqlite3_vtab_cursor *base) {
    cursor *self = (cursor *)base;
    self->row = NULL;
    while (self->is_open && !self->rows.failed &&
           (self->row = self->rows.table->next(&self->rows))) {
        if (++self->rows_read % ROWS_PER_CHECK == 0 && lp_sql_is_cancelled(self->context))
            return SQLITE_INTERRUPT;
        if (is_wanted(self, self->row))
            return SQLITE_OK;
    }
    end_pass(self);
    return self->rows.failed || lp_progress_is_cancelled() ? failure(self) : SQLITE_OK;
}

/* Stores the value's text; false if that is what was there already. */
static bool replace_key(lp_buffer *key, sqlite3_value *value) {
    lapse_text text = {(const char *)sqlite3_value_text(value), 0};
    text.size = text.bytes ? (size_t)sqlite3_value_bytes(value) : 0;
    if (key->bytes && lp_text_compare(text, lp_buffer_text(key)) == 0)
        return false;
    key->size = 0;
    lp_put_bytes(key, text.bytes, text.size);
    return true;
}

static size_t id_count(const cursor *self) {
    return (size_t)lapse_trace_get_info(self->context->trace)->last_id + 1;
}

static bool choose_tracks(cursor *self, const lp_column *column, sqlite3_value *value) {
    const lapse_trace *trace = self->context->trace;
    int64_t number = sqlite3_value_int64(value);
    self->by_track = true;
    if (!replace_key(&self->track_key, value) && self->track_column == column)
        return true;
    self->track_column = column;
    if (!self->tracks && !(self->tracks = calloc(id_count(self), sizeof *self->tracks)))
        return false;
    for (lapse_id id = 1; id < id_count(self); id++) {
        const lapse_definition *track = lapse_trace_definition(trace, id);
        if (!track || (!lp_is_track(track) && track->kind != LAPSE_DEFINES_PROCESS))
            continue;
        lp_cell cell = lp_column_show(column, lp_int_cell(id), &self->rows.context);
        self->tracks[id] = cell.type == LP_CELL_INTEGER
                               ? cell.integer == number
                               : cell.type == LP_CELL_TEXT &&
                                     !lp_text_compare(cell.text, lp_buffer_text(&self->track_key));
    }
    return !self->track_key.failed;
}

static bool choose_name(cursor *self, const lp_column *column, sqlite3_value *value) {
    self->by_name = true;
    self->name_column = column;
    if (replace_key(&self->name, value)) {
        free(self->verdicts);
        self->verdicts = calloc(id_count(self), sizeof *self->verdicts);
    }
    return self->verdicts && !self->name.failed;
}

static void narrow_range(lp_filter *filter, char step, sqlite3_value *value) {
    /* A real is cut towards zero here. */
    int64_t time = lp_clamp_time(sqlite3_value_int64(value));
    int64_t slack = sqlite3_value_type(value) == SQLITE_FLOAT ? 1 : 0;
    if (step != AT_MOST)
        filter->from = LP_MAX(filter->from, time - slack);
    if (step != AT_LEAST)
        filter->to = LP_MIN(filter->to, time + slack);
}

/* A value of another type than the column's is left to SQLite, which knows how to convert it. */
static int filter_rows(sqlite3_vtab_cursor *base, int unused, const char *steps, int count,
                       sqlite3_value **values) {
    (void)unused;
    cursor *self = (cursor *)base;
    end_pass(self);
    const lp_table *shape = self->rows.table;
    self->by_track = self->by_name = false;
    lp_filter filter = LP_FILTER_ALL;
    bool ready = true;
    for (int i = 0; i < count; i++) {
        char step = steps[2 * i];
        const lp_column *column = &shape->columns[steps[2 * i + 1] - 'A'];
        int type = sqlite3_value_type(values[i]);
        bool fits =
            type == (lp_column_cell_type(column) == LP_CELL_TEXT ? SQLITE_TEXT : SQLITE_INTEGER);
        if (step == ON_TRACK && fits && !self->by_track)
            ready &= choose_tracks(self, column, values[i]);
        else if (step == NAMED && fits && !self->by_name)
            ready &= choose_name(self, column, values[i]);
        else if (step != ON_TRACK && step != NAMED && (fits || type == SQLITE_FLOAT))
            narrow_range(&filter, step, values[i]);
    }
    if (filter.from > filter.to) /* as for what starts before one moment and ends after a later */
        filter.from = filter.to;
    filter.tracks = self->by_track ? self->tracks : NULL;
    self->named_sites = (lp_site_choice){is_named_id, self, .or_named = true};
    if (!ready)
        return failure(self);
    self->rows = (lp_rows){shape, self->rows.context, filter,
                           .sites = self->by_name ? &self->named_sites : NULL};
    self->is_open = true;
    if (shape->open)
        shape->open(&self->rows);
    return next_row(base);
}

static int is_at_end(sqlite3_vtab_cursor *base) {
    return !((cursor *)base)->row;
}

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int column) {
    cursor *self = (cursor *)base;
    lp_cell cell =
        lp_column_cell(&self->rows.table->columns[column], self->row, &self->rows.context);
    if (cell.type == LP_CELL_INTEGER)
        sqlite3_result_int64(result, cell.integer);
    else if (cell.type == LP_CELL_REAL)
        sqlite3_result_double(result, cell.real);
    else if (cell.type == LP_CELL_TEXT)
        sqlite3_result_text(result, cell.text.bytes, (int)cell.text.size, SQLITE_TRANSIENT);
    return self->rows.context.scratch.failed ? failure(self) : SQLITE_OK;
}

/* For `a OR b` SQLite may scan once for each, and drop from the second scan the rowids that the
 * first gave. So a row must have one rowid under any filter, and rows that are alike may share. */
static int read_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
    cursor *self = (cursor *)base;
    uint64_t hash = 0;
    for (const lp_column *column = self->rows.table->columns; column->name; column++) {
        if (column->flags & LP_COSTLY)
            continue;
        lp_cell cell = lp_column_cell(column, self->row, &self->rows.context);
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
