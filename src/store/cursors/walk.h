/* Goes through a stream's trees in the order of the file, passing over all that lies outside a
 * range of time. The caller sees each node and decides whether to descend into it. */
#ifndef LAPSE_STORE_CURSORS_WALK_H
#define LAPSE_STORE_CURSORS_WALK_H

#include "store/fetch.h"

/* What the walks of one query share. */
typedef struct lp_store_query {
    lp_workspace *work;
    int64_t asked_from, asked_to; /* times of the trace */
    const lp_file_clock *clock;   /* of the file that was last walked or aimed at */
    int64_t from, to;             /* on that clock */
    const lp_track_stream *sources;
    size_t source_count;
    uint64_t done, total; /* zones or events, for progress */
} lp_store_query;

/* `from` and `to` are times of the trace. False if memory runs out. */
bool lp_query_start(lp_store_query *query, lapse_trace *trace, unsigned family, lapse_id track,
                    int64_t from, int64_t to);
/* Puts `from` and `to` on a file's clock. A query starts with that of its first source, and every
 * step of a walk does this for the walk's own. */
void lp_query_aim(lp_store_query *query, const lp_trace_file *file);
/* Counts a leaf as done and reports progress. False if the query is to end early. */
bool lp_query_advance(lp_store_query *query, const lp_ref *leaf);
void lp_query_end(lp_store_query *query);

/* Takes what lies below a reference out of the work to be done. */
static inline void lp_query_skip(lp_store_query *query, const lp_ref *ref) {
    query->total -= LP_MIN(query->total, ref->count);
}

static inline bool lp_query_touches(const lp_store_query *query, const lp_ref *ref) {
    return ref->begin <= query->to && ref->last_time >= query->from;
}

/* A leaf at an edge of the range is likely to be wanted by the next query too. */
static inline bool lp_query_straddles(const lp_store_query *query, const lp_ref *ref) {
    return ref->first_time < query->from || ref->last_time > query->to;
}

/* Zeroed but for the source, it is at the start. */
typedef struct lp_walk {
    const lp_track_stream *source;
    size_t next_root;
    lp_ref *pending; /* a stack */
    size_t pending_count, pending_capacity;
} lp_walk;

/* The zones that a track leaves open come last, as a leaf of their own. False at the end. */
bool lp_walk_next(lp_walk *walk, lp_store_query *query, lp_ref *ref);
/* Makes the node's children come next. */
void lp_walk_descend(lp_walk *walk, lp_store_query *query, const lp_ref *node);
/* Descends into every node. */
bool lp_walk_next_leaf(lp_walk *walk, lp_store_query *query, lp_ref *leaf);
/* Makes `copy` go on from where `walk` is. False if memory runs out. */
bool lp_walk_copy(lp_walk *copy, const lp_walk *walk);
void lp_walk_free(lp_walk *walk);

#endif
