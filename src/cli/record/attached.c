#include "cli/record/attached.h"

#include "cli/event_lods.h"
#include "cli/live_session.h"
#include "cli/record/report.h"
#include "os/tools/signal_relay.h"
#include "os/tools/signals.h"
#include "os/tools/system.h"

/* False if it was not reached. */
static bool wait_for_program(lp_session *session, bool is_quiet) {
    lp_session_status told = {0};
    while (!lp_os_take_interrupt(0).signal_number) {
        lp_session_status status = lp_session_await(session, LP_SESSION_WAITING, LP_LOOK_PERIOD_NS);
        if (status.state == LP_SESSION_CONNECTED && !is_quiet && status.is_watched_from_outside)
            lp_notify("attached to %s (%s); Ctrl-C detaches", status.program, status.target);
        else if (status.state == LP_SESSION_CONNECTED && !is_quiet)
            lp_notify("attached to %s (process %u) at %s; Ctrl-C detaches", status.program,
                      (unsigned)status.process_id, status.target);
        if (status.state != LP_SESSION_WAITING)
            return status.state == LP_SESSION_CONNECTED;
        if (!is_quiet && strcmp(status.detail, told.detail) != 0)
            lp_notify("waiting: %s", status.detail);
        told = status;
    }
    return false;
}

static void follow_program(lp_session *session, int64_t duration_ns, bool shows_status) {
    int64_t elapsed = 0, next_status = 0;
    lp_session_status told = {0};
    for (int64_t start = lp_os_monotonic_ns();
         !lp_os_take_interrupt(0).signal_number && (!duration_ns || elapsed < duration_ns);
         elapsed = lp_os_monotonic_ns() - start) {
        lp_session_status status =
            lp_session_await(session, LP_SESSION_CONNECTED, LP_LOOK_PERIOD_NS);
        if (status.state != LP_SESSION_CONNECTED)
            break;
        if (shows_status && !told.stopped_ns != !status.stopped_ns) {
            lp_clear_status_line();
            lp_notify_of_stopping(&told, &status);
        }
        told = status;
        if (shows_status && !status.stopped_ns && elapsed >= next_status) {
            lp_show_status_line(status.is_suspended, elapsed, &status.totals);
            next_status = elapsed + LP_STATUS_LINE_PERIOD_NS;
        }
    }
    if (shows_status)
        lp_clear_status_line();
}

int lp_record_attached(const lp_arguments *arguments, const char *path) {
    lp_settings given = {0};
    lp_check_attach_settings(arguments, &given);
    bool is_quiet = lp_option_given(arguments, "quiet");
    uint32_t process = lp_option_process(arguments);
    lp_os_file file;
    lp_create_trace_file(arguments, path, &file);
    lp_os_hold_interrupts(true);

    lapse_error error;
    unsigned flags = given.start_suspended ? LP_ATTACH_SUSPENDED : 0;
    lp_session *session =
        process ? lp_session_attach_process(process, &given.sampling, flags, &file, &error)
                : lp_session_attach(lp_option_text(arguments, "connect"), flags, &file, &error);
    if (!session)
        lp_fail("%s", error.text);
    bool is_reached = wait_for_program(session, is_quiet);
    bool has_rules = !is_reached || lp_send_attach_settings(session, arguments);
    if (is_reached && has_rules)
        follow_program(session, given.duration_ns, !is_quiet && lp_terminal_is_capable(LP_STDERR));
    lp_os_limit_pipe_waits(LP_PIPE_PATIENCE_NS);
    lp_session_status status = lp_session_close(session);

    if (!status.has_trace || status.end == LP_END_FAILED)
        lp_fail("%s", status.detail);
    if (status.end != LP_END_FINISHED || !is_quiet)
        lp_notify("%s", status.detail);
    lp_finish_recording_with_event_lods(arguments, path, &status.totals);
    lp_notify_of_lost_zones(path, &status.totals);
    if (!is_quiet)
        lp_notify_of_written_trace(path, &status.totals);
    return has_rules ? 0 : LP_EXIT_ERROR;
}
