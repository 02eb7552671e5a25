#include "symbols/trace_symbols.h"

#include "store/store.h"

static bool resolve_with(lapse_trace *trace, lp_resolver *resolver, lp_wanted_locations wanted) {
    lapse_id module = 0;
    lp_binary *binary = NULL;
    const lapse_location *location;
    for (lapse_location_id id = 1; (location = lapse_trace_location(trace, id)); id++) {
        bool is_done = wanted == LP_WITHOUT_LINES
                           ? location->symbol->line != 0
                           : (location->flags & LAPSE_LOCATION_WAS_LOOKED_UP) != 0;
        if (!location->module || is_done)
            continue;
        if (location->module != module) {
            module = location->module;
            binary = lp_resolver_open(resolver, lapse_trace_definition(trace, module));
            if (binary && lp_binary_problem(binary))
                lp_store_warn_of_symbols(trace, lp_binary_problem(binary));
        }
        if (!binary)
            return false;
        if (!lp_binary_is_found(binary))
            continue;
        lp_symbol_list list;
        lp_binary_find(binary, location->address, &list);
        if (!lp_store_set_symbols(trace, id, &list))
            return false;
    }
    return true;
}

bool lp_resolve_trace(lapse_trace *trace, lp_resolver *resolver, lp_wanted_locations wanted) {
    lp_resolver *used = resolver ? resolver : lp_resolver_create();
    bool succeeded = used && resolve_with(trace, used, wanted);
    if (!resolver)
        lp_resolver_destroy(used);
    return succeeded;
}
