#include "query/filter.h"

#include "base/notation.h"
#include "query/names.h"
#include "store/store.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

bool lp_patterns_match(lp_patterns patterns, lapse_text text) {
    for (size_t i = 0; i < patterns.count; i++)
        if (lp_pattern_matches(patterns.patterns[i], text.size ? text.bytes : "", text.size))
            return true;
    return patterns.count == 0;
}

/* Only a pattern that ends like one is tried on "name (file:line)", or `*.c*` would match all. */
static bool matches_with_place(lp_patterns names, const lapse_trace *trace, lapse_id id) {
    lp_buffer label = {0};
    bool matches = false;
    for (size_t i = 0; !matches && i < names.count; i++) {
        const char *bracket = strrchr(names.patterns[i], ')');
        if (!bracket || bracket[1] || !lp_store_name_is_shared(trace, id))
            continue;
        if (label.size == 0)
            lp_put_name_and_place(&label, trace, id);
        matches = lp_patterns_match((lp_patterns){names.patterns + i, 1}, lp_buffer_text(&label));
    }
    lp_buffer_free(&label);
    return matches;
}

bool lp_filter_has_name(const lp_filter *filter, const lapse_trace *trace, lapse_id id) {
    return filter->names.count == 0 ||
           lp_patterns_match(filter->names, lp_text_of(lp_name_of(trace, id))) ||
           matches_with_place(filter->names, trace, id);
}

bool lp_filter_has_zone(const lp_filter *filter, const lapse_trace *trace, lapse_id site,
                        lapse_text run_time_name) {
    return lp_filter_has_name(filter, trace, site) ||
           (run_time_name.size > 0 && lp_patterns_match(filter->names, run_time_name));
}

/* Whether a thread, a fiber or a process goes by one of the patterns. */
static bool goes_by(const lapse_trace *trace, lapse_id id, lp_patterns patterns, lp_buffer *name) {
    const lapse_definition *definition = lapse_trace_definition(trace, id);
    if (patterns.count == 0 || !definition)
        return patterns.count == 0;
    char number[24];
    (void)snprintf(number, sizeof number, "%" PRId64, definition->number);
    name->size = 0;
    lp_put_track_name(name, trace, id);
    if (lp_patterns_match(patterns, lp_buffer_text(name)))
        return true;
    if (definition->kind == LAPSE_DEFINES_FIBER)
        return false;
    const char *alias = definition->kind == LAPSE_DEFINES_PROCESS  ? lp_base_name(definition->file)
                        : definition->flags & LAPSE_THREAD_IS_MAIN ? "main"
                                                                   : number;
    return lp_patterns_match(patterns, lp_text_of(number)) ||
           lp_patterns_match(patterns, lp_text_of(alias));
}

bool *lp_select_tracks(const lapse_trace *trace, lp_patterns threads, lp_patterns processes) {
    lapse_id last_id = lapse_trace_get_info(trace)->last_id;
    bool *selected = calloc((size_t)last_id + 1, sizeof *selected);
    lp_buffer name = {0};
    for (lapse_id id = 1; selected && id <= last_id; id++) {
        lapse_id process = lp_process_of(trace, id), owner = lp_owner_of(trace, id);
        if (id != process && !lp_is_track(lapse_trace_definition(trace, id)))
            continue;
        selected[id] = goes_by(trace, process, processes, &name) &&
                       (owner == process ? id == process || threads.count == 0
                                         : goes_by(trace, owner, threads, &name));
    }
    if (name.failed) {
        free(selected);
        selected = NULL;
    }
    lp_buffer_free(&name);
    return selected;
}
