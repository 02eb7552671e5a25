/* The text of source files that a trace names: embedded in it, or on this machine's disk. */
#ifndef LAPSE_QUERY_SOURCES_H
#define LAPSE_QUERY_SOURCES_H

#include "store/embedded.h"

/* Each rule reads "FROM=TO": a path that starts with the folder FROM is looked for under TO. An
 * empty FROM stands for all relative paths. */
typedef struct lp_source_map {
    const char *const *rules;
    size_t count;
    bool takes_any_text; /* and not only what is named like source code */
} lp_source_map;

/* A zeroed struct is empty. */
typedef struct lp_source_text {
    lp_buffer text;
    lp_buffer path;      /* where it was found on disk; empty if it is embedded */
    double modified_ns;  /* of that file, since 1970 */
    lp_buffer not_found; /* otherwise each path that was tried, with what was wrong with it */
    bool was_refused;    /* one of them is text, but no source file */
} lp_source_text;

/* A bit for each kind of definition that may have a place in the source. */
#define LP_KINDS_WITH_SOURCE (1u << LAPSE_DEFINES_SITE | 1u << LAPSE_DEFINES_LOCK)
/* Whether a definition has a line in a source file. */
bool lp_has_source(const lapse_definition *definition);

/* Tries the rules that match, then the path as it is, and for a relative one also the folder of
 * each executable in the trace. Only a regular file of text within the limit is read. A trace may
 * come from anyone and name any file, so it must also be named like source code. */
bool lp_read_source(const lapse_trace *trace, const char *file, lp_source_map map,
                    lp_source_text *source);
static inline lapse_definition lp_embedded_source(const char *file) {
    return (lapse_definition){.kind = LAPSE_DEFINES_SOURCE, .name = "", .file = file};
}
bool lp_read_embedded_source(const lapse_trace *trace, const char *file, lp_source_text *source);
/* Takes the first line off a text, without its ending or a byte order mark. */
lapse_text lp_take_source_line(lapse_text *text);
void lp_source_text_free(lp_source_text *source);

#endif
