/* Locks: each hold with the wait before it, rebuilt by replaying lock events from the start.
 *
 * A lock is a process, an address and a declaration, and has the last name that it was given.
 * Every obtain is a hold, so those of a recursive lock nest. A suspend or a gap cuts the holds and
 * waits of its tracks short, and what follows from not having seen it all is no misuse.
 * Of an automatic lock only the holds are known that waited, or that kept a thread waiting.
 * Memory grows with the number of locks, not of events. */
#ifndef LAPSE_KINDS_LOCKS_LOCKS_H
#define LAPSE_KINDS_LOCKS_LOCKS_H

#include "query/replay.h"
#include "query/warnings.h"

typedef struct lp_lock {
    lapse_id kind; /* the definition with its name, declaration and process */
    uint64_t address;
} lp_lock;

typedef enum lp_hold_end {
    LP_HOLD_RELEASED,
    LP_HOLD_UNFINISHED, /* still held, or still awaited, when the trace ended */
    LP_HOLD_CUT,        /* its end was not recorded */
    LP_HOLD_GAVE_UP     /* never obtained: a try-lock failed or a wait timed out */
} lp_hold_end;

/* The wait is obtain - wait_begin, and the hold is release - obtain. */
typedef struct lp_hold {
    lp_lock lock;
    int64_t wait_begin, obtain, release;
    int64_t blocking_from; /* when it first kept another thread waiting; INT64_MAX if never */
    lapse_id track;
    lapse_id zone_site;   /* the zone in which it was asked for */
    lapse_id marked_site; /* the line that holds it, or 0 */
    lapse_id behind;      /* the track whose hold made it wait longest; 0 if it was not contended */
    lapse_id behind_site; /* that hold's marked_site, or else its zone_site */
    /* Of an automatic lock: where it was asked for and let go, and where that hold was let go. */
    lapse_stack_id stack, release_stack, behind_stack;
    uint32_t depth; /* holds of the same lock and track around it */
    lp_hold_end end;
    bool shared;
    bool was_busy; /* it is known to have been contended, even if not behind whom */
    bool obtained; /* if not, it is only a wait, which ended at obtain == release */
} lp_hold;

typedef struct lp_hold_cursor lp_hold_cursor;

/* The holds and waits that overlap the filter's range, in order of ending. Misuse goes to
 * `warnings`, which may be null. What the filter points to must last. */
lp_hold_cursor *lp_holds_open(lapse_trace *trace, const lp_filter *filter, lp_warnings *warnings);
/* The same from the events since a time after 0, which is faster. What was held then counts as
 * obtained then, and earlier waits are missed. */
lp_hold_cursor *lp_holds_open_late(lapse_trace *trace, const lp_filter *filter, int64_t start);
/* Null at the end. The hold is valid until the next call. */
const lp_hold *lp_holds_next(lp_hold_cursor *cursor);
/* Returns false if the cursor is null, or ran out of memory or was cancelled. */
bool lp_holds_close(lp_hold_cursor *cursor);

/* The same in steps, to follow a growing trace (see query/replay.h). A cursor that is created or
 * copied has no step yet. lp_holds_next gives what ends within the step, and must be called until
 * it gives null; lp_holds_get_step then returns false if the cursor cannot go on. Copy only between
 * steps.
 */
lp_hold_cursor *lp_holds_create(lapse_trace *trace, const lp_filter *filter, lp_warnings *warnings);
void lp_holds_step_to(lp_hold_cursor *cursor, int64_t until);
bool lp_holds_get_step(const lp_hold_cursor *cursor, lp_step *step);
lp_hold_cursor *lp_holds_copy(const lp_hold_cursor *original);

static inline bool lp_hold_is_held_at(const lp_hold *hold, int64_t time) {
    return hold->obtained && hold->obtain <= time &&
           (time < hold->release || hold->end == LP_HOLD_UNFINISHED);
}

static inline bool lp_hold_is_awaited_at(const lp_hold *hold, int64_t time) {
    return hold->wait_begin <= time &&
           (time < hold->obtain || (!hold->obtained && hold->end == LP_HOLD_UNFINISHED));
}

/* Whether `holder`, while held, keeps `waiter` out. */
bool lp_hold_blocks(const lp_hold *holder, const lp_hold *waiter);

#endif
