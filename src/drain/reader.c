/* Following one thread's chain of buffers.
 *
 * Plain begins and ends, which are nearly everything, are taken in one tight loop; any other entry
 * is unpacked and goes to entries.c. The reader stops at the first word that is not yet written.
 * Normally that is the thread's cursor. If there are entries behind it, it is a hole: a write that
 * a signal handler interrupted. A hole that lasts (the handler jumped away, or the process died) is
 * passed over, and its buffer is not used again, since the write might still come. */
#include "source.h"

#include <stdlib.h>

#define LP_HOLE_PATIENCE_NS LP_SECOND

/* Further ahead than any skew between cores: the counter has jumped, or the entry is garbage. */
#define LP_ABSURD_TICKS ((uint64_t)1 << 34)

static uint64_t *reader_words(const lp_reader *reader) {
    return lp_pool_words(reader->source->pool);
}

static void enter_buffer(lp_reader *reader, uint32_t start) {
    reader->start = reader->at = start;
    reader->end = lp_buffer_end(start);
}

static uint32_t slot_at(const lp_reader *reader, uint32_t index) {
    return LAPSE_DETAIL_SLOT_OF(lp_cursor_at(index, reader->end, reader->generation));
}

lp_reader *lp_reader_create(lp_source *source, uint32_t slot) {
    lp_reader *reader = (lp_reader *)calloc(1, sizeof *reader);
    if (!reader)
        return NULL;
    reader->source = source;
    reader->slot = slot;
    reader->thread = lp_pool_thread(source->pool, slot);
    reader->generation = lp_first_generation(slot, reader->thread->times_claimed);
    enter_buffer(reader, lp_own_buffer_start(slot, 0));
    return reader;
}

static void recycle_buffer(lp_reader *reader, uint32_t start) {
    lp_pool *pool = reader->source->pool;
    uint32_t end = lp_buffer_end(start);
    memset(reader_words(reader) + start, 0, (end + 1 - start) * sizeof(uint64_t));
    LP_POKE(reader_words(reader) + end + 1, 0);
    if (lp_is_chunk(start))
        lp_pool_return_chunk(pool, start);
    else /* pairs with the exchange in the client's take_own_buffer */
        LP_EXCHANGE(&reader->thread->own_buffer_busy[lp_own_buffer_at(start)], 0);
    LP_ADD(&pool->heartbeat, 1);
    LP_ADD(&pool->buffers_freed, 1);
    /* Every waiter wakes, so with many of them that must wait until each can have a buffer. */
    if (++reader->source->unannounced_buffers >= LP_LOAD(&pool->buffer_waiters))
        lp_source_announce_buffers(reader->source);
}

void lp_reader_close(lp_reader *reader) {
    lp_loss loss;
    bool has_lost = lp_take_loss(&reader->thread->loss, &loss);
    if (reader->own_track || has_lost)
        lp_reader_describe(reader);
    if (reader->own_track && has_lost)
        lp_source_report_loss(reader->source, reader->own_track->id, &loss);
    if (reader->own_track)
        lp_track_close(reader->own_track, reader->source->now);
    if (reader->has_ended) {
        recycle_buffer(reader, reader->start);
        for (size_t i = 0; i < reader->buffers_with_holes.count; i++)
            recycle_buffer(reader, reader->buffers_with_holes.slots[i]);
        LP_POKE(&reader->thread->is_used, 0);
        LP_EXCHANGE(&reader->thread->state, LP_SLOT_FREE);
    }
    lp_buffer_free(&reader->text);
    free(reader->buffers_with_holes.slots);
    free(reader);
}

static bool may_be_next_buffer(const lp_reader *reader, uint64_t link) {
    uint32_t start = (uint32_t)link;
    for (uint32_t which = 0; which < LP_OWN_BUFFERS; which++)
        if (start == lp_own_buffer_start(reader->slot, which))
            return start != reader->start;
    return start < lp_pool_size(reader->source->chunk_count) / sizeof(uint64_t) &&
           lp_is_chunk(start) && lp_buffer_start(start) == start && start != reader->start;
}

/* A link is the next buffer's generation above its start. */
static bool move_to_buffer(lp_reader *reader, uint64_t link) {
    if (!may_be_next_buffer(reader, link))
        return false;
    lp_slot_list *set_aside = &reader->buffers_with_holes;
    if (!reader->buffer_has_hole)
        recycle_buffer(reader, reader->start);
    else if (LP_RESERVE(set_aside->slots, set_aside->capacity, set_aside->count + 1))
        set_aside->slots[set_aside->count++] = reader->start;
    reader->source->drain->words_read += reader->end - reader->start;
    reader->buffer_has_hole = false;
    reader->generation = (uint32_t)(link >> 32) % LP_GENERATIONS;
    enter_buffer(reader, (uint32_t)link);
    lp_reader_hold_generations(reader);
    return true;
}

/* Pairs with the release in the client's install_buffer. */
static uint64_t buffer_link(const lp_reader *reader) {
    return LP_ACQUIRE(reader_words(reader) + reader->end + 1);
}

static bool is_out_of_patience(lp_reader *reader) {
    if (reader->has_ended || reader->source->is_closing)
        return true;
    if ((uint32_t)LP_PEEK(&reader->thread->hot.cursor) == reader->at)
        return false;
    int64_t now = lp_os_monotonic_ns();
    if (!reader->stuck_since_ns)
        reader->stuck_since_ns = now;
    return now - reader->stuck_since_ns > LP_HOLE_PATIENCE_NS;
}

/* The hole may also be the link itself; then the buffer that the thread is in now is all that can
 * be found again. */
static bool pass_over_hole(lp_reader *reader, uint64_t header) {
    if (!is_out_of_patience(reader))
        return false;
    const uint64_t *words = reader_words(reader);
    uint32_t next = reader->at + LP_MAX(lp_header_words(header), 1u);
    if (lp_header_type(header) == LP_ENTRY_BUFFER_END)
        next = reader->end + 1;
    while (next <= reader->end && !LP_ACQUIRE(words + next))
        next++;
    /* Pairs with the swap in install_buffer, and keeps the two loads below behind it. */
    uint64_t cursor = LP_ACQUIRE(&reader->thread->hot.cursor);
    uint64_t link = buffer_link(reader);
    /* What was found behind it proves nothing if the word itself has been written meanwhile. */
    if (LP_ACQUIRE(words + reader->at) != header ||
        (link && lp_header_type(header) == LP_ENTRY_BUFFER_END))
        return link != 0 && may_be_next_buffer(reader, link);
    if (!link)
        link =
            (uint64_t)lp_cursor_generation(cursor) << 32 | lp_buffer_start(lp_cursor_end(cursor));
    if (next > reader->end && !may_be_next_buffer(reader, link))
        return false;
    reader->buffer_has_hole = true;
    reader->at = next;
    if (next > reader->end)
        move_to_buffer(reader, link);
    uint64_t now = reader->source->horizon;
    lp_loss loss = {0, 1, now, now};
    lp_reader_describe(reader);
    if (reader->own_track)
        lp_source_report_loss(reader->source, reader->own_track->id, &loss);
    return true;
}

static bool is_inline_entry(uint64_t word) {
    return lp_header_type(word) == 0 || word & LP_TOKEN_RECORDED;
}

/* Where the tight loop stops at the latest: it tests nothing else about room. It may take one more
 * entry, if that is an end. */
static size_t plain_entries_at_most(const lp_reader *reader) {
    const lp_track *track = reader->track;
    size_t begins = (track->room - LP_MIN(track->room, track->count + track->depth)) / 2;
    return LP_MIN((size_t)LP_MAX(reader->end - reader->at, 1) - 1, begins);
}

/* Stops at anything but a plain begin of a known site, or the plain end of the innermost zone, and
 * returns how many steps it has made. The drain spends more time here than anywhere. Out of line,
 * and with the times left to a loop of their own, there are just enough registers. */
static LP_OUT_OF_LINE size_t take_plain_steps(const lp_reader *reader, uint64_t last_word) {
    const uint32_t to_next_slot = 1u << LP_GENERATION_BITS,
                   of_an_end = LP_TOKEN_RECORDED | LAPSE_DETAIL_SLOT_MASK;
    lp_track *track = reader->track;
    const lapse_id *const ids = reader->source->ids;
    const size_t id_count = reader->source->id_capacity, most = plain_entries_at_most(reader);
    const uint64_t *const words = reader_words(reader) + reader->at;
    const uint64_t first_position = track->written + track->count;
    uint32_t *const steps = track->steps + track->count;
    uint32_t own_end = LP_TOKEN_RECORDED | slot_at(reader, reader->at);
    lp_stack_entry *const bottom = track->stack, *const ceiling = bottom + track->stack_capacity;
    lp_stack_entry *above = bottom + track->depth;
    size_t taken = 0;
    for (; taken < most; taken++, own_end -= to_next_slot) {
        uint64_t word = LP_ACQUIRE(words + taken); /* pairs with LAPSE_DETAIL_COMMIT */
        uint32_t tag = (uint32_t)word, site;
        if (LP_RARELY(word > last_word))
            break;
        if (tag & LP_TOKEN_RECORDED) {
            if (LP_RARELY(above == bottom || above[-1].slot != (tag & LAPSE_DETAIL_SLOT_MASK) ||
                          above[-1].marks))
                break;
            above--;
            steps[taken] = LP_STEP_END;
            continue;
        }
        if (LP_RARELY(tag >= id_count || !(site = ids[tag]) || above == ceiling))
            break;
        steps[taken] = site;
        word = LP_ACQUIRE(words + taken + 1);
        /* Most zones end at once, and need no place on the stack. */
        if (((uint32_t)word & of_an_end) == own_end && !LP_RARELY(word > last_word)) {
            steps[++taken] = LP_STEP_END;
            own_end -= to_next_slot;
            continue;
        }
        above->slot = own_end & LAPSE_DETAIL_SLOT_MASK;
        above->marks = 0;
        above->position = first_position + taken;
        above->site = site;
        above++;
    }
    track->depth = (size_t)(above - bottom);
    return taken;
}

static LP_OUT_OF_LINE void take_plain_times(const lp_reader *reader, size_t count) {
    lp_track *track = reader->track;
    lp_time_line line = reader->source->line;
    line.ticks -= reader->time_high << 32;
    const uint64_t *const words = reader_words(reader) + reader->at;
    int64_t *const times = track->times + track->count, time = track->time;
    LP_UNROLL
    for (size_t i = 0; i < count; i++)
        times[i] = time = LP_MAX(time, lp_ticks_to_ns(&line, words[i] >> 32));
    track->time = time;
}

static void take_plain_entries(lp_reader *reader, uint64_t last_ticks) {
    lp_track *track = reader->track;
    if (!track->stack || track->too_deep.count || last_ticks >> 32 < reader->time_high ||
        reader->source->jump.is_new)
        return;
    const uint64_t last_word =
        last_ticks >> 32 > reader->time_high ? UINT64_MAX : last_ticks << 32 | UINT32_MAX;
    const uint64_t first_position = track->written + track->count;
    size_t taken = take_plain_steps(reader, last_word);
    take_plain_times(reader, taken);
    reader->at += (uint32_t)taken;
    track->count += taken;
    /* Only the zones that are still open need to know when they began. */
    for (lp_stack_entry *above = track->stack + track->depth;
         above > track->stack && above[-1].position >= first_position; above--)
        above[-1].begin = track->times[above[-1].position - track->written];
}

static void unpack_inline(const lp_reader *reader, uint64_t word, lp_entry *entry) {
    entry->type = word & LP_TOKEN_RECORDED ? LP_ENTRY_END : LP_ENTRY_BEGIN;
    entry->argument = (uint32_t)word;
    entry->ticks = reader->time_high << 32 | word >> 32;
}

/* Returns the entry's length in words, or 0 if it makes no sense. Its text is then only the last
 * part, with the size of the whole. */
static uint32_t unpack_entry(const lp_reader *reader, uint64_t header, lp_entry *entry) {
    const uint64_t *next = reader_words(reader) + reader->at + 1;
    uint32_t type = lp_header_type(header), words = lp_header_words(header);
    memset(entry, 0, sizeof *entry);
    if (is_inline_entry(header)) {
        unpack_inline(reader, header, entry);
        return 1;
    }
    if (type == LP_ENTRY_THRESHOLD) {
        unpack_inline(reader, LP_PEEK(next), entry);
        entry->flags = LP_ZONE_IF_SLOWER;
        entry->fields[0] = header >> 32;
        return 2;
    }
    entry->field_count = (uint32_t)header >> 8 & 7;
    if (type > LP_ENTRY_FOREIGN_END || entry->field_count > LP_MAX_FIELDS ||
        words < 2 + entry->field_count || reader->at + words > reader->end)
        return 0;
    entry->type = (lp_entry_type)type;
    entry->flags = (uint32_t)header >> 16 & 0xff;
    entry->argument = (uint32_t)(header >> 32);
    entry->ticks = *next++;
    for (uint32_t i = 0; i < entry->field_count; i++)
        entry->fields[i] = *next++;
    if (header & LP_ENTRY_HAS_TEXT) {
        entry->text.size = (size_t)*next++;
        entry->text.bytes = (const char *)next;
        if (words != 3 + entry->field_count + (lp_last_part_size(entry->text.size) + 7) / 8)
            return 0;
    }
    return words;
}

/* An entry that read the clock just before a signal handler ran may be one step behind. */
static void follow_time_high(lp_reader *reader, uint64_t ticks) {
    if (ticks && ((ticks >> 32) + 1 != reader->time_high ||
                  reader->source->horizon >> 32 < reader->time_high))
        reader->time_high = ticks >> 32;
}

/* Takes the parts that went ahead off their stack. They stay readable until the next one comes. */
static void join_text(lp_reader *reader, lapse_text *text) {
    size_t last = lp_last_part_size(text->size), ahead = text->size - last;
    lp_buffer *parts = &reader->text;
    if (!ahead)
        return;
    lp_put_bytes(parts, text->bytes, last);
    if (parts->failed || parts->size < text->size) {
        lp_buffer_clear(parts);
        text->size = last;
        return;
    }
    parts->size -= text->size;
    text->bytes = (const char *)parts->bytes + parts->size;
}

static void take_unpacked(lp_reader *reader, lp_entry *entry, uint32_t slot) {
    if (entry->type == LP_ENTRY_TEXT_PART) {
        /* More than nested signal handlers could stack up: parts whose entries were dropped. */
        if (reader->text.size > 16 * (size_t)LAPSE_MAX_TEXT)
            lp_buffer_clear(&reader->text);
        lp_put_bytes(&reader->text, entry->text.bytes, lp_last_part_size(entry->text.size));
        return;
    }
    join_text(reader, &entry->text);
    if (!reader->track)
        lp_reader_describe(reader);
    if (reader->track)
        lp_take_entry(reader, entry, slot);
}

/* Any other end waits its turn: it may be of a zone on another track with the same owner, or come
 * after another thread has ended the zone inside it. */
static bool ends_innermost(const lp_reader *reader, lapse_token token) {
    const lp_track *track = reader->track;
    return track && track->depth &&
           track->stack[track->depth - 1].slot == (token & LAPSE_DETAIL_SLOT_MASK);
}

bool lp_reader_run(lp_reader *reader, uint64_t limit, uint64_t shared_limit) {
    const uint64_t horizon = reader->source->horizon;
    for (;; reader->stuck_since_ns = 0) {
        uint32_t before = reader->at;
        if (reader->track && is_inline_entry(LP_PEEK(reader_words(reader) + before)))
            take_plain_entries(reader, limit >> 1);
        if (reader->at != before)
            reader->stuck_since_ns = 0;
        /* Pairs with the releases in the client's buffers.c. */
        uint64_t header = LP_ACQUIRE(reader_words(reader) + reader->at);
        uint32_t type = lp_header_type(header), words = lp_header_words(header);
        if (type == LP_ENTRY_BUFFER_END && move_to_buffer(reader, buffer_link(reader)))
            continue;
        if (type == LP_ENTRY_PADDING && words && reader->at + words <= reader->end) {
            reader->at += words;
            continue;
        }
        lp_entry entry;
        bool is_whole = header && (type < LP_ENTRY_PADDING || type > LP_ENTRY_PENDING);
        words = is_whole ? unpack_entry(reader, header, &entry) : 0;
        if (!words || reader->at + words > reader->end) {
            if (pass_over_hole(reader, header))
                continue;
            return false;
        }
        uint64_t stamped = entry.ticks;
        entry.ticks = lp_ticks_since_jump(reader->source, stamped);
        if (entry.ticks > horizon + LP_ABSURD_TICKS)
            entry.ticks = horizon;
        bool is_shared = entry.type >= LP_ENTRY_FIRST_SHARED ||
                         (entry.type == LP_ENTRY_END && !ends_innermost(reader, entry.argument));
        reader->next_key = lp_entry_key(entry.ticks, is_shared);
        if (reader->next_key > (is_shared ? shared_limit : limit))
            return entry.ticks <= horizon;
        follow_time_high(reader, stamped);
        take_unpacked(reader, &entry, slot_at(reader, reader->at + (type == LP_ENTRY_THRESHOLD)));
        reader->at += words;
    }
}

lapse_id lp_reader_recall(const lp_reader *reader, lapse_token token) {
    uint32_t slot = token & LAPSE_DETAIL_SLOT_MASK,
             index = reader->end - 1 - (slot >> LP_GENERATION_BITS);
    if (index < reader->start || index >= reader->at || slot_at(reader, index) != slot)
        return 0;
    uint64_t word = LP_PEEK(reader_words(reader) + index);
    lapse_id site =
        lp_header_type(word) == LP_ENTRY_BEGIN ? (lapse_id)(word >> 32) : (lapse_id)word;
    return lp_source_import(reader->source, site, LP_RECORD_SITE);
}
