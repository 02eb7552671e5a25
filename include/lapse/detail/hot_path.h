/* The inline path of a zone: a check, a reading of the clock and a store. Not part of the contract.
 *
 * It is compiled into users' programs, so the symbols that it needs carry the version of this
 * layout, and a program built against another version fails to link or load. Everything unusual
 * (a first use, a full buffer, a status, another clock) goes to the library.
 *
 * An entry is one word: the low half of the cycle counter above a 32-bit tag. The tag of a begin is
 * its site's id, and that of an end is its token. The slot is reserved in one step, so
 * a signal handler that interrupts a write gets the next one. The tag is stored last, and zero
 * means not yet written. The test `instructions` guards the length of this path. */
#ifndef LAPSE_DETAIL_HOT_PATH_H
#define LAPSE_DETAIL_HOT_PATH_H

#define LAPSE_DETAIL_LAYOUT 2
#define lapse_detail_give_back lapse_detail_give_back_v2
#define lapse_detail_begin_again lapse_detail_begin_again_v2
#define lapse_detail_end_again lapse_detail_end_again_v2

#ifdef LAPSE_DETAIL_GNU
#define LAPSE_DETAIL_MEMBER __attribute__((always_inline, no_instrument_function))
#define LAPSE_DETAIL_COLD __attribute__((cold))
#define LAPSE_DETAIL_INLINE static inline LAPSE_DETAIL_MEMBER
#else
#define LAPSE_DETAIL_MEMBER __forceinline
#define LAPSE_DETAIL_COLD
#define LAPSE_DETAIL_INLINE static __forceinline
#endif

/* The kernel zeroes this in a child process, which so never writes to its parent's pool: each field
 * is such that zero leads to the library. */
typedef struct lapse_detail_thread {
    /* ~words left:21 | buffers so far:11 | index in the pool of the next word:32. It is negative
     * unless a reservation has failed. Its bits from 32 to 55 begin the token of that word. */
    uint64_t cursor;
    uint64_t *pool;     /* its first word holds the process's gate, and the sites' states follow */
    uint64_t id_mask;   /* 0 with any bit in `gate`, which makes every site look new */
    uint32_t gate;      /* any bit here or in the process's gate keeps begins off the inline path */
    uint32_t time_high; /* the half of the counter that entries leave out */
    uint32_t closed_bits; /* LAPSE_DETAIL_GATE_CLOSED */
    uint8_t owner;        /* the low byte of this thread's tokens */
    uint8_t inline_owner; /* the same, or LAPSE_DETAIL_NO_OWNER to keep ends off too */
} lapse_detail_thread;

/* What is in thread-local storage. */
typedef struct lapse_detail_local {
    lapse_detail_thread *thread;
    /* The thread's, in a place that no fork zeroes. With no id mask it may be a placeholder. */
    uint64_t *pool;
} lapse_detail_local;

#define LAPSE_DETAIL_GATE_CLOSED 0x7u /* in a gate or a site's state: nothing is recorded */
#define LAPSE_DETAIL_NO_OWNER 0xffu
#define LAPSE_DETAIL_NOTHING_RESERVED 0
#define LAPSE_DETAIL_LEFT_SHIFT 43
#define LAPSE_DETAIL_WORDS_AHEAD 128 /* how far before the writes their lines are fetched */
#define LAPSE_DETAIL_CURSOR_STEP(words) \
    ((uint64_t)(words) + ((uint64_t)(words) << LAPSE_DETAIL_LEFT_SHIFT))
#define LAPSE_DETAIL_TOKEN_SHIFT 24            /* from a cursor to its token, but for the owner */
#define LAPSE_DETAIL_THRESHOLD_TAG 0x01000000u /* a word before a begin: the threshold above it */

/* Moves the clock that LAPSE_CLOCK=manual selects, for tests that need exact times. */
LAPSE_API void lapse_detail_advance_clock(int64_t ns);

/* Hands back a reservation that found no room, or that the counter's high half outran. */
LAPSE_API LAPSE_DETAIL_COLD void lapse_detail_give_back(uint64_t cursor, uint32_t words);
/* That for one word, and then the library's begin or end. As one cold call it leaves the inline
 * path nothing to save in registers, which is worth a few per cent of a zone. */
LAPSE_API LAPSE_DETAIL_COLD lapse_token lapse_detail_begin_again(uint64_t cursor, lapse_site *site);
LAPSE_API LAPSE_DETAIL_COLD void lapse_detail_end_again(lapse_token zone, uint64_t cursor);

#include "processor.h"
#include "self.h"

#ifdef LAPSE_DETAIL_HAS_INLINE_PATH

typedef struct lapse_detail_slot {
    uint64_t cursor;
    uint32_t time;
} lapse_detail_slot;

/* time_high is read before the reservation and the counter after it. If they agree, that half was
 * the same all along, whatever signal handlers wrote in between. */
LAPSE_DETAIL_INLINE int lapse_detail_reserve(lapse_detail_thread *thread, uint32_t words,
                                             lapse_detail_slot *slot) {
    uint32_t high, expected = LAPSE_DETAIL_PEEK(&thread->time_high);
    slot->cursor = LAPSE_DETAIL_CURSOR_STEP(words);
    if (LAPSE_DETAIL_RARELY(!lapse_detail_add(&thread->cursor, &slot->cursor)))
        return 0;
    lapse_detail_read_counter(&slot->time, &high);
    return !LAPSE_DETAIL_RARELY(high != expected);
}

LAPSE_DETAIL_INLINE int lapse_detail_reserve_two(lapse_detail_thread *thread,
                                                 lapse_detail_slot *slot) {
    if (lapse_detail_reserve(thread, 2, slot))
        return 1;
    lapse_detail_give_back(slot->cursor, 2);
    return 0;
}

/* The drain zeroed the buffer on another core, and stores that wait for its lines hold up the
 * thread. Once for each zone is often enough. */
#define LAPSE_DETAIL_FETCH_AHEAD(place) LAPSE_DETAIL_FETCH((place) + LAPSE_DETAIL_WORDS_AHEAD)

typedef struct lapse_detail_start {
    lapse_detail_thread *thread;
    uint64_t *pool;
    uint64_t id;
    uint32_t bits;
} lapse_detail_start;

/* Whether the inline path may record the site of this id. The pool is read after the thread, since
 * a signal handler may set them, in the other order. The acquire pairs with the release that stores
 * a site's id at its first use. */
LAPSE_DETAIL_INLINE int lapse_detail_may_begin(const lapse_detail_local *local, const lapse_id *id,
                                               lapse_detail_start *start) {
    start->thread = local->thread;
    start->id = LAPSE_DETAIL_ACQUIRE(id) & start->thread->id_mask;
    start->pool = local->pool;
    return !LAPSE_DETAIL_RARELY(lapse_detail_any_bits(start->pool, start->id, &start->bits));
}

/* If it may not: whether the library would record nothing either. */
LAPSE_DETAIL_INLINE int lapse_detail_is_closed(const lapse_detail_start *start) {
    return !LAPSE_DETAIL_RARELY(
        !((start->bits | LAPSE_DETAIL_PEEK(&start->thread->gate)) & start->thread->closed_bits));
}

LAPSE_DETAIL_INLINE lapse_token lapse_detail_token(const lapse_detail_thread *thread,
                                                   uint64_t cursor) {
    lapse_token zone =
        lapse_detail_with_low_byte(cursor >> LAPSE_DETAIL_TOKEN_SHIFT, &thread->owner);
    if (!zone) /* spares the end its test */
        LAPSE_DETAIL_NEVER();
    return zone;
}

LAPSE_DETAIL_INLINE int lapse_detail_ends_inline(const lapse_detail_thread *thread,
                                                 lapse_token zone) {
    return !LAPSE_DETAIL_RARELY((uint8_t)zone != thread->inline_owner);
}

LAPSE_DETAIL_INLINE lapse_token lapse_detail_commit_begin(const lapse_detail_start *start,
                                                          const lapse_detail_slot *slot) {
    lapse_detail_commit(start->pool, (uint32_t)slot->cursor, slot->time, (uint32_t)start->id);
    LAPSE_DETAIL_FETCH_AHEAD(start->pool + (uint32_t)slot->cursor);
    return lapse_detail_token(start->thread, slot->cursor);
}

/* For a zone that ends inline. If it fails, the slot's cursor is for lapse_detail_end_again. */
LAPSE_DETAIL_INLINE int lapse_detail_try_end(lapse_detail_thread *thread, lapse_token zone,
                                             lapse_detail_slot *slot) {
    uint64_t *pool = thread->pool;
    if (!lapse_detail_reserve(thread, 1, slot))
        return 0;
    lapse_detail_commit(pool, (uint32_t)slot->cursor, slot->time, zone);
    return 1;
}

LAPSE_DETAIL_INLINE lapse_token lapse_detail_begin(lapse_site *site) {
    lapse_detail_start start;
    lapse_detail_slot slot;
    if (!lapse_detail_may_begin(&lapse_detail_locals, &site->id, &start))
        return lapse_detail_is_closed(&start)
                   ? 0
                   : lapse_detail_begin_again(LAPSE_DETAIL_NOTHING_RESERVED, site);
    if (!lapse_detail_reserve(start.thread, 1, &slot))
        return lapse_detail_begin_again(slot.cursor, site);
    return lapse_detail_commit_begin(&start, &slot);
}

LAPSE_DETAIL_INLINE void lapse_detail_end(lapse_token zone) {
    lapse_detail_slot slot;
    lapse_detail_thread *thread;
    if (!zone)
        return;
    thread = lapse_detail_self;
    if (!lapse_detail_ends_inline(thread, zone))
        lapse_detail_end_again(zone, LAPSE_DETAIL_NOTHING_RESERVED);
    else if (!lapse_detail_try_end(thread, zone, &slot))
        lapse_detail_end_again(zone, slot.cursor);
}

/* Begins the zone in the second of two words. */
LAPSE_DETAIL_INLINE lapse_token lapse_detail_commit_two(const lapse_detail_start *start,
                                                        const lapse_detail_slot *slot,
                                                        uint32_t first_high, uint32_t first_tag) {
    const uint64_t index = (uint32_t)slot->cursor;
    lapse_detail_commit(start->pool, index, first_high, first_tag);
    lapse_detail_commit(start->pool, index + 1, slot->time, (uint32_t)start->id);
    LAPSE_DETAIL_FETCH_AHEAD(start->pool + index);
    return lapse_detail_token(start->thread, slot->cursor + LAPSE_DETAIL_CURSOR_STEP(1));
}

LAPSE_DETAIL_INLINE lapse_token lapse_detail_next(lapse_token zone, lapse_site *site) {
    lapse_detail_start start;
    lapse_detail_slot slot;
    if (!lapse_detail_may_begin(&lapse_detail_locals, &site->id, &start))
        return !zone && lapse_detail_is_closed(&start) ? 0 : lapse_next(zone, site);
    if (LAPSE_DETAIL_RARELY(!lapse_detail_ends_inline(start.thread, zone) ||
                            !lapse_detail_reserve_two(start.thread, &slot)))
        return lapse_next(zone, site);
    return lapse_detail_commit_two(&start, &slot, slot.time, zone);
}

LAPSE_DETAIL_INLINE lapse_token lapse_detail_begin_if_slower(lapse_site *site,
                                                             int64_t threshold_ns) {
    lapse_detail_start start;
    lapse_detail_slot slot;
    if (!lapse_detail_may_begin(&lapse_detail_locals, &site->id, &start))
        return lapse_detail_is_closed(&start) ? 0 : lapse_begin_if_slower(site, threshold_ns);
    if (LAPSE_DETAIL_RARELY((uint64_t)threshold_ns >> 32 ||
                            !lapse_detail_reserve_two(start.thread, &slot)))
        return lapse_begin_if_slower(site, threshold_ns);
    return lapse_detail_commit_two(&start, &slot, (uint32_t)threshold_ns,
                                   LAPSE_DETAIL_THRESHOLD_TAG);
}

/* The names still give the exported functions when they are not called directly. */
#define lapse_begin(site) lapse_detail_begin(site)
#define lapse_end(zone) lapse_detail_end(zone)
#define lapse_next(zone, site) lapse_detail_next(zone, site)
#define lapse_begin_if_slower(site, threshold_ns) lapse_detail_begin_if_slower(site, threshold_ns)

#endif

#endif
