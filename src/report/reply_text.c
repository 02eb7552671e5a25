#include "report/reply_text.h"

#include <stdlib.h>

/* Up to the comma, colon or bracket that follows it. */
static size_t size_of_value(lapse_text text) {
    bool is_in_string = false;
    size_t at = 0;
    for (size_t depth = 0; at < text.size; at++) {
        char character = text.bytes[at];
        if (character == '"')
            is_in_string = !is_in_string;
        else if (is_in_string)
            at += character == '\\';
        else if (character == '[' || character == '{')
            depth++;
        else if (!depth &&
                 (character == ',' || character == ':' || character == ']' || character == '}'))
            break;
        else if (character == ']' || character == '}')
            depth--;
    }
    return LP_MIN(at, text.size);
}

/* Passes over the bracket, comma or colon before it. */
static lapse_text take_value(lapse_text *rest) {
    lapse_text after = {rest->bytes + 1, rest->size - 1};
    size_t size = size_of_value(after);
    *rest = (lapse_text){after.bytes + size, after.size - size};
    return (lapse_text){after.bytes, size};
}

bool lp_next_reply_part(lp_reply_part *part) {
    if (part->rest.size <= 2 || !strchr("[{,", *part->rest.bytes))
        return false;
    part->key = lp_text_of("");
    part->value = take_value(&part->rest);
    if (part->rest.size && *part->rest.bytes == ':') {
        part->key = (lapse_text){part->value.bytes + 1, part->value.size - 2};
        part->value = take_value(&part->rest);
    }
    return true;
}

lapse_text lp_reply_member(lapse_text object, const char *key) {
    LP_FOR_EACH_PART (member, object)
        if (lp_text_is(member.key, key))
            return member.value;
    return lp_text_of("");
}

/* A comma or a bracket ends the number. */
int64_t lp_reply_number(lapse_text object, const char *key) {
    lapse_text value = lp_reply_member(object, key);
    return lp_text_is(value, "true") ? 1 : strtoll(value.bytes, NULL, 10);
}

size_t lp_reply_length(lapse_text array) {
    size_t count = 0;
    LP_FOR_EACH_PART (element, array)
        count++;
    return count;
}

void lp_copy_reply_part(lp_json *json, const lp_reply_part *part) {
    char key[64];
    size_t size = LP_MIN(part->key.size, sizeof key - 1);
    memcpy(key, part->key.bytes, size);
    key[size] = '\0';
    lp_json_raw(json, *key ? key : NULL, "");
    lp_put_bytes(&json->out, part->value.bytes, part->value.size);
}
