/* Context switches that the program hands over, through lapse_detail_add_switches. */
#include "sampler.h"

#include <errno.h>

/* From the threads' ids in the system to their tracks. */
static void list_tracks(const lp_source *source, lp_map *tracks) {
    const lp_encoder *encoder = source->drain->encoder;
    for (const lapse_definition *known = lp_encoder_definition_after(encoder, 0); known;
         known = lp_encoder_definition_after(encoder, known->id)) {
        bool is_own = known->kind == LAPSE_DEFINES_THREAD && known->parent == source->process;
        uint64_t *track = is_own ? lp_map_insert(tracks, (uint64_t)known->number) : NULL;
        if (track)
            *track = known->id;
    }
}

static void mark_given_switches(const lp_source *source, lapse_event_type type, int64_t time) {
    lapse_event event = lp_plain_event(type, source->process, time);
    lp_encoder_event(source->drain->encoder, &event);
}

int lp_source_add_switches(lp_source *source, lp_drain_request *request) {
    if (lp_sampler_records(source->drain, LP_SAMPLING_SWITCHES))
        return EBUSY;
    if (source->pool->clock != LP_CLOCK_COUNTER)
        return ENOTSUP;
    lp_switch_batch batch;
    memcpy(&batch, request->text, sizeof batch);
    lp_map tracks = LP_EMPTY_MAP;
    list_tracks(source, &tracks);
    const uint64_t start = source->pool->start_ticks;
    for (size_t i = 0; i < LP_MIN(batch.count, sizeof batch.switches / sizeof *batch.switches);
         i++) {
        lapse_detail_switch *given = &batch.switches[i];
        if (given->ticks <= start || given->ticks > source->horizon)
            continue;
        given->next_name[sizeof given->next_name - 1] = '\0';
        double share = (double)(given->ticks - start) / (double)(source->horizon - start);
        int64_t time =
            source->start_ns + (int64_t)(share * (double)(source->now - source->start_ns));
        for (int is_out = 1; is_out >= 0 && time >= batch.since; is_out--) {
            const uint64_t *track =
                lp_map_find(&tracks, is_out ? given->previous_thread : given->next_thread);
            if (!track)
                continue;
            if (!request->number++)
                mark_given_switches(source, LAPSE_EVENT_SWITCHES_BEGIN, batch.since);
            lapse_event event = lapse_detail_switch_event(given, is_out, (lapse_id)*track, time);
            lp_encoder_event(source->drain->encoder, &event);
        }
    }
    if (!batch.count && request->number)
        mark_given_switches(source, LAPSE_EVENT_SWITCHES_END, source->now);
    lp_map_free(&tracks);
    return 0;
}
