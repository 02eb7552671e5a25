/* A live session: a running program whose trace streams into a file while it is watched and
 * controlled. The program is a command that the session runs under a recorder, one that listens at
 * an address, or a process that is already running.
 *
 * A session runs on a thread of its own and makes one trace, which it flushes at least every 50 ms.
 * All functions but lp_session_close may be called from several threads at once. Those that return
 * int give 0, or an errno value and a sentence in `error`: ENOTCONN unless the session is
 * connected, and ETIMEDOUT if the program does not answer, which then never carries the request
 * out later. A change applies to every process of the program. */
#ifndef LAPSE_RECORD_SESSION_H
#define LAPSE_RECORD_SESSION_H

#include "capture/settings.h"
#include "index/writer.h"
#include "os/os.h"

#include <lapse/live.h>
#include <lapse/reader.h>

typedef struct lp_session lp_session;

/* These take over `file`, from lp_os_create_file, and return at once; null if they fail. If no
 * program is ever reached, nothing is written, and a file that was made for this is removed. */

/* The program inherits the environment (see cli/record/settings.h), and has no signal blocked. */
lp_session *lp_session_run(char *const *program, const lp_os_file *file, lapse_error *error);

/* Suspend the program at the attach, where otherwise it may be resumed (LAPSE_LISTEN_RESUMES). */
#define LP_ATTACH_SUSPENDED 1u
/* If nothing listens yet, end with LP_END_UNREACHABLE in place of waiting. */
#define LP_ATTACH_AT_ONCE 2u

/* `address` is HOST, HOST:PORT, [IPV6]:PORT or PORT; the defaults are loopback and 8086. The token
 * is LAPSE_TOKEN. With a null `file` the session only controls, and the program does not count it
 * as attached. */
lp_session *lp_session_attach(const char *address, unsigned flags, const lp_os_file *file,
                              lapse_error *error);

/* Samples a running process and its descendants, and takes its zones too if it listens. However the
 * session ends, the process goes on as it was before. */
lp_session *lp_session_attach_process(uint32_t process, const lp_sampling_config *sampling,
                                      unsigned flags, const lp_os_file *file, lapse_error *error);

/* Called on the session's thread once a program has welcomed it. */
typedef bool lp_session_file_maker(void *context, lp_os_file *file, lapse_error *error);

/* As lp_session_attach, for a program that may never come: until then there is no file. */
lp_session *lp_session_attach_lazily(const char *address, unsigned flags,
                                     lp_session_file_maker *make_file, void *context,
                                     lapse_error *error);

typedef enum lp_session_state {
    LP_SESSION_WAITING,
    LP_SESSION_CONNECTED,   /* from here on the file can be opened */
    LP_SESSION_DISCONNECTED /* the file is closed, if there is one: see `has_trace` */
} lp_session_state;

typedef enum lp_session_end {
    LP_END_NONE,
    LP_END_FINISHED,    /* the program ended or stopped listening, or the session was stopped */
    LP_END_LOST,        /* the connection broke; the trace is good up to there */
    LP_END_UNREACHABLE, /* there is no such host, or nothing listens */
    LP_END_MISMATCH,    /* it speaks another version, or another protocol */
    LP_END_DROPPED, /* it hung up or kept silent in the handshake, as a real Tracy client does */
    LP_END_REFUSED, /* another user's, a wrong token, or too many readers */
    LP_END_FAILED   /* the file cannot be written, or memory ran out */
} lp_session_end;

typedef struct lp_session_status {
    lp_session_state state;
    lp_session_end end;
    char target[256]; /* the command line, HOST:PORT, or "process PID" */
    char detail[512]; /* why it waits or how it ended, to follow "lapse: "; may be empty */
    bool has_trace;
    bool is_watched_from_outside; /* a running process whose zones are out of reach */
    lp_writer_totals totals;
    uint64_t bytes_per_second; /* over the last second */
    /* For how long the program has been stopped or silent; 0 until that is a second. */
    int64_t stopped_ns;
    /* As the program last told, at most 100 ms ago. */
    uint64_t memory_bytes, backlog_bytes;
    int64_t frame_ns; /* the recent mean, also while nothing records; 0 without frames */
    bool is_suspended, is_recording, has_flight_recorder;
    bool records_cpu_samples, records_context_switches;
    uint32_t process_id, readers;
    char program[256]; /* the name of its executable */
} lp_session_status;

/* A copy of what is at hand, like lp_session_parameters. */
lp_session_status lp_session_get_status(lp_session *session);
/* The same, after waiting up to timeout_ns for the session to leave `state`. */
lp_session_status lp_session_await(lp_session *session, lp_session_state state, int64_t timeout_ns);

/* Begins to detach, or asks the command and what it has started to end, and kills them 3 s later.
 * The session then completes the file and is disconnected. */
void lp_session_stop(lp_session *session);
/* Stops it, waits for that, frees it, and returns its last status. */
lp_session_status lp_session_close(lp_session *session);

int lp_session_set_suspended(lp_session *session, bool suspended, lapse_error *error);

/* As lapse_record_cpu_samples, lapse_record_context_switches and lapse_set_sample_rate. */
int lp_session_set_cpu_samples(lp_session *session, bool on, lapse_error *error);
int lp_session_set_context_switches(lp_session *session, bool on, lapse_error *error);
int lp_session_set_sample_rate(lp_session *session, uint32_t rate, lapse_error *error);

typedef struct lp_live_site {
    const char *name, *file;
    uint32_t line;
    lapse_status status;
    int64_t threshold_ns;        /* LAPSE_NO_THRESHOLD: as the source says */
    int64_t source_threshold_ns; /* 0 if it gives none; of one that varies, a recent value */
} lp_live_site;

/* The sites that the program has come to so far, by name, file and line. One free() of *sites
 * releases the strings too. */
int lp_session_sites(lp_session *session, lp_live_site **sites, size_t *count, lapse_error *error);

/* With LP_EXACT_NAME, * ? and \ in `pattern` are plain characters, and a name that is too long for
 * a pattern is matched by its start. */
typedef enum lp_site_match {
    LP_NAME_PATTERN,
    LP_EXACT_NAME
} lp_site_match;

/* As lapse_set_status and lapse_set_min_duration. */
int lp_session_set_status(lp_session *session, const char *pattern, lp_site_match match,
                          lapse_status status, lapse_error *error);
int lp_session_set_threshold(lp_session *session, const char *pattern, lp_site_match match,
                             int64_t threshold_ns, lapse_error *error);

/* Takes over `file`, which is on this machine, and returns when what the flight recorder holds is
 * in it. ENODATA if the program has none. On failure a file that was made for this is removed. */
int lp_session_snapshot(lp_session *session, const lp_os_file *file, lapse_error *error);

typedef struct lp_live_parameter {
    const char *name;
    lapse_parameter_type type;
    int64_t value;
} lp_live_parameter;

/* "integer", "bool" or "trigger". */
const char *lp_parameter_type_name(lapse_parameter_type type);

/* In the order defined; null if there are none. One free() releases the names too. */
lp_live_parameter *lp_session_parameters(lp_session *session, size_t *count);
/* ENOENT if there is none of that name. */
int lp_session_set_parameter(lp_session *session, const char *name, int64_t value,
                             lapse_error *error);

#endif
