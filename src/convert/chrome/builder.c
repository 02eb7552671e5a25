#include "convert/chrome/builder.h"

#include "base/map.h"
#include "convert/assembler.h"
#include "convert/json/numbers.h"
#include "text/text.h"

#include <math.h>

enum {
    EVENT_DEPTH = 1,
    ARGUMENTS_DEPTH,
    MAX_ARGUMENT_BYTES = 4 * LAPSE_MAX_TEXT
};

#define IS(literal) \
    (text.size == sizeof(literal) - 1 && memcmp(text.bytes, literal, sizeof(literal) - 1) == 0)

static lp_chrome_field field_named(lapse_text text) {
    switch (text.size) {
    case 1:
        return IS("s") ? LP_FIELD_INSTANT_SCOPE : LP_FIELD_UNKNOWN;
    case 2:
        return IS("ph")   ? LP_FIELD_PHASE
               : IS("ts") ? LP_FIELD_TIME
               : IS("id") ? LP_FIELD_ID
               : IS("bp") ? LP_FIELD_BINDING_POINT
               : IS("sf") ? LP_FIELD_STACK_FRAME
                          : LP_FIELD_UNKNOWN;
    case 3:
        return IS("pid")   ? LP_FIELD_PID
               : IS("tid") ? LP_FIELD_TID
               : IS("dur") ? LP_FIELD_DURATION
               : IS("cat") ? LP_FIELD_CATEGORY
               : IS("loc") ? LP_FIELD_LOCATION
               : IS("id2") ? LP_FIELD_ID_WITH_REACH
                           : LP_FIELD_UNKNOWN;
    case 4:
        return IS("name")   ? LP_FIELD_NAME
               : IS("args") ? LP_FIELD_ARGUMENTS
               : IS("tdur") ? LP_FIELD_THREAD_DURATION
                            : LP_FIELD_UNKNOWN;
    default:
        return IS("scope")         ? LP_FIELD_ID_SCOPE
               : IS("bind_id")     ? LP_FIELD_BIND_ID
               : IS("flow_in")     ? LP_FIELD_FLOW_IN
               : IS("flow_out")    ? LP_FIELD_FLOW_OUT
               : IS("category")    ? LP_FIELD_CATEGORY
               : IS("parent")      ? LP_FIELD_STACK_FRAME
               : IS("traceEvents") ? LP_FIELD_EVENT_LIST
               : IS("samples")     ? LP_FIELD_SAMPLE_LIST
               : IS("stackFrames") ? LP_FIELD_FRAME_TABLE
                                   : LP_FIELD_UNKNOWN;
    }
}

static lapse_text keep(lp_chrome_builder *state, lapse_text text, size_t at_most) {
    lp_chrome_batch *batch = state->batch;
    size_t size = LP_MIN(LP_MIN(text.size, at_most), LP_CHROME_MAX_TEXT - state->text_size);
    char *copy = memcpy(batch->text + batch->text_size + state->text_size, text.bytes, size);
    state->text_size += size;
    return (lapse_text){copy, size};
}

static lp_chrome_id id_of(lp_chrome_builder *state, lapse_text text) {
    lp_chrome_id id = {.given = true};
    if (text.size && !lp_parse_id(text, &id.number)) {
        id.name = keep(state, text, LAPSE_MAX_NAME + 1);
        id.number = lp_hash_bytes(0, text.bytes, text.size);
    }
    return id;
}

static lp_chrome_time time_of(lapse_text microseconds) {
    lp_chrome_time time = {0};
    time.given = lp_parse_scaled(microseconds, 3, &time.ns) && time.ns <= LP_MAX_TIME &&
                 time.ns >= -LP_MAX_TIME;
    return time;
}

static bool is_number(lapse_text text) {
    double number;
    return lp_parse_real(text, &number) && !isnan(number);
}

static void set_field(lp_chrome_builder *state, lapse_text text) {
    lp_chrome_event *event = state->event;
    char letter = text.size ? text.bytes[0] : 0;
    switch (state->field) {
    case LP_FIELD_NAME:
        event->name = keep(state, text, LP_KEPT_TEXT_BYTES);
        break;
    case LP_FIELD_CATEGORY:
        event->category = keep(state, text, LP_KEPT_TEXT_BYTES);
        break;
    case LP_FIELD_LOCATION:
        event->location = keep(state, text, LAPSE_MAX_NAME);
        break;
    case LP_FIELD_ID_SCOPE:
        event->id_scope = keep(state, text, LP_KEPT_TEXT_BYTES);
        break;
    case LP_FIELD_PID:
        event->pid = id_of(state, text);
        break;
    case LP_FIELD_TID:
        event->tid = id_of(state, text);
        break;
    case LP_FIELD_ID:
    case LP_FIELD_ID_WITH_REACH:
        event->id = id_of(state, text);
        break;
    case LP_FIELD_BIND_ID:
        event->bind_id = id_of(state, text);
        break;
    case LP_FIELD_BINDING_POINT:
        event->binds_to_enclosing = letter == 'e';
        break;
    case LP_FIELD_STACK_FRAME:
        event->stack_frame = id_of(state, text);
        break;
    case LP_FIELD_PHASE:
        event->phase = text.size == 1 && letter > ' ' && letter <= '~' ? letter : '?';
        break;
    case LP_FIELD_INSTANT_SCOPE:
        event->instant_scope = letter;
        break;
    case LP_FIELD_TIME:
        event->time = time_of(text);
        break;
    case LP_FIELD_DURATION:
        event->duration = time_of(text);
        state->has_bad_duration = !event->duration.given && text.size && !is_number(text);
        break;
    case LP_FIELD_THREAD_DURATION:
        event->thread_duration = time_of(text);
        break;
    case LP_FIELD_FLOW_IN:
        event->flow_in = letter == 't';
        break;
    case LP_FIELD_FLOW_OUT:
        event->flow_out = letter == 't';
        break;
    default:
        break;
    }
}

static bool in_arguments(const lp_chrome_builder *state) {
    return state->field == LP_FIELD_ARGUMENTS && state->depth > EVENT_DEPTH;
}

static lp_chrome_argument *last_argument(const lp_chrome_builder *state) {
    return &state->batch
                ->arguments[state->batch->argument_count + state->event->argument_count - 1];
}

static void begin_argument(lp_chrome_builder *state, lapse_text key) {
    state->needs_comma = false;
    state->keeps_argument = state->event->argument_count < LP_CHROME_MAX_ARGUMENTS &&
                            state->argument_bytes < MAX_ARGUMENT_BYTES;
    if (!state->keeps_argument)
        return;
    key = keep(state, key, LAPSE_MAX_NAME);
    state->argument_bytes += key.size;
    state->event->argument_count++;
    *last_argument(state) = (lp_chrome_argument){key, {key.bytes + key.size, 0}, false};
}

static void extend_argument(lp_chrome_builder *state, lapse_text text) {
    if (!state->keeps_argument)
        return;
    lapse_text *value = &last_argument(state)->value;
    size_t added = keep(state, text, LP_KEPT_TEXT_BYTES - value->size).size;
    value->size += added;
    state->argument_bytes += added;
}

/* For what stands inside an argument that is an object or an array. */
static void add_to_argument(lp_chrome_builder *state, lapse_text text, const char *after,
                            bool ends_member) {
    if (state->needs_comma)
        extend_argument(state, lp_text_of(", "));
    extend_argument(state, text);
    extend_argument(state, lp_text_of(after));
    state->needs_comma = ends_member;
}

static void on_start(void *context) {
    static const lp_chrome_event empty = {.name = {"", 0}, .category = {"", 0}};
    lp_chrome_builder *state = context;
    lp_chrome_batch *batch = state->batch;
    *state = (lp_chrome_builder){.batch = batch,
                                 .profile = state->profile,
                                 .may_hold_lists = state->may_hold_lists,
                                 .event = &batch->events[batch->event_count]};
    *state->event = empty;
    if (state->profile->has_parts)
        lp_js_profile_clear(state->profile);
    state->event->arguments = batch->arguments + batch->argument_count;
}

static void on_scalar(void *context, lp_json_scalar kind, lapse_text text) {
    lp_chrome_builder *state = context;
    if (in_arguments(state)) {
        if (state->keeps_argument && state->depth == ARGUMENTS_DEPTH)
            last_argument(state)->is_number = kind == LP_JSON_NUMBER;
        add_to_argument(state, text, "", true);
        if (state->depth > ARGUMENTS_DEPTH)
            lp_js_profile_scalar(state->profile, text);
    } else if (state->depth == EVENT_DEPTH || state->field == LP_FIELD_ID_WITH_REACH) {
        if (kind != LP_JSON_NULL)
            set_field(state, text);
    } else if (state->depth == 0) {
        state->event->id = id_of(state, text);
    }
}

static void on_key(void *context, lapse_text text) {
    lp_chrome_builder *state = context;
    if (state->depth == EVENT_DEPTH) {
        state->field = field_named(text);
        state->keeps_argument = false;
    } else if (in_arguments(state)) {
        if (state->depth == ARGUMENTS_DEPTH) {
            begin_argument(state, text);
        } else {
            add_to_argument(state, text, ": ", false);
            lp_js_profile_key(state->profile, text, state->depth - ARGUMENTS_DEPTH);
        }
    } else if (state->field == LP_FIELD_ID_WITH_REACH) {
        state->event->id_is_local = IS("local");
    }
}

static bool opens_list(const lp_chrome_builder *state, bool is_object) {
    if (state->field == LP_FIELD_EVENT_LIST)
        return !is_object;
    return state->may_hold_lists && !state->event->phase &&
           state->field == (is_object ? LP_FIELD_FRAME_TABLE : LP_FIELD_SAMPLE_LIST);
}

static bool on_open(void *context, bool is_object) {
    lp_chrome_builder *state = context;
    if (in_arguments(state)) {
        add_to_argument(state, lp_text_of(is_object ? "{" : "["), "", false);
        lp_js_profile_open(state->profile, state->depth + 1 - ARGUMENTS_DEPTH);
    } else if (state->depth == EVENT_DEPTH && opens_list(state, is_object)) {
        state->list = state->field;
    }
    state->depth++;
    return !state->list;
}

static void on_close(void *context, bool is_object) {
    lp_chrome_builder *state = context;
    state->depth--;
    if (in_arguments(state)) {
        extend_argument(state, lp_text_of(is_object ? "}" : "]"));
        state->needs_comma = true;
    }
}

const lp_json_visitor lp_chrome_builder_visitor = {
    .start = on_start, .open = on_open, .close = on_close, .key = on_key, .scalar = on_scalar};

void lp_builder_keep_event(lp_chrome_builder *state) {
    state->batch->event_count++;
    state->batch->argument_count += state->event->argument_count;
    state->batch->text_size += state->text_size;
}
