/* lapse path: which zones decide how long frames take, or the calls of one zone. */
#include "cli/trace_input.h"
#include "kinds/frames/options.h"
#include "kinds/frames/slow_frame.h"
#include "kinds/path/report.h"
#include "kinds/path/summary.h"
#include "kinds/zones/calls.h"
#include "query/names.h"

#include <stdlib.h>

/* clang-format off */
static const lp_column longest_columns[] = {
    {"thread", LP_AS_TRACK, LP_FIELD(lp_track_range, track), "where and when it was"},
    {"start_ns", LP_AS_TIME, LP_FIELD(lp_track_range, from), LP_LIKEWISE},
    {"end_ns", LP_AS_TIME, LP_FIELD(lp_track_range, to), LP_LIKEWISE},
    LP_EXPLANATION_KEYS,
    {0}};
/* clang-format on */

static bool add_call(void *summary, const lapse_zone *zone) {
    return lp_path_summary_add(summary, (lp_track_range){zone->track, zone->begin, zone->end});
}

/* Of the main thread that ends last, or else of the first thread that was chosen. */
static bool add_range(lp_path_summary *summary, lapse_trace *trace, const lp_filter *filter) {
    lp_track_range best = {0};
    bool has_main = false;
    const lapse_definition *thread;
    for (lapse_id id = 1; (thread = lapse_trace_definition(trace, id)); id++) {
        bool is_main = thread->flags & LAPSE_THREAD_IS_MAIN;
        lp_track_range life = {.track = id};
        if (thread->kind != LAPSE_DEFINES_THREAD || !lp_filter_has_track(filter, id) ||
            (best.track && !is_main))
            continue;
        if (!lp_thread_life(trace, id, &life.from, &life.to))
            return false;
        if (life.from < life.to && (!has_main || life.to > best.to)) {
            best = life;
            has_main = is_main;
        }
    }
    best.from = LP_MAX(best.from, filter->from);
    best.to = LP_MIN(best.to, filter->to);
    return best.from >= best.to || lp_path_summary_add(summary, best);
}

/* Returns what the paths are of. */
static const char *add_paths(const lp_arguments *arguments, lapse_trace *trace,
                             const lp_filter *filter, lp_path_summary *summary) {
    if (lp_option_given(arguments, "zone")) {
        lp_filter zones = *filter;
        zones.names = lp_option_patterns(arguments, "zone");
        lp_require_memory(lp_visit_outermost_calls(trace, &zones, add_call, summary));
        free((void *)zones.names.patterns);
        return "call";
    }
    lp_frame_sets sets;
    lp_require_memory(lp_frame_sets_load(trace, &sets));
    bool has_frames =
        lp_option_given(arguments, "frame-set") ||
        (!lp_option_given(arguments, "thread") && lp_frame_sets_find(trace, &sets, NULL, filter));
    lp_require_memory(
        has_frames
            ? lp_add_frame_paths(summary, lp_option_frame_set(arguments, trace, &sets, filter)->id,
                                 filter->from, filter->to)
            : add_range(summary, trace, filter));
    free(sets.sets);
    return has_frames ? "frame" : "range";
}

static void write_heading(lp_report *report, const lp_path_summary *summary, const char *subject) {
    lp_report_line(report, LP_STYLE_HEADING, "Critical path of %s %s%s, %s in all",
                   lp_count_label(summary->count).text, subject, lp_plural(summary->count),
                   lp_duration_label(summary->total_ns).text);
    lp_buffer states = {0};
    lp_put_state_times(&states, &summary->states);
    lp_report_line(report, LP_STYLE_PLAIN, "  %s", lp_buffer_chars(&states));
    lp_buffer_free(&states);
    lp_report_line(report, LP_STYLE_PLAIN, "  %.1f%% is serial: at most one thread worked.",
                   100 * lp_share_of_paths(summary, summary->serial_ns));
    if (summary->inferred_ns)
        lp_report_line(report, LP_STYLE_FAINT,
                       "  %.1f%% lies behind wakers that only timing suggests.",
                       100 * lp_share_of_paths(summary, summary->inferred_ns));
    if (summary->states.ns[LP_STATE_UNKNOWN] > summary->total_ns / 100)
        lp_report_line(report, LP_STYLE_FAINT,
                       "  Without context switches, running cannot be told from waiting, and only "
                       "recorded locks, flows and barriers are followed.");
    lp_report_gap(report);
}

static void write_longest(lp_report *report, lapse_trace *trace, lp_path_summary *summary) {
    lp_explanation explanation;
    summary->history.reads_ahead = false;
    lp_require_memory(lp_explain(&summary->history, summary->longest, NULL, &explanation));
    lp_report_gap(report);
    lp_report_line(report, LP_STYLE_HEADING, "%s at %s took %s",
                   summary->count > 1 ? "The longest" : "The one",
                   lp_time_label(summary->longest.from).text,
                   lp_duration_label(lp_length(summary->longest.from, summary->longest.to)).text);
    lp_json_begin_object(&report->json, "longest");
    lp_write_members(report, longest_columns, &summary->longest, trace, NULL);
    lp_write_explanation(report, trace, &explanation);
    lp_json_end_object(&report->json);
    lp_explanation_free(&explanation);
}

static int run_path(const lp_arguments *arguments) {
    lp_report report = lp_report_open(arguments);
    size_t limit = lp_row_limit(arguments, &report);
    lapse_trace *trace = lp_trace_input_open(arguments->operands[0], 0);
    lp_filter filter = lp_trace_input_filter(arguments, trace);
    lp_path_summary summary;
    lp_require_memory(lp_path_summary_start(trace, &summary));
    const char *subject = add_paths(arguments, trace, &filter, &summary);
    lp_require_memory(!summary.failed && lp_path_summary_finish(&summary));

    lp_json_begin_object(&report.json, NULL);
    lp_write_members(&report, lp_path_summary_columns, &summary, trace, subject);
    if (summary.count)
        write_heading(&report, &summary, subject);
    else
        lp_report_line(&report, LP_STYLE_PLAIN, "No %s matches.", subject);
    LP_WRITE_TABLE(&report, summary.zones, summary.zone_count, limit, "zones",
                   lp_summed_zone_columns, trace, &summary,
                   lp_states_present(&summary.states) & (1u << LP_PREEMPTED | 1u << LP_BLOCKED));
    if (summary.count && strcmp(subject, "frame") != 0)
        write_longest(&report, trace, &summary);
    lp_path_summary_free(&summary);
    return lp_finish_answer(arguments, &report, trace, &filter,
                            LP_ABOUT_ZONES | LP_ABOUT(FRAMES) | LP_ABOUT(SWITCHES));
}

static const lp_option options[] = {
    {"zone", 'z', "PATTERN", "the paths of the calls of these zones instead; may be repeated"},
    LP_OPTIONS_TRACKS,
    LP_OPTIONS_RANGE,
    LP_OPTION_LIMIT,
    LP_OPTION_FORMAT,
    {0}};

static const lp_example examples[] = {
    {"What is worth optimising?", "lapse path run.lapse"},
    {"What a zone waits for, and its longest call", "lapse path run.lapse --zone 'load level'"},
    {0}};

static const lp_keys keys[] = {{.columns = lp_path_summary_columns},
                               {lp_summed_zone_columns, .list = "zones"},
                               {longest_columns, "longest", .with = "--zone *"},
                               {lp_state_columns, "longest.states", .with = "--zone *"},
                               {lp_path_step_columns, "longest.path", .with = "--zone *"},
                               {0}};

const lp_command lp_path_command = {
    .name = "path",
    .summary = "the critical path: which zones decide how long frames take",
    .usage = "TRACE [OPTION]...",
    .description =
        "Walks back from the end of each frame through waits, locks, flows, MPI messages and "
        "barriers, to the work that decided its length. Shows each zone's share of these paths "
        "beside all of its time, and how much of the time at most one thread worked. With no "
        "frames, or with --thread, the path is that of one thread's whole life.",
    .options = options,
    .examples = examples,
    .keys = keys,
    .min_operands = 1,
    .max_operands = 1,
    .run = run_path};
