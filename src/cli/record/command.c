/* lapse record: runs a program and writes its trace. */
#include "cli/command.h"
#include "capture/sampling/sampler.h"
#include "cli/event_lods.h"
#include "cli/live_session.h"
#include "cli/record/attached.h"
#include "cli/record/job.h"
#include "cli/record/layers.h"
#include "cli/record/report.h"
#include "cli/record/settings.h"
#include "cli/source_embedding.h"
#include "os/tools/files.h"
#include "os/tools/system.h"
#include "record/recorder.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* As in a shell. */
enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_BY_SIGNAL = 128
};

/* Processes that end together with the program need no recorder in the background. */
#define STRAGGLER_PATIENCE_NS (100 * LP_MILLISECOND)

static void show_status(lp_recorder *recorder, int64_t elapsed_ns) {
    lp_recording recording = lp_recorder_status(recorder);
    if (recording.processes)
        lp_show_status_line(lp_recorder_is_suspended(recorder), elapsed_ns, &recording.totals);
}

static void run_to_the_end(lp_recorder *recorder, bool shows_status) {
    int64_t start = lp_os_monotonic_ns(), next_status = start + LP_STATUS_LINE_PERIOD_NS;
    while (lp_recorder_step(recorder)) {
        int64_t now = lp_os_monotonic_ns();
        if (shows_status && now >= next_status) {
            show_status(recorder, now - start);
            next_status = now + LP_STATUS_LINE_PERIOD_NS;
        }
    }
    if (shows_status)
        lp_clear_status_line();
}

static void notify_of_fatal_signal(int signal_number, const char *program) {
    if (signal_number)
        lp_notify("%s ended on signal %d (%s)", program, signal_number, strsignal(signal_number));
}

static void emit_outcome(const lp_recording *recording, const char *program, const char *path,
                         bool is_quiet) {
    /* The loader exits so when a library is missing, and has then said which. */
    if (recording->ending.exit_status == EXIT_NOT_FOUND && !recording->processes)
        lp_notify("%s did not start, so no trace was written", program);
    else if (!recording->processes && !recording->refused)
        lp_notify("%s is not instrumented, so no trace was written. Include <lapse/lapse.h>, mark "
                  "code with LAPSE_ZONE(\"name\"), and build with $(pkg-config --cflags --libs "
                  "lapse), which defines LAPSE_ENABLE; or record with --sample",
                  program);
    if (recording->still_running)
        lp_notify("%u of its processes still run, and are no longer recorded",
                  recording->still_running);
    lp_notify_of_lost_zones(path, &recording->totals);
    if (recording->processes && !recording->write_error && !is_quiet)
        lp_notify_of_written_trace(path, &recording->totals);
}

static int exit_status(const lp_recording *recording) {
    if (recording->ending.signal_number)
        return EXIT_BY_SIGNAL + recording->ending.signal_number;
    int status = recording->ending.exit_status;
    return status == 0 && (recording->write_error || recording->refused) ? LP_EXIT_ERROR : status;
}

/* Whoever started the program waits only for that, so the first process exits in here. */
static void follow_other_processes(lp_recorder *recorder, const char *program, const char *path) {
    int64_t leave_at_ns = lp_os_monotonic_ns() + STRAGGLER_PATIENCE_NS;
    for (; lp_recorder_is_outlived(recorder); lp_recorder_step(recorder)) {
        lp_recording recording = lp_recorder_status(recorder);
        if (!recording.still_running || lp_os_monotonic_ns() < leave_at_ns)
            continue;
        leave_at_ns = INT64_MAX;
        int background = lp_recorder_go_to_background(recorder);
        if (background <= 0)
            continue;
        lp_notify("%s has ended, but %u of its processes still run%s; recording goes on in the "
                  "background. %s is complete when they end, or after: kill %d",
                  program, recording.still_running, recording.still_running == 1 ? "s" : "", path,
                  (int)background);
        _Exit(exit_status(&recording));
    }
}

static int record_program(const lp_arguments *arguments, lp_record_job *job, bool *has_trace) {
    char **program = arguments->program;
    lp_settings settings = lp_export_record_settings(arguments);
    lp_load_layers(arguments);

    lp_os_file file;
    lp_record_job_create_file(job, arguments, &file);
    /* Each write begins new blocks, and a dense one is small only if it is long. */
    if (settings.records_heap && !lp_os_environment("LAPSE_WRITE_INTERVAL"))
        lp_require_memory(setenv("LAPSE_WRITE_INTERVAL", "1s", 1) == 0);
    lp_replace_libgomp(arguments);

    lp_signal_relay *relay =
        lp_signal_relay_create(settings.toggle_signal, settings.snapshot_signal);
    lp_require_memory(relay);
    lp_recorder *recorder;
    int error = lp_recorder_start(&recorder, &file, program, relay);
    if (error) {
        lp_notify("cannot run %s: %s", program[0], strerror(error));
        return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
    }
    bool is_quiet = lp_option_given(arguments, "quiet");
    bool is_rank = job->place.rank != LP_NO_RANK;
    const char *method = lp_sampler_unreported_method(lp_recorder_drain(recorder));
    if (method[0] && !is_quiet && job->speaks)
        lp_notify("sampling: %s", method);
    run_to_the_end(recorder, !is_quiet && !is_rank && lp_terminal_is_capable(LP_STDERR));
    if (!job->is_left_out) {
        notify_of_fatal_signal(lp_recorder_status(recorder).ending.signal_number, program[0]);
        follow_other_processes(recorder, program[0], job->place.path);
    }
    lp_recording recording = lp_recorder_finish(recorder);
    *has_trace = recording.processes && !recording.write_error;
    if (*has_trace && !is_rank)
        lp_finish_recording_with_event_lods(arguments, job->place.path, &recording.totals);
    if (!job->is_left_out)
        emit_outcome(&recording, program[0], job->place.path, is_quiet || !job->speaks);
    return exit_status(&recording);
}

/* Before recording, so that no run is wasted. */
static void check_embedding(const lp_arguments *arguments, const char *path, bool embeds) {
    static const char *const dependent[] = {"source-map", "any-source", "with-code"};
    for (size_t i = 0; i < sizeof dependent / sizeof *dependent; i++)
        if (!embeds && lp_option_given(arguments, dependent[i]))
            lp_fail_usage(arguments, "--%s goes with --embed-sources", dependent[i]);
    free((void *)lp_option_source_map(arguments).rules);
    if (embeds && lp_os_is_other_than_file(path))
        lp_fail("--embed-sources rewrites the trace, so %s must be an ordinary file", path);
}

static int run(const lp_arguments *arguments) {
    const char *path = lp_option_text(arguments, "output");
    char **program = arguments->program;
    if (!path)
        lp_fail_usage(arguments, "name the trace with -o FILE");
    bool connects = lp_option_given(arguments, "connect");
    bool runs = program && program[0];
    int targets = runs + connects + lp_option_given(arguments, "pid");
    if (targets != 1)
        lp_fail_usage(arguments,
                      "name a program to run, after --, or an address with --connect, or a "
                      "process with --pid%s",
                      targets ? ", but only one" : "");
    if (!runs && (lp_option_given(arguments, "mpi") || lp_option_given(arguments, "openmp")))
        lp_fail_usage(arguments,
                      "--mpi and --openmp do not go with --%s, since they load libraries as the "
                      "program starts",
                      connects ? "connect" : "pid");
    bool embeds = lp_option_given(arguments, "embed-sources");
    lp_record_job job;
    lp_record_job_start(&job, arguments, path);
    path = job.place.path;
    check_embedding(arguments, path, embeds);
    bool has_trace = !runs;
    int status =
        runs ? record_program(arguments, &job, &has_trace) : lp_record_attached(arguments, path);
    if (embeds && has_trace)
        lp_embed_sources(arguments, path, path, true, lp_option_given(arguments, "quiet"));
    return status;
}

static lp_option options[12 + LP_MAX_RECORD_SETTINGS] = {
    {"output", 'o', "FILE",
     "the trace to write; %j, %h, %p and %r are the job, host, pid and rank"},
    LP_OPTION_FORCE,
    {"connect", 'c', "HOST[:PORT]", "attach to a program that listens there (port 8086)"},
    LP_OPTION_PID,
    {"quiet", 'q', NULL, "no status line and no summary"},
    {"embed-sources", 0, NULL, "afterwards, put the source files that the trace names into it"},
    LP_OPTION_SOURCE_MAP,
    LP_OPTION_ANY_SOURCE,
    LP_OPTION_WITH_CODE,
    {"mpi", 0, NULL, "record MPI calls and messages, and align the ranks' clocks"},
    {"openmp", 0, NULL, "record OpenMP regions, loops, tasks and barriers"},
};

__attribute__((constructor)) static void complete_options(void) {
    lp_add_record_settings(options);
}

static const lp_example examples[] = {
    {"Record a program", "lapse record -o run.lapse -- ./game --level 3"},
    {"Also what was not instrumented: samples and context switches",
     "lapse record -o run.lapse --sample -- ./game"},
    {"Only steps 500 to 510", "lapse record -o run.lapse --frames 500:510 -- ./solver"},
    {"A folder with a file for each rank",
     "mpirun -n 4 lapse record -o run.lapse --mpi --openmp -- ./solver"},
    {"Leave out the fast spins and all logging",
     "lapse record -o run.lapse --min-duration 'spin*=3us' --status 'log*=off' -- ./game"},
    {"Five seconds of a program that was started with LAPSE_LISTEN=8086",
     "lapse record -o run.lapse --connect localhost --duration 5s"},
    {"Ten seconds of any process that is running",
     "lapse record -o run.lapse --pid 4242 --duration 10s"},
    {NULL, NULL}};

const lp_command lp_record_command = {
    .name = "record",
    .summary = "run a program and write its trace",
    .usage = "-o FILE [OPTION]... -- PROGRAM [ARGUMENT]...\n"
             "-o FILE [OPTION]... --connect HOST[:PORT]\n"
             "-o FILE [OPTION]... --pid PID",
    .description =
        "Runs the program, records it and its child processes into FILE, and exits with "
        "the program's status. Signals such as Ctrl-C and SIGTERM go on to the program, "
        "and the file is complete however that ends. If instrumented processes outlive the "
        "program, recording goes on in the background. Each option from --suspended on is "
        "also an environment variable, such as LAPSE_MIN_DURATION for --min-duration. "
        "Under mpirun or srun, FILE is a folder in which each rank writes a file. "
        "With --connect it waits for a program that listens, and records until that ends, "
        "--duration is over or Ctrl-C detaches; --suspended, --status, --min-duration and --sample "
        "then change the running program. With --pid it samples a running process and its "
        "descendants for as long, takes its zones too if it listens, and leaves it as it was.",
    .options = options,
    .examples = examples,
    .program = LP_PROGRAM_AT_FIRST_WORD,
    .run = run,
};
