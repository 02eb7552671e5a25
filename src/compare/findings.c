#include "compare/findings.h"

#include <stdlib.h>

void lp_diff_free(lp_diff *diff) {
    free(diff->rows);
    free(diff->others);
    lp_text_pool_free(diff->texts);
    *diff = (lp_diff){0};
}

const char *lp_verdict_name(lp_verdict verdict) {
    static const char *const names[] = {
        [LP_SLOWER] = "slower",   [LP_FASTER] = "faster",       [LP_ADDED] = "added",
        [LP_REMOVED] = "removed", [LP_UNDECIDED] = "undecided", [LP_SAME] = "same"};
    return names[verdict];
}

const char *lp_aspect_name(lp_aspect aspect) {
    static const char *const names[] = {
        [LP_OF_CALL] = "call",       [LP_OF_CALLS] = "calls",     [LP_OF_HITCHES] = "hitches",
        [LP_OF_BLOCKED] = "blocked", [LP_OF_TOTAL] = "total",     [LP_OF_ALL_ZONES] = "zones",
        [LP_OF_FRAMES] = "frames",   [LP_OF_SAMPLES] = "samples", [LP_OF_MEMORY] = "memory"};
    return names[aspect];
}
