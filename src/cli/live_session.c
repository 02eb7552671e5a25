#include "cli/live_session.h"

#include "cli/record_report.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#define LOOK_PERIOD_NS (10 * LP_MILLISECOND)

void lp_create_trace_file(const lp_arguments *arguments, const char *path, lp_os_file *file) {
    int error = lp_os_create_file(file, path, lp_option_given(arguments, "force"));
    if (error == EEXIST)
        lp_fail("%s exists; use -f to overwrite it", path);
    if (error)
        lp_fail("cannot write %s: %s", path, strerror(error));
}

void lp_check_attach_settings(const lp_arguments *arguments, lp_settings *given) {
    static const char *const changeable[] = {"suspended",        "duration",   "status",
                                             "min-duration",     "sample",     "cpu-samples",
                                             "context-switches", "sample-rate"};
    for (const lp_setting *setting = lp_setting_table(); setting->variable; setting++) {
        if (!setting->flag || !lp_option_given(arguments, setting->flag))
            continue;
        bool is_changeable = false;
        for (size_t i = 0; i < sizeof changeable / sizeof *changeable; i++)
            is_changeable |= strcmp(setting->flag, changeable[i]) == 0;
        if (!is_changeable)
            lp_fail_usage(arguments, "--%s does not go with --connect; start the program with %s",
                          setting->flag, setting->variable);
        unsigned position = 0;
        for (const char *value; (value = lp_option_next(arguments, setting->flag, &position));)
            if (!setting->parse(given, setting->value ? value : "1"))
                lp_option_refuse(setting->flag, value, setting->forms);
    }
}

static bool send_rules(lp_session *session, const lp_arguments *arguments, const char *flag,
                       lp_rule_kind kind) {
    unsigned position = 0;
    for (const char *list; (list = lp_option_next(arguments, flag, &position));) {
        while (*list) {
            char pattern[LP_PATTERN_SIZE];
            int64_t value;
            lapse_error error;
            list = lp_take_rule(list, kind, pattern, &value);
            int failure =
                kind == LP_RULE_STATUS
                    ? lp_session_set_status(session, pattern, LP_NAME_PATTERN, (lapse_status)value,
                                            &error)
                    : lp_session_set_threshold(session, pattern, LP_NAME_PATTERN, value, &error);
            if (failure && failure != ENOTCONN) {
                lp_tell("--%s: %s", flag, error.text);
                return false;
            }
        }
    }
    return true;
}

/* What cannot be had is told, and the rest is recorded all the same. */
static void send_sampling(lp_session *session, const lp_arguments *arguments) {
    lp_settings given = {0};
    lapse_error error;
    lp_check_attach_settings(arguments, &given);
    const lp_sampling_wish *wish = &given.sampling;
    bool has_only_rate = wish->rate && !lp_sampling_is_wished(wish);
    if (wish->rate && lp_session_set_sample_rate(session, wish->rate, &error))
        lp_tell("%s", error.text);
    if ((wish->cpu_samples || has_only_rate) && lp_session_set_cpu_samples(session, true, &error))
        lp_tell("%s", error.text);
    if ((wish->context_switches || has_only_rate) &&
        lp_session_set_context_switches(session, true, &error))
        lp_tell("%s", error.text);
}

bool lp_send_attach_settings(lp_session *session, const lp_arguments *arguments) {
    send_sampling(session, arguments);
    return send_rules(session, arguments, "status", LP_RULE_STATUS) &&
           send_rules(session, arguments, "min-duration", LP_RULE_THRESHOLD);
}

static bool is_interrupted(const sigset_t *endings) {
    const struct timespec at_once = {0, 0};
    return sigtimedwait(endings, NULL, &at_once) > 0;
}

/* False if it was not reached. */
static bool wait_for_program(lp_session *session, const sigset_t *endings, bool is_quiet) {
    lp_session_status told = {0};
    while (!is_interrupted(endings)) {
        lp_session_status status = lp_session_await(session, LP_SESSION_WAITING, LOOK_PERIOD_NS);
        if (status.state == LP_SESSION_CONNECTED && !is_quiet)
            lp_tell("attached to %s (process %u) at %s; Ctrl-C detaches", status.program,
                    (unsigned)status.process_id, status.target);
        if (status.state != LP_SESSION_WAITING)
            return status.state == LP_SESSION_CONNECTED;
        if (!is_quiet && strcmp(status.detail, told.detail) != 0)
            lp_tell("waiting: %s", status.detail);
        told = status;
    }
    return false;
}

static void follow_program(lp_session *session, const sigset_t *endings, int64_t duration_ns,
                           bool shows_status) {
    int64_t elapsed = 0, next_status = 0;
    for (int64_t start = lp_os_monotonic_ns();
         !is_interrupted(endings) && (!duration_ns || elapsed < duration_ns);
         elapsed = lp_os_monotonic_ns() - start) {
        lp_session_status status = lp_session_await(session, LP_SESSION_CONNECTED, LOOK_PERIOD_NS);
        if (status.state != LP_SESSION_CONNECTED)
            break;
        if (shows_status && elapsed >= next_status) {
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
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    sigaddset(&endings, SIGHUP);
    lp_os_file file;
    lp_create_trace_file(arguments, path, &file);
    sigprocmask(SIG_BLOCK, &endings, NULL);
    signal(SIGPIPE, SIG_IGN);

    lapse_error error;
    lp_session *session =
        lp_session_attach(lp_option_text(arguments, "connect"),
                          given.start_suspended ? LP_ATTACH_SUSPENDED : 0, &file, &error);
    if (!session)
        lp_fail("%s", error.text);
    bool is_reached = wait_for_program(session, &endings, is_quiet);
    bool has_rules = !is_reached || lp_send_attach_settings(session, arguments);
    if (is_reached && has_rules)
        follow_program(session, &endings, given.duration_ns,
                       !is_quiet && lp_terminal_is_capable(STDERR_FILENO));
    lp_session_status status = lp_session_close(session);

    if (!status.has_trace || status.end == LP_END_FAILED)
        lp_fail("%s", status.detail);
    if (status.end != LP_END_FINISHED || !is_quiet)
        lp_tell("%s", status.detail);
    lp_tell_of_lost_zones(path, &status.totals);
    if (!is_quiet)
        lp_tell_of_written_trace(path, &status.totals);
    return has_rules ? 0 : LP_EXIT_ERROR;
}
