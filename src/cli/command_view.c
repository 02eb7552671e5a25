/* lapse view: serves the viewer for a trace or a running program, until it is interrupted. */
#include "cli/browser.h"
#include "cli/progress_bar.h"
#include "cli/source_embedding.h"
#include "cli/trace_input.h"
#include "server/http.h"
#include "store/store.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static sem_t asked_to_stop;

static void ask_to_stop(int signal_number) {
    (void)signal_number;
    int saved = errno;
    sem_post(&asked_to_stop);
    errno = saved;
}

/* A second signal ends the program at once. One that is ignored, as under nohup, stays so. */
static void catch_stop_signals(void) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    sem_init(&asked_to_stop, 0, 0);
    struct sigaction action = {.sa_handler = ask_to_stop, .sa_flags = SA_RESTART | SA_RESETHAND};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        struct sigaction before;
        if (sigaction(signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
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
    bool opened = !lp_option_given(arguments, "no-browser") && lp_open_browser(lp_http_url(http));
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

static int run(const lp_arguments *arguments) {
    uint16_t port = (uint16_t)lp_option_number(arguments, "port", 0, 0, UINT16_MAX);
    lp_service_options options = {.path = arguments->operands[0],
                                  .base_path = checked_base(arguments),
                                  .source_map = lp_option_source_map(arguments)};
    lp_service *service = lp_service_create(lp_trace_input_open(options.path, 0), &options);
    lp_require_memory(service);
    catch_stop_signals();
    lapse_error error;
    lp_http *http = lp_http_start(service, port, &error);
    if (!http)
        lp_fail("%s", error.text);
    announce(arguments, http);
    while (sem_wait(&asked_to_stop) != 0)
        continue;
    lp_http_stop(http);
    lp_service_destroy(service);
    free((void *)options.source_map.rules);
    return 0;
}

const lp_command lp_view_command = {
    .name = "view",
    .summary = "look at a trace or a running program in the browser",
    .usage = "TRACE [OPTION]...",
    .description =
        "Prints the address of the viewer, opens it if there is a display, and serves it until "
        "Ctrl-C. The server listens on 127.0.0.1 only, and the address holds a token without which "
        "it answers nothing. For a trace on another machine, run this there and forward the port "
        "with ssh -L; the two ports may differ. A trace that is still being written is followed.",
    .options = (const lp_option[]){{"port", 0, "N", "listen on this port (default: any free one)"},
                                   {"no-browser", 0, NULL, "only print the address"},
                                   {"compare", 0, "BASE", "an earlier trace to compare with"},
                                   LP_OPTION_SOURCE_MAP,
                                   {0}},
    .examples = (const lp_example[]){{"Look at a trace", "lapse view run.lapse"},
                                     {"See what a change did",
                                      "lapse view after.lapse --compare before.lapse"},
                                     {"On a cluster, after ssh -L 8080:127.0.0.1:8080",
                                      "lapse view run.lapse --port 8080 --no-browser"},
                                     {0}},
    .min_operands = 1,
    .max_operands = 1,
    .run = run};
