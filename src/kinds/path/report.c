#include "kinds/path/report.h"

#include "kinds/path/sentence.h"
#include "query/names.h"

#define STRETCHES_FOR_PEOPLE 6
#define STRETCH_WORTH_TELLING 50 /* one part in this many of the path */

static void write_line(lp_report *report, lp_style style, lp_buffer *line) {
    lp_report_line(report, style, "%s", lp_buffer_chars(line));
    lp_require_memory(!line->failed);
    lp_buffer_free(line);
}

/* The length from which a stretch is among the longest. */
static int64_t shortest_shown(const lp_explanation *explanation) {
    int64_t longest[STRETCHES_FOR_PEOPLE] = {0};
    for (lp_path_stretch one = {0}; lp_next_path_stretch(&explanation->steps, &one);) {
        int64_t ns = one.ns;
        for (size_t place = 0; place < STRETCHES_FOR_PEOPLE; place++) {
            int64_t shorter = LP_MIN(ns, longest[place]);
            longest[place] = LP_MAX(ns, longest[place]);
            ns = shorter;
        }
    }
    return LP_MAX(longest[STRETCHES_FOR_PEOPLE - 1],
                  lp_length(explanation->range.from, explanation->range.to) /
                      STRETCH_WORTH_TELLING);
}

static void write_stretch(lp_report *report, const lapse_trace *trace, lapse_id own,
                          const lp_path_stretch *told) {
    const lp_path_step *step = told->first;
    unsigned states = lp_states_present(&told->times);
    lp_buffer line = {0};
    lp_put_format(&line, "%12s  ", lp_duration_label(told->ns).text);
    lp_put_thread_apart(&line, trace, step->leg.track, own);
    lp_put_chars(&line, step->is_inferred ? " (inferred)" : "");
    if (step->zone.site)
        lp_put_format(&line, " in %s", step->name.bytes ? step->name.bytes : "");
    if (step->zone.parent_site)
        lp_put_format(&line, " under %s", lp_name_of(trace, step->zone.parent_site));
    if (states & (states - 1)) {
        lp_put_chars(&line, ": ");
        lp_put_state_times(&line, &told->times);
    } else if (step->leg.state != LP_STATE_UNKNOWN) {
        bool is_idle = step->leg.state == LP_BLOCKED && lp_is_on_gpu(trace, step->leg.track);
        lp_put_format(&line, ": %s", is_idle ? "idle" : lp_thread_state_words(step->leg.state));
    }
    write_line(report, LP_STYLE_PLAIN, &line);
}

/* A path that never leaves its thread says no more than the zones do. */
static void write_steps(lp_report *report, const lapse_trace *trace,
                        const lp_explanation *explanation) {
    const lp_path_steps *steps = &explanation->steps;
    bool crosses = false;
    for (size_t i = 0; i < steps->count; i++)
        crosses |= steps->all[i].leg.track != explanation->range.track;
    if (!crosses)
        return;
    lp_report_line(report, LP_STYLE_PLAIN, "  Critical path, in order of time:");
    int64_t shortest = shortest_shown(explanation), rest_ns = 0;
    size_t told = 0, rest = 0;
    for (lp_path_stretch one = {0}; lp_next_path_stretch(steps, &one);) {
        if (one.ns >= shortest && told++ < STRETCHES_FOR_PEOPLE) {
            write_stretch(report, trace, explanation->range.track, &one);
        } else {
            rest += (size_t)(one.end - one.first);
            lp_accumulate(&rest_ns, one.ns);
        }
    }
    if (rest)
        lp_report_line(report, LP_STYLE_FAINT, "%12s  in %s shorter step%s",
                       lp_duration_label(rest_ns).text, lp_count_label(rest).text, lp_plural(rest));
}

static void write_for_people(lp_report *report, const lapse_trace *trace,
                             const lp_explanation *explanation) {
    if (!explanation->sentence.size)
        return;
    lp_report_line(report, LP_STYLE_PLAIN, "  %.*s", (int)explanation->sentence.size,
                   (const char *)explanation->sentence.bytes);
    if (lp_states_present(&explanation->states) & ~(1u << LP_STATE_UNKNOWN)) {
        lp_buffer line = {0};
        lp_put_chars(&line, "  States of ");
        lp_put_track_name(&line, trace, explanation->range.track);
        lp_put_chars(&line, ": ");
        lp_put_state_times(&line, &explanation->states);
        write_line(report, LP_STYLE_FAINT, &line);
    }
    write_steps(report, trace, explanation);
}

/* clang-format off */
LP_GETTER(blamed_thread, lp_blame, lp_int_cell(row->step ? row->step->leg.track : 0))
LP_GETTER(blamed_zone, lp_blame, row->share && row->share->name.size ? lp_text_cell(row->share->name)
          : lp_int_cell(row->share ? row->share->key.site : 0))
LP_GETTER(bound_of, lp_blame, row->bound ? lp_string_cell(lp_bound_name(row->bound)) : LP_NULL_CELL)
static const lp_column blame_columns[] = {
    {"cause_thread", LP_AS_TRACK, LP_GOT_BY(blamed_thread)},
    {"cause_zone", LP_AS_NAME, LP_GOT_BY(blamed_zone)},
    {"bound", LP_AS_TEXT, LP_GOT_BY(bound_of)},
    {0}};
/* clang-format on */

void lp_write_explanation(lp_report *report, lapse_trace *trace,
                          const lp_explanation *explanation) {
    if (lp_report_is_for_people(report))
        write_for_people(report, trace, explanation);
    if (report->format != LP_REPORT_JSON)
        return;
    lp_json *json = &report->json;
    lp_json_string(json, "cause", explanation->cause);
    lp_write_members(report, blame_columns, &explanation->blame, trace, NULL);
    lp_json_text(json, "sentence", lp_buffer_text(&explanation->sentence));
    lp_json_bool(json, "inferred", explanation->is_inferred);
    lp_json_begin_object(json, "states");
    lp_write_members(report, lp_state_columns, &explanation->states, trace, NULL);
    lp_json_end_object(json);
    LP_WRITE_TABLE(report, explanation->steps.all, explanation->steps.count, SIZE_MAX, "path",
                   lp_path_step_columns, trace);
}
