/* lapse view: serves the viewer for a trace or a running program, until it is interrupted. */
#include "cli/live_session.h"
#include "cli/progress_bar.h"
#include "cli/record/settings.h"
#include "cli/source_embedding.h"
#include "cli/trace_input.h"
#include "cli/view/browser.h"
#include "cli/view/live_view.h"
#include "os/tools/signals.h"
#include "os/tools/system.h"
#include "server/http.h"
#include "store/store.h"

#include <stdlib.h>

/* Places in the list of options. */
enum {
    FIRST_LIVE_OPTION = 7,
    FIRST_RECORD_SETTING = 9
};

static void explain_tunnel(unsigned port) {
    char host[256];
    lp_os_host_name(host);
    lp_notify("to open it on your own machine, first run there: ssh -N -L %u:127.0.0.1:%u %s", port,
              port, host);
}

static void announce(const lp_arguments *arguments, const lp_http *http) {
    lp_progress_bar_clear();
    puts(lp_http_url(http));
    (void)fflush(stdout);
    bool opened = !lp_option_given(arguments, "no-browser") && lp_open_browser(http);
    lp_notify("%s; Ctrl-C stops the server",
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

static lp_service *create_service(const lp_arguments *arguments, const lp_service_options *served) {
    lp_live_options live = {.program = arguments->program,
                            .address = lp_option_text(arguments, "connect"),
                            .process = lp_option_process(arguments),
                            .output = lp_option_text(arguments, "output"),
                            .overwrite = lp_option_given(arguments, "force")};
    if (arguments->operand_count + !!live.program + !!live.address + !!live.process != 1 ||
        (live.program && !*live.program))
        lp_fail_usage(arguments,
                      "name one of a trace, a program after --, --connect ADDRESS and --pid PID");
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
    if (!live.program)
        lp_check_attach_settings(arguments, &settings);
    else
        lp_export_record_settings(arguments);
    live.sampling = settings.sampling;
    live.attach_flags = settings.start_suspended ? LP_ATTACH_SUSPENDED : 0;
    lapse_error error;
    lp_service *service = lp_service_create_live(&live, served, &error);
    if (!service)
        lp_fail("%s", error.text);
    return service;
}

static int run(const lp_arguments *arguments) {
    lp_os_return_large_blocks();
    uint16_t port = (uint16_t)lp_option_number(arguments, "port", 0, 0, UINT16_MAX);
    lp_service_options served = {.path = arguments->operand_count ? arguments->operands[0] : "",
                                 .base_path = checked_base(arguments),
                                 .source_map = lp_option_source_map(arguments)};
    lp_service *service = create_service(arguments, &served);
    lp_os_hold_interrupts(false);
    lapse_error error;
    /* The port comes first, so that a taken one starts no program. */
    lp_http *http = lp_http_start(service, port, &error);
    if (!http || (service->live && !lp_live_start(service->live, &error)))
        lp_fail("%s", error.text);
    announce(arguments, http);
    if (service->live)
        lp_watch_live_view(arguments, service->live);
    while (!service->live && !lp_os_take_interrupt(3600 * LP_SECOND).signal_number)
        continue;

    /* From here a second signal ends the program at once. */
    lp_os_release_interrupts();
    lp_http_stop(http);
    int status = service->live ? lp_finish_live_view(service->live) : 0;
    lp_service_destroy(service);
    free((void *)served.source_map.rules);
    return status;
}

static lp_option options[FIRST_RECORD_SETTING + LP_MAX_RECORD_SETTINGS + 1] = {
    {"port", 0, "N", "listen on this port (default: any free one)"},
    {"no-browser", 0, NULL, "only print the address"},
    {"compare", 0, "BASE", "an earlier trace to compare with"},
    LP_OPTION_SOURCE_MAP,
    LP_OPTION_ANY_SOURCE,
    {"connect", 'c', "HOST[:PORT]", "attach to a program that listens, or wait until one does"},
    LP_OPTION_PID,
    [FIRST_LIVE_OPTION] = {"output", 'o', "FILE",
                           "record a running program here; later runs get numbered names"},
    LP_OPTION_FORCE};

__attribute__((constructor)) static void complete_options(void) {
    lp_add_record_settings(options);
}

const lp_command lp_view_command = {
    .name = "view",
    .summary = "look at a trace or a running program in the browser",
    .usage = "TRACE [OPTION]...\n[OPTION]... -- PROGRAM [ARGUMENT]...\n--connect HOST[:PORT] "
             "[OPTION]...\n--pid PID [OPTION]...",
    .description =
        "Prints the address of the viewer, opens it if there is a display, and serves it until "
        "Ctrl-C. The server listens on 127.0.0.1 only, and the address holds a token without which "
        "it answers nothing. For a trace on another machine, run this there and forward the port "
        "with ssh -L; the two ports may differ. A trace that is still being written is followed. A "
        "program is shown as it runs, and every run is kept: without -o, among the unsaved "
        "recordings in ~/.local/state/lapse, of which old ones are removed beyond 2 GiB. With "
        "--connect, a program that is started again is attached to again. The options from "
        "--suspended on are those of lapse record; --connect and --pid take those "
        "that can change while a program runs.",
    .options = options,
    .examples =
        (const lp_example[]){
            {"Look at a trace", "lapse view run.lapse"},
            {"Watch a program as it runs", "lapse view -- ./game --level 3"},
            {"Attach to one that was started with LAPSE_LISTEN=8086", "lapse view --connect 8086"},
            {"Sample any process that is running", "lapse view --pid 4242"},
            {"See what a change did", "lapse view after.lapse --compare before.lapse"},
            {"On a cluster, after ssh -L 8080:127.0.0.1:8080",
             "lapse view run.lapse --port 8080 --no-browser"},
            {0}},
    .max_operands = 1,
    .program = LP_PROGRAM_AFTER_DASHES,
    .run = run};
