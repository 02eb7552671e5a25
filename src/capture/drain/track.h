/* A track's zones on their way into blocks: the stack of open ones, and the steps not yet written.
 *
 * Steps wait in two plain arrays, so dropping a zone with its children is a truncation. Whether a
 * zone is dropped is decided at its end alone. A flush only has to stop short of the begin of any
 * zone that may still go, within limits of size and age; if the begin has been written, a zone
 * with no written children is retracted, and any other is kept with a warning.
 *
 * The arrays always have room for the ends of all open zones, so only a begin can fail. */
#ifndef LAPSE_CAPTURE_DRAIN_TRACK_H
#define LAPSE_CAPTURE_DRAIN_TRACK_H

#include "../../base/bytes.h"
#include "../../base/map.h"
#include "../pool/entry.h"
#include "drain.h"

/* Beside the bits of lp_zone_condition. A zone with no marks at all can be ended inline. */
enum {
    LP_MARK_DISCARD = 0x10,
    LP_MARK_NOTES = 0x20,
    LP_MARK_HAS_DISCARDED = 0x40,
    LP_MARK_WRITTEN_CHILDREN = 0x80,
    LP_MARK_PARENT_HAS_ENDED = 0x100, /* on another thread, while this one was open */
    LP_MARK_HOLDS_TOO_DEEP = 0x200,
    LP_MARK_SHOWN_EARLY = 0x400 /* its begin is written, and what it holds is held back */
};

typedef struct lp_open_notes {
    lp_buffer name, text;
    int64_t value;
    uint32_t color;
    lapse_stack_id stack;
    bool has_value, has_text;
    lapse_core_id cores[2]; /* at its begin and its end */
} lp_open_notes;

typedef struct lp_stack_entry {
    uint32_t slot; /* the part of its token that tells it from others */
    uint32_t marks;
    uint64_t position; /* of its begin, among all the steps that the track ever had */
    int64_t begin;
    lapse_id site;
    /* These count only with their marks. */
    lp_zone_limits limits;
    int64_t discarded_ns;
    lp_open_notes *notes; /* kept for the next zone at this depth */
} lp_stack_entry;

/* What goes with the step that ends a zone. The name and then the text are in note_bytes. */
typedef struct lp_ended_notes {
    uint64_t position;
    size_t bytes_at;
    uint32_t name_size, text_size;
    int64_t value, discarded_ns;
    uint32_t color;
    lapse_id site;
    lapse_stack_id stack;
    bool has_value, has_notes;
    lapse_core_id cores[2];
} lp_ended_notes;

typedef struct lp_slot_list {
    uint32_t *slots;
    size_t count, capacity;
} lp_slot_list;

typedef struct lp_track lp_track;

typedef struct lp_lanes {
    lp_track **tracks;
    size_t count, capacity;
} lp_lanes;

struct lp_track {
    uint32_t *steps;
    int64_t *times;
    size_t count, capacity;
    size_t room; /* count + depth may grow to this before lp_track_make_room is due */
    lp_stack_entry *stack;
    size_t depth, stack_capacity;
    uint64_t written; /* steps before steps[0] */
    int64_t time;     /* of the latest step: times never go back */

    lp_source *source;
    lp_encoder *encoder;
    lapse_id id;
    uint32_t owner;   /* as in tokens */
    int64_t ended_at; /* when its thread did, or 0 */
    lapse_span span;  /* the one that is open on a lane */
    lp_lanes lanes;
    lp_track *previous, *next;
    lapse_id fiber;      /* its id in the pool, if it is one */
    int64_t quiet_since; /* the last flush that had anything of it */
    bool is_idle;
    bool is_entered;   /* a thread is in this fiber, as of the last look */
    bool has_returned; /* this fiber has had a track before */

    lp_open_zones written_open;
    bool is_staged;            /* its last block went to the stage, so the sums of those are in: */
    lp_open_zones summed_open; /* the stage's, until it has settled */
    size_t flush_at, notes_flush_at;
    uint64_t written_before_period;
    int64_t written_until; /* the time of the last step that is written */
    lp_ended_notes *notes;
    size_t note_count, note_capacity;
    lp_buffer note_bytes;

    lp_discards *discards;
    size_t discard_count, discard_capacity, last_discards;
    lp_map discard_places;
    int64_t discards_from, discards_to;

    lp_slot_list too_deep;      /* open zones past LAPSE_MAX_DEPTH */
    uint64_t unlisted_too_deep; /* and those past even that list */
    uint64_t lost_too_deep;
    lp_slot_list closed_early; /* zones that were ended for them, whose own ends may yet come */
};

/* track.c */

lp_track *lp_track_create(lp_source *source, const lapse_definition *definition);
/* For one that is defined already. */
lp_track *lp_track_open(lp_source *source, lapse_id id);
/* Moves it to the front of the source's tracks, or of its idle ones. */
void lp_track_set_idle(lp_track *track, bool is_idle);

/* Before anything that gives it something to write. */
static inline void lp_track_wake(lp_track *track) {
    if (LP_RARELY(track->is_idle))
        lp_track_set_idle(track, false);
}

/* Writes what is left, with open zones as unfinished at `time`, and frees it and its lanes. */
void lp_track_close(lp_track *track, int64_t time);

static inline int64_t lp_track_advance(lp_track *track, int64_t time) {
    track->time = LP_MAX(track->time, time);
    return track->time;
}

/* That of its next step. */
static inline uint64_t lp_track_position(const lp_track *track) {
    return track->written + track->count;
}

static inline lapse_id lp_track_open_site(const lp_track *track) {
    return track->depth ? track->stack[track->depth - 1].site : 0;
}

/* Null if the zone is lost. */
lp_stack_entry *lp_track_begin(lp_track *track, uint32_t slot, lapse_id site, int64_t time);
/* Ends the innermost zone with one of the LP_STEP_ENDs, or drops it. */
void lp_track_end_innermost(lp_track *track, uint32_t step, int64_t time);
/* The step and the notes of an end, without a change to the stack. */
void lp_track_append_end(lp_track *track, const lp_stack_entry *zone, uint32_t step, int64_t time);
/* Null if memory runs out. */
lp_open_notes *lp_open_zone_notes(lp_stack_entry *zone);
void lp_notes_set_name(lp_open_notes *notes, lapse_text name);
void lp_notes_add_text(lp_open_notes *notes, lapse_text text);
/* Appends, and marks the buffer as cut where it would pass LAPSE_MAX_TEXT. */
void lp_append_text(lp_buffer *buffer, lapse_text text);

/* discards.c */

/* Drops the zone that was just taken off the stack. False if it is too late for that. */
bool lp_track_discard(lp_track *track, const lp_stack_entry *zone, int64_t time);
/* Gives a zone its other name if it has become slow by `time` and its begin is not yet written. */
void lp_track_rename_if_slow(lp_track *track, lp_stack_entry *zone, int64_t time);

/* flush.c */

typedef enum lp_flush_reason {
    LP_FLUSH_FULL,     /* holds back conditional zones and small ones */
    LP_FLUSH_PERIODIC, /* holds back conditional zones and small young ones */
    LP_FLUSH_ASKED,    /* holds back conditional zones */
    LP_FLUSH_ALL
} lp_flush_reason;

void lp_track_flush(lp_track *track, lp_flush_reason reason);
/* For one more zone. */
bool lp_track_make_room(lp_track *track);
/* For one output that starts or ends now; null means every output. The track stays as it is. */
void lp_track_write_head(lp_track *track, lp_block_sink *sink, void *context);
void lp_track_write_tail(lp_track *track, int64_t time, lp_block_sink *sink, void *context);

/* repair.c */

/* The open zone with this token, or null. */
lp_stack_entry *lp_track_find(lp_track *track, lapse_token token);
void lp_track_begin_too_deep(lp_track *track, uint32_t slot, lapse_id site);
/* Handles an end in any order. False if the token is of no zone that is or was open. */
bool lp_track_end(lp_track *track, lapse_token token, int64_t time);
/* An end that another thread made. */
void lp_track_end_from_outside(lp_track *track, lp_stack_entry *zone, int64_t time);
/* The site of a zone that has lately ended, or 0. */
lapse_id lp_track_recall(const lp_track *track, lapse_token token);
/* Whether the zone is open, but is not being kept track of. */
bool lp_track_has_given_up_on(const lp_track *track, lapse_token token);
/* A warning whose %s stand for the sites, each with its file and line. */
void lp_track_warn(const lp_track *track, const char *kind, const char *format, lapse_id first,
                   lapse_id second);

/* lanes.c */

/* A zone that has no token, and so comes with all that is said about it. */
typedef struct lp_loose_zone {
    lapse_id site;
    lapse_text name;
    uint32_t conditions;
    int64_t threshold_ns, budget_ns;
} lp_loose_zone;

/* The first that has nothing from `time` on, or a new one. Null if there are `most`. */
lp_track *lp_free_lane(lp_source *source, lp_lanes *lanes, lapse_id parent, size_t most,
                       int64_t time);
/* False if the zone is lost. */
bool lp_begin_loose(lp_track *track, const lp_loose_zone *loose, int64_t time);
/* A finished zone with times of its own; `now` is when the program said so. */
void lp_place_zone(lp_track *track, const lp_loose_zone *zone, int64_t begin, int64_t end,
                   int64_t now);
void lp_begin_span(lp_source *source, lapse_span span, const lp_loose_zone *zone, int64_t time);
/* False if no such span is open. */
bool lp_end_span(lp_source *source, lapse_span span, int64_t time);
void lp_close_lanes(lp_lanes *lanes, int64_t time);

#endif
