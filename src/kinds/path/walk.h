/* The critical path: what decided the length of a range of time on one track.
 *
 * The walk goes back from the end. Where the track waited for another, it crosses over at the
 * moment of release, and stays there, also before the wait began: in a job system the work that a
 * thread did while its jobs ran decided nothing. It comes back to the waiter where the other's work
 * has no bearing, which is before it took the lock, or where it was idle for no known reason. */
#ifndef LAPSE_KINDS_PATH_WALK_H
#define LAPSE_KINDS_PATH_WALK_H

#include "kinds/path/history.h"

/* The path crossed from `waiter`. Hops are numbered from 1, and 0 is the path's own track. */
typedef struct lp_hop {
    lp_dependency wait;
    int64_t floor; /* the latest `since` of this hop and those before it */
    lapse_id waiter;
    uint32_t parent; /* the hop that led to the waiter */
    uint32_t depth;
    bool is_inferred; /* this hop or one before it */
} lp_hop;

/* A stretch of the path on one track in one state. */
typedef struct lp_leg {
    int64_t begin, end;
    lapse_id track;
    uint32_t hop;
    lp_thread_state state;
} lp_leg;

/* A zeroed struct is empty. */
typedef struct lp_path {
    lp_leg *legs; /* in order, and each begins where the one before ends */
    size_t count, capacity;
    lp_hop *hops;
    size_t hop_count, hop_capacity;
} lp_path;

static inline const lp_hop *lp_hop_of(const lp_path *path, uint32_t number) {
    return number ? &path->hops[number - 1] : NULL;
}

/* The track on which a path starts for a zone or a frame of this one: a lane's thread, or a
 * process's main thread. */
lapse_id lp_path_track(const lapse_trace *trace, lapse_id track);

/* Appends the path of a range. The caller frees it, also after a failure. */
bool lp_path_walk(lp_history *history, lapse_id track, int64_t from, int64_t to, lp_path *path);
void lp_path_free(lp_path *path);

#endif
