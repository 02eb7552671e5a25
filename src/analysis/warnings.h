/* A list of warnings, for the mistakes that only show when a trace is read. */
#ifndef LAPSE_ANALYSIS_WARNINGS_H
#define LAPSE_ANALYSIS_WARNINGS_H

#include "analysis/containers.h"

/* A zeroed struct is empty. */
typedef struct lp_warnings {
    lapse_warning *warnings; /* in the order first seen */
    size_t count;
    bool failed; /* memory ran out */
    size_t capacity;
    lp_text_pool *texts;
    lp_records index;
} lp_warnings;

/* Copies both strings; equal warnings add up. `warnings` may be null, and then nothing happens. */
void lp_warnings_add(lp_warnings *warnings, const char *kind, const char *text, uint64_t count);
void lp_warnings_free(lp_warnings *warnings);

#endif
