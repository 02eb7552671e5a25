/* Taking one thread's entries out of its chain of buffers.
 *
 * Plain begins and ends, which are nearly everything, go to plain_steps.c; any other entry
 * is unpacked and goes to entries.c. The reader stops at the first word that is not yet written,
 * unless that is a hole; chain.c deals with those. */
#include "plain_steps.h"

/* Further ahead than any skew between cores: the counter has jumped, or the entry is garbage. */
#define LP_ABSURD_TICKS ((uint64_t)1 << 34)

/* So many plain entries in a row suggest that many more follow. */
#define LP_PLAIN_RUN 32

static uint32_t slot_at(const lp_place *place, uint32_t index) {
    return lp_cursor_slot(lp_cursor_at(index, place->end, place->generation));
}

lp_reader *lp_reader_create(lp_source *source, uint32_t slot) {
    lp_reader *reader = (lp_reader *)lp_calloc(1, sizeof *reader);
    if (!reader)
        return NULL;
    reader->source = source;
    reader->slot = slot;
    reader->thread = lp_pool_thread(source->pool, slot);
    lp_chain_start(reader);
    return reader;
}

void lp_reader_close(lp_reader *reader) {
    lp_chain_close(reader);
    lp_reader_settle_fault(reader);
    lp_loss loss;
    bool has_lost = lp_take_loss(&reader->thread->loss, &loss);
    if (reader->own_track || has_lost)
        lp_reader_describe(reader);
    if (reader->own_track && has_lost)
        lp_source_report_loss(reader->source, reader->own_track->id, &loss);
    if (reader->own_track)
        lp_track_close(reader->own_track, reader->source->now);
    if (reader->has_ended) {
        LP_POKE(&reader->thread->is_used, 0);
        LP_EXCHANGE(&reader->thread->state, LP_SLOT_FREE);
    }
    lp_buffer_free(&reader->text);
    lp_buffer_free(&reader->image);
    lp_free(reader);
}

static bool is_inline_entry(uint64_t word) {
    return lp_header_type(word) == 0 || word & LP_TOKEN_RECORDED;
}

/* Takes up to `most` words, which stand for those at the reader's place. lp_take_plain_steps tests
 * nothing else about room, and may take one more if that is an end. */
static size_t take_plain_words(lp_reader *reader, const uint64_t *words, size_t most,
                               uint64_t last_ticks) {
    lp_track *track = reader->track;
    const lp_place *place = &reader->place;
    const lp_source *source = reader->source;
    if (!track->stack || track->too_deep.count || last_ticks >> 32 < place->time_high ||
        source->jump.is_new)
        return 0;
    size_t begins = (track->room - LP_MIN(track->room, track->count + track->depth)) / 2;
    lp_word_run run = {words,
                       LP_MIN(most, begins),
                       slot_at(place, place->at),
                       last_ticks >> 32 > place->time_high ? UINT32_MAX : (uint32_t)last_ticks,
                       source->line,
                       source->ids,
                       source->id_capacity};
    run.line.ticks -= place->time_high << 32;
    return lp_take_plain_steps(track, &run);
}

static void take_plain_entries(lp_reader *reader, size_t most, uint64_t last_ticks) {
    lp_place *place = &reader->place;
    uint32_t end = reader->hole_count ? LP_MIN(reader->checked_to, place->end) : place->end;
    most = LP_MIN(most, (size_t)LP_MAX(end - place->at, 1) - 1);
    place->at +=
        (uint32_t)take_plain_words(reader, lp_reader_words(reader) + place->at, most, last_ticks);
}

static void unpack_inline(const lp_place *place, uint64_t word, lp_entry *entry) {
    entry->type = word & LP_TOKEN_RECORDED ? LP_ENTRY_END : LP_ENTRY_BEGIN;
    entry->argument = (uint32_t)word;
    entry->ticks = place->time_high << 32 | word >> 32;
}

/* Returns the entry's length in words, or 0 if it makes no sense. Its text is then only the last
 * part, with the size of the whole. */
static uint32_t unpack_entry(const lp_reader *reader, const lp_place *place, uint64_t header,
                             lp_entry *entry) {
    const uint64_t *next = lp_reader_words(reader) + place->at + 1;
    uint32_t type = lp_header_type(header), words = lp_header_words(header);
    memset(entry, 0, sizeof *entry);
    if (is_inline_entry(header)) {
        unpack_inline(place, header, entry);
        return 1;
    }
    if (type == LP_ENTRY_THRESHOLD) {
        unpack_inline(place, LP_PEEK(next), entry);
        entry->flags = LP_ZONE_IF_SLOWER;
        entry->fields[0] = header >> 32;
        return 2;
    }
    entry->field_count = (uint32_t)header >> 8 & 7;
    if (type > LP_ENTRY_FOREIGN_END || entry->field_count > LP_MAX_FIELDS ||
        words < 2 + entry->field_count || place->at + words > place->end)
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

/* An entry that read the clock just before a signal handler ran may be behind: by one step, or by
 * any number if it comes late. */
static void follow_time_high(lp_reader *reader, uint64_t ticks, bool is_late) {
    lp_place *place = &reader->place;
    uint64_t high = ticks >> 32;
    bool is_behind = is_late ? high < place->time_high : high + 1 == place->time_high;
    if (ticks && (!is_behind || reader->source->horizon >> 32 < place->time_high))
        place->time_high = high;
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
    return track && track->depth && track->stack[track->depth - 1].slot == (token & LP_TOKEN_SLOT);
}

/* Whether `place` holds an entry to take. `words` gets its length, or else how many to skip. */
static bool unpack_or_skip(lp_reader *reader, const lp_place *place, uint32_t end, uint64_t header,
                           lp_entry *entry, uint32_t *words) {
    const uint32_t type = lp_header_type(header), room = end - place->at;
    if (type == LP_ENTRY_BUFFER_END) {
        *words = room;
        return false;
    }
    *words = type == LP_ENTRY_PADDING ? 0 : unpack_entry(reader, place, header, entry);
    if (*words && *words <= room && place->at + *words <= place->end)
        return true;
    if (type != LP_ENTRY_PADDING)
        lp_reader_count_lost_entry(reader);
    *words = LP_MIN(is_inline_entry(header) ? 1 : LP_MAX(lp_header_words(header), 1u), room);
    return false;
}

static void move_past(lp_reader *reader, lp_hole *hole, uint32_t words) {
    if (hole)
        lp_chain_close_up_hole(reader, hole, words);
    else
        reader->place.at += words;
}

typedef enum lp_reader_stop {
    LP_READER_IS_DONE,
    LP_READER_AWAITS_TURN,
    LP_READER_IS_IN_PLAIN_RUN
} lp_reader_stop;

static lp_reader_stop run_reader(lp_reader *reader, uint64_t limit, uint64_t shared_limit,
                                 uint64_t plain_from) {
    const uint64_t horizon = reader->source->horizon, *const pool = lp_reader_words(reader);
    for (;;) {
        lp_hole *hole = LP_RARELY(reader->hole_count) ? lp_chain_late_entry(reader) : NULL;
        const lp_place *place = hole ? &hole->place : &reader->place;
        const uint32_t before = place->at;
        if (!reader->has_late_entry && reader->track && is_inline_entry(LP_PEEK(pool + before))) {
            const bool looks_for_run = lp_track_position(reader->track) >= plain_from;
            take_plain_entries(reader, looks_for_run ? LP_PLAIN_RUN : LP_CHUNK_WORDS, limit >> 1);
            if (looks_for_run && reader->place.at - before >= LP_PLAIN_RUN && !hole)
                return LP_READER_IS_IN_PLAIN_RUN;
        }
        if (LP_RARELY(reader->hole_count) && !hole && place->at >= reader->checked_to) {
            if (place->at == before && place->at <= place->end)
                return LP_READER_IS_DONE;
            if (place->at <= place->end)
                continue;
        }
        if (place->at > place->end) {
            if (!lp_chain_next_buffer(reader))
                return LP_READER_IS_DONE;
            lp_chain_report(reader);
            continue;
        }
        /* Pairs with the releases in the client's buffers.c. */
        uint64_t header = LP_ACQUIRE(pool + place->at);
        if (lp_unfinished_words(pool + place->at, header)) {
            if (!hole && lp_chain_pass_over_hole(reader))
                continue;
            return LP_READER_IS_DONE;
        }
        lp_entry entry;
        uint32_t words = 0, end = hole ? hole->to : place->end + 1;
        if (!unpack_or_skip(reader, place, end, header, &entry, &words)) {
            move_past(reader, hole, words);
            continue;
        }
        uint64_t stamped = entry.ticks;
        entry.ticks = lp_ticks_since_jump(reader->source, stamped);
        /* The clock may have gone on by any amount since the round began. */
        if (entry.ticks > horizon + LP_ABSURD_TICKS &&
            entry.ticks > lp_pool_ticks(reader->source->pool) + LP_ABSURD_TICKS)
            entry.ticks = horizon;
        bool is_shared = entry.type >= LP_ENTRY_FIRST_SHARED ||
                         (entry.type == LP_ENTRY_END && !ends_innermost(reader, entry.argument));
        reader->next_key = lp_entry_key(entry.ticks, is_shared);
        if (reader->next_key > (is_shared ? shared_limit : limit))
            return entry.ticks <= horizon ? LP_READER_AWAITS_TURN : LP_READER_IS_DONE;
        follow_time_high(reader, stamped, hole != NULL);
        bool has_threshold = lp_header_type(header) == LP_ENTRY_THRESHOLD;
        take_unpacked(reader, &entry, slot_at(place, place->at + has_threshold));
        move_past(reader, hole, words);
    }
}

bool lp_reader_run(lp_reader *reader, uint64_t limit, uint64_t shared_limit) {
    return run_reader(reader, limit, shared_limit, UINT64_MAX) == LP_READER_AWAITS_TURN;
}

bool lp_reader_run_to_plain(lp_reader *reader, uint64_t position) {
    return run_reader(reader, lp_entry_key(reader->source->horizon, true), 0, position) ==
           LP_READER_IS_IN_PLAIN_RUN;
}

/* A buffer's last entry is in no run, and its first has the long form. */
static bool take_lone_step(lp_reader *reader, const lp_entry *entry) {
    const uint64_t as_inline[] = {entry->ticks << 32 | entry->argument, 0};
    return entry->type == (entry->argument & LP_TOKEN_RECORDED ? LP_ENTRY_END : LP_ENTRY_BEGIN) &&
           !entry->flags && take_plain_words(reader, as_inline, 1, reader->source->horizon);
}

/* A plain one has no text or stack, and does not change how the entries after it are taken. */
static bool set_event_aside(lp_share *share, const lp_entry *entry) {
    const lp_track *track = share->reader->track;
    if (entry->fields[LP_EVENT_STACK_FIELD] || share->event_count == LP_EVENTS_PER_SHARE ||
        LAPSE_FAMILY_OF(lp_entry_event_type(entry)) == LAPSE_FAMILY_STATE)
        return false;
    lp_placed_event *placed = &share->events[share->event_count++];
    placed->entry = *entry;
    placed->time = LP_MAX(lp_ticks_to_ns(&track->source->line, entry->ticks), track->time);
    placed->zone_site = lp_track_open_site(track);
    return true;
}

/* Gives the words that it has taken. */
static uint32_t take_if_plain(lp_share *share, uint64_t header) {
    lp_reader *reader = share->reader;
    const lp_place *place = &reader->place;
    lp_entry entry;
    const uint32_t words = unpack_entry(reader, place, header, &entry);
    if (!words || place->at + words > place->end || entry.text.size ||
        entry.ticks >> 32 != place->time_high || entry.ticks > reader->source->horizon ||
        entry.ticks != lp_ticks_since_jump(reader->source, entry.ticks))
        return 0;
    const bool is_taken = entry.type == LP_ENTRY_EVENT ? set_event_aside(share, &entry)
                                                       : take_lone_step(reader, &entry);
    return is_taken ? words : 0;
}

void lp_reader_run_plainly(lp_share *share) {
    lp_reader *reader = share->reader;
    lp_place *place = &reader->place;
    while (place->at <= place->end || lp_chain_next_buffer(reader)) {
        take_plain_entries(reader, LP_CHUNK_WORDS, reader->source->horizon);
        const uint64_t *word = lp_reader_words(reader) + place->at;
        const uint64_t header = LP_ACQUIRE(word); /* as in run_reader */
        if (lp_unfinished_words(word, header))
            return;
        const uint32_t words = lp_header_type(header) == LP_ENTRY_BUFFER_END
                                   ? place->end + 1 - place->at
                                   : take_if_plain(share, header);
        if (!words)
            return;
        place->at += words;
    }
}

lapse_id lp_reader_recall(const lp_reader *reader, lapse_token token) {
    const lp_place *place = &reader->place;
    uint32_t slot = token & LP_TOKEN_SLOT, index = place->end - lp_slot_words_left(slot);
    if (index < place->start || index >= place->at || slot_at(place, index) != slot)
        return 0;
    uint64_t word = LP_PEEK(lp_reader_words(reader) + index);
    lapse_id site =
        lp_header_type(word) == LP_ENTRY_BEGIN ? (lapse_id)(word >> 32) : (lapse_id)word;
    return lp_source_import(reader->source, site, LP_RECORD_SITE);
}
