/* Crashes, and faults that may become one; client/crashes.c tells how the program reports them.
 *
 * A recorder simply waits to see. A drain inside the program would die with it, so while a first
 * fault is undecided it leaves the files as if that were a crash: each ends, for now, with the
 * crash, and a flight recorder has its snapshot. Both are taken back if the program goes on. */
#include "../listen/listener.h"
#include "../outputs/flight.h"
#include "source.h"

/* Past this, a thread that has recorded nothing more has surely jumped out of the handler. */
#define LP_LONGEST_HANDLER_NS (60 * LP_SECOND)

static void end_files_for_now(lp_source *source, const lp_buffer *blocks) {
    lp_file_output_end_for_now(source->whole_file, blocks);
    lp_file_output_end_for_now(source->started_file, blocks);
}

static void retract_possible_crash(lp_source *source) {
    const lp_buffer nothing = {NULL, 0, 0, false};
    source->in_first_fault = NULL;
    end_files_for_now(source, &nothing);
    lp_flight_retract_possible_crash(source->drain);
}

void lp_reader_forget_fault(lp_reader *reader) {
    if (reader->source->in_first_fault == reader)
        retract_possible_crash(reader->source);
    lp_free(reader->possible_crash);
    reader->possible_crash = NULL;
}

static void record_crash(lp_source *source, const lapse_event *crash) {
    if (source->in_first_fault)
        retract_possible_crash(source);
    lp_encoder_event(source->drain->encoder, crash);
    source->crash_signal = (int)crash->number;
    source->has_new_crash = true;
}

void lp_reader_take_fault(lp_reader *reader, lapse_event *fault) {
    lp_source *source = reader->source;
    const uint32_t state = fault->flags;
    fault->flags = 0;
    lp_reader_forget_fault(reader);
    if (state == LP_CRASH_IS_CERTAIN)
        record_crash(source, fault);
    if (state != LP_CRASH_IS_POSSIBLE && state != LP_CRASH_IS_FEARED)
        return;
    const bool is_awaited =
        state == LP_CRASH_IS_FEARED && source->pool->process_id == lp_os_process_id();
    source->has_new_fault |= is_awaited;
    lp_possible_crash *kept = (lp_possible_crash *)lp_malloc(sizeof *kept + fault->text.size);
    if (!kept)
        return;
    kept->event = *fault;
    if (fault->text.size)
        kept->event.text.bytes =
            (const char *)memcpy(kept + 1, fault->text.bytes, fault->text.size);
    kept->is_first = state == LP_CRASH_IS_FEARED;
    reader->possible_crash = kept;
    if (is_awaited)
        source->in_first_fault = reader;
}

/* A program that makes faults all the time may be in the middle of one when it is told to end. */
void lp_reader_settle_fault(lp_reader *reader) {
    lp_source *source = reader->source;
    const lp_possible_crash *fault = reader->possible_crash;
    if (fault && !reader->has_ended && !source->crash_signal &&
        (source->fatal_signal ? (uint64_t)source->fatal_signal == fault->event.number
                              : fault->is_first && !LP_LOAD(&source->pool->is_exiting)))
        record_crash(source, &fault->event);
    lp_reader_forget_fault(reader);
}

/* It is not for all outputs, so it gets an encoder of its own. */
void lp_source_write_possible_crash(const lp_source *source, lp_buffer *blocks) {
    lp_encoder *encoder = lp_encoder_create(lp_append_block_to_buffer, blocks);
    if (!encoder)
        return;
    lp_encoder_event(encoder, &source->in_first_fault->possible_crash->event);
    lp_encoder_flush(encoder);
    lp_encoder_destroy(encoder);
}

void lp_source_restate_possible_crash(lp_source *source) {
    if (!source->in_first_fault)
        return;
    if (source->now - source->in_first_fault->possible_crash->event.time > LP_LONGEST_HANDLER_NS) {
        retract_possible_crash(source);
        return;
    }
    lp_buffer blocks = {NULL, 0, 0, false};
    lp_drain_write_epilogue(source->drain, lp_append_block_to_buffer, &blocks);
    lp_source_write_possible_crash(source, &blocks);
    end_files_for_now(source, &blocks);
    lp_buffer_free(&blocks);
    /* A file lacks its ending while that is restated, so a handler gets a whole period to exit. */
    source->drain->last_flush_ns = lp_os_monotonic_ns();
}

void lp_source_save_crash(lp_source *source) {
    const bool is_certain = source->has_new_crash;
    source->has_new_fault = false;
    lp_drain_flush(source->drain, is_certain ? LP_FLUSH_ALL : LP_FLUSH_ASKED);
    lp_drain_flush_outputs(source->drain);
    if (is_certain)
        lp_flight_settle(source);
    else if (source->in_first_fault)
        lp_flight_save_possible_crash(source);
    lp_listener_settle(source);
    LP_ADD(&source->pool->crashes_recorded, 1);
    lp_os_wake(&source->pool->crashes_recorded);
}
