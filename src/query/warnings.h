/* A list of warnings, for the mistakes that only show when a trace is read. */
#ifndef LAPSE_QUERY_WARNINGS_H
#define LAPSE_QUERY_WARNINGS_H

#include "query/containers.h"

#include <lapse/reader.h>

/* What an answer is about, and what a warning bears on. */
enum lp_topic {
    LP_ABOUT_ZONES = 1 << 0,
    LP_ABOUT_FRAMES = 1 << 1,
    LP_ABOUT_PLOTS = 1 << 2,
    LP_ABOUT_SAMPLES = 1 << 3,
    LP_ABOUT_SWITCHES = 1 << 4,
    LP_ABOUT_STACKS = 1 << 5,
    LP_ABOUT_ANYTHING = (1 << 6) - 1,
    /* Misuse is found only by a replay of all events of the family, so these are no part of
     * "anything". They are for an answer that has not collected it on its way. */
    LP_ABOUT_HOLDS = 1 << 6,
    LP_ABOUT_ALLOCATIONS = 1 << 7
};

/* Whether it may change an answer about these topics. Loss and damage may change any, also one
 * about none of them, and so may a kind that is not known here. */
bool lp_warning_bears_on(const lapse_warning *warning, unsigned topics);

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
/* The same for text in a buffer, which it frees. `warnings` must not be null. */
void lp_warnings_add_built(lp_warnings *warnings, const char *kind, lp_buffer *text,
                           uint64_t count);
/* For a lock or memory event: names the lock or the pool, and the zone around the event. */
void lp_warn_of_misuse(lp_warnings *warnings, const lapse_trace *trace, const lapse_event *event,
                       const char *kind, const char *what_happened);
void lp_warnings_free(lp_warnings *warnings);

#endif
