/* Putting one entry into the thread's buffer. It is inline so that the calls that programs make
 * by the million compile to a reservation and a few stores, with the entry never built in memory.
 */
#ifndef LAPSE_CLIENT_WRITE_H
#define LAPSE_CLIENT_WRITE_H

#include "../base/bytes.h"
#include "client.h"

LP_ALWAYS_INLINE uint64_t lp_advance_cursor(lp_thread *thread, uint32_t words) {
#ifdef LAPSE_DETAIL_HAS_INLINE_PATH
    uint64_t cursor = LAPSE_DETAIL_CURSOR_STEP(words);
    lapse_detail_add(&thread->hot.cursor, &cursor);
    return cursor;
#else
    return LP_ADD(&thread->hot.cursor, LAPSE_DETAIL_CURSOR_STEP(words));
#endif
}

/* With the last part of its text. */
LP_ALWAYS_INLINE uint32_t lp_entry_words(const lp_entry *entry) {
    size_t text_words = entry->text.bytes ? 1 + (lp_last_part_size(entry->text.size) + 7) / 8 : 0;
    return 2 + entry->field_count + (uint32_t)text_words;
}

/* Given a bound on the size, gcc makes of memcpy a `rep movs`, whose start alone takes as long as a
 * whole event. The last piece here overlaps the one before. */
LP_ALWAYS_INLINE void lp_copy_text(char *to, const char *from, size_t size) {
    if (size >= 16) {
        for (size_t at = 0; at + 16 < size; at += 16)
            memcpy(to + at, from + at, 16);
        memcpy(to + size - 16, from + size - 16, 16);
    } else if (size >= 8) {
        memcpy(to, from, 8);
        memcpy(to + size - 8, from + size - 8, 8);
    } else if (size >= 4) {
        memcpy(to, from, 4);
        memcpy(to + size - 4, from + size - 4, 4);
    } else if (size) {
        to[0] = from[0];
        to[size / 2] = from[size / 2];
        to[size - 1] = from[size - 1];
    }
}

/* `cursor` is what reserving lp_entry_words gave. */
LP_ALWAYS_INLINE void lp_fill_entry(lp_thread *thread, uint64_t cursor, const lp_entry *entry) {
    uint32_t words = lp_entry_words(entry);
    uint64_t *header = thread->hot.pool + (uint32_t)cursor, *next = header + 1;
    /* Should this write never finish, the drain can tell how much to pass over. The barrier
     * pairs with the acquires in its find_finished_entry, which must not take a field for an entry.
     */
    LP_POKE(header, lp_entry_header(LP_ENTRY_PENDING, words));
    lp_order_stores();
    *next++ = entry->ticks;
    for (uint32_t i = 0; i < entry->field_count; i++)
        *next++ = entry->fields[i];
    if (entry->text.bytes) {
        size_t part = lp_last_part_size(entry->text.size);
        *next++ = entry->text.size;
        lp_copy_text((char *)next, entry->text.bytes + entry->text.size - part, part);
    }
    /* Pairs with the acquire by which the drain reads a word. */
    LP_RELEASE(header, (uint64_t)entry->argument << 32 | lp_entry_header(entry->type, words) |
                           (entry->flags & 0xff) << 16 |
                           (entry->text.bytes ? LP_ENTRY_HAS_TEXT : 0) | entry->field_count << 8);
    if (!LP_RARELY(entry->ticks == 0))
        LP_POKE(&thread->hot.time_high, (uint32_t)(entry->ticks >> 32));
}

/* The calling thread, if nothing about it or the process is unusual: it records, has a slot, drops
 * nothing and reads the cycle counter. Otherwise null. */
LP_ALWAYS_INLINE lp_thread *lp_usual_thread(void) {
    lapse_detail_thread *hot = lapse_detail_self;
    return LP_RARELY(lp_gates(hot)) ? NULL : (lp_thread *)hot;
}

/* For a thread from lp_usual_thread, and anything but a begin. False if the entry is still to be
 * written by lp_write, because the buffer is full or the text is long. */
LP_ALWAYS_INLINE bool lp_write_quickly(lp_thread *thread, const lp_entry *entry) {
    if (LP_RARELY(entry->text.size > LP_TEXT_PART_BYTES))
        return false;
    uint32_t words = lp_entry_words(entry);
    uint64_t cursor = lp_advance_cursor(thread, words);
    if (LP_RARELY(lp_words_left(cursor) < (int32_t)words)) {
        lapse_detail_give_back(cursor, words);
        return false;
    }
#ifdef LAPSE_DETAIL_HAS_INLINE_PATH
    LAPSE_DETAIL_FETCH_AHEAD(thread->hot.pool + (uint32_t)cursor);
#endif
    lp_fill_entry(thread, cursor, entry);
    return true;
}

#endif
