#include "store/embedded.h"

bool lp_embed_text(lp_encoder *encoder, lapse_definition like, lapse_text text) {
    char bytes[LAPSE_MAX_NAME + 1];
    like.detail = bytes;
    for (size_t offset = 0; offset < text.size; offset += LAPSE_MAX_NAME) {
        size_t size = LP_MIN(text.size - offset, LAPSE_MAX_NAME);
        memcpy(bytes, text.bytes + offset, size);
        bytes[size] = '\0';
        like.number = (int64_t)offset;
        if (!lp_encoder_define(encoder, &like))
            return false;
    }
    return true;
}

bool lp_read_embedded_text(const lapse_trace *trace, lapse_definition like, lp_buffer *text) {
    int64_t size = 0;
    const lapse_definition *piece;
    for (lapse_id id = 1; (piece = lapse_trace_definition(trace, id)); id++) {
        /* The files of a folder may each hold the same text, so a piece may come again. */
        if (piece->kind != like.kind || piece->number != size || size >= LP_MAX_EMBEDDED_BYTES ||
            piece->line != like.line || strcmp(piece->name, like.name) != 0 ||
            strcmp(piece->file, like.file) != 0)
            continue;
        if (text)
            lp_put_bytes(text, piece->detail, strlen(piece->detail));
        size += (int64_t)strlen(piece->detail);
    }
    return size > 0;
}
