#include "query/sql/virtual_table.h"

#include "base/map.h"
#include "format/block.h"
#include "query/names.h"
#include "query/progress.h"
#include "query/sql/cells.h"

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
    USUAL_STACK_DEPTH = 16,
    UNSEEN = 0,
    MATCHES = 1,
    DIFFERS = 2
};

typedef struct table {
    sqlite3_vtab base;
    const lp_sql_table *shape;
    const lp_sql_context *context;
} table;

typedef struct cursor {
    sqlite3_vtab_cursor base;
    const lp_sql_table *shape;
    const lp_sql_context *context;
    lp_sql_rows *rows;
    const lp_sql_row *row;
    uint64_t rows_read;
    lp_buffer scratch;
    lp_run_meter *meter;

    /* A join filters again and again, mostly by the same thread and name, so these are kept. */
    const lp_sql_column *track_column, *name_column;
    lp_buffer track_key, name;
    bool *tracks;
    uint8_t *verdicts; /* on the name, by subject */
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
    const lp_sql_table *shape = lp_sql_tables;
    while (sqlite3_stricmp(shape->name, words[0]) != 0)
        shape++;
    lp_buffer declaration = {0};
    for (const lp_sql_column *column = shape->columns; column->name; column++)
        lp_put_format(&declaration, "%s\"%s\" %s", declaration.size ? ", " : "CREATE TABLE t(",
                      column->name, column->type);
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

/* Zones and holds are found by overlap, events by their end and allocations by their start. So a
 * bound on another time carries over only in one direction. */
static char step_for_time(lp_sql_source source, lp_sql_field field, int relation) {
    bool lower = relation == SQLITE_INDEX_CONSTRAINT_GT || relation == SQLITE_INDEX_CONSTRAINT_GE;
    bool upper = relation == SQLITE_INDEX_CONSTRAINT_LT || relation == SQLITE_INDEX_CONSTRAINT_LE;
    if (relation == SQLITE_INDEX_CONSTRAINT_EQ)
        lower = upper = true;
    upper &= !(source == LP_SQL_EVENTS && field == LP_SQL_START);
    lower &= field != LP_SQL_FREED;
    return lower && upper ? EXACTLY : lower ? AT_LEAST : upper ? AT_MOST : 0;
}

static char step_for(const lp_sql_table *shape, sqlite3_index_info *plan, int index) {
    const struct sqlite3_index_constraint *condition = &plan->aConstraint[index];
    if (!condition->usable || condition->iColumn < 0)
        return 0;
    lp_sql_field field = shape->columns[condition->iColumn].field;
    bool is_equality = condition->op == SQLITE_INDEX_CONSTRAINT_EQ &&
                       sqlite3_stricmp(sqlite3_vtab_collation(plan, index), "BINARY") == 0;
    if (shape->source == LP_SQL_STACKS)
        return field == LP_SQL_STACK_ID && is_equality ? EXACTLY : 0;
    if (shape->source > LP_SQL_ALLOCATIONS)
        return shape->source == LP_SQL_DEFINITIONS && field == LP_SQL_SUBJECT_ID && is_equality
                   ? EXACTLY
                   : 0;
    switch (field) {
    case LP_SQL_START:
    case LP_SQL_END:
    case LP_SQL_OBTAINED:
    case LP_SQL_FREED:
    case LP_SQL_SWITCH_IN:
        return step_for_time(shape->source, field, condition->op);
    case LP_SQL_THREAD:
    case LP_SQL_THREAD_ID:
    case LP_SQL_PROCESS_ID:
        return is_equality ? ON_TRACK : 0;
    case LP_SQL_NAME:
    case LP_SQL_SUBJECT_NAME:
        return is_equality ? NAMED : 0;
    default:
        return 0;
    }
}

static double rows_in(const table *of) {
    const lapse_trace *trace = of->context->trace;
    double rows = 1;
    if (of->shape->source == LP_SQL_ZONES)
        return rows + (double)lapse_trace_count_zones(trace, 0);
    if (of->shape->source == LP_SQL_HOLDS || of->shape->source == LP_SQL_ALLOCATIONS)
        return rows + (double)lapse_trace_count_events(trace, 0,
                                                       of->shape->source == LP_SQL_HOLDS
                                                           ? LAPSE_EVENT_LOCK_OBTAIN
                                                           : LAPSE_EVENT_ALLOCATE);
    if (of->shape->source == LP_SQL_SAMPLES || of->shape->source == LP_SQL_SWITCHES)
        return rows + (double)lapse_trace_count_events(trace, 0,
                                                       of->shape->source == LP_SQL_SAMPLES
                                                           ? LAPSE_EVENT_SAMPLE
                                                           : LAPSE_EVENT_SWITCH_OUT);
    if (of->shape->source == LP_SQL_STACKS)
        return rows + USUAL_STACK_DEPTH * (double)lapse_trace_get_info(trace)->last_stack;
    if (of->shape->source != LP_SQL_EVENTS)
        return rows + lapse_trace_get_info(trace)->last_id;
    for (unsigned type = of->shape->first; type <= of->shape->last; type++)
        rows += (double)lapse_trace_count_events(trace, 0, (lapse_event_type)type);
    return rows;
}

static int choose_plan(sqlite3_vtab *base, sqlite3_index_info *plan) {
    const lp_sql_table *shape = ((table *)base)->shape;
    char steps[2 * MAX_STEPS + 1] = {0};
    double read = rows_in((table *)base), rows = read;
    /* Holds and switches are replayed from the start, and allocations up to their frees. */
    bool seeks = shape->source != LP_SQL_HOLDS && shape->source != LP_SQL_ALLOCATIONS &&
                 shape->source != LP_SQL_SWITCHES;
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
        read *= seeks && step != NAMED ? share : 1;
    }
    plan->idxStr = sqlite3_mprintf("%s", steps);
    plan->needToFreeIdxStr = 1;
    plan->estimatedRows = (sqlite3_int64)rows + 1;
    /* The constant is what it takes to open a cursor and unpack a block. */
    plan->estimatedCost =
        read + rows +
        (shape->source == LP_SQL_DEFINITIONS || shape->source == LP_SQL_STACKS ? 1 : 1000);
    plan->orderByConsumed = shape->source == LP_SQL_EVENTS && plan->nOrderBy == 1 &&
                            !plan->aOrderBy[0].desc && plan->aOrderBy[0].iColumn >= 0 &&
                            shape->columns[plan->aOrderBy[0].iColumn].field == LP_SQL_END;
    return plan->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **result) {
    cursor *made = malloc(sizeof *made);
    if (!made)
        return SQLITE_NOMEM;
    *made = (cursor){.shape = ((table *)base)->shape, .context = ((table *)base)->context};
    made->meter = lp_run_meter_create(made->context->trace, INT64_MIN, INT64_MAX);
    if (!made->meter) {
        free(made);
        return SQLITE_NOMEM;
    }
    *result = &made->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base) {
    cursor *self = (cursor *)base;
    lp_sql_rows_close(self->rows);
    lp_run_meter_destroy(self->meter);
    lp_buffer_free(&self->scratch);
    lp_buffer_free(&self->track_key);
    lp_buffer_free(&self->name);
    free(self->tracks);
    free(self->verdicts);
    free(self);
    return SQLITE_OK;
}

static bool is_named(cursor *self, const lp_sql_row *row) {
    lp_query_value name = lp_sql_cell(self->context->trace, row, self->name_column, &self->scratch);
    return lp_text_compare(name.text, lp_buffer_text(&self->name)) == 0;
}

static bool has_wanted_name(cursor *self, const lp_sql_row *row) {
    if (row->run_time_name.size)
        return is_named(self, row);
    uint8_t *verdict = &self->verdicts[row->subject];
    if (*verdict == UNSEEN)
        *verdict = is_named(self, row) ? MATCHES : DIFFERS;
    return *verdict == MATCHES;
}

static bool is_wanted(cursor *self, const lp_sql_row *row) {
    return (!self->by_track || self->tracks[row->track]) &&
           (!self->by_name || has_wanted_name(self, row));
}

static bool is_named_site(const void *context, lapse_id site) {
    return has_wanted_name((cursor *)context, &(lp_sql_row){.subject = site});
}

static int next_row(sqlite3_vtab_cursor *base) {
    cursor *self = (cursor *)base;
    self->row = NULL;
    if (!self->rows)
        return SQLITE_OK;
    while ((self->row = lp_sql_rows_next(self->rows))) {
        if (++self->rows_read % ROWS_PER_CHECK == 0 && lp_sql_is_cancelled(self->context))
            return SQLITE_INTERRUPT;
        if (is_wanted(self, self->row))
            return SQLITE_OK;
    }
    bool whole = lp_sql_rows_close(self->rows);
    self->rows = NULL;
    return whole ? SQLITE_OK : lp_sql_is_cancelled(self->context) ? SQLITE_INTERRUPT : SQLITE_NOMEM;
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

static bool choose_tracks(cursor *self, const lp_sql_column *column, sqlite3_value *value) {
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
        lp_query_value cell =
            lp_sql_cell(trace, &(lp_sql_row){.track = id}, column, &self->scratch);
        self->tracks[id] = cell.type == LP_QUERY_INTEGER
                               ? cell.integer == number
                               : cell.type == LP_QUERY_TEXT &&
                                     !lp_text_compare(cell.text, lp_buffer_text(&self->track_key));
    }
    return !self->track_key.failed;
}

static bool choose_name(cursor *self, const lp_sql_column *column, sqlite3_value *value) {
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
    lp_sql_rows_close(self->rows);
    self->rows = NULL;
    self->by_track = self->by_name = false;
    lp_filter filter = LP_FILTER_ALL;
    bool ready = true;
    for (int i = 0; i < count; i++) {
        char step = steps[2 * i];
        const lp_sql_column *column = &self->shape->columns[steps[2 * i + 1] - 'A'];
        int type = sqlite3_value_type(values[i]);
        bool fits = type == (strcmp(column->type, "TEXT") == 0 ? SQLITE_TEXT : SQLITE_INTEGER);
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
    self->named_sites = (lp_site_choice){is_named_site, self, .or_named = true};
    const lp_site_choice *sites = self->by_name ? &self->named_sites : NULL;
    self->rows =
        ready ? lp_sql_rows_open(self->context->trace, self->shape, &filter, sites, self->meter)
              : NULL;
    if (!self->rows)
        return lp_sql_is_cancelled(self->context) ? SQLITE_INTERRUPT : SQLITE_NOMEM;
    return next_row(base);
}

static int is_at_end(sqlite3_vtab_cursor *base) {
    return !((cursor *)base)->row;
}

static int read_column(sqlite3_vtab_cursor *base, sqlite3_context *result, int column) {
    cursor *self = (cursor *)base;
    lp_query_value cell =
        lp_sql_cell(self->context->trace, self->row, &self->shape->columns[column], &self->scratch);
    if (cell.type == LP_QUERY_INTEGER)
        sqlite3_result_int64(result, cell.integer);
    else if (cell.type == LP_QUERY_REAL)
        sqlite3_result_double(result, cell.real);
    else if (cell.type == LP_QUERY_TEXT)
        sqlite3_result_text(result, cell.text.bytes, (int)cell.text.size, SQLITE_TRANSIENT);
    if (self->scratch.failed)
        return lp_sql_is_cancelled(self->context) ? SQLITE_INTERRUPT : SQLITE_NOMEM;
    return SQLITE_OK;
}

/* For `a OR b` SQLite may scan once for each, and drop from the second scan the rowids that the
 * first gave. So a row must have one rowid under any filter, and rows that are alike may share. */
static int read_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
    cursor *self = (cursor *)base;
    uint64_t hash = 0;
    for (const lp_sql_column *column = self->shape->columns; column->name; column++) {
        /* These follow from the other columns, and cost much. */
        if (column->field == LP_SQL_STACK || column->field == LP_SQL_SAMPLE_ZONE ||
            column->field >= LP_SQL_RUNNING)
            continue;
        lp_query_value cell = lp_sql_cell(self->context->trace, self->row, column, &self->scratch);
        hash = lp_hash_number(hash + cell.type, (uint64_t)cell.integer);
        hash = lp_hash_bytes(hash, &cell.real, sizeof cell.real);
        hash = lp_hash_bytes(hash, cell.text.bytes, cell.text.size);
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
    for (const lp_sql_table *shape = lp_sql_tables; shape->name && status == SQLITE_OK; shape++)
        status = sqlite3_create_module(connection, shape->name, &module, context);
    return status;
}
