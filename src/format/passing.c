#include "passing.h"

#include "search.h"
#include "text.h"

static bool passing_keep_name(lapse_definition *definition) {
    lp_buffer name = {NULL, 0, 0, false};
    lp_put_c_string(&name, definition->name);
    if (name.failed) {
        lp_buffer_free(&name);
        return false;
    }
    definition->name = (const char *)name.bytes;
    definition->detail = definition->file = "";
    return true;
}

lapse_id lp_passing_add(lp_passing *passing, const lapse_definition *definition) {
    lp_passing_track track = {*definition, INT64_MAX};
    if (passing->ids_given == INT32_MAX - LP_FIRST_PASSING_ID ||
        !LP_RESERVE(passing->tracks, passing->capacity, passing->count + 1) ||
        !passing_keep_name(&track.definition))
        return 0;
    track.definition.id = LP_FIRST_PASSING_ID + passing->ids_given++;
    passing->tracks[passing->count++] = track;
    return track.definition.id;
}

bool lp_passing_replace(lp_passing *passing, const lapse_definition *definition) {
    lp_passing_track *track = lp_passing_find(passing, definition->id);
    lapse_definition copy = *definition;
    if (!track || !passing_keep_name(&copy))
        return false;
    copy.kind = track->definition.kind;
    lp_free((void *)track->definition.name);
    track->definition = copy;
    return true;
}

size_t lp_passing_place(const lp_passing *passing, lapse_id id) {
    size_t place;
    LP_LOWER_BOUND(place, passing->count, passing->tracks[place].definition.id < id);
    return place;
}

lp_passing_track *lp_passing_find(const lp_passing *passing, lapse_id id) {
    size_t place = lp_passing_place(passing, id);
    return place < passing->count && passing->tracks[place].definition.id == id
               ? &passing->tracks[place]
               : NULL;
}

static void passing_end_track(lp_passing *passing, lp_passing_track *track, int64_t time) {
    track->end_time = time;
    passing->first_end = passing->ended_count++ ? LP_MIN(passing->first_end, time) : time;
}

void lp_passing_note_end(lp_passing *passing, lapse_id id, int64_t time) {
    lp_passing_track *thread = lp_passing_find(passing, id);
    if (thread)
        passing_end_track(passing, thread, time);
    for (size_t i = 0; id < LP_FIRST_PASSING_ID && i < passing->count; i++)
        if (passing->tracks[i].definition.parent == id && passing->tracks[i].end_time == INT64_MAX)
            passing_end_track(passing, &passing->tracks[i], time);
}

/* A lane comes after its thread, so it looks for that among those kept so far. */
void lp_passing_forget(lp_passing *passing, int64_t time,
                       void (*forgotten)(void *context, lapse_id id), void *context) {
    size_t count = passing->count;
    passing->count = passing->ended_count = 0;
    for (size_t i = 0; i < count; i++) {
        lp_passing_track track = passing->tracks[i];
        lapse_id parent = track.definition.parent;
        if (track.end_time >= time &&
            (parent < LP_FIRST_PASSING_ID || lp_passing_find(passing, parent))) {
            passing->tracks[passing->count++] = track;
            if (track.end_time != INT64_MAX)
                passing_end_track(passing, &passing->tracks[passing->count - 1], track.end_time);
        } else {
            forgotten(context, track.definition.id);
            lp_free((void *)track.definition.name);
        }
    }
}

void lp_passing_free(lp_passing *passing) {
    for (size_t i = 0; i < passing->count; i++)
        lp_free((void *)passing->tracks[i].definition.name);
    lp_free(passing->tracks);
    memset(passing, 0, sizeof *passing);
}
