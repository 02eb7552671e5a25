/* lapse view: serves the viewer for a trace or a running program, until it is interrupted. */
#include "cli/browser.h"
#include "cli/live_session.h"
#include "cli/progress_bar.h"
#include "cli/record_settings.h"
#include "cli/source_embedding.h"
#include "cli/trace_input.h"
#include "server/http.h"
#include "store/store.h"

#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define STATUS_PERIOD_NS 100000000

/* Places in the list of options. */
enum {
    FIRST_LIVE_OPTION = 5,
    FIRST_RECORD_SETTING = 7
};

/* Blocked before any thread starts, and taken by the main thread. One that is ignored, as under
 * nohup, stays so. SIGPIPE and SIGXFSZ are only blocked: a write then fails like any other. */
static sigset_t block_stop_signals(void) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    sigset_t stopping;
    sigemptyset(&stopping);
    struct sigaction action;
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        if (sigaction(signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&stopping, signals[i]);
    sigset_t blocked = stopping;
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
    return stopping;
}

static void explain_tunnel(unsigned port) {
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    lp_tell("to open it on your own machine, first run there: ssh -N -L %u:127.0.0.1:%u %s", port,
            port, host);
}

static void announce(const lp_arguments *arguments, const lp_http *http) {
    lp_progress_bar_clear();
    puts(lp_http_url(http));
    (void)fflush(stdout);
    bool opened = !lp_option_given(arguments, "no-browser") && lp_open_browser(http);
    lp_tell("%s; Ctrl-C stops the server",
            opened ? "opening the viewer in your browser" : "open this address in a browser");
    if (!opened && getenv("SSH_CONNECTION"))
        explain_tunnel(lp_http_port(http));
}

/* Opened here too, so that a wrong name is told on the terminal. */
static const char *checked_base(const lp_arguments *arguments) {
    const char *base = lp_option_text(arguments, "compare");
    if (base)
        lapse_trace_close(lp_trace_input_open(base, LP_OPEN_LAZILY));
    return base ? base : "";
}

static void tell_status(const lp_session_status *status) {
    if (status->state == LP_SESSION_CONNECTED)
        lp_tell("connected to %s", status->target);
    else if (*status->detail)
        lp_tell("%s", status->detail);
    if (status->state == LP_SESSION_DISCONNECTED && status->has_trace)
        lp_tell("the viewer keeps the trace until Ctrl-C, and can save it");
}

/* The viewer may attach again, and each time the options apply anew. */
typedef struct attachment {
    uint32_t process_id; /* 0 while none is connected */
    int64_t stop_at_ns;  /* 0 for never */
} attachment;

static void tend_attachment(const lp_arguments *arguments, lp_session *session,
                            const lp_session_status *status, attachment *known) {
    uint32_t process_id = status->state == LP_SESSION_CONNECTED ? status->process_id : 0;
    if (process_id != known->process_id) {
        int64_t duration = process_id ? lp_option_duration(arguments, "duration", 0) : 0;
        *known = (attachment){process_id, duration ? lp_os_monotonic_ns() + duration : 0};
        if (process_id)
            lp_send_attach_settings(session, arguments);
    }
    if (known->stop_at_ns && lp_os_monotonic_ns() >= known->stop_at_ns)
        lp_session_stop(session);
}

/* A Ctrl-C that is typed while the command runs is meant for the command, and must not take the
 * trace away with it. */
static void watch_until_stopped(const lp_arguments *arguments, lp_live *live,
                                const sigset_t *stopping) {
    bool runs_command = arguments->program;
    attachment attached = {0};
    lp_session_status told = {.state = LP_SESSION_WAITING};
    for (bool was_interrupted = false;;) {
        siginfo_t signal;
        int taken = sigtimedwait(stopping, &signal, &(struct timespec){0, STATUS_PERIOD_NS});
        bool is_for_command = taken == SIGINT && signal.si_code == SI_KERNEL && runs_command &&
                              told.state != LP_SESSION_DISCONNECTED && !was_interrupted;
        if (taken > 0 && !is_for_command)
            return;
        lp_session *session = lp_live_hold(live);
        lp_session_status status = lp_session_get_status(session);
        if (!runs_command)
            tend_attachment(arguments, session, &status, &attached);
        lp_live_let_go(live);
        if (is_for_command && status.state != LP_SESSION_DISCONNECTED)
            lp_tell("Ctrl-C again stops the server");
        was_interrupted =
            (was_interrupted || is_for_command) && status.state != LP_SESSION_DISCONNECTED;
        if (status.state != told.state || strcmp(status.detail, told.detail) != 0)
            tell_status(&status);
        told = status;
    }
}

static lp_service *create_service(const lp_arguments *arguments, const lp_service_options *served) {
    lp_live_options live = {.program = arguments->program,
                            .address = lp_option_text(arguments, "connect"),
                            .output = lp_option_text(arguments, "output"),
                            .overwrite = lp_option_given(arguments, "force")};
    if (arguments->operand_count + !!live.program + !!live.address != 1 ||
        (live.program && !*live.program))
        lp_fail_usage(arguments, "name one of a trace, a program after --, and --connect ADDRESS");
    for (unsigned i = 0; arguments->operand_count && i < arguments->given_count; i++) {
        const lp_option *given = arguments->given[i].option;
        if (given >= &arguments->command->options[FIRST_LIVE_OPTION])
            lp_fail_usage(arguments, "--%s does not apply to a trace file", given->name);
    }
    if (arguments->operand_count) {
        lp_service *service = lp_service_create(lp_trace_input_open(served->path, 0), served);
        lp_require_memory(service);
        return service;
    }
    lp_settings settings = {0};
    if (live.address)
        lp_check_attach_settings(arguments, &settings);
    else
        lp_export_record_settings(arguments);
    live.attach_flags = settings.start_suspended ? LP_ATTACH_SUSPENDED : 0;
    lapse_error error;
    lp_service *service = lp_service_create_live(&live, served, &error);
    if (!service)
        lp_fail("%s", error.text);
    return service;
}

static int finish_live(lp_live *live, const char *output) {
    lp_session_status last = lp_live_destroy(live);
    if (last.end == LP_END_FAILED)
        lp_tell("%s", last.detail);
    else if (output && last.has_trace)
        lp_tell("wrote %s", output);
    return last.end == LP_END_FAILED ? LP_EXIT_ERROR : 0;
}

/* By default glibc comes to keep blocks of up to 32 MiB in the heap of the thread that asked, where
 * the next request, on another thread, cannot use them. */
static void return_large_blocks_to_the_system(void) {
    const int large = 4 << 20;
    mallopt(M_MMAP_THRESHOLD, large);
    mallopt(M_TRIM_THRESHOLD, 2 * large);
}

static int run(const lp_arguments *arguments) {
    return_large_blocks_to_the_system();
    uint16_t port = (uint16_t)lp_option_number(arguments, "port", 0, 0, UINT16_MAX);
    lp_service_options served = {.path = arguments->operand_count ? arguments->operands[0] : "",
                                 .base_path = checked_base(arguments),
                                 .source_map = lp_option_source_map(arguments)};
    lp_service *service = create_service(arguments, &served);
    sigset_t stopping = block_stop_signals();
    lapse_error error;
    /* The port comes first, so that a taken one starts no program. */
    lp_http *http = lp_http_start(service, port, &error);
    if (!http || (service->live && !lp_live_start(service->live, &error)))
        lp_fail("%s", error.text);
    announce(arguments, http);
    if (service->live)
        watch_until_stopped(arguments, service->live, &stopping);
    else
        sigwait(&stopping, &(int){0});

    /* From here a second signal ends the program at once. */
    pthread_sigmask(SIG_UNBLOCK, &stopping, NULL);
    lp_http_stop(http);
    int status =
        service->live ? finish_live(service->live, lp_option_text(arguments, "output")) : 0;
    lp_service_destroy(service);
    free((void *)served.source_map.rules);
    return status;
}

static lp_option options[FIRST_RECORD_SETTING + LP_MAX_RECORD_SETTINGS + 1] = {
    {"port", 0, "N", "listen on this port (default: any free one)"},
    {"no-browser", 0, NULL, "only print the address"},
    {"compare", 0, "BASE", "an earlier trace to compare with"},
    LP_OPTION_SOURCE_MAP,
    {"connect", 'c', "HOST[:PORT]", "attach to a program that listens, or wait until one does"},
    [FIRST_LIVE_OPTION] = {"output", 'o', "FILE",
                           "record a running program here, and not to a temporary file"},
    LP_OPTION_FORCE};

__attribute__((constructor)) static void complete_options(void) {
    lp_add_record_settings(options);
}

const lp_command lp_view_command = {
    .name = "view",
    .summary = "look at a trace or a running program in the browser",
    .usage = "TRACE [OPTION]...\n[OPTION]... -- PROGRAM [ARGUMENT]...\n--connect HOST[:PORT] "
             "[OPTION]...",
    .description =
        "Prints the address of the viewer, opens it if there is a display, and serves it until "
        "Ctrl-C. The server listens on 127.0.0.1 only, and the address holds a token without which "
        "it answers nothing. For a trace on another machine, run this there and forward the port "
        "with ssh -L; the two ports may differ. A trace that is still being written is followed. A "
        "program is shown as it runs, and its trace stays in the viewer, to be saved, after it "
        "ends. The options from --suspended on are those of lapse record; --connect takes those "
        "that can change while a program runs.",
    .options = options,
    .examples =
        (const lp_example[]){
            {"Look at a trace", "lapse view run.lapse"},
            {"Watch a program as it runs", "lapse view -- ./game --level 3"},
            {"Attach to one that was started with LAPSE_LISTEN=8086", "lapse view --connect 8086"},
            {"See what a change did", "lapse view after.lapse --compare before.lapse"},
            {"On a cluster, after ssh -L 8080:127.0.0.1:8080",
             "lapse view run.lapse --port 8080 --no-browser"},
            {0}},
    .max_operands = 1,
    .program = LP_PROGRAM_AFTER_DASHES,
    .run = run};
