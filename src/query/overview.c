#include "query/overview.h"

#include "query/kind.h"
#include "query/names.h"
#include "store/store.h"
#include "text/words.h"

#include <inttypes.h>
#include <stdio.h>

bool lp_track_has_data(const lapse_trace *trace, lapse_id track) {
    if (lp_store_track_extent(trace, track).rows > 0)
        return true;
    LP_FOR_EACH_KIND (kind)
        for (size_t i = 0; i < sizeof kind->recorded / sizeof *kind->recorded; i++)
            if (kind->recorded[i] && lapse_trace_count_events(trace, track, kind->recorded[i]) > 0)
                return true;
    return false;
}

uint64_t lp_count_types(const lapse_trace *trace, lapse_id track, lapse_event_type first,
                        lapse_event_type last) {
    uint64_t count = 0;
    for (unsigned type = first; type <= last; type++)
        count += lapse_trace_count_events(trace, track, type);
    return count;
}

lp_counts lp_count_contents(const lapse_trace *trace) {
    lp_counts counts = {0};
    lp_map owners = {0}; /* those that have been counted for a lane, having no data of their own */
    for (lapse_id id = 1; id <= lapse_trace_get_info(trace)->last_id; id++) {
        const lapse_definition *definition = lapse_trace_definition(trace, id);
        if (!definition)
            continue;
        counts.processes += definition->kind == LAPSE_DEFINES_PROCESS;
        counts.sites += definition->kind == LAPSE_DEFINES_SITE;
        if (!lp_is_track(definition) || !lp_track_has_data(trace, id))
            continue;
        const lapse_definition *owner = lapse_trace_definition(trace, lp_owner_of(trace, id));
        if (owner->id != id) {
            uint64_t *seen = lp_map_insert(&owners, owner->id);
            if ((seen && (*seen)++ > 0) || lp_track_has_data(trace, owner->id))
                continue;
        }
        counts.threads += owner->kind == LAPSE_DEFINES_THREAD;
        counts.fibers += owner->kind == LAPSE_DEFINES_FIBER && !lp_is_queue(owner);
    }
    lp_map_free(&owners);
    return counts;
}

/* A sampled process may have its facts told after those of its children. */
const char *lp_property(const lapse_trace *trace, lapse_id process, const char *name) {
    const lapse_definition *found = NULL;
    for (lapse_id id = 1; id <= lapse_trace_get_info(trace)->last_id && !(found && process); id++) {
        const lapse_definition *property = lapse_trace_definition(trace, id);
        if (property && property->kind == LAPSE_DEFINES_PROPERTY &&
            (process ? property->parent == process : !found || property->parent < found->parent) &&
            strcmp(property->name, name) == 0)
            found = property;
    }
    return found ? found->detail : NULL;
}

lp_label lp_signal_label(uint64_t number) {
    /* The numbers are those of Linux on x86 and ARM, whatever machine reads the trace. */
    static const char *const names[] = {
        [1] = "SIGHUP",   [2] = "SIGINT",   [3] = "SIGQUIT",  [4] = "SIGILL",   [5] = "SIGTRAP",
        [6] = "SIGABRT",  [7] = "SIGBUS",   [8] = "SIGFPE",   [9] = "SIGKILL",  [11] = "SIGSEGV",
        [13] = "SIGPIPE", [15] = "SIGTERM", [24] = "SIGXCPU", [25] = "SIGXFSZ", [31] = "SIGSYS"};
    lp_label label;
    if (number < sizeof names / sizeof *names && names[number])
        (void)snprintf(label.text, sizeof label.text, "%s", names[number]);
    else
        (void)snprintf(label.text, sizeof label.text, "signal %" PRIu64, number);
    return label;
}

static void warn_of_gaps(const lapse_trace *trace, lp_warnings *warnings) {
    uint64_t gaps = lapse_trace_count_events(trace, 0, LAPSE_EVENT_GAP);
    if (gaps == 0)
        return;
    const lapse_trace_info *info = lapse_trace_get_info(trace);
    lp_buffer text = {0};
    lp_put_format(&text, "%s zones and %s other events were lost.",
                  lp_count_label(info->lost_zones).text, lp_count_label(info->lost_events).text);
    lp_warnings_add_built(warnings, "gap", &text, gaps);
}

void lp_collect_warnings_about(lapse_trace *trace, unsigned topics, lp_warnings *warnings) {
    LP_FOR_EACH_KIND (kind)
        if (topics >> LP_MOST_FAMILIES >> kind->family & 1 && !kind->warn(trace, warnings))
            warnings->failed = true;
    warn_of_gaps(trace, warnings);
    const lapse_warning *own;
    for (size_t i = 0; (own = lapse_trace_warning(trace, i)); i++)
        if (topics == LP_ABOUT_ANYTHING || lp_warning_bears_on(own, topics))
            lp_warnings_add(warnings, own->kind, own->text, own->count);
}

bool lp_collect_warnings(lapse_trace *trace, lp_warnings *warnings) {
    bool succeeded = true;
    LP_FOR_EACH_KIND (kind)
        succeeded = succeeded && (!kind->warn || kind->warn(trace, warnings));
    /* Last, because the reading above may have found damage. */
    lp_collect_warnings_about(trace, LP_ABOUT_ANYTHING, warnings);
    return succeeded && !warnings->failed;
}
