/* The header and each thread start with counts, and the output may be a pipe, so the trace is gone
 * through twice: to count and to write. Times are nanoseconds, which a clock rate of 0 says. */
#include "export/export.h"

#include "base/map.h"
#include "convert/prof/layout.h"
#include "convert/stream_output.h"
#include "convert/track_labels.h"
#include "store/owners.h"
#include "text/values.h"

#include <errno.h>
#include <stdlib.h>

enum {
    MAX_NAME_BYTES = 2815, /* what easy_profiler itself allows */
    MAX_VALUE_BYTES = (UINT16_MAX - LP_PROF_VALUE_BYTES) / 8 * 8,
    STATUS_ON = 1
};

/* Subject 0 stands for messages. */
typedef struct written_descriptor {
    lapse_id subject;
    uint8_t type;
} written_descriptor;

typedef struct prof_writer {
    lapse_trace *trace;
    lp_stream_output output;
    lp_buffer out;
    lp_track_label *labels;
    bool counting, failed;
    bool has_main_thread; /* by name, which is how easy_profiler knows it */

    written_descriptor *descriptors;
    size_t descriptor_count, descriptor_capacity;
    lp_map index_of_descriptor;

    struct {
        uint64_t switches, others;
    } * records_of_track;
    uint64_t record_count, record_bytes, thread_count;
    lp_buffer body, text;
} prof_writer;

static void put_number(lp_buffer *out, uint64_t number, unsigned width) {
    uint8_t bytes[8];
    lp_write_fixed(bytes, number, width);
    lp_put_bytes(out, bytes, width);
}

static void put_terminated(lp_buffer *out, lapse_text text) {
    if (text.size)
        lp_put_bytes(out, text.bytes, strnlen(text.bytes, LP_MIN(text.size, MAX_NAME_BYTES)));
    put_number(out, 0, 1);
}

/* Writes the body in hand after its size, unless this is the counting pass. */
static size_t end_body(prof_writer *state) {
    size_t size = state->body.size;
    state->failed |= state->body.failed || state->text.failed;
    if (!state->counting) {
        put_number(&state->out, size, 2);
        lp_put_bytes(&state->out, state->body.bytes, size);
        state->failed |= !lp_stream_output_drain(&state->output);
    }
    state->body.size = 0;
    return size;
}

static uint64_t descriptor_index(prof_writer *state, written_descriptor wanted) {
    uint64_t *position =
        lp_map_insert(&state->index_of_descriptor, (uint64_t)wanted.subject << 8 | wanted.type);
    if (!position ||
        !LP_RESERVE(state->descriptors, state->descriptor_capacity, state->descriptor_count + 1)) {
        state->failed = true;
        return 0;
    }
    if (!*position) {
        state->descriptors[state->descriptor_count++] = wanted;
        *position = state->descriptor_count;
    }
    return *position - 1;
}

static void begin_record(prof_writer *state, int64_t begin, int64_t end,
                         written_descriptor described) {
    put_number(&state->body, (uint64_t)LP_MAX(begin, 0), 8);
    put_number(&state->body, (uint64_t)LP_MAX(end, 0), 8);
    put_number(&state->body, descriptor_index(state, described), 4);
}

static void end_record(prof_writer *state) {
    state->record_bytes += end_body(state);
    state->record_count++;
}

static void write_value(prof_writer *state, const lapse_event *event) {
    unsigned type = event->flags & ~LAPSE_VALUE_IS_ARRAY;
    lapse_text data = event->text;
    uint8_t element[8];
    if (type >= LAPSE_STRING) {
        type = LAPSE_STRING;
        state->text.size = 0;
        lp_value_format(&state->text, event);
        state->text.size = LP_MIN(state->text.size, MAX_VALUE_BYTES - 1);
        put_number(&state->text, 0, 1);
        data = lp_buffer_text(&state->text);
    } else if (!(event->flags & LAPSE_VALUE_IS_ARRAY)) {
        lp_value_narrow(type, event->number, element);
        data = (lapse_text){(const char *)element, lp_value_width(type)};
    }
    data.size = LP_MIN(data.size, MAX_VALUE_BYTES);
    begin_record(state, event->time, event->time,
                 (written_descriptor){event->subject, LP_PROF_VALUE});
    put_number(&state->body, 0, 2);
    put_number(&state->body, data.size, 2);
    put_number(&state->body, type, 1);
    put_number(&state->body, event->flags >= LAPSE_STRING, 1);
    put_number(&state->body, event->subject, 8);
    lp_put_bytes(&state->body, data.bytes, data.size);
    end_record(state);
}

static void write_event(prof_writer *state, const lapse_event *event) {
    lapse_id site = event->type == LAPSE_EVENT_INSTANT ? event->subject : 0;
    begin_record(state, event->time, event->time, (written_descriptor){site, LP_PROF_EVENT});
    put_terminated(&state->body, event->text);
    end_record(state);
}

static void write_zone(prof_writer *state, const lapse_zone *zone) {
    if (zone->depth >= LP_PROF_MAX_DEPTH)
        return;
    begin_record(state, zone->begin, zone->end, (written_descriptor){zone->site, LP_PROF_BLOCK});
    put_terminated(&state->body, lp_run_time_name(zone));
    end_record(state);
}

/* A record is a whole wait. One whose end is not known is left out. */
static void write_switches(prof_writer *state, lapse_id track) {
    lapse_event_cursor *switches =
        lapse_events_open(state->trace, LAPSE_FAMILY_SWITCHES, track, INT64_MIN, INT64_MAX);
    state->failed |= !switches;
    lapse_event out = {0};
    for (const lapse_event *event; !state->failed && (event = lapse_events_next(switches));) {
        if (event->type == LAPSE_EVENT_SWITCH_IN && out.type == LAPSE_EVENT_SWITCH_OUT) {
            put_number(&state->body, (uint64_t)LP_MAX(out.time, 0), 8);
            put_number(&state->body, (uint64_t)LP_MAX(event->time, 0), 8);
            put_number(&state->body, out.number, 8);
            put_terminated(&state->body, lp_buffer_text(&state->text));
            end_record(state);
        }
        out = *event;
        state->text.size = 0;
        if (event->text.size)
            lp_put_bytes(&state->text, event->text.bytes, event->text.size);
    }
    lapse_events_close(switches);
}

/* Merges a track's zones, messages and values in order of ending. */
static void write_records(prof_writer *state, lapse_id track) {
    lapse_trace *trace = state->trace;
    lapse_zone_cursor *zones = lapse_zones_open(trace, track, INT64_MIN, INT64_MAX);
    lapse_event_cursor *messages =
        lapse_events_open(trace, LAPSE_FAMILY_MESSAGES, track, INT64_MIN, INT64_MAX);
    lapse_event_cursor *values =
        lapse_events_open(trace, LAPSE_FAMILY_PLOTS, track, INT64_MIN, INT64_MAX);
    state->failed |= !zones || !messages || !values;
    const lapse_zone *zone = state->failed ? NULL : lapse_zones_next(zones);
    const lapse_event *message = state->failed ? NULL : lapse_events_next(messages);
    const lapse_event *value = state->failed ? NULL : lapse_events_next(values);
    while (!state->failed && (zone || message || value)) {
        bool value_is_first = value && (!message || value->time < message->time);
        const lapse_event *event = value_is_first ? value : message;
        if (zone && (!event || zone->end < event->time)) {
            write_zone(state, zone);
            zone = lapse_zones_next(zones);
        } else if (value_is_first) {
            write_value(state, value);
            value = lapse_events_next(values);
        } else if (message) {
            write_event(state, message);
            message = lapse_events_next(messages);
        }
    }
    lapse_zones_close(zones);
    lapse_events_close(messages);
    lapse_events_close(values);
}

static size_t write_descriptor(prof_writer *state, size_t index) {
    static const lapse_definition for_messages = {.name = "message", .file = ""};
    written_descriptor described = state->descriptors[index];
    const lapse_definition *subject = lapse_trace_definition(state->trace, described.subject);
    lapse_text name = subject ? lp_label_of_site(state->trace, subject->id, (lapse_text){0})
                              : lp_text_of(for_messages.name);
    subject = subject ? subject : &for_messages;
    lp_buffer *body = &state->body;
    put_number(body, index, 4);
    put_number(body, (uint32_t)subject->line, 4);
    put_number(body, subject->color ? 0xff000000U | subject->color : LP_PROF_DEFAULT_COLOR, 4);
    put_number(body, described.type, 1);
    put_number(body, STATUS_ON, 1);
    put_number(body, LP_MIN(name.size, MAX_NAME_BYTES) + 1, 2);
    put_terminated(body, name);
    put_terminated(body, lp_text_of(subject->file));
    return end_body(state);
}

static void write_thread(prof_writer *state, const lapse_definition *track, int32_t file_pid) {
    const lp_track_label *label = &state->labels[track->id];
    lp_buffer *out = &state->out;
    put_number(out, (uint32_t)label->tid, 4);
    put_number(out, label->pid == file_pid ? 0 : (uint32_t)label->pid, 4);
    state->text.size = 0;
    if (!state->has_main_thread && !*track->name && track->kind == LAPSE_DEFINES_THREAD &&
        track->flags & LAPSE_THREAD_IS_MAIN) {
        lp_put_chars(&state->text, LP_PROF_MAIN_THREAD);
        state->has_main_thread = true;
    } else {
        lp_put_track_label(&state->text, state->trace, track);
    }
    put_terminated(&state->body, lp_buffer_text(&state->text));
    end_body(state);
    put_number(out, state->records_of_track[track->id].switches, 4);
    write_switches(state, track->id);
    put_number(out, state->records_of_track[track->id].others, 4);
    write_records(state, track->id);
}

/* Returns the pid that the file is to have. */
static int32_t count_records(prof_writer *state) {
    int32_t pid = 0;
    state->counting = true;
    for (lapse_id id = 1; id <= lapse_trace_get_info(state->trace)->last_id; id++) {
        uint64_t before = state->record_count;
        if (state->labels[id].process == id ||
            lp_is_track(lapse_trace_definition(state->trace, id)))
            write_records(state, id);
        state->records_of_track[id].others = state->record_count - before;
        if (!state->records_of_track[id].others)
            continue;
        before = state->record_count;
        write_switches(state, id);
        state->records_of_track[id].switches = state->record_count - before;
        pid = state->thread_count++ ? pid : state->labels[id].pid;
        state->has_main_thread |=
            strcmp(lapse_trace_definition(state->trace, id)->name, LP_PROF_MAIN_THREAD) == 0;
    }
    return pid;
}

static void write_file(prof_writer *state, int32_t pid) {
    const lapse_trace_info *info = lapse_trace_get_info(state->trace);
    lp_buffer *out = &state->out;
    uint64_t descriptor_bytes = 0;
    for (size_t i = 0; i < state->descriptor_count; i++)
        descriptor_bytes += write_descriptor(state, i);
    state->counting = false;

    lp_put_chars(out, LP_PROF_SIGNATURE);
    put_number(out, LP_PROF_VERSION(2, 1, 0), 4);
    put_number(out, (uint64_t)pid, 8);
    put_number(out, 0, 8); /* the clock rate */
    put_number(out, 0, 8); /* the begin */
    put_number(out, (uint64_t)info->end, 8);
    put_number(out, state->record_bytes, 8);
    put_number(out, descriptor_bytes, 8);
    put_number(out, state->record_count, 4);
    put_number(out, state->descriptor_count, 4);
    put_number(out, state->thread_count, 4);
    put_number(out, 0, 4); /* bookmarks, and padding */
    for (size_t i = 0; i < state->descriptor_count; i++)
        write_descriptor(state, i);
    for (lapse_id id = 1; id <= info->last_id; id++)
        if (state->records_of_track[id].others)
            write_thread(state, lapse_trace_definition(state->trace, id), pid);
    lp_put_chars(out, LP_PROF_SIGNATURE);
}

int lp_export_prof(lapse_trace *trace, FILE *stream) {
    prof_writer state = {.trace = trace,
                         .output = {.stream = stream, .buffer = &state.out},
                         .labels = lp_label_tracks(trace),
                         .records_of_track =
                             calloc((size_t)lapse_trace_get_info(trace)->last_id + 1,
                                    sizeof *state.records_of_track)};
    state.failed = !state.labels || !state.records_of_track;
    int32_t pid = state.failed ? 0 : count_records(&state);
    if (!state.failed && (!state.record_count || state.record_count > UINT32_MAX))
        state.output.error = state.record_count ? EOVERFLOW : ENODATA;
    else if (!state.failed)
        write_file(&state, pid);
    free(state.labels);
    free(state.records_of_track);
    free(state.descriptors);
    lp_map_free(&state.index_of_descriptor);
    lp_buffer_free(&state.body);
    lp_buffer_free(&state.text);
    return lp_stream_output_close(&state.output, !state.failed);
}
