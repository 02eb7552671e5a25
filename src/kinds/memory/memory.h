/* Allocations paired with their frees, by replaying memory events: from the start if misuse is to
 * be found, and otherwise from where the range begins.
 *
 * At a suspend or a gap, what was live in that process may be freed unseen. From then on it no
 * longer counts as in use and is never a leak, and a free of an unknown address is no misuse.
 * A mapping that is freed in part is split into pieces, of which only one counts as a call.
 * Memory grows with what is live at once, not with the number of events. */
#ifndef LAPSE_KINDS_MEMORY_MEMORY_H
#define LAPSE_KINDS_MEMORY_MEMORY_H

#include "query/replay.h"
#include "query/warnings.h"

typedef enum lp_fate {
    LP_FREED,
    LP_LIVE,        /* at the end of the trace */
    LP_FATE_UNKNOWN /* no free was seen, but one may have been missed */
} lp_fate;

typedef struct lp_allocation {
    uint64_t address, own_size;
    /* The bytes and calls that it stands for: in a sampled pool, also those that were left out. */
    uint64_t size;
    uint32_t count;
    int64_t time, freed_time;
    lapse_id pool, track, zone_site;
    lapse_id freed_track, freed_site; /* these and freed_time are for LP_FREED */
    lapse_stack_id stack, freed_stack;
    lp_fate fate;
    bool is_short_lived; /* its free was the next thing that its track did in the pool */
    bool is_automatic;   /* --heap recorded it */
} lp_allocation;

typedef struct lp_allocation_cursor lp_allocation_cursor;

/* The allocations made in the filter's range, on its tracks and in pools with its names: the freed
 * ones in order of freeing, and then the rest. Misuse goes to `warnings`, which may be null. What
 * the filter points to must last. */
lp_allocation_cursor *lp_allocations_open(lapse_trace *trace, const lp_filter *filter,
                                          lp_warnings *warnings);
/* Null at the end. The allocation is valid until the next call. */
const lp_allocation *lp_allocations_next(lp_allocation_cursor *cursor);
/* Returns false if the cursor is null, or ran out of memory or was cancelled. */
bool lp_allocations_close(lp_allocation_cursor *cursor);

/* The same in steps, just as kinds/locks/locks.h has them. A copy is not watched. */
lp_allocation_cursor *lp_allocations_create(lapse_trace *trace, const lp_filter *filter,
                                            lp_warnings *warnings);
void lp_allocations_step_to(lp_allocation_cursor *cursor, int64_t until);
bool lp_allocations_get_step(const lp_allocation_cursor *cursor, lp_step *step);
lp_allocation_cursor *lp_allocations_copy(const lp_allocation_cursor *original);

/* Called, in order of time, whenever an allocation starts or stops counting as in use. */
typedef void lp_usage_function(void *context, int64_t time, const lp_allocation *allocation,
                               bool in_use);
/* Set it before the first lp_allocations_next. */
void lp_allocations_watch_usage(lp_allocation_cursor *cursor, lp_usage_function *changed,
                                void *context);

#endif
