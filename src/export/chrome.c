/* One event a line, parents first, with times exact to the nanosecond.
 *
 * A complete event is the short way to write a zone, but readers find its end as ts + dur in
 * floating point. Where it should end just as another zone ends or begins, it may then overlap, and
 * speedscope loses the nesting. So a track with such ties gets begin and end events. */
#include "export/export.h"

#include "convert/stream_output.h"
#include "convert/track_labels.h"
#include "export/items.h"
#include "store/calls.h"
#include "store/owners.h"
#include "text/json.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct chrome_writer {
    lapse_trace *trace;
    lp_json json;
    lp_stream_output output;
    lp_track_label *labels;
    lapse_id track; /* of the last zone */
    bool track_has_ties, has_samples;
} chrome_writer;

static void begin_event(chrome_writer *state, const char *phase, lapse_text name, lapse_id track) {
    lp_json *json = &state->json;
    const lp_track_label *label = &state->labels[track];
    lp_json_break_line(json);
    lp_json_begin_object(json, NULL);
    lp_json_string(json, "ph", phase);
    lp_json_text(json, "name", name);
    lp_json_int(json, "pid", label->pid);
    lp_json_int(json, "tid", label->process == track ? label->pid : label->tid);
}

static bool end_event(chrome_writer *state, const lp_argument *arguments, unsigned count) {
    lp_json *json = &state->json;
    if (count) {
        lp_json_begin_object(json, "args");
        for (const lp_argument *argument = arguments; argument < arguments + count; argument++)
            if (argument->text.bytes)
                lp_json_text(json, argument->key, argument->text);
            else
                lp_json_int(json, argument->key, argument->number);
        lp_json_end_object(json);
    }
    lp_json_end_object(json);
    return lp_stream_output_drain(&state->output);
}

static void write_names(chrome_writer *state, const lapse_definition *track, lp_buffer *name) {
    bool is_process = track->kind == LAPSE_DEFINES_PROCESS;
    name->size = 0;
    lp_put_track_label(name, state->trace, track);
    if (name->size) {
        begin_event(state, "M", lp_text_of(is_process ? "process_name" : "thread_name"), track->id);
        end_event(state, &(lp_argument){"name", .text = lp_buffer_text(name)}, 1);
    }
    if (!is_process && track->line) {
        begin_event(state, "M", lp_text_of("thread_sort_index"), track->id);
        end_event(state, &(lp_argument){"sort_index", .number = track->line}, 1);
    }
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
    static const char phases[][2] = {
        [LP_ZONE_BEGIN] = "B", [LP_ZONE_END] = "E",  [LP_SPAN_BEGIN] = "b",
        [LP_SPAN_END] = "e",   [LP_INSTANT] = "i",   [LP_COUNTER] = "C",
        [LP_FLOW_BEGIN] = "s", [LP_FLOW_STEP] = "t", [LP_FLOW_END] = "f"};
    chrome_writer *state = context;
    lp_json *json = &state->json;
    if (item->shape == LP_RUN)
        return true;
    if (item->shape == LP_ZONE_BEGIN && item->track != state->track) {
        state->track = item->track;
        state->track_has_ties = has_ties(state->trace, item->track);
    }
    if (item->shape == LP_ZONE_END && !state->track_has_ties)
        return true;
    bool is_complete =
        item->shape == LP_ZONE_BEGIN && item->duration >= 0 && !state->track_has_ties;
    begin_event(state, is_complete ? "X" : phases[item->shape], item->name, item->track);
    lp_json_thousandths(json, "ts", item->time);
    if (item->category)
        lp_json_string(json, "cat", item->category);
    char id[20];
    switch (item->shape) {
    case LP_ZONE_BEGIN:
    case LP_ZONE_END:
        if (is_complete)
            lp_json_thousandths(json, "dur", item->duration);
        break;
    case LP_INSTANT:
        lp_json_string(json, "s", state->labels[item->track].process == item->track ? "p" : "t");
        break;
    case LP_COUNTER:
        lp_json_begin_object(json, "args");
        if (item->is_integer)
            lp_json_int(json, "value", item->integer);
        else
            lp_json_real(json, "value", item->real);
        lp_json_end_object(json);
        break;
    default:
        (void)snprintf(id, sizeof id, "0x%" PRIx64, item->id);
        lp_json_string(json, "id", id);
        if (item->shape == LP_FLOW_END) /* binds to the zone around it, not the next */
            lp_json_string(json, "bp", "e");
    }
    return end_event(state, item->arguments, item->argument_count);
}

static void end_list(lp_json *json, void (*end)(lp_json *json)) {
    lp_put_chars(&json->out, "\n");
    end(json);
}

/* A stack has a frame for its innermost location, and one for each function that is inlined into.
 */
static const char *frame_id(char (*digits)[24], lapse_stack_id stack, unsigned level) {
    (void)snprintf(*digits, sizeof *digits, "%" PRIu64,
                   (uint64_t)stack * LAPSE_MAX_INLINE_DEPTH + level);
    return *digits;
}

static void write_stack_frames(chrome_writer *state) {
    lp_json *json = &state->json;
    char digits[24];
    lp_json_begin_object(json, "stackFrames");
    for (uint64_t i = 1; i <= lapse_trace_get_info(state->trace)->last_stack &&
                         lp_stream_output_drain(&state->output);
         i++) {
        lapse_stack_id id = (lapse_stack_id)i;
        lp_call call = lp_innermost_call(state->trace, id);
        for (unsigned level = 0; call.symbol; call.symbol = call.symbol->inlined_into, level++) {
            const lapse_function *function = lp_function_of(state->trace, call.symbol->function);
            const lapse_definition *module = lapse_trace_definition(state->trace, function->module);
            lp_json_break_line(json);
            lp_json_begin_object(json, frame_id(&digits, id, level));
            lp_json_string(json, "name", function->name);
            lp_json_string(json, "category", module ? module->name : "");
            if (call.symbol->inlined_into)
                lp_json_string(json, "parent", frame_id(&digits, id, level + 1));
            else if (call.rest)
                lp_json_string(json, "parent", frame_id(&digits, call.rest, 0));
            lp_json_end_object(json);
        }
    }
    end_list(json, lp_json_end_object);
}

static bool write_sample(void *context, const lp_export_item *sample) {
    chrome_writer *state = context;
    lp_json *json = &state->json;
    if (!state->has_samples) {
        write_stack_frames(state);
        lp_json_begin_array(json, "samples");
        state->has_samples = true;
    }
    if (!sample->stack)
        return true;
    char digits[24];
    lp_json_break_line(json);
    lp_json_begin_object(json, NULL);
    lp_json_string(json, "name", "cpu-clock");
    lp_json_int(json, "pid", state->labels[sample->track].pid);
    lp_json_int(json, "tid", state->labels[sample->track].tid);
    if (sample->core)
        lp_json_int(json, "cpu", (int64_t)sample->core - 1);
    lp_json_thousandths(json, "ts", sample->time);
    lp_json_int(json, "weight", sample->duration);
    lp_json_string(json, "sf", frame_id(&digits, sample->stack, 0));
    return end_event(state, NULL, 0);
}

int lp_export_chrome(lapse_trace *trace, FILE *stream) {
    chrome_writer state = {.trace = trace,
                           .output = {.stream = stream, .buffer = &state.json.out},
                           .labels = lp_label_tracks(trace)};
    lp_exporter items = {.trace = trace, .write = write_item, .context = &state};
    lp_exporter samples = {.trace = trace, .write = write_sample, .context = &state};
    lp_json *json = &state.json;
    lp_buffer name = {0};
    bool going = state.labels != NULL;
    lp_json_begin_object(json, NULL);
    lp_json_string(json, "displayTimeUnit", "ns");
    lp_json_begin_array(json, "traceEvents");
    for (lapse_id id = 1; going && id <= lapse_trace_get_info(trace)->last_id; id++) {
        if (state.labels[id].process == id || lp_is_track(lapse_trace_definition(trace, id)))
            write_names(&state, lapse_trace_definition(trace, id), &name);
        going = !name.failed && !state.output.error;
    }
    going = going && lp_export_items(&items);
    end_list(json, lp_json_end_array);
    going = going && lp_export_samples(&samples);
    if (state.has_samples)
        end_list(json, lp_json_end_array);
    lp_json_end_object(json);
    lp_put_chars(&json->out, "\n");
    lp_buffer_free(&name);
    free(state.labels);
    return lp_stream_output_close(&state.output, going);
}
