/* Standing in for a function of a loaded library without exporting its name.
 *
 * To export `mallocx` or `operator new` would tell every program that they exist: some look for
 * the first to detect jemalloc, and a C program's plug-ins bring their own second. So the library's
 * own symbol is changed, for the bindings that are still to come, and so is each binding that has
 * been made. There must be no other thread. */
#ifndef LAPSE_HEAP_REDIRECT_H
#define LAPSE_HEAP_REDIRECT_H

#include "heap.h"

typedef struct lp_redirection {
    const char *name;
    void *replacement;
    void **original; /* set if the library has it */
} lp_redirection;

/* Of the module that holds the address; empty if none does. */
lp_code_range lp_range_of_module(const void *address);

void lp_redirect(const void *in_library, const lp_redirection *all, size_t count);

#endif
