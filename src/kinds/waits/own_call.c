#include "kinds/waits/own_call.h"

#include "query/names.h"
#include "store/calls.h"

#include <string.h>

static bool starts_with_any(const char *text, const char *const *starts) {
    while (*starts && strncmp(text, *starts, strlen(*starts)) != 0)
        starts++;
    return *starts;
}

/* Every wait is in the C library, which says nothing of why. */
static bool is_of_runtime(const lapse_trace *trace, const lapse_function *function) {
    static const char *const modules[] = {"libc.so", "libc-",   "libpthread", "libstdc++",
                                          "libc++",  "ld-musl", "ld-linux",   "libgcc",
                                          "libasan", "libtsan", "liblapse",   NULL};
    static const char *const names[] = {"std::",   "<std::",  "core::",   "__", "lapse_",
                                        "lapse::", "tracy::", "pthread_", NULL};
    const lapse_definition *module = lapse_trace_definition(trace, function->module);
    const char *space = strchr(function->name, ' '); /* a template's name follows its type */
    return (module && starts_with_any(module->name, modules)) ||
           starts_with_any(function->name, names) ||
           (space && space < function->name + strcspn(function->name, "(<") &&
            starts_with_any(space + 1, names));
}

const lapse_symbol *lp_own_call(const lapse_trace *trace, lapse_stack_id stack) {
    const lp_call innermost = lp_innermost_call(trace, stack);
    for (lp_call call = innermost; call.symbol; call = lp_outer_call(trace, call))
        if (!(lapse_trace_location(trace, call.place.location)->flags & LAPSE_LOCATION_IS_CUT) &&
            !is_of_runtime(trace, lp_function_of(trace, call.symbol->function)))
            return call.symbol;
    return innermost.symbol;
}
