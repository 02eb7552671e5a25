/* Perfetto's own format: a protobuf Trace, mostly of TrackEvent packets.
 *
 * A track's uuid is its id in the trace, and a site's id is the iid of its name and of its place
 * in the source. */
#include "export/export.h"

#include "convert/stream_output.h"
#include "convert/track_labels.h"
#include "export/perfetto_packets.h"
#include "store/owners.h"

#include <stdlib.h>

enum {
    REMEMBERED_ROWS = 1024
};

typedef struct perfetto_writer {
    lapse_trace *trace;
    lp_stream_output output;
    lp_buffer out, text;
    lp_track_label *labels;
    lp_system_writer system;
    bool *interned; /* by id */
    /* Rows known to be described. Describing one again does no harm. */
    uint64_t described[REMEMBERED_ROWS];
} perfetto_writer;

static void describe_track(perfetto_writer *state, const lapse_definition *track, lapse_text name) {
    lp_buffer *out = &state->out;
    const lp_track_label *label = &state->labels[track->id];
    size_t packet = lp_open_packet(out, LP_EVENT_SEQUENCE),
           descriptor = lp_open_field(out, PACKET_TRACK);
    lp_put_number_field(out, TRACK_UUID, track->id);
    if (track->kind == LAPSE_DEFINES_PROCESS || track->kind == LAPSE_DEFINES_THREAD) {
        bool is_thread = track->kind == LAPSE_DEFINES_THREAD;
        size_t identity = lp_open_field(out, is_thread ? TRACK_THREAD : TRACK_PROCESS);
        lp_put_number_field(out, PID, (uint64_t)label->pid);
        if (is_thread)
            lp_put_number_field(out, TID, (uint64_t)label->tid);
        if (name.size)
            lp_put_text_field(out, is_thread ? THREAD_NAME : PROCESS_NAME, name);
        lp_close_field(out, identity);
    } else {
        lp_put_text_field(out, TRACK_NAME, name);
        if (label->process)
            lp_put_number_field(out, TRACK_PARENT, label->process);
    }
    lp_close_field(out, descriptor);
    lp_close_field(out, packet);
}

static void put_counter(lp_buffer *out, lapse_plot_format format) {
    size_t counter = lp_open_field(out, TRACK_COUNTER);
    if (format == LAPSE_PLOT_BYTES || format == LAPSE_PLOT_NANOSECONDS)
        lp_put_number_field(out, COUNTER_UNIT,
                            format == LAPSE_PLOT_BYTES ? UNIT_BYTES : UNIT_NANOSECONDS);
    else if (format == LAPSE_PLOT_PERCENT || format == LAPSE_PLOT_WATTS)
        lp_put_text_field(out, COUNTER_UNIT_NAME,
                          lp_text_of(format == LAPSE_PLOT_WATTS ? "W" : "%"));
    lp_close_field(out, counter);
}

static void describe_row(perfetto_writer *state, const lp_export_item *item) {
    lp_buffer *out = &state->out;
    uint64_t *remembered = &state->described[item->id % REMEMBERED_ROWS];
    if (*remembered == item->id)
        return;
    *remembered = item->id;
    size_t packet = lp_open_packet(out, LP_EVENT_SEQUENCE),
           descriptor = lp_open_field(out, PACKET_TRACK);
    lp_put_number_field(out, TRACK_UUID, item->id);
    lp_put_number_field(out, TRACK_PARENT, item->track);
    lp_put_text_field(out, TRACK_NAME, item->shape == LP_COUNTER ? item->name : item->row_name);
    if (item->shape == LP_COUNTER)
        put_counter(out, item->format);
    lp_close_field(out, descriptor);
    lp_close_field(out, packet);
}

static void intern_site(perfetto_writer *state, const lapse_definition *site) {
    lp_buffer *out = &state->out;
    size_t interned = lp_open_field(out, PACKET_INTERNED), name = lp_open_field(out, INTERNED_NAME);
    lp_put_number_field(out, IID, site->id);
    lp_put_text_field(out, IID_TEXT, lp_label_of_site(state->trace, site->id, (lapse_text){0}));
    lp_close_field(out, name);
    if (*site->file) {
        size_t location = lp_open_field(out, INTERNED_LOCATION);
        lp_put_number_field(out, IID, site->id);
        lp_put_text_field(out, LOCATION_FILE, lp_text_of(site->file));
        lp_put_text_field(out, LOCATION_FUNCTION, lp_text_of(site->detail));
        lp_put_number_field(out, LOCATION_LINE, (uint32_t)site->line);
        lp_close_field(out, location);
    }
    lp_close_field(out, interned);
    state->interned[site->id] = true;
}

static void put_description(lp_buffer *out, const lp_export_item *item,
                            const lapse_definition *site) {
    if (site && !item->has_run_time_name)
        lp_put_number_field(out, EVENT_NAME_IID, site->id);
    else
        lp_put_text_field(out, EVENT_NAME, item->name);
    if (site && *site->file)
        lp_put_number_field(out, EVENT_LOCATION_IID, site->id);
    if (item->category)
        lp_put_text_field(out, EVENT_CATEGORY, lp_text_of(item->category));
    for (unsigned i = 0; i < item->argument_count; i++) {
        const lp_argument *argument = &item->arguments[i];
        size_t annotation = lp_open_field(out, EVENT_ANNOTATION);
        lp_put_text_field(out, ANNOTATION_NAME, lp_text_of(argument->key));
        if (argument->text.bytes)
            lp_put_text_field(out, ANNOTATION_TEXT, argument->text);
        else
            lp_put_number_field(out, ANNOTATION_INTEGER, (uint64_t)argument->number);
        lp_close_field(out, annotation);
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
    size_t event = lp_open_field(out, PACKET_EVENT);
    lp_put_number_field(out, EVENT_TYPE, type);
    lp_put_number_field(out, EVENT_TRACK, on_row ? item->id : item->track);
    if (type == TYPE_COUNTER && item->is_integer) {
        lp_put_number_field(out, EVENT_INTEGER, (uint64_t)item->integer);
    } else if (type == TYPE_COUNTER) {
        lp_put_fixed_field(out, EVENT_REAL, lp_bits_of_double(item->real));
    } else if (type != TYPE_END) {
        put_description(out, item, site);
    }
    if (item->shape >= LP_FLOW_BEGIN)
        lp_put_fixed_field(out, item->shape == LP_FLOW_END ? EVENT_LAST_OF_FLOW : EVENT_FLOW,
                           item->id);
    lp_close_field(out, event);
}

static void put_track_event(perfetto_writer *state, const lp_export_item *item) {
    lp_buffer *out = &state->out;
    const lapse_definition *site = lapse_trace_definition(state->trace, item->site);
    if (item->shape == LP_SPAN_BEGIN || item->shape == LP_COUNTER)
        describe_row(state, item);
    size_t packet = lp_open_packet(out, LP_EVENT_SEQUENCE);
    lp_put_number_field(out, PACKET_TIMESTAMP, (uint64_t)item->time);
    if (site)
        lp_put_number_field(out, PACKET_FLAGS, NEEDS_STATE);
    if (site && !state->interned[site->id])
        intern_site(state, site);
    put_event(out, item, site);
    lp_close_field(out, packet);
}

static bool write_item(void *context, const lp_export_item *item) {
    perfetto_writer *state = context;
    if (item->shape == LP_SAMPLE)
        lp_put_perfetto_sample(&state->system, &state->out, item);
    else if (item->shape == LP_RUN)
        lp_put_perfetto_run(&state->system, &state->out, item);
    else
        put_track_event(state, item);
    return lp_stream_output_drain(&state->output);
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
    size_t first = lp_open_packet(&state.out, LP_EVENT_SEQUENCE);
    lp_put_number_field(&state.out, PACKET_FLAGS, STATE_CLEARED);
    lp_close_field(&state.out, first);
    lp_exporter items = {.trace = trace, .write = write_item, .context = &state};
    state.system = (lp_system_writer){.trace = trace, .labels = state.labels};
    bool succeeded = state.labels && state.interned && describe_tracks(&state, true) &&
                     describe_tracks(&state, false) && lp_export_items(&items) &&
                     lp_export_samples(&items);
    lp_system_writer_free(&state.system);
    lp_buffer_free(&state.text);
    free(state.labels);
    free(state.interned);
    return lp_stream_output_close(&state.output, succeeded);
}
