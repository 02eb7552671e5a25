/* Steps from one event to the next, and has each read as a JSON value of its own.
 *
 * The object that holds the trace is read like an event, up to the first list in it. What follows a
 * list is read as another such object. After a fault the parser is lost: it tries each opening
 * brace until one gives an event. The importer belongs to the consumer until the relay is closed.
 */
#include "convert/chrome/parser.h"

#include "convert/chrome/builder.h"
#include "convert/chrome/cpu_profile.h"
#include "convert/json/reader.h"
#include "convert/json/repair.h"
#include "store/store.h"

#include <errno.h>
#include <inttypes.h>

enum {
    MAX_LOSSES_LISTED = 20,
    BYTES_PER_REPORT = 1 << 20
};

/* Something that was left out. The offsets are the source's. */
typedef struct loss {
    uint64_t offset, fault_offset;
    const char *cause;
    bool is_broken_json;
} loss;

typedef struct parser {
    lp_json_reader *reader;
    lp_relay *relay;
    lp_chrome_builder builder;
    lp_js_profile profile;
    lp_chrome_field list; /* unknown outside a list */
    uint64_t frame_id;    /* the last key of stackFrames */
    uint64_t event_count;
    bool lacks_memory, is_cpu_profile;

    bool is_lost;
    uint64_t fault_position; /* what starts before it has been listed of */
    loss cut;                /* a value that the file seems to end in, if it has a cause */
    loss losses[MAX_LOSSES_LISTED];
    uint64_t loss_count;
} parser;

static void add_loss(parser *state, loss added) {
    if (state->loss_count < MAX_LOSSES_LISTED)
        state->losses[state->loss_count] = added;
    state->loss_count++;
}

static uint64_t offset_of(const parser *state, uint64_t position) {
    return state->loss_count < MAX_LOSSES_LISTED ? lp_json_source_offset(state->reader, position)
                                                 : 0;
}

static void get_lost(parser *state, uint64_t start, lp_json_fault fault) {
    if (state->is_lost && start < state->fault_position)
        return;
    state->is_lost = true;
    state->fault_position = fault.position;
    loss broken = {offset_of(state, start), offset_of(state, fault.position), fault.cause, true};
    if (fault.is_cut)
        state->cut = broken;
    else
        add_loss(state, broken);
}

static void find_way(parser *state) {
    if (state->cut.cause)
        add_loss(state, state->cut);
    state->cut.cause = NULL;
    state->is_lost = false;
}

/* Null if nothing is wrong. */
static const char *flaw_of(const lp_chrome_builder *builder) {
    const lp_chrome_event *event = builder->event;
    if (!event->phase)
        return "It has no \"ph\".";
    if (!event->time.given && event->phase != 'M' && event->phase != LP_CHROME_STACK_FRAME)
        return "Its \"ts\" is missing, out of range or no number.";
    if (event->phase == 'X' && builder->has_bad_duration)
        return "Its \"dur\" is no number.";
    return NULL;
}

static void take_event(parser *state, uint64_t start) {
    lp_chrome_event *event = state->builder.event;
    bool claims_to_be_event = event->phase || event->time.given || event->stack_frame.given ||
                              (state->list && !state->is_lost && event->name.size);
    if (!event->phase && state->list == LP_FIELD_SAMPLE_LIST) {
        event->phase = LP_CHROME_SAMPLE;
    } else if (!event->phase && state->list == LP_FIELD_FRAME_TABLE) {
        event->phase = LP_CHROME_STACK_FRAME;
        event->id.number = state->frame_id;
    }
    const char *flaw = flaw_of(&state->builder);
    if (!flaw) {
        find_way(state);
        if (lp_is_js_profile(event))
            state->lacks_memory |= !lp_js_profile_pass_on(&state->profile, event, state->relay);
        else
            lp_builder_keep_event(&state->builder);
        state->event_count++;
    } else if (claims_to_be_event && !(state->is_lost && start < state->fault_position)) {
        add_loss(state, (loss){.offset = offset_of(state, start), .cause = flaw});
    }
}

/* Reads the value that starts with `first`. A key outside stackFrames follows a list. */
static void read_value(parser *state, char first) {
    lp_chrome_builder *builder = &state->builder;
    uint64_t start = lp_json_position(state->reader);
    bool follows_list = first == '"' && state->list != LP_FIELD_FRAME_TABLE;
    if (follows_list)
        lp_json_put_back(state->reader, '{');
    builder->batch = lp_relay_batch(state->relay);
    builder->profile = &state->profile;
    builder->may_hold_lists = follows_list || !state->list;
    lp_json_fault fault = lp_json_read(state->reader, &lp_chrome_builder_visitor, builder);
    if (fault.is_cut && follows_list && !state->list && builder->depth <= 1) {
        /* Only the last brace is missing. */
        lp_json_skip(state->reader, fault.position - lp_json_position(state->reader));
    } else if (fault.cause) {
        get_lost(state, start, fault);
        if (lp_json_position(state->reader) == start)
            lp_json_skip(state->reader, 1);
    } else if (builder->list || follows_list) {
        find_way(state);
        state->list = builder->list;
    } else if (first == '"') {
        state->frame_id = builder->event->id.number;
    } else {
        take_event(state, start);
    }
}

static bool starts_with(lapse_text text, const char *start) {
    return text.size >= strlen(start) && memcmp(text.bytes, start, strlen(start)) == 0;
}

static bool starts_with_list_key(lapse_text text) {
    return starts_with(text, "\"traceEvents\"") || starts_with(text, "\"samples\"") ||
           starts_with(text, "\"stackFrames\"");
}

static bool starts_with_object(lapse_text text) {
    size_t at = 1;
    while (*text.bytes == '{' && at < text.size && lp_is_json_space(text.bytes[at]))
        at++;
    return *text.bytes == '{' && at < text.size && text.bytes[at] == '"';
}

/* Stack frames have no objects in them, so the next one follows a closing brace. */
static void step_while_lost(parser *state, lapse_text ahead) {
    char first = *ahead.bytes;
    if (state->list == LP_FIELD_FRAME_TABLE) {
        state->is_lost = first != '}';
        lp_json_skip(state->reader, 1);
    } else if (starts_with_object(ahead) || (first == '"' && starts_with_list_key(ahead))) {
        read_value(state, first);
    } else {
        lp_json_skip(state->reader, 1);
    }
}

static void step(parser *state, lapse_text ahead) {
    size_t gap = 0;
    while (gap < ahead.size && (ahead.bytes[gap] == ',' || ahead.bytes[gap] == ':' ||
                                lp_is_json_space(ahead.bytes[gap])))
        gap++;
    char first = *ahead.bytes;
    uint64_t position = lp_json_position(state->reader);
    if (gap) {
        lp_json_skip(state->reader, gap);
    } else if (first == '{' || (first == '"' && position)) {
        read_value(state, first);
    } else {
        if (first == ']' || (first == '}' && state->list == LP_FIELD_FRAME_TABLE))
            state->list = LP_FIELD_UNKNOWN;
        else if (first == '[' && !state->list)
            state->list = LP_FIELD_EVENT_LIST;
        else if (first != '[' && first != '}')
            get_lost(state, position, (lp_json_fault){"No event starts there.", position, false});
        lp_json_skip(state->reader, 1);
    }
}

/* Returns 0 or an errno value. */
static int parse_cpu_profile(parser *state) {
    const lp_cpu_profile_result result = lp_cpu_profile_parse(state->reader, state->relay);
    state->is_cpu_profile = true;
    state->event_count = result.samples;
    if (result.fault.cause)
        get_lost(state, result.fault.position, result.fault);
    return result.error;
}

/* Returns 0 or an errno value. */
static int parse_source(parser *state, lp_input_file *source) {
    if (lp_starts_like_cpu_profile(lp_json_ahead(state->reader)))
        return parse_cpu_profile(state);
    uint64_t reported = 0;
    for (lapse_text ahead;
         (ahead = lp_json_ahead(state->reader)).size && !lp_relay_is_refused(state->relay);) {
        (state->is_lost ? step_while_lost : step)(state, ahead);
        if (lp_json_position(state->reader) - reported < BYTES_PER_REPORT)
            continue;
        reported = lp_json_position(state->reader);
        if (lp_input_file_failure(source))
            break;
        if (!lp_store_report_progress(lp_input_file_progress(source)))
            return ECANCELED;
    }
    return 0;
}

static void refuse(const parser *state, lp_importer *importer, bool is_cut) {
    const loss *first = state->losses;
    if (state->loss_count && first->is_broken_json)
        lp_importer_fail(importer,
                         "no event can be read; its JSON is broken at byte %" PRIu64 ": %s",
                         first->fault_offset, first->cause);
    else if (state->loss_count)
        lp_importer_fail(importer, "no event can be read; the first is at byte %" PRIu64 ": %s",
                         first->offset, first->cause);
    else if (is_cut)
        lp_importer_fail(importer,
                         "broken JSON at byte %" PRIu64 ": it ends before its first event",
                         lp_input_file_offset(importer->source));
    else if (state->is_cpu_profile)
        lp_importer_fail(importer, "it starts like a .cpuprofile, but has no \"samples\"");
    else
        lp_importer_fail(importer, "it has no trace events; a Chrome trace is a JSON array of "
                                   "objects with \"ph\" and \"ts\", bare or under \"traceEvents\"");
}

static void warn_of_losses(const parser *state, lp_importer *importer) {
    uint64_t listed = LP_MIN(state->loss_count, (uint64_t)MAX_LOSSES_LISTED);
    for (const loss *each = state->losses; each < state->losses + listed; each++) {
        if (each->is_broken_json)
            lp_importer_warn(importer, "bad_event", 1,
                             "The text from byte %" PRIu64 " to the next event was left out, as "
                             "its JSON is broken at byte %" PRIu64 ". %s",
                             each->offset, each->fault_offset, each->cause);
        else
            lp_importer_warn(importer, "bad_event", 1,
                             "The event at byte %" PRIu64 " was left out. %s", each->offset,
                             each->cause);
    }
    lp_importer_warn(importer, "bad_event", state->loss_count - listed,
                     "Further events could not be read, and were left out.");
}

void lp_chrome_parse(lp_importer *importer, lp_chrome_consumer *consume, void *context) {
    parser state = {.reader = lp_json_reader_create(importer->source),
                    .relay = lp_relay_create(consume, context)};
    int error = state.reader && state.relay ? parse_source(&state, importer->source) : ENOMEM;
    if (state.relay)
        lp_relay_close(state.relay);
    if ((state.reader && !lp_json_reader_close(state.reader)) || state.lacks_memory)
        error = ENOMEM;
    lp_js_profile_free(&state.profile);
    lp_importer_check(importer, error);
    lp_importer_carry_on(importer);
    bool is_cut = state.cut.cause || lp_input_file_is_cut(importer->source);
    if (!state.event_count)
        refuse(&state, importer, is_cut);
    else if (is_cut)
        lp_importer_cut_short(importer, "its JSON");
    warn_of_losses(&state, importer);
}
