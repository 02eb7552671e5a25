/* What the parts of a session share.
 *
 * Only the session's thread touches the recorder or the link. It publishes the status under the
 * lock, and between its steps it carries out the one call that another thread may have posted. */
#ifndef LAPSE_RECORD_SESSION_CORE_H
#define LAPSE_RECORD_SESSION_CORE_H

#include "common/error.h"
#include "link.h"
#include "os/tools/threads.h"
#include "recorder.h"

/* It is the session thread's from being posted until it is done. */
typedef struct lp_session_call {
    lp_buffer request, reply; /* as on the wire */
    lp_os_file *snapshot;     /* in place of a request, for a command's session */
    int error;
} lp_session_call;

enum {
    LP_RATE_SAMPLES = 10
};

struct lp_session {
    lp_os_worker thread;
    lp_os_file file;
    bool has_file;
    lp_session_file_maker *make_file; /* null if the file, or none, was given at the start */
    void *file_context;
    uint32_t is_stopping;

    uint32_t watched_process; /* 0 unless the recorder has attached to it */
    lp_recorder *recorder;    /* or else these: */
    lp_endpoint endpoint;
    lp_attach_mode mode;
    bool waits;
    lp_refusal refusal;

    struct {
        int64_t ns;
        uint64_t bytes;
    } samples[LP_RATE_SAMPLES];
    size_t sample_count;
    int64_t seen_stopped_at_ns; /* 0 while the program runs */

    lp_os_mutex lock; /* for all below */
    lp_os_condition changed;
    lp_session_status status;
    lp_buffer parameters; /* as in the last status message */
    lp_session_call *call;
    unsigned calls_timed_out;
};

/* session.c */

/* Returns `number`. */
#define lp_session_error(error, number, ...) (lp_set_error(error, __VA_ARGS__), number)
/* Takes over the file, which may be null. */
lp_session *lp_session_create(const lp_os_file *file, lapse_error *error);
/* For one whose thread has ended or never started. */
void lp_session_free(lp_session *session);

/* For the session's thread. */
bool lp_session_was_stopped(lp_session *session);
void lp_session_note_waiting(lp_session *session, const char *detail);
void lp_session_note_totals(lp_session *session, lp_writer_totals totals);
/* Takes the body of a status message. The first connects the session. */
void lp_session_note_status(lp_session *session, lp_input message);
/* Until the next status, the program counts as stopped. */
void lp_session_note_silence(lp_session *session, int64_t silent_ns);
/* A call that is still open fails. */
void lp_session_note_end(lp_session *session, lp_session_end end, bool has_trace,
                         const char *detail);
/* The call that is posted, or null. */
lp_session_call *lp_session_posted_call(lp_session *session);
void lp_session_finish_call(lp_session *session, int error);

/* For other threads: waits its turn, and then until the call is done. Returns its error. Calls that
 * wait behind one that times out do so too. */
int lp_session_make_call(lp_session *session, lp_session_call *call);

/* session_command.c */

/* The half of lp_session_attach_process that samples from outside. */
lp_session *lp_session_watch(uint32_t process, const lp_sampling_config *sampling, unsigned flags,
                             const lp_os_file *file, lapse_error *error);

/* session_attach.c */

lp_session *lp_session_attach_endpoint(const lp_endpoint *endpoint, unsigned flags,
                                       const lp_os_file *file, lapse_error *error);
int lp_session_fetch_snapshot(lp_session *session, const lp_os_file *file, lapse_error *error);

#endif
