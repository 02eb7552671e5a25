#include "cli/table.h"
#include "cli/trace_input.h"

#include "query/sql/query.h"
#include "text/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

typedef enum unit {
    PLAIN,
    DURATION,
    MOMENT
} unit;

static bool ends_with(const char *text, const char *end) {
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

/* People get readable units for a column named like total_ns, or for sum(duration_ns). */
static unit unit_of(const char *name) {
    static const char *const moments[] = {"start_ns", "end_ns",      "time_ns", "freed_ns",
                                          "out_ns",   "obtained_ns", "in_ns"};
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
        return PLAIN;
    for (size_t i = 0; i < sizeof moments / sizeof *moments; i++)
        if (lp_text_compare(inner, lp_text_of(moments[i])) == 0)
            return MOMENT;
    return DURATION;
}

static void write_cell(lp_table *table, lp_cell value, unit shown_as) {
    if (value.type == LP_CELL_REAL && shown_as != PLAIN && value.real > -1e18 && value.real < 1e18)
        value = (lp_cell){.type = LP_CELL_INTEGER, .integer = (int64_t)value.real};
    if (value.type == LP_CELL_NULL)
        lp_cell_null(table);
    else if (value.type == LP_CELL_TEXT)
        lp_cell_text(table, value.text);
    else if (value.type == LP_CELL_REAL)
        lp_cell_real(table, value.real);
    else if (shown_as == DURATION)
        lp_cell_duration(table, value.integer);
    else if (shown_as == MOMENT)
        lp_cell_time(table, value.integer);
    else
        lp_cell_int(table, value.integer);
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
    unit *units = calloc((size_t)count + 1, sizeof *units);
    lp_require_memory(columns && units);
    for (int i = 0; i < count; i++) {
        columns[i].key = columns[i].title = unique_name(query, i);
        units[i] = lp_report_is_for_people(report) ? unit_of(columns[i].key) : PLAIN;
    }
    lp_table *table = lp_table_begin(report, NULL, columns, (size_t)count);
    for (; status == LP_QUERY_ROW; status = lp_query_next(query, &error))
        for (int i = 0; i < count; i++)
            write_cell(table, lp_query_column(query, i), units[i]);
    if (status == LP_QUERY_FAILED)
        lp_fail("SQL: %s", error.text);
    if (!lp_table_end(table))
        lp_report_line(report, LP_STYLE_FAINT, "No rows.");
    for (int i = 0; i < count; i++)
        free((char *)columns[i].key);
    free(columns);
    free(units);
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
