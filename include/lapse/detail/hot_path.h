/* The inline path of a zone: a check, a reading of the clock and a store. Not part of the contract.
 *
 * It is compiled into users' programs, so the symbols that it needs carry the version of this
 * layout, and a program built against another version fails to link or load. Everything unusual
 * (a first use, a full buffer, a status, another clock) goes to the exported function of the same
 * name, which handles every case.
 *
 * An entry is one word: the low half of the cycle counter above a 32-bit tag. The tag of a begin is
 * its site's id, and that of an end is its token. The slot is reserved in one step, so
 * a signal handler that interrupts a write gets the next one; zero means not yet written. */
#ifndef LAPSE_DETAIL_HOT_PATH_H
#define LAPSE_DETAIL_HOT_PATH_H

#define LAPSE_DETAIL_LAYOUT 1
#define lapse_detail_give_back lapse_detail_give_back_v1
#define lapse_detail_begin_again lapse_detail_begin_again_v1
#define lapse_detail_end_again lapse_detail_end_again_v1

#ifdef __GNUC__
#define LAPSE_DETAIL_MEMBER __attribute__((always_inline, no_instrument_function))
#define LAPSE_DETAIL_COLD __attribute__((cold))
#else
#define LAPSE_DETAIL_MEMBER
#define LAPSE_DETAIL_COLD
#endif
#define LAPSE_DETAIL_INLINE static inline LAPSE_DETAIL_MEMBER

typedef struct lapse_detail_thread {
    /* words left, less one:21 | buffers so far:11 | index in the pool of the next word:32. The low
     * bits of its high half are thus a serial number for the word, which tokens carry. */
    uint64_t cursor;
    /* Its first word holds the process's gate; the sites' states are at a fixed place in it. The
     * kernel zeroes all of this struct in a child process, which so never writes to its parent's.
     */
    uint64_t *pool;
    uint32_t gate;      /* any bit here or in the process's gate keeps begins off the inline path */
    uint32_t time_high; /* the half of the counter that entries leave out */
    uint32_t token_bits; /* what all of this thread's tokens have above the slot */
    uint32_t inline_tag; /* the same, or LAPSE_DETAIL_NO_TAG to keep ends off too */
} lapse_detail_thread;

#define LAPSE_DETAIL_GATE_CLOSED 0xffu /* these bits mean that nothing is recorded */
#define LAPSE_DETAIL_SITE_STATES_AT 0x40000
#define LAPSE_DETAIL_SLOT_BITS 23
#define LAPSE_DETAIL_SLOT_MASK ((1u << LAPSE_DETAIL_SLOT_BITS) - 1)
#define LAPSE_DETAIL_NO_TAG 0x00800000u /* an owner, but neither recorded nor suppressing */
#define LAPSE_DETAIL_NOTHING_RESERVED ((uint64_t)1 << 63)
#define LAPSE_DETAIL_LEFT_SHIFT 43
#define LAPSE_DETAIL_WORDS_AHEAD 128 /* how far before the writes their lines are fetched */
#define LAPSE_DETAIL_CURSOR_STEP(words) \
    ((uint64_t)(words) - ((uint64_t)(words) << LAPSE_DETAIL_LEFT_SHIFT))
#define LAPSE_DETAIL_SLOT_OF(cursor) ((uint32_t)((cursor) >> 32) & LAPSE_DETAIL_SLOT_MASK)
#define LAPSE_DETAIL_THRESHOLD_TAG 0x01000000u /* a word before a begin: the threshold above it */

/* Moves the clock that LAPSE_CLOCK=manual selects, for tests that need exact times. */
LAPSE_API void lapse_detail_advance_clock(int64_t ns);

/* Hands back a reservation that found no room, or that the counter's high half outran. */
LAPSE_API LAPSE_DETAIL_COLD void lapse_detail_give_back(uint64_t cursor, uint32_t words);
/* That for one word, and then the library's begin or end. As one cold call it leaves the inline
 * path nothing to save in registers, which is worth a few per cent of a zone. */
LAPSE_API LAPSE_DETAIL_COLD lapse_token lapse_detail_begin_again(lapse_site *site, uint64_t cursor);
LAPSE_API LAPSE_DETAIL_COLD void lapse_detail_end_again(lapse_token zone, uint64_t cursor);

#include "processor.h"
#include "self.h"

#ifdef LAPSE_DETAIL_HAS_INLINE_PATH

#define LAPSE_DETAIL_RARELY(condition) __builtin_expect(!!(condition), 0)
#define LAPSE_DETAIL_PEEK(place) __atomic_load_n(place, __ATOMIC_RELAXED)

LAPSE_DETAIL_INLINE uint64_t lapse_detail_advance(lapse_detail_thread *thread, uint32_t words) {
    return lapse_detail_add(&thread->cursor, LAPSE_DETAIL_CURSOR_STEP(words));
}

typedef struct lapse_detail_slot {
    uint64_t *words;
    uint64_t stamp;
    uint64_t cursor;
} lapse_detail_slot;

/* time_high is read before the reservation and the counter after it. If they agree, that half was
 * the same all along, whatever signal handlers wrote in between. */
LAPSE_DETAIL_INLINE int lapse_detail_reserve(lapse_detail_thread *thread, uint32_t words,
                                             lapse_detail_slot *slot) {
    uint32_t expected = LAPSE_DETAIL_PEEK(&thread->time_high);
    uint64_t low, high, unusual, *pool = thread->pool;
    slot->cursor = lapse_detail_advance(thread, words);
    lapse_detail_read_counter(&low, &high);
    /* Branches are what limits this path, so both tests share one sign bit. */
    unusual = (slot->cursor - ((uint64_t)(words - 1) << LAPSE_DETAIL_LEFT_SHIFT)) |
              (0 - (uint64_t)((uint32_t)high ^ expected));
    if (LAPSE_DETAIL_RARELY((int64_t)unusual < 0))
        return 0;
    slot->words = pool + (uint32_t)slot->cursor;
    slot->stamp = low << 32;
    return 1;
}

LAPSE_DETAIL_INLINE int lapse_detail_reserve_two(lapse_detail_thread *thread,
                                                 lapse_detail_slot *slot) {
    if (lapse_detail_reserve(thread, 2, slot))
        return 1;
    lapse_detail_give_back(slot->cursor, 2);
    return 0;
}

/* Pairs with the acquire by which the drain reads each word. */
#define LAPSE_DETAIL_COMMIT(place, word) __atomic_store_n(place, word, __ATOMIC_RELEASE)

/* The drain zeroed the buffer on another core, and stores that wait for its lines hold up the
 * thread. Once for each zone is often enough. */
#define LAPSE_DETAIL_FETCH_AHEAD(place) __builtin_prefetch((place) + LAPSE_DETAIL_WORDS_AHEAD, 1)

/* LAPSE_ON: the inline path may record the site. LAPSE_OFF: nothing is recorded. Anything else: the
 * library decides. The acquire pairs with the release that stores a site's id at its first use. */
LAPSE_DETAIL_INLINE unsigned lapse_detail_site_state(const lapse_detail_thread *thread,
                                                     const lapse_site *site, lapse_id *id) {
    const uint64_t *pool = __atomic_load_n(&thread->pool, __ATOMIC_ACQUIRE);
    uint32_t gate;
    if (LAPSE_DETAIL_RARELY(!pool))
        return ~0u;
    gate = LAPSE_DETAIL_PEEK(&thread->gate) | (uint32_t)LAPSE_DETAIL_PEEK(pool);
    if (LAPSE_DETAIL_RARELY(gate))
        return __builtin_expect(gate & LAPSE_DETAIL_GATE_CLOSED, 1) ? (unsigned)LAPSE_OFF : ~0u;
    *id = __atomic_load_n(&site->id, __ATOMIC_ACQUIRE);
    return LAPSE_DETAIL_PEEK((const uint8_t *)pool + LAPSE_DETAIL_SITE_STATES_AT + *id);
}

LAPSE_DETAIL_INLINE lapse_token lapse_detail_token(const lapse_detail_thread *thread,
                                                   uint64_t cursor) {
    lapse_token zone = LAPSE_DETAIL_SLOT_OF(cursor) | thread->token_bits;
    if (!zone) /* spares the end its test */
        __builtin_unreachable();
    return zone;
}

LAPSE_DETAIL_INLINE int lapse_detail_ends_inline(const lapse_detail_thread *thread,
                                                 lapse_token zone) {
    return (zone ^ LAPSE_DETAIL_PEEK(&thread->inline_tag)) <= LAPSE_DETAIL_SLOT_MASK;
}

LAPSE_DETAIL_INLINE lapse_token lapse_detail_begin(lapse_site *site) {
    lapse_detail_thread *thread = lapse_detail_self;
    lapse_detail_slot slot;
    lapse_id id = 0;
    unsigned site_state = lapse_detail_site_state(thread, site, &id);
    if (site_state == LAPSE_OFF)
        return 0;
    if (site_state != LAPSE_ON)
        return lapse_detail_begin_again(site, LAPSE_DETAIL_NOTHING_RESERVED);
    if (!lapse_detail_reserve(thread, 1, &slot))
        return lapse_detail_begin_again(site, slot.cursor);
    LAPSE_DETAIL_FETCH_AHEAD(slot.words);
    LAPSE_DETAIL_COMMIT(slot.words, slot.stamp | id);
    return lapse_detail_token(thread, slot.cursor);
}

LAPSE_DETAIL_INLINE void lapse_detail_end(lapse_token zone) {
    lapse_detail_thread *thread;
    lapse_detail_slot slot;
    if (!zone)
        return;
    thread = lapse_detail_self;
    if (!lapse_detail_ends_inline(thread, zone))
        lapse_detail_end_again(zone, LAPSE_DETAIL_NOTHING_RESERVED);
    else if (!lapse_detail_reserve(thread, 1, &slot))
        lapse_detail_end_again(zone, slot.cursor);
    else
        LAPSE_DETAIL_COMMIT(slot.words, slot.stamp | zone);
}

LAPSE_DETAIL_INLINE lapse_token lapse_detail_next(lapse_token zone, lapse_site *site) {
    lapse_detail_thread *thread = lapse_detail_self;
    lapse_detail_slot slot;
    lapse_id id = 0;
    unsigned site_state = lapse_detail_site_state(thread, site, &id);
    if (LAPSE_DETAIL_RARELY(site_state != LAPSE_ON))
        return site_state == LAPSE_OFF && !zone ? 0 : lapse_next(zone, site);
    if (LAPSE_DETAIL_RARELY(!lapse_detail_ends_inline(thread, zone) ||
                            !lapse_detail_reserve_two(thread, &slot)))
        return lapse_next(zone, site);
    LAPSE_DETAIL_FETCH_AHEAD(slot.words);
    LAPSE_DETAIL_COMMIT(slot.words, slot.stamp | zone);
    LAPSE_DETAIL_COMMIT(slot.words + 1, slot.stamp | id);
    return lapse_detail_token(thread, slot.cursor + LAPSE_DETAIL_CURSOR_STEP(1));
}

LAPSE_DETAIL_INLINE lapse_token lapse_detail_begin_if_slower(lapse_site *site,
                                                             int64_t threshold_ns) {
    lapse_detail_thread *thread = lapse_detail_self;
    lapse_detail_slot slot;
    lapse_id id = 0;
    unsigned site_state = lapse_detail_site_state(thread, site, &id);
    if (site_state == LAPSE_OFF)
        return 0;
    if (LAPSE_DETAIL_RARELY(site_state != LAPSE_ON || (uint64_t)threshold_ns >> 32 ||
                            !lapse_detail_reserve_two(thread, &slot)))
        return lapse_begin_if_slower(site, threshold_ns);
    LAPSE_DETAIL_FETCH_AHEAD(slot.words);
    LAPSE_DETAIL_COMMIT(slot.words, (uint64_t)threshold_ns << 32 | LAPSE_DETAIL_THRESHOLD_TAG);
    LAPSE_DETAIL_COMMIT(slot.words + 1, slot.stamp | id);
    return lapse_detail_token(thread, slot.cursor + LAPSE_DETAIL_CURSOR_STEP(1));
}

/* The names still give the exported functions when they are not called directly. */
#define lapse_begin(site) lapse_detail_begin(site)
#define lapse_end(zone) lapse_detail_end(zone)
#define lapse_next(zone, site) lapse_detail_next(zone, site)
#define lapse_begin_if_slower(site, threshold_ns) lapse_detail_begin_if_slower(site, threshold_ns)

#endif

#endif
