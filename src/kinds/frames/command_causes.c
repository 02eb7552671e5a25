#include "kinds/frames/command_causes.h"

#include "cli/report_warnings.h"
#include "cli/table.h"
#include "kinds/frames/events.h"
#include "kinds/path/report.h"
#include "query/arithmetic.h"
#include "query/names.h"
#include "text/units.h"

#include <inttypes.h>
#include <stdlib.h>

#define CAUSES_ON_FRAME_THREAD 5
#define CAUSES_ON_OTHER_THREADS 3
#define CALLERS_FOR_PEOPLE 2
#define WAITS_WORTH_TELLING 20 /* one part in this many of the frame */
#define TEXT_FOR_PEOPLE 100
#define IN_CSV 1 /* which has no object for the frame around its causes */

typedef struct story {
    lp_report *report;
    lapse_trace *trace;
    const lp_frame *frame;
    lp_slow_frame explanation;
    const lp_frame_events *events;
} story;

static void put_excerpt(lp_buffer *out, lapse_text text) {
    lp_put_format(out, "\"%.*s%s\"", (int)LP_MIN(text.size, TEXT_FOR_PEOPLE),
                  text.size ? text.bytes : "", text.size > TEXT_FOR_PEOPLE ? "..." : "");
}

static void put_reason(lp_buffer *out, const lp_cause *cause) {
    lp_label here = lp_duration_label(cause->here.self_ns);
    lp_label typical = lp_duration_label(cause->typical.self_ns);
    lp_label calls = lp_count_label(cause->here.count);
    const char *of_self = cause->here.self_ns != cause->here.total_ns ||
                                  cause->typical.self_ns != cause->typical.total_ns
                              ? " of self time"
                              : "";
    switch (cause->kind) {
    case LP_CAUSE_MORE_CALLS:
        lp_put_format(out, "%s calls, typically %s", calls.text,
                      lp_count_label(cause->typical.count).text);
        break;
    case LP_CAUSE_ONE_CALL:
        lp_put_format(
            out, "one of %s calls took %s%s, typically %s", calls.text,
            lp_duration_label(cause->longest.self_ns).text, of_self,
            lp_duration_label(cause->typical.self_ns / (int64_t)cause->typical.count).text);
        break;
    case LP_CAUSE_DISCARDED:
        lp_put_format(out, "its discarded children took %s, typically %s", here.text, typical.text);
        break;
    case LP_CAUSE_UNUSUAL:
        lp_put_format(out, "%s call%s, none in a typical frame", calls.text,
                      lp_plural(cause->here.count));
        break;
    case LP_CAUSE_CHILDREN:
        lp_put_format(out, "%s with its children, ", lp_duration_label(cause->here.total_ns).text);
        if (cause->typical.count)
            lp_put_format(out, "typically %s", lp_duration_label(cause->typical.total_ns).text);
        else
            lp_put_chars(out, "none in a typical frame");
        break;
    default:
        lp_put_format(out, "took %s%s, typically %s", here.text, of_self, typical.text);
    }
}

static void put_callers(lp_buffer *out, const lapse_trace *trace, const lp_zone_call *call,
                        unsigned most) {
    unsigned count = LP_MIN(call->depth, most);
    /* Among automatic zones, the one that someone chose to mark says most about where this is. */
    bool needs_mark = call->marked_caller;
    for (unsigned i = 0; i < count; i++)
        needs_mark &= call->callers[i] != call->marked_caller;
    if (needs_mark) {
        lp_put_distinct_name(out, trace, call->marked_caller);
        lp_put_chars(out, " > ");
    }
    lp_put_chars(out, call->depth > count + needs_mark ? "... > " : "");
    for (unsigned i = count; i-- > 0;) {
        lp_put_distinct_name(out, trace, call->callers[i]);
        lp_put_chars(out, i ? " > " : "");
    }
}

static void write_line(const story *self, lp_style style, lp_buffer *line) {
    lp_report_line(self->report, style, "%s", lp_buffer_chars(line));
    lp_require_memory(!line->failed);
    lp_buffer_free(line);
}

static void emit_cause(const story *self, const lp_cause *cause) {
    const lp_zone_call *call = &cause->longest;
    lp_label excess = lp_duration_label(cause->excess_ns);
    lp_buffer line = {0};
    lp_put_format(&line, "%*s%s  %s", 12 - (int)strlen(excess.text), "+", excess.text,
                  cause->name.bytes);
    lp_put_chars(&line, lp_site_is_gpu(self->trace, cause->site) ? " (GPU)" : "");
    if (cause->threads > 1)
        lp_put_format(&line, ", summed over %s threads", lp_count_label(cause->threads).text);
    lp_put_chars(&line, ": ");
    put_reason(&line, cause);
    write_line(self, LP_STYLE_PLAIN, &line);
    if (!cause->site)
        return;

    lp_put_format(&line, "%14s%s ", "", cause->threads > 1 ? "the longest call on" : "on");
    lp_put_track_name(&line, self->trace, call->track);
    lp_put_chars(&line, call->depth ? ", in " : "");
    put_callers(&line, self->trace, call, CALLERS_FOR_PEOPLE);
    if (lapse_trace_definition(self->trace, cause->site)->line > 0) {
        lp_put_chars(&line, ", at ");
        lp_put_place(&line, self->trace, cause->site);
    }
    const lapse_text notes[] = {
        lp_text_compare(call->name, cause->name) ? call->name : (lapse_text){0}, call->text};
    for (size_t i = 0; i < 2; i++) {
        if (notes[i].size) {
            lp_put_chars(&line, ", ");
            put_excerpt(&line, notes[i]);
        }
    }
    write_line(self, LP_STYLE_FAINT, &line);
}

static void emit_waits(const story *self, const lp_frame_waits *waits) {
    if (waits->total_ns <= lp_frame_duration(self->frame) / WAITS_WORTH_TELLING)
        return;
    const lp_hold *wait = &waits->longest;
    lp_buffer line = {0};
    lp_put_chars(&line, "  Lock: ");
    lp_put_track_name(&line, self->trace, wait->track);
    lp_put_format(&line, " waited %s for %s behind ", lp_duration_label(waits->longest_ns).text,
                  lp_name_of(self->trace, wait->lock.kind));
    lp_put_track_name(&line, self->trace, wait->behind);
    lp_put_chars(&line, wait->behind_site ? " in " : "");
    lp_put_name_and_place(&line, self->trace, wait->behind_site);
    if (waits->total_ns > waits->longest_ns)
        lp_put_format(&line, "; %s of waits in all%s", lp_duration_label(waits->total_ns).text,
                      wait->track == self->frame->track ? "" : ", summed over the other threads");
    write_line(self, LP_STYLE_PLAIN, &line);
}

static void emit_events(const story *self) {
    const lp_frame_events *events = self->events;
    lp_buffer line = {0};
    emit_waits(self, &events->own_waits);
    emit_waits(self, &events->other_waits);
    if (events->stalled_ns > 0)
        lp_report_line(
            self->report, LP_STYLE_PLAIN,
            "  The profiler itself held threads up for %s in sum, because its pool was full.",
            lp_duration_label(events->stalled_ns).text);
    for (size_t i = 0; i < LP_MIN(events->message_count, LP_FRAME_MESSAGES); i++) {
        lp_put_chars(&line, "  Message: ");
        put_excerpt(&line, lp_buffer_text(&events->messages[i]));
        write_line(self, LP_STYLE_PLAIN, &line);
    }
    if (events->message_count > LP_FRAME_MESSAGES)
        lp_report_line(self->report, LP_STYLE_FAINT, "  ... and %s more messages",
                       lp_count_label(events->message_count - LP_FRAME_MESSAGES).text);
}

static void emit_what_is_unknown(const story *self) {
    const lp_frame *frame = self->frame;
    if (frame->interrupted)
        return;
    if (self->explanation.known_until < frame->end)
        lp_report_line(self->report, LP_STYLE_PLAIN,
                       "  The file lacks its thread's zones after %s.",
                       lp_time_label(self->explanation.known_until).text);
    else if (self->explanation.count == 0)
        lp_report_line(self->report, LP_STYLE_PLAIN, "  No zone stands out.");
}

static void emit_story(const story *self) {
    const lp_frame *frame = self->frame;
    int64_t duration = lp_frame_duration(frame), typical = self->explanation.typical_ns;
    lp_report_gap(self->report);
    lp_report_line(self->report, LP_STYLE_HEADING,
                   "Frame %" PRIu64 " at %s took %s, %s %s than a typical frame", frame->number,
                   lp_time_label(frame->begin).text, lp_duration_label(duration).text,
                   lp_duration_label(llabs(duration - typical)).text,
                   duration < typical ? "less" : "more");
    lp_write_explanation(self->report, self->trace, &self->explanation.path);
    if (self->explanation.count && self->explanation.causes->on_frame_thread)
        lp_report_line(self->report, LP_STYLE_PLAIN, "  Against a typical frame:");
    size_t told[2] = {0, 0}; /* on other threads, and on the frame's */
    for (size_t i = 0; i < self->explanation.count; i++) {
        const lp_cause *cause = &self->explanation.causes[i];
        bool own = cause->on_frame_thread;
        if (!own && told[own] == 0)
            lp_report_line(self->report, LP_STYLE_PLAIN, "  Meanwhile, on other threads:");
        if (told[own]++ < (own ? CAUSES_ON_FRAME_THREAD : CAUSES_ON_OTHER_THREADS))
            emit_cause(self, cause);
    }
    emit_what_is_unknown(self);
    emit_events(self);
}

static lp_cell callers_of(const void *row, lp_cell_context *context) {
    const lp_cause *cause = row;
    put_callers(&context->scratch, context->trace, &cause->longest, LP_CAUSE_CALLERS);
    return lp_scratch_cell(context, LP_CELL_TEXT);
}

/* clang-format off */
#define CAUSE(member) LP_FIELD(lp_cause, member)
#define FRAME (((story *)context->data)->frame)
LP_GETTER(frame_number, lp_cause, lp_int_cell((int64_t)FRAME->number))
LP_GETTER(frame_duration, lp_cause, lp_int_cell(lp_frame_duration(FRAME)))
LP_GETTER(kind_of, lp_cause, lp_string_cell(lp_cause_kind_name(row->kind)))
LP_GETTER(longest_of, lp_cause, lp_int_cell(lp_length(row->longest.begin, row->longest.end)))
const lp_column lp_cause_columns[] = {
    {"frame", LP_AS_COUNT, LP_GOT_BY(frame_number), "in CSV, the frame's number and duration",
     .when = IN_CSV},
    {"frame_ns", LP_AS_DURATION, LP_GOT_BY(frame_duration), LP_LIKEWISE, .when = IN_CSV},
    {"name", LP_AS_TEXT, CAUSE(name), "a zone that took longer than in a typical frame"},
    {"kind", LP_AS_TEXT, LP_GOT_BY(kind_of),
     "`slower`, `more_calls`, `one_call`, `unusual` (not in a typical frame), "
     "`children` (spread over many), `discarded_children` or `outside_zones`"},
    {"excess_ns", LP_AS_DURATION, CAUSE(excess_ns), "by how much self time"},
    {"self_ns", LP_AS_DURATION, CAUSE(here.self_ns), "in this frame, and in a typical one"},
    {"typical_self_ns", LP_AS_DURATION, CAUSE(typical.self_ns), LP_LIKEWISE},
    {"total_ns", LP_AS_DURATION, CAUSE(here.total_ns), LP_LIKEWISE},
    {"typical_total_ns", LP_AS_DURATION, CAUSE(typical.total_ns), LP_LIKEWISE},
    {"count", LP_AS_COUNT, CAUSE(here.count), LP_LIKEWISE},
    {"typical_count", LP_AS_COUNT, CAUSE(typical.count), LP_LIKEWISE},
    {"thread", LP_AS_TRACK, CAUSE(longest.track), "that of its longest call"},
    {"on_frame_thread", LP_AS_BOOL, CAUSE(on_frame_thread), "whether that ended the frame"},
    {"callers", LP_AS_TEXT, LP_GOT_BY(callers_of),
     "its longest call: the zones around it, its time and its notes"},
    {"longest_start_ns", LP_AS_TIME, CAUSE(longest.begin), LP_LIKEWISE},
    {"longest_ns", LP_AS_DURATION, LP_GOT_BY(longest_of), LP_LIKEWISE},
    {"longest_name", LP_AS_TEXT, CAUSE(longest.name), LP_LIKEWISE},
    {"longest_text", LP_AS_TEXT, CAUSE(longest.text), LP_LIKEWISE},
    LP_FILE_COLUMNS(CAUSE(site)),
    {"threads", LP_AS_COUNT, CAUSE(threads), "how many its times are summed over"},
    {0}};

LP_GETTER(start_of, story, lp_int_cell(row->frame->begin))
LP_GETTER(left_out, story, lp_string_cell(lp_frame_left_out(row->frame)))
LP_GETTER(own_waits, story, lp_int_cell(row->events->own_waits.total_ns))
LP_GETTER(other_waits, story, lp_int_cell(row->events->other_waits.total_ns))
LP_GETTER(stalled, story, lp_int_cell(row->events->stalled_ns))
LP_GETTER(message_count, story, lp_int_cell((int64_t)row->events->message_count))
const lp_column lp_worst_frame_columns[] = {
    {"frame", LP_AS_COUNT, LP_GOT_BY(frame_number), "its number"},
    {"start_ns", LP_AS_TIME, LP_GOT_BY(start_of), "when it began, and how long it took"},
    {"duration_ns", LP_AS_DURATION, LP_GOT_BY(frame_duration), LP_LIKEWISE},
    {"typical_ns", LP_AS_DURATION, LP_FIELD(story, explanation.typical_ns), "the median frame"},
    {"left_out", LP_AS_TEXT, LP_GOT_BY(left_out), "`startup`, `suspended`, `gap` or null"},
    {"known_until_ns", LP_AS_TIME, LP_FIELD(story, explanation.known_until),
     "before its end, if a cut file lacks the rest of its thread"},
    {"lock_wait_ns", LP_AS_DURATION, LP_GOT_BY(own_waits), "of its thread, and of all the others"},
    {"other_threads_lock_wait_ns", LP_AS_DURATION, LP_GOT_BY(other_waits), LP_LIKEWISE},
    {"stalled_ns", LP_AS_DURATION, LP_GOT_BY(stalled), "threads' waiting for the drain, summed"},
    {"message_count", LP_AS_COUNT, LP_GOT_BY(message_count), "messages in it, and the first texts"},
    LP_KEY("messages", LP_LIKEWISE),
    LP_EXPLANATION_KEYS,
    {0}};
/* clang-format on */

static void write_json(const story *self) {
    lp_json *json = &self->report->json;
    const lp_frame_events *events = self->events;
    lp_json_begin_object(json, NULL);
    lp_write_members(self->report, lp_worst_frame_columns, self, self->trace, self);
    lp_write_explanation(self->report, self->trace, &self->explanation.path);
    lp_json_begin_array(json, "messages");
    for (size_t i = 0; i < LP_MIN(events->message_count, LP_FRAME_MESSAGES); i++)
        lp_json_text(json, NULL, lp_buffer_text(&events->messages[i]));
    lp_json_end_array(json);
    LP_WRITE_TABLE(self->report, self->explanation.causes, self->explanation.count, SIZE_MAX,
                   "zones", lp_cause_columns, self->trace);
    lp_json_end_object(json);
}

void lp_write_frame_stories(lp_report *report, lapse_trace *trace, const lp_typical_frame *typical,
                            const lp_frame *frames, size_t count) {
    lp_warnings misuse = {0};
    lp_frame_events *events = count ? lp_frame_events_gather(trace, frames, count, &misuse) : NULL;
    lp_require_memory(count == 0 || events);
    lp_history history;
    lp_require_memory(lp_history_open(trace, &history));
    story self;
    lp_listing causes = {NULL, lp_cause_columns, trace, &self, .conditions = IN_CSV};
    lp_table_writer *csv = report->format == LP_REPORT_CSV ? lp_table_begin(report, &causes) : NULL;
    report->json.line_depth = 4;
    lp_json_begin_array(&report->json, "worst");
    for (size_t i = 0; i < count; i++) {
        self = (story){report, trace, &frames[i], .events = &events[i]};
        lp_require_memory(lp_slow_frame_explain(&history, typical, &frames[i], &self.explanation));
        for (size_t j = 0; csv && j < self.explanation.count; j++)
            lp_table_row(csv, &self.explanation.causes[j]);
        if (report->format == LP_REPORT_JSON)
            write_json(&self);
        else if (!csv)
            emit_story(&self);
        lp_slow_frame_free(&self.explanation);
    }
    lp_json_end_array(&report->json);
    lp_history_close(&history);
    if (csv)
        lp_table_end(csv);
    lp_report_warnings(report, &misuse);
    lp_warnings_free(&misuse);
    lp_frame_events_free(events, count);
}
