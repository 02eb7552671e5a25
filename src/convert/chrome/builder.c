#include "convert/chrome/builder.h"

#include "convert/assembler.h"
#include "convert/chrome/numbers.h"
#include "format/map.h"
#include "store/store.h"
#include "text/text.h"

enum {
    MAX_ARGUMENT_BYTES = 4 * LAPSE_MAX_TEXT
};

typedef enum token {
    STRING,
    NUMBER,
    KEYWORD
} token;

#define IS(literal) (size == sizeof(literal) - 1 && memcmp(key, literal, sizeof(literal) - 1) == 0)

static lp_chrome_field field_named(const unsigned char *key, size_t size) {
    switch (size) {
    case 1:
        return IS("s") ? LP_FIELD_INSTANT_SCOPE : LP_FIELD_UNKNOWN;
    case 2:
        return IS("ph")   ? LP_FIELD_PHASE
               : IS("ts") ? LP_FIELD_TIME
               : IS("id") ? LP_FIELD_ID
               : IS("sf") ? LP_FIELD_STACK_FRAME
                          : LP_FIELD_UNKNOWN;
    case 3:
        return IS("pid")   ? LP_FIELD_PID
               : IS("tid") ? LP_FIELD_TID
               : IS("dur") ? LP_FIELD_DURATION
               : IS("cat") ? LP_FIELD_CATEGORY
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
    size_t size = LP_MIN(LP_MIN(text.size, at_most), state->text_limit - batch->text_size);
    char *copy = memcpy(batch->text + batch->text_size, text.bytes, size);
    batch->text_size += size;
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
    return state->field == LP_FIELD_ARGUMENTS && state->event_depth &&
           state->depth > state->event_depth;
}

static lp_chrome_argument *last_argument(const lp_chrome_builder *state) {
    return &state->batch->arguments[state->batch->argument_count - 1];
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
    state->batch->argument_count++;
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

static int on_value(lp_chrome_builder *state, token kind, lapse_text text) {
    state->saw_token = true;
    if (state->depth == state->event_depth && state->depth) {
        set_field(state, text);
    } else if (in_arguments(state)) {
        if (state->keeps_argument && state->depth == state->event_depth + 1)
            last_argument(state)->is_number = kind == NUMBER;
        add_to_argument(state, text, "", true);
    } else if (state->depth == state->list_depth) {
        state->stray_count++;
    } else if (state->event_depth && state->field == LP_FIELD_ID_WITH_REACH) {
        set_field(state, text);
    }
    return true;
}

static int on_string(void *state, const unsigned char *bytes, size_t size) {
    return on_value(state, STRING, (lapse_text){(const char *)bytes, size});
}

static int on_number(void *state, const char *bytes, size_t size) {
    return on_value(state, NUMBER, (lapse_text){bytes, size});
}

static int on_boolean(void *state, int value) {
    return on_value(state, KEYWORD, lp_text_of(value ? "true" : "false"));
}

static int on_null(void *state) {
    return !in_arguments(state) || on_value(state, KEYWORD, lp_text_of("null"));
}

void lp_builder_clear_event(lp_chrome_builder *state) {
    static const lp_chrome_event empty = {.name = {"", 0}, .category = {"", 0}};
    lp_chrome_batch *batch = state->batch = state->find_room(state->context);
    state->event = &batch->events[batch->event_count];
    *state->event = empty;
    state->event->arguments = batch->arguments + batch->argument_count;
    state->text_limit = batch->text_size + LP_CHROME_MAX_TEXT;
    state->argument_bytes = 0;
    state->keeps_argument = false;
}

static int on_key(void *context, const unsigned char *key, size_t size) {
    lp_chrome_builder *state = context;
    lapse_text text = {(const char *)key, size};
    state->saw_token = true;
    if (state->depth == state->event_depth) {
        state->field = field_named(key, size);
        state->keeps_argument = false;
    } else if (in_arguments(state)) {
        if (state->depth == state->event_depth + 1)
            begin_argument(state, text);
        else
            add_to_argument(state, text, ": ", false);
    } else if (state->depth == state->list_depth) {
        state->event->id = id_of(state, text);
    } else if (state->event_depth && state->field == LP_FIELD_ID_WITH_REACH) {
        state->event->id_is_local = IS("local");
    }
    return true;
}

static void hand_on_event(lp_chrome_builder *state) {
    lp_chrome_event *event = state->event;
    if (state->list_depth && state->list != LP_FIELD_EVENT_LIST)
        event->phase =
            state->list == LP_FIELD_SAMPLE_LIST ? LP_CHROME_SAMPLE : LP_CHROME_STACK_FRAME;
    if (event->phase) {
        state->event_count++;
        state->batch->event_count++;
    } else if (state->list_depth && (event->name.size || event->time.given)) {
        state->stray_count++;
    }
    lp_builder_clear_event(state);
}

/* The outermost object is read as an event, which it is if the file has one a line. */
static int on_open(lp_chrome_builder *state, bool is_object) {
    state->saw_token = true;
    if (state->depth == state->list_depth && is_object) {
        state->event_depth = state->depth + 1;
        state->field = LP_FIELD_UNKNOWN;
    } else if (state->depth == 0) {
        state->list_depth = 1;
        state->list = LP_FIELD_EVENT_LIST;
    } else if (state->depth == state->list_depth) {
        state->stray_count++;
    } else if (state->depth == 1 && (is_object ? state->field == LP_FIELD_FRAME_TABLE
                                               : state->field == LP_FIELD_EVENT_LIST ||
                                                     state->field == LP_FIELD_SAMPLE_LIST)) {
        state->has_event_list |= state->field == LP_FIELD_EVENT_LIST;
        state->list = state->field;
        state->list_depth = 2;
        state->event_depth = 0;
        lp_builder_clear_event(state);
    } else if (in_arguments(state)) {
        add_to_argument(state, lp_text_of(is_object ? "{" : "["), "", false);
    }
    state->too_deep = ++state->depth > LP_CHROME_MAX_NESTING;
    return !state->too_deep;
}

static int on_close(lp_chrome_builder *state, const char *bracket) {
    if (state->depth == state->event_depth) {
        hand_on_event(state);
        state->event_depth = 0;
        state->objects_closed++;
    } else if (state->depth == state->list_depth) {
        state->lists_closed++;
        state->event_depth = state->list_depth - 1;
        state->list_depth = 0;
        state->field = LP_FIELD_UNKNOWN;
        lp_builder_clear_event(state);
    } else if (in_arguments(state) && state->depth > state->event_depth + 1) {
        extend_argument(state, lp_text_of(bracket));
        state->needs_comma = true;
    }
    state->depth--;
    return true;
}

static int on_object(void *state) {
    return on_open(state, true);
}
static int on_array(void *state) {
    return on_open(state, false);
}
static int on_object_end(void *state) {
    return on_close(state, "}");
}
static int on_array_end(void *state) {
    return on_close(state, "]");
}

void lp_builder_start(lp_chrome_builder *state, unsigned list_depth) {
    static const char *const prefixes[] = {"", "[", "{\"traceEvents\":["};
    static const yajl_callbacks callbacks = {.yajl_null = on_null,
                                             .yajl_boolean = on_boolean,
                                             .yajl_number = on_number,
                                             .yajl_string = on_string,
                                             .yajl_start_map = on_object,
                                             .yajl_map_key = on_key,
                                             .yajl_end_map = on_object_end,
                                             .yajl_start_array = on_array,
                                             .yajl_end_array = on_array_end};
    state->depth = state->list_depth = state->event_depth = 0;
    lp_builder_clear_event(state);
    lp_builder_free(state);
    state->yajl = yajl_alloc(&callbacks, NULL, state);
    yajl_config(state->yajl, yajl_dont_validate_strings, 1);
    yajl_config(state->yajl, yajl_allow_multiple_values, 1);
    const char *prefix = prefixes[list_depth];
    yajl_parse(state->yajl, (const unsigned char *)prefix, strlen(prefix));
}

void lp_builder_free(lp_chrome_builder *state) {
    if (state->yajl)
        yajl_free(state->yajl);
    state->yajl = NULL;
}
