/* Feeds the file to yajl piece by piece, and says what is wrong with it. The importer belongs to
 * the consumer until the relay is closed. */
#include "convert/chrome/parser.h"

#include "convert/chrome/encoding.h"
#include "convert/chrome/lookahead.h"
#include "store/store.h"
#include "text/escape.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    PIECE_BYTES = 1 << 20,
    MAX_TOKEN_PIECES = 64, /* yajl holds a token whole, and scans it anew with each piece */
    EXCERPT_BYTES = 16
};

/* yajl tells its errors apart only by their words. */
#define MISSING_COMMA "after key and value"
#define MISSING_VALUE "unallowed token"

typedef struct parser {
    lp_source *source;
    lp_relay *relay;
    lp_chrome_builder builder;
    lp_lookahead lookahead;
    lp_buffer failure;
} parser;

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

/* Parses a piece from `at` to `end`, and moves `at` there. Returns false with the cause in `cause`
 * and its place in `at`. */
static bool parse_up_to(lp_chrome_builder *state, lapse_text text, size_t end, lp_buffer *cause,
                        size_t *at) {
    while (yajl_parse(state->yajl, (const unsigned char *)text.bytes + *at, end - *at)) {
        size_t consumed = yajl_get_bytes_consumed(state->yajl);
        *at += consumed ? consumed - 1 : 0;
        unsigned char *message = yajl_get_error(state->yajl, 0, NULL, 0);
        const char *complaint = message ? (const char *)message : "";
        if (strstr(complaint, MISSING_COMMA) && *at && text.bytes[*at - 1] == '"')
            --*at; /* yajl points inside the next key */
        bool ends_list = strstr(complaint, MISSING_VALUE) && text.bytes[*at] == ']' &&
                         state->depth && state->depth == state->list_depth;
        if (state->too_deep)
            lp_put_format(cause, "it nests more than %d deep", LP_CHROME_MAX_NESTING);
        else if (!ends_list)
            put_cause(cause, complaint, (lapse_text){text.bytes + *at, text.size - *at});
        yajl_free_error(state->yajl, message);
        if (!ends_list)
            return false;
        /* yajl cannot forgive the comma after the last event, so a new one takes over. */
        lp_builder_start(state, state->depth);
    }
    *at = end;
    return true;
}

/* If the lookahead guessed right, its part of the piece need not be parsed here. */
static bool parse_piece(parser *state, lapse_text text, lp_buffer *cause, size_t *at) {
    lp_chrome_builder *builder = &state->builder;
    size_t from, to;
    *at = 0;
    if (lp_lookahead_start(&state->lookahead, builder, text, &from, &to)) {
        bool is_sound = parse_up_to(builder, text, from - 1, cause, at);
        uint64_t objects_closed = builder->objects_closed;
        is_sound = is_sound && parse_up_to(builder, text, from, cause, at);
        bool closed_object = is_sound && builder->objects_closed != objects_closed;
        if (lp_lookahead_finish(&state->lookahead, closed_object ? builder : NULL, state->relay))
            *at = to;
        if (!is_sound)
            return false;
    }
    return parse_up_to(builder, text, text.size, cause, at);
}

/* Returns 0 or an errno value; what is wrong with the JSON goes to `failure`. */
static int parse_source(parser *state) {
    lp_encoding encoding = lp_encoding_of(lp_source_head(state->source));
    char *bytes = malloc(PIECE_BYTES);
    if (!bytes)
        return ENOMEM;
    lp_source_read(state->source, bytes, encoding.mark_size);
    lp_builder_start(&state->builder, 0);
    lp_buffer decoded = {0}, cause = {0};
    int error = 0;
    for (unsigned silent_pieces = 0;
         !error && !state->failure.size && !lp_relay_is_refused(state->relay);) {
        uint64_t offset = lp_source_offset(state->source);
        lapse_text piece = {bytes, lp_source_read(state->source, bytes, PIECE_BYTES)};
        if (!piece.size || lp_source_failure(state->source))
            break;
        size_t at;
        state->builder.saw_token = false;
        if (!parse_piece(state, lp_encoding_decode(encoding, piece, &decoded), &cause, &at))
            lp_put_format(&state->failure, "broken JSON at byte %" PRIu64 ": %s",
                          offset + lp_encoding_offset(encoding, piece, at),
                          lp_buffer_chars(&cause));
        else if ((silent_pieces = state->builder.saw_token ? 0 : silent_pieces + 1) ==
                 MAX_TOKEN_PIECES)
            lp_put_format(&state->failure, "the JSON value at byte %" PRIu64 " is over %d MiB long",
                          offset, MAX_TOKEN_PIECES);
        if (decoded.failed || state->failure.failed)
            error = ENOMEM;
        else if (!lp_store_report_progress(lp_source_progress(state->source)))
            error = ECANCELED;
    }
    lp_buffer_free(&decoded);
    lp_buffer_free(&cause);
    lp_builder_free(&state->builder);
    lp_lookahead_free(&state->lookahead);
    free(bytes);
    return error;
}

static void judge_whole(const lp_chrome_builder *state, lp_importer *importer) {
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

static lp_chrome_batch *find_room(void *relay) {
    return lp_relay_batch(relay);
}

void lp_chrome_parse(lp_importer *importer, lp_chrome_consumer *consume, void *context) {
    parser state = {.source = importer->source, .relay = lp_relay_create(consume, context)};
    if (!state.relay) {
        lp_importer_check(importer, ENOMEM);
        return;
    }
    state.builder = (lp_chrome_builder){.find_room = find_room, .context = state.relay};
    int error = parse_source(&state);
    lp_relay_close(state.relay);
    lp_importer_check(importer, error);
    lp_importer_carry_on(importer);
    if (state.failure.size)
        lp_importer_fail(importer, "%s", lp_buffer_chars(&state.failure));
    judge_whole(&state.builder, importer);
    lp_buffer_free(&state.failure);
}
