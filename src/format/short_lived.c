#include "short_lived.h"

#include "../base/cut_text.h"
#include "../base/search.h"

static bool short_lived_keep_name(lapse_definition *definition) {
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

lapse_id lp_short_lived_add(lp_short_lived *short_lived, const lapse_definition *definition) {
    lp_short_lived_track track = {*definition, INT64_MAX};
    if (short_lived->ids_given == INT32_MAX - LP_FIRST_SHORT_LIVED_ID ||
        !LP_RESERVE(short_lived->tracks, short_lived->capacity, short_lived->count + 1) ||
        !short_lived_keep_name(&track.definition))
        return 0;
    track.definition.id = LP_FIRST_SHORT_LIVED_ID + short_lived->ids_given++;
    short_lived->tracks[short_lived->count++] = track;
    return track.definition.id;
}

bool lp_short_lived_replace(lp_short_lived *short_lived, const lapse_definition *definition) {
    lp_short_lived_track *track = lp_short_lived_find(short_lived, definition->id);
    lapse_definition copy = *definition;
    if (!track || !short_lived_keep_name(&copy))
        return false;
    copy.kind = track->definition.kind;
    lp_free((void *)track->definition.name);
    track->definition = copy;
    return true;
}

size_t lp_short_lived_place(const lp_short_lived *short_lived, lapse_id id) {
    size_t place;
    LP_LOWER_BOUND(place, short_lived->count, short_lived->tracks[place].definition.id < id);
    return place;
}

lp_short_lived_track *lp_short_lived_find(const lp_short_lived *short_lived, lapse_id id) {
    size_t place = lp_short_lived_place(short_lived, id);
    return place < short_lived->count && short_lived->tracks[place].definition.id == id
               ? &short_lived->tracks[place]
               : NULL;
}

static void short_lived_end_track(lp_short_lived *short_lived, lp_short_lived_track *track,
                                  int64_t time) {
    track->end_time = time;
    short_lived->first_end =
        short_lived->ended_count++ ? LP_MIN(short_lived->first_end, time) : time;
}

void lp_short_lived_note_end(lp_short_lived *short_lived, lapse_id id, int64_t time) {
    lp_short_lived_track *thread = lp_short_lived_find(short_lived, id);
    if (thread)
        short_lived_end_track(short_lived, thread, time);
    for (size_t i = 0; id < LP_FIRST_SHORT_LIVED_ID && i < short_lived->count; i++)
        if (short_lived->tracks[i].definition.parent == id &&
            short_lived->tracks[i].end_time == INT64_MAX)
            short_lived_end_track(short_lived, &short_lived->tracks[i], time);
}

/* A lane comes after its thread, so it looks for that among those kept so far. */
void lp_short_lived_forget(lp_short_lived *short_lived, int64_t time,
                           void (*forgotten)(void *context, lapse_id id), void *context) {
    size_t count = short_lived->count;
    short_lived->count = short_lived->ended_count = 0;
    for (size_t i = 0; i < count; i++) {
        lp_short_lived_track track = short_lived->tracks[i];
        lapse_id parent = track.definition.parent;
        if (track.end_time >= time &&
            (parent < LP_FIRST_SHORT_LIVED_ID || lp_short_lived_find(short_lived, parent))) {
            short_lived->tracks[short_lived->count++] = track;
            if (track.end_time != INT64_MAX)
                short_lived_end_track(short_lived, &short_lived->tracks[short_lived->count - 1],
                                      track.end_time);
        } else {
            forgotten(context, track.definition.id);
            lp_free((void *)track.definition.name);
        }
    }
}

void lp_short_lived_free(lp_short_lived *short_lived) {
    for (size_t i = 0; i < short_lived->count; i++)
        lp_free((void *)short_lived->tracks[i].definition.name);
    lp_free(short_lived->tracks);
    memset(short_lived, 0, sizeof *short_lived);
}
