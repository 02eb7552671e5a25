/* What a program says of itself as a whole: its rank, its clock, free text and warnings. These are
 * definitions, not events, so every output gets them, whenever it starts. */
#include "client.h"

#include <inttypes.h>
#include <stdio.h>

void lapse_about(const char *text, size_t size) {
    char copy[LAPSE_MAX_NAME + 2];
    lapse_text given = lp_text_of(text, size);
    snprintf(copy, sizeof copy, "%.*s", (int)given.size, given.bytes);
    lp_define_name(LP_RECORD_ABOUT, copy);
}

void lapse_set_rank(int32_t rank) {
    lp_pool *pool = lp_client_pool();
    if (pool && rank >= 0)
        LP_POKE(&pool->settings.rank, rank);
}

void lapse_clock_reading(int64_t now, int64_t unix_ns, int64_t error_ns) {
    char numbers[64];
    snprintf(numbers, sizeof numbers, "%" PRId64 " %" PRId64 " %" PRId64, now, unix_ns, error_ns);
    lapse_site content = {numbers, "clock_reading", NULL, 0, 0, 0, 0, 0};
    lp_define(LP_RECORD_ABOUT, &content);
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
