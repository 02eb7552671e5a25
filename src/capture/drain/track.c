#include "../outputs/flight.h"
#include "source.h"

#define LP_CUT_TEXT "[cut]"

static lp_track **list_of_track(const lp_track *track) {
    return track->is_idle ? &track->source->idle_tracks : &track->source->tracks;
}

static void link_track(lp_track *track) {
    track->previous = NULL;
    track->next = *list_of_track(track);
    if (track->next)
        track->next->previous = track;
    *list_of_track(track) = track;
}

static void unlink_track(const lp_track *track) {
    *(track->previous ? &track->previous->next : list_of_track(track)) = track->next;
    if (track->next)
        track->next->previous = track->previous;
}

/* With no room, the reader's tight loop leaves the next step to the functions that wake it. */
void lp_track_set_idle(lp_track *track, bool is_idle) {
    unlink_track(track);
    track->is_idle = is_idle;
    track->room = 0;
    track->quiet_since = track->source->now;
    link_track(track);
}

lp_track *lp_track_open(lp_source *source, lapse_id id) {
    lp_track *track = id ? (lp_track *)lp_calloc(1, sizeof *track) : NULL;
    if (!track)
        return NULL;
    track->source = source;
    track->encoder = source->drain->encoder;
    track->id = id;
    track->owner = UINT32_MAX;
    track->time = track->written_until = INT64_MIN;
    track->quiet_since = source->now;
    track->flush_at = LP_MAX_STEPS;
    track->notes_flush_at = LP_MAX_NOTE_BYTES;
    link_track(track);
    return track;
}

lp_track *lp_track_create(lp_source *source, const lapse_definition *definition) {
    return lp_track_open(source, lp_define_or_replace(source->drain->encoder, definition));
}

void lp_track_close(lp_track *track, int64_t time) {
    lp_close_lanes(&track->lanes, time);
    lp_track_write_tail(track, time, NULL, NULL);
    track->source->drain->tracks_left_open -= track->written_open.depth != 0;
    unlink_track(track);
    for (size_t i = 0; i < track->stack_capacity; i++) {
        lp_open_notes *notes = track->stack[i].notes;
        if (!notes)
            continue;
        lp_buffer_free(&notes->name);
        lp_buffer_free(&notes->text);
        lp_free(notes);
    }
    lp_free(track->steps);
    lp_free(track->times);
    lp_free(track->stack);
    lp_free(track->written_open.zones);
    lp_free(track->summed_open.zones);
    lp_free(track->notes);
    lp_buffer_free(&track->note_bytes);
    lp_free(track->discards);
    lp_map_free(&track->discard_places);
    lp_free(track->too_deep.slots);
    lp_free(track->closed_early.slots);
    lp_free(track);
}

static bool grow_stack(lp_track *track) {
    size_t capacity = LP_MIN(LP_MAX(2 * track->stack_capacity, 4), LAPSE_MAX_DEPTH);
    if (capacity == track->stack_capacity)
        return false;
    lp_stack_entry *stack = (lp_stack_entry *)lp_realloc(track->stack, capacity * sizeof *stack);
    if (!stack)
        return false;
    memset(stack + track->stack_capacity, 0, (capacity - track->stack_capacity) * sizeof *stack);
    track->stack = stack;
    track->stack_capacity = capacity;
    return true;
}

lp_stack_entry *lp_track_begin(lp_track *track, uint32_t slot, lapse_id site, int64_t time) {
    if (LP_RARELY(!site || track->too_deep.count ||
                  (track->depth == track->stack_capacity && !grow_stack(track)) ||
                  (track->count + track->depth + 2 > track->room && !lp_track_make_room(track)))) {
        lp_track_begin_too_deep(track, slot, site);
        return NULL;
    }
    lp_stack_entry *zone = &track->stack[track->depth++];
    zone->slot = slot;
    zone->marks = 0;
    zone->position = lp_track_position(track);
    zone->begin = lp_track_advance(track, time);
    zone->site = site;
    track->steps[track->count] = site;
    track->times[track->count++] = zone->begin;
    return zone;
}

static void keep_notes(lp_track *track, const lp_stack_entry *zone) {
    if (!LP_RESERVE(track->notes, track->note_capacity, track->note_count + 1))
        return;
    lp_ended_notes *kept = &track->notes[track->note_count++];
    memset(kept, 0, sizeof *kept);
    kept->position = lp_track_position(track);
    kept->bytes_at = track->note_bytes.size;
    kept->site = zone->site;
    kept->discarded_ns = zone->marks & LP_MARK_HAS_DISCARDED ? zone->discarded_ns : 0;
    if (!(zone->marks & LP_MARK_NOTES))
        return;
    const lp_open_notes *notes = zone->notes;
    kept->has_notes = true;
    memcpy(kept->cores, notes->cores, sizeof kept->cores);
    kept->value = notes->value;
    kept->has_value = notes->has_value;
    kept->color = notes->color;
    kept->stack = notes->stack;
    if (!lp_buffer_room(&track->note_bytes, notes->name.size + notes->text.size)) {
        track->note_bytes.failed = false;
        return;
    }
    kept->name_size = (uint32_t)notes->name.size;
    kept->text_size = (uint32_t)notes->text.size;
    lp_put_bytes(&track->note_bytes, notes->name.bytes, notes->name.size);
    lp_put_bytes(&track->note_bytes, notes->text.bytes, notes->text.size);
}

void lp_track_append_end(lp_track *track, const lp_stack_entry *zone, uint32_t step, int64_t time) {
    if (zone->marks & (LP_MARK_NOTES | LP_MARK_HAS_DISCARDED))
        keep_notes(track, zone);
    track->steps[track->count] = step;
    track->times[track->count++] = time;
}

static void end_one_zone(lp_track *track, uint32_t step, int64_t time) {
    lp_stack_entry *zone = &track->stack[--track->depth];
    int64_t duration = time - zone->begin;
    if (zone->marks & LP_ZONE_HAS_BUDGET && duration > zone->limits.budget_ns)
        lp_flight_zone_over_budget(track->source, zone->site, zone->begin, time);
    if (zone->marks & LP_ZONE_RENAMED_IF_SLOWER)
        lp_track_rename_if_slow(track, zone, time);
    if (zone->marks & LP_MARK_DISCARD ||
        (zone->marks & LP_ZONE_IF_SLOWER && duration < zone->limits.threshold_ns)) {
        if (lp_track_discard(track, zone, time))
            return;
        lp_track_warn(track, "kept_zone",
                      "zone %s was to be discarded, but held too much for too long, and was kept",
                      zone->site, 0);
    }
    lp_track_append_end(track, zone, step, time);
}

void lp_track_end_innermost(lp_track *track, uint32_t step, int64_t time) {
    lp_track_wake(track);
    time = lp_track_advance(track, time);
    end_one_zone(track, step, time);
    while (track->depth && track->stack[track->depth].marks & LP_MARK_PARENT_HAS_ENDED)
        end_one_zone(track, LP_STEP_END_REPAIRED, time);
    if (LP_RARELY(track->note_bytes.size > track->notes_flush_at))
        lp_track_flush(track, LP_FLUSH_FULL);
}

lp_open_notes *lp_open_zone_notes(lp_stack_entry *zone) {
    if (zone->marks & LP_MARK_NOTES)
        return zone->notes;
    if (!zone->notes)
        zone->notes = (lp_open_notes *)lp_calloc(1, sizeof *zone->notes);
    lp_open_notes *notes = zone->notes;
    if (!notes)
        return NULL;
    zone->marks |= LP_MARK_NOTES;
    lp_buffer_clear(&notes->name);
    lp_buffer_clear(&notes->text);
    notes->has_value = notes->has_text = false;
    notes->cores[0] = notes->cores[1] = 0;
    notes->value = 0;
    notes->color = 0;
    notes->stack = 0;
    return notes;
}

void lp_append_text(lp_buffer *buffer, lapse_text text) {
    size_t room = LAPSE_MAX_TEXT - buffer->size;
    lp_put_bytes(buffer, text.bytes, LP_MIN(text.size, room));
    if (text.size <= room || buffer->failed)
        return;
    /* Dots take the place of a character that the cut would split. */
    size_t mark = LAPSE_MAX_TEXT - strlen(LP_CUT_TEXT), cut = mark;
    while (mark - cut < 3 && (buffer->bytes[cut] & 0xc0) == 0x80)
        cut--;
    memset(buffer->bytes + cut, '.', mark - cut);
    memcpy(buffer->bytes + mark, LP_CUT_TEXT, strlen(LP_CUT_TEXT));
}

void lp_notes_set_name(lp_open_notes *notes, lapse_text name) {
    lp_buffer_clear(&notes->name);
    lp_append_text(&notes->name, name);
}

void lp_notes_add_text(lp_open_notes *notes, lapse_text text) {
    static const lapse_text newline = {"\n", 1};
    if (notes->has_text)
        lp_append_text(&notes->text, newline);
    lp_append_text(&notes->text, text);
    notes->has_text = true;
}
