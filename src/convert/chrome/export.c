/* One event a line, parents first, with times exact to the nanosecond.
 *
 * A complete event is the short way to write a zone, but readers find its end as ts + dur in
 * floating point. Where it should end just as another zone ends or begins, it may then overlap, and
 * speedscope loses the nesting. So a track with such ties gets begin and end events. */
#include "convert/export.h"

#include "convert/stream_output.h"
#include "convert/timeline.h"
#include "convert/track_labels.h"
#include "store/calls.h"
#include "store/owners.h"
#include "text/escape.h"
#include "text/units.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct writer {
    lapse_trace *trace;
    lp_stream_output output;
    lp_track_label *labels;
    bool has_events;
    lapse_id track; /* of the last zone */
    bool track_has_ties;
} writer;

/* printf would take most of the export's time. */
static void put_digits(lp_buffer *out, uint64_t number, size_t at_least) {
    char digits[20];
    size_t count = 0;
    for (; number || count < at_least; number /= 10)
        digits[sizeof digits - ++count] = (char)('0' + number % 10);
    lp_put_bytes(out, digits + sizeof digits - count, count);
}

static void put_integer(lp_buffer *out, const char *before, int64_t number) {
    lp_put_chars(out, before);
    if (number < 0)
        lp_put_chars(out, "-");
    put_digits(out, number < 0 ? 0 - (uint64_t)number : (uint64_t)number, 1);
}

static void put_microseconds(lp_buffer *out, const char *before, int64_t ns) {
    put_integer(out, before, ns / 1000);
    if (ns % 1000) {
        lp_put_chars(out, ".");
        put_digits(out, (uint64_t)(ns % 1000), 3);
    }
}

static void begin_event(writer *state, char phase, lapse_text name, lapse_id track) {
    lp_buffer *out = &state->output.buffer;
    const lp_track_label *label = &state->labels[track];
    lp_put_chars(out, state->has_events ? ",\n{\"ph\":\"" : "\n{\"ph\":\"");
    state->has_events = true;
    lp_put_bytes(out, &phase, 1);
    lp_put_chars(out, "\",\"name\":");
    lp_escape_json(out, name);
    put_integer(out, ",\"pid\":", label->pid);
    put_integer(out, ",\"tid\":", label->process == track ? label->pid : label->tid);
}

static void write_names(writer *state, const lapse_definition *track, lp_buffer *name) {
    lp_buffer *out = &state->output.buffer;
    bool is_process = track->kind == LAPSE_DEFINES_PROCESS;
    name->size = 0;
    lp_put_track_label(name, state->trace, track);
    if (name->size) {
        begin_event(state, 'M', lp_text_of(is_process ? "process_name" : "thread_name"), track->id);
        lp_put_chars(out, ",\"args\":{\"name\":");
        lp_escape_json(out, lp_buffer_text(name));
        lp_put_chars(out, "}}");
    }
    if (!is_process && track->line) {
        begin_event(state, 'M', lp_text_of("thread_sort_index"), track->id);
        put_integer(out, ",\"args\":{\"sort_index\":", track->line);
        lp_put_chars(out, "}}");
    }
}

static void put_arguments(lp_buffer *out, const lp_export_item *item) {
    for (unsigned i = 0; i < item->argument_count; i++) {
        const lp_argument *argument = &item->arguments[i];
        lp_put_chars(out, i ? ",\"" : ",\"args\":{\"");
        lp_put_chars(out, argument->key);
        lp_put_chars(out, "\":");
        if (argument->text.bytes)
            lp_escape_json(out, argument->text);
        else
            put_integer(out, "", argument->number);
    }
    if (item->argument_count)
        lp_put_chars(out, "}");
}

static bool has_ties(lapse_trace *trace, lapse_id track) {
    int64_t last_end[LAPSE_MAX_DEPTH + 1] = {0}; /* by depth */
    lapse_zone_cursor *cursor = lapse_zones_open(trace, track, INT64_MIN, INT64_MAX);
    bool found = !cursor;
    for (const lapse_zone *zone; !found && (zone = lapse_zones_next(cursor));) {
        found = zone->end <= LP_MAX(zone->begin, 0) || zone->end == last_end[zone->depth + 1] ||
                (zone->begin > 0 && zone->begin == last_end[zone->depth]);
        last_end[zone->depth] = zone->end;
    }
    lapse_zones_close(cursor);
    return found;
}

static bool write_item(void *context, const lp_export_item *item) {
    static const char phases[] = {
        [LP_ZONE_BEGIN] = 'B', [LP_ZONE_END] = 'E',  [LP_SPAN_BEGIN] = 'b',
        [LP_SPAN_END] = 'e',   [LP_INSTANT] = 'i',   [LP_COUNTER] = 'C',
        [LP_FLOW_BEGIN] = 's', [LP_FLOW_STEP] = 't', [LP_FLOW_END] = 'f'};
    writer *state = context;
    lp_buffer *out = &state->output.buffer;
    if (item->shape == LP_ZONE_BEGIN && item->track != state->track) {
        state->track = item->track;
        state->track_has_ties = has_ties(state->trace, item->track);
    }
    if (item->shape == LP_ZONE_END && !state->track_has_ties)
        return true;
    bool is_complete =
        item->shape == LP_ZONE_BEGIN && item->duration >= 0 && !state->track_has_ties;
    begin_event(state, is_complete ? 'X' : phases[item->shape], item->name, item->track);
    put_microseconds(out, ",\"ts\":", item->time);
    if (item->category) {
        lp_put_chars(out, ",\"cat\":");
        lp_escape_json(out, lp_text_of(item->category));
    }
    switch (item->shape) {
    case LP_ZONE_BEGIN:
    case LP_ZONE_END:
        if (is_complete)
            put_microseconds(out, ",\"dur\":", item->duration);
        break;
    case LP_INSTANT:
        lp_put_chars(out, state->labels[item->track].process == item->track ? ",\"s\":\"p\""
                                                                            : ",\"s\":\"t\"");
        break;
    case LP_COUNTER:
        lp_put_chars(out, ",\"args\":{\"value\":");
        if (item->is_integer)
            put_integer(out, "", item->integer);
        else
            lp_put_chars(out, lp_real_label(item->real).text);
        lp_put_chars(out, "}");
        break;
    default:
        lp_put_format(out, ",\"id\":\"0x%" PRIx64 "\"", item->id);
        if (item->shape == LP_FLOW_END) /* binds to the zone around it, not the next */
            lp_put_chars(out, ",\"bp\":\"e\"");
    }
    put_arguments(out, item);
    lp_put_chars(out, "}");
    return lp_stream_output_drain(&state->output);
}

/* A stack has a frame for its innermost location, and one for each function that is inlined into.
 */
static void put_frame_id(lp_buffer *out, const char *before, lapse_stack_id stack, unsigned level) {
    put_integer(out, before, (int64_t)stack * LAPSE_MAX_INLINE_DEPTH + level);
    lp_put_chars(out, "\"");
}

static bool write_stack_frames(writer *state) {
    lp_buffer *out = &state->output.buffer;
    const char *before = "\n\"";
    lp_put_chars(out, ",\"stackFrames\":{");
    for (uint64_t i = 1; i <= lapse_trace_get_info(state->trace)->last_stack; i++) {
        lapse_stack_id id = (lapse_stack_id)i;
        lp_call call = lp_innermost_call(state->trace, id);
        for (unsigned level = 0; call.symbol; call.symbol = call.symbol->inlined_into, level++) {
            const lapse_function *function = lp_function_of(state->trace, call.symbol->function);
            const lapse_definition *module = lapse_trace_definition(state->trace, function->module);
            put_frame_id(out, before, id, level);
            before = ",\n\"";
            lp_put_chars(out, ":{\"name\":");
            lp_escape_json(out, lp_text_of(function->name));
            lp_put_chars(out, ",\"category\":");
            lp_escape_json(out, lp_text_of(module ? module->name : ""));
            if (call.symbol->inlined_into)
                put_frame_id(out, ",\"parent\":\"", id, level + 1);
            else if (call.rest)
                put_frame_id(out, ",\"parent\":\"", call.rest, 0);
            lp_put_chars(out, "}");
        }
        if (!lp_stream_output_drain(&state->output))
            return false;
    }
    lp_put_chars(out, "\n}");
    return true;
}

static bool write_samples(writer *state) {
    lp_buffer *out = &state->output.buffer;
    lapse_event_cursor *samples =
        lapse_events_open(state->trace, LAPSE_FAMILY_SAMPLES, 0, INT64_MIN, INT64_MAX);
    bool going = samples;
    const char *before = "\n";
    lp_put_chars(out, ",\"samples\":[");
    for (const lapse_event *event; going && (event = lapse_events_next(samples));) {
        if (event->type != LAPSE_EVENT_SAMPLE || !event->stack)
            continue;
        lp_put_chars(out, before);
        before = ",\n";
        put_integer(out, "{\"name\":\"cpu-clock\",\"pid\":", state->labels[event->track].pid);
        put_integer(out, ",\"tid\":", state->labels[event->track].tid);
        if (event->core)
            put_integer(out, ",\"cpu\":", (int64_t)event->core - 1);
        put_microseconds(out, ",\"ts\":", LP_MAX(event->time, 0));
        put_integer(out, ",\"weight\":", lp_sample_weight(event));
        put_frame_id(out, ",\"sf\":\"", event->stack, 0);
        lp_put_chars(out, "}");
        going = lp_stream_output_drain(&state->output);
    }
    lapse_events_close(samples);
    lp_put_chars(out, "\n]");
    return going;
}

int lp_export_chrome(lapse_trace *trace, FILE *stream) {
    writer state = {.trace = trace, .output = {.stream = stream}, .labels = lp_label_tracks(trace)};
    lp_buffer name = {0};
    bool going = state.labels != NULL;
    lp_put_chars(&state.output.buffer, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    for (lapse_id id = 1; going && id <= lapse_trace_get_info(trace)->last_id; id++) {
        if (state.labels[id].process == id || lp_is_track(lapse_trace_definition(trace, id)))
            write_names(&state, lapse_trace_definition(trace, id), &name);
        going = !name.failed && lp_stream_output_drain(&state.output);
    }
    going = going && lp_walk_timeline(trace, write_item, &state) &&
            lp_walk_switches(trace, write_item, &state);
    lp_put_chars(&state.output.buffer, "\n]");
    if (going && lapse_trace_count_events(trace, 0, LAPSE_EVENT_SAMPLE))
        going = write_stack_frames(&state) && write_samples(&state);
    lp_put_chars(&state.output.buffer, "}\n");
    lp_buffer_free(&name);
    free(state.labels);
    return lp_stream_output_close(&state.output, going);
}
