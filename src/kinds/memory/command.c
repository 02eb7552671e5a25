/* lapse memory: the peak of each pool, and what was never freed, by zone. */
#include "cli/table.h"
#include "cli/trace_input.h"
#include "kinds/memory/stats.h"

enum {
    BY_POOL = 1,
    BY_ZONE = 2,
    HAS_UNKNOWN = 4,
    HAS_STACKS = 8
};

static lp_cell zone_name(const void *row, lp_cell_context *context) {
    (void)row;
    return context->for_people && !context->field.integer ? lp_string_cell("(no zone)")
                                                          : context->field;
}

/* clang-format off */
#define TOTAL(member) LP_FIELD(lp_memory_totals, member)
const lp_column lp_memory_totals_columns[] = {
    {"zone", LP_AS_NAME, LP_FIELD_VIA(zone_name, lp_memory_totals, site), "the site that allocated",
     LP_SHORT_TITLE("zone"), .when = BY_ZONE},
    {"pool", LP_AS_NAME, TOTAL(pool), "the pool's name", LP_SHORT_TITLE("pool"), .when = BY_ZONE},
    {"name", LP_AS_NAME, TOTAL(pool), "the pool's name", LP_SHORT_TITLE("pool"), .when = BY_POOL},
    LP_PID_COLUMN(TOTAL(pool)),
    {"allocations", LP_AS_COUNT, TOTAL(allocations), "all that were made", .title = "allocations"},
    {"allocated_bytes", LP_AS_BYTES, TOTAL(allocated_bytes), LP_LIKEWISE, .title = "in all"},
    {"peak_bytes", LP_AS_BYTES, TOTAL(peak_bytes), "its part of the pool's peak",
     .title = "at the peak", .when = BY_ZONE},
    {"peak_bytes", LP_AS_BYTES, TOTAL(peak_bytes), "the most in use at once, and when",
     .title = "peak", .when = BY_POOL},
    {"peak_time_ns", LP_AS_TIME, TOTAL(peak_time), LP_LIKEWISE, .title = "at", .when = BY_POOL},
    {"live_bytes", LP_AS_BYTES, TOTAL(live_bytes), "not freed by the end of the range",
     .title = "still live"},
    {"live_allocations", LP_AS_COUNT, TOTAL(live_allocations), LP_LIKEWISE, .title = "blocks"},
    {"unknown_bytes", LP_AS_BYTES, TOTAL(unknown_bytes),
     "perhaps freed during a suspension or a gap", .title = "unknown", .title_when = HAS_UNKNOWN},
    {"unknown_allocations", LP_AS_COUNT, TOTAL(unknown_allocations), LP_LIKEWISE},
    LP_PLACE_COLUMNS("where", TOTAL(site), .when = BY_ZONE),
    {"stack", LP_AS_STACK, TOTAL(stack), "the calls that allocated", .when = HAS_STACKS},
    {0}};

#define LEAK(member) LP_FIELD(lp_allocation, member)
static const lp_column leak_columns[] = {
    {"size", LP_AS_BYTES, LEAK(size), "of the block, in bytes", .title = "size"},
    {"address", LP_AS_ADDRESS, LEAK(address), "where it is", .title = "address"},
    {"pool", LP_AS_NAME, LEAK(pool), "the pool's name", LP_SHORT_TITLE("pool")},
    LP_PID_COLUMN(LEAK(pool)),
    {"time_ns", LP_AS_TIME, LEAK(time), "when and where it was allocated", .title = "allocated at"},
    {"thread", LP_AS_TRACK, LEAK(track), LP_LIKEWISE, LP_SHORT_TITLE("thread")},
    {"zone", LP_AS_NAME, LP_FIELD_VIA(zone_name, lp_allocation, zone_site), LP_LIKEWISE,
     LP_SHORT_TITLE("zone")},
    LP_PLACE_COLUMNS("where", LEAK(zone_site)),
    {"stack", LP_AS_STACK, LEAK(stack), "the calls that allocated"},
    {0}};
/* clang-format on */

static void write_totals(lp_report *report, lapse_trace *trace, const lp_memory_totals *all,
                         size_t count, size_t limit, bool by_zone) {
    unsigned conditions = by_zone ? BY_ZONE : BY_POOL;
    for (size_t i = 0; i < count; i++)
        conditions |=
            (all[i].unknown_allocations ? HAS_UNKNOWN : 0) | (all[i].stack ? HAS_STACKS : 0);
    LP_WRITE_TABLE(report, all, count, limit, by_zone ? "zones" : "pools", lp_memory_totals_columns,
                   trace, NULL, conditions);
    if ((conditions & HAS_UNKNOWN) && !by_zone)
        lp_report_line(report, LP_STYLE_FAINT,
                       "Unknown: never seen to be freed, but that may not have been recorded.");
}

static void write_leaks(lp_report *report, lapse_trace *trace, const lp_memory_stats *stats,
                        size_t limit) {
    if (!LP_WRITE_TABLE(report, stats->leaks, stats->leak_count, SIZE_MAX, "leaks", leak_columns,
                        trace))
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

static const lp_keys keys[] = {
    {lp_memory_totals_columns, "pools", .conditions = BY_POOL},
    {lp_memory_totals_columns, "zones", .conditions = BY_ZONE},
    {lp_memory_totals_columns, "zones", "--stacks", .conditions = HAS_STACKS},
    {leak_columns, "leaks", .with = "--leaks"},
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
    .keys = keys,
    .min_operands = 1,
    .max_operands = 1,
    .run = run_memory};
