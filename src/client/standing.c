/* What a program says of itself as a whole: free text and warnings. These are definitions, not
 * events, so every output gets them, whenever it starts. */
#include "client.h"

#include <stdio.h>

void lapse_about(const char *text, size_t size) {
    char copy[LAPSE_MAX_NAME + 2];
    lapse_text given = lp_text_of(text, size);
    snprintf(copy, sizeof copy, "%.*s", (int)given.size, given.bytes);
    lp_define_name(LP_RECORD_ABOUT, copy);
}

void lapse_warn(const char *kind, const char *text) {
    lapse_site content = {text ? text : "", kind ? kind : "program", NULL, 0, 0, 0, 0, 0};
    lp_record *warning = lp_define(LP_RECORD_WARNING, &content);
    if (warning)
        LP_ADD(&warning->state.warning.count, 1);
}

void lp_warn_about(const char *kind, const char *format, const char *name) {
    char text[512];
    const char *place = strstr(format, "%s");
    snprintf(text, sizeof text, "%.*s%.200s%s", (int)(place - format), format, name, place + 2);
    lapse_warn(kind, text);
}
