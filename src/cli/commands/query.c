#include "cli/table.h"
#include "cli/trace_input.h"

#include "query/sql/query.h"
#include "query/table.h"
#include "text/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool ends_with(const char *text, const char *end) {
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

/* People get readable units for a column named like total_ns, or for sum(duration_ns). */
static lp_column_type type_of(const char *name) {
    static const char *const aggregates[] = {"sum(", "min(", "max(", "avg(", "total("};
    size_t start = 0, size = strlen(name);
    for (size_t i = 0; i < sizeof aggregates / sizeof *aggregates; i++) {
        if (strncasecmp(name, aggregates[i], strlen(aggregates[i])) == 0 && ends_with(name, ")")) {
            start = strlen(aggregates[i]);
            size -= start + 1;
        }
    }
    lapse_text inner = {name + start, size};
    if (size < 3 || memcmp(inner.bytes + size - 3, "_ns", 3) != 0 ||
        strcspn(inner.bytes, " */%()<>=") < size)
        return LP_AS_ANY;
    for (size_t i = 0; lp_table_at(i); i++)
        for (const lp_column *column = lp_table_at(i)->columns; column->type; column++)
            if (lp_text_compare(inner, lp_text_of(column->name)) == 0)
                return column->type;
    return LP_AS_DURATION;
}

static lp_cell cell_of(lp_query *query, int column, lp_column_type type) {
    lp_cell cell = lp_query_column(query, column);
    bool is_time = cell.type == LP_CELL_REAL && type != LP_AS_ANY && fabs(cell.real) < 1e18;
    return is_time ? lp_int_cell((int64_t)cell.real) : cell;
}

/* A JSON object cannot have a key twice, as `SELECT a.name, b.name` would give it. */
static char *unique_name(const lp_query *query, int column) {
    const char *name = lp_query_column_name(query, column);
    int earlier = 0;
    for (int i = 0; i < column; i++)
        earlier += strcmp(lp_query_column_name(query, i), name) == 0;
    char *unique;
    lp_require_memory(
        (earlier ? asprintf(&unique, "%s:%d", name, earlier) : asprintf(&unique, "%s", name)) >= 0);
    return unique;
}

static void write_rows(lp_report *report, lp_query *query) {
    lapse_error error;
    lp_query_status status = lp_query_next(query, &error);
    if (status == LP_QUERY_FAILED)
        lp_fail("SQL: %s", error.text);
    int count = lp_query_column_count(query);
    lp_column *columns = calloc((size_t)count + 1, sizeof *columns);
    lp_cell *row = calloc((size_t)count + 1, sizeof *row);
    lp_require_memory(columns && row);
    for (int i = 0; i < count; i++) {
        const char *name = unique_name(query, i);
        lp_column_type type = lp_report_is_for_people(report) ? type_of(name) : LP_AS_ANY;
        columns[i] = (lp_column){name, type, LP_CELL_AT(i), .title = name};
    }
    lp_table_writer *table = lp_table_begin(report, &(lp_listing){.columns = columns});
    for (; status == LP_QUERY_ROW; status = lp_query_next(query, &error)) {
        for (int i = 0; i < count; i++)
            row[i] = cell_of(query, i, columns[i].type);
        lp_table_row(table, row);
    }
    if (status == LP_QUERY_FAILED)
        lp_fail("SQL: %s", error.text);
    if (!lp_table_end(table))
        lp_report_line(report, LP_STYLE_FAINT, "No rows.");
    for (int i = 0; i < count; i++)
        free((char *)columns[i].name);
    free(columns);
    free(row);
}

static const char *read_standard_input(lp_buffer *sql) {
    char bytes[4096];
    for (size_t size; (size = fread(bytes, 1, sizeof bytes, stdin));)
        lp_put_bytes(sql, bytes, size);
    const char *chars = lp_buffer_chars(sql);
    lp_require_memory(!sql->failed);
    return chars;
}

static int run(const lp_arguments *arguments) {
    const char *path = arguments->operands[0], *sql = arguments->operands[1];
    lp_report report = lp_report_open(arguments);
    lp_buffer typed = {0};
    if (strcmp(sql, "-") == 0)
        sql = read_standard_input(&typed);
    lapse_trace *trace = lp_trace_input_open(path, 0);
    lapse_error error;
    lp_query *query = lp_query_open(trace, sql, NULL, NULL, &error);
    if (!query)
        lp_fail("SQL: %s", error.text);
    write_rows(&report, query);
    unsigned topics = lp_query_topics(query);
    lp_query_close(query);
    lp_buffer_free(&typed);
    int status = lp_report_close(&report);
    lp_trace_input_close_about(trace, path, topics);
    return status;
}

static const lp_option options[] = {LP_OPTION_FORMAT, {0}};

static const lp_example examples[] = {
    {"The ten longest zones", "lapse query game.lapse 'SELECT name, thread, duration_ns FROM zones "
                              "ORDER BY 3 DESC LIMIT 10'"},
    {"Waiting for each lock, for a script",
     "lapse query game.lapse 'SELECT name, sum(wait_ns) FROM lock_holds GROUP BY 1' --format json"},
    {"All tables and their columns", "lapse query game.lapse 'SELECT * FROM schema'"},
    {0}};

const lp_command lp_query_command = {
    .name = "query",
    .summary = "ask in SQL",
    .usage = "TRACE SQL [--format FORMAT]",
    .description =
        "Runs one SELECT, in SQLite's dialect, on tables such as zones, frames, messages, "
        "plot_points, lock_holds and allocations. Times are nanoseconds since the start "
        "of the trace. With - for SQL, it is read from standard input.",
    .options = options,
    .examples = examples,
    .min_operands = 2,
    .max_operands = 2,
    .run = run};
