/* Tracks on which nothing happens.
 *
 * Nothing says that a fiber or a lane has ended, and either may be used again at any time. So a
 * track that has been quiet for a while moves to a list that flushes pass by, until its next step.
 * A fiber with nothing open needs no track at all, and gets a new one if a thread enters it again.
 */
#include "../../format/block.h"
#include "source.h"

#define LP_QUIET_NS LP_SECOND

/* A program with a fiber for each request makes them by the thousand between two flushes. They are
 * closed in batches, so that their definitions share a block. */
#define LP_FIBERS_PER_BATCH 1024

lp_track *lp_source_next_track(const lp_source *source, const lp_track *track) {
    lp_track *next = track ? track->next : source->tracks;
    return next || (track && track->is_idle) ? next : source->idle_tracks;
}

static void mark_entered_fibers(const lp_source *source, bool is_entered) {
    for (size_t i = 0; i < source->reader_count; i++) {
        lp_track *track = source->readers[i]->track;
        if (track && track->fiber)
            track->is_entered = is_entered;
    }
}

static bool is_spent_fiber(const lp_track *track) {
    return track->fiber && !track->is_entered && !track->depth && !track->lanes.count &&
           !track->too_deep.count && !track->closed_early.count;
}

static void close_fiber(lp_track *track) {
    lp_source *source = track->source;
    lp_import *fiber = &source->imports[track->fiber];
    lapse_id id = track->id;
    fiber->state.fiber.track = NULL;
    fiber->state.fiber.time = LP_MAX(track->time, -LP_MAX_TIME);
    lp_track_close(track, source->now);
    lp_encoder_forget_order(source->drain->encoder, id);
}

/* One that has come back before is likely to again, and would get a block for each visit. */
static void close_new_fibers(lp_source *source) {
    mark_entered_fibers(source, true);
    size_t left = 2 * (size_t)LP_FIBERS_PER_BATCH;
    for (lp_track *track = source->tracks, *next; track && left--; track = next) {
        next = track->next;
        if (is_spent_fiber(track) && !track->has_returned)
            close_fiber(track);
    }
    mark_entered_fibers(source, false);
}

static LP_OUT_OF_LINE lp_track *open_fiber(lp_source *source, lapse_id id) {
    lapse_id defined = lp_source_import(source, id, LP_RECORD_FIBER);
    if (!defined)
        return NULL;
    lp_import *fiber = &source->imports[id];
    bool is_new = fiber->state.fiber.time == INT64_MIN;
    if (is_new && ++source->fibers_defined % LP_FIBERS_PER_BATCH == 0)
        close_new_fibers(source);
    lp_track *track = fiber->state.fiber.track = lp_track_open(source, defined);
    if (!track)
        return NULL;
    track->owner = lp_fiber_owner(id);
    track->fiber = id;
    track->has_returned = !is_new;
    track->time = track->written_until = fiber->state.fiber.time;
    return track;
}

lp_track *lp_source_fiber(lp_source *source, lapse_id id) {
    lp_track *track = id < source->id_capacity && source->imports[id].kind == LP_RECORD_FIBER
                          ? source->imports[id].state.fiber.track
                          : NULL;
    if (!track)
        return open_fiber(source, id);
    lp_track_wake(track);
    return track;
}

void lp_source_set_quiet_tracks_aside(lp_source *source) {
    mark_entered_fibers(source, true);
    for (lp_track *track = source->tracks, *next; track; track = next) {
        next = track->next;
        if (track->is_entered || track->count || source->now - track->quiet_since < LP_QUIET_NS)
            continue;
        if (is_spent_fiber(track))
            close_fiber(track);
        else
            lp_track_set_idle(track, true);
    }
    mark_entered_fibers(source, false);
}
