/* Finding one's way in the JSON that a route has written, which is valid and has no spaces. A value
 * is a part of its text. One that is missing is empty, and has no members or elements. */
#ifndef LAPSE_REPORT_REPLY_TEXT_H
#define LAPSE_REPORT_REPLY_TEXT_H

#include "text/json.h"

typedef struct lp_reply_part {
    lapse_text key; /* without its quotes; empty for an element */
    lapse_text value;
    lapse_text rest;
} lp_reply_part;

/* Takes the next member or element from `rest`, which starts as the whole object or array. */
bool lp_next_reply_part(lp_reply_part *part);

#define LP_FOR_EACH_PART(part, container) \
    for (lp_reply_part part = {.rest = (container)}; lp_next_reply_part(&part);)

lapse_text lp_reply_member(lapse_text object, const char *key);
/* A member that is a whole number; 1 for true, and else 0. */
int64_t lp_reply_number(lapse_text object, const char *key);
size_t lp_reply_length(lapse_text array);

static inline bool lp_text_is(lapse_text text, const char *chars) {
    return lp_text_compare(text, lp_text_of(chars)) == 0;
}

/* Writes a member or an element as it is. */
void lp_copy_reply_part(lp_json *json, const lp_reply_part *part);

#endif
