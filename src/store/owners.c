#include "store/owners.h"

#include "text/words.h"

/* A lane's parent is a thread, and a thread's a process; a longer chain is a damaged file's. */
#define LONGEST_PARENT_CHAIN 3

bool lp_is_track(const lapse_definition *definition) {
    return definition &&
           (definition->kind == LAPSE_DEFINES_THREAD || definition->kind == LAPSE_DEFINES_FIBER ||
            definition->kind == LAPSE_DEFINES_LANE);
}

lapse_id lp_process_of(const lapse_trace *trace, lapse_id id) {
    for (int step = 0; step < LONGEST_PARENT_CHAIN; step++) {
        const lapse_definition *definition = lapse_trace_definition(trace, id);
        if (!definition)
            break;
        if (definition->kind == LAPSE_DEFINES_PROCESS)
            return id;
        id = definition->parent;
    }
    return 0;
}

lapse_id lp_owner_of(const lapse_trace *trace, lapse_id track) {
    const lapse_definition *definition = lapse_trace_definition(trace, track);
    return definition && definition->kind == LAPSE_DEFINES_LANE && definition->parent
               ? definition->parent
               : track;
}

bool lp_is_on_gpu(const lapse_trace *trace, lapse_id track) {
    const lapse_definition *owner = lapse_trace_definition(trace, lp_owner_of(trace, track));
    return owner && lp_is_queue(owner);
}
