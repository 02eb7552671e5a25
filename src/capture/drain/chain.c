#include "source.h"

/* These look at words that the thread may be writing without atomic operations. */
#define LP_LOOKS_AHEAD LP_UNCHECKED_FOR_RACES

static lp_place place_at_start(const lp_reader *reader, uint32_t start) {
    uint64_t link = LP_PEEK(lp_buffer_link(reader->source->pool, start));
    lp_place place = {start, lp_buffer_end(start), start, lp_link_generation(link),
                      reader->place.time_high};
    return place;
}

void lp_chain_start(lp_reader *reader) {
    reader->place = place_at_start(reader, lp_own_buffer_start(reader->slot, 0));
}

static void recycle_buffer(lp_reader *reader, uint32_t start) {
    lp_pool *pool = reader->source->pool;
    memset(lp_reader_words(reader) + start, 0,
           (lp_buffer_end(start) + 1 - start) * sizeof(uint64_t));
    if (lp_is_chunk(start))
        lp_pool_return_chunk(pool, start);
    else /* pairs with the acquire in the client's take_own_buffer */
        LP_RELEASE(lp_buffer_link(pool, start), 0);
    LP_ADD(&pool->buffers_freed, 1);
    reader->unreported_buffers++;
}

static void report_free_buffers(lp_reader *reader) {
    lp_source *source = reader->source;
    source->unannounced_buffers += reader->unreported_buffers;
    reader->unreported_buffers = 0;
    /* Every waiter wakes, so with many of them that must wait until each can have a buffer. */
    if (source->unannounced_buffers >= LP_LOAD(&source->pool->buffer_waiters))
        lp_source_announce_buffers(source);
}

void lp_chain_report(lp_reader *reader) {
    report_free_buffers(reader);
    lp_source_count_words(reader->source, reader->unreported_words);
    reader->unreported_words = 0;
    lp_drain_show_progress(reader->source->drain);
}

/* 0 if there is none yet, or the link is garbage. Pairs with the swap in install_buffer. */
static uint32_t buffer_after(const lp_reader *reader, uint32_t before) {
    uint32_t start = (uint32_t)LP_ACQUIRE(lp_buffer_link(reader->source->pool, before));
    bool is_buffer = lp_is_chunk(start) &&
                     start < lp_pool_size(reader->source->chunk_count) / sizeof(uint64_t) &&
                     (start - LP_CHUNKS_AT / sizeof(uint64_t)) % LP_CHUNK_WORDS == 0;
    for (uint32_t which = 0; which < LP_OWN_BUFFERS; which++)
        is_buffer |= start == lp_own_buffer_start(reader->slot, which);
    return is_buffer && start != before ? start : 0;
}

/* Every write before this index had been begun when it was called. Looking past an unwritten word
 * takes the cache lines from under the thread's writes, so that is left to some rounds. */
LP_LOOKS_AHEAD static uint32_t begun_up_to(const lp_reader *reader, const lp_place *place) {
    const uint64_t *words = lp_reader_words(reader);
    uint32_t to = place->end + 1;
    if (place->at >= to || buffer_after(reader, place->start))
        return to;
    if (!LP_PEEK(words + place->at) && !reader->source->looks_closely && !reader->has_ended &&
        !reader->has_late_entry)
        return place->at;
    while (to > place->at && !LP_ACQUIRE(words + to - 1)) /* pairs with the client's releases */
        to--;
    return to;
}

/* The first in the range, or `to`. A write may begin in the words that were just passed, and its
 * field be taken for an entry; so it takes two looks that agree. */
LP_LOOKS_AHEAD static uint32_t find_finished_entry(const lp_reader *reader, uint32_t from,
                                                   uint32_t to) {
    const uint64_t *words = lp_reader_words(reader);
    for (uint32_t found = to;;) {
        uint32_t at = from, unfinished;
        /* Pairs with the barrier in lp_fill_entry. */
        while (at < found && (unfinished = lp_unfinished_words(words + at, LP_ACQUIRE(words + at))))
            at += unfinished;
        if (at == found || at >= to)
            return LP_MIN(at, to);
        found = at < found ? at : to;
    }
}

void lp_reader_count_lost_entry(lp_reader *reader) {
    lp_loss loss = {0, 1, reader->source->horizon, reader->source->horizon};
    lp_reader_describe(reader);
    if (reader->own_track)
        lp_source_report_loss(reader->source, reader->own_track->id, &loss);
}

static bool has_hole(const lp_reader *reader, uint32_t start) {
    for (size_t i = 0; i < reader->hole_count; i++)
        if (reader->holes[i].place.start == start)
            return true;
    return false;
}

static void forget_hole(lp_reader *reader, lp_hole *hole) {
    const uint32_t start = hole->place.start;
    reader->hole_count--;
    memmove(hole, hole + 1, (size_t)(reader->holes + reader->hole_count - hole) * sizeof *hole);
    reader->has_late_entry &= reader->hole_count > 0;
    if (start == reader->place.start || has_hole(reader, start))
        return;
    if (lp_is_chunk(start))
        reader->source->chunks_with_holes--;
    else
        LP_POKE(&reader->thread->lacks_a_buffer, 0);
    /* The thread of a source that is closing may go on. */
    if (reader->has_ended || !reader->source->is_closing)
        recycle_buffer(reader, start);
    report_free_buffers(reader);
}

/* A write that has left no tag is as if the jump had come just before the call. */
static void give_up_on_hole(lp_reader *reader, lp_hole *hole) {
    uint32_t at = hole->from;
    while (at < hole->to && !(uint32_t)LP_PEEK(lp_reader_words(reader) + at))
        at++;
    if (at < hole->to)
        lp_reader_count_lost_entry(reader);
    forget_hole(reader, hole);
}

void lp_chain_close(lp_reader *reader) {
    const lp_place *place = &reader->place;
    while (reader->hole_count)
        give_up_on_hole(reader, reader->holes);
    if (reader->has_ended)
        recycle_buffer(reader, place->start);
    report_free_buffers(reader);
    lp_free(reader->holes);
}

/* The thread is left two of its own buffers, and holes take a quarter of the chunks at most, beside
 * one for each thread. */
static void keep_buffer_with_holes(lp_reader *reader, uint32_t start) {
    lp_source *source = reader->source;
    source->chunks_with_holes += lp_is_chunk(start);
    for (size_t i = 0; i < reader->hole_count;) {
        uint32_t other = reader->holes[i].place.start;
        if (other != start && lp_is_chunk(other) == lp_is_chunk(start) &&
            (!lp_is_chunk(start) || source->chunks_with_holes > source->chunk_count / 4))
            give_up_on_hole(reader, &reader->holes[i]);
        else
            i++;
    }
    if (!lp_is_chunk(start))
        LP_POKE(&reader->thread->lacks_a_buffer, 1);
}

bool lp_chain_is_behind(const lp_reader *reader) {
    return buffer_after(reader, reader->place.start) != 0;
}

bool lp_chain_next_buffer(lp_reader *reader) {
    const lp_place old = reader->place;
    uint32_t start = buffer_after(reader, old.start);
    if (!start || has_hole(reader, start))
        return false;
    lp_place next = place_at_start(reader, start);
    /* Until then the thread may still need the link; see follow_link in the client. */
    if (!reader->has_ended && !LP_PEEK(lp_reader_words(reader) + start) &&
        begun_up_to(reader, &next) == start)
        return false;
    reader->place = next;
    reader->checked_to = 0;
    lp_reader_hold_generations(reader);
    if (has_hole(reader, old.start))
        keep_buffer_with_holes(reader, old.start);
    else
        recycle_buffer(reader, old.start);
    reader->unreported_words += old.end - old.start;
    return true;
}

bool lp_chain_pass_over_hole(lp_reader *reader) {
    lp_place *place = &reader->place;
    const bool is_closed = buffer_after(reader, place->start) != 0;
    const uint32_t begun = is_closed ? place->end + 1 : begun_up_to(reader, place);
    const uint32_t to = find_finished_entry(reader, place->at, begun);
    if (to == place->at)
        return to < begun;
    if (to == begun && !is_closed)
        return false;
    if (reader->hole_count == LP_MAX_HOLES)
        give_up_on_hole(reader, reader->holes);
    if (!reader->holes && !(reader->holes = (lp_hole *)lp_malloc(LP_MAX_HOLES * sizeof(lp_hole))))
        return false;
    lp_hole hole = {*place,
                    place->at,
                    to,
                    to - place->at,
                    reader->track ? reader->track->id : 0,
                    reader->track ? reader->track->depth : 0};
    reader->holes[reader->hole_count++] = hole;
    reader->checked_to = 0;
    place->at = to;
    return true;
}

static bool is_back_at(const lp_reader *reader, const lp_hole *hole) {
    const lp_track *track = reader->track;
    return !track || ((track->id == hole->track || !hole->track) && track->depth <= hole->depth);
}

/* Handlers nest, so the latest hole is filled first. One that leaves a zone open or a fiber entered
 * has its hole's entry taken once there is nothing else. */
lp_hole *lp_chain_late_entry(lp_reader *reader) {
    const bool is_past_check = reader->place.at >= reader->checked_to;
    if (!is_past_check && !reader->has_late_entry)
        return NULL;
    if (is_past_check)
        reader->checked_to = begun_up_to(reader, &reader->place);
    const bool is_last_chance = reader->has_late_entry && reader->place.at >= reader->checked_to &&
                                !buffer_after(reader, reader->place.start);
    reader->has_late_entry = false;
    for (lp_hole *hole = reader->holes + reader->hole_count; hole-- > reader->holes;) {
        hole->place.at = find_finished_entry(reader, hole->from, hole->to);
        if (hole->place.at == hole->to)
            continue;
        reader->has_late_entry = true;
        if (is_last_chance || is_back_at(reader, hole))
            return hole;
    }
    return NULL;
}

void lp_chain_close_up_hole(lp_reader *reader, lp_hole *hole, uint32_t words) {
    memset(lp_reader_words(reader) + hole->place.at, 0, words * sizeof(uint64_t));
    hole->words_left -= LP_MIN(words, hole->words_left);
    if (!hole->words_left)
        forget_hole(reader, hole);
}
