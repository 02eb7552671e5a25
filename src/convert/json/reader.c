#include "convert/json/reader.h"

#include "convert/json/repair.h"

#include <stdlib.h>

enum {
    PIECE_BYTES = 256 << 10,
    AHEAD_BYTES = 16 << 10,
    FIRST_REPAIR_BYTES = 256,
    MAX_VALUE_BYTES = (64 << 20) + AHEAD_BYTES,
    REREAD_TIMES = 8,
    REREAD_BYTES = 1 << 20
};

#define TOO_LONG "It is over 64 MiB long."

struct lp_json_reader {
    lp_json_decoder *decoder;
    lp_buffer text, copy, repaired;
    size_t at;
    uint64_t position, source_offset; /* of the window's start */
    uint64_t reread;
    bool has_ended, failed;
};

lp_json_reader *lp_json_reader_create(lp_input_file *source) {
    lp_json_reader *reader = calloc(1, sizeof *reader);
    if (!reader || !(reader->decoder = lp_json_decoder_create(source))) {
        free(reader);
        return NULL;
    }
    reader->source_offset = lp_json_mark_size(reader->decoder);
    return reader;
}

bool lp_json_reader_close(lp_json_reader *reader) {
    bool succeeded = !reader->failed;
    lp_buffer_free(&reader->text);
    lp_buffer_free(&reader->copy);
    lp_buffer_free(&reader->repaired);
    free(reader->decoder);
    free(reader);
    return succeeded;
}

uint64_t lp_json_position(const lp_json_reader *reader) {
    return reader->position + reader->at;
}

uint64_t lp_json_source_offset(const lp_json_reader *reader, uint64_t position) {
    lapse_text before = {lp_buffer_text(&reader->text).bytes, position - reader->position};
    return reader->source_offset + lp_json_source_size(reader->decoder, before);
}

/* Keeps one byte for lp_json_put_back. */
static void drop_what_is_behind(lp_json_reader *reader) {
    if (reader->at <= 1)
        return;
    size_t size = reader->at - 1;
    reader->source_offset = lp_json_source_offset(reader, reader->position + size);
    reader->position += size;
    reader->at -= size;
    reader->text.size -= size;
    memmove(reader->text.bytes, reader->text.bytes + size, reader->text.size);
}

static void move_window(lp_json_reader *reader, size_t wanted) {
    lp_buffer *text = &reader->text;
    drop_what_is_behind(reader);
    while (text->size - reader->at < wanted && !reader->has_ended) {
        char *room = (char *)lp_buffer_room(text, PIECE_BYTES);
        size_t size = room ? lp_json_decode(reader->decoder, room, PIECE_BYTES) : 0;
        text->size += size;
        reader->has_ended = size == 0;
    }
    lp_buffer_clear(&reader->copy);
    lp_put_bytes(&reader->copy, text->bytes, text->size);
    lp_put_bytes(&reader->copy, "", 1);
    if (text->failed || reader->copy.failed)
        reader->failed = true;
}

/* At least `wanted` bytes, unless the text ends before. */
static lapse_text text_ahead(lp_json_reader *reader, size_t wanted) {
    if (reader->text.size - reader->at < wanted && !reader->has_ended && !reader->failed)
        move_window(reader, wanted);
    if (reader->failed)
        return lp_text_of("");
    return (lapse_text){(const char *)reader->text.bytes + reader->at,
                        reader->text.size - reader->at};
}

lapse_text lp_json_ahead(lp_json_reader *reader) {
    return text_ahead(reader, AHEAD_BYTES);
}

void lp_json_skip(lp_json_reader *reader, size_t size) {
    reader->at += size;
}

void lp_json_put_back(lp_json_reader *reader, char c) {
    reader->at--;
    reader->text.bytes[reader->at] = reader->copy.bytes[reader->at] = (uint8_t)c;
}

/* Where a broken value ends is not known, so ever more text is repaired, until the parser stops of
 * its own accord. The result's size is one of the text as it stands. */
static lp_json_result parse_repaired(lp_json_reader *reader, const lp_json_visitor *visitor,
                                     void *context, bool *is_cut) {
    lp_buffer *repaired = &reader->repaired;
    for (size_t size = FIRST_REPAIR_BYTES;; size = LP_MIN(4 * size, (size_t)MAX_VALUE_BYTES)) {
        lapse_text text = text_ahead(reader, size + 1);
        bool is_all = text.size <= size;
        text.size = LP_MIN(text.size, size);
        lp_json_repair(text, repaired, SIZE_MAX);
        size_t end = repaired->size;
        lp_put_bytes(repaired, "", 1);
        reader->failed |= repaired->failed;
        lp_json_result result =
            lp_json_parse(reader->failed ? (char[]){0} : (char *)repaired->bytes, visitor, context);
        if (!result.fault || result.size < end)
            return (lp_json_result){lp_json_repair(text, repaired, result.size), result.fault};
        *is_cut = is_all;
        if (is_all || size == MAX_VALUE_BYTES)
            return (lp_json_result){text.size, is_all ? result.fault : TOO_LONG};
    }
}

lp_json_fault lp_json_read(lp_json_reader *reader, const lp_json_visitor *visitor, void *context) {
    lp_json_fault fault = {0};
    lp_json_result result =
        lp_json_parse((char *)reader->copy.bytes + reader->at, visitor, context);
    if (result.fault) {
        memcpy(reader->copy.bytes + reader->at, reader->text.bytes + reader->at, result.size);
        result = parse_repaired(reader, visitor, context, &fault.is_cut);
    }
    fault.cause = result.fault;
    fault.position = lp_json_position(reader) + result.size;
    if (result.fault &&
        reader->reread + result.size <= REREAD_TIMES * lp_json_position(reader) + REREAD_BYTES) {
        reader->reread += result.size;
        result.size = 1;
    }
    reader->at += LP_MAX(result.size, (size_t)1);
    return fault;
}
