#include "kinds/switches/intervals.h"
#include "kinds/zones/command/output.h"
#include "kinds/zones/partial_zones.h"
#include "kinds/zones/stats/stats.h"
#include "os/tools/system.h"
#include "query/names.h"
#include "text/units.h"

#include <stdio.h>
#include <stdlib.h>

#define USUAL_PERCENTILES 3
#define USUAL_TERMINAL 100
#define WIDE_TERMINAL 130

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

/* The conditions of the columns, beside the groups. */
enum {
    HAS_UNKNOWN = 1 << 17,
    HAS_DISCARDS = 1 << 18,
    HAS_UNFINISHED = 1 << 19,
    NOT_NARROW = 1 << 20,
    WIDE = 1 << 21,
    SHOWS_DEVIATION = 1 << 22,
    SHOWS_MIN = 1 << 23,
    SHOWS_PLACE = 1 << 24
};

/* With no finished zone there is no such figure; programs get 0, so that it is always a number. */
static lp_cell figure(const lp_stats_row *row, lp_cell_context *context, int64_t ns) {
    if (row->summary.durations.count)
        return lp_int_cell(ns);
    return context->for_people ? lp_format_cell(context, LP_CELL_NUMERAL, "-") : lp_int_cell(0);
}

static lp_cell name_of(const void *any, lp_cell_context *context) {
    const lp_stats_row *row = any;
    lapse_text name = lp_stats_name(context->trace, &row->key);
    if (!context->for_people || !lp_site_is_gpu(context->trace, row->key.site))
        return lp_text_cell(name);
    lp_put_bytes(&context->scratch, name.bytes, name.size);
    lp_put_chars(&context->scratch, " (GPU)");
    return lp_scratch_cell(context, LP_CELL_TEXT);
}

/* clang-format off */
#define ROW(member) LP_FIELD(lp_stats_row, member)
#define FIGURE(member) LP_AS_DURATION, LP_FIELD_VIA(figure_of, lp_stats_row, member)
LP_GETTER(figure_of, lp_stats_row, figure(row, context, context->field.integer))
LP_GETTER(mean_of, lp_stats_row, figure(row, context, lp_mean_ns(&row->summary.durations)))
LP_GETTER(spread_of, lp_stats_row, figure(row, context, lp_deviation_ns(&row->summary.durations)))
LP_GETTER(value_of, lp_stats_row, lp_int_cell_if(row->key.has_value, row->key.value))
const lp_column lp_stats_columns[] = {
    {"name", LP_AS_TEXT, LP_GOT_BY(name_of), "the site's name, or the run-time name",
     LP_SHORT_TITLE("zone")},
    {"site", LP_AS_NAME, ROW(key.site), "what the row is split by", LP_SHORT_TITLE("site"),
     .when = LP_BY_NAME},
    {"text", LP_AS_TEXT, ROW(key.text), LP_LIKEWISE, .title = "text",
     .flags = LP_MAY_SHORTEN | LP_OR_NULL, .when = LP_BY_TEXT},
    {"value", LP_AS_INTEGER, LP_GOT_BY(value_of), LP_LIKEWISE, .title = "value",
     .when = LP_BY_VALUE},
    {"parent", LP_AS_SITE, ROW(key.parent_site), LP_LIKEWISE, LP_SHORT_TITLE("parent"),
     .when = LP_BY_PARENT},
    {"thread", LP_AS_TRACK, ROW(key.track), LP_LIKEWISE, LP_SHORT_TITLE("thread"),
     .when = LP_BY_THREAD},
    {"tid", LP_AS_OS_ID, ROW(key.track), LP_LIKEWISE, .title = "id", .when = LP_BY_THREAD},
    {"process", LP_AS_TRACK, ROW(key.process), LP_LIKEWISE, LP_SHORT_TITLE("process"),
     .when = LP_BY_PROCESS},
    LP_PID_COLUMN(ROW(key.process), .when = LP_BY_THREAD | LP_BY_PROCESS),
    {"count", LP_AS_COUNT, ROW(summary.durations.count), "its finished zones that were kept",
     .title = "count"},
    {"total_ns", FIGURE(summary.total_ns), "their time; recursion counts once", .title = "total"},
    {"self_ns", FIGURE(summary.self_ns), "that less their children, discarded ones too",
     .title = "self"},
    {"running_ns", FIGURE(run_times.running_ns), "the total on a processor, and off it",
     .title = "running", .when = LP_TIMED},
    {"waiting_ns", FIGURE(run_times.waiting_ns), LP_LIKEWISE, .title = "waiting", .when = LP_TIMED},
    {"preempted_ns", FIGURE(run_times.preempted_ns), "the waiting whose reason is known",
     .title = "preempted", .when = LP_TIMED, .title_when = NOT_NARROW},
    {"blocked_ns", FIGURE(run_times.blocked_ns), LP_LIKEWISE, .title = "blocked", .when = LP_TIMED,
     .title_when = NOT_NARROW},
    {"unknown_ns", FIGURE(run_times.unknown_ns),
     "the rest of the total, for which switches are missing", .title = "unknown", .when = LP_TIMED,
     .title_when = HAS_UNKNOWN},
    {"waits", LP_AS_COUNT, ROW(run_times.waits), "how often it waited, and moved to another core",
     .title = "waits", .when = LP_TIMED, .title_when = WIDE},
    {"migrations", LP_AS_COUNT, ROW(run_times.migrations), LP_LIKEWISE, .when = LP_TIMED},
    {"mean_ns", LP_AS_DURATION, LP_GOT_BY(mean_of), "of their durations", .title = "mean"},
    {"deviation_ns", LP_AS_DURATION, LP_GOT_BY(spread_of), LP_LIKEWISE, .title = "deviation",
     .title_when = SHOWS_DEVIATION},
    {"min_ns", FIGURE(summary.durations.min), LP_LIKEWISE, .title = "min", .title_when = SHOWS_MIN},
    {"p50_ns", FIGURE(percentiles[0]), LP_LIKEWISE},
    {"p90_ns", FIGURE(percentiles[1]), LP_LIKEWISE},
    {"p99_ns", FIGURE(percentiles[2]), LP_LIKEWISE},
    {"max_ns", FIGURE(summary.durations.max), LP_LIKEWISE, .title = "max"},
    {"discarded", LP_AS_COUNT, ROW(summary.discarded),
     "zones that a threshold or the program dropped", .title = "discarded",
     .title_when = HAS_DISCARDS},
    {"discarded_ns", LP_AS_DURATION, ROW(summary.discarded_ns), LP_LIKEWISE, .title = "their time",
     .title_when = HAS_DISCARDS},
    {"discarded_children_ns", LP_AS_DURATION, ROW(summary.discarded_children_ns),
     "the time in its children that were dropped"},
    {"unfinished", LP_AS_COUNT, ROW(summary.unfinished), "zones that never ended",
     .title = "unfinished", .title_when = HAS_UNFINISHED},
    {"function", LP_AS_DETAIL, ROW(key.site), "the one that has the site"},
    LP_PLACE_COLUMNS("where", ROW(key.site), .title_when = SHOWS_PLACE),
    {0}};

#define PARTIAL(member) LP_FIELD(lp_partial_row, member)
LP_GETTER(partial_name, lp_partial_row,
          row->key.name.size ? lp_text_cell(row->key.name) : lp_int_cell((int64_t)row->key.site))
const lp_column lp_partial_columns[] = {
    {"name", LP_AS_NAME, LP_GOT_BY(partial_name), "the site's name, or the run-time name",
     LP_SHORT_TITLE("zone")},
    {"count", LP_AS_COUNT, PARTIAL(times.count),
     "its zones that are unfinished or cut by the range", .title = "count"},
    {"total_ns", LP_AS_DURATION, PARTIAL(times.total_ns), "their time within the range",
     .title = "total"},
    {"self_ns", LP_AS_DURATION, PARTIAL(times.self_ns), LP_LIKEWISE, .title = "self"},
    LP_PLACE_COLUMNS("where", PARTIAL(key.site)),
    {0}};
/* clang-format on */

/* A terminal gets fewer figures before it gets wrapped rows. */
static unsigned conditions_of(const lapse_trace *trace, const lp_stats_request *request,
                              const lp_stats *stats, size_t limit, unsigned order) {
    unsigned width = lp_os_terminal_width(LP_STDOUT), met = request->groups;
    met |= width == 0 || width >= USUAL_TERMINAL ? NOT_NARROW : 0;
    met |= width == 0 || width >= WIDE_TERMINAL ? WIDE : 0;
    met |= request->run_times ? LP_TIMED : met & WIDE ? SHOWS_DEVIATION | SHOWS_MIN : 0;
    met |= order == LP_ORDER_DEVIATION ? SHOWS_DEVIATION : order == LP_ORDER_MIN ? SHOWS_MIN : 0;
    bool places = false, twins = false;
    for (size_t i = 0; i < stats->count; i++) {
        const lp_stats_row *row = &stats->rows[i];
        met |= row->run_times.unknown_ns > 0 ? HAS_UNKNOWN : 0;
        met |= row->summary.discarded ? HAS_DISCARDS : 0;
        met |= i < limit && row->summary.unfinished ? HAS_UNFINISHED : 0;
        places |= *lapse_trace_definition(trace, row->key.site)->file != '\0';
        twins |= i < limit && lp_store_name_is_shared(trace, row->key.site);
    }
    return met | (places && ((met & NOT_NARROW) || twins) ? SHOWS_PLACE : 0);
}

static bool write_zones(const lp_stats_job *job, const lp_stats_request *request,
                        const lp_stats *stats, size_t limit, unsigned order) {
    unsigned conditions = conditions_of(job->trace, request, stats, limit, order);
    lp_column columns[sizeof lp_stats_columns / sizeof(lp_column) + LP_MAX_PERCENTILES];
    lp_label keys[LP_MAX_PERCENTILES], titles[LP_MAX_PERCENTILES];
    size_t before = (size_t)(lp_column_named(lp_stats_columns, "p50_ns") - lp_stats_columns);
    memcpy(columns, lp_stats_columns, before * sizeof *columns);
    lp_column *next = columns + before;
    for (unsigned i = 0; i < request->fraction_count; i++) {
        char *key = keys[i].text, *title = titles[i].text;
        (void)snprintf(title, sizeof(lp_label), "p%.10g", 100 * request->fractions[i]);
        (void)snprintf(key, sizeof(lp_label), "p%.10g_ns", 100 * request->fractions[i]);
        if (strchr(key, '.'))
            *strchr(key, '.') = '_';
        bool gives_way = i == 1 || (i == 0 && !(conditions & NOT_NARROW)) || request->run_times;
        bool shown = !gives_way || order == LP_ORDER_PERCENTILE + i ||
                     lp_option_given(job->arguments, "percentiles");
        *next = (lp_column){key, FIGURE(percentiles[0]), .title = shown ? title : NULL};
        next++->from.offset += i * sizeof(int64_t);
    }
    size_t after = before + USUAL_PERCENTILES;
    memcpy(next, lp_stats_columns + after, sizeof lp_stats_columns - after * sizeof *columns);
    return LP_WRITE_TABLE(job->report, stats->rows, stats->count, limit, "zones", columns,
                          job->trace, NULL, conditions);
}

bool lp_stats_uses_switches(const lp_arguments *arguments) {
    unsigned order = read_order(arguments, &(lp_stats_request){0});
    return lp_option_given(arguments, "waiting") || order == LP_ORDER_RUNNING ||
           order == LP_ORDER_WAITING;
}

static void write_partial(const lp_stats_job *job, const lp_partial_stats *partial, size_t limit) {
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
    LP_WRITE_TABLE(report, partial->rows, partial->count, limit, "partial_zones",
                   lp_partial_columns, job->trace);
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
    lp_require_memory(lp_stats_sort(job->trace, &stats, order));
    bool found = write_zones(job, &request, &stats, limit, order);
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
