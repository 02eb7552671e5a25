/* Perfetto's own format: a protobuf Trace of TrackEvent packets, all on one sequence.
 *
 * A track's uuid is its id in the trace, and a site's id is the iid of its name and of its place
 * in the source. Field numbers are those of protos/perfetto/trace/ in google/perfetto. */
#include "export/export.h"

#include "convert/stream_output.h"
#include "convert/track_labels.h"
#include "export/items.h"
#include "store/calls.h"
#include "store/owners.h"
#include "text/escape.h"

#include <stdlib.h>

/* clang-format off */
enum { VARINT = 0, FIXED64 = 1, SIZED = 2 };
enum { TRACE_PACKET = 1 };
enum { PACKET_TIMESTAMP = 8, PACKET_SEQUENCE_ID = 10, PACKET_EVENT = 11, PACKET_INTERNED = 12,
       PACKET_FLAGS = 13, PACKET_TRACK = 60 };
enum { STATE_CLEARED = 1, NEEDS_STATE = 2 };
enum { TRACK_UUID = 1, TRACK_NAME = 2, TRACK_PROCESS = 3, TRACK_THREAD = 4, TRACK_PARENT = 5,
       TRACK_COUNTER = 8 };
enum { PID = 1, TID = 2, THREAD_NAME = 5, PROCESS_NAME = 6 };
enum { COUNTER_UNIT = 3, UNIT_NANOSECONDS = 1, UNIT_BYTES = 3, COUNTER_UNIT_NAME = 6 };
enum { EVENT_ANNOTATION = 4, EVENT_TYPE = 9, EVENT_NAME_IID = 10, EVENT_TRACK = 11,
       EVENT_CATEGORY = 22, EVENT_NAME = 23, EVENT_INTEGER = 30, EVENT_LOCATION_IID = 34,
       EVENT_REAL = 44, EVENT_FLOW = 47, EVENT_LAST_OF_FLOW = 48 };
enum { TYPE_BEGIN = 1, TYPE_END = 2, TYPE_INSTANT = 3, TYPE_COUNTER = 4 };
enum { INTERNED_NAME = 2, INTERNED_LOCATION = 4, IID = 1, NAME_TEXT = 2, LOCATION_FILE = 2,
       LOCATION_FUNCTION = 3, LOCATION_LINE = 4 };
enum { ANNOTATION_INTEGER = 4, ANNOTATION_TEXT = 6, ANNOTATION_NAME = 10 };
/* clang-format on */

enum {
    SEQUENCE = 1,
    REMEMBERED_ROWS = 1024
};

typedef struct perfetto_writer {
    lapse_trace *trace;
    lp_stream_output output;
    lp_buffer out, text;
    lp_track_label *labels;
    bool *interned; /* by id */
    /* Rows known to be described. Describing one again does no harm. */
    uint64_t described[REMEMBERED_ROWS];
} perfetto_writer;

static void put_number(lp_buffer *out, unsigned field, uint64_t number) {
    lp_put_varint(out, field << 3 | VARINT);
    lp_put_varint(out, number);
}

static void put_fixed(lp_buffer *out, unsigned field, uint64_t bits) {
    uint8_t bytes[8];
    lp_write_fixed(bytes, bits, sizeof bytes);
    lp_put_varint(out, field << 3 | FIXED64);
    lp_put_bytes(out, bytes, sizeof bytes);
}

/* Leaves one byte for the size, and returns where the content starts. */
static size_t open_field(lp_buffer *out, unsigned field) {
    lp_put_varint(out, field << 3 | SIZED);
    lp_put_varint(out, 0);
    return out->size;
}

static void close_field(lp_buffer *out, size_t start) {
    uint8_t size[LP_MAX_VARINT];
    size_t extra = (size_t)(lp_write_varint(size, out->size - start) - size) - 1;
    if (!lp_buffer_room(out, extra))
        return;
    if (extra)
        memmove(out->bytes + start + extra, out->bytes + start, out->size - start);
    memcpy(out->bytes + start - 1, size, extra + 1);
    out->size += extra;
}

static void put_text(lp_buffer *out, unsigned field, lapse_text text) {
    size_t start = open_field(out, field);
    lp_escape_utf8(out, text);
    close_field(out, start);
}

static size_t open_packet(lp_buffer *out) {
    size_t packet = open_field(out, TRACE_PACKET);
    put_number(out, PACKET_SEQUENCE_ID, SEQUENCE);
    return packet;
}

static void describe_track(perfetto_writer *state, const lapse_definition *track, lapse_text name) {
    lp_buffer *out = &state->out;
    const lp_track_label *label = &state->labels[track->id];
    size_t packet = open_packet(out), descriptor = open_field(out, PACKET_TRACK);
    put_number(out, TRACK_UUID, track->id);
    if (track->kind == LAPSE_DEFINES_PROCESS || track->kind == LAPSE_DEFINES_THREAD) {
        bool is_thread = track->kind == LAPSE_DEFINES_THREAD;
        size_t identity = open_field(out, is_thread ? TRACK_THREAD : TRACK_PROCESS);
        put_number(out, PID, (uint64_t)label->pid);
        if (is_thread)
            put_number(out, TID, (uint64_t)label->tid);
        if (name.size)
            put_text(out, is_thread ? THREAD_NAME : PROCESS_NAME, name);
        close_field(out, identity);
    } else {
        put_text(out, TRACK_NAME, name);
        if (label->process)
            put_number(out, TRACK_PARENT, label->process);
    }
    close_field(out, descriptor);
    close_field(out, packet);
}

static void put_counter(lp_buffer *out, lapse_plot_format format) {
    size_t counter = open_field(out, TRACK_COUNTER);
    if (format == LAPSE_PLOT_BYTES || format == LAPSE_PLOT_NANOSECONDS)
        put_number(out, COUNTER_UNIT, format == LAPSE_PLOT_BYTES ? UNIT_BYTES : UNIT_NANOSECONDS);
    else if (format == LAPSE_PLOT_PERCENT || format == LAPSE_PLOT_WATTS)
        put_text(out, COUNTER_UNIT_NAME, lp_text_of(format == LAPSE_PLOT_WATTS ? "W" : "%"));
    close_field(out, counter);
}

static void describe_row(perfetto_writer *state, const lp_export_item *item) {
    lp_buffer *out = &state->out;
    uint64_t *remembered = &state->described[item->id % REMEMBERED_ROWS];
    if (*remembered == item->id)
        return;
    *remembered = item->id;
    size_t packet = open_packet(out), descriptor = open_field(out, PACKET_TRACK);
    put_number(out, TRACK_UUID, item->id);
    put_number(out, TRACK_PARENT, item->track);
    put_text(out, TRACK_NAME, item->shape == LP_COUNTER ? item->name : item->row_name);
    if (item->shape == LP_COUNTER)
        put_counter(out, item->format);
    close_field(out, descriptor);
    close_field(out, packet);
}

static void intern_site(perfetto_writer *state, const lapse_definition *site) {
    lp_buffer *out = &state->out;
    size_t interned = open_field(out, PACKET_INTERNED), name = open_field(out, INTERNED_NAME);
    put_number(out, IID, site->id);
    put_text(out, NAME_TEXT, lp_label_of_site(state->trace, site->id, (lapse_text){0}));
    close_field(out, name);
    if (*site->file) {
        size_t location = open_field(out, INTERNED_LOCATION);
        put_number(out, IID, site->id);
        put_text(out, LOCATION_FILE, lp_text_of(site->file));
        put_text(out, LOCATION_FUNCTION, lp_text_of(site->detail));
        put_number(out, LOCATION_LINE, (uint32_t)site->line);
        close_field(out, location);
    }
    close_field(out, interned);
    state->interned[site->id] = true;
}

static void put_description(lp_buffer *out, const lp_export_item *item,
                            const lapse_definition *site) {
    if (site && !item->has_run_time_name)
        put_number(out, EVENT_NAME_IID, site->id);
    else
        put_text(out, EVENT_NAME, item->name);
    if (site && *site->file)
        put_number(out, EVENT_LOCATION_IID, site->id);
    if (item->category)
        put_text(out, EVENT_CATEGORY, lp_text_of(item->category));
    for (unsigned i = 0; i < item->argument_count; i++) {
        const lp_argument *argument = &item->arguments[i];
        size_t annotation = open_field(out, EVENT_ANNOTATION);
        put_text(out, ANNOTATION_NAME, lp_text_of(argument->key));
        if (argument->text.bytes)
            put_text(out, ANNOTATION_TEXT, argument->text);
        else
            put_number(out, ANNOTATION_INTEGER, (uint64_t)argument->number);
        close_field(out, annotation);
    }
}

static void put_event(lp_buffer *out, const lp_export_item *item, const lapse_definition *site) {
    static const unsigned types[] = {[LP_ZONE_BEGIN] = TYPE_BEGIN,   [LP_ZONE_END] = TYPE_END,
                                     [LP_SPAN_BEGIN] = TYPE_BEGIN,   [LP_SPAN_END] = TYPE_END,
                                     [LP_INSTANT] = TYPE_INSTANT,    [LP_COUNTER] = TYPE_COUNTER,
                                     [LP_FLOW_BEGIN] = TYPE_INSTANT, [LP_FLOW_STEP] = TYPE_INSTANT,
                                     [LP_FLOW_END] = TYPE_INSTANT};
    unsigned type = types[item->shape];
    bool on_row =
        item->shape == LP_SPAN_BEGIN || item->shape == LP_SPAN_END || type == TYPE_COUNTER;
    size_t event = open_field(out, PACKET_EVENT);
    put_number(out, EVENT_TYPE, type);
    put_number(out, EVENT_TRACK, on_row ? item->id : item->track);
    if (type == TYPE_COUNTER && item->is_integer) {
        put_number(out, EVENT_INTEGER, (uint64_t)item->integer);
    } else if (type == TYPE_COUNTER) {
        put_fixed(out, EVENT_REAL, lp_bits_of_double(item->real));
    } else if (type != TYPE_END) {
        put_description(out, item, site);
    }
    if (item->shape >= LP_FLOW_BEGIN)
        put_fixed(out, item->shape == LP_FLOW_END ? EVENT_LAST_OF_FLOW : EVENT_FLOW, item->id);
    close_field(out, event);
}

static bool write_item(void *context, const lp_export_item *item) {
    perfetto_writer *state = context;
    lp_buffer *out = &state->out;
    const lapse_definition *site = lapse_trace_definition(state->trace, item->site);
    if (item->shape == LP_SPAN_BEGIN || item->shape == LP_COUNTER)
        describe_row(state, item);
    size_t packet = open_packet(out);
    put_number(out, PACKET_TIMESTAMP, (uint64_t)item->time);
    if (site)
        put_number(out, PACKET_FLAGS, NEEDS_STATE);
    if (site && !state->interned[site->id])
        intern_site(state, site);
    put_event(out, item, site);
    close_field(out, packet);
    return lp_stream_output_drain(&state->output);
}

/* An instant named after the innermost function, with the stack as text. */
static bool write_sample(void *context, const lp_export_item *sample) {
    perfetto_writer *state = context;
    const lapse_symbol *innermost = lp_innermost_call(state->trace, sample->stack).symbol;
    lp_export_item item = *sample;
    item.shape = LP_INSTANT;
    item.name = lp_text_of(lp_function_of(state->trace, innermost ? innermost->function : 0)->name);
    state->text.size = 0;
    lp_put_stack(&state->text, state->trace, sample->stack);
    item.arguments[item.argument_count++] =
        (lp_argument){"stack", .text = lp_buffer_text(&state->text)};
    return !state->text.failed && write_item(state, &item);
}

static bool describe_tracks(perfetto_writer *state, bool processes) {
    bool going = true;
    for (lapse_id id = 1; going && id <= lapse_trace_get_info(state->trace)->last_id; id++) {
        const lapse_definition *track = lapse_trace_definition(state->trace, id);
        if (processes ? state->labels[id].process != id : !lp_is_track(track))
            continue;
        state->text.size = 0;
        lp_put_track_label(&state->text, state->trace, track);
        describe_track(state, track, lp_buffer_text(&state->text));
        going = !state->text.failed && lp_stream_output_drain(&state->output);
    }
    return going;
}

int lp_export_perfetto(lapse_trace *trace, FILE *stream) {
    perfetto_writer state = {
        .trace = trace,
        .output = {.stream = stream, .buffer = &state.out},
        .labels = lp_label_tracks(trace),
        .interned = calloc((size_t)lapse_trace_get_info(trace)->last_id + 1, sizeof(bool))};
    size_t first = open_packet(&state.out);
    put_number(&state.out, PACKET_FLAGS, STATE_CLEARED);
    close_field(&state.out, first);
    lp_exporter items = {.trace = trace, .write = write_item, .context = &state};
    lp_exporter samples = {.trace = trace, .write = write_sample, .context = &state};
    bool succeeded = state.labels && state.interned && describe_tracks(&state, true) &&
                     describe_tracks(&state, false) && lp_export_items(&items) &&
                     lp_export_samples(&samples);
    lp_buffer_free(&state.text);
    free(state.labels);
    free(state.interned);
    return lp_stream_output_close(&state.output, succeeded);
}
