#include "cli/live_session.h"

#include "cli/output_file.h"

#include <errno.h>

void lp_create_trace_file(const lp_arguments *arguments, const char *path, lp_os_file *file) {
    int error = lp_os_create_file(file, path, lp_option_given(arguments, "force"));
    if (error)
        lp_fail_to_write(path, file, error);
}

uint32_t lp_option_process(const lp_arguments *arguments) {
    return (uint32_t)lp_option_number(arguments, "pid", 0, 1, INT32_MAX);
}

bool lp_option_refuses_switches(const lp_arguments *arguments) {
    bool refuses = lp_option_given(arguments, "no-context-switches");
    if (refuses && lp_option_given(arguments, "context-switches"))
        lp_fail_usage(arguments, "--no-context-switches does not go with --context-switches");
    return refuses;
}

static bool is_among(const char *flag, const char *const *flags) {
    while (*flags && strcmp(flag, *flags) != 0)
        flags++;
    return *flags;
}

void lp_check_attach_settings(const lp_arguments *arguments, lp_settings *given) {
    static const char *const changeable[] = {"suspended",        "duration",    "status",
                                             "min-duration",     "sample",      "cpu-samples",
                                             "context-switches", "sample-rate", NULL};
    static const char *const borrowed[] = {"sample-unwind", "counters", NULL};
    static const char *const preloaded[] = {"heap", "heap-sample", "heap-resolution", "locks",
                                            NULL};
    bool is_by_pid = lp_option_process(arguments);
    if (is_by_pid)
        given->sampling = (lp_sampling_config){.rate = LP_USUAL_SAMPLE_RATE, .unwinds = true};
    for (const lp_setting *setting = lp_setting_table(); setting->variable; setting++) {
        if (!setting->flag || !lp_option_given(arguments, setting->flag))
            continue;
        if (is_among(setting->flag, preloaded))
            lp_fail_usage(arguments,
                          "--%s does not go with --%s, since it has to start the program",
                          setting->flag, is_by_pid ? "pid" : "connect");
        if (!is_among(setting->flag, changeable) &&
            !(is_by_pid && is_among(setting->flag, borrowed)))
            lp_fail_usage(arguments, "--%s does not go with --%s; start the program with %s",
                          setting->flag, is_by_pid ? "pid" : "connect", setting->variable);
        unsigned position = 0;
        for (const char *value; (value = lp_option_next(arguments, setting->flag, &position));)
            if (!setting->parse(given, setting->value ? value : "1"))
                lp_option_refuse(setting->flag, value, setting->forms);
    }
    if (is_by_pid && !given->sampling.cpu_samples && !given->sampling.context_switches)
        given->sampling.cpu_samples = given->sampling.context_switches = true;
    if (!lp_option_refuses_switches(arguments))
        return;
    if (!is_by_pid)
        lp_fail_usage(arguments, "--no-context-switches does not go with --connect; use lapse "
                                 "control context-switches off");
    given->sampling.context_switches = false;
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
                lp_notify("--%s: %s", flag, error.text);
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
    const lp_sampling_config *mode = &given.sampling;
    bool has_only_rate = mode->rate && !lp_sampling_is_enabled(mode);
    if (mode->rate && lp_session_set_sample_rate(session, mode->rate, &error))
        lp_notify("%s", error.text);
    if ((mode->cpu_samples || has_only_rate) && lp_session_set_cpu_samples(session, true, &error))
        lp_notify("%s", error.text);
    if ((mode->context_switches || has_only_rate) &&
        lp_session_set_context_switches(session, true, &error))
        lp_notify("%s", error.text);
}

/* A recorder has said so itself. */
static void notify_of_missing_sampling(lp_session *session, const lp_arguments *arguments) {
    lp_settings given = {0};
    lp_check_attach_settings(arguments, &given);
    lp_session_status status = lp_session_get_status(session);
    bool lacks_samples = given.sampling.cpu_samples && !status.records_cpu_samples;
    if (!status.is_watched_from_outside &&
        (lacks_samples || (given.sampling.context_switches && !status.records_context_switches)))
        lp_notify("the program cannot record %s; lapse info tells why",
                  lacks_samples ? "samples" : "context switches");
}

bool lp_send_attach_settings(lp_session *session, const lp_arguments *arguments) {
    if (lp_option_process(arguments))
        notify_of_missing_sampling(session, arguments);
    else
        send_sampling(session, arguments);
    return send_rules(session, arguments, "status", LP_RULE_STATUS) &&
           send_rules(session, arguments, "min-duration", LP_RULE_THRESHOLD);
}

void lp_notify_of_stopping(const lp_session_status *before, const lp_session_status *now) {
    if (now->state == LP_SESSION_CONNECTED && !before->stopped_ns != !now->stopped_ns)
        lp_notify(now->stopped_ns ? "the program is stopped, or out of reach"
                                  : "the program runs again");
}
