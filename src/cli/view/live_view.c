#include "cli/view/live_view.h"

#include "cli/live_session.h"
#include "cli/record/report.h"
#include "os/tools/files.h"
#include "os/tools/signals.h"
#include "text/units.h"

#define STATUS_PERIOD_NS (50 * LP_MILLISECOND)

/* What has been told of the latest run, and done for it. */
typedef struct watched_run {
    unsigned number;
    lp_session_status status;
    bool was_interrupted;
    int64_t stop_at_ns; /* 0 for never */
} watched_run;

/* The file is named from the start, should the server be killed. */
static void notify_of_changes(const lp_live_run *run, const lp_session_status *told,
                              const lp_session_status *status) {
    if (status->has_trace && !told->has_trace)
        lp_notify("connected to %s; recording to %s", status->target, run->file.path);
    lp_notify_of_stopping(told, status);
    if (*status->detail && strcmp(status->detail, told->detail) != 0)
        lp_notify("%s", status->detail);
    if (status->state == LP_SESSION_DISCONNECTED && status->state != told->state &&
        status->has_trace)
        lp_notify("the viewer stays until Ctrl-C");
}

/* The options apply to each run anew. */
static void apply_attach_options(const lp_arguments *arguments, const lp_live_run *run,
                                 watched_run *watched) {
    int64_t duration = lp_option_duration(arguments, "duration", 0);
    watched->stop_at_ns = duration ? lp_os_monotonic_ns() + duration : 0;
    lp_send_attach_settings(run->session, arguments);
}

static void look_at_run(const lp_arguments *arguments, lp_live *live, watched_run *watched) {
    const lp_live_run *run = lp_live_hold(live);
    lp_session_status status = lp_live_run_status(run);
    if (run->number != watched->number)
        *watched = (watched_run){.number = run->number};
    notify_of_changes(run, &watched->status, &status);
    bool is_connected = status.state == LP_SESSION_CONNECTED;
    if (!arguments->program && is_connected && watched->status.state != status.state)
        apply_attach_options(arguments, run, watched);
    watched->status = status;
    lp_live_let_go(live);
    if (is_connected && watched->stop_at_ns && lp_os_monotonic_ns() >= watched->stop_at_ns)
        lp_live_stop(live);
}

/* A Ctrl-C that is typed while the command runs is meant for the command, and leaves the viewer. */
void lp_watch_live_view(const lp_arguments *arguments, lp_live *live) {
    for (watched_run watched = {0};;) {
        lp_interrupt taken = lp_os_take_interrupt(STATUS_PERIOD_NS);
        bool is_for_command = taken.was_typed && arguments->program && !watched.was_interrupted &&
                              watched.status.state != LP_SESSION_DISCONNECTED;
        if (taken.signal_number && !is_for_command)
            return;
        look_at_run(arguments, live, &watched);
        lp_live_attend(live);
        watched.was_interrupted |= is_for_command;
        if (is_for_command && watched.status.state != LP_SESSION_DISCONNECTED)
            lp_notify("Ctrl-C again stops the server");
    }
}

typedef struct view_outcome {
    bool has_failed, has_unsaved;
} view_outcome;

static void notify_of_run(void *context, const lp_live_run *run) {
    view_outcome *outcome = context;
    bool has_failed = run->last.end == LP_END_FAILED;
    outcome->has_failed |= has_failed;
    if (has_failed)
        lp_notify("%s", run->last.detail);
    if (!run->last.has_trace)
        return;
    if (run->is_named && !has_failed) {
        lp_notify_of_written_trace(run->file.path, &run->last.totals);
    } else if (!run->is_named && lp_os_status_of(LP_HERE, run->file.path).kind != LP_PATH_NOTHING) {
        lp_notify("kept the recording in %s", run->file.path);
        outcome->has_unsaved = true;
    } else if (run->saved.is_whole) {
        lp_notify("the recording was saved as %s", run->saved.path);
    }
}

int lp_finish_live_view(lp_live *live) {
    view_outcome outcome = {0};
    lp_live_destroy(live, notify_of_run, &outcome);
    if (outcome.has_unsaved)
        lp_notify(
            "old recordings there are removed beyond %s; move out those that you want to keep",
            lp_bytes_label(LP_UNSAVED_LIMIT_BYTES).text);
    return outcome.has_failed ? LP_EXIT_ERROR : 0;
}
