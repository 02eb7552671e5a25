#include "query/names.h"

#include "store/store.h"

#include <inttypes.h>

const char *lp_name_of(const lapse_trace *trace, lapse_id id) {
    const lapse_definition *definition = lapse_trace_definition(trace, id);
    if (!definition || *definition->name)
        return definition ? definition->name : "";
    switch (definition->kind) {
    case LAPSE_DEFINES_SITE:
        return *definition->detail ? definition->detail : "(unnamed)";
    case LAPSE_DEFINES_FRAME_SET:
        return "main";
    case LAPSE_DEFINES_MEMORY_POOL:
        return "default";
    default:
        return "(unnamed)";
    }
}

const char *lp_program_name(const lapse_definition *process) {
    return !process                                  ? ""
           : process->flags & LAPSE_PROCESS_HAS_RANK ? lp_base_name(process->file)
                                                     : process->name;
}

bool lp_site_is_nameless(const lapse_trace *trace, lapse_id site) {
    const lapse_definition *definition = lapse_trace_definition(trace, site);
    return definition && definition->kind == LAPSE_DEFINES_SITE && !*definition->name;
}

bool lp_site_is_gpu(const lapse_trace *trace, lapse_id site) {
    const lapse_definition *definition = lapse_trace_definition(trace, site);
    return definition && definition->kind == LAPSE_DEFINES_SITE &&
           (definition->flags & LAPSE_SITE_IS_GPU);
}

/* In a pipeline every program has a "main", and nothing but zones would tell them apart. */
static const char *program_to_name(const lapse_trace *trace, const lapse_definition *thread) {
    if (thread->kind != LAPSE_DEFINES_THREAD || lapse_trace_get_info(trace)->processes < 2)
        return "";
    const lapse_definition *process = lapse_trace_definition(trace, thread->parent);
    bool is_only_watched = !lp_store_track_extent(trace, thread->id).rows &&
                           (lapse_trace_count_events(trace, thread->id, LAPSE_EVENT_SAMPLE) ||
                            lapse_trace_count_events(trace, thread->id, LAPSE_EVENT_SWITCH_IN) ||
                            lapse_trace_count_events(trace, thread->id, LAPSE_EVENT_SWITCH_OUT));
    return is_only_watched && process && !(process->flags & LAPSE_PROCESS_HAS_RANK) ? process->name
                                                                                    : "";
}

const char *lp_thread_name(const lapse_trace *trace, const lapse_definition *track) {
    return *track->name || !(track->flags & LAPSE_THREAD_IS_MAIN) ? track->name
                                                                  : program_to_name(trace, track);
}

void lp_put_track_name(lp_buffer *out, const lapse_trace *trace, lapse_id track) {
    const lapse_definition *owner = lapse_trace_definition(trace, lp_owner_of(trace, track));
    if (!owner)
        return;
    const char *program = *owner->name ? "" : program_to_name(trace, owner);
    if (*owner->name)
        lp_put_chars(out, owner->name);
    else if (owner->kind == LAPSE_DEFINES_PROCESS)
        lp_put_format(out, "process %" PRId64, owner->number);
    else if (owner->kind != LAPSE_DEFINES_THREAD)
        lp_put_format(out, "fiber %" PRIu32, owner->id);
    else if (owner->flags & LAPSE_THREAD_IS_MAIN)
        lp_put_chars(out, *program ? program : "main");
    else
        lp_put_format(out, "%s%sthread %" PRId64, program, *program ? " " : "", owner->number);
}

const char *lp_base_name(const char *path) {
    for (const char *at = path; *at; at++)
        if (*at == '/' || *at == '\\')
            path = at + 1;
    return path;
}

void lp_put_place(lp_buffer *out, const lapse_trace *trace, lapse_id id) {
    const lapse_definition *definition = lapse_trace_definition(trace, id);
    if (!definition || !*definition->file)
        return;
    lp_put_chars(out, lp_base_name(definition->file));
    if (definition->line > 0)
        lp_put_format(out, ":%" PRId32, definition->line);
}

void lp_put_place_in_brackets(lp_buffer *out, const lapse_trace *trace, lapse_id id) {
    const lapse_definition *definition = lapse_trace_definition(trace, id);
    if (definition && *definition->file) {
        lp_put_chars(out, " (");
        lp_put_place(out, trace, id);
        lp_put_chars(out, ")");
    }
}

void lp_put_name_and_place(lp_buffer *out, const lapse_trace *trace, lapse_id id) {
    lp_put_chars(out, lp_name_of(trace, id));
    lp_put_place_in_brackets(out, trace, id);
}

void lp_put_distinct_name(lp_buffer *out, const lapse_trace *trace, lapse_id id) {
    if (lp_site_is_gpu(trace, id))
        lp_put_format(out, "%s (GPU)", lp_name_of(trace, id));
    else if (lp_store_name_is_shared(trace, id))
        lp_put_name_and_place(out, trace, id);
    else
        lp_put_chars(out, lp_name_of(trace, id));
}
