/* Writing a live trace, or a snapshot of the program's flight recorder, to a file. */
#include "common/whole_file.h"
#include "convert/copy.h"
#include "convert/trace_output.h"
#include "os/tools/files.h"
#include "query/progress.h"
#include "server/routes/live.h"
#include "server/routes/routes.h"
#include "server/run_trace.h"
#include "store/store.h"

#include <errno.h>
#include <stdlib.h>

typedef struct destination {
    char path[LP_PATH_SIZE]; /* absolute */
    bool overwrite;
} destination;

static void fail_to_write(lp_request *request, const destination *to, int cause) {
    if (cause == EEXIST)
        lp_request_fail(request, LP_STATUS_EXISTS, "%s exists.", to->path);
    else
        lp_request_fail(request, LP_STATUS_BAD_REQUEST, "Cannot write %s: %s.", to->path,
                        lp_os_explain_file_error(cause));
}

/* The session is held. False if the request has failed. */
static bool read_destination(lp_request *request, destination *to) {
    const char *typed = lp_required_text(request, "path"), *home = getenv("HOME");
    to->overwrite = lp_optional_flag(request, "overwrite");
    /* No shell has seen what was typed. */
    bool is_at_home = home && strncmp(typed, "~/", 2) == 0;
    lp_buffer path = {0};
    lp_put_format(&path, "%s%s", is_at_home ? home : "", typed + is_at_home);
    if (!*typed || lp_os_absolute_path(lp_buffer_chars(&path), to->path) != 0)
        lp_request_fail(request, LP_STATUS_BAD_REQUEST, "The file's name is empty or too long.");
    else if (lp_os_is_other_than_file(to->path))
        lp_request_fail(request, LP_STATUS_BAD_REQUEST, "%s is not a regular file.", to->path);
    else if (lp_live_writes_to(request->service->live, to->path))
        lp_request_fail(request, LP_STATUS_BAD_REQUEST, "%s is the file being recorded to.",
                        to->path);
    lp_buffer_free(&path);
    return !lp_request_failed(request);
}

static void reply_saved(lp_request *request, const destination *to) {
    lp_json_string(&request->reply, "path", to->path);
    lp_json_uint(&request->reply, "bytes", lp_os_status_of(LP_HERE, to->path).size);
}

static int snapshot(lp_request *request, lp_session *session, lapse_error *error) {
    destination to;
    lp_os_file file;
    if (!read_destination(request, &to))
        return 0;
    int cause = lp_os_create_file(&file, to.path, to.overwrite);
    if (cause) {
        fail_to_write(request, &to, cause);
        return 0;
    }
    cause = lp_session_snapshot(session, &file, error);
    reply_saved(request, &to);
    return cause;
}

static void route_live_snapshot(lp_request *request) {
    lp_command_session(request, snapshot);
}

typedef struct run_copy {
    const lp_live_run *run;
    bool had_ended; /* before its trace was opened */
    lapse_trace *trace;
} run_copy;

/* A run that goes on is cut cleanly, with its open zones as unfinished. One whose end was lost,
 * even while this was copying, stays incomplete. */
static bool is_complete(const run_copy *copy) {
    if (copy->had_ended)
        return lapse_trace_get_info(copy->trace)->complete;
    lp_live_hold(copy->run->live);
    lp_session_end end = lp_live_run_status(copy->run).end;
    lp_live_let_go(copy->run->live);
    return end == LP_END_NONE || end == LP_END_FINISHED;
}

static int write_copy(void *context, FILE *stream) {
    const run_copy *copy = context;
    lp_trace_output output;
    if (!lp_trace_output_open(&output, stream, lp_store_start_time(copy->trace)))
        return ENOMEM;
    bool copied = lp_copy_trace(copy->trace, LP_WHOLE_TRACE, output.encoder);
    int cause = lp_trace_output_close(&output, is_complete(copy));
    return lp_progress_is_cancelled() ? ECANCELED : copied ? cause : ENOMEM;
}

/* Finds the run that is asked for, which is the latest unless the client names the one that it
 * shows. Returns a descriptor of its file, or -1 if the request has failed. */
static int open_run(lp_request *request, const lp_live_run *latest, run_copy *copy) {
    int64_t number = lp_optional_int(request, "run", 1, latest->number, latest->number);
    const lp_live_run *run = latest;
    while (run->number > number && run->earlier)
        run = run->earlier;
    lp_session_status status = lp_live_run_status(run);
    *copy = (run_copy){.run = run, .had_ended = status.state == LP_SESSION_DISCONNECTED};
    if (!status.has_trace)
        lp_request_fail(request, LP_STATUS_UNAVAILABLE, "Nothing has been recorded yet.");
    if (lp_request_failed(request))
        return -1;
    int file = run->file.reader >= 0 ? lp_os_duplicate(run->file.reader)
                                     : lp_os_open(LP_HERE, run->file.path);
    if (file < 0)
        lp_request_fail(request, LP_STATUS_NOT_FOUND, "Cannot read run %u from %s: %s.",
                        run->number, run->file.path, strerror(errno));
    return file;
}

static void save_copy(lp_request *request, run_copy *copy, const destination *to) {
    int cause = lp_write_whole_file(to->path, to->overwrite, write_copy, copy);
    if (cause == ECANCELED)
        lp_request_fail_cancelled(request);
    else if (cause)
        fail_to_write(request, to, cause);
    if (cause)
        return;
    const lapse_trace_info *info = lapse_trace_get_info(copy->trace);
    lp_live_note_saved(copy->run->live, copy->run->number,
                       &(lp_saved_copy){(char *)to->path, info->end, info->zones, copy->had_ended});
    reply_saved(request, to);
}

static void route_live_save(lp_request *request) {
    lp_live *live = lp_required_live(request);
    if (!live)
        return;
    destination to;
    run_copy copy;
    const lp_live_run *latest = lp_live_hold(live);
    int file = read_destination(request, &to) ? open_run(request, latest, &copy) : -1;
    lp_live_let_go(live);
    if (file < 0)
        return;
    lapse_error error;
    copy.trace = lp_open_run_trace(file, &error);
    if (!copy.trace) {
        lp_request_fail(request, LP_STATUS_FAILED, "%s", error.text);
        return;
    }
    save_copy(request, &copy, &to);
    lapse_trace_close(copy.trace);
}

static const lp_route routes[] = {LP_POST("live/snapshot", route_live_snapshot, NO_TRACE),
                                  LP_POST("live/save", route_live_save, OWN_TRACE),
                                  {0}};

const lp_api lp_saving_api = {.routes = routes};
