/* A running program: its status, and what may be changed there. */
#include "capture/settings.h"
#include "format/block.h"
#include "query/search.h"
#include "server/routes/routes.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>

static void reply_parameters(lp_request *request, lp_session *session) {
    lp_json *json = &request->reply;
    size_t count = 0;
    lp_live_parameter *parameters = lp_session_parameters(session, &count);
    lp_json_begin_array(json, "parameters");
    for (size_t i = 0; i < count; i++) {
        lp_json_begin_object(json, NULL);
        lp_json_string(json, "name", parameters[i].name);
        lp_json_string(json, "type", lp_parameter_type_name(parameters[i].type));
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
    lp_json_bool(json, "suspended", status.is_suspended);
    lp_json_bool(json, "recording", status.is_recording);
    lp_json_bool(json, "sampling", status.records_cpu_samples);
    lp_json_bool(json, "switches", status.records_context_switches);
    lp_json_bool(json, "flight_recorder", status.has_flight_recorder);
    reply_parameters(request, run->session);
    lp_json_end_object(json);
    lp_live_let_go(live);
}

lp_live *lp_required_live(lp_request *request) {
    if (!request->service->live)
        lp_request_fail(request, LP_STATUS_UNAVAILABLE, "This is a file, not a running program.");
    /* It may have lain in the socket while the server was stopped, until its client gave up. */
    else if (poll(&(struct pollfd){.fd = request->socket, .events = POLLRDHUP}, 1, 0) > 0)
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

void lp_route_live_suspend(lp_request *request) {
    lp_command_session(request, suspend);
}

static int resume(lp_request *request, lp_session *session, lapse_error *error) {
    (void)request;
    return lp_session_set_suspended(session, false, error);
}

void lp_route_live_resume(lp_request *request) {
    lp_command_session(request, resume);
}

static int switch_sampling(lp_request *request, lp_session *session, lapse_error *error) {
    bool on = lp_required_int(request, "on", 0, 1);
    return lp_request_failed(request) ? 0 : lp_session_set_cpu_samples(session, on, error);
}

void lp_route_live_sampling(lp_request *request) {
    lp_command_session(request, switch_sampling);
}

static int switch_switches(lp_request *request, lp_session *session, lapse_error *error) {
    bool on = lp_required_int(request, "on", 0, 1);
    return lp_request_failed(request) ? 0 : lp_session_set_context_switches(session, on, error);
}

void lp_route_live_switches(lp_request *request) {
    lp_command_session(request, switch_switches);
}

void lp_route_live_stop(lp_request *request) {
    lp_live *live = lp_required_live(request);
    if (live)
        lp_live_stop(live);
}

void lp_route_live_start(lp_request *request) {
    lp_live *live = lp_required_live(request);
    lapse_error error;
    if (live && !lp_live_start(live, &error))
        lp_request_fail(request, LP_STATUS_UNAVAILABLE, "%s", error.text);
}

static void reply_site(lp_json *json, const lp_live_site *site) {
    lp_json_begin_object(json, NULL);
    lp_json_string(json, "name", site->name);
    lp_json_string(json, "file", site->file);
    lp_json_uint(json, "line", site->line);
    lp_json_string(json, "status", lp_status_name(site->status));
    lp_json_int(json, "threshold_ns", site->threshold_ns);
    lp_json_int(json, "source_threshold_ns", site->source_threshold_ns);
    lp_json_end_object(json);
}

/* The program's sites have no ids in the trace, so the two are matched by content. */
static uint64_t site_key(const char *name, const char *file, uint32_t line) {
    return lp_hash_string(lp_hash_string(line, name), file);
}

static bool collect_site_keys(const lapse_trace *trace, const bool *wanted, lp_map *keys) {
    const lapse_definition *site;
    for (lapse_id id = 1; (site = lapse_trace_definition(trace, id)); id++)
        if (wanted[id] &&
            !lp_map_insert(keys, site_key(site->name, site->file, (uint32_t)site->line)))
            return false;
    return true;
}

static int list_sites(lp_request *request, lp_session *session, lapse_error *error) {
    lp_page page = lp_required_page(request);
    const char *search = lp_optional_text(request, "search");
    lp_live_site *sites;
    size_t count;
    int cause = lp_session_sites(session, &sites, &count, error);
    if (cause)
        return cause;
    const bool *in_scope = lp_request_sites_in_scope(request);
    lp_map keys = {0};
    lp_request_check(request, !in_scope || collect_site_keys(request->trace, in_scope, &keys));
    uint64_t total = 0;
    lp_json_begin_array(&request->reply, "rows");
    for (size_t i = 0; i < count; i++)
        if ((lp_search_finds(search, lp_text_of(sites[i].name)) ||
             lp_search_finds(search, lp_text_of(sites[i].file))) &&
            (!in_scope ||
             lp_map_find(&keys, site_key(sites[i].name, sites[i].file, sites[i].line))) &&
            lp_page_has(page, total++))
            reply_site(&request->reply, &sites[i]);
    lp_json_end_array(&request->reply);
    lp_json_uint(&request->reply, "total", total);
    lp_map_free(&keys);
    free(sites);
    return 0;
}

void lp_route_live_sites(lp_request *request) {
    lp_command_session(request, list_sites);
}

static int change_site(lp_request *request, lp_session *session, lapse_error *error) {
    const char *name = lp_required_text(request, "name");
    const char *status_name = lp_optional_text(request, "status");
    lapse_status status = LAPSE_ON;
    if (status_name && !lp_parse_status(status_name, &status))
        lp_request_fail(request, LP_STATUS_BAD_REQUEST,
                        "The parameter 'status' must be " LP_STATUS_FORMS ", not '%.40s'.",
                        status_name);
    int64_t threshold =
        lp_optional_int(request, "threshold_ns", LAPSE_NO_THRESHOLD, LP_MAX_TIME, INT64_MIN);
    if (lp_request_failed(request))
        return 0;
    int cause =
        status_name ? lp_session_set_status(session, name, LP_EXACT_NAME, status, error) : 0;
    return cause || threshold == INT64_MIN
               ? cause
               : lp_session_set_threshold(session, name, LP_EXACT_NAME, threshold, error);
}

void lp_route_live_site(lp_request *request) {
    lp_command_session(request, change_site);
}

static int set_parameter(lp_request *request, lp_session *session, lapse_error *error) {
    const char *name = lp_required_text(request, "name");
    int64_t value = lp_required_int(request, "value", INT64_MIN, INT64_MAX);
    return lp_request_failed(request) ? 0 : lp_session_set_parameter(session, name, value, error);
}

void lp_route_live_parameter(lp_request *request) {
    lp_command_session(request, set_parameter);
}
