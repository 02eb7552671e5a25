/* lapse memory: the peak of each pool, and who allocated what. */
#include "cli/table.h"
#include "cli/trace_input.h"
#include "export/export.h"
#include "kinds/frames/options.h"
#include "kinds/memory/stats.h"
#include "kinds/zones/command/tree_options.h"
#include "query/own_call.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    BY_POOL = LP_BOTTOM_UP << 1,
    BY_ZONE = LP_BOTTOM_UP << 2,
    BY_FUNCTION = LP_BOTTOM_UP << 3,
    BY_FRAME = LP_BOTTOM_UP << 4,
    BY_PART = BY_ZONE | BY_FUNCTION | BY_FRAME,
    HAS_UNKNOWN = LP_BOTTOM_UP << 5,
    HAS_STACKS = LP_BOTTOM_UP << 6,
    IN_BYTES = LP_BOTTOM_UP << 7,
    IN_CALLS = LP_BOTTOM_UP << 8
};

/* The options that choose one answer, in this order. */
typedef enum memory_view {
    ZONES,
    STACKS,
    FUNCTIONS,
    FRAMES,
    LEAKS,
    TREE,
    BOTTOM_UP,
    FOLDED,
    SUMMARY
} memory_view;
static const char *const view_options[] = {"zones", "stacks", "functions", "per-frame",
                                           "leaks", "tree",   "bottom-up", "folded"};

typedef struct memory_job {
    const lp_arguments *arguments;
    lp_report *report;
    lapse_trace *trace;
    const lp_filter *filter;
    lp_memory_stats stats;
    size_t limit;
} memory_job;

static lp_cell frame_number(const void *row, lp_cell_context *context) {
    int64_t frame = ((const lp_memory_totals *)row)->frame;
    return frame < 0 ? lp_string_cell(context->for_people ? "(no frame)" : NULL)
                     : lp_int_cell(frame);
}

static int32_t sample_bytes_of(const lapse_trace *trace, lapse_id pool) {
    const lapse_definition *defined = lapse_trace_definition(trace, pool);
    return defined ? defined->line : 0;
}

static lp_cell zone_name(const void *row, lp_cell_context *context) {
    (void)row;
    return context->for_people && !context->field.integer ? lp_string_cell("(no zone)")
                                                          : context->field;
}

/* clang-format off */
#define TOTAL(member) LP_FIELD(lp_memory_totals, member)
#define FUNCTION(id) lp_function_of(context->trace, id)
LP_GETTER(function_name, lp_memory_totals,
          lp_string_cell(row->function ? FUNCTION(row->function)->name
                         : context->for_people ? "(no stack)" : NULL))
LP_GETTER(function_file, lp_memory_totals, lp_string_cell(FUNCTION(row->function)->file))
LP_GETTER(function_line, lp_memory_totals, lp_int_cell(FUNCTION(row->function)->line))
LP_GETTER(sample_bytes, lp_memory_totals, lp_int_cell(sample_bytes_of(context->trace, row->pool)))
const lp_column lp_memory_totals_columns[] = {
    {"function", LP_AS_TEXT, LP_GOT_BY(function_name),
     "the innermost that is not the language's own, such as `operator new`",
     LP_SHORT_TITLE("function"), .when = BY_FUNCTION},
    {"frame", LP_AS_INTEGER, LP_GOT_BY(frame_number), "its number; null for none", .title = "frame",
     .when = BY_FRAME},
    {"zone", LP_AS_NAME, LP_FIELD_VIA(zone_name, lp_memory_totals, site), "the site that allocated",
     LP_SHORT_TITLE("zone"), .when = BY_ZONE},
    {"pool", LP_AS_NAME, TOTAL(pool), "the pool's name", LP_SHORT_TITLE("pool"), .when = BY_PART},
    {"name", LP_AS_NAME, TOTAL(pool), "the pool's name", LP_SHORT_TITLE("pool"), .when = BY_POOL},
    LP_PID_COLUMN(TOTAL(pool)),
    {"allocations", LP_AS_COUNT, TOTAL(allocations), "all that were made", .title = "allocations"},
    {"allocated_bytes", LP_AS_BYTES, TOTAL(allocated_bytes), LP_LIKEWISE, .title = "in all"},
    {"peak_bytes", LP_AS_BYTES, TOTAL(peak_bytes), "its part of the pool's peak",
     .title = "at the peak", .when = BY_PART},
    {"peak_bytes", LP_AS_BYTES, TOTAL(peak_bytes), "the most in use at once, and when",
     .title = "peak", .when = BY_POOL},
    {"peak_time_ns", LP_AS_TIME, TOTAL(peak_time), LP_LIKEWISE, .title = "at", .when = BY_POOL},
    {"live_bytes", LP_AS_BYTES, TOTAL(live_bytes), "not freed by the end of the range",
     .title = "still live"},
    {"live_allocations", LP_AS_COUNT, TOTAL(live_allocations), LP_LIKEWISE, .title = "blocks"},
    {"unknown_bytes", LP_AS_BYTES, TOTAL(unknown_bytes),
     "perhaps freed during a suspension or a gap", .title = "unknown", .title_when = HAS_UNKNOWN},
    {"unknown_allocations", LP_AS_COUNT, TOTAL(unknown_allocations), LP_LIKEWISE},
    {"short_lived", LP_AS_COUNT, TOTAL(short_lived),
     "allocations whose free was their thread's next call in the pool", .title = "short-lived"},
    {"sample_bytes", LP_AS_BYTES, LP_GOT_BY(sample_bytes),
     "that of `--heap-sample`, under which all figures are estimates; or null", LP_OR_NULL,
     .when = BY_POOL},
    LP_PLACE_COLUMNS("where", TOTAL(site), .when = BY_ZONE),
    {"file", LP_AS_TEXT, LP_GOT_BY(function_file), "where it is defined", LP_OR_NULL,
     .when = BY_FUNCTION},
    {"line", LP_AS_INTEGER, LP_GOT_BY(function_line), LP_LIKEWISE, LP_OR_NULL, .when = BY_FUNCTION},
    {"stack", LP_AS_STACK, TOTAL(stack), "the calls that allocated", .when = HAS_STACKS},
    {0}};

#define LEAK(member) LP_FIELD(lp_allocation, member)
static const lp_column leak_columns[] = {
    {"size", LP_AS_BYTES, LEAK(own_size), "of the block, in bytes", .title = "size"},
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

#define NODE(member) LP_FIELD(lp_tree_node, member)
LP_GETTER(node_name, lp_tree_node, lp_string_cell(FUNCTION(row->site)->name))
LP_GETTER(node_share, lp_tree_node,
          lp_real_cell((double)row->total_ns / (double)((const lp_tree *)context->data)->total_ns))
static const lp_column node_columns[] = {
    LP_TREE_COLUMNS("function", NODE(depth), LP_AS_TEXT, LP_GOT_BY(node_name)),
    {"bytes", LP_AS_BYTES, NODE(total_ns), "what `--sort` names, with this path of calls",
     .title = "bytes", .when = IN_BYTES},
    {"calls", LP_AS_COUNT, NODE(total_ns), "the same for a count", .title = "calls",
     .when = IN_CALLS},
    {NULL, LP_AS_SHARE, LP_GOT_BY(node_share), .title = "share"},
    {0}};
/* clang-format on */

static lp_memory_measure measure_of(const memory_job *job, lp_memory_measure fallback) {
    return lp_option_choice(job->arguments, "sort", lp_memory_measures, (int)fallback);
}

static void write_totals(const memory_job *job, const char *key, const lp_memory_totals *all,
                         size_t count, unsigned conditions) {
    for (size_t i = 0; i < count; i++)
        conditions |= (all[i].unknown_bytes || all[i].unknown_allocations ? HAS_UNKNOWN : 0) |
                      (all[i].stack && (conditions & BY_ZONE) ? HAS_STACKS : 0);
    if (count > 0)
        lp_report_gap(job->report);
    LP_WRITE_TABLE(job->report, all, count, job->limit, key, lp_memory_totals_columns, job->trace,
                   NULL, conditions);
    if ((conditions & HAS_UNKNOWN) && (conditions & BY_POOL))
        lp_report_line(job->report, LP_STYLE_FAINT,
                       "Unknown: never seen to be freed, but that may not have been recorded.");
}

static void write_rows(memory_job *job, const char *key, unsigned by, lp_memory_measure fallback) {
    lp_memory_stats *stats = &job->stats;
    lp_sort_memory_totals(job->trace, stats->sites, stats->site_count, measure_of(job, fallback));
    write_totals(job, key, stats->sites, stats->site_count, by);
}

static void write_regrouped(const memory_job *job, bool by_function) {
    size_t count;
    lp_memory_totals *rows = lp_memory_regroup(job->trace, &job->stats, by_function, &count);
    lp_require_memory(rows);
    lp_sort_memory_totals(job->trace, rows, count,
                          measure_of(job, by_function ? LP_AT_PEAK : LP_LEAKED));
    write_totals(job, by_function ? "functions" : "zones", rows, count,
                 by_function ? BY_FUNCTION : BY_ZONE);
    free(rows);
}

/* People are spared a table whose one row says "no zone" beside one of functions. */
static void write_summary(const memory_job *job) {
    bool has_stacks = false, has_zones = false;
    for (size_t i = 0; i < job->stats.site_count; i++) {
        has_stacks |= job->stats.sites[i].stack != 0;
        has_zones |= job->stats.sites[i].site != 0;
    }
    const bool is_json = job->report->format == LP_REPORT_JSON;
    write_totals(job, "pools", job->stats.pools, job->stats.pool_count, BY_POOL);
    if (job->report->format == LP_REPORT_CSV)
        return;
    if (is_json || has_zones || !has_stacks)
        write_regrouped(job, false);
    if (is_json || has_stacks)
        write_regrouped(job, true);
}

static void write_tree(const memory_job *job) {
    const lp_memory_measure measure = measure_of(job, LP_AT_PEAK);
    const lp_tree_request request = lp_option_tree(job->arguments, job->report, &LP_FILTER_ALL);
    const size_t limit = lp_tree_limit(job->arguments, job->report);
    lp_profile profile;
    lp_tree tree;
    lp_require_memory(lp_memory_profile(job->trace, &job->stats, 0, measure, &profile) &&
                      lp_profile_tree(job->trace, &profile, &request, &tree));
    LP_WRITE_TABLE(job->report, tree.nodes, LP_MIN(tree.count, limit), limit, "nodes", node_columns,
                   job->trace, &tree,
                   (request.bottom_up ? LP_BOTTOM_UP : LP_TOP_DOWN) |
                       (measure == LP_CALLS || measure == LP_SHORT_LIVED ? IN_CALLS : IN_BYTES));
    lp_finish_tree(job->arguments, job->report, &request, &tree);
    free(profile.stacks);
}

static void write_folded(const memory_job *job) {
    uint64_t *weights =
        calloc((size_t)lapse_trace_get_info(job->trace)->last_stack + 1, sizeof *weights);
    lp_profile profile;
    lp_require_memory(weights && lp_memory_profile(job->trace, &job->stats, 0,
                                                   measure_of(job, LP_AT_PEAK), &profile));
    for (size_t i = 0; i < profile.count; i++)
        weights[profile.stacks[i].stack] += (uint64_t)profile.stacks[i].cost.ns;
    int error = lp_export_folded_weights(job->trace, weights, stdout);
    if (error && error != EPIPE)
        lp_fail("cannot write the stacks: %s", strerror(error));
    free(profile.stacks);
    free(weights);
}

static void write_leaks(const memory_job *job) {
    const lp_memory_stats *stats = &job->stats;
    if (job->report->format != LP_REPORT_CSV)
        write_totals(job, "pools", stats->pools, stats->pool_count, BY_POOL);
    if (stats->pool_count > 0)
        lp_report_gap(job->report);
    if (!LP_WRITE_TABLE(job->report, stats->leaks, stats->leak_count, SIZE_MAX, "leaks",
                        leak_columns, job->trace))
        lp_report_line(job->report, LP_STYLE_PLAIN, "No allocation is known to be still live.");
    lp_report_rest(job->report, stats->all_leaks, job->limit);
}

static memory_view choose_view(const lp_arguments *arguments) {
    memory_view chosen = SUMMARY;
    for (memory_view view = ZONES; view < SUMMARY; view++) {
        if (!lp_option_given(arguments, view_options[view]))
            continue;
        bool is_refined =
            (chosen == ZONES && view == STACKS) || (chosen == TREE && view == BOTTOM_UP);
        if (chosen != SUMMARY && !is_refined)
            lp_fail_usage(arguments, "--%s does not go with --%s", view_options[chosen],
                          view_options[view]);
        chosen = view;
    }
    if (chosen == LEAKS && lp_option_given(arguments, "sort"))
        lp_fail_usage(arguments, "--sort does not go with --leaks");
    if (chosen == FOLDED && lp_option_given(arguments, "format"))
        lp_fail_usage(arguments, "--format does not go with --folded");
    if (chosen != TREE && chosen != BOTTOM_UP &&
        (lp_option_given(arguments, "depth") || lp_option_given(arguments, "min-percent")))
        lp_fail_usage(arguments, "--depth and --min-percent go with --tree or --bottom-up");
    return chosen;
}

static void compute(memory_job *job, memory_view view) {
    if (view != FRAMES) {
        lp_require_memory(lp_memory_stats_compute(job->trace, job->filter, LP_MEMORY_BY_STACK,
                                                  view == LEAKS ? job->limit : 0, true,
                                                  &job->stats));
        return;
    }
    lp_frame_sets sets;
    lp_require_memory(lp_frame_sets_load(job->trace, &sets));
    lapse_id set = lp_option_frame_set(job->arguments, job->trace, &sets, job->filter)->id;
    free(sets.sets);
    lp_require_memory(lp_memory_stats_by_frame(job->trace, job->filter, set, &job->stats));
}

static void explain_what_is_missing(const memory_job *job) {
    int32_t sampled = 0;
    for (size_t i = 0; i < job->stats.pool_count; i++)
        sampled = LP_MAX(sampled, sample_bytes_of(job->trace, job->stats.pools[i].pool));
    if (sampled)
        lp_report_line(job->report, LP_STYLE_FAINT,
                       "The heap's figures are estimates, from a sample for each %s.",
                       lp_bytes_label(sampled).text);
    if (job->stats.pool_count == 0)
        lp_report_line(job->report, LP_STYLE_PLAIN,
                       lapse_trace_count_events(job->trace, 0, LAPSE_EVENT_ALLOCATE)
                           ? "No allocations match."
                           : "The trace has no allocations. Record with --heap, or report them "
                             "with LAPSE_ALLOC() and LAPSE_FREE().");
}

static int run_memory(const lp_arguments *arguments) {
    lp_report report = lp_report_open(arguments);
    const memory_view view = choose_view(arguments);
    memory_job job = {arguments, &report, .limit = lp_row_limit(arguments, &report)};
    measure_of(&job, LP_AT_PEAK); /* a wrong one fails before the work */
    job.trace = lp_trace_input_open(arguments->operands[0], 0);
    lp_filter filter = lp_trace_input_filter(arguments, job.trace);
    job.filter = &filter;
    compute(&job, view);

    lp_json_begin_object(&report.json, NULL);
    if (view == ZONES || view == FUNCTIONS)
        write_regrouped(&job, view == FUNCTIONS);
    else if (view == STACKS)
        write_rows(&job, "zones", BY_ZONE, LP_LEAKED);
    else if (view == FRAMES)
        write_rows(&job, "frames", BY_FRAME, LP_ALLOCATED);
    else if (view == LEAKS)
        write_leaks(&job);
    else if (view == FOLDED)
        write_folded(&job);
    else if (view == SUMMARY)
        write_summary(&job);
    else
        write_tree(&job);
    if (view != FOLDED) {
        explain_what_is_missing(&job);
        lp_report_warnings(&report, &job.stats.warnings);
    }
    lp_memory_stats_free(&job.stats);
    return lp_finish_answer(arguments, &report, job.trace, &filter,
                            view == ZONES || view == FRAMES ? 0 : LP_ABOUT_STACKS);
}

static const lp_option options[] = {
    LP_OPTION_NAME("pools"),
    LP_OPTIONS_TRACKS,
    LP_OPTIONS_RANGE,
    {"zones", 0, NULL, "only the table by zone"},
    {"stacks", 0, NULL, "that table, split further by the call stack that allocated"},
    {"functions", 0, NULL, "only the table by the function that allocated"},
    {"per-frame", 0, NULL, "a table by frame, with the most bytes allocated first"},
    {"tree", 0, NULL, "a call tree, from the outermost functions"},
    {"bottom-up", 0, NULL, "a call tree, from the functions that allocated to their callers"},
    {"depth", 0, "N", "only N levels of the tree"},
    {"min-percent", 0, "PERCENT",
     "leave out branches with less (default: 0.5 in a table, 0 in CSV and JSON)"},
    {"folded", 0, NULL, "folded stacks, for tools that draw flame graphs"},
    {"sort", 's', "MEASURE",
     "by peak, leaked, calls, short-lived or allocated (default: peak; leaked for zones and "
     "stacks)"},
    {"leaks", 0, NULL,
     "list the allocations that are still live, largest first, with their stacks"},
    LP_OPTION_LIMIT,
    LP_OPTION_FORMAT,
    {0}};

static const lp_example examples[] = {
    {"Peaks, and leaks by zone", "lapse memory run.lapse"},
    {"Which calls make the most short-lived allocations",
     "lapse memory run.lapse --bottom-up --sort short-lived"},
    {"The largest leaks in one pool", "lapse memory run.lapse --leaks --name textures"},
    {"What some frames allocated and did not free", "lapse memory run.lapse --frames 100:200"},
    {0}};

static const lp_keys keys[] = {
    {lp_memory_totals_columns, "pools", .conditions = BY_POOL},
    {lp_memory_totals_columns, "zones", .conditions = BY_ZONE},
    {lp_memory_totals_columns, "zones", "--stacks", .conditions = HAS_STACKS},
    {lp_memory_totals_columns, "functions", .conditions = BY_FUNCTION},
    {lp_memory_totals_columns, "frames", "--per-frame", .conditions = BY_FRAME},
    {node_columns, "nodes", "--tree", .conditions = LP_TOP_DOWN | IN_BYTES},
    {node_columns, "nodes", "--tree --sort calls", .conditions = IN_CALLS},
    {leak_columns, "leaks", .with = "--leaks"},
    {0}};

const lp_command lp_memory_command = {
    .name = "memory",
    .summary = "peak memory and leaks, by pool, zone and function",
    .usage = "TRACE [OPTION]...",
    .description = "Shows each pool's peak and what was still live at the end, and the same by the "
                   "zone and the function that allocated it. With a range or a choice of threads "
                   "it is about the "
                   "allocations made there, and 'live' means at the end of the range.",
    .options = options,
    .examples = examples,
    .keys = keys,
    .min_operands = 1,
    .max_operands = 1,
    .run = run_memory};
