#include "convert/chrome/lookahead.h"

#include "os/linux/worker.h"

#include <stdlib.h>

enum {
    FEWEST_BYTES = 64 << 10 /* less is not worth a thread */
};

static size_t skip_space(lapse_text text, size_t at) {
    while (at < text.size && (unsigned char)text.bytes[at] <= ' ')
        at++;
    return at;
}

static bool lies_between_objects(lapse_text text, size_t at) {
    if (text.bytes[at - 1] != '}' || (at = skip_space(text, at)) == text.size ||
        text.bytes[at] != ',')
        return false;
    at = skip_space(text, at + 1);
    return at < text.size && text.bytes[at] == '{';
}

static bool is_in_event_list(const lp_chrome_builder *builder) {
    return builder->list_depth && builder->list == LP_FIELD_EVENT_LIST;
}

static lp_chrome_batch *find_room(void *context) {
    lp_lookahead *ahead = context;
    if (!lp_batch_has_room(ahead->batches[ahead->filling])) {
        if (ahead->filling + 1 < LP_LOOKAHEAD_BATCHES)
            ahead->filling++;
        else
            ahead->has_failed = true;
        lp_batch_clear(ahead->batches[ahead->filling]);
    }
    return ahead->batches[ahead->filling];
}

static bool feed(lp_lookahead *ahead, const char *bytes, size_t size) {
    return yajl_parse(ahead->builder.yajl, (const unsigned char *)bytes, size) == yajl_status_ok;
}

/* The text starts with a comma, and so needs something to follow. */
static void *look_ahead(void *context) {
    lp_lookahead *ahead = context;
    lp_chrome_builder *builder = &ahead->builder;
    *builder = (lp_chrome_builder){.find_room = find_room, .context = ahead};
    lp_builder_start(builder, ahead->list_depth);
    bool is_sound = feed(ahead, "{}", 2) && feed(ahead, ahead->text.bytes, ahead->text.size - 1);
    uint64_t objects_closed = builder->objects_closed;
    if (!is_sound || !feed(ahead, "}", 1) || builder->objects_closed == objects_closed ||
        builder->lists_closed)
        ahead->has_failed = true;
    lp_builder_free(builder);
    return NULL;
}

bool lp_lookahead_start(lp_lookahead *ahead, const lp_chrome_builder *parser, lapse_text piece,
                        size_t *from, size_t *to) {
    if (piece.size < 2 * (size_t)FEWEST_BYTES || !is_in_event_list(parser))
        return false;
    for (*from = piece.size / 2; *from < piece.size && !lies_between_objects(piece, *from);)
        ++*from;
    for (*to = piece.size - 1; *to > *from && !lies_between_objects(piece, *to);)
        --*to;
    if (*to < *from + FEWEST_BYTES)
        return false;
    for (size_t i = 0; i < LP_LOOKAHEAD_BATCHES; i++)
        if (!ahead->batches[i] && !(ahead->batches[i] = malloc(sizeof(lp_chrome_batch))))
            return false;
    ahead->text = (lapse_text){piece.bytes + *from, *to - *from};
    ahead->list_depth = parser->list_depth;
    ahead->has_failed = false;
    lp_batch_clear(ahead->batches[ahead->filling = 0]);
    return lp_start_worker(&ahead->thread, look_ahead, ahead) == 0;
}

bool lp_lookahead_finish(lp_lookahead *ahead, lp_chrome_builder *parser, lp_relay *relay) {
    pthread_join(ahead->thread, NULL);
    if (ahead->has_failed || !parser || !is_in_event_list(parser) ||
        parser->list_depth != ahead->list_depth)
        return false;
    for (size_t i = 0; i <= ahead->filling; i++)
        lp_relay_exchange(relay, &ahead->batches[i]);
    parser->event_count += ahead->builder.event_count;
    parser->stray_count += ahead->builder.stray_count;
    lp_builder_clear_event(parser);
    return true;
}

void lp_lookahead_free(lp_lookahead *ahead) {
    for (size_t i = 0; i < LP_LOOKAHEAD_BATCHES; i++)
        free(ahead->batches[i]);
}
