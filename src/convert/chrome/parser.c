/* yajl calls back for every token, and the functions here keep just enough state to know where in
 * the file it stands. An event is built in its place in the relay's batch, and counts from its
 * closing brace. The importer belongs to the consumer until the relay is closed. */
#include "convert/chrome/parser.h"

#include "convert/chrome/encoding.h"
#include "convert/chrome/numbers.h"
#include "store/store.h"
#include "text/escape.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <yajl/yajl_parse.h>

enum {
    PIECE_BYTES = 1 << 20,
    MAX_NESTING = 1000,
    MAX_TOKEN_PIECES = 64, /* yajl holds a token whole, and scans it anew with each piece */
    MAX_ARGUMENT_BYTES = 4 * LAPSE_MAX_TEXT,
    EXCERPT_BYTES = 16
};

/* yajl tells its errors apart only by their words. */
#define MISSING_COMMA "after key and value"
#define MISSING_VALUE "unallowed token"

typedef enum field {
    NAME,
    CATEGORY,
    ID_SCOPE,
    PID,
    TID,
    ID,
    BIND_ID,
    STACK_FRAME,
    PHASE,
    INSTANT_SCOPE,
    TIME,
    DURATION,
    THREAD_DURATION,
    FLOW_IN,
    FLOW_OUT,
    ARGUMENTS,
    ID_WITH_REACH,
    EVENT_LIST,
    SAMPLE_LIST,
    FRAME_TABLE,
    UNKNOWN
} field;

typedef enum token {
    STRING,
    NUMBER,
    KEYWORD
} token;

typedef struct parser {
    lp_source *source;
    lp_relay *relay;
    lp_buffer failure;

    unsigned depth;       /* of open brackets */
    unsigned list_depth;  /* directly inside a list of events; 0 outside */
    unsigned event_depth; /* directly inside an event; 0 outside */
    field list, field;
    bool saw_token, too_deep, has_event_list;
    uint64_t event_count, stray_count;

    lp_chrome_batch *batch;
    lp_chrome_event *event;
    size_t text_limit, argument_bytes;
    bool keeps_argument, needs_comma;
} parser;

#define IS(literal) (size == sizeof(literal) - 1 && memcmp(key, literal, sizeof(literal) - 1) == 0)

static field field_named(const unsigned char *key, size_t size) {
    switch (size) {
    case 1:
        return IS("s") ? INSTANT_SCOPE : UNKNOWN;
    case 2:
        return IS("ph")   ? PHASE
               : IS("ts") ? TIME
               : IS("id") ? ID
               : IS("sf") ? STACK_FRAME
                          : UNKNOWN;
    case 3:
        return IS("pid")   ? PID
               : IS("tid") ? TID
               : IS("dur") ? DURATION
               : IS("cat") ? CATEGORY
               : IS("id2") ? ID_WITH_REACH
                           : UNKNOWN;
    case 4:
        return IS("name") ? NAME : IS("args") ? ARGUMENTS : IS("tdur") ? THREAD_DURATION : UNKNOWN;
    default:
        return IS("scope")         ? ID_SCOPE
               : IS("bind_id")     ? BIND_ID
               : IS("flow_in")     ? FLOW_IN
               : IS("flow_out")    ? FLOW_OUT
               : IS("category")    ? CATEGORY
               : IS("parent")      ? STACK_FRAME
               : IS("traceEvents") ? EVENT_LIST
               : IS("samples")     ? SAMPLE_LIST
               : IS("stackFrames") ? FRAME_TABLE
                                   : UNKNOWN;
    }
}

static lapse_text keep(parser *state, lapse_text text, size_t at_most) {
    lp_chrome_batch *batch = state->batch;
    size_t size = LP_MIN(LP_MIN(text.size, at_most), state->text_limit - batch->text_size);
    char *copy = memcpy(batch->text + batch->text_size, text.bytes, size);
    batch->text_size += size;
    return (lapse_text){copy, size};
}

static lp_chrome_id id_of(parser *state, lapse_text text) {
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

static void set_field(parser *state, lapse_text text) {
    lp_chrome_event *event = state->event;
    char letter = text.size ? text.bytes[0] : 0;
    switch (state->field) {
    case NAME:
        event->name = keep(state, text, LP_KEPT_TEXT_BYTES);
        break;
    case CATEGORY:
        event->category = keep(state, text, LP_KEPT_TEXT_BYTES);
        break;
    case ID_SCOPE:
        event->id_scope = keep(state, text, LP_KEPT_TEXT_BYTES);
        break;
    case PID:
        event->pid = id_of(state, text);
        break;
    case TID:
        event->tid = id_of(state, text);
        break;
    case ID:
    case ID_WITH_REACH:
        event->id = id_of(state, text);
        break;
    case BIND_ID:
        event->bind_id = id_of(state, text);
        break;
    case STACK_FRAME:
        event->stack_frame = id_of(state, text);
        break;
    case PHASE:
        event->phase = text.size == 1 && letter > ' ' && letter <= '~' ? letter : '?';
        break;
    case INSTANT_SCOPE:
        event->instant_scope = letter;
        break;
    case TIME:
        event->time = time_of(text);
        break;
    case DURATION:
        event->duration = time_of(text);
        break;
    case THREAD_DURATION:
        event->thread_duration = time_of(text);
        break;
    case FLOW_IN:
        event->flow_in = letter == 't';
        break;
    case FLOW_OUT:
        event->flow_out = letter == 't';
        break;
    default:
        break;
    }
}

static bool in_arguments(const parser *state) {
    return state->field == ARGUMENTS && state->event_depth && state->depth > state->event_depth;
}

static lp_chrome_argument *last_argument(const parser *state) {
    return &state->batch->arguments[state->batch->argument_count - 1];
}

static void begin_argument(parser *state, lapse_text key) {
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

static void extend_argument(parser *state, lapse_text text) {
    if (!state->keeps_argument)
        return;
    lapse_text *value = &last_argument(state)->value;
    size_t added = keep(state, text, LP_KEPT_TEXT_BYTES - value->size).size;
    value->size += added;
    state->argument_bytes += added;
}

/* For what stands inside an argument that is an object or an array. */
static void add_to_argument(parser *state, lapse_text text, const char *after, bool ends_member) {
    if (state->needs_comma)
        extend_argument(state, lp_text_of(", "));
    extend_argument(state, text);
    extend_argument(state, lp_text_of(after));
    state->needs_comma = ends_member;
}

static int on_value(parser *state, token kind, lapse_text text) {
    state->saw_token = true;
    if (state->depth == state->event_depth && state->depth) {
        set_field(state, text);
    } else if (in_arguments(state)) {
        if (state->keeps_argument && state->depth == state->event_depth + 1)
            last_argument(state)->is_number = kind == NUMBER;
        add_to_argument(state, text, "", true);
    } else if (state->depth == state->list_depth) {
        state->stray_count++;
    } else if (state->event_depth && state->field == ID_WITH_REACH) {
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

static void clear_event(parser *state) {
    static const lp_chrome_event empty = {.name = {"", 0}, .category = {"", 0}};
    lp_chrome_batch *batch = state->batch = lp_relay_batch(state->relay);
    state->event = &batch->events[batch->event_count];
    *state->event = empty;
    state->event->arguments = batch->arguments + batch->argument_count;
    state->text_limit = batch->text_size + LP_CHROME_MAX_TEXT;
    state->argument_bytes = 0;
    state->keeps_argument = false;
}

static int on_key(void *context, const unsigned char *key, size_t size) {
    parser *state = context;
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
    } else if (state->event_depth && state->field == ID_WITH_REACH) {
        state->event->id_is_local = IS("local");
    }
    return true;
}

static void hand_on_event(parser *state) {
    lp_chrome_event *event = state->event;
    if (state->list_depth && state->list != EVENT_LIST)
        event->phase = state->list == SAMPLE_LIST ? LP_CHROME_SAMPLE : LP_CHROME_STACK_FRAME;
    if (event->phase) {
        state->event_count++;
        state->batch->event_count++;
    } else if (state->list_depth && (event->name.size || event->time.given)) {
        state->stray_count++;
    }
    clear_event(state);
}

/* The outermost object is read as an event, which it is if the file has one a line. */
static int on_open(parser *state, bool is_object) {
    state->saw_token = true;
    if (state->depth == state->list_depth && is_object) {
        state->event_depth = state->depth + 1;
        state->field = UNKNOWN;
    } else if (state->depth == 0) {
        state->list_depth = 1;
        state->list = EVENT_LIST;
    } else if (state->depth == state->list_depth) {
        state->stray_count++;
    } else if (state->depth == 1 &&
               (is_object ? state->field == FRAME_TABLE
                          : state->field == EVENT_LIST || state->field == SAMPLE_LIST)) {
        state->has_event_list |= state->field == EVENT_LIST;
        state->list = state->field;
        state->list_depth = 2;
        state->event_depth = 0;
        clear_event(state);
    } else if (in_arguments(state)) {
        add_to_argument(state, lp_text_of(is_object ? "{" : "["), "", false);
    }
    state->too_deep = ++state->depth > MAX_NESTING;
    return !state->too_deep;
}

static int on_close(parser *state, const char *bracket) {
    if (state->depth == state->event_depth) {
        hand_on_event(state);
        state->event_depth = 0;
    } else if (state->depth == state->list_depth) {
        state->event_depth = state->list_depth - 1;
        state->list_depth = 0;
        state->field = UNKNOWN;
        clear_event(state);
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

/* Returns a yajl that has read `prefix`. */
static yajl_handle start_yajl(parser *state, const char *prefix) {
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
    yajl_handle yajl = yajl_alloc(&callbacks, NULL, state);
    yajl_config(yajl, yajl_dont_validate_strings, 1);
    yajl_config(yajl, yajl_allow_multiple_values, 1);
    yajl_parse(yajl, (const unsigned char *)prefix, strlen(prefix));
    return yajl;
}

/* Appends yajl's complaint in words for someone who looks at the file. */
static void put_cause(lp_buffer *out, const char *complaint, lapse_text rest) {
    static const struct {
        const char *complaint, *cause;
    } causes[] = {
        {"invalid char in json text", "unexpected text, such as NaN, Infinity or a single quote"},
        {"invalid string in json text", "a misspelt true, false or null"},
        {"probable comment", "JSON has no comments"},
        {"invalid character inside string", "a line break or control character inside a string"},
        {"invalid object key", "expected a key in double quotes"},
        {MISSING_COMMA, "expected a comma or }"},
        {"after array element", "expected a comma or ]"},
        {MISSING_VALUE, "expected a value"}};
    const char *colon = strstr(complaint, ": "), *cause = NULL;
    for (size_t i = 0; i < sizeof causes / sizeof *causes; i++)
        cause = strstr(complaint, causes[i].complaint) ? causes[i].cause : cause;
    if (cause)
        lp_put_chars(out, cause);
    else if (colon)
        lp_put_bytes(out, colon + 2, strcspn(colon + 2, ".\n"));
    lp_put_chars(out, ", at `");
    lp_escape_terminal(out, (lapse_text){rest.bytes, LP_MIN(rest.size, (size_t)EXCERPT_BYTES)});
    lp_put_chars(out, "`");
}

/* Parses one piece. Returns false with the cause in `cause` and its place in `at`. */
static bool parse_piece(parser *state, yajl_handle *yajl, lapse_text text, lp_buffer *cause,
                        size_t *at) {
    for (*at = 0; yajl_parse(*yajl, (const unsigned char *)text.bytes + *at, text.size - *at);) {
        size_t consumed = yajl_get_bytes_consumed(*yajl);
        *at += consumed ? consumed - 1 : 0;
        unsigned char *message = yajl_get_error(*yajl, 0, NULL, 0);
        const char *complaint = message ? (const char *)message : "";
        if (strstr(complaint, MISSING_COMMA) && *at && text.bytes[*at - 1] == '"')
            --*at; /* yajl points inside the next key */
        bool ends_list = strstr(complaint, MISSING_VALUE) && text.bytes[*at] == ']' &&
                         state->depth && state->depth == state->list_depth;
        if (state->too_deep)
            lp_put_format(cause, "it nests more than %d deep", MAX_NESTING);
        else if (!ends_list)
            put_cause(cause, complaint, (lapse_text){text.bytes + *at, text.size - *at});
        yajl_free_error(*yajl, message);
        if (!ends_list)
            return false;
        /* yajl cannot forgive the comma after the last event, so a new one takes over. */
        yajl_free(*yajl);
        *yajl = start_yajl(state, state->depth == 1 ? "[" : "{\"traceEvents\":[");
    }
    return true;
}

/* Returns 0 or an errno value; what is wrong with the JSON goes to `failure`. */
static int parse_source(parser *state) {
    lp_encoding encoding = lp_encoding_of(lp_source_head(state->source));
    char *bytes = malloc(PIECE_BYTES);
    if (!bytes)
        return ENOMEM;
    lp_source_read(state->source, bytes, encoding.mark_size);
    yajl_handle yajl = start_yajl(state, "");
    lp_buffer decoded = {0}, cause = {0};
    int error = 0;
    for (unsigned silent_pieces = 0;
         !error && !state->failure.size && !lp_relay_is_refused(state->relay);) {
        uint64_t offset = lp_source_offset(state->source);
        lapse_text piece = {bytes, lp_source_read(state->source, bytes, PIECE_BYTES)};
        if (!piece.size || lp_source_failure(state->source))
            break;
        size_t at;
        state->saw_token = false;
        if (!parse_piece(state, &yajl, lp_encoding_decode(encoding, piece, &decoded), &cause, &at))
            lp_put_format(&state->failure, "broken JSON at byte %" PRIu64 ": %s",
                          offset + lp_encoding_offset(encoding, piece, at),
                          lp_buffer_chars(&cause));
        else if ((silent_pieces = state->saw_token ? 0 : silent_pieces + 1) == MAX_TOKEN_PIECES)
            lp_put_format(&state->failure, "the JSON value at byte %" PRIu64 " is over %d MiB long",
                          offset, MAX_TOKEN_PIECES);
        if (decoded.failed || state->failure.failed)
            error = ENOMEM;
        else if (!lp_store_report_progress(lp_source_progress(state->source)))
            error = ECANCELED;
    }
    lp_buffer_free(&decoded);
    lp_buffer_free(&cause);
    yajl_free(yajl);
    free(bytes);
    return error;
}

static void judge_whole(const parser *state, lp_importer *importer) {
    bool in_loose_event = state->depth == 1 && !state->list_depth && !state->has_event_list;
    bool unfinished = state->depth > LP_MAX(state->list_depth, 1U) || in_loose_event ||
                      lp_source_is_cut(importer->source);
    if (!state->event_count && unfinished)
        lp_importer_fail(importer,
                         "broken JSON at byte %" PRIu64 ": it ends before its first event",
                         lp_source_offset(importer->source));
    else if (!state->event_count)
        lp_importer_fail(importer, "it has no trace events; a Chrome trace is a JSON array of "
                                   "objects with \"ph\" and \"ts\", bare or under \"traceEvents\"");
    else if (unfinished)
        lp_importer_cut_short(importer, "its JSON");
    lp_importer_warn(importer, "bad_event", state->stray_count,
                     "Entries that are not objects with \"ph\" were left out.");
}

void lp_chrome_parse(lp_importer *importer, lp_chrome_consumer *consume, void *context) {
    parser state = {.source = importer->source, .relay = lp_relay_create(consume, context)};
    if (!state.relay) {
        lp_importer_check(importer, ENOMEM);
        return;
    }
    clear_event(&state);
    int error = parse_source(&state);
    lp_relay_close(state.relay);
    lp_importer_check(importer, error);
    lp_importer_carry_on(importer);
    if (state.failure.size)
        lp_importer_fail(importer, "%s", lp_buffer_chars(&state.failure));
    judge_whole(&state, importer);
    lp_buffer_free(&state.failure);
}
