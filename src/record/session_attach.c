/* A session on an address: its thread waits for the program, and then moves blocks from the link
 * into the file, which gets an index of its own as they pass.
 *
 * What has been sent cannot be taken back, so each request names a deadline on the program's own
 * clock, and the session gives up only after that has passed. */
#include "common/error.h"
#include "os/tools/threads.h"
#include "session_core.h"
#include "symbols/symbolizer.h"

#include <errno.h>
#include <stdio.h>

#define FLUSH_PERIOD_NS (20 * LP_MILLISECOND)
/* For a reply, for the rest of the trace, or for a welcome if the session is not to wait. */
#define PATIENCE_NS (5 * LP_SECOND)
/* Between a request's deadline and giving it up: for the reply's way back. */
#define REPLY_MARGIN_NS LP_SECOND
#define LONGEST_ALLOWANCE_NS (600 * LP_SECOND)

enum {
    POLL_MS = 5,
    RETRY_MS = 20
};

typedef struct attachment {
    lp_session *session;
    lp_link link;
    lp_writer *writer;
    lp_symbolizer *symbolizer;
    int64_t heard_ns, next_flush_ns;
    int64_t asked_to_detach_ns; /* or 0 */
    int64_t clock_offset_ns;    /* the program's clock less ours; too low by the link's delay */
    bool awaits_reply;
    int64_t asked_ns, allowance_ns; /* of the request that awaits it */
    unsigned replies_given_up;
} attachment;

static int write_to_file(void *file, const void *bytes, size_t size) {
    return lp_os_write_file(file, bytes, size);
}

static void fail_to_write(attachment *self, int error) {
    lp_link_fail(&self->link, LP_END_FAILED, "cannot write %s: %s", self->session->file.path,
                 strerror(error));
}

static void flush_trace(attachment *self) {
    lp_symbolizer_write(self->symbolizer, self->writer);
    int error = lp_writer_flush(self->writer);
    if (error)
        fail_to_write(self, error);
    lp_session_note_totals(self->session, lp_writer_get_totals(self->writer));
    self->next_flush_ns = lp_os_monotonic_ns() + FLUSH_PERIOD_NS;
}

static void start_trace(attachment *self) {
    lp_session *session = self->session;
    lapse_error error;
    if (session->make_file && !session->make_file(session->file_context, &session->file, &error)) {
        lp_link_fail(&self->link, LP_END_FAILED, "%s", error.text);
        return;
    }
    session->has_file = true;
    lp_file_identity identity = {self->link.start_time, 0};
    self->writer = lp_writer_create(&identity, write_to_file, &session->file);
    self->symbolizer = self->writer ? lp_symbolizer_create(NULL) : NULL;
    if (self->writer)
        flush_trace(self);
    else
        fail_to_write(self, ENOMEM);
}

static void send_request(attachment *self, int64_t allowance_ns) {
    const lp_buffer *request = &lp_session_posted_call(self->session)->request;
    self->awaits_reply = true;
    self->asked_ns = lp_os_monotonic_ns();
    self->allowance_ns = LP_MIN(allowance_ns, LONGEST_ALLOWANCE_NS);
    lp_buffer dated = {0};
    lp_put_bytes(&dated, request->bytes, request->size);
    lp_put_signed(&dated, self->asked_ns + self->clock_offset_ns + self->allowance_ns);
    lp_link_send(&self->link, LP_MESSAGE_REQUEST, &dated);
    lp_buffer_free(&dated);
}

static void take_reply(attachment *self, lp_input reply) {
    if (self->replies_given_up) {
        self->replies_given_up--;
    } else if (self->awaits_reply && reply.left && *reply.at == LP_CONTROL_TOO_LATE) {
        /* The program runs, but the link is slow. */
        send_request(self, 2 * self->allowance_ns);
    } else if (self->awaits_reply) {
        self->awaits_reply = false;
        lp_put_bytes(&lp_session_posted_call(self->session)->reply, reply.at, reply.left);
        lp_session_finish_call(self->session, 0);
    }
}

static void take_clock(attachment *self, lp_input message) {
    self->clock_offset_ns = lp_clamp_time(lp_get_signed(&message)) - lp_os_monotonic_ns();
}

static void take_end_reason(attachment *self, lp_input message) {
    uint64_t end_reason = lp_get_varint(&message);
    lp_link_fail(&self->link, LP_END_FINISHED, "%s",
                 end_reason == LP_END_REASON_PROGRAM_ENDED       ? "the program ended"
                 : end_reason == LP_END_REASON_STOPPED_LISTENING ? "the program stopped listening"
                                                                 : "detached");
}

static void take_block(attachment *self, lp_input item) {
    lp_block block = {.bytes = item.at, .size = item.left};
    lp_writer_append(self->writer, &block);
    lp_symbolizer_watch(self->symbolizer, &block);
}

/* Messages of other types are left for later versions. */
static void take_item(attachment *self, lp_input item) {
    if (lp_is_block(item) && self->writer)
        take_block(self, item);
    else if (*item.at == LP_MESSAGE_STATUS)
        lp_session_note_status(self->session, lp_message_body(item.at));
    else if (*item.at == LP_MESSAGE_REPLY)
        take_reply(self, lp_message_body(item.at));
    else if (*item.at == LP_MESSAGE_CLOCK)
        take_clock(self, lp_message_body(item.at));
    else if (*item.at == LP_MESSAGE_END)
        take_end_reason(self, lp_message_body(item.at));
}

static void take_what_came(attachment *self) {
    self->heard_ns = lp_os_monotonic_ns();
    for (lp_input item; (item = lp_link_next(&self->link)).left;) {
        if (self->session->mode != LP_ATTACH_MODE_CONTROL && !self->writer)
            start_trace(self);
        if (!self->link.end)
            take_item(self, item);
    }
}

static void await_welcome(attachment *self, int64_t silent_ns) {
    lapse_error silence;
    if (lp_session_was_stopped(self->session))
        lp_link_fail(&self->link, LP_END_FINISHED, "no program was reached");
    if (silent_ns < LP_SECOND)
        return;
    lp_set_error(&silence, "%s does not answer: it is stopped, or not built with Lapse",
                 self->session->endpoint.name);
    lp_session_note_waiting(self->session, silence.text);
    if (silent_ns > PATIENCE_NS && !self->session->waits)
        lp_link_fail(&self->link, LP_END_DROPPED, "%s", silence.text);
}

static bool has_lost_patience(const attachment *self, int64_t now, int64_t waits_since_ns) {
    return now - LP_MAX(self->heard_ns, waits_since_ns) > PATIENCE_NS;
}

static void send_wishes(attachment *self, int64_t now) {
    const lp_buffer nothing = {0};
    lp_session_note_silence(self->session, now - self->heard_ns);
    if (!self->awaits_reply && lp_session_posted_call(self->session)) {
        send_request(self, PATIENCE_NS - REPLY_MARGIN_NS);
    } else if (!self->asked_to_detach_ns && lp_session_was_stopped(self->session)) {
        lp_link_send(&self->link, LP_MESSAGE_DETACH, &nothing);
        self->asked_to_detach_ns = now;
    } else if (self->awaits_reply && has_lost_patience(self, now, self->asked_ns) &&
               now > self->asked_ns + self->allowance_ns + REPLY_MARGIN_NS) {
        self->awaits_reply = false;
        self->replies_given_up++;
        lp_session_finish_call(self->session, ETIMEDOUT);
    } else if ((self->asked_to_detach_ns || self->session->mode == LP_ATTACH_MODE_SNAPSHOT) &&
               has_lost_patience(self, now, self->asked_to_detach_ns)) {
        lp_link_fail(&self->link, LP_END_LOST,
                     "the program at %s does not answer, so the end of its trace is missing",
                     self->session->endpoint.name);
    }
}

static void reach_program(attachment *self) {
    lp_session *session = self->session;
    while (!lp_link_open(&self->link, &session->endpoint, session->mode) &&
           self->link.may_come_later && session->waits) {
        lp_session_note_waiting(session, self->link.reason.text);
        lp_os_sleep(RETRY_MS * LP_MILLISECOND);
        if (lp_session_was_stopped(session)) {
            self->link.end = LP_END_NONE;
            lp_link_fail(&self->link, LP_END_FINISHED, "no program was reached");
            break;
        }
    }
    self->heard_ns = lp_os_monotonic_ns();
}

static void close_trace(attachment *self) {
    lp_session *session = self->session;
    if (!self->writer) {
        lp_abandon_file(&session->file);
        return;
    }
    lp_writer_flush(self->writer); /* should the wait be cut short */
    lp_symbolizer_wait(self->symbolizer);
    lp_symbolizer_write(self->symbolizer, self->writer);
    lp_symbolizer_destroy(self->symbolizer);
    lp_session_note_totals(session, lp_writer_get_totals(self->writer));
    int error = lp_writer_close(self->writer, self->link.end == LP_END_FINISHED);
    int closing = lp_os_close_file(&session->file);
    if (error || closing) {
        self->link.end = LP_END_NONE;
        fail_to_write(self, error ? error : closing);
    }
}

/* The link is closed first, since a program at its exit waits for that. */
static void *run_attachment(void *session) {
    attachment self = {.session = session};
    reach_program(&self);
    while (!self.link.end) {
        /* Read first, so that a time in which this process stood still is no silence. */
        int64_t now = lp_os_monotonic_ns();
        if (lp_link_receive(&self.link, POLL_MS))
            take_what_came(&self);
        if (self.link.is_welcome)
            send_wishes(&self, now);
        else
            await_welcome(&self, now - self.heard_ns);
        if (self.writer && now >= self.next_flush_ns)
            flush_trace(&self);
    }
    lp_link_close(&self.link);
    if (self.session->has_file)
        close_trace(&self);
    self.session->refusal = self.link.refusal;
    lp_session_note_end(session, self.link.end, self.writer != NULL, self.link.reason.text);
    return NULL;
}

/* Takes over the session, which may be null. */
static lp_session *start_attachment(lp_session *session, const lp_endpoint *endpoint,
                                    lp_attach_mode mode, unsigned flags, lapse_error *error) {
    if (!session)
        return NULL;
    session->endpoint = *endpoint;
    session->mode = mode == LP_ATTACH_MODE_ATTACH && flags & LP_ATTACH_SUSPENDED
                        ? LP_ATTACH_MODE_ATTACH_SUSPENDED
                        : mode;
    session->waits = !(flags & LP_ATTACH_AT_ONCE);
    snprintf(session->status.target, sizeof session->status.target, "%.*s",
             (int)sizeof session->status.target - 1, endpoint->name);
    int failure = lp_os_start_worker(&session->thread, run_attachment, session);
    if (!failure)
        return session;
    lp_set_error(error, "cannot start a thread: %s", strerror(failure));
    if (session->has_file)
        lp_abandon_file(&session->file);
    lp_session_free(session);
    return NULL;
}

lp_session *lp_session_attach_endpoint(const lp_endpoint *endpoint, unsigned flags,
                                       const lp_os_file *file, lapse_error *error) {
    return start_attachment(lp_session_create(file, error), endpoint,
                            file ? LP_ATTACH_MODE_ATTACH : LP_ATTACH_MODE_CONTROL, flags, error);
}

lp_session *lp_session_attach(const char *address, unsigned flags, const lp_os_file *file,
                              lapse_error *error) {
    lp_endpoint endpoint;
    if (!lp_endpoint_parse(&endpoint, address, error)) {
        if (file)
            lp_abandon_file(file);
        return NULL;
    }
    return lp_session_attach_endpoint(&endpoint, flags, file, error);
}

lp_session *lp_session_attach_lazily(const char *address, unsigned flags,
                                     lp_session_file_maker *make_file, void *context,
                                     lapse_error *error) {
    lp_endpoint endpoint;
    lp_session *session =
        lp_endpoint_parse(&endpoint, address, error) ? lp_session_create(NULL, error) : NULL;
    if (session) {
        session->make_file = make_file;
        session->file_context = context;
    }
    return start_attachment(session, &endpoint, LP_ATTACH_MODE_ATTACH, flags, error);
}

/* It comes over a connection of its own, so that no reader can name a file for the program to
 * write. */
int lp_session_fetch_snapshot(lp_session *session, const lp_os_file *file, lapse_error *error) {
    lp_session *fetch = start_attachment(lp_session_create(file, error), &session->endpoint,
                                         LP_ATTACH_MODE_SNAPSHOT, LP_ATTACH_AT_ONCE, error);
    if (!fetch)
        return ENOMEM;
    lp_os_join(fetch->thread);
    int failure = fetch->status.end == LP_END_FINISHED              ? 0
                  : fetch->refusal == LP_REFUSAL_NO_FLIGHT_RECORDER ? ENODATA
                                                                    : EIO;
    lp_set_error(error, "%s", fetch->status.detail);
    if (failure && fetch->status.has_trace)
        lp_abandon_file(&fetch->file);
    lp_session_free(fetch);
    return failure;
}
