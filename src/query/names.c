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

void lp_put_track_name(lp_buffer *out, const lapse_trace *trace, lapse_id track) {
    const lapse_definition *owner = lapse_trace_definition(trace, lp_owner_of(trace, track));
    if (!owner)
        return;
    if (*owner->name)
        lp_put_chars(out, owner->name);
    else if (owner->kind == LAPSE_DEFINES_PROCESS)
        lp_put_format(out, "process %" PRId64, owner->number);
    else if (owner->kind != LAPSE_DEFINES_THREAD)
        lp_put_format(out, "fiber %" PRIu32, owner->id);
    else if (owner->flags & LAPSE_THREAD_IS_MAIN)
        lp_put_chars(out, "main");
    else
        lp_put_format(out, "thread %" PRId64, owner->number);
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
    if (lp_store_name_is_shared(trace, id))
        lp_put_name_and_place(out, trace, id);
    else
        lp_put_chars(out, lp_name_of(trace, id));
}
