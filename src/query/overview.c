#include "query/overview.h"

#include "query/names.h"
#include "store/store.h"

#include <inttypes.h>
#include <stdio.h>

bool lp_track_has_data(const lapse_trace *trace, lapse_id track) {
    /* A thread that only ended, or was only suspended, recorded nothing. */
    static const lapse_event_type types[] = {
        LAPSE_EVENT_GAP,          LAPSE_EVENT_CRASH,       LAPSE_EVENT_FRAME,
        LAPSE_EVENT_MESSAGE,      LAPSE_EVENT_INSTANT,     LAPSE_EVENT_VALUE,
        LAPSE_EVENT_LOCK_WAIT,    LAPSE_EVENT_LOCK_OBTAIN, LAPSE_EVENT_LOCK_RELEASE,
        LAPSE_EVENT_LOCK_GIVE_UP, LAPSE_EVENT_ALLOCATE,    LAPSE_EVENT_FREE,
        LAPSE_EVENT_FREE_ALL,     LAPSE_EVENT_FLOW_BEGIN,  LAPSE_EVENT_FLOW_STEP,
        LAPSE_EVENT_FLOW_END,     LAPSE_EVENT_SAMPLE,      LAPSE_EVENT_SWITCH_OUT};
    if (lp_store_track_extent(trace, track).rows > 0)
        return true;
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (lapse_trace_count_events(trace, track, types[i]) > 0)
            return true;
    return false;
}

lp_counts lp_count_contents(const lapse_trace *trace) {
    lp_counts counts = {.frames = lapse_trace_count_events(trace, 0, LAPSE_EVENT_FRAME),
                        .messages = lapse_trace_count_events(trace, 0, LAPSE_EVENT_MESSAGE),
                        .instants = lapse_trace_count_events(trace, 0, LAPSE_EVENT_INSTANT),
                        .plot_points = lapse_trace_count_events(trace, 0, LAPSE_EVENT_VALUE),
                        .lock_holds = lapse_trace_count_events(trace, 0, LAPSE_EVENT_LOCK_OBTAIN),
                        .allocations = lapse_trace_count_events(trace, 0, LAPSE_EVENT_ALLOCATE),
                        .flows = lapse_trace_count_events(trace, 0, LAPSE_EVENT_FLOW_BEGIN),
                        .samples = lapse_trace_count_events(trace, 0, LAPSE_EVENT_SAMPLE),
                        .switches = lapse_trace_count_events(trace, 0, LAPSE_EVENT_SWITCH_OUT)};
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
        counts.fibers += owner->kind == LAPSE_DEFINES_FIBER;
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
