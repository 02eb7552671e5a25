/* lapse record: runs a program and writes its trace. */
#include "cli/command.h"
#include "cli/record_settings.h"
#include "record/recorder.h"
#include "text/units.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* As in a shell. */
enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_BY_SIGNAL = 128
};

#define STATUS_PERIOD_NS (250 * LP_MILLISECOND)

/* They are blocked and asked for between steps, so the recorder outlives the program whatever
 * comes. SIGPIPE and SIGXFSZ are only blocked: a write then fails like any other. */
static void block_signals(const lp_settings *settings, sigset_t *watched, sigset_t *before) {
    const int passed_on[] = {SIGINT,
                             SIGTERM,
                             SIGHUP,
                             SIGQUIT,
                             SIGUSR1,
                             SIGUSR2,
                             settings->toggle_signal,
                             settings->snapshot_signal};
    sigemptyset(watched);
    for (size_t i = 0; i < sizeof passed_on / sizeof *passed_on; i++)
        if (passed_on[i])
            sigaddset(watched, passed_on[i]);
    sigset_t blocked = *watched;
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &blocked, before);
}

typedef struct own_signal {
    int number;
    bool was_claimed;
} own_signal;

static void claim_signal(lp_pool *pool, void *context) {
    own_signal *signal = context;
    if (signal->number == pool->settings.toggle_signal)
        lp_pool_toggle(pool, true);
    else if (signal->number == pool->settings.snapshot_signal)
        LP_ADD(&pool->snapshots_asked, 1);
    else
        return;
    signal->was_claimed = true;
}

/* What is typed at the terminal has reached the program already, since it is in the same group. */
static void pass_signals_on(lp_recorder *recorder, const lp_settings *settings,
                            const sigset_t *watched) {
    const struct timespec at_once = {0, 0};
    for (siginfo_t info; sigtimedwait(watched, &info, &at_once) > 0;) {
        own_signal signal = {info.si_signo, info.si_signo == settings->toggle_signal ||
                                                info.si_signo == settings->snapshot_signal};
        lp_recorder_each_pool(recorder, claim_signal, &signal);
        bool was_typed =
            info.si_code == SI_KERNEL && (info.si_signo == SIGINT || info.si_signo == SIGQUIT);
        if (!signal.was_claimed && !was_typed)
            lp_recorder_send_signal(recorder, info.si_signo);
    }
}

static void note_if_recording(lp_pool *pool, void *is_suspended) {
    if (!(LP_PEEK(&pool->gate) & LP_GATE_SUSPENDED))
        *(bool *)is_suspended = false;
}

/* The cursor goes back to the start of the line, so the program's own output writes over it. */
static void show_status(lp_recorder *recorder, int64_t elapsed_ns) {
    lp_recording recording = lp_recorder_status(recorder);
    bool is_suspended = true;
    if (!recording.processes || tcgetpgrp(STDERR_FILENO) != getpgrp())
        return;
    lp_recorder_each_pool(recorder, note_if_recording, &is_suspended);
    char line[200];
    snprintf(line, sizeof line, "%s  %s  %s zones  %s%s%s",
             is_suspended ? "suspended" : "recording", lp_duration_label(elapsed_ns).text,
             lp_count_label(recording.totals.zones).text,
             lp_bytes_label((int64_t)recording.totals.bytes).text,
             recording.totals.lost_zones ? "  lost: " : "",
             recording.totals.lost_zones ? lp_count_label(recording.totals.lost_zones).text : "");
    unsigned width = lp_terminal_width(STDERR_FILENO);
    fprintf(stderr, "\033[K%.*s\r", width ? (int)width - 1 : 79, line);
}

static void run_to_the_end(lp_recorder *recorder, const lp_settings *settings,
                           const sigset_t *watched, bool shows_status) {
    int64_t start = lp_os_monotonic_ns(), next_status = start + STATUS_PERIOD_NS;
    while (lp_recorder_step(recorder)) {
        pass_signals_on(recorder, settings, watched);
        int64_t now = lp_os_monotonic_ns();
        if (shows_status && now >= next_status) {
            show_status(recorder, now - start);
            next_status = now + STATUS_PERIOD_NS;
        }
    }
    if (shows_status)
        fputs("\033[K", stderr);
}

static void tell_outcome(const lp_recording *recording, const char *program, const char *path,
                         bool is_quiet) {
    if (WIFSIGNALED(recording->wait_status))
        lp_tell("%s ended on signal %d (%s)", program, WTERMSIG(recording->wait_status),
                strsignal(WTERMSIG(recording->wait_status)));
    if (!recording->processes && !recording->refused)
        lp_tell("%s is not instrumented, so no trace was written. Include <lapse/lapse.h>, mark "
                "code with LAPSE_ZONE(\"name\"), and build with $(pkg-config --cflags --libs "
                "lapse), which defines LAPSE_ENABLE",
                program);
    if (recording->still_running)
        lp_tell("%u of its processes still run, and are no longer recorded",
                recording->still_running);
    if (recording->totals.lost_zones)
        lp_tell("%s zones were lost; see lapse info %s",
                lp_count_label(recording->totals.lost_zones).text, path);
    if (!recording->processes || recording->write_error || is_quiet)
        return;
    struct stat status;
    int64_t bytes = stat(path, &status) == 0 && S_ISREG(status.st_mode)
                        ? status.st_size
                        : (int64_t)recording->totals.bytes;
    lp_tell("wrote %s: %s %s, %s", path, lp_count_label(recording->totals.zones).text,
            recording->totals.zones == 1 ? "zone" : "zones", lp_bytes_label(bytes).text);
}

static int exit_status(const lp_recording *recording) {
    if (WIFSIGNALED(recording->wait_status))
        return EXIT_BY_SIGNAL + WTERMSIG(recording->wait_status);
    int status = WEXITSTATUS(recording->wait_status);
    return status == 0 && (recording->write_error || recording->refused) ? LP_EXIT_ERROR : status;
}

static int run(const lp_arguments *arguments) {
    const char *path = lp_option_text(arguments, "output");
    char **program = arguments->program;
    if (!path)
        lp_fail_usage(arguments, "name the trace with -o FILE");
    if (!program || !program[0])
        lp_fail_usage(arguments, "name a program to run, after --");
    lp_settings settings;
    lp_export_record_settings(arguments, &settings);

    lp_os_file file;
    int error = lp_os_create_file(&file, path, lp_option_given(arguments, "force"));
    if (error == EEXIST)
        lp_fail("%s exists; use -f to overwrite it", path);
    if (error)
        lp_fail("cannot write %s: %s", path, strerror(error));

    sigset_t watched, before;
    block_signals(&settings, &watched, &before);
    lp_recorder *recorder;
    error = lp_recorder_start(&recorder, &file, program, &before);
    if (error) {
        lp_tell("cannot run %s: %s", program[0], strerror(error));
        return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
    }
    bool is_quiet = lp_option_given(arguments, "quiet");
    run_to_the_end(recorder, &settings, &watched,
                   !is_quiet && lp_terminal_is_capable(STDERR_FILENO));
    lp_recording recording = lp_recorder_finish(recorder);
    tell_outcome(&recording, program[0], path, is_quiet);
    return exit_status(&recording);
}

static lp_option options[4 + LP_MAX_RECORD_SETTINGS] = {
    {"output", 'o', "FILE", "the trace to write"},
    LP_OPTION_FORCE,
    {"quiet", 'q', NULL, "no status line and no summary"},
};

__attribute__((constructor)) static void complete_options(void) {
    lp_add_record_settings(options);
}

static const lp_example examples[] = {
    {"Record a program", "lapse record -o run.lapse -- ./game --level 3"},
    {"Only steps 500 to 510", "lapse record -o run.lapse --frames 500:510 -- ./solver"},
    {"Leave out the fast spins and all logging",
     "lapse record -o run.lapse --min-duration 'spin*=3us' --status 'log*=off' -- ./game"},
    {NULL, NULL}};

const lp_command lp_record_command = {
    .name = "record",
    .summary = "run a program and write its trace",
    .usage = "-o FILE [OPTION...] -- PROGRAM [ARGUMENT...]",
    .description = "Runs the program, records it and its child processes into FILE, and exits with "
                   "the program's status. Signals such as Ctrl-C and SIGTERM go on to the program, "
                   "and the file is complete however that ends. Each option from --suspended on is "
                   "also an environment variable, such as LAPSE_MIN_DURATION for --min-duration.",
    .options = options,
    .examples = examples,
    .program = LP_PROGRAM_AT_FIRST_WORD,
    .run = run,
};
