/* lapse frames: how long the frames took, and why the worst were slow. */
#include "analysis/names.h"
#include "cli/frame_story.h"
#include "cli/trace_cells.h"
#include "cli/trace_input.h"
#include "text/units.h"

#include <inttypes.h>

#define SIXTY_A_SECOND_NS 16666667
#define OTHER_SETS_SHOWN 8

static const struct {
    const char *key, *title;
    double fraction;
} percentiles[] = {{"min_ns", "min", 0},    {"p50_ns", "p50", 0.5},  {"p90_ns", "p90", 0.9},
                   {"p95_ns", "p95", 0.95}, {"p99_ns", "p99", 0.99}, {"max_ns", "max", 1}};

static void write_figures(lp_report *report, const lp_frame_stats *stats, int64_t budget_ns) {
    lp_json *json = &report->json;
    size_t over = lp_frames_over_budget(stats, budget_ns);
    lp_json_int(json, "total_ns", stats->total_ns);
    lp_json_int(json, "mean_ns", stats->mean_ns);
    lp_json_int(json, "deviation_ns", stats->deviation_ns);
    lp_buffer line = {0};
    for (size_t i = 0; i < sizeof percentiles / sizeof *percentiles; i++) {
        int64_t ns = lp_frame_percentile(stats, percentiles[i].fraction);
        lp_json_int(json, percentiles[i].key, ns);
        lp_put_format(&line, "%s%s %s", i ? ", " : "", percentiles[i].title,
                      lp_duration_label(ns).text);
    }
    lp_json_int(json, "budget_ns", budget_ns);
    lp_json_uint(json, "over_budget", over);
    if (stats->count > 0) {
        lp_report_line(report, LP_STYLE_PLAIN, "  mean %s (%.1f a second), deviation %s",
                       lp_duration_label(stats->mean_ns).text,
                       1e9 / (double)LP_MAX(stats->mean_ns, 1),
                       lp_duration_label(stats->deviation_ns).text);
        lp_report_line(report, LP_STYLE_PLAIN, "  %s", lp_buffer_chars(&line));
        lp_report_line(report, over ? LP_STYLE_BAD : LP_STYLE_GOOD,
                       "  %s over the budget of %s (%.1f%%)", lp_count_label(over).text,
                       lp_duration_label(budget_ns).text,
                       100.0 * (double)over / (double)stats->count);
    }
    lp_buffer_free(&line);
}

static void write_left_out(lp_report *report, const lp_frame_stats *stats) {
    lp_json_uint(&report->json, "interrupted", stats->interrupted);
    if (stats->startup) {
        lp_json_int(&report->json, "startup_ns", lp_frame_duration(stats->startup));
        lp_report_line(
            report, LP_STYLE_FAINT, "  Left out: frame %" PRIu64 ", which holds the start-up (%s).",
            stats->startup->number, lp_duration_label(lp_frame_duration(stats->startup)).text);
    } else {
        lp_json_null(&report->json, "startup_ns");
    }
    if (stats->interrupted)
        lp_report_line(report, LP_STYLE_FAINT,
                       "  Left out: %s frame%s in which recording was suspended or lost data.",
                       lp_count_label(stats->interrupted).text, lp_plural(stats->interrupted));
}

static void write_sets(lp_report *report, const lapse_trace *trace, const lp_frames *frames,
                       const lp_frame_set *chosen) {
    lp_buffer others = {0};
    size_t other_count = 0;
    lp_json_begin_array(&report->json, "sets");
    for (const lp_frame_set *set = frames->sets; set < frames->sets + frames->count; set++) {
        const char *name = lp_name_of(trace, set->id);
        lp_json_begin_object(&report->json, NULL);
        lp_json_string(&report->json, "name", name);
        lp_json_uint(&report->json, "frames", set->count);
        lp_json_end_object(&report->json);
        if (set != chosen && other_count++ < OTHER_SETS_SHOWN)
            lp_put_format(&others, "%s%s (%s)", others.size ? ", " : "", name,
                          lp_count_label(set->count).text);
    }
    lp_json_end_array(&report->json);
    if (other_count > 0)
        lp_report_line(report, LP_STYLE_FAINT, "  Other sets, for --frame-set: %s%s.",
                       lp_buffer_chars(&others), other_count > OTHER_SETS_SHOWN ? " and more" : "");
    lp_buffer_free(&others);
}

static void write_list(lp_report *report, const lp_frame_set *set, const lp_filter *filter,
                       int64_t budget_ns) {
    static const lp_column columns[] = {
        {"frame", "frame", false},          {"start_ns", "start", false},
        {"duration_ns", "duration", false}, {"over_budget", NULL, false},
        {"startup", NULL, false},           {"interrupted", NULL, false},
        {"left_out", NULL, false},          {NULL, "", false}};
    lp_report_gap(report);
    lp_table *table = LP_TABLE_BEGIN(report, "frames", columns);
    for (const lp_frame *frame = set->frames; frame < set->frames + set->count; frame++) {
        if (frame->begin < filter->from || frame->end > filter->to)
            continue;
        bool over =
            !frame->is_startup && !frame->interrupted && lp_frame_duration(frame) > budget_ns;
        lp_table_style(table, over ? LP_STYLE_BAD : LP_STYLE_PLAIN);
        lp_cell_count(table, frame->number);
        lp_cell_time(table, frame->begin);
        lp_cell_duration(table, lp_frame_duration(frame));
        lp_cell_bool(table, over);
        lp_cell_bool(table, frame->is_startup);
        lp_cell_bool(table, frame->interrupted);
        if (lp_frame_left_out(frame))
            lp_cell_string(table, lp_frame_left_out(frame));
        else
            lp_cell_null(table);
        lp_cell_string(table, frame->is_startup                 ? "left out: start-up"
                              : frame->interrupted == LP_BY_GAP ? "left out: data was lost"
                              : frame->interrupted              ? "left out: suspended"
                              : over                            ? "over budget"
                                                                : "");
    }
    lp_table_end(table);
}

static void write_stories(const lp_arguments *arguments, lp_report *report, lapse_trace *trace,
                          const lp_frame_set *set, const lp_frame_stats *stats,
                          const lp_frame *asked) {
    /* However narrow the range, what is typical is learnt from the whole run. */
    lp_frame_stats whole;
    lp_require_memory(lp_frame_stats_compute(set, INT64_MIN, INT64_MAX, &whole));
    size_t count = (size_t)lp_option_number(arguments, "worst", 5, 0, 100000), slow = 0;
    int64_t typical_ns = lp_frame_percentile(&whole, 0.5);
    while (slow < LP_MIN(count, stats->count) &&
           lp_frame_duration(stats->slowest_first[slow]) > typical_ns)
        slow++;
    lp_write_frame_stories(report, trace, &whole, asked ? &asked : stats->slowest_first,
                           asked ? 1 : slow);
    lp_frame_stats_free(&whole);
}

static const lp_frame *find_asked_frame(const lp_arguments *arguments, const lp_frame_set *set) {
    if (!lp_option_given(arguments, "explain"))
        return NULL;
    uint64_t number = lp_option_number(arguments, "explain", 0, 0, UINT64_MAX);
    const lp_frame *frame = lp_frame_numbered(set, number);
    if (frame)
        return frame;
    lp_fail("the trace has no frame %" PRIu64 "; this set's are numbered %" PRIu64 " to %" PRIu64,
            number, set->frames[0].number, set->frames[set->count - 1].number);
}

/* Having no frames is an answer, unless the user asked for some in particular. */
static const lp_frame_set *choose_set(const lp_arguments *arguments, const lapse_trace *trace,
                                      const lp_frames *frames, const lp_filter *filter) {
    static lp_frame no_frame;
    static const lp_frame_set no_set = {.frames = &no_frame};
    if (lp_option_given(arguments, "frame-set") || lp_option_given(arguments, "explain") ||
        lp_frames_find(trace, frames, NULL, filter))
        return lp_trace_input_frame_set(arguments, trace, frames, filter);
    return &no_set;
}

static void write_heading(lp_report *report, const lapse_trace *trace, const lp_frame_set *set,
                          const lp_frame_stats *stats) {
    if (set->count == 0) {
        lp_json_null(&report->json, "set");
        lp_report_line(report, LP_STYLE_PLAIN,
                       "There are no frames. A program marks them with LAPSE_FRAME().");
    } else {
        lp_json_string(&report->json, "set", lp_name_of(trace, set->id));
        lp_report_line(report, LP_STYLE_HEADING, "Frame set %s: %s frame%s in %s",
                       lp_name_of(trace, set->id), lp_count_label(stats->count).text,
                       lp_plural(stats->count), lp_duration_label(stats->total_ns).text);
    }
    lp_json_uint(&report->json, "count", stats->count);
}

static int run_frames(const lp_arguments *arguments) {
    lp_report report = lp_report_open(arguments);
    int64_t budget_ns = lp_option_duration(arguments, "budget", SIXTY_A_SECOND_NS);
    lapse_trace *trace = lp_trace_input_open(arguments->operands[0], 0);
    lp_filter filter = lp_trace_input_filter(arguments, trace);
    lp_frames frames;
    lp_require_memory(lp_frames_load(trace, &frames));
    const lp_frame_set *set = choose_set(arguments, trace, &frames, &filter);
    const lp_frame *asked = find_asked_frame(arguments, set);
    lp_frame_stats stats;
    lp_require_memory(lp_frame_stats_compute(set, filter.from, filter.to, &stats));

    lp_json_begin_object(&report.json, NULL);
    write_heading(&report, trace, set, &stats);
    write_figures(&report, &stats, budget_ns);
    write_left_out(&report, &stats);
    write_sets(&report, trace, &frames, set);
    if (lp_option_given(arguments, "list"))
        write_list(&report, set, &filter, budget_ns);
    else
        write_stories(arguments, &report, trace, set, &stats, asked);

    lp_frame_stats_free(&stats);
    lp_frames_free(&frames);
    return lp_finish_answer(arguments, &report, trace, &filter,
                            LP_ABOUT_FRAMES |
                                (lp_option_given(arguments, "list") ? 0 : LP_ABOUT_ZONES));
}

static const lp_option options[] = {
    {"budget", 'b', "TIME", "count the frames that took longer (default: 16.7ms, 60 a second)"},
    {"worst", 'w', "N", "explain the N slowest frames (default: 5)"},
    {"explain", 0, "FRAME", "explain the frame with this number instead"},
    {"list", 0, NULL, "list every frame instead"},
    LP_OPTIONS_RANGE,
    LP_OPTION_PROCESS,
    LP_OPTION_FORMAT,
    {0}};

static const lp_example examples[] = {
    {"Why were the worst frames slow?", "lapse frames run.lapse"},
    {"Another set, against 120 frames a second",
     "lapse frames run.lapse --frame-set render --budget 8.3ms"},
    {"One frame", "lapse frames run.lapse --explain 1207"},
    {"Every frame's time, for a chart", "lapse frames run.lapse --list --format csv"},
    {0}};

const lp_command lp_frames_command = {
    .name = "frames",
    .summary = "frame times, and why the worst frames were slow",
    .usage = "TRACE [OPTION]...",
    .description =
        "Shows the percentiles of a set of frames and how many were over budget. For each "
        "of the worst frames it names the zones that took longer than they do in a "
        "typical frame, and says whether they were slower, were called more often or do "
        "not usually run at all.",
    .options = options,
    .examples = examples,
    .min_operands = 1,
    .max_operands = 1,
    .run = run_frames};
