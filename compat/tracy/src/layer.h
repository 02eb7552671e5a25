/* What the sources of Tracy's compatibility layer share. TracyClient.cpp includes them all after
 * the client's, so they are valid C++ too, and their static names start with tracy_. */
#ifndef LAPSE_TRACY_LAYER_H
#define LAPSE_TRACY_LAYER_H

#define LAPSE_TRACY_IS_LIBRARY
#include "../public/lapse_tracy/abi.h"

#include "../../../src/base/atomic.h"
#include "../public/lapse/live.h"

#include <stdbool.h>
#include <string.h>

/* For a function whose stack starts at LAPSE_CALLER, which inlining would change. */
#define TRACY_TAKES_STACK LP_OUT_OF_LINE

static inline unsigned tracy_depth(int32_t depth) {
    return (unsigned)lapse_tracy_depth(depth);
}

/* Null if it is unset or empty. */
const char *tracy_environment(const char *name);
/* The library's own, with what the program's files were compiled with. */
lapse_tracy_options tracy_compiled_options(void);
/* If a rate is given, and the program does not start it itself. */
void tracy_start_sampling(const lapse_tracy_options *options);

/* Programs pass lengths that count the final NUL, or the size of a whole buffer. The result is at
 * most one more than `limit`, which is enough for the client to mark the text as cut. */
static inline size_t tracy_text_size(const char *text, size_t size, size_t limit) {
    return text ? strnlen(text, size <= limit ? size : limit + 1) : 0;
}

/* A name for a definition, which has to end in a NUL. */
typedef struct tracy_name {
    char text[LAPSE_MAX_NAME + 2];
} tracy_name;

/* Returns `copy`, or null for null. */
static inline const char *tracy_terminate(char *copy, const char *text, size_t size) {
    if (!text)
        return NULL;
    size = tracy_text_size(text, size, LAPSE_MAX_NAME);
    memcpy(copy, text, size);
    copy[size] = '\0';
    return copy;
}

static inline lapse_site *tracy_site_of(const struct ___tracy_source_location_data *location) {
    return lapse_tracy_site_at(location, location->name, location->function, location->file,
                               location->line, location->color);
}

#endif
