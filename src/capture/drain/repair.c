/* Ends that are not simply those of the innermost zone. Each kind of mistake is one warning, and
 * leaves the track as the program most likely meant it. */
#include "track.h"

#include <stdio.h>

enum {
    LP_MAX_TOO_DEEP = 1 << 20,
    LP_SITE_LABEL_SIZE = 320
};

static const char *label_site(const lp_track *track, lapse_id id, char label[LP_SITE_LABEL_SIZE]) {
    const lapse_definition *site = id ? lp_encoder_definition(track->encoder, id) : NULL;
    if (!site)
        return "(unknown)";
    const char *slash = strrchr(site->file, '/');
    if (site->line)
        snprintf(label, LP_SITE_LABEL_SIZE, "'%.200s' (%.80s:%d)", site->name,
                 slash ? slash + 1 : site->file, (int)site->line);
    else
        snprintf(label, LP_SITE_LABEL_SIZE, "'%.200s'", site->name);
    return label;
}

void lp_track_warn(const lp_track *track, const char *kind, const char *format, lapse_id first,
                   lapse_id second) {
    char text[3 * LP_SITE_LABEL_SIZE], label[LP_SITE_LABEL_SIZE];
    size_t size = 0;
    for (const char *place; (place = strstr(format, "%s")) != NULL;
         format = place + 2, first = second)
        size += (size_t)snprintf(text + size, sizeof text - size, "%.*s%s", (int)(place - format),
                                 format, label_site(track, first, label));
    snprintf(text + size, sizeof text - size, "%s", format);
    lp_encoder_warn(track->encoder, kind, text, 1);
}

static bool add_slot(lp_slot_list *list, uint32_t slot) {
    if (!LP_RESERVE(list->slots, list->capacity, list->count + 1))
        return false;
    list->slots[list->count++] = slot;
    return true;
}

/* One more than the slot's last place among the latest LAPSE_MAX_DEPTH, or 0. */
static size_t find_slot(const lp_slot_list *list, lapse_token token) {
    for (size_t place = list->count; place && list->count - place < LAPSE_MAX_DEPTH; place--)
        if (list->slots[place - 1] == (token & LP_TOKEN_SLOT))
            return place;
    return 0;
}

lp_stack_entry *lp_track_find(lp_track *track, lapse_token token) {
    for (size_t depth = track->depth; depth--;)
        if (track->stack[depth].slot == (token & LP_TOKEN_SLOT))
            return &track->stack[depth];
    return NULL;
}

lapse_id lp_track_recall(const lp_track *track, lapse_token token) {
    for (size_t depth = track->depth; depth < track->stack_capacity; depth++)
        if (track->stack[depth].slot == (token & LP_TOKEN_SLOT))
            return track->stack[depth].site;
    return 0;
}

bool lp_track_has_given_up_on(const lp_track *track, lapse_token token) {
    return track->unlisted_too_deep || find_slot(&track->too_deep, token) ||
           find_slot(&track->closed_early, token);
}

void lp_track_begin_too_deep(lp_track *track, uint32_t slot, lapse_id site) {
    if (!track->too_deep.count && track->depth == LAPSE_MAX_DEPTH)
        lp_track_warn(track, "too_deep",
                      "zones from %s on were nested more than 1024 deep, and were counted as lost; "
                      "is an end missing?",
                      site, 0);
    if (track->depth)
        track->stack[track->depth - 1].marks |= LP_MARK_HOLDS_TOO_DEEP;
    lp_track_wake(track);
    track->lost_too_deep++;
    if (track->too_deep.count == LP_MAX_TOO_DEEP || !add_slot(&track->too_deep, slot))
        track->unlisted_too_deep++;
}

static bool end_too_deep(lp_track *track, lapse_token token) {
    if (track->unlisted_too_deep) {
        track->unlisted_too_deep--;
        return true;
    }
    size_t place = find_slot(&track->too_deep, token);
    if (place)
        track->too_deep.count = place - 1;
    return place != 0;
}

static void remember_closed_early(lp_slot_list *list, uint32_t slot) {
    if (list->count == 2 * LAPSE_MAX_DEPTH) {
        list->count = LAPSE_MAX_DEPTH;
        memcpy(list->slots, list->slots + LAPSE_MAX_DEPTH, LAPSE_MAX_DEPTH * sizeof *list->slots);
    }
    add_slot(list, slot);
}

static bool forget_closed_early(lp_slot_list *list, lapse_token token) {
    size_t place = find_slot(list, token);
    if (place)
        memmove(list->slots + place - 1, list->slots + place,
                (list->count-- - place) * sizeof *list->slots);
    return place != 0;
}

/* A longjmp leaves automatic zones open through no fault of the program's. */
static void close_zones_inside(lp_track *track, const lp_stack_entry *outer, int64_t time) {
    size_t depth = (size_t)(outer - track->stack) + 1;
    bool has_warned = false;
    for (size_t i = depth; i < track->depth; i++) {
        lp_stack_entry *inner = &track->stack[i];
        if (!has_warned && !(lp_encoder_definition(track->encoder, inner->site)->flags &
                             LAPSE_SITE_IS_AUTOMATIC)) {
            lp_track_warn(
                track, "misnested",
                "zone %s ended while %s was still open inside it, so that one was ended too",
                outer->site, inner->site);
            has_warned = true;
        }
        inner->marks &= ~(uint32_t)LP_MARK_PARENT_HAS_ENDED;
        remember_closed_early(&track->closed_early, inner->slot);
    }
    while (track->depth > depth)
        lp_track_end_innermost(track, LP_STEP_END_REPAIRED, time);
}

bool lp_track_end(lp_track *track, lapse_token token, int64_t time) {
    if (LP_RARELY(track->too_deep.count || track->unlisted_too_deep) && end_too_deep(track, token))
        return true;
    lp_stack_entry *zone = lp_track_find(track, token);
    if (!zone)
        return forget_closed_early(&track->closed_early, token);
    track->too_deep.count = 0;
    if (LP_RARELY(zone != &track->stack[track->depth - 1]))
        close_zones_inside(track, zone, time);
    lp_track_end_innermost(track, LP_STEP_END, time);
    return true;
}

/* The first step after `time` at which the zone is innermost, or the count if there is none. */
static size_t step_for_late_end(const lp_track *track, const lp_stack_entry *zone, int64_t time) {
    bool is_written = zone->position < track->written;
    size_t step = is_written ? 0 : (size_t)(zone->position - track->written) + 1;
    size_t inside = is_written ? track->written_open.depth - (size_t)(zone - track->stack) - 1 : 0;
    for (; step < track->count && (inside || track->times[step] <= time); step++)
        inside = track->steps[step] < LP_STEP_END ? inside + 1 : inside - 1;
    return step;
}

static void reverse_bytes(uint8_t *first, uint8_t *end) {
    while (end - first > 1) {
        uint8_t byte = *first;
        *first++ = *--end;
        *end = byte;
    }
}

/* Swaps what lies before `middle` with what lies after it. */
static void rotate_bytes(void *first, void *middle, void *end) {
    reverse_bytes((uint8_t *)first, (uint8_t *)middle);
    reverse_bytes((uint8_t *)middle, (uint8_t *)end);
    reverse_bytes((uint8_t *)first, (uint8_t *)end);
}

/* For an end that is put in at `position`. The notes from `count` on are its own. */
static void reorder_notes(lp_track *track, size_t count, uint64_t position) {
    lp_ended_notes *own = track->notes + count, *later = own;
    size_t own_size = track->note_count > count ? own->name_size + own->text_size : 0;
    size_t bytes_at = track->note_bytes.size - own_size;
    for (; later > track->notes && later[-1].position >= position; later--) {
        bytes_at = later[-1].bytes_at;
        later[-1].position++;
        later[-1].bytes_at += own_size;
    }
    if (track->note_count == count)
        return;
    uint8_t *bytes = track->note_bytes.bytes;
    if (own_size)
        rotate_bytes(bytes + bytes_at, bytes + own->bytes_at, bytes + track->note_bytes.size);
    own->position = position;
    own->bytes_at = bytes_at;
    rotate_bytes(later, own, own + 1);
}

/* The track has been read past the zone's end, so what began since has to be taken out of it. */
static void insert_end(lp_track *track, lp_stack_entry *zone, size_t step, int64_t time) {
    size_t note_count = track->note_count, last = track->count;
    lp_track_append_end(track, zone, LP_STEP_END_REPAIRED,
                        LP_MAX(time, step ? track->times[step - 1] : track->written_until));
    rotate_bytes(track->steps + step, track->steps + last, track->steps + last + 1);
    rotate_bytes(track->times + step, track->times + last, track->times + last + 1);
    if (track->note_count)
        reorder_notes(track, note_count, track->written + step);
    lp_stack_entry *top = track->stack + track->depth--;
    for (lp_stack_entry *inner = zone + 1; inner < top; inner++)
        inner->position++;
    rotate_bytes(zone, zone + 1, top);
}

/* Zones that its own thread has open inside it are not cut short; it ends with them. */
void lp_track_end_from_outside(lp_track *track, lp_stack_entry *zone, int64_t time) {
    lp_track_warn(track, "wrong_thread",
                  "zone %s was ended on another thread or fiber than began it; a span may do that",
                  zone->site, 0);
    size_t step = time < track->time ? step_for_late_end(track, zone, time) : track->count;
    if (step < track->count && !(zone->marks & LP_MARK_PARENT_HAS_ENDED))
        insert_end(track, zone, step, time);
    else if (zone == &track->stack[track->depth - 1])
        lp_track_end_innermost(track, LP_STEP_END_REPAIRED, time);
    else
        zone[1].marks |= LP_MARK_PARENT_HAS_ENDED;
}
