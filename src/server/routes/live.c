/* A running program: its status, and what may be changed there. */
#include "server/routes/live.h"

#include "os/tools/connections.h"
#include "query/live_columns.h"
#include "server/routes/routes.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

static void reply_parameters(lp_request *request, lp_session *session) {
    lp_json *json = &request->reply;
    size_t count = 0;
    lp_live_parameter *parameters = lp_session_parameters(session, &count);
    lp_json_begin_array(json, "parameters");
    for (size_t i = 0; i < count; i++) {
        lp_json_begin_object(json, NULL);
        lp_reply_columns(request, lp_live_parameter_columns, &parameters[i], "name type");
        lp_reply_wide(request, "value", "%" PRId64, parameters[i].value);
        lp_json_end_object(json);
    }
    lp_json_end_array(json);
    free(parameters);
}

static void reply_files(lp_json *json, const lp_live_run *run, bool has_trace) {
    lp_json_uint(json, "run", run->number);
    lp_json_string(json, "file", has_trace ? run->file.path : "");
    lp_json_bool(json, "file_is_named", run->is_named);
    if (run->saved.path) {
        lp_json_begin_object(json, "saved");
        lp_json_string(json, "path", run->saved.path);
        lp_json_int(json, "end", run->saved.end);
        lp_json_uint(json, "zones", run->saved.zones);
        lp_json_bool(json, "whole", run->saved.is_whole);
        lp_json_end_object(json);
    } else {
        lp_json_null(json, "saved");
    }
    const lp_live_run *before = lp_live_run_before(run);
    if (before) {
        lp_json_begin_object(json, "earlier");
        lp_json_uint(json, "run", before->number);
        lp_json_string(json, "path", lp_live_run_path(before));
        lp_json_string(json, "detail", before->last.detail);
        lp_json_bool(json, "saved", before->is_named || before->saved.is_whole);
        lp_json_end_object(json);
    } else {
        lp_json_null(json, "earlier");
    }
}

void lp_reply_origin_members(lp_request *request) {
    static const char *const states[] = {"waiting", "connected", "disconnected"};
    lp_json *json = &request->reply;
    lp_live *live = request->service->live;
    if (!live) {
        lp_json_string(json, "path", request->service->options.path);
        lp_json_null(json, "live");
        return;
    }
    const lp_live_run *run = lp_live_hold(live);
    lp_session_status status = lp_live_status(live);
    lp_json_string(json, "path", run->is_named || run->saved.is_whole ? lp_live_run_path(run) : "");
    lp_json_begin_object(json, "live");
    lp_json_string(json, "state", states[status.state]);
    lp_json_string(json, "target", status.target);
    lp_json_string(json, "detail", status.detail);
    lp_json_int(json, "stopped_ns", status.stopped_ns);
    lp_json_bool(json, "awaits_restart", lp_live_awaits_restart(live));
    reply_files(json, run, status.has_trace);
    lp_json_uint(json, "received_bytes", status.totals.bytes);
    lp_json_uint(json, "bytes_per_second", status.bytes_per_second);
    lp_json_uint(json, "memory_bytes", status.memory_bytes);
    lp_json_uint(json, "backlog_bytes", status.backlog_bytes);
    if (status.frame_ns)
        lp_json_int(json, "frame_ns", status.frame_ns);
    else
        lp_json_null(json, "frame_ns");
    lp_reply_columns(
        request, lp_live_status_columns, &status,
        "suspended recording sampling=cpu_samples switches=context_switches flight_recorder");
    reply_parameters(request, run->session);
    lp_json_end_object(json);
    lp_live_let_go(live);
}

lp_live *lp_required_live(lp_request *request) {
    if (!request->service->live)
        lp_request_fail(request, LP_STATUS_UNAVAILABLE, "This is a file, not a running program.");
    /* It may have lain in the socket while the server was stopped, until its client gave up. */
    else if (lp_os_peer_has_left(request->socket))
        lp_request_fail_cancelled(request);
    return lp_request_failed(request) ? NULL : request->service->live;
}

void lp_command_session(lp_request *request, lp_session_command *give) {
    lp_live *live = lp_required_live(request);
    if (!live)
        return;
    lapse_error error;
    const lp_live_run *run = lp_live_hold(live);
    if (lp_optional_int(request, "run", 1, UINT32_MAX, run->number) != run->number)
        lp_request_fail(request, LP_STATUS_UNAVAILABLE,
                        "That run has ended, and the program has been started again.");
    int cause = lp_request_failed(request) ? 0 : give(request, run->session, &error);
    lp_live_let_go(live);
    if (cause)
        lp_request_fail(request, cause == ENOENT ? LP_STATUS_NOT_FOUND : LP_STATUS_UNAVAILABLE,
                        "%s", error.text);
}

static int suspend(lp_request *request, lp_session *session, lapse_error *error) {
    (void)request;
    return lp_session_set_suspended(session, true, error);
}

static void route_live_suspend(lp_request *request) {
    lp_command_session(request, suspend);
}

static int resume(lp_request *request, lp_session *session, lapse_error *error) {
    (void)request;
    return lp_session_set_suspended(session, false, error);
}

static void route_live_resume(lp_request *request) {
    lp_command_session(request, resume);
}

static void route_live_stop(lp_request *request) {
    lp_live *live = lp_required_live(request);
    if (live)
        lp_live_stop(live);
}

static void route_live_start(lp_request *request) {
    lp_live *live = lp_required_live(request);
    lapse_error error;
    if (live && !lp_live_start(live, &error))
        lp_request_fail(request, LP_STATUS_UNAVAILABLE, "%s", error.text);
}

static int set_parameter(lp_request *request, lp_session *session, lapse_error *error) {
    const char *name = lp_required_text(request, "name");
    int64_t value = lp_required_int(request, "value", INT64_MIN, INT64_MAX);
    return lp_request_failed(request) ? 0 : lp_session_set_parameter(session, name, value, error);
}

static void route_live_parameter(lp_request *request) {
    lp_command_session(request, set_parameter);
}

static const lp_route routes[] = {LP_POST("live/parameter", route_live_parameter, NO_TRACE),
                                  LP_POST("live/suspend", route_live_suspend, NO_TRACE),
                                  LP_POST("live/resume", route_live_resume, NO_TRACE),
                                  LP_POST("live/stop", route_live_stop, NO_TRACE),
                                  LP_POST("live/start", route_live_start, NO_TRACE),
                                  {0}};

const lp_api lp_live_api = {.routes = routes};
