/* Answers about memory, made from the allocations of memory.h. */
#ifndef LAPSE_KINDS_MEMORY_STATS_H
#define LAPSE_KINDS_MEMORY_STATS_H

#include "kinds/memory/memory.h"
#include "kinds/samples/profile.h"
#include "query/column.h"

/* Of a whole pool, or of what one zone, stack, function or frame allocated in it. "Live" is at the
 * end of the range. */
typedef struct lp_memory_totals {
    lapse_id pool;
    lapse_id site;        /* 0 for a whole pool, and for what was allocated outside any zone */
    lapse_stack_id stack; /* with LP_MEMORY_BY_STACK; of a function, one that it is in */
    lapse_function_id function;
    int64_t frame; /* its number, or -1 for what was allocated outside any */
    uint64_t allocations, allocated_bytes, short_lived;
    uint64_t live_allocations, live_bytes;
    uint64_t unknown_allocations, unknown_bytes; /* LP_FATE_UNKNOWN */
    uint64_t peak_bytes;                         /* for a zone: its part of the pool's peak */
    int64_t peak_time;
    bool is_automatic; /* --heap recorded it */
} lp_memory_totals;

extern const lp_column lp_memory_totals_columns[];

typedef struct lp_memory_stats {
    lp_memory_totals *pools; /* highest peak first */
    size_t pool_count;
    lp_memory_totals *sites; /* most live bytes first, then by peak */
    size_t site_count;
    lp_allocation *leaks; /* the largest live ones, largest first, but for reserved addresses */
    size_t leak_count, all_leaks;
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
/* The same by the frames of a set. */
bool lp_memory_stats_by_frame(lapse_trace *trace, const lp_filter *filter, lapse_id set,
                              lp_memory_stats *stats);
void lp_memory_stats_free(lp_memory_stats *stats);

typedef enum lp_memory_measure {
    LP_AT_PEAK,
    LP_LEAKED,
    LP_CALLS,
    LP_SHORT_LIVED,
    LP_ALLOCATED
} lp_memory_measure;
/* Such as "peak"; a null ends them. */
extern const char *const lp_memory_measures[];

uint64_t lp_memory_amount(const lp_memory_totals *totals, lp_memory_measure measure);
/* The most first, but for reserved addresses, which come last. */
void lp_sort_memory_totals(const lapse_trace *trace, lp_memory_totals *all, size_t count,
                           lp_memory_measure measure);

/* callers.c. These take stats by stack. */

/* Sums the rows by pool and by the program's own function (query/own_call.h), or by zone. The list
 * is from malloc, and unsorted. */
lp_memory_totals *lp_memory_regroup(const lapse_trace *trace, const lp_memory_stats *stats,
                                    bool by_function, size_t *count);
/* Its nanoseconds are the measure, and its samples the calls. For `pool` 0 it is of all pools but
 * those of reserved addresses, unless there are no others. */
bool lp_memory_profile(const lapse_trace *trace, const lp_memory_stats *stats, lapse_id pool,
                       lp_memory_measure measure, lp_profile *profile);

bool lp_pool_is_reserved(const lapse_trace *trace, lapse_id pool);

#endif
