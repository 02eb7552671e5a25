#include "query/own_call.h"

#include <string.h>

static bool starts_with_any(const char *text, const char *const *starts) {
    while (*starts && strncmp(text, *starts, strlen(*starts)) != 0)
        starts++;
    return *starts;
}

static bool is_own(const lapse_trace *trace, lp_call call) {
    static const char *const modules[] = {"libc.so", "libc-",   "libpthread", "libstdc++",
                                          "libc++",  "ld-musl", "ld-linux",   "libgcc",
                                          "libasan", "libtsan", "liblapse",   NULL};
    static const char *const names[] = {
        "std::",        "<std::", "core::",  "<core::", "alloc::",  "<alloc::", "__",
        "operator new", "lapse_", "lapse::", "tracy::", "pthread_", NULL};
    const lapse_function *function = lp_function_of(trace, call.symbol->function);
    const lapse_definition *module = lapse_trace_definition(trace, function->module);
    /* A template's name follows the type of its result. */
    const char *space = memchr(function->name, ' ', strcspn(function->name, "(<"));
    return !(lapse_trace_location(trace, call.place.location)->flags & LAPSE_LOCATION_IS_CUT) &&
           !(module && starts_with_any(module->name, modules)) &&
           !starts_with_any(function->name, names) && !(space && starts_with_any(space + 1, names));
}

lp_call lp_programs_own_call(const lapse_trace *trace, lapse_stack_id stack) {
    const lp_call innermost = lp_innermost_call(trace, stack);
    for (lp_call call = innermost; call.symbol; call = lp_outer_call(trace, call))
        if (is_own(trace, call))
            return call;
    return innermost;
}

lp_call lp_programs_own_real_call(const lapse_trace *trace, lapse_stack_id stack) {
    const lp_call call = lp_programs_own_call(trace, stack), real = lp_real_call(call);
    return call.symbol && is_own(trace, call) && !is_own(trace, real) ? call : real;
}

const char *lp_programs_own_function(const lapse_trace *trace, lapse_stack_id stack) {
    const lapse_symbol *symbol = lp_programs_own_real_call(trace, stack).symbol;
    return symbol ? lp_function_of(trace, symbol->function)->name : NULL;
}
