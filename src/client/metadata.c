/* What a program says of itself as a whole: its rank, its clock, what a zone costs it, free text
 * and warnings. These are definitions, not events, so every output gets them, whenever it starts.
 */
#include "client.h"

#include <inttypes.h>
#include <stdio.h>

static void define_about(const char *text, const char *property) {
    lapse_site content = {text, property, NULL, 0, 0, 0, 0, 0};
    const lp_record *about = lp_define(LP_RECORD_ABOUT, &content);
    if (about)
        lp_pool_note_change(lp_client_pool(), about->site.id);
}

void lapse_about(const char *text, size_t size) {
    char copy[LAPSE_MAX_NAME + 2];
    lapse_text given = lp_text_of(text, size);
    snprintf(copy, sizeof copy, "%.*s", (int)given.size, given.bytes);
    define_about(copy, NULL);
}

/* With real zones: a few dozen empty ones, which take about a microsecond. The drain times them,
 * and leaves them out of the trace. */
void lp_measure_zone_cost(lp_thread *thread) {
    static lapse_site site = {NULL, NULL, NULL, 0, 0, 0, 0, LP_COST_SITE};
    const uint32_t lasting_gates = LP_GATE_SLOW_CLOCK | LP_GATE_NOTES_CORES;
    lp_pool *pool = lp_pool_of(thread);
    if (pool->clock == LP_CLOCK_MANUAL || lp_gates(&thread->hot) & ~lasting_gates ||
        LP_PEEK(&pool->cost_is_measured) || LP_EXCHANGE(&pool->cost_is_measured, 1))
        return;
    for (int i = 0; i < LP_COST_ZONES; i++)
        lapse_end(lapse_begin(&site));
}

void lapse_set_rank(int32_t rank) {
    lp_pool *pool = lp_client_pool();
    if (pool && rank >= 0)
        LP_POKE(&pool->settings.rank, rank);
}

void lapse_clock_reading(int64_t now, int64_t unix_ns, int64_t error_ns) {
    char numbers[64];
    snprintf(numbers, sizeof numbers, "%" PRId64 " %" PRId64 " %" PRId64, now, unix_ns, error_ns);
    define_about(numbers, "clock_reading");
}

void lapse_warn(const char *kind, const char *text) {
    lapse_site content = {text ? text : "", kind ? kind : "program", NULL, 0, 0, 0, 0, 0};
    lp_record *warning = lp_define(LP_RECORD_WARNING, &content);
    if (!warning)
        return;
    LP_ADD(&warning->state.warning.count, 1);
    lp_pool_note_change(lp_client_pool(), warning->site.id);
}

void lp_warn_about(const char *kind, const char *format, const char *name) {
    char text[512];
    const char *place = strstr(format, "%s");
    snprintf(text, sizeof text, "%.*s%.200s%s", (int)(place - format), format, name, place + 2);
    lapse_warn(kind, text);
}
