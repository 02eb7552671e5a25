/* tracy-capture: waits for a program that listens, and records it to a file. */
#include "cli/live_session.h"
#include "cli/record/report.h"
#include "cli/tracy/programs.h"
#include "os/tools/files.h"
#include "os/tools/signal_relay.h"
#include "os/tools/signals.h"
#include "record/session.h"
#include "text/units.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

enum {
    EXIT_USAGE_OR_MISMATCH = 1,
    EXIT_REFUSED = 2,
    EXIT_HANDSHAKE_DROPPED = 3,
    EXIT_FILE_EXISTS = 4,
    EXIT_UNWRITABLE = 5,
    EXIT_BY_SIGNAL = 128
};

static const char usage[] =
    "Usage: tracy-capture -o FILE [-a ADDRESS] [-p PORT] [-f] [-s SECONDS] [-m PERCENT]\n"
    "Waits for a program that was built against Lapse, and records it as a Lapse trace until it\n"
    "ends or Ctrl-C is pressed.\n"
    "  -o FILE      where to write the trace\n"
    "  -a ADDRESS   where the program runs (default 127.0.0.1)\n"
    "  -p PORT      where it listens (default 8086)\n"
    "  -f           overwrite FILE if it exists\n"
    "  -s SECONDS   stop this long after attaching\n"
    "  -m PERCENT   accepted and ignored: the trace goes to the disk, not to memory\n";

typedef struct request {
    const char *path;
    lp_tracy_address address;
    bool overwrites;
    long seconds; /* negative: no limit */
} request;

static request parse(int count, char **words) {
    static const struct option long_options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    request asked = {.seconds = -1};
    const char *host = LP_TRACY_HOST;
    long port = LP_TRACY_PORT;
    for (int option;
         (option = getopt_long(count, words, "o:a:p:fs:m:h", long_options, NULL)) != -1;) {
        if (option == 'o')
            asked.path = optarg;
        else if (option == 'a')
            host = optarg;
        else if (option == 'p')
            port = lp_tracy_number("-p", optarg, 1, UINT16_MAX);
        else if (option == 'f')
            asked.overwrites = true;
        else if (option == 's')
            asked.seconds = lp_tracy_number("-s", optarg, -1, INT_MAX);
        else if (option != 'm')
            lp_tracy_exit_with_usage(usage, option == 'h');
    }
    if (!asked.path || optind < count)
        lp_tracy_exit_with_usage(usage, false);
    asked.address = lp_tracy_address_of(host, port);
    return asked;
}

/* Until the session leaves `state` or limit_ns, unless negative, has passed. Returns the signal
 * that cut the wait short, or 0. */
static int wait_while(lp_session *session, lp_session_state state, int64_t limit_ns) {
    int64_t start = lp_os_monotonic_ns();
    while (lp_session_await(session, state, LP_LOOK_PERIOD_NS).state == state &&
           (limit_ns < 0 || lp_os_monotonic_ns() - start < limit_ns)) {
        int signal_number = lp_os_take_interrupt(0).signal_number;
        if (signal_number)
            return signal_number;
    }
    return 0;
}

static int exit_status_of(lp_session_end end) {
    switch (end) {
    case LP_END_REFUSED:
        return EXIT_REFUSED;
    case LP_END_DROPPED:
    case LP_END_LOST:
        return EXIT_HANDSHAKE_DROPPED;
    case LP_END_FAILED:
        return EXIT_UNWRITABLE;
    default:
        return EXIT_USAGE_OR_MISMATCH;
    }
}

/* What goes to a pipe or a device cannot be read back, and then only the zones are known. */
static void print_summary(const char *path, const lp_session_status *status) {
    lapse_error error;
    bool is_file = lp_os_status_of(LP_HERE, path).kind == LP_PATH_FILE;
    lapse_trace *trace = is_file ? lapse_trace_open(path, 0, &error) : NULL;
    if (trace) {
        printf("Frames: %" PRIu64 "\n", lapse_trace_count_events(trace, 0, LAPSE_EVENT_FRAME));
        printf("Time span: %s\n", lp_duration_label(lapse_trace_get_info(trace)->end).text);
        lapse_trace_close(trace);
    }
    printf("Zones: %s\n", lp_count_label(status->totals.zones).text);
    lp_notify_of_lost_zones(path, &status->totals);
}

int lp_tracy_capture(int count, char **words) {
    request asked = parse(count, words);
    if (!asked.overwrites && lp_os_status_of(LP_HERE, asked.path).kind != LP_PATH_NOTHING) {
        lp_notify("%s exists; use -f to overwrite it", asked.path);
        return EXIT_FILE_EXISTS;
    }
    lp_os_hold_interrupts(true);

    lp_os_file file;
    int failure = lp_os_create_file(&file, asked.path, asked.overwrites);
    if (failure) {
        lp_notify("cannot write %s: %s", asked.path, lp_os_explain_file_error(failure));
        return failure == EEXIST ? EXIT_FILE_EXISTS : EXIT_UNWRITABLE;
    }
    lapse_error error;
    lp_session *session = lp_session_attach(asked.address.text, 0, &file, &error);
    if (!session) {
        lp_notify("%s", error.text);
        return EXIT_USAGE_OR_MISMATCH;
    }
    printf("Connecting to %s...\n", asked.address.text);
    fflush(stdout);
    int interruption = wait_while(session, LP_SESSION_WAITING, -1);
    if (!interruption)
        wait_while(session, LP_SESSION_CONNECTED, asked.seconds * LP_SECOND);
    lp_os_limit_pipe_waits(LP_PIPE_PATIENCE_NS);
    lp_session_status status = lp_session_close(session);

    if (status.end != LP_END_FINISHED || !status.has_trace)
        lp_notify("%s", status.detail);
    if (!status.has_trace || status.end == LP_END_FAILED)
        return interruption ? EXIT_BY_SIGNAL + interruption : exit_status_of(status.end);
    print_summary(asked.path, &status);
    return 0;
}
