/* Writing entries, and moving on to the next buffer.
 *
 * The only party that can race with a thread here is its own signal handler, and no step needs to
 * keep that out. A reservation is one add to the cursor. Exactly one reservation is the first not
 * to fit, and that one closes the buffer. Exactly one compare-and-swap links it to the next, and
 * whoever then finds the cursor spent follows the link. So a handler that jumps away leaves at
 * worst some words unwritten, which the drain passes over, or one chunk unused. */
#include "write.h"

static uint64_t cursor_at_start(uint32_t start, uint32_t generation) {
    return lp_cursor_at(start, lp_buffer_end(start), generation);
}

static uint64_t *link_at_cursor(const lp_thread *thread, uint64_t cursor) {
    return thread->hot.pool + lp_cursor_end(cursor) + 1;
}

/* Threads whose tokens have the same owner start far apart, and so do those that follow each other
 * in a slot, so that their tokens differ even if they do the same work. */
static uint32_t first_generation(uint32_t slot, uint32_t times_claimed) {
    return (slot % LP_OWNERS * 129 + slot / LP_OWNERS * 16 + times_claimed % 8 * 2) %
           LP_GENERATIONS;
}

void lp_start_first_buffer(lp_thread *thread) {
    const uint32_t slot = thread->slot_number,
                   generation = first_generation(slot, ++thread->slot->times_claimed);
    uint64_t cursor = cursor_at_start(lp_own_buffer_start(slot, 0), generation);
    LP_POKE(&thread->hot.cursor, cursor);
    LP_POKE(link_at_cursor(thread, cursor), lp_open_link(slot, generation));
    thread->unrecorded_tokens = generation * (LP_TOKEN_RECORDED / LP_GENERATIONS);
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

/* For the buffer after the one that the cursor `old` is in. Generations come round again, and the
 * tokens of zones that are still open must not. */
static uint64_t link_after(const lp_thread *thread, uint64_t old) {
    uint32_t next = lp_cursor_generation(old), tries = 0;
    do
        next = (next + 1) % LP_GENERATIONS;
    while (LP_PEEK(&thread->slot->held_generations[next / 64]) >> next % 64 & 1 &&
           ++tries < LP_GENERATIONS);
    return lp_open_link(thread->slot_number, next);
}

/* These take a buffer to follow that one, and return its start or 0. */

/* Any buffer that the drain has yet to read leads on to another, or is the thread's present one. */
static uint32_t take_own_buffer(lp_thread *thread, uint64_t old, uint32_t which) {
    uint32_t start = lp_own_buffer_start(thread->slot_number, which);
    uint64_t *place = lp_buffer_link(lp_pool_of(thread), start);
    uint64_t link = LP_ACQUIRE(place); /* pairs with the release in the drain's recycle_buffer */
    if ((uint32_t)link || lp_buffer_end(start) == lp_cursor_end(old) ||
        lp_cursor_generation(LP_PEEK(&thread->hot.cursor)) != lp_cursor_generation(old))
        return 0;
    return LP_REPLACE(place, &link, link_after(thread, old)) ? start : 0;
}

/* A slow thread thus never holds a chunk. */
static uint32_t take_small_buffer(lp_thread *thread, uint64_t old) {
    uint32_t start = take_own_buffer(thread, old, 0);
    return start ? start : take_own_buffer(thread, old, 1);
}

static uint32_t take_new_chunk(lp_pool *pool) {
    uint32_t touched = LP_LOAD(&pool->chunks_touched);
    while (touched < pool->chunk_count &&
           lp_commit(LP_PART_CHUNKS, lp_pool_size(touched + 1) - LP_CHUNKS_AT))
        if (LP_REPLACE(&pool->chunks_touched, &touched, touched + 1))
            return (uint32_t)(lp_pool_size(touched) / sizeof(uint64_t));
    return 0;
}

static uint32_t take_buffer(lp_thread *thread, uint64_t old) {
    lp_pool *pool = lp_pool_of(thread);
    uint32_t start = take_small_buffer(thread, old);
    if (start)
        return start;
    if ((start = lp_pool_take_chunk(pool)) != 0 || (start = take_new_chunk(pool)) != 0)
        LP_POKE(lp_buffer_link(pool, start), link_after(thread, old));
    else if (LP_PEEK(&thread->slot->lacks_a_buffer))
        start = take_own_buffer(thread, old, LP_SPARE_BUFFER);
    return start;
}

/* False if the cursor is still spent. The drain leaves a buffer as it is until something is written
 * to the next, so the link holds for as long as the cursor is unchanged. */
static bool follow_link(lp_thread *thread) {
    uint64_t cursor = LP_PEEK(&thread->hot.cursor);
    while (lp_words_left(cursor) < 0) {
        uint32_t start = (uint32_t)LP_PEEK(link_at_cursor(thread, cursor));
        if (!start)
            return false;
        uint64_t link = LP_PEEK(lp_buffer_link(lp_pool_of(thread), start));
        if (LP_REPLACE(&thread->hot.cursor, &cursor,
                       cursor_at_start(start, lp_link_generation(link)))) {
            /* What lies before the lines that the writes fetch ahead. */
            for (uint32_t word = 0; word < LAPSE_DETAIL_WORDS_AHEAD; word += 8)
                LAPSE_DETAIL_FETCH(thread->hot.pool + start + word);
            break;
        }
    }
    return true;
}

/* The swap fails if a signal handler got there first. It pairs with the drain's acquire of a link.
 */
static void install_buffer(lp_thread *thread, uint64_t old, uint32_t start) {
    uint64_t open = lp_open_link(thread->slot_number, lp_cursor_generation(old));
    if (!LP_REPLACE(link_at_cursor(thread, old), &open, open | start) && lp_is_chunk(start))
        lp_pool_return_chunk(lp_pool_of(thread), start);
    follow_link(thread);
}

/* For a spent cursor. False if there is no buffer; with true it may be spent again already. */
static bool switch_buffer(lp_thread *thread, bool to_spare) {
    uint64_t old = LP_PEEK(&thread->hot.cursor);
    if (follow_link(thread))
        return true;
    uint32_t start =
        to_spare ? take_own_buffer(thread, old, LP_SPARE_BUFFER) : take_buffer(thread, old);
    if (start)
        install_buffer(thread, old, start);
    return start || LP_PEEK(&thread->hot.cursor) != old;
}

static bool switch_early(lp_thread *thread, uint32_t (*take)(lp_thread *, uint64_t)) {
    follow_link(thread);
    uint64_t old = LP_PEEK(&thread->hot.cursor);
    uint32_t start = take(thread, old);
    if (!start)
        return false;
    lapse_detail_give_back(lp_advance_cursor(thread, LP_CHUNK_WORDS), LP_CHUNK_WORDS);
    install_buffer(thread, old, start);
    return true;
}

/* The word of padding lets the drain go on to the new buffer. */
void lp_let_go_of_chunk(lp_thread *thread) {
    if (lp_is_chunk(lp_cursor_end(LP_PEEK(&thread->hot.cursor))) &&
        switch_early(thread, take_small_buffer))
        lapse_detail_give_back(lp_advance_cursor(thread, 1), 1);
    /* Where it stays on a chunk, this pairs with lp_pool_take_chunk in place of install_buffer. */
    LP_ADD(link_at_cursor(thread, LP_PEEK(&thread->hot.cursor)), 0);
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
    lp_pool_wake_drain(pool);
    for (;;) {
        uint32_t freed = LP_LOAD(&pool->buffers_freed);
        LP_ADD(&pool->buffer_waiters, 1); /* pairs with lp_source_announce_buffers */
        if (switch_buffer(thread, false))
            break;
        if (!lp_wait_for_drain(&pool->buffers_freed, freed, &patience))
            return false;
    }
    stall.ticks = lp_pool_ticks(pool);
    lp_write(thread, &stall, LP_ESSENTIAL);
    return true;
}

/* While a thread is dropping, it stays off the inline path, so that the spare buffer is left
 * to the ends of the zones that are open. */
static bool next_buffer(lp_thread *thread, lp_weight weight) {
    if (LP_PEEK(&thread->hot.gate) & LP_GATE_NO_SLOT) /* a signal handler has forked */
        return false;
    if (weight == LP_EXPENDABLE)
        return switch_buffer(thread, false);
    if (switch_buffer(thread, false) ||
        (!LP_PEEK(&lp_pool_of(thread)->drops_when_full) && wait_for_buffer(thread)))
        return true;
    LP_SET_BITS(&thread->hot.gate, LP_GATE_DROPPING);
    lp_thread_update_inline_path(thread);
    return weight == LP_ESSENTIAL && (switch_buffer(thread, true) || wait_for_buffer(thread));
}

static bool stop_dropping(lp_thread *thread) {
    if (!switch_early(thread, take_buffer))
        return false;
    LP_CLEAR_BITS(&thread->hot.gate, LP_GATE_DROPPING);
    lp_thread_update_inline_path(thread);
    lp_loss loss;
    if (lp_take_loss(&thread->slot->loss, &loss)) {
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
            lp_cursor_slot(cursor) != (suppressor & LP_TOKEN_SLOT))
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
    if (!cursor && weight != LP_EXPENDABLE)
        lp_count_loss(lp_pool_of(thread), &thread->slot->loss, weight);
    return cursor;
}
