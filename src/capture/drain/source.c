/* One process, from the drain's side: its rounds, and its beginning and end in the trace.
 *
 * A round takes each thread's entries up to the horizon, one thread after the other. Only entries
 * that touch a shared track (a fiber, the lanes of spans) must be taken in order of time, so a
 * thread that comes to one waits its turn in a heap. After a zone was ended on the wrong thread,
 * every entry of the round waits its turn, so that the zone is closed in its proper place. */
#include "source.h"
#include "../../base/heap.h"
#include "../listen/listener.h"
#include "../outputs/flight.h"
#include "../sampling/sampler.h"
#include "queues.h"

#define LP_CLOSE_LOOK_PERIOD_NS (30 * LP_MILLISECOND)
/* A step that reads more takes about ten milliseconds, or longer. */
#define LP_MOST_WORDS_IN_STRIDE (1 << 20)

void lp_source_report_loss(lp_source *source, lapse_id track, const lp_loss *loss) {
    int64_t to = LP_MAX(lp_source_time(source, loss->to), source->start_ns);
    int64_t from = LP_MAX(lp_source_time(source, loss->from), source->start_ns);
    lapse_event gap = lp_plain_event(LAPSE_EVENT_GAP, track, to);
    gap.duration = LP_MAX(to - from, 0);
    gap.number = loss->zones;
    gap.size = loss->events;
    lp_encoder_event(source->drain->encoder, &gap);
}

static lp_source *add_source(lp_drain *drain, lp_pool *pool, uint32_t chunk_count,
                             bool is_placeholder) {
    lp_source *source = (lp_source *)lp_calloc(1, sizeof *source);
    if (!source)
        return NULL;
    source->drain = drain;
    source->pool = pool;
    source->chunk_count = chunk_count;
    lp_source_start_clock(source);
    drain->now = LP_MAX(drain->now, source->now);
    lp_source **last = &drain->sources;
    while (*last && !(*last)->is_placeholder)
        last = &(*last)->next;
    source->next = *last;
    *last = source;
    source->is_placeholder = is_placeholder;
    source->is_first = !is_placeholder && !drain->has_had_source;
    drain->has_had_source |= !is_placeholder;
    if (pool->settings.flight_bytes &&
        lp_flight_start(drain, pool->settings.flight_bytes, source->start_ns))
        lp_os_say("there is no memory for the flight recorder");
    lp_listener_follow_settings(source);
    lp_sampler_note_new_source(source);
    return source;
}

lp_source *lp_drain_add_source(lp_drain *drain, lp_pool *pool, uint32_t chunk_count) {
    return add_source(drain, pool, chunk_count, false);
}

lp_source *lp_drain_add_placeholder(lp_drain *drain, lp_pool *pool) {
    return add_source(drain, pool, 0, true);
}

/* False if memory runs out. */
static bool adopt_thread(lp_source *source, uint32_t slot) {
    size_t count = source->reader_count, before = source->reader_capacity;
    if (!LP_RESERVE(source->queue, source->queue_capacity, count + 1) ||
        !LP_RESERVE(source->readers, source->reader_capacity, count + 1))
        return false;
    while (before < source->reader_capacity)
        source->readers[before++] = NULL;
    source->readers[count] = lp_reader_create(source, slot);
    if (!source->readers[count])
        return false;
    source->reader_count++;
    source->slots_with_readers[slot / 64] |= (uint64_t)1 << slot % 64;
    return true;
}

/* The loads pair with the exchange and the add in lp_thread_first_use, which come after the slot is
 * set up. */
static void adopt_threads(lp_source *source) {
    uint32_t first_uses = LP_LOAD(&source->pool->first_uses);
    if (first_uses == source->first_uses)
        return;
    uint32_t slots = LP_MIN(LP_LOAD(&source->pool->slots_touched), (uint32_t)LP_MAX_THREADS);
    for (uint32_t slot = 0; slot < slots; slot++)
        if (!(source->slots_with_readers[slot / 64] >> slot % 64 & 1) &&
            LP_LOAD(&lp_pool_thread(source->pool, slot)->is_used) && !adopt_thread(source, slot))
            return;
    source->first_uses = first_uses;
}

static bool reader_is_earlier(const void *a, const void *b) {
    return (*(lp_reader *const *)a)->next_key < (*(lp_reader *const *)b)->next_key;
}

static void enqueue_reader(lp_source *source, lp_reader *reader) {
    lp_heap_push((void *)source->queue, source->queue_count++, (const void *)&reader, sizeof reader,
                 reader_is_earlier);
}

static lp_reader *dequeue_reader(lp_source *source) {
    lp_reader *first = source->queue[0], *last = source->queue[--source->queue_count];
    lp_heap_replace_first((void *)source->queue, source->queue_count, (const void *)&last,
                          sizeof last, reader_is_earlier);
    return first;
}

static void run_readers(lp_source *source) {
    const uint64_t horizon = lp_entry_key(source->horizon, true);
    const bool in_step = LP_LOAD(&source->pool->foreign_ends) != source->foreign_ends;
    if (!in_step)
        lp_source_share_out(source);
    for (size_t i = 0; i < source->reader_count; i++)
        if (lp_reader_run(source->readers[i], in_step ? 0 : horizon, 0))
            enqueue_reader(source, source->readers[i]);
    while (source->queue_count) {
        lp_reader *reader = dequeue_reader(source);
        uint64_t turn_ends = source->queue_count ? source->queue[0]->next_key : horizon;
        if (lp_reader_run(reader, in_step ? turn_ends : horizon, turn_ends))
            enqueue_reader(source, reader);
    }
}

static void close_readers(lp_source *source) {
    for (size_t i = 0; i < source->reader_count; i++) {
        lp_reader *reader = source->readers[i];
        if (!reader->has_ended && !source->is_closing)
            continue;
        if (reader->has_ended && reader->own_track)
            lp_sampler_note_ended_thread(reader);
        source->slots_with_readers[reader->slot / 64] &= ~((uint64_t)1 << reader->slot % 64);
        lp_reader_close(reader);
        source->readers[i] = NULL;
    }
    size_t count = source->reader_count;
    source->reader_count = 0;
    for (size_t i = 0; i < count; i++) {
        lp_reader *reader = source->readers[i];
        source->readers[i] = NULL;
        if (reader)
            source->readers[source->reader_count++] = reader;
    }
}

void lp_source_count_words(lp_source *source, uint32_t words) {
    lp_drain *drain = source->drain;
    const uint64_t pool_words = (uint64_t)source->chunk_count * LP_CHUNK_WORDS;
    drain->words_read += words;
    source->words_read += words;
    if (source->words_read > pool_words / 2)
        drain->backlog = LP_BACKLOG_CRITICAL;
    else if (source->words_read > pool_words / 8 || drain->words_read > LP_MOST_WORDS_IN_STRIDE)
        drain->backlog = LP_MAX(drain->backlog, LP_BACKLOG_GROWING);
}

void lp_source_announce_buffers(lp_source *source) {
    uint32_t *waiters = &source->pool->buffer_waiters;
    if (source->unannounced_buffers && LP_LOAD(waiters) && LP_EXCHANGE(waiters, 0)) {
        lp_os_wake(&source->pool->buffers_freed);
        source->drain->backlog = LP_BACKLOG_CRITICAL;
    }
    source->unannounced_buffers = 0;
}

/* Whoever rings or asks is waiting for all that it has written. */
static void decide_to_look_closely(lp_source *source) {
    uint32_t wake_ups = LP_LOAD(&source->pool->wake_ups);
    int64_t now = lp_os_monotonic_ns();
    source->looks_closely = source->is_closing || wake_ups != source->wake_ups_at_close_look ||
                            lp_source_has_request(source) ||
                            now - source->close_look_ns >= LP_CLOSE_LOOK_PERIOD_NS;
    if (source->looks_closely) {
        source->wake_ups_at_close_look = wake_ups;
        source->close_look_ns = now;
    }
}

/* What is read before the clock (ends of threads, suspensions, signals) lies wholly before the
 * horizon, and what is read after it (new threads, foreign ends) includes all that does. */
void lp_source_round(lp_source *source) {
    lp_pool *pool = source->pool;
    for (size_t i = 0; i < source->reader_count; i++)
        source->readers[i]->has_ended =
            LP_LOAD(&source->readers[i]->thread->state) == LP_SLOT_ENDED;
    uint32_t suspend_changes = (uint32_t)(LP_LOAD(&pool->gate) >> 32);
    source->snapshots_asked = LP_LOAD(&pool->snapshots_asked);
    decide_to_look_closely(source);
    lp_source_read_clock(source);
    adopt_threads(source);
    if (source->is_first ||
        (lp_sampler_shows_all(source->drain->sampler) && !source->is_placeholder))
        lp_source_process(source);
    source->words_read = 0;
    run_readers(source);
    if (source->process || source->is_placeholder)
        lp_source_follow_suspensions(source, suspend_changes);
    close_readers(source);
    lp_source_announce_buffers(source);
    lp_source_keep_schedule(source);
    LP_ADD(&pool->heartbeat, 1);
}

void lp_source_catch_up(lp_source *source) {
    lp_loss loss;
    for (size_t i = 0; i < source->reader_count; i++) {
        lp_reader *reader = source->readers[i];
        if (!reader->own_track)
            continue;
        lp_reader_describe(reader);
        if (lp_take_loss(&reader->thread->loss, &loss))
            lp_source_report_loss(source, reader->own_track->id, &loss);
    }
    if (lp_take_loss(&source->pool->slotless_loss, &loss)) {
        lp_source_report_loss(source, lp_source_process(source), &loss);
        lp_encoder_warn(source->drain->encoder, "too_many_threads",
                        "more than 16384 threads were alive at once; what the others recorded was "
                        "counted as lost",
                        1);
    }
    lp_queues_catch_up(source);
    if (source->process)
        lp_source_update_catalog(source);
}

static void end_process(lp_source *source) {
    const int fatal_signal = source->fatal_signal;
    lp_encoder *encoder = source->drain->encoder;
    const lp_settings *settings = &source->pool->settings;
    if (fatal_signal && fatal_signal != source->crash_signal) {
        lapse_event crash =
            lp_plain_event(LAPSE_EVENT_CRASH, lp_source_process(source), source->now);
        crash.number = (uint64_t)fatal_signal;
        lp_encoder_event(encoder, &crash);
        source->has_new_crash = true;
    }
    if (source->is_first && settings->has_frame_window && settings->first_frame &&
        !LP_PEEK(&source->pool->frame_window_opened))
        lp_encoder_warn(encoder, "frames_not_reached",
                        "the program ended before the first frame that was to be recorded, or has "
                        "no frame set of that name",
                        1);
    lapse_event ended = lp_plain_event(LAPSE_EVENT_EXIT, source->process, source->now);
    if (source->process)
        lp_encoder_event(encoder, &ended);
}

void lp_drain_remove_source(lp_source *source, int fatal_signal) {
    lp_drain *drain = source->drain;
    lp_pool *pool = source->pool;
    LP_SET_BITS(&pool->gate, LP_GATE_NO_OUTPUT);
    source->is_closing = true;
    source->fatal_signal = fatal_signal;
    lp_source_round(source);
    lp_sampler_forget_source(source);
    lp_close_lanes(&source->span_lanes, source->now);
    lp_queues_close(source);
    for (size_t id = 0; id < source->id_capacity; id++)
        if (source->imports[id].kind == LP_RECORD_FIBER && source->imports[id].state.fiber.track)
            lp_track_close(source->imports[id].state.fiber.track, source->now);
    lp_source_catch_up(source);
    end_process(source);
    lp_encoder_flush(drain->encoder);
    lp_flight_settle(source);
    uint64_t records;
    lp_close_source_file(&source->started_file, &records);
    lp_close_source_file(&source->whole_file, &records);
    if (lp_drain_source_count(drain) == 1)
        lp_listener_finish(source);
    lp_source **place = &drain->sources;
    while (*place != source)
        place = &(*place)->next;
    *place = source->next;
    LP_EXCHANGE(&pool->drain_has_left, 1);
    lp_os_wake(&pool->request.answered);
    lp_free(source->ids);
    lp_free(source->imports);
    lp_free(source->recent_stacks);
    lp_free(source->readers);
    lp_free(source->queue);
    lp_free(source);
}
