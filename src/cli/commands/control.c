/* lapse control: looks at a program that listens, and changes what it records. */
#include "base/notation.h"
#include "capture/settings.h"
#include "cli/live_session.h"
#include "cli/suggestion.h"
#include "cli/table.h"
#include "common/error.h"
#include "query/live_columns.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct control {
    const lp_arguments *arguments;
    const char *operand; /* null if there is none */
    lp_session *session;
    lp_report report;
    lapse_error error;
} control;

/* Each action checks its operand first, so a mistake is named even if nothing listens. */
static lp_session *connect_session(control *self) {
    const char *address = lp_option_text(self->arguments, "connect");
    bool waits = lp_option_given(self->arguments, "wait");
    int64_t patience_ns = lp_option_duration(self->arguments, "wait", INT64_MAX);
    self->session = lp_session_attach(address ? address : "127.0.0.1",
                                      waits ? 0 : LP_ATTACH_AT_ONCE, NULL, &self->error);
    if (!self->session)
        lp_fail("%s", self->error.text);
    lp_session_status status = lp_session_await(self->session, LP_SESSION_WAITING, patience_ns);
    if (status.state == LP_SESSION_CONNECTED)
        return self->session;
    lp_session_close(self->session);
    lp_fail("%s", status.detail[0] ? status.detail : "no program was reached in that time");
}

static void require_success(control *self, int failure) {
    if (!failure)
        return;
    lp_session_close(self->session);
    lp_fail("%s", self->error.text);
}

static void show_status(control *self) {
    lp_session_status status = lp_session_get_status(connect_session(self));
    LP_WRITE_TABLE(&self->report, &status, 1, 1, NULL, lp_live_status_columns);
}

static void suspend(control *self) {
    require_success(self, lp_session_set_suspended(connect_session(self), true, &self->error));
}

static void resume(control *self) {
    require_success(self, lp_session_set_suspended(connect_session(self), false, &self->error));
}

static void require_pattern(const control *self, const char *pattern) {
    if (!lp_pattern_is_valid(pattern))
        lp_fail_usage(self->arguments, "'%s' is not a pattern; expected " LP_PATTERN_FORMS,
                      pattern);
}

static void show_sites(control *self, const char *pattern) {
    lp_live_site *sites;
    size_t count;
    require_success(self, lp_session_sites(self->session, &sites, &count, &self->error));
    lp_table_writer *table =
        lp_table_begin(&self->report, &(lp_listing){.columns = lp_live_site_columns});
    for (size_t i = 0; i < count; i++)
        if (lp_pattern_matches(pattern, sites[i].name, strlen(sites[i].name)))
            lp_table_row(table, &sites[i]);
    if (!lp_table_end(table))
        lp_report_line(&self->report, LP_STYLE_PLAIN,
                       "No site matches so far. A site is known once the program has come to it "
                       "while recording.");
    free(sites);
}

static void list_sites(control *self) {
    const char *pattern = self->operand ? self->operand : "*";
    require_pattern(self, pattern);
    connect_session(self);
    show_sites(self, pattern);
}

/* Returns a copy of what stands before the last equals sign; `*value` is null if there is none. */
static char *split_assignment(const char *text, const char **value) {
    const char *equals = strrchr(text, '=');
    char *name = strndup(text, equals ? (size_t)(equals - text) : strlen(text));
    lp_require_memory(name);
    *value = equals ? equals + 1 : NULL;
    return name;
}

static void set_status(control *self) {
    const char *value;
    char *pattern = split_assignment(self->operand, &value);
    lapse_status status;
    if (!value || !lp_parse_status(value, &status))
        lp_fail_usage(self->arguments,
                      "'%s' is not PATTERN=STATUS, where STATUS is " LP_STATUS_FORMS,
                      self->operand);
    require_pattern(self, pattern);
    require_success(self, lp_session_set_status(connect_session(self), pattern, LP_NAME_PATTERN,
                                                status, &self->error));
    show_sites(self, pattern);
    free(pattern);
}

static void set_min_duration(control *self) {
    const char *value;
    char *pattern = split_assignment(self->operand, &value);
    int64_t threshold_ns = LAPSE_NO_THRESHOLD;
    if (!value || (strcmp(value, "default") != 0 && !lp_parse_duration(value, &threshold_ns)))
        lp_fail_usage(self->arguments,
                      "'%s' is not PATTERN=TIME, where TIME is default or " LP_DURATION_FORMS,
                      self->operand);
    require_pattern(self, pattern);
    require_success(self, lp_session_set_threshold(connect_session(self), pattern, LP_NAME_PATTERN,
                                                   threshold_ns, &self->error));
    show_sites(self, pattern);
    free(pattern);
}

static void take_snapshot(control *self) {
    lp_session *session = connect_session(self);
    lp_os_file file;
    lp_create_trace_file(self->arguments, self->operand, &file);
    require_success(self, lp_session_snapshot(session, &file, &self->error));
    lp_notify("wrote %s", self->operand);
}

static void list_parameters(control *self) {
    size_t count;
    lp_live_parameter *parameters = lp_session_parameters(connect_session(self), &count);
    if (!LP_WRITE_TABLE(&self->report, parameters, count, SIZE_MAX, NULL,
                        lp_live_parameter_columns))
        lp_report_line(
            &self->report, LP_STYLE_PLAIN,
            "The program has no parameters. It makes them with lapse_parameter_define().");
    free(parameters);
}

static bool parse_parameter_value(const char *text, int64_t *value) {
    static const char *const switches[] = {"off", "on", "false", "true"};
    for (size_t i = 0; i < sizeof switches / sizeof *switches; i++) {
        *value = (int64_t)i % 2;
        if (strcmp(text, switches[i]) == 0)
            return true;
    }
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return end != text && !*end && !errno;
}

static void set_parameter(control *self) {
    const char *text;
    char *name = split_assignment(self->operand, &text);
    int64_t value;
    if (!text || !parse_parameter_value(text, &value))
        lp_fail_usage(self->arguments,
                      "'%s' is not NAME=VALUE, where VALUE is a whole number, on or off",
                      self->operand);
    require_success(self,
                    lp_session_set_parameter(connect_session(self), name, value, &self->error));
    free(name);
}

static void press_trigger(control *self) {
    size_t count;
    lp_live_parameter *parameters = lp_session_parameters(connect_session(self), &count);
    bool takes_value = false;
    for (size_t i = 0; i < count; i++)
        takes_value |= strcmp(parameters[i].name, self->operand) == 0 &&
                       parameters[i].type != LAPSE_PARAMETER_TRIGGER;
    free(parameters);
    lp_set_error(&self->error, "'%.300s' is not a trigger; give it a value with set NAME=VALUE",
                 self->operand);
    require_success(self, takes_value ? EINVAL
                                      : lp_session_set_parameter(self->session, self->operand, 1,
                                                                 &self->error));
}

static bool operand_is_on(const control *self) {
    int64_t value;
    if (!parse_parameter_value(self->operand, &value) || value < 0 || value > 1)
        lp_fail_usage(self->arguments, "'%s' is neither on nor off", self->operand);
    return value;
}

static void switch_cpu_samples(control *self) {
    bool on = operand_is_on(self);
    require_success(self, lp_session_set_cpu_samples(connect_session(self), on, &self->error));
}

static void switch_context_switches(control *self) {
    bool on = operand_is_on(self);
    require_success(self, lp_session_set_context_switches(connect_session(self), on, &self->error));
}

/* As with --sample, missing switches are no failure. */
static void switch_both(control *self) {
    switch_cpu_samples(self);
    int failure = lp_session_set_context_switches(self->session, operand_is_on(self), &self->error);
    if (failure == ENOTSUP)
        lp_notify("%s", self->error.text);
    else
        require_success(self, failure);
}

static void set_sample_rate(control *self) {
    uint32_t rate;
    if (!lp_parse_sample_rate(self->operand, &rate))
        lp_fail_usage(self->arguments, "'%s' is not a rate; expected " LP_SAMPLE_RATE_FORMS,
                      self->operand);
    require_success(self, lp_session_set_sample_rate(connect_session(self), rate, &self->error));
}

typedef struct action {
    const char *name;
    const char *operand; /* null if it takes none; in brackets if it is optional */
    void (*run)(control *self);
} action;

static const action actions[] = {{"status", NULL, show_status},
                                 {"suspend", NULL, suspend},
                                 {"resume", NULL, resume},
                                 {"sites", "[PATTERN]", list_sites},
                                 {"set-status", "PATTERN=STATUS", set_status},
                                 {"set-min-duration", "PATTERN=TIME", set_min_duration},
                                 {"sample", "on|off", switch_both},
                                 {"cpu-samples", "on|off", switch_cpu_samples},
                                 {"context-switches", "on|off", switch_context_switches},
                                 {"sample-rate", "HZ", set_sample_rate},
                                 {"snapshot", "FILE", take_snapshot},
                                 {"parameters", NULL, list_parameters},
                                 {"set", "NAME=VALUE", set_parameter},
                                 {"press", "NAME", press_trigger}};

static const action *find_action(const lp_arguments *arguments) {
    lp_suggestion suggestion = {.typed =
                                    arguments->operand_count ? arguments->operands[0] : "status"};
    for (size_t i = 0; i < sizeof actions / sizeof *actions; i++) {
        if (strcmp(actions[i].name, suggestion.typed) == 0)
            return &actions[i];
        lp_suggestion_offer(&suggestion, actions[i].name);
    }
    if (suggestion.best)
        lp_fail("unknown action '%s'; did you mean %s?", suggestion.typed, suggestion.best);
    lp_fail_usage(arguments, "unknown action '%s'; an address goes after --connect",
                  suggestion.typed);
}

static int run(const lp_arguments *arguments) {
    const action *chosen = find_action(arguments);
    control self = {.arguments = arguments,
                    .operand = arguments->operand_count > 1 ? arguments->operands[1] : NULL,
                    .report = lp_report_open(arguments)};
    if (self.operand && !chosen->operand)
        lp_fail_usage(arguments, "unexpected argument '%s'", self.operand);
    if (!self.operand && chosen->operand && chosen->operand[0] != '[')
        lp_fail_usage(arguments, "%s needs %s", chosen->name, chosen->operand);
    chosen->run(&self);
    lp_session_close(self.session);
    return lp_report_close(&self.report);
}

static const lp_option options[] = {
    {"connect", 'c', "HOST[:PORT]", "where the program listens (127.0.0.1:8086)"},
    {"wait", 0, "TIME", "wait this long for it to start listening"},
    LP_OPTION_FORCE,
    LP_OPTION_FORMAT,
    {0}};

static const lp_example examples[] = {
    {"Is it recording, and at what frame rate?", "lapse control"},
    {"Switch all logging zones off, on another machine",
     "LAPSE_TOKEN=secret lapse control -c node17:9000 set-status 'log*=off'"},
    {"Save the last seconds", "lapse control snapshot hitch.lapse"},
    {0}};

static const lp_keys keys[] = {{lp_live_status_columns, .with = "status"},
                               {lp_live_site_columns, .with = "sites"},
                               {lp_live_parameter_columns, .with = "parameters"},
                               {0}};

const lp_command lp_control_command = {
    .name = "control",
    .summary = "look at a running program, and change what it records",
    .usage = "[OPTION]... [status]\n"
             "[OPTION]... suspend|resume\n"
             "[OPTION]... sites [PATTERN]\n"
             "[OPTION]... set-status PATTERN=STATUS\n"
             "[OPTION]... set-min-duration PATTERN=TIME|default\n"
             "[OPTION]... sample|cpu-samples|context-switches on|off\n"
             "[OPTION]... sample-rate HZ\n"
             "[OPTION]... snapshot FILE\n"
             "[OPTION]... parameters\n"
             "[OPTION]... set NAME=VALUE\n"
             "[OPTION]... press NAME",
    .description =
        "Talks to a program that was started with LAPSE_LISTEN=[HOST:]PORT, or that "
        "calls lapse_listen. This does not count as attaching, so a program that records "
        "on demand stays idle. A change also applies to sites that the program has not "
        "come to yet. PATTERN is " LP_PATTERN_FORMS ". STATUS is " LP_STATUS_FORMS
        ". A snapshot is written on this machine.",
    .options = options,
    .examples = examples,
    .keys = keys,
    .max_operands = 2,
    .run = run};
