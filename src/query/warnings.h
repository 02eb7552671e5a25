/* A list of warnings, for the mistakes that only show when a trace is read. */
#ifndef LAPSE_QUERY_WARNINGS_H
#define LAPSE_QUERY_WARNINGS_H

#include "common/containers.h"
#include "query/kind.h"

/* Topics, as bits: what an answer is about, and what a warning bears on. A kind's is its family. */
#define LP_ABOUT(family) (1u << LAPSE_FAMILY_##family)
#define LP_ABOUT_ZONES 1u
#define LP_ABOUT_STACKS LP_ABOUT(MODULES)
#define LP_ABOUT_ANYTHING ((1u << LP_MOST_FAMILIES) - 1)
/* Misuse is found only by a replay of all events of the family, so it is no part of "anything".
 * This is for an answer that has not collected it on its way. */
#define LP_ABOUT_MISUSE_OF(family) (LP_ABOUT(family) << LP_MOST_FAMILIES)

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
/* Names the event's subject, which is a `noun` such as "Lock", and the zone around the event. */
void lp_warn_of_misuse(lp_warnings *warnings, const lapse_trace *trace, const lapse_event *event,
                       const char *noun, const char *kind, const char *what_happened);
void lp_warnings_free(lp_warnings *warnings);

#endif
