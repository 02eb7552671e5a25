/* What each track does with locks, from their event index. The functions return false
 * if memory ran out or the event index's file cannot be read. */
#ifndef LAPSE_KINDS_LOCKS_TIMELINE_H
#define LAPSE_KINDS_LOCKS_TIMELINE_H

#include "query/timeline/tile.h"

typedef enum lp_lock_activity {
    LP_LOCK_HOLDING,
    LP_LOCK_BLOCKING, /* holding while another waits */
    LP_LOCK_WAITING
} lp_lock_activity;

/* One hold or wait, part of one, or several that are too short to draw. */
typedef struct lp_lock_span {
    int64_t begin, end;
    uint64_t count;
    lapse_id lock;
    lp_lock_activity activity; /* the highest among them */
} lp_lock_span;

/* Visits one kind of lock after another, each in order of begin. */
bool lp_lock_tile(const lp_event_index *locks, lapse_id track, const lp_window *window,
                  void (*visit)(void *context, const lp_lock_span *span), void *context);

#define LP_MOMENT_TRACKS 16

typedef struct lp_moment_tracks {
    lapse_id tracks[LP_MOMENT_TRACKS]; /* the first so many */
    size_t count;
} lp_moment_tracks;

typedef struct lp_lock_moment {
    bool is_found;
    uint64_t address;
    int64_t begin, end; /* of the track's hold or wait */
    bool shared, waiting;
    lapse_id held_at; /* the holder's mark, or else the zone in which it took the lock */
    lp_moment_tracks holders, waiters;
} lp_lock_moment;

/* Who holds and awaits the lock of this kind that the track awaits, or else holds, at a time. */
bool lp_lock_moment_at(const lp_event_index *locks, lapse_id track, lapse_id lock, int64_t time,
                       lp_lock_moment *moment);

#endif
