/* Time in MPI's blocking calls, by the rank that was waited for. A call counts wholly for the first
 * peer in its text, which the MPI layer makes the one that came last. Starting and ending MPI do
 * not count. */
#ifndef LAPSE_KINDS_RANKS_PEER_WAITS_H
#define LAPSE_KINDS_RANKS_PEER_WAITS_H

#include "common/containers.h"
#include "query/column.h"
#include "query/filter.h"

/* A collective call, or one with nobody in particular. */
#define LP_NO_PEER (-1)

/* The number after the words that a call's text starts with, as in "peer 3"; else LP_NO_PEER. */
int32_t lp_rank_in_text(const lapse_zone *zone, const char *prefix);

typedef struct lp_peer_wait {
    int32_t peer, rank; /* in the totals, the rank that waited most */
    uint32_t waiters;   /* ranks */
    uint64_t count;
    int64_t total_ns;
    lapse_zone longest; /* without notes */
} lp_peer_wait;

extern const lp_column lp_peer_wait_columns[];

/* Both lists have the most waiting first. */
typedef struct lp_peer_waits {
    lp_peer_wait *pairs, *totals;
    size_t pair_count, total_count;
} lp_peer_waits;

bool lp_peer_waits_compute(lapse_trace *trace, const lp_filter *filter, lp_peer_waits *waits);
void lp_peer_waits_free(lp_peer_waits *waits);

/* How much of a site's time on a rank was such waiting. The first two are the record's key. */
typedef struct lp_waiting_inside {
    lapse_id site;
    int32_t rank;
    int64_t ns;
} lp_waiting_inside;

/* The filter's names are not looked at. */
bool lp_waiting_inside_compute(lapse_trace *trace, const lp_filter *filter, lp_records *records);

#endif
