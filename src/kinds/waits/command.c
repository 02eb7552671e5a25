/* lapse waits: what threads were blocked on, where, and behind whom. */
#include "cli/table.h"
#include "cli/trace_input.h"
#include "kinds/waits/stats.h"
#include "kinds/zones/command/tree_options.h"
#include "text/units.h"

#include <stdlib.h>

static void write_totals(lp_report *report, const lapse_trace *trace, const lp_wait_stats *stats) {
    const lp_cost all = stats->profile.all;
    lp_write_members(report, lp_wait_total_columns, stats, NULL, NULL);
    if (!all.samples)
        return;
    lp_report_line(report, LP_STYLE_PLAIN, "%s wait%s, for %s over all threads",
                   lp_count_label(all.samples).text, lp_plural(all.samples),
                   lp_duration_label(all.ns).text);
    if (stats->unseen.samples)
        lp_report_line(report, LP_STYLE_BAD,
                       "%s of those of 1 ms or more (%.1f%% of the time) %s no stack%s",
                       lp_count_label(stats->unseen.samples).text,
                       100.0 * (double)stats->unseen.ns / (double)LP_MAX(all.ns, 1),
                       stats->unseen.samples == 1 ? "has" : "have",
                       lapse_trace_count_events(trace, 0, LAPSE_EVENT_WAIT)
                           ? ", as when a thread was woken soon but had to wait for a core."
                           : ". Stacks are recorded by lapse record --sample.");
    lp_report_gap(report);
}

/* clang-format off */
#define NODE(member) LP_FIELD(lp_tree_node, member)
LP_GETTER(name_of, lp_tree_node, lp_string_cell(lp_function_of(context->trace, row->site)->name))
LP_GETTER(share_of, lp_tree_node,
          lp_real_cell((double)row->total_ns / (double)LP_MAX(((lp_cost *)context->data)->ns, 1)))
static const lp_column node_columns[] = {
    LP_TREE_COLUMNS("function", NODE(depth), LP_AS_TEXT, LP_GOT_BY(name_of)),
    {"share", LP_AS_SHARE, LP_GOT_BY(share_of), "of the waits with this path of calls", .title = "share"},
    {"total_ns", LP_AS_DURATION, NODE(total_ns), LP_LIKEWISE, .title = "waited"},
    {"count", LP_AS_COUNT, NODE(count), LP_LIKEWISE, .title = "waits"},
    {0}};
/* clang-format on */

static void write_tree(const lp_arguments *arguments, lp_report *report, lapse_trace *trace,
                       const lp_profile *profile) {
    lp_tree_request request = lp_option_tree(arguments, report, &LP_FILTER_ALL);
    lp_tree tree;
    lp_require_memory(lp_profile_tree(trace, profile, &request, &tree));
    lp_table_writer *table = lp_table_begin(
        report, &(lp_listing){"nodes", node_columns, trace, &profile->all,
                              .conditions = request.bottom_up ? LP_BOTTOM_UP : LP_TOP_DOWN});
    for (size_t i = 0; i < LP_MIN(tree.count, lp_tree_limit(arguments, report)); i++)
        lp_table_row(table, &tree.nodes[i]);
    lp_table_end(table);
    lp_finish_tree(arguments, report, &request, &tree);
}

/* A reason that does not exist would only match nothing. */
static lp_patterns chosen_reasons(const lp_arguments *arguments) {
    const char *names[LAPSE_WAIT_STOPPED + 4] = {lp_wait_reason_name(LP_WAIT_SHORT),
                                                 lp_wait_reason_name(LP_WAIT_UNKNOWN)};
    for (unsigned reason = 0; reason <= LAPSE_WAIT_STOPPED; reason++)
        names[2 + reason] = lp_wait_reason_name(reason);
    lp_patterns reasons = lp_option_patterns(arguments, "reason");
    for (size_t i = 0; i < reasons.count; i++)
        lp_choice_of("reason", reasons.patterns[i], names);
    return reasons;
}

static int run_waits(const lp_arguments *arguments) {
    lp_report report = lp_report_open(arguments);
    const bool wants_tree =
        lp_option_given(arguments, "tree") || lp_option_given(arguments, "bottom-up");
    if (wants_tree && lp_option_given(arguments, "stacks"))
        lp_fail_usage(arguments, "--stacks does not go with a call tree");
    if (!wants_tree &&
        (lp_option_given(arguments, "depth") || lp_option_given(arguments, "min-percent")))
        lp_fail_usage(arguments, "--depth and --min-percent need --tree or --bottom-up");
    lp_wait_choice choice = {chosen_reasons(arguments), lp_option_patterns(arguments, "zone")};
    lapse_trace *trace = lp_trace_input_open(arguments->operands[0], 0);
    lp_filter filter = lp_trace_input_filter(arguments, trace);
    lp_wait_stats stats;
    lp_require_memory(lp_wait_stats_compute(trace, &filter, choice, &stats));
    lp_json_begin_object(&report.json, NULL);
    write_totals(&report, trace, &stats);
    const bool has_stacks =
        lp_option_given(arguments, "stacks") || !lp_report_is_for_people(&report);
    if (wants_tree)
        write_tree(arguments, &report, trace, &stats.profile);
    else
        LP_WRITE_TABLE(&report, stats.groups, stats.count, lp_row_limit(arguments, &report),
                       "waits", lp_wait_group_columns, trace, NULL,
                       has_stacks ? LP_WITH_WAIT_STACKS : 0);
    if (!stats.count)
        lp_report_line(&report, LP_STYLE_PLAIN,
                       lp_trace_has_switches(trace)
                           ? "No waits match."
                           : "The trace has no context switches, so it cannot tell running from "
                             "waiting. Record with lapse record --sample.");
    lp_wait_stats_free(&stats);
    free((void *)choice.reasons.patterns);
    free((void *)choice.zones.patterns);
    return lp_finish_answer(arguments, &report, trace, &filter,
                            LP_ABOUT(WAITS) | LP_ABOUT(SWITCHES) | LP_ABOUT_STACKS |
                                LP_ABOUT_ZONES);
}

static const lp_option options[] = {
    {"stacks", 0, NULL, "show the whole stack under each row"},
    {"reason", 'r', "REASON", "only waits on this, such as mutex, file or sleep; may be repeated"},
    {"zone", 'z', "PATTERN", "only waits whose innermost zone has this name; may be repeated"},
    {"name", 'n', "PATTERN", "only waits with such a function in their stack; may be repeated"},
    LP_OPTIONS_TRACKS,
    LP_OPTIONS_RANGE,
    LP_OPTION_LIMIT,
    {"tree", 0, NULL, "show the call tree of the time spent blocked"},
    {"bottom-up", 0, NULL, "show the functions that blocked, and their callers below them"},
    LP_OPTIONS_TREE,
    LP_OPTION_FORMAT,
    {0}};

static const lp_example examples[] = {
    {"Where the most time was spent blocked", "lapse waits run.lapse"},
    {"What held the main thread up in one frame",
     "lapse waits run.lapse -t main --frames 1207 --stacks"},
    {"Only locks, as a call tree", "lapse waits run.lapse --reason mutex --tree"},
    {0}};

static const lp_keys keys[] = {{.columns = lp_wait_total_columns},
                               {lp_wait_group_columns, "waits", .conditions = LP_WITH_WAIT_STACKS},
                               {node_columns, "nodes", "--tree", .conditions = LP_TOP_DOWN},
                               {0}};

const lp_command lp_waits_command = {
    .name = "waits",
    .summary = "what threads were blocked on, where, and behind whom",
    .usage = "TRACE [OPTION]...\nTRACE --tree|--bottom-up [OPTION]...",
    .description =
        "Ranks the times in which threads were blocked. Under lapse record --sample a wait of a "
        "millisecond or more has its stack, its system call, and its file, socket or lock; shorter "
        "ones are counted. Behind is the thread that ended the wait, such as the holder of the "
        "mutex. Where only timing suggests it, it is marked as inferred.",
    .options = options,
    .examples = examples,
    .keys = keys,
    .min_operands = 1,
    .max_operands = 1,
    .run = run_waits};
