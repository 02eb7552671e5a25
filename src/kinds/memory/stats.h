/* Answers about memory, made from the allocations of memory.h. */
#ifndef LAPSE_KINDS_MEMORY_STATS_H
#define LAPSE_KINDS_MEMORY_STATS_H

#include "kinds/memory/memory.h"
#include "query/column.h"

/* Of a whole pool, or of what one zone allocated in it. "Live" is at the end of the range. */
typedef struct lp_memory_totals {
    lapse_id pool;
    lapse_id site;        /* 0 for a whole pool, and for what was allocated outside any zone */
    lapse_stack_id stack; /* with LP_MEMORY_BY_STACK */
    uint64_t allocations, allocated_bytes;
    uint64_t live_allocations, live_bytes;
    uint64_t unknown_allocations, unknown_bytes; /* LP_FATE_UNKNOWN */
    uint64_t peak_bytes;                         /* for a zone: its part of the pool's peak */
    int64_t peak_time;
} lp_memory_totals;

extern const lp_column lp_memory_totals_columns[];

typedef struct lp_memory_stats {
    lp_memory_totals *pools; /* highest peak first */
    size_t pool_count;
    lp_memory_totals *sites; /* most live bytes first, then by peak */
    size_t site_count;
    lp_allocation *leaks; /* the largest of the live allocations, largest first */
    size_t leak_count;
    lp_warnings warnings; /* of any pool, as far as the replay went */
} lp_memory_stats;

typedef enum lp_memory_grouping {
    LP_MEMORY_BY_ZONE,
    LP_MEMORY_BY_STACK /* which splits each zone's totals further */
} lp_memory_grouping;

/* Only with `finds_misuse` are there warnings, for which the replay begins at the start. */
bool lp_memory_stats_compute(lapse_trace *trace, const lp_filter *filter,
                             lp_memory_grouping grouping, size_t max_leaks, bool finds_misuse,
                             lp_memory_stats *stats);
void lp_memory_stats_free(lp_memory_stats *stats);

#endif
