#include "query/facts.h"

#include <math.h>
#include <stdlib.h>

static double number_property(const lapse_trace *trace, const char *name) {
    const char *text = lp_property(trace, 0, name);
    char *end;
    double number = text ? strtod(text, &end) : NAN;
    return text && end != text && !*end && isfinite(number) && number >= 0 ? number : NAN;
}

static lapse_id first_process(const lapse_trace *trace) {
    const lapse_definition *definition;
    for (lapse_id id = 1; (definition = lapse_trace_definition(trace, id)); id++)
        if (definition->kind == LAPSE_DEFINES_PROCESS)
            return id;
    return 0;
}

lp_facts lp_facts_of(const lapse_trace *trace) {
    return (lp_facts){.counts = lp_count_contents(trace),
                      .first_process = first_process(trace),
                      .start_unix_ns = number_property(trace, "start_unix_ns"),
                      .timer_resolution_ns = number_property(trace, "timer_resolution_ns"),
                      .zone_cost_ns = number_property(trace, "zone_cost_ns")};
}
