/* lapse memory: the peak of each pool, and what was never freed, by zone. */
#include "cli/trace_cells.h"
#include "cli/trace_input.h"
#include "kinds/memory/stats.h"
#include "query/names.h"

static void write_zone(lp_table *table, const lp_report *report, const lapse_trace *trace,
                       lapse_id site) {
    if (!site && lp_report_is_for_people(report))
        lp_cell_string(table, "(no zone)");
    else
        lp_cell_name(table, trace, site);
}

static void write_totals(lp_report *report, const lapse_trace *trace, const lp_memory_totals *all,
                         size_t count, size_t limit, bool by_zone) {
    bool unknown = false, stacks = false;
    for (size_t i = 0; i < count; i++) {
        unknown |= all[i].unknown_allocations > 0;
        stacks |= all[i].stack != 0;
    }
    const lp_column columns[] = {{by_zone ? "zone" : NULL, by_zone ? "zone" : NULL, true},
                                 {by_zone ? "pool" : "name", "pool", true},
                                 {"pid", lp_pid_title(trace), false},
                                 {"allocations", "allocations", false},
                                 {"allocated_bytes", "in all", false},
                                 {"peak_bytes", by_zone ? "at the peak" : "peak", false},
                                 {by_zone ? NULL : "peak_time_ns", by_zone ? NULL : "at", false},
                                 {"live_bytes", "still live", false},
                                 {"live_allocations", "blocks", false},
                                 {"unknown_bytes", unknown ? "unknown" : NULL, false},
                                 {"unknown_allocations", NULL, false},
                                 {by_zone ? "file" : NULL, NULL, false},
                                 {by_zone ? "line" : NULL, NULL, false},
                                 {NULL, by_zone ? "where" : NULL, true},
                                 {stacks ? "stack" : NULL, NULL, false}};
    lp_table *table = LP_TABLE_BEGIN(report, by_zone ? "zones" : "pools", columns);
    for (const lp_memory_totals *totals = all; totals < all + LP_MIN(count, limit); totals++) {
        write_zone(table, report, trace, totals->site);
        lp_cell_name(table, trace, totals->pool);
        lp_cell_pid(table, trace, totals->pool);
        lp_cell_count(table, totals->allocations);
        lp_cell_bytes(table, totals->allocated_bytes);
        lp_cell_bytes(table, totals->peak_bytes);
        lp_cell_time(table, totals->peak_time);
        lp_cell_bytes(table, totals->live_bytes);
        lp_cell_count(table, totals->live_allocations);
        lp_cell_bytes(table, totals->unknown_bytes);
        lp_cell_count(table, totals->unknown_allocations);
        lp_table_style(table, LP_STYLE_FAINT);
        lp_cells_place(table, trace, totals->site);
        lp_cell_stack(table, trace, totals->stack, sizeof columns / sizeof *columns,
                      lp_report_is_for_people(report));
    }
    lp_table_end(table);
    lp_report_rest(report, count, limit);
    if (unknown && !by_zone)
        lp_report_line(report, LP_STYLE_FAINT,
                       "Unknown: never seen to be freed, but that may not have been recorded.");
}

static void write_leaks(lp_report *report, const lapse_trace *trace, const lp_memory_stats *stats,
                        size_t limit) {
    const lp_column columns[] = {{"size", "size", false},
                                 {"address", "address", false},
                                 {"pool", "pool", true},
                                 {"pid", lp_pid_title(trace), false},
                                 {"time_ns", "allocated at", false},
                                 {"thread", "thread", true},
                                 {"zone", "zone", true},
                                 LP_COLUMNS_PLACE("where"),
                                 {"stack", NULL, false}};
    lp_table *table = LP_TABLE_BEGIN(report, "leaks", columns);
    for (size_t i = 0; i < stats->leak_count; i++) {
        const lp_allocation *leak = &stats->leaks[i];
        lp_cell_bytes(table, leak->size);
        lp_cell_address(table, leak->address);
        lp_cell_name(table, trace, leak->pool);
        lp_cell_pid(table, trace, leak->pool);
        lp_cell_time(table, leak->time);
        lp_cell_track(table, trace, leak->track);
        write_zone(table, report, trace, leak->zone_site);
        lp_table_style(table, LP_STYLE_FAINT);
        lp_cells_place(table, trace, leak->zone_site);
        lp_cell_stack(table, trace, leak->stack, sizeof columns / sizeof *columns,
                      lp_report_is_for_people(report));
    }
    if (lp_table_end(table) == 0)
        lp_report_line(report, LP_STYLE_PLAIN, "No allocation is known to be still live.");
    size_t live = 0;
    for (size_t i = 0; i < stats->pool_count; i++)
        live += stats->pools[i].live_allocations;
    lp_report_rest(report, live, limit);
}

static int run_memory(const lp_arguments *arguments) {
    lp_report report = lp_report_open(arguments);
    size_t limit = lp_row_limit(arguments, &report);
    bool leaks = lp_option_given(arguments, "leaks"), stacks = lp_option_given(arguments, "stacks");
    bool zones = stacks || lp_option_given(arguments, "zones");
    if (leaks && zones)
        lp_fail_usage(arguments, "--%s does not go with --leaks", stacks ? "stacks" : "zones");
    lapse_trace *trace = lp_trace_input_open(arguments->operands[0], 0);
    lp_filter filter = lp_trace_input_filter(arguments, trace);
    lp_memory_stats stats;
    lp_require_memory(lp_memory_stats_compute(trace, &filter,
                                              stacks ? LP_MEMORY_BY_STACK : LP_MEMORY_BY_ZONE,
                                              leaks ? limit : 0, true, &stats));

    lp_json_begin_object(&report.json, NULL);
    if (stats.pool_count == 0)
        lp_report_line(&report, LP_STYLE_PLAIN,
                       lapse_trace_count_events(trace, 0, LAPSE_EVENT_ALLOCATE)
                           ? "No allocations match."
                           : "The trace has no allocations. A program reports them with "
                             "LAPSE_ALLOC() and LAPSE_FREE().");
    bool is_csv = report.format == LP_REPORT_CSV;
    if (!zones && !(is_csv && leaks))
        write_totals(&report, trace, stats.pools, stats.pool_count, limit, false);
    if (stats.pool_count > 0)
        lp_report_gap(&report);
    if (leaks)
        write_leaks(&report, trace, &stats, limit);
    else if (zones || !is_csv)
        write_totals(&report, trace, stats.sites, stats.site_count, limit, true);
    lp_report_warnings(&report, &stats.warnings);
    lp_memory_stats_free(&stats);
    return lp_finish_answer(arguments, &report, trace, &filter,
                            lp_option_given(arguments, "stacks") ||
                                    lp_option_given(arguments, "leaks")
                                ? LP_ABOUT_STACKS
                                : 0);
}

static const lp_option options[] = {
    LP_OPTION_NAME("pools"),
    LP_OPTIONS_TRACKS,
    LP_OPTIONS_RANGE,
    {"zones", 0, NULL, "only the table by zone"},
    {"stacks", 0, NULL, "that table, split further by the call stack that allocated"},
    {"leaks", 0, NULL,
     "list the allocations that are still live, largest first, with their stacks"},
    LP_OPTION_LIMIT,
    LP_OPTION_FORMAT,
    {0}};

static const lp_example examples[] = {
    {"Peaks, and leaks by zone", "lapse memory run.lapse"},
    {"The largest leaks in one pool", "lapse memory run.lapse --leaks --name textures"},
    {"What some frames allocated and did not free", "lapse memory run.lapse --frames 100:200"},
    {0}};

const lp_command lp_memory_command = {
    .name = "memory",
    .summary = "peak memory and leaks, by pool and by zone",
    .usage = "TRACE [OPTION]...",
    .description = "Shows each pool's peak and what was still live at the end, and the same by the "
                   "zone that allocated it. With a range or a choice of threads it is about the "
                   "allocations made there, and 'live' means at the end of the range.",
    .options = options,
    .examples = examples,
    .min_operands = 1,
    .max_operands = 1,
    .run = run_memory};
