/* A session's life, its status, and the hand-over between its thread and the others. */
#include "common/error.h"
#include "session_core.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define CALL_IS_OPEN (-1)
/* Anything shorter is a busy machine, or a tracer between two system calls. */
#define LEAST_STOP_NS LP_SECOND

lp_session *lp_session_create(const lp_os_file *file, lapse_error *error) {
    lp_session *session = calloc(1, sizeof *session);
    if (!session) {
        if (file)
            lp_abandon_file(file);
        lp_set_error(error, "out of memory");
        return NULL;
    }
    session->has_file = file != NULL;
    if (file)
        session->file = *file;
    lp_os_condition_init(&session->changed);
    return session;
}

void lp_session_free(lp_session *session) {
    lp_buffer_free(&session->parameters);
    free(session);
}

void lp_session_stop(lp_session *session) {
    LP_EXCHANGE(&session->is_stopping, 1);
}

bool lp_session_was_stopped(lp_session *session) {
    return LP_LOAD(&session->is_stopping);
}

lp_session_status lp_session_close(lp_session *session) {
    lp_session_stop(session);
    lp_os_join(session->thread);
    lp_session_status status = session->status;
    lp_session_free(session);
    return status;
}

lp_session_status lp_session_get_status(lp_session *session) {
    lp_os_lock(&session->lock);
    lp_session_status status = session->status;
    lp_os_unlock(&session->lock);
    return status;
}

lp_session_status lp_session_await(lp_session *session, lp_session_state state,
                                   int64_t timeout_ns) {
    int64_t until_ns = lp_os_monotonic_ns() + LP_MIN(timeout_ns, LP_MAX_TIME);
    lp_os_lock(&session->lock);
    while (session->status.state == state &&
           lp_os_await_until(&session->changed, &session->lock, until_ns))
        continue;
    lp_session_status status = session->status;
    lp_os_unlock(&session->lock);
    return status;
}

static void unlock_after_change(lp_session *session) {
    lp_os_notify_all(&session->changed);
    lp_os_unlock(&session->lock);
}

static void set_detail(lp_session_status *status, const char *detail) {
    snprintf(status->detail, sizeof status->detail, "%.*s", (int)sizeof status->detail - 1, detail);
}

void lp_session_note_waiting(lp_session *session, const char *detail) {
    lp_os_lock(&session->lock);
    set_detail(&session->status, detail);
    lp_os_unlock(&session->lock);
}

static void sample_rate(lp_session *session, uint64_t bytes) {
    int64_t now = lp_os_monotonic_ns();
    size_t count = session->sample_count, next = count % LP_RATE_SAMPLES;
    if (count &&
        now - session->samples[(count - 1) % LP_RATE_SAMPLES].ns < LP_SECOND / LP_RATE_SAMPLES)
        return;
    size_t oldest = count < LP_RATE_SAMPLES ? 0 : next;
    if (count)
        session->status.bytes_per_second =
            (uint64_t)((double)(bytes - session->samples[oldest].bytes) * (double)LP_SECOND /
                       (double)(now - session->samples[oldest].ns));
    session->samples[next].ns = now;
    session->samples[next].bytes = bytes;
    session->sample_count++;
}

void lp_session_note_totals(lp_session *session, lp_writer_totals totals) {
    lp_os_lock(&session->lock);
    session->status.totals = totals;
    sample_rate(session, totals.bytes);
    lp_os_unlock(&session->lock);
}

void lp_session_note_silence(lp_session *session, int64_t silent_ns) {
    if (silent_ns < LEAST_STOP_NS)
        return;
    lp_os_lock(&session->lock);
    session->status.stopped_ns = silent_ns;
    lp_os_unlock(&session->lock);
}

static int64_t time_stopped(lp_session *session, bool is_stopped) {
    int64_t now = lp_os_monotonic_ns();
    if (!is_stopped || !session->seen_stopped_at_ns)
        session->seen_stopped_at_ns = is_stopped ? now : 0;
    int64_t stopped_ns = is_stopped ? now - session->seen_stopped_at_ns : 0;
    return stopped_ns < LEAST_STOP_NS ? 0 : stopped_ns;
}

void lp_session_note_status(lp_session *session, lp_input message) {
    lp_session_status *status = &session->status;
    lp_os_lock(&session->lock);
    status->state = LP_SESSION_CONNECTED;
    status->has_trace = session->has_file;
    status->detail[0] = '\0';
    uint64_t flags = lp_get_varint(&message);
    status->stopped_ns = time_stopped(session, flags & LP_STATUS_STOPPED);
    status->is_suspended = flags & LP_STATUS_SUSPENDED;
    status->is_recording = flags & LP_STATUS_RECORDING;
    status->has_flight_recorder = flags & LP_STATUS_FLIGHT_RECORDER;
    status->records_cpu_samples = flags & LP_STATUS_CPU_SAMPLES;
    status->records_context_switches = flags & LP_STATUS_CONTEXT_SWITCHES;
    status->memory_bytes = lp_get_at_most(&message, INT64_MAX);
    status->backlog_bytes = lp_get_at_most(&message, INT64_MAX);
    status->frame_ns = (int64_t)lp_get_at_most(&message, INT64_MAX);
    status->readers = lp_get_u32(&message);
    status->process_id = lp_get_u32(&message);
    snprintf(status->program, sizeof status->program, "%s", lp_get_c_string(&message));
    lp_buffer_clear(&session->parameters);
    lp_put_bytes(&session->parameters, message.at, message.left);
    unlock_after_change(session);
}

static void end_call(lp_session *session, int error) {
    if (session->call)
        session->call->error = error;
    session->call = NULL;
    session->calls_timed_out += error == ETIMEDOUT;
}

void lp_session_note_end(lp_session *session, lp_session_end end, bool has_trace,
                         const char *detail) {
    lp_session_status *status = &session->status;
    lp_os_lock(&session->lock);
    status->state = LP_SESSION_DISCONNECTED;
    status->end = end;
    status->has_trace = has_trace;
    status->is_recording = false;
    status->stopped_ns = 0;
    status->bytes_per_second = status->backlog_bytes = 0;
    set_detail(status, detail);
    end_call(session, ENOTCONN);
    unlock_after_change(session);
}

lp_session_call *lp_session_posted_call(lp_session *session) {
    lp_os_lock(&session->lock);
    lp_session_call *call = session->call;
    lp_os_unlock(&session->lock);
    return call;
}

void lp_session_finish_call(lp_session *session, int error) {
    lp_os_lock(&session->lock);
    end_call(session, error);
    unlock_after_change(session);
}

int lp_session_make_call(lp_session *session, lp_session_call *call) {
    lp_os_lock(&session->lock);
    unsigned timed_out = session->calls_timed_out;
    while (session->call && timed_out == session->calls_timed_out)
        lp_os_await(&session->changed, &session->lock);
    call->error = session->status.state != LP_SESSION_CONNECTED ? ENOTCONN
                  : timed_out != session->calls_timed_out       ? ETIMEDOUT
                                                                : CALL_IS_OPEN;
    if (call->error == CALL_IS_OPEN)
        session->call = call;
    while (call->error == CALL_IS_OPEN)
        lp_os_await(&session->changed, &session->lock);
    lp_os_unlock(&session->lock);
    return call->error;
}
