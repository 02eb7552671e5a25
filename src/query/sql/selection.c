#include "query/sql/selection.h"

#include "format/block.h"
#include "query/names.h"
#include "query/progress.h"

#include <stdlib.h>

enum {
    ROWS_PER_CHECK = 1 << 14,
    UNSEEN = 0,
    MATCHES = 1,
    DIFFERS = 2
};

bool lp_sql_is_cancelled(const lp_sql_context *context) {
    return lp_progress_is_cancelled() ||
           (context->cancelled && context->cancelled(context->cancel_context));
}

static void end_pass(lp_selection *self) {
    if (self->is_open && self->rows.table->close)
        self->rows.table->close(&self->rows);
    self->is_open = false;
}

void lp_selection_free(lp_selection *self) {
    end_pass(self);
    if (self->rows.table->release)
        self->rows.table->release(self->rows.context.data);
    lp_buffer_free(&self->rows.context.scratch);
    lp_buffer_free(&self->track_key);
    lp_buffer_free(&self->name);
    free(self->tracks);
    free(self->matches);
}

static bool is_named(lp_selection *self, lp_cell value) {
    lp_cell name = lp_column_show(self->name_column, value, &self->rows.context);
    return name.type == LP_CELL_TEXT &&
           lp_text_compare(name.text, lp_buffer_text(&self->name)) == 0;
}

static bool is_named_id(const void *context, lapse_id id) {
    lp_selection *self = (lp_selection *)context;
    if (self->matches[id] == UNSEEN)
        self->matches[id] = is_named(self, lp_int_cell(id)) ? MATCHES : DIFFERS;
    return self->matches[id] == MATCHES;
}

static bool is_wanted(lp_selection *self, const void *row) {
    lp_cell_context *context = &self->rows.context;
    if (self->by_track && !self->tracks[lp_column_value(self->track_column, row, context).integer])
        return false;
    for (size_t i = 0; i < self->range_count; i++) {
        const lp_integer_range *range = &self->ranges[i];
        lp_cell cell = lp_column_cell(range->column, row, context);
        if (cell.type == LP_CELL_NULL ||
            (cell.type == LP_CELL_INTEGER &&
             (cell.integer < range->low || cell.integer > range->high)))
            return false;
    }
    if (!self->by_name)
        return true;
    lp_cell name = lp_column_value(self->name_column, row, context);
    return name.type == LP_CELL_TEXT ? is_named(self, name)
                                     : is_named_id(self, (lapse_id)name.integer);
}

const void *lp_selection_next(lp_selection *self) {
    for (const void *row;
         self->is_open && !self->rows.failed && (row = self->rows.table->next(&self->rows));) {
        if (++self->rows_read % ROWS_PER_CHECK == 0 && lp_sql_is_cancelled(self->context))
            self->rows.failed = true;
        else if (is_wanted(self, row))
            return row;
    }
    end_pass(self);
    self->rows.failed |= lp_progress_is_cancelled();
    return NULL;
}

/* False if that is what was there already. */
static bool replace_key(lp_buffer *key, lapse_text text) {
    if (key->bytes && lp_text_compare(text, lp_buffer_text(key)) == 0)
        return false;
    key->size = 0;
    lp_put_bytes(key, text.bytes, text.size);
    return true;
}

static size_t id_count(const lp_selection *self) {
    return (size_t)lapse_trace_get_info(self->context->trace)->last_id + 1;
}

static bool choose_tracks(lp_selection *self, const lp_column *column, lp_cell key) {
    const lapse_trace *trace = self->context->trace;
    lapse_text bytes = key.type == LP_CELL_TEXT
                           ? key.text
                           : (lapse_text){(const char *)&key.integer, sizeof key.integer};
    self->by_track = true;
    if (!replace_key(&self->track_key, bytes) && self->track_column == column)
        return true;
    self->track_column = column;
    if (!self->tracks && !(self->tracks = calloc(id_count(self), sizeof *self->tracks)))
        return false;
    for (lapse_id id = 1; id < id_count(self); id++) {
        const lapse_definition *track = lapse_trace_definition(trace, id);
        if (!track || (!lp_is_track(track) && track->kind != LAPSE_DEFINES_PROCESS))
            continue;
        lp_cell cell = lp_column_show(column, lp_int_cell(id), &self->rows.context);
        self->tracks[id] = cell.type == key.type &&
                           (key.type == LP_CELL_TEXT ? lp_text_compare(cell.text, key.text) == 0
                                                     : cell.integer == key.integer);
    }
    return !self->track_key.failed;
}

static bool choose_name(lp_selection *self, const lp_column *column, lapse_text name) {
    self->by_name = true;
    if (replace_key(&self->name, name) || self->name_column != column) {
        free(self->matches);
        self->matches = calloc(id_count(self), sizeof *self->matches);
    }
    self->name_column = column;
    return self->matches && !self->name.failed;
}

/* A value of another type is left to SQLite, which may convert either side. */
static bool take_text(lp_selection *self, const lp_column *column, sqlite3_value *value) {
    if (sqlite3_value_type(value) != SQLITE_TEXT)
        return true;
    lapse_text text = {(const char *)sqlite3_value_text(value), 0};
    text.size = (size_t)sqlite3_value_bytes(value);
    if (!text.bytes)
        return false;
    return column->flags & LP_CHOOSES_TRACK
               ? self->by_track || choose_tracks(self, column, lp_text_cell(text))
               : self->by_name || choose_name(self, column, text);
}

/* The integers for which the comparison holds; at the very ends of their range, one more. In
 * SQLite, text that is no number is greater than any number. */
static lp_integer_range range_of(const lp_column *column, char step, sqlite3_value *value) {
    int type = sqlite3_value_numeric_type(value);
    int64_t whole =
        type == SQLITE_INTEGER || type == SQLITE_FLOAT ? sqlite3_value_int64(value) : INT64_MAX;
    int rest = type == SQLITE_FLOAT ? LP_COMPARE(sqlite3_value_double(value), (double)whole) : 0;
    bool is_exact = whole != INT64_MAX && whole != INT64_MIN;
    lp_integer_range range = {column, INT64_MIN, INT64_MAX};
    if (step != LP_LESS && step != LP_AT_MOST)
        range.low = whole + (is_exact && (step == LP_GREATER ? rest >= 0 : rest > 0));
    if (step != LP_GREATER && step != LP_AT_LEAST)
        range.high = whole - (is_exact && (step == LP_LESS ? rest <= 0 : rest < 0));
    return range;
}

void lp_selection_narrow(lp_selection *self, lp_integer_range range) {
    lp_integer_range *own = self->ranges;
    while (own < self->ranges + self->range_count && own->column != range.column)
        own++;
    if (own == self->ranges + self->range_count)
        self->ranges[self->range_count++] = range;
    own->low = LP_MAX(own->low, range.low);
    own->high = LP_MIN(own->high, range.high);
    self->is_empty |= own->low > own->high;
}

static bool take_number(lp_selection *self, const lp_column *column, char step,
                        sqlite3_value *value) {
    /* Reading text as a number changes it, and the statement may have another use for it. */
    sqlite3_value *own =
        sqlite3_value_type(value) == SQLITE_TEXT ? sqlite3_value_dup(value) : value;
    if (!own)
        return false;
    lp_integer_range range = range_of(column, step, own);
    if (own != value)
        sqlite3_value_free(own);
    if ((column->flags & LP_CHOOSES_TRACK) && range.low == range.high && !self->by_track)
        return choose_tracks(self, column, lp_int_cell(range.low));
    lp_selection_narrow(self, range);
    return true;
}

bool lp_selection_choose(lp_selection *self, const char *steps, int count, sqlite3_value **values) {
    end_pass(self);
    self->by_track = self->by_name = self->is_empty = false;
    self->range_count = 0;
    for (int i = 0; i < count; i++) /* no comparison with NULL holds */
        self->is_empty |= sqlite3_value_type(values[i]) == SQLITE_NULL;
    bool taken = true;
    for (int i = 0; taken && !self->is_empty && i < count; i++, steps += 2) {
        const lp_column *column = &self->rows.table->columns[lp_column_of_step(steps)];
        taken = lp_column_cell_type(column) == LP_CELL_TEXT
                    ? take_text(self, column, values[i])
                    : take_number(self, column, *steps, values[i]);
    }
    return taken;
}

void lp_selection_start(lp_selection *self) {
    end_pass(self);
    lp_rows *rows = &self->rows;
    self->named_sites = (lp_site_choice){is_named_id, self, .or_named = true};
    *rows = (lp_rows){rows->table, rows->context, LP_FILTER_ALL,
                      .sites = self->by_name ? &self->named_sites : NULL};
    lp_filter *filter = &rows->filter;
    filter->tracks = self->by_track ? self->tracks : NULL;
    for (size_t i = 0; i < self->range_count; i++) {
        const lp_integer_range *range = &self->ranges[i];
        if ((range->column->flags & LP_BOUNDS_FROM) && range->low > INT64_MIN)
            filter->from = LP_MAX(filter->from, lp_clamp_time(range->low));
        if ((range->column->flags & LP_BOUNDS_TO) && range->high < INT64_MAX)
            filter->to = LP_MIN(filter->to, lp_clamp_time(range->high));
        if (range->column->flags & LP_WITHIN_LENGTH)
            rows->shortest = LP_MAX(rows->shortest, range->low);
    }
    if (filter->from > filter->to) /* as for what starts before one moment and ends after a later */
        filter->from = filter->to;
    self->is_open = !self->is_empty;
    if (self->is_open && rows->table->open)
        rows->table->open(rows);
}
