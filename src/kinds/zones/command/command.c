/* lapse stats: where the time went, as a table, a call tree or a histogram. */
#include "cli/trace_input.h"
#include "kinds/zones/command/output.h"
#include "kinds/zones/command/tree_options.h"
#include "kinds/zones/partial_zones.h"

typedef enum view {
    TABLE = 1,
    TREE = 2,
    HISTOGRAM = 4
} view;

static view choose_view(const lp_arguments *arguments) {
    static const struct {
        const char *option;
        unsigned views;
    } limited[] = {{"group", TABLE},      {"sort", TABLE},          {"percentiles", TABLE},
                   {"exact", TABLE},      {"limit", TABLE | TREE},  {"depth", TREE},
                   {"min-percent", TREE}, {"histogram", HISTOGRAM}, {"bins", HISTOGRAM},
                   {"linear", HISTOGRAM}, {"name", TABLE | TREE},   {"waiting", TABLE}};
    view chosen = lp_option_given(arguments, "tree") || lp_option_given(arguments, "bottom-up")
                      ? TREE
                  : lp_option_given(arguments, "histogram") ? HISTOGRAM
                                                            : TABLE;
    for (size_t i = 0; i < sizeof limited / sizeof *limited; i++) {
        const char *option = limited[i].option;
        if (!lp_option_given(arguments, option) || (limited[i].views & chosen))
            continue;
        if (chosen == TABLE)
            lp_fail_usage(arguments, "--%s needs %s", option,
                          limited[i].views & TREE ? "--tree or --bottom-up" : "--histogram");
        lp_fail_usage(arguments, "--%s does not go with a %s", option,
                      chosen == TREE ? "call tree" : "histogram");
    }
    return chosen;
}

static int run_stats(const lp_arguments *arguments) {
    lp_report report = lp_report_open(arguments);
    view chosen = choose_view(arguments);
    lapse_trace *trace = lp_trace_input_open(arguments->operands[0], 0);
    lp_stats_job job = {arguments, &report, trace, lp_trace_input_filter(arguments, trace)};

    lp_json_begin_object(&report.json, NULL);
    bool found = chosen == TREE        ? lp_write_stats_tree(&job)
                 : chosen == HISTOGRAM ? lp_write_stats_histogram(&job)
                                       : lp_write_stats_table(&job);
    if (!found)
        lp_report_line(
            &report, LP_STYLE_PLAIN,
            lapse_trace_get_info(trace)->zones
                ? "No zones match. A name has to match as a whole, and a zone has to "
                  "lie wholly within a range."
            : lapse_trace_count_events(trace, 0, LAPSE_EVENT_SAMPLE)
                ? "The trace has samples, and no zones. `lapse samples` shows where its time went."
                : "The trace has no zones. A program marks them with LAPSE_ZONE().");
    return lp_finish_answer(arguments, &report, trace, &job.filter,
                            LP_ABOUT_ZONES |
                                (lp_stats_uses_switches(arguments) ? LP_ABOUT(SWITCHES) : 0));
}

static const lp_option options[] = {
    LP_OPTION_NAME("zones"),
    LP_OPTIONS_TRACKS,
    LP_OPTIONS_RANGE,
    {"group", 'g', "LIST",
     "split each site by any of name (the run-time name), text, value, thread, process and parent"},
    {"sort", 's', "COLUMN",
     "total (the default), self, count, mean, min, max, deviation, discarded, name, running, "
     "waiting, or a percentile such as p99"},
    LP_OPTION_LIMIT,
    {"percentiles", 0, "LIST", "more percentiles beside 50, 90 and 99, such as 95,99.9"},
    {"exact", 0, NULL, "exact percentiles in place of ones within 1 %; reads every zone"},
    {"waiting", 0, NULL, "divide each total into running and waiting, by the context switches"},
    {"tree", 0, NULL, "show the call tree; --name then chooses its roots"},
    {"bottom-up", 0, NULL, "show the zones with the most self time, and their callers below them"},
    LP_OPTIONS_TREE,
    {"histogram", 0, "PATTERN", "draw how long the zones with this name took"},
    {"bins", 0, "N", "at most N bars in the histogram (default: 20)"},
    {"linear", 0, NULL, "bars of equal width, in place of a logarithmic scale"},
    LP_OPTION_FORMAT,
    {0}};

static const lp_example examples[] = {
    {"The ten zones with the most time of their own",
     "lapse stats run.lapse --sort self --limit 10"},
    {"Some frames, thread by thread", "lapse stats run.lapse --frames 500:510 --group thread"},
    {"Who calls the allocator", "lapse stats run.lapse --bottom-up --name 'alloc*'"},
    {"How one zone's times are spread", "lapse stats run.lapse --histogram physics"},
    {"Which zones were off the processor", "lapse stats run.lapse --sort waiting"},
    {"For a spreadsheet", "lapse stats run.lapse --format csv > zones.csv"},
    {0}};

static const lp_keys keys[] = {
    {lp_stats_columns, .list = "zones"},
    {lp_partial_columns, .list = "partial_zones"},
    {lp_stats_columns, "zones", "--group name,text,value,parent,thread,process",
     .conditions = LP_TIMED - 1},
    {lp_stats_columns, "zones", "--waiting", .conditions = LP_TIMED},
    {lp_tree_columns, "nodes", "--tree", .conditions = LP_TOP_DOWN},
    {LP_COLUMNS(LP_KEY("name", "the pattern"), LP_KEY("count", "the zones that match it")),
     .with = "--histogram *"},
    {lp_bin_columns, .list = "bins"},
    {0}};

const lp_command lp_stats_command = {
    .name = "stats",
    .summary = "where the time went: statistics, call trees, histograms",
    .usage = "TRACE [OPTION]...\nTRACE --tree|--bottom-up [OPTION]...\nTRACE --histogram PATTERN "
             "[OPTION]...",
    .description = "Shows for each site how often its zones ran and how long they took. Total time "
                   "counts recursion once, and self time leaves out the children. With a range, a "
                   "zone counts if it lies wholly within it; the others that have time in it, and "
                   "unfinished ones, are listed apart.",
    .options = options,
    .examples = examples,
    .keys = keys,
    .min_operands = 1,
    .max_operands = 1,
    .run = run_stats};
