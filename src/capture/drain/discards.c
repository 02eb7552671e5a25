/* Dropping a zone, and keeping the statistics honest about it: every dropped zone, children too, is
 * counted under its site and its parent's, and the time goes to the parent as not its own. */
#include "track.h"

static lp_discards *find_discards(lp_track *track, lapse_id site, lapse_id parent_site) {
    if (track->last_discards < track->discard_count) {
        lp_discards *last = &track->discards[track->last_discards];
        if (last->site == site && last->parent_site == parent_site)
            return last;
    }
    uint64_t *place = lp_map_insert(&track->discard_places, (uint64_t)site << 32 | parent_site);
    if (!place || !LP_RESERVE(track->discards, track->discard_capacity, track->discard_count + 1))
        return NULL;
    if (!*place) {
        lp_discards fresh = {site, parent_site, 0, 0};
        track->discards[track->discard_count++] = fresh;
        *place = track->discard_count;
    }
    track->last_discards = (size_t)*place - 1;
    return &track->discards[track->last_discards];
}

static void count_discard(lp_track *track, lapse_id site, lapse_id parent_site, int64_t ns) {
    lp_discards *discards = find_discards(track, site, parent_site);
    if (discards) {
        discards->count++;
        discards->total_ns += ns;
    }
}

/* Counts the zones that end in steps[first] and after. Those whose begins are already written are
 * retracted, and the rest are gone. */
static void drop_descendants(lp_track *track, size_t first, lapse_id site) {
    size_t begins[LAPSE_MAX_DEPTH], depth = 0, kept = first;
    uint32_t written_depth = first ? 0 : track->written_open.depth;
    const lp_open_zone *written = track->written_open.zones;
    for (size_t i = first; i < track->count; i++) {
        uint32_t step = track->steps[i];
        if (step < LP_STEP_END) {
            begins[depth++] = i;
        } else if (depth) {
            size_t begin = begins[--depth];
            lapse_id parent = depth           ? track->steps[begins[depth - 1]]
                              : written_depth ? written[written_depth - 1].site
                                              : site;
            count_discard(track, track->steps[begin], parent,
                          track->times[i] - track->times[begin]);
        } else if (written_depth > 1) {
            const lp_open_zone *zone = &written[--written_depth];
            if (step != LP_STEP_RETRACT)
                count_discard(track, zone->site, zone[-1].site, track->times[i] - zone->begin);
            track->steps[kept] = LP_STEP_RETRACT;
            track->times[kept++] = track->times[i];
        }
    }
    track->count = kept;
}

bool lp_track_discard(lp_track *track, const lp_stack_entry *zone, int64_t time) {
    if (zone->marks & LP_MARK_WRITTEN_CHILDREN)
        return false;
    if (!track->discard_count)
        track->discards_from = time;
    track->discards_to = time;
    bool is_written = zone->position < track->written;
    size_t first_inside = is_written ? 0 : (size_t)(zone->position - track->written) + 1;
    if (track->count > first_inside) {
        drop_descendants(track, first_inside, zone->site);
        while (track->note_count && track->notes[track->note_count - 1].position > zone->position)
            track->note_bytes.size = track->notes[--track->note_count].bytes_at;
    }
    if (is_written) {
        track->steps[track->count] = LP_STEP_RETRACT;
        track->times[track->count++] = time;
    } else {
        track->count--;
    }
    count_discard(track, zone->site, lp_track_open_site(track), time - zone->begin);
    if (track->depth) {
        lp_stack_entry *parent = &track->stack[track->depth - 1];
        if (!(parent->marks & LP_MARK_HAS_DISCARDED))
            parent->discarded_ns = 0;
        parent->marks |= LP_MARK_HAS_DISCARDED;
        parent->discarded_ns += time - zone->begin;
    }
    return true;
}

void lp_track_rename_if_slow(lp_track *track, lp_stack_entry *zone, int64_t time) {
    if (time - zone->begin < zone->limits.rename_ns)
        return;
    zone->marks &= ~(uint32_t)LP_ZONE_RENAMED_IF_SLOWER;
    if (zone->position < track->written) {
        lp_track_warn(track, "kept_name", "zone %s was slow, but held too much to be renamed",
                      zone->site, 0);
        return;
    }
    zone->site = zone->limits.slow_site;
    track->steps[zone->position - track->written] = zone->site;
}
