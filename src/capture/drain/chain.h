/* Where a reader is in its thread's chain of buffers, and the holes that it has passed over.
 *
 * A hole is a write that a signal handler interrupted, with entries behind it. The handler may
 * return at once, stay for long, or jump away for good, and nothing tells which. So the reader goes
 * on, but keeps the buffer and looks at the hole again before each batch of entries. The thread
 * fills it before it writes anything further outside the handler, so the late entry can still be
 * taken in its proper place: as soon as the handler's own zones have ended.
 *
 * Of holes that are never filled only the latest are kept, so that they tie up little of the pool.
 */
#ifndef LAPSE_CAPTURE_DRAIN_CHAIN_H
#define LAPSE_CAPTURE_DRAIN_CHAIN_H

#include "../pool/entry.h"

enum {
    LP_MAX_HOLES = 8 /* of one thread */
};

typedef struct lp_place {
    uint32_t start, end, at; /* of the buffer, of its trailer, and of the next entry */
    uint32_t generation;     /* as in the cursor */
    uint64_t time_high;
} lp_place;

typedef struct lp_hole {
    lp_place place; /* of its late entry */
    uint32_t from, to, words_left;
    lapse_id track; /* the one that the thread was in, and its depth */
    size_t depth;
} lp_hole;

typedef struct lp_reader lp_reader;

/* How far to pass over the write at `word`, which holds `header`; 0 if it is finished. */
static inline uint32_t lp_unfinished_words(const uint64_t *word, uint64_t header) {
    if (lp_header_type(header) == LP_ENTRY_PENDING)
        return lp_header_words(header) ? lp_header_words(header) : 1;
    /* Pairs with lapse_detail_commit. */
    if (lp_header_type(header) == LP_ENTRY_THRESHOLD)
        return (uint32_t)LP_ACQUIRE(word + 1) ? 0 : 2;
    return !(uint32_t)header;
}

void lp_chain_start(lp_reader *reader);
/* Gives up on the holes, and frees the buffers if the thread is gone. */
void lp_chain_close(lp_reader *reader);

/* Whether the thread has gone on to another buffer. */
bool lp_chain_is_behind(const lp_reader *reader);
/* For a reader past the end of its buffer. False if nothing is written to the next one yet. Without
 * holes it writes to nothing of the drain's but the reader. */
bool lp_chain_next_buffer(lp_reader *reader);
/* Tells the drain of the buffers that this has passed, and threads that wait for one. */
void lp_chain_report(lp_reader *reader);
/* For a reader at an unfinished write. False if there is nothing behind it. */
bool lp_chain_pass_over_hole(lp_reader *reader);

/* The hole whose entry is to be taken next, or null. Entries up to `checked_to` were written before
 * any hole was filled, unless `has_late_entry`. */
lp_hole *lp_chain_late_entry(lp_reader *reader);
/* Once that entry has been taken. */
void lp_chain_close_up_hole(lp_reader *reader, lp_hole *hole, uint32_t words);

void lp_reader_count_lost_entry(lp_reader *reader);

#endif
