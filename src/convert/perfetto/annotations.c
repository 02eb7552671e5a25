/* The arguments of track events, written much as JSON has them. */
#include "convert/perfetto/reader.h"

#include "text/text.h"
#include "text/units.h"

#include <inttypes.h>

enum {
    MOST_DEPTH = 16
};

static void put_text(lp_buffer *out, lapse_text text) {
    lp_put_bytes(out, text.bytes, lp_kept_size(text));
}

static lapse_text name_of(const lp_sequence *sequence, const lp_message *annotation) {
    return lp_has(annotation, ANNOTATION_NAME)
               ? lp_text_in(annotation, ANNOTATION_NAME)
               : lp_interned_text(sequence, INTERNED_ANNOTATION_NAME,
                                  lp_number_in(annotation, ANNOTATION_NAME_IID));
}

static bool put_number(lp_buffer *out, const lp_message *annotation) {
    if (lp_has(annotation, ANNOTATION_UNSIGNED))
        lp_put_format(out, "%" PRIu64, lp_number_in(annotation, ANNOTATION_UNSIGNED));
    else if (lp_has(annotation, ANNOTATION_INTEGER))
        lp_put_format(out, "%" PRId64, (int64_t)lp_number_in(annotation, ANNOTATION_INTEGER));
    else if (lp_has(annotation, ANNOTATION_REAL))
        lp_put_chars(
            out, lp_real_label(lp_double_of_bits(lp_number_in(annotation, ANNOTATION_REAL))).text);
    else
        return false;
    return true;
}

/* It stops once `out` has reached `limit`. */
static void put_value(lp_buffer *out, size_t limit, const lp_sequence *sequence,
                      const lp_message *annotation, unsigned depth) {
    const bool is_object = lp_has(annotation, ANNOTATION_MEMBER);
    if (put_number(out, annotation))
        return;
    if (lp_has(annotation, ANNOTATION_BOOL))
        lp_put_chars(out, lp_number_in(annotation, ANNOTATION_BOOL) ? "true" : "false");
    if (lp_has(annotation, ANNOTATION_POINTER))
        lp_put_format(out, "0x%" PRIx64, lp_number_in(annotation, ANNOTATION_POINTER));
    if (lp_has(annotation, ANNOTATION_TEXT_IID))
        put_text(out, lp_interned_text(sequence, INTERNED_ANNOTATION_TEXT,
                                       lp_number_in(annotation, ANNOTATION_TEXT_IID)));
    put_text(out, lp_text_in(annotation, ANNOTATION_TEXT));
    put_text(out, lp_text_in(annotation, ANNOTATION_JSON));
    if (!is_object && !lp_has(annotation, ANNOTATION_ELEMENT))
        return;
    lp_put_chars(out, is_object ? "{" : "[");
    const char *separator = "";
    for (lp_input rest = annotation->whole, content;
         depth < MOST_DEPTH && out->size < limit &&
         lp_next_of(&rest, is_object ? ANNOTATION_MEMBER : ANNOTATION_ELEMENT, &content);
         separator = ", ") {
        lp_message inner;
        lp_read_message(&inner, content);
        lp_put_chars(out, separator);
        if (is_object) {
            put_text(out, name_of(sequence, &inner));
            lp_put_chars(out, ": ");
        }
        put_value(out, limit, sequence, &inner, depth + 1);
    }
    lp_put_chars(out, is_object ? "}" : "]");
}

lapse_text lp_perfetto_put_annotation(lp_buffer *out, const lp_sequence *sequence, lp_input content,
                                      bool *is_number) {
    lp_message annotation;
    lp_read_message(&annotation, content);
    *is_number = put_number(out, &annotation);
    if (!*is_number)
        put_value(out, out->size + LP_KEPT_TEXT_BYTES, sequence, &annotation, 0);
    const lapse_text name = name_of(sequence, &annotation);
    return (lapse_text){name.bytes, LP_MIN(name.size, LAPSE_MAX_NAME)};
}
