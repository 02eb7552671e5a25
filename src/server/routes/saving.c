/* Writing a live trace, or a snapshot of the program's flight recorder, to a file. */
#include "analysis/progress.h"
#include "convert/copy.h"
#include "convert/trace_output.h"
#include "server/routes/routes.h"
#include "server/whole_file.h"
#include "store/store.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct destination {
    char path[LP_PATH_SIZE]; /* absolute */
    bool overwrite;
} destination;

static void fail_to_write(lp_request *request, const destination *to, int cause) {
    if (cause == EEXIST)
        lp_request_fail(request, LP_STATUS_EXISTS, "%s exists.", to->path);
    else
        lp_request_fail(request, LP_STATUS_BAD_REQUEST, "Cannot write %s: %s.", to->path,
                        strerror(cause));
}

/* The session is held. False if the request has failed. */
static bool read_destination(lp_request *request, destination *to) {
    const char *typed = lp_required_text(request, "path"), *home = getenv("HOME");
    to->overwrite = lp_optional_flag(request, "overwrite");
    /* No shell has seen what was typed. */
    bool is_at_home = home && strncmp(typed, "~/", 2) == 0;
    lp_buffer path = {0};
    lp_put_format(&path, "%s%s", is_at_home ? home : "", typed + is_at_home);
    struct stat status;
    if (!*typed || lp_os_absolute_path(lp_buffer_chars(&path), to->path) != 0)
        lp_request_fail(request, LP_STATUS_BAD_REQUEST, "The file's name is empty or too long.");
    else if (stat(to->path, &status) == 0 && !S_ISREG(status.st_mode))
        lp_request_fail(request, LP_STATUS_BAD_REQUEST, "%s is not a regular file.", to->path);
    else if (lp_live_writes_to(request->service->live, to->path))
        lp_request_fail(request, LP_STATUS_BAD_REQUEST, "%s is the file being recorded to.",
                        to->path);
    lp_buffer_free(&path);
    return !lp_request_failed(request);
}

static void reply_saved(lp_request *request, const destination *to) {
    struct stat status;
    lp_json_string(&request->reply, "path", to->path);
    lp_json_int(&request->reply, "bytes", stat(to->path, &status) == 0 ? status.st_size : 0);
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

void lp_route_live_snapshot(lp_request *request) {
    lp_command_session(request, snapshot);
}

/* Zones that are open just now become unfinished, in a file that is complete. */
static int write_copy(void *trace, FILE *stream) {
    lp_trace_output output;
    if (!lp_trace_output_open(&output, stream, lp_store_start_time(trace)))
        return ENOMEM;
    bool copied = lp_copy_trace(trace, LP_WHOLE_TRACE, output.encoder);
    int cause = lp_trace_output_close(&output, true);
    return lp_progress_is_cancelled() ? ECANCELED : copied ? cause : ENOMEM;
}

void lp_route_live_save(lp_request *request) {
    lp_live *live = lp_required_live(request);
    if (!live)
        return;
    destination to;
    lp_live_hold(live);
    read_destination(request, &to);
    lp_live_let_go(live);
    if (!lapse_trace_get_info(request->trace)->last_id)
        lp_request_fail(request, LP_STATUS_UNAVAILABLE, "Nothing has been recorded yet.");
    if (lp_request_failed(request))
        return;
    int cause = lp_write_whole_file(to.path, to.overwrite, write_copy, request->trace);
    if (cause == ECANCELED) {
        lp_request_fail_cancelled(request);
    } else if (cause) {
        fail_to_write(request, &to, cause);
    } else {
        lp_live_note_saved(live, to.path);
        reply_saved(request, &to);
    }
}
