/* Writing entries, and moving on to the next buffer.
 *
 * The only party that can race with a thread here is its own signal handler, and no step needs to
 * keep that out. A reservation is one add to the cursor. Exactly one reservation is the first not
 * to fit, and that one closes the buffer. Exactly one compare-and-swap replaces a spent cursor, and
 * its winner links the old buffer to the new. The drain waits at whatever is not yet written. */
#include "write.h"

static uint64_t cursor_at_start(uint32_t start, uint32_t generation) {
    return lp_cursor_at(start, lp_buffer_end(start), generation);
}

uint64_t lp_first_cursor(uint32_t slot, uint32_t times_claimed) {
    return cursor_at_start(lp_own_buffer_start(slot, 0), lp_first_generation(slot, times_claimed));
}

/* Generations come round again, and the tokens of zones that are still open must not. */
static uint32_t next_generation(const lp_thread *thread, uint64_t cursor) {
    uint32_t next = lp_cursor_generation(cursor), tries = 0;
    do
        next = (next + 1) % LP_GENERATIONS;
    while (LP_PEEK(&thread->held_generations[next / 64]) >> next % 64 & 1 &&
           ++tries < LP_GENERATIONS);
    return next;
}

/* Each release here pairs with the acquire by which the drain reads a word. */
void lapse_detail_give_back(uint64_t cursor, uint32_t words) {
    if (lp_words_left(cursor) < 0)
        return;
    bool had_room = lp_words_left(cursor) >= (int32_t)words;
    LP_RELEASE(lapse_detail_self->pool + (uint32_t)cursor,
               had_room ? lp_entry_header(LP_ENTRY_PADDING, words)
                        : lp_entry_header(LP_ENTRY_BUFFER_END, 1));
}

static uint32_t take_own_buffer(lp_thread *thread, uint32_t which) {
    /* Pairs with the exchange in the drain's recycle_buffer, which comes after its zeroing. */
    if (LP_PEEK(&thread->own_buffer_busy[which]) || LP_EXCHANGE(&thread->own_buffer_busy[which], 1))
        return 0;
    return lp_own_buffer_start(lp_pool_slot_of(lp_pool_of(thread), thread), which);
}

/* A slow thread thus never holds a chunk. */
static uint32_t take_small_buffer(lp_thread *thread) {
    uint32_t start = take_own_buffer(thread, 0);
    return start ? start : take_own_buffer(thread, 1);
}

static uint32_t take_buffer(lp_thread *thread) {
    uint32_t start = take_small_buffer(thread);
    return start ? start : lp_pool_take_chunk(lp_pool_of(thread));
}

static void install_buffer(lp_thread *thread, uint32_t start) {
    uint64_t cursor = LP_PEEK(&thread->hot.cursor);
    while (lp_words_left(cursor) < 0) {
        uint32_t generation = next_generation(thread, cursor);
        if (LP_REPLACE(&thread->hot.cursor, &cursor, cursor_at_start(start, generation))) {
            LP_RELEASE(thread->hot.pool + lp_cursor_end(cursor) + 1,
                       (uint64_t)generation << 32 | start);
            /* What lies before the lines that the writes fetch ahead. */
            for (uint32_t word = 0; word < LAPSE_DETAIL_WORDS_AHEAD; word += 8)
                __builtin_prefetch(thread->hot.pool + start + word, 1);
            return;
        }
    }
    /* A signal handler got there first. */
    if (lp_is_chunk(start))
        lp_pool_return_chunk(lp_pool_of(thread), start);
    else
        LP_EXCHANGE(&thread->own_buffer_busy[lp_own_buffer_at(start)], 0);
}

static void switch_early(lp_thread *thread, uint32_t start) {
    lapse_detail_give_back(lp_advance_cursor(thread, LP_CHUNK_WORDS), LP_CHUNK_WORDS);
    install_buffer(thread, start);
}

void lp_let_go_of_chunk(lp_thread *thread) {
    uint32_t start =
        lp_is_chunk(lp_cursor_end(LP_PEEK(&thread->hot.cursor))) ? take_small_buffer(thread) : 0;
    if (start)
        switch_early(thread, start);
}

void lp_count_loss(lp_pool *pool, lp_loss *loss, lp_weight weight) {
    uint64_t now = lp_pool_ticks(pool);
    if (!LP_PEEK(&loss->from))
        LP_POKE(&loss->from, now);
    LP_POKE(&loss->to, now);
    LP_ADD(weight == LP_A_ZONE ? &loss->zones : &loss->events, 1);
}

static bool wait_for_buffer(lp_thread *thread) {
    lp_pool *pool = lp_pool_of(thread);
    if (LP_PEEK(&pool->drain_has_left))
        return false;
    lp_patience patience = {0, 0};
    lp_entry stall = lp_new_entry(LP_ENTRY_STALL, 0, 0);
    lp_add_field(&stall, lp_pool_ticks(pool));
    LP_ADD(&pool->buffer_waiters, 1);
    lp_pool_ring(pool);
    uint32_t start, freed;
    do {
        freed = LP_LOAD(&pool->buffers_freed);
        start = take_buffer(thread);
    } while (!start && lp_wait_for_drain(&pool->buffers_freed, freed, &patience));
    LP_SUBTRACT(&pool->buffer_waiters, 1);
    if (!start)
        return false;
    install_buffer(thread, start);
    stall.ticks = lp_pool_ticks(pool);
    lp_write(thread, &stall, LP_ESSENTIAL);
    return true;
}

/* While a thread is dropping, it stays off the inline path, so that the spare buffer is left
 * to the ends of the zones that are open. */
static bool next_buffer(lp_thread *thread, lp_weight weight) {
    uint32_t start = take_buffer(thread);
    if (!start && !LP_PEEK(&lp_pool_of(thread)->drops_when_full) && wait_for_buffer(thread))
        return true;
    if (!start) {
        LP_SET_BITS(&thread->hot.gate, LP_GATE_DROPPING);
        lp_thread_update_tags(thread);
        if (weight != LP_ESSENTIAL)
            return false;
        start = take_own_buffer(thread, LP_SPARE_BUFFER);
    }
    if (!start)
        return wait_for_buffer(thread);
    install_buffer(thread, start);
    return true;
}

static bool stop_dropping(lp_thread *thread) {
    uint32_t start = take_buffer(thread);
    if (!start)
        return false;
    switch_early(thread, start);
    LP_CLEAR_BITS(&thread->hot.gate, LP_GATE_DROPPING);
    lp_thread_update_tags(thread);
    lp_loss loss;
    if (lp_take_loss(&thread->loss, &loss)) {
        lp_entry gap = lp_new_entry(LP_ENTRY_GAP, 0, loss.to);
        lp_add_field(&gap, loss.zones);
        lp_add_field(&gap, loss.events);
        lp_add_field(&gap, loss.from);
        lp_write(thread, &gap, LP_ESSENTIAL);
    }
    return true;
}

static uint64_t reserve_words(lp_thread *thread, uint32_t words, lp_weight weight) {
    for (;;) {
        if (LP_RARELY(LP_PEEK(&thread->hot.gate) & LP_GATE_DROPPING) && weight != LP_ESSENTIAL &&
            !stop_dropping(thread))
            return 0;
        /* With no drain, failures go on for ever, and would wrap a spent cursor round. */
        if (lp_words_left(LP_PEEK(&thread->hot.cursor)) >= 0) {
            uint64_t cursor = lp_advance_cursor(thread, words);
            if (lp_words_left(cursor) >= (int32_t)words)
                return cursor;
            lapse_detail_give_back(cursor, words);
        }
        if (!next_buffer(thread, weight))
            return 0;
    }
}

/* Serial numbers come round again, and a begin with the suppressor's would lift it at its end. */
static uint64_t reserve_for_begin(lp_thread *thread, uint32_t words, lp_weight weight) {
    for (;;) {
        uint64_t cursor = reserve_words(thread, words, weight);
        lapse_token suppressor = LP_PEEK(&thread->suppressor);
        if (!cursor || !(suppressor & LP_TOKEN_RECORDED) ||
            LAPSE_DETAIL_SLOT_OF(cursor) != (suppressor & LAPSE_DETAIL_SLOT_MASK))
            return cursor;
        LP_RELEASE(thread->hot.pool + (uint32_t)cursor, lp_entry_header(LP_ENTRY_PADDING, words));
    }
}

/* Writes the entry with the last part of its text. */
static uint64_t write_one(lp_thread *thread, const lp_entry *entry, lp_weight weight) {
    uint32_t words = lp_entry_words(entry);
    uint64_t cursor = entry->type == LP_ENTRY_BEGIN ? reserve_for_begin(thread, words, weight)
                                                    : reserve_words(thread, words, weight);
    if (cursor)
        lp_fill_entry(thread, cursor, entry);
    return cursor;
}

static bool write_leading_parts(lp_thread *thread, const lp_entry *entry, lp_weight weight) {
    lp_entry part = lp_new_entry(LP_ENTRY_TEXT_PART, 0, entry->ticks);
    part.text.size = LP_TEXT_PART_BYTES;
    for (size_t at = 0; at + LP_TEXT_PART_BYTES < entry->text.size; at += LP_TEXT_PART_BYTES) {
        part.text.bytes = entry->text.bytes + at;
        if (!write_one(thread, &part, weight))
            return false;
    }
    return true;
}

uint64_t lp_write(lp_thread *thread, const lp_entry *entry, lp_weight weight) {
    uint64_t cursor = 0;
    if (entry->text.size <= LP_TEXT_PART_BYTES || write_leading_parts(thread, entry, weight))
        cursor = write_one(thread, entry, weight);
    if (!cursor)
        lp_count_loss(lp_pool_of(thread), &thread->loss, weight);
    return cursor;
}
