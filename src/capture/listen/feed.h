/* The blocks on their way to one reader: an output with a bounded queue.
 *
 * What a new reader gets first (definitions, and the flight recorder's blocks, which are shared and
 * not copied) is queued whatever its size. Past that, a reader that falls behind by the limit loses
 * whole blocks until it has caught up by half, and gets a gap event for each track. Definitions and
 * changes of state are never dropped; if even those pile up, the feed fails.
 *
 * A drain that has fallen behind makes in one step what the program made over many. That is no
 * fault of the reader's, so such a burst has a reserve of its own. */
#ifndef LAPSE_CAPTURE_LISTEN_FEED_H
#define LAPSE_CAPTURE_LISTEN_FEED_H

#include "../drain/source.h"
#include "../outputs/ring.h"

typedef struct lp_feed {
    lp_output output;
    lp_drain *drain;
    bool is_joined; /* to the drain's outputs */
    bool may_drop, is_dropping;

    lp_ring_block **queue;
    size_t first, count, capacity;
    uint64_t size, limit;
    uint64_t opening_size; /* the part of `size` that the limit does not count */
    uint64_t burst_size;   /* likewise */
    uint64_t step_size;    /* what it counts of this step */
    bool is_in_burst;

    lapse_event *gaps; /* not yet reported; `duration` holds when each began */
    size_t gap_count, gap_capacity;
    lp_map gap_places;
} lp_feed;

/* Starts a zeroed feed, and returns the time at which its trace starts. */
int64_t lp_feed_start(lp_feed *feed, lp_drain *drain, uint64_t limit, bool with_history);
/* Queues what completes the trace, and takes no more blocks. */
void lp_feed_end(lp_feed *feed);
/* Also for one that was never started. */
void lp_feed_free(lp_feed *feed);

/* Moves whole blocks to `out` until that has `enough` bytes. */
void lp_feed_take(lp_feed *feed, lp_buffer *out, size_t enough);

#endif
