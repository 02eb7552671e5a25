#include "../../index/summary_writer.h"
#include "../listen/listener.h"
#include "../outputs/flight.h"
#include "../sampling/sampler.h"
#include "source.h"

/* With the 30 ms for which young zones are held back, nothing waits as long as 100 ms. */
#define LP_FLUSH_PERIOD_NS (40 * LP_MILLISECOND)
#define LP_PROGRESS_PERIOD_NS (2 * LP_MILLISECOND)
#define LP_LONGEST_NAP_NS (8 * LP_MILLISECOND)
/* A thread's last samples and switches may be drained after its end. */
#define LP_ENDED_THREAD_GRACE_NS (3 * LP_SECOND)
#define LP_LASTING_THREADS 64
/* While no data comes, time marks grow rarer: they are this part of the silence apart. */
#define LP_SILENCE_PER_MARK 100

/* After a step that read less than this, the drain sleeps: reading right behind a thread would take
 * the cache lines from under its writes. */
enum {
    LP_BUSY_WORDS = 1 << 17
};

void lp_drain_deliver(void *context, const lp_block *block) {
    lp_drain *drain = (lp_drain *)context;
    if (block->role == LP_BLOCK_DATA)
        drain->data_until = LP_MAX(drain->data_until, LP_MIN(block->last_time, drain->now));
    if (block->is_summed_apart || (drain->unsummed && block->decoded))
        drain->unsummed += block->zone_count + LP_SUMMARY_BLOCK_COST;
    if (drain->watcher && block->role == LP_BLOCK_METADATA)
        drain->watcher(drain->watcher_context, block);
    for (lp_output *output = drain->outputs; output; output = output->next)
        if (!output->has_failed)
            output->append(output, block);
}

lp_drain *lp_drain_create(void) {
    lp_drain *drain = (lp_drain *)lp_calloc(1, sizeof *drain);
    if (drain)
        drain->encoder = lp_encoder_create(lp_drain_deliver, drain);
    if (drain && drain->encoder)
        drain->sampler = lp_sampler_create(drain);
    if (drain && drain->sampler) {
        lp_encoder_let_threads_pass(drain->encoder, LP_LASTING_THREADS);
        lp_encoder_count_short_zones(drain->encoder, &drain->short_zones);
        return drain;
    }
    if (drain)
        lp_encoder_destroy(drain->encoder);
    lp_free(drain);
    return NULL;
}

void lp_drain_destroy(lp_drain *drain) {
    drain->outputs = NULL;
    lp_sampler_destroy(drain->sampler);
    lp_flight_destroy(drain->flight);
    lp_encoder_destroy(drain->encoder);
    lp_short_zones_free(&drain->short_zones);
    lp_free(drain->block_notes);
    lp_free(drain->shares);
    lp_free(drain);
}

size_t lp_drain_source_count(const lp_drain *drain) {
    size_t count = 0;
    for (const lp_source *source = drain->sources; source; source = source->next)
        count++;
    return count;
}

void lp_drain_finish(lp_drain *drain) {
    while (drain->sources)
        lp_drain_remove_source(drain->sources, 0);
}

bool lp_drain_has_output(const lp_drain *drain) {
    const lp_output *output = drain->outputs;
    while (output && output->has_failed)
        output = output->next;
    return output != NULL;
}

static void update_gates(lp_drain *drain) {
    bool has_output = lp_drain_has_output(drain);
    for (lp_source *source = drain->sources; source; source = source->next) {
        uint64_t *gate = &source->pool->gate;
        /* Every begin reads this word, so it is written only when it must change. */
        if (source->is_closing || has_output == !(LP_PEEK(gate) & LP_GATE_NO_OUTPUT))
            continue;
        if (has_output)
            LP_CLEAR_BITS(gate, LP_GATE_NO_OUTPUT);
        else
            LP_SET_BITS(gate, LP_GATE_NO_OUTPUT);
    }
}

static bool has_suspension(const lp_source *source) {
    for (size_t i = 0; i < source->reader_count; i++)
        if (source->readers[i]->suspended_at)
            return true;
    return source->suspended_at != 0;
}

/* Such a zone or suspension ends where the trace does, so the trace has to go on meanwhile. */
static bool leaves_something_open(const lp_drain *drain) {
    const lp_source *source = drain->sources;
    while (source && !has_suspension(source))
        source = source->next;
    return source || drain->tracks_left_open;
}

static void mark_time_if_due(lp_drain *drain, lp_flush_reason reason) {
    int64_t interval = LP_MIN((drain->now - drain->data_until) / LP_SILENCE_PER_MARK, LP_SECOND);
    interval = reason == LP_FLUSH_PERIODIC ? LP_MAX(interval, LP_FLUSH_PERIOD_NS / 2) : 0;
    if (drain->now - LP_MAX(drain->data_until, drain->marked_until) <= interval ||
        !leaves_something_open(drain))
        return;
    drain->marked_until = drain->now;
    lp_encoder_mark_time(drain->encoder, drain->now, NULL, NULL);
}

void lp_drain_deliver_sums(lp_drain *drain, lp_summary *sums, size_t count) {
    lp_summary_take_short_zones(sums, &drain->short_zones);
    drain->unsummed = 0;
    for (lp_output *output = drain->outputs; output; output = output->next)
        if (output->add_sums && !output->has_failed)
            output->add_sums(output, sums, count);
}

void lp_drain_settle(lp_drain *drain, bool with_sums) {
    if (drain->stage)
        drain->stage->settle(drain->stage, with_sums);
    if (!with_sums || !drain->unsummed)
        return;
    lp_summary sums;
    memset(&sums, 0, sizeof sums);
    lp_drain_deliver_sums(drain, &sums, 1);
    lp_summary_free(&sums);
}

void lp_drain_settle_if_due(lp_drain *drain) {
    if (drain->unsummed >= LP_ZONES_PER_SUMMARY)
        lp_drain_settle(drain, true);
}

void lp_drain_flush(lp_drain *drain, lp_flush_reason reason) {
    for (lp_source *source = drain->sources; source; source = source->next) {
        lp_source_ask_thread_names(source, reason == LP_FLUSH_ALL);
        lp_source_catch_up(source);
        for (lp_track *track = source->tracks; track; track = track->next)
            lp_track_flush(track, reason);
        if (reason == LP_FLUSH_PERIODIC)
            lp_source_set_quiet_tracks_aside(source);
    }
    lp_encoder_flush(drain->encoder);
    lp_drain_settle(drain, reason != LP_FLUSH_PERIODIC);
    mark_time_if_due(drain, reason);
}

int lp_drain_flush_outputs(lp_drain *drain) {
    int first_error = 0;
    for (lp_output *output = drain->outputs; output; output = output->next) {
        int error = output->flush(output);
        first_error = first_error ? first_error : error;
    }
    for (lp_source *source = drain->sources; source; source = source->next)
        lp_source_restate_possible_crash(source);
    return first_error;
}

static void state_at_start(lp_encoder *encoder, lapse_event_type type, lapse_id track,
                           int64_t since, int64_t start_time) {
    lapse_event event = lp_plain_event(type, track, start_time);
    if (since && since <= start_time)
        lp_encoder_event(encoder, &event);
}

/* These events are for one output only, and may lie before others that the drain has encoded, so
 * they get an encoder of their own. */
void lp_drain_write_prologue(lp_drain *drain, int64_t start_time, lp_block_sink *sink,
                             void *context) {
    lp_encoder_restate(drain->encoder, sink, context);
    lp_encoder *encoder = lp_encoder_create(sink, context);
    if (!encoder)
        return;
    for (lp_source *source = drain->sources; source; source = source->next) {
        if (!source->process)
            continue;
        state_at_start(encoder, LAPSE_EVENT_ATTACH, source->process, source->start_ns + 1,
                       start_time);
        state_at_start(encoder, LAPSE_EVENT_SUSPEND, source->process, source->suspended_at,
                       start_time);
        for (size_t i = 0; i < source->reader_count; i++) {
            const lp_reader *reader = source->readers[i];
            if (reader->own_track)
                state_at_start(encoder, LAPSE_EVENT_SUSPEND, reader->own_track->id,
                               reader->suspended_at, start_time);
        }
    }
    lp_encoder_flush(encoder);
    lp_encoder_destroy(encoder);
}

void lp_drain_write_epilogue(lp_drain *drain, lp_block_sink *sink, void *context) {
    lp_drain_settle(drain, true);
    for (lp_source *source = drain->sources; source; source = source->next) {
        lp_source_ask_thread_names(source, true);
        lp_source_catch_up(source);
        for (lp_track *track = NULL; (track = lp_source_next_track(source, track));)
            lp_track_write_tail(track, source->now, sink, context);
        if (has_suspension(source))
            lp_encoder_mark_time(drain->encoder, source->now, sink, context);
    }
    lp_encoder_flush(drain->encoder);
}

void lp_drain_add_output(lp_drain *drain, lp_output *output, int64_t start_time) {
    lp_drain_flush(drain, LP_FLUSH_ASKED);
    lp_drain_write_prologue(drain, start_time, output->append, output);
    lp_drain_join_output(drain, output);
}

void lp_drain_join_output(lp_drain *drain, lp_output *output) {
    for (lp_source *source = drain->sources; source; source = source->next)
        for (lp_track *track = NULL; (track = lp_source_next_track(source, track));)
            lp_track_write_head(track, output->append, output);
    if (leaves_something_open(drain))
        lp_encoder_mark_time(drain->encoder, drain->now, output->append, output);
    output->next = drain->outputs;
    drain->outputs = output;
    drain->last_flush_ns = 0; /* so that a file names its process, however soon that is killed */
    update_gates(drain);
}

void lp_drain_remove_output(lp_drain *drain, lp_output *output) {
    lp_drain_write_epilogue(drain, output->append, output);
    lp_output **place = &drain->outputs;
    while (*place && *place != output)
        place = &(*place)->next;
    *place = output->next;
    update_gates(drain);
}

void lp_append_block_to_buffer(void *buffer, const lp_block *block) {
    lp_put_bytes((lp_buffer *)buffer, block->bytes, block->size);
}

void lp_drain_show_progress(lp_drain *drain) {
    int64_t now = lp_os_monotonic_ns();
    if (now - drain->progress_shown_ns < LP_PROGRESS_PERIOD_NS)
        return;
    drain->progress_shown_ns = now;
    for (lp_source *source = drain->sources; source; source = source->next)
        LP_ADD(&source->pool->heartbeat, 1);
    lp_listener_send(drain);
    if (drain->while_busy)
        drain->while_busy(drain->busy_context);
}

static int64_t flush_period(const lp_drain *drain) {
    int64_t period = drain->outputs ? INT64_MAX : LP_FLUSH_PERIOD_NS;
    for (const lp_output *output = drain->outputs; output; output = output->next)
        period =
            LP_MIN(period, output->flush_period_ns ? output->flush_period_ns : LP_FLUSH_PERIOD_NS);
    return period;
}

/* No output that starts from now on can get anything of these threads. */
static void forget_ended_threads(lp_drain *drain) {
    if (drain->now - drain->forgot_at < LP_SECOND)
        return;
    drain->forgot_at = drain->now;
    const lp_ring *ring = lp_flight_ring(drain);
    lp_encoder_forget_threads(drain->encoder,
                              (ring ? ring->start_time : drain->now) - LP_ENDED_THREAD_GRACE_NS);
}

void lp_drain_step(lp_drain *drain) {
    bool sampler_is_busy = false;
    drain->words_read = 0;
    drain->progress_shown_ns = lp_os_monotonic_ns();
    if (drain->sources)
        drain->wake_ups_seen = LP_LOAD(&drain->sources->pool->wake_ups);
    for (lp_source *source = drain->sources, *next; source; source = next) {
        next = source->next;
        /* Looked at before the round, which then covers all that came before the request. */
        bool has_request = lp_source_has_request(source);
        lp_source_round(source);
        bool is_awaited = source->has_new_crash || source->has_new_fault;
        if (!next || has_request || is_awaited)
            sampler_is_busy = lp_sampler_catch_up(source);
        if (is_awaited)
            lp_source_save_crash(source);
        lp_flight_step(source);
        if (has_request)
            lp_source_serve_request(source);
    }
    int64_t now = lp_os_monotonic_ns();
    if (!drain->last_flush_ns || now - drain->last_flush_ns >= flush_period(drain)) {
        drain->last_flush_ns = now;
        lp_drain_flush(drain, LP_FLUSH_PERIODIC);
        forget_ended_threads(drain);
        lp_drain_flush_outputs(drain);
    }
    for (lp_output *output = drain->outputs, *next; output; output = next) {
        next = output->next;
        if (output->after_step)
            output->after_step(output);
    }
    bool is_sending = lp_listener_step(drain);
    lp_sampler_step(drain->sampler);
    update_gates(drain);
    if (drain->words_read || is_sending || sampler_is_busy)
        drain->nap_ns = drain->words_read >= LP_BUSY_WORDS ? 0 : LP_MILLISECOND;
    else
        drain->nap_ns = LP_MIN(drain->nap_ns + LP_MILLISECOND / 2, LP_LONGEST_NAP_NS);
}

/* Only the first program's wake-up can be heard, so with several the naps stay short. */
void lp_drain_wait(lp_drain *drain) {
    lp_source *first = drain->sources;
    if (first && drain->nap_ns)
        lp_os_wait(&first->pool->wake_ups, drain->wake_ups_seen,
                   first->next && !first->next->is_placeholder ? LP_MILLISECOND : drain->nap_ns);
}
