#include "kinds/zones/command_output.h"
#include "kinds/zones/partial_zones.h"
#include "kinds/zones/stats.h"
#include "os/tools/system.h"
#include "store/sched_intervals.h"
#include "text/units.h"

#include <stdio.h>
#include <stdlib.h>

#define USUAL_PERCENTILES 3
#define USUAL_TERMINAL 100
#define WIDE_TERMINAL 130
#define MOST_COLUMNS (40 + LP_MAX_PERCENTILES)

bool (*lp_compute_stats_table)(lapse_trace *trace, const lp_stats_request *request,
                               lp_stats *stats) = lp_stats_compute;

/* Calls `take` for each item of a repeatable option whose values are lists with commas. */
static void read_list(const lp_arguments *arguments, const char *name,
                      void (*take)(lp_stats_request *request, const char *item),
                      lp_stats_request *request) {
    unsigned position = 0;
    for (const char *value; (value = lp_option_next(arguments, name, &position));) {
        char *copy = strdup(value), *rest = copy;
        lp_require_memory(copy);
        while (rest)
            take(request, strsep(&rest, ","));
        free(copy);
    }
}

static void take_group(lp_stats_request *request, const char *item) {
    static const char *const names[] = {"name",    "text",   "value", "thread",
                                        "process", "parent", NULL};
    static const unsigned groups[] = {LP_BY_NAME,   LP_BY_TEXT,    LP_BY_VALUE,
                                      LP_BY_THREAD, LP_BY_PROCESS, LP_BY_PARENT};
    request->groups |= groups[lp_choice_of("group", item, names)];
}

/* Returns its index among the request's percentiles. */
static unsigned add_percentile(lp_stats_request *request, const char *option, const char *text) {
    double fraction = lp_fraction_of(option, text + (*text == 'p'), 1);
    for (unsigned i = 0; i < request->fraction_count; i++)
        if (request->fractions[i] == fraction)
            return i;
    if (request->fraction_count == LP_MAX_PERCENTILES)
        lp_fail("--%s: at most %d percentiles can be added", option,
                LP_MAX_PERCENTILES - USUAL_PERCENTILES);
    request->fractions[request->fraction_count] = fraction;
    return request->fraction_count++;
}

static void take_percentile(lp_stats_request *request, const char *item) {
    add_percentile(request, "percentiles", item);
}

static unsigned read_order(const lp_arguments *arguments, lp_stats_request *request) {
    static const char *const orders[] = {"total",   "self",      "count",     "mean", "min",
                                         "max",     "deviation", "discarded", "name", "running",
                                         "waiting", "p99",       NULL};
    const char *text = lp_option_text(arguments, "sort");
    if (text && text[0] == 'p' && text[1] >= '0' && text[1] <= '9')
        return LP_ORDER_PERCENTILE + add_percentile(request, "sort", text);
    return (unsigned)lp_option_choice(arguments, "sort", orders, LP_ORDER_TOTAL);
}

typedef struct layout {
    lp_column columns[MOST_COLUMNS];
    size_t count;
    lp_label keys[LP_MAX_PERCENTILES], titles[LP_MAX_PERCENTILES];
} layout;

static void add_columns(layout *table, const lp_column *columns, size_t size) {
    memcpy(table->columns + table->count, columns, size);
    table->count += size / sizeof *columns;
}

static void lay_out(layout *table, const lp_stats_job *job, const lp_stats_request *request,
                    const lp_stats *stats, size_t limit, unsigned order) {
    bool discards = false, unfinished = false, places = false, twins = false, unknown = false;
    for (size_t i = 0; i < stats->count; i++) {
        unknown |= stats->rows[i].run_times.unknown_ns > 0;
        discards |= stats->rows[i].summary.discarded > 0;
        unfinished |= i < limit && stats->rows[i].summary.unfinished > 0;
        places |= *lapse_trace_definition(job->trace, stats->rows[i].key.site)->file != '\0';
        twins |= i < limit && lp_store_name_is_shared(job->trace, stats->rows[i].key.site);
    }
    /* A terminal gets fewer figures before it gets wrapped rows. */
    unsigned width = lp_os_terminal_width(LP_STDOUT), by = request->groups;
    bool wide = width == 0 || width >= WIDE_TERMINAL, narrow = width > 0 && width < USUAL_TERMINAL;
    bool spread = wide && !request->run_times;
#define IF_TIMED(text) (request->run_times ? (text) : NULL)
#define IF_BY(group, text) (by & (group) ? (text) : NULL)
    const lp_column before[] = {
        {"name", "zone", true},
        {IF_BY(LP_BY_NAME, "site"), IF_BY(LP_BY_NAME, "site"), true},
        {IF_BY(LP_BY_TEXT, "text"), IF_BY(LP_BY_TEXT, "text"), true},
        {IF_BY(LP_BY_VALUE, "value"), IF_BY(LP_BY_VALUE, "value"), false},
        {IF_BY(LP_BY_PARENT, "parent"), IF_BY(LP_BY_PARENT, "parent"), true},
        {IF_BY(LP_BY_THREAD, "thread"), IF_BY(LP_BY_THREAD, "thread"), true},
        {IF_BY(LP_BY_THREAD, "tid"), IF_BY(LP_BY_THREAD, "id"), false},
        {IF_BY(LP_BY_PROCESS, "process"), IF_BY(LP_BY_PROCESS, "process"), true},
        {IF_BY(LP_BY_THREAD | LP_BY_PROCESS, "pid"),
         IF_BY(LP_BY_THREAD | LP_BY_PROCESS, lp_pid_title(job->trace)), false},
        {"count", "count", false},
        {"total_ns", "total", false},
        {"self_ns", "self", false},
        {IF_TIMED("running_ns"), IF_TIMED("running"), false},
        {IF_TIMED("waiting_ns"), IF_TIMED("waiting"), false},
        {IF_TIMED("preempted_ns"), IF_TIMED(narrow ? NULL : "preempted"), false},
        {IF_TIMED("blocked_ns"), IF_TIMED(narrow ? NULL : "blocked"), false},
        {IF_TIMED("unknown_ns"), unknown ? "unknown" : NULL, false},
        {IF_TIMED("waits"), IF_TIMED(wide ? "waits" : NULL), false},
        {IF_TIMED("migrations"), NULL, false},
        {"mean_ns", "mean", false},
        {"deviation_ns", spread || order == LP_ORDER_DEVIATION ? "deviation" : NULL, false},
        {"min_ns", spread || order == LP_ORDER_MIN ? "min" : NULL, false}};
#undef IF_TIMED
#undef IF_BY
    add_columns(table, before, sizeof before);
    for (unsigned i = 0; i < request->fraction_count; i++) {
        char *key = table->keys[i].text, *title = table->titles[i].text;
        (void)snprintf(title, sizeof(lp_label), "p%.10g", 100 * request->fractions[i]);
        (void)snprintf(key, sizeof(lp_label), "p%.10g_ns", 100 * request->fractions[i]);
        if (strchr(key, '.'))
            *strchr(key, '.') = '_';
        bool gives_way = i == 1 || (i == 0 && narrow) || request->run_times;
        bool shown = !gives_way || order == LP_ORDER_PERCENTILE + i ||
                     lp_option_given(job->arguments, "percentiles");
        table->columns[table->count++] = (lp_column){key, shown ? title : NULL, false};
    }
    const lp_column after[] = {{"max_ns", "max", false},
                               {"discarded", discards ? "discarded" : NULL, false},
                               {"discarded_ns", discards ? "their time" : NULL, false},
                               {"discarded_children_ns", NULL, false},
                               {"unfinished", unfinished ? "unfinished" : NULL, false},
                               {"function", NULL, false},
                               LP_COLUMNS_PLACE(places && (!narrow || twins) ? "where" : NULL)};
    add_columns(table, after, sizeof after);
}

static void write_key(lp_table *table, const lapse_trace *trace, const lp_stats_row *row) {
    lp_cell_text(table, lp_stats_name(trace, &row->key));
    lp_cell_name(table, trace, row->key.site);
    if (row->key.text.size)
        lp_cell_text(table, row->key.text);
    else
        lp_cell_null(table);
    if (row->key.has_value)
        lp_cell_int(table, row->key.value);
    else
        lp_cell_null(table);
    lp_cell_site(table, trace, row->key.parent_site);
    lp_cell_track(table, trace, row->key.track);
    lp_cell_os_id(table, trace, row->key.track);
    lp_cell_track(table, trace, row->key.process);
    lp_cell_os_id(table, trace, row->key.process);
}

/* With no finished zone there is no such figure; programs get 0, so that it is always a number. */
static void write_figure(lp_table *table, const lp_durations *durations, int64_t ns) {
    if (durations->count)
        lp_cell_duration(table, ns);
    else
        lp_cell_labelled(table, "0", "-");
}

static void write_run_times(lp_table *table, const lp_durations *durations,
                            const lp_run_times *times) {
    const int64_t parts[] = {times->running_ns, times->waiting_ns, times->preempted_ns,
                             times->blocked_ns, times->unknown_ns};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        write_figure(table, durations, parts[i]);
    lp_cell_count(table, (uint64_t)times->waits);
    lp_cell_count(table, (uint64_t)times->migrations);
}

static void write_row(lp_table *table, const lapse_trace *trace, const lp_stats_row *row,
                      unsigned percentile_count) {
    const lp_site_summary *summary = &row->summary;
    const lp_durations *durations = &summary->durations;
    write_key(table, trace, row);
    lp_cell_count(table, durations->count);
    write_figure(table, durations, summary->total_ns);
    write_figure(table, durations, summary->self_ns);
    write_run_times(table, durations, &row->run_times);
    write_figure(table, durations, lp_mean_ns(durations));
    write_figure(table, durations, lp_deviation_ns(durations));
    write_figure(table, durations, durations->min);
    for (unsigned i = 0; i < percentile_count; i++)
        write_figure(table, durations, row->percentiles[i]);
    write_figure(table, durations, durations->max);
    lp_cell_count(table, summary->discarded);
    lp_cell_duration(table, summary->discarded_ns);
    lp_cell_duration(table, summary->discarded_children_ns);
    lp_cell_count(table, summary->unfinished);
    lp_cell_string(table, lapse_trace_definition(trace, row->key.site)->detail);
    lp_table_style(table, LP_STYLE_FAINT);
    lp_cells_place(table, trace, row->key.site);
}

bool lp_stats_uses_switches(const lp_arguments *arguments) {
    unsigned order = read_order(arguments, &(lp_stats_request){0});
    return lp_option_given(arguments, "waiting") || order == LP_ORDER_RUNNING ||
           order == LP_ORDER_WAITING;
}

static void write_partial(const lp_stats_job *job, const lp_partial_stats *partial, size_t limit) {
    static const lp_column columns[] = {{"name", "zone", true},
                                        {"count", "count", false},
                                        {"total_ns", "total", false},
                                        {"self_ns", "self", false},
                                        LP_COLUMNS_PLACE("where")};
    lp_report *report = job->report;
    if (report->format == LP_REPORT_CSV) {
        if (partial->count && (job->filter.from != INT64_MIN || job->filter.to != INT64_MAX))
            lp_notify(
                "zones that reach beyond the range are not counted; the other formats list them");
        return;
    }
    if (partial->count) {
        lp_report_gap(report);
        lp_report_line(report, LP_STYLE_HEADING, "Partial zones, which are not counted above");
        lp_report_line(
            report, LP_STYLE_FAINT,
            "They are unfinished or reach beyond the range. This is their time within it.");
    }
    lp_table *table = LP_TABLE_BEGIN(report, "partial_zones", columns);
    for (size_t i = 0; i < LP_MIN(partial->count, limit); i++) {
        const lp_partial_row *row = &partial->rows[i];
        lp_stats_key key = {.site = (lapse_id)row->key.site, .name = row->key.name};
        lp_cell_text(table, lp_stats_name(job->trace, &key));
        lp_cell_count(table, row->times.count);
        lp_cell_duration(table, row->times.total_ns);
        lp_cell_duration(table, row->times.self_ns);
        lp_table_style(table, LP_STYLE_FAINT);
        lp_cells_place(table, job->trace, key.site);
    }
    lp_table_end(table);
    lp_report_rest(report, partial->count, limit);
}

bool lp_write_stats_table(const lp_stats_job *job) {
    lp_stats_request request = {.filter = job->filter,
                                .fractions = {0.5, 0.9, 0.99},
                                .fraction_count = USUAL_PERCENTILES,
                                .exact = lp_option_given(job->arguments, "exact")};
    read_list(job->arguments, "group", take_group, &request);
    read_list(job->arguments, "percentiles", take_percentile, &request);
    unsigned order = read_order(job->arguments, &request);
    request.run_times = lp_stats_uses_switches(job->arguments);
    size_t limit = lp_row_limit(job->arguments, job->report);

    /* First, since lapse-mpi then keeps only its share of the zones. */
    lp_partial_stats partial;
    lp_require_memory(
        lp_partial_stats_compute(job->trace, &job->filter, request.groups & LP_BY_NAME, &partial));
    lp_stats stats;
    lp_require_memory(lp_compute_stats_table(job->trace, &request, &stats));
    lp_stats_sort(job->trace, &stats, order);
    layout columns = {0};
    lay_out(&columns, job, &request, &stats, limit, order);
    lp_table *table = lp_table_begin(job->report, "zones", columns.columns, columns.count);
    for (size_t i = 0; i < LP_MIN(stats.count, limit); i++)
        write_row(table, job->trace, &stats.rows[i], request.fraction_count);
    bool found = lp_table_end(table) > 0;
    lp_report_rest(job->report, stats.count, limit);
    if (found && request.run_times && !lp_trace_has_switches(job->trace))
        lp_report_line(
            job->report, LP_STYLE_PLAIN,
            "The trace has no context switches. Record them with lapse record --sample.");
    write_partial(job, &partial, limit);
    found |= partial.count > 0;
    lp_partial_stats_free(&partial);
    lp_stats_free(&stats);
    return found;
}
