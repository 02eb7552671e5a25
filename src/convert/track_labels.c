#include "convert/track_labels.h"

#include "base/map.h"
#include "store/owners.h"

#include <stdlib.h>

/* Made-up numbers start here, far above any that Linux gives out. */
#define FIRST_MADE_UP (1 << 30)

static int32_t made_up(lapse_id id) {
    return FIRST_MADE_UP | (int32_t)(id % FIRST_MADE_UP);
}

static int32_t unique_number(lp_map *taken, lapse_id scope, const lapse_definition *definition) {
    if (definition->number <= 0 || definition->number >= FIRST_MADE_UP)
        return made_up(definition->id);
    uint64_t *uses = lp_map_insert(taken, (uint64_t)scope << 32 | (uint64_t)definition->number);
    return uses && !(*uses)++ ? (int32_t)definition->number : made_up(definition->id);
}

lp_track_label *lp_label_tracks(const lapse_trace *trace) {
    lapse_id last_id = lapse_trace_get_info(trace)->last_id;
    lp_track_label *labels = calloc((size_t)last_id + 1, sizeof *labels);
    if (!labels)
        return NULL;
    lp_map taken = {0};
    labels[0].pid = made_up(0);
    for (lapse_id id = 1; id <= last_id; id++) {
        const lapse_definition *definition = lapse_trace_definition(trace, id);
        labels[id] = (lp_track_label){lp_process_of(trace, id), 0, made_up(id)};
        if (definition && definition->kind == LAPSE_DEFINES_PROCESS)
            labels[id].pid = unique_number(&taken, 0, definition);
        else if (definition && definition->kind == LAPSE_DEFINES_THREAD && labels[id].process)
            labels[id].tid = unique_number(&taken, labels[id].process, definition);
    }
    for (lapse_id id = 1; id <= last_id; id++)
        labels[id].pid = labels[labels[id].process].pid;
    lp_map_free(&taken);
    return labels;
}

static bool is_main_thread(const lapse_definition *track) {
    return track->kind == LAPSE_DEFINES_THREAD && (track->flags & LAPSE_THREAD_IS_MAIN);
}

void lp_put_track_label(lp_buffer *out, const lapse_trace *trace, const lapse_definition *track) {
    const lapse_definition *owner = lapse_trace_definition(trace, track->parent);
    if (*track->name) {
        lp_put_chars(out, track->name);
    } else if (track->kind == LAPSE_DEFINES_PROCESS) {
        lp_put_chars(out, basename(track->file));
    } else if (is_main_thread(track)) {
        lp_put_chars(out, "main");
    } else if (track->kind == LAPSE_DEFINES_FIBER) {
        lp_put_chars(out, "fiber");
    } else if (track->kind == LAPSE_DEFINES_LANE) {
        if (!owner || owner->kind == LAPSE_DEFINES_PROCESS)
            lp_put_chars(out, "spans");
        else if (*owner->name || is_main_thread(owner))
            lp_put_chars(out, *owner->name ? owner->name : "main");
        else
            lp_put_format(out, "thread %lld", (long long)owner->number);
        lp_put_format(out, " (lane %llu)", (unsigned long long)track->number + 1);
    }
}

lapse_text lp_label_of_site(const lapse_trace *trace, lapse_id site, lapse_text run_time_name) {
    if (run_time_name.size)
        return run_time_name;
    const lapse_definition *definition = lapse_trace_definition(trace, site);
    return lp_text_of(definition && *definition->name     ? definition->name
                      : definition && *definition->detail ? definition->detail
                                                          : "(unnamed)");
}
