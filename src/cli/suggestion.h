/* "Did you mean": finds the known word nearest to a mistyped one. */
#ifndef LAPSE_CLI_SUGGESTION_H
#define LAPSE_CLI_SUGGESTION_H

#include <stddef.h>

/* Set `typed`, zero the rest, and offer every known word. */
typedef struct lp_suggestion {
    const char *typed;
    const char *best; /* null while nothing is near enough */
    size_t distance;
} lp_suggestion;

void lp_suggestion_offer(lp_suggestion *suggestion, const char *known);

#endif
