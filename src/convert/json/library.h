/* All that Lapse asks of a JSON library. rapidjson.cpp is the only file that knows which it is. */
#ifndef LAPSE_CONVERT_JSON_LIBRARY_H
#define LAPSE_CONVERT_JSON_LIBRARY_H

#include "convert/input_file.h"

/* Whether a file that starts with these bytes could be JSON with an array or object in it. */
bool lp_looks_like_json(lapse_text head);

/* Turns a source in any encoding of Unicode into UTF-8, without its byte-order mark. */
typedef struct lp_json_decoder lp_json_decoder;

/* Null if memory runs out. The result goes to free. */
lp_json_decoder *lp_json_decoder_create(lp_input_file *source);
/* `room` is at least 4. Returns 0 only at the end. */
size_t lp_json_decode(lp_json_decoder *decoder, char *text, size_t room);
/* How many bytes of the source the byte-order mark took, and how many a decoded text did. */
size_t lp_json_mark_size(const lp_json_decoder *decoder);
size_t lp_json_source_size(const lp_json_decoder *decoder, lapse_text text);

typedef enum lp_json_scalar {
    LP_JSON_STRING,
    LP_JSON_NUMBER, /* as it is written; also NaN and Infinity */
    LP_JSON_BOOLEAN,
    LP_JSON_NULL
} lp_json_scalar;

/* Is told the parts of a value, in order. A text lasts until the call returns. */
typedef struct lp_json_visitor {
    /* Comes first. Whatever was told before is void. */
    void (*start)(void *context);
    /* False stops just after the bracket, which is no failure. */
    bool (*open)(void *context, bool is_object);
    void (*close)(void *context, bool is_object);
    void (*key)(void *context, lapse_text key);
    void (*scalar)(void *context, lp_json_scalar kind, lapse_text text);
} lp_json_visitor;

typedef struct lp_json_result {
    size_t size;       /* of the text up to where parsing stopped */
    const char *fault; /* null, or a sentence on what is wrong there */
} lp_json_result;

/* Parses the value that `text` starts with, and overwrites the part that it has read. The text ends
 * with a null byte. A comma may stand before any closing bracket. */
lp_json_result lp_json_parse(char *text, const lp_json_visitor *visitor, void *context);

#endif
