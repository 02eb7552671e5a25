/* A session on a command, or on a running process that is sampled from outside: its thread drives a
 * recorder, and so is the drain's thread too. */
#include "capture/listen/control.h"
#include "capture/outputs/flight.h"
#include "common/error.h"
#include "os/tools/process_tree.h"
#include "os/tools/threads.h"
#include "session_core.h"

#include <errno.h>
#include <stdio.h>

#define STATUS_PERIOD_NS (50 * LP_MILLISECOND)
#define KILL_AFTER_NS (3 * LP_SECOND)
/* For what the command has started. One that hangs in the kernel may never end. */
#define GIVE_UP_AFTER_NS (5 * LP_SECOND)
#define LOOK_PERIOD_NS (20 * LP_MILLISECOND)

typedef struct command_run {
    lp_session *session;
    lp_drain *drain;
    bool is_connected, is_taking_snapshot;
    int snapshot_outcome;
    int64_t next_status_ns;
    int64_t stopped_at_ns, next_look_ns; /* 0 until it is asked to end */
    lp_process_tree processes;
    bool has_survivors;
} command_run;

static void publish_status(command_run *run) {
    lp_buffer status = {0};
    lp_control_describe(run->drain, 0, &status);
    lp_session_note_totals(run->session, lp_recorder_status(run->session->recorder).totals);
    if (!status.failed)
        lp_session_note_status(run->session, lp_input_of(status.bytes, status.size));
    lp_buffer_free(&status);
    run->next_status_ns = lp_os_monotonic_ns() + STATUS_PERIOD_NS;
}

static void finish_snapshot_if_done(command_run *run) {
    if (!run->is_taking_snapshot || run->snapshot_outcome == LP_SNAPSHOT_PENDING)
        return;
    run->is_taking_snapshot = false;
    lp_session_finish_call(run->session, run->snapshot_outcome);
}

static void serve_call(command_run *run, lp_session_call *call) {
    if (!call->snapshot) {
        lp_control_serve(run->drain, lp_input_of(call->request.bytes, call->request.size),
                         &call->reply);
        publish_status(run);
        lp_session_finish_call(run->session, 0);
    } else if (!lp_drain_source_count(run->drain) || !lp_flight_ring(run->drain)) {
        lp_session_finish_call(run->session, ENODATA);
    } else {
        lp_os_file file = *call->snapshot;
        call->snapshot->handle.descriptor = -1;
        run->is_taking_snapshot = true;
        lp_flight_snapshot_to(run->drain, &file, &run->snapshot_outcome);
    }
}

static void add_process(void *processes, int pid) {
    lp_process_tree_add(processes, pid);
}

/* What they start while they tidy up is not asked to end, but is killed with them. */
static void end_processes(command_run *run, int64_t now) {
    lp_recorder *recorder = run->session->recorder;
    lp_process_tree *processes = &run->processes;
    lp_recorder_each_process(recorder, add_process, processes);
    bool is_first = !run->stopped_at_ns;
    bool is_overdue = !is_first && now - run->stopped_at_ns >= KILL_AFTER_NS;
    if (is_first || is_overdue || !lp_process_tree_signal(processes, LP_ASK_NOTHING))
        lp_process_tree_grow(processes, lp_recorder_variable(recorder));
    if (is_first) {
        run->stopped_at_ns = now;
        lp_process_tree_signal(processes, LP_ASK_TO_END);
    }
    lp_end_request request = is_first     ? LP_ASK_TO_RUN
                             : is_overdue ? LP_ASK_BY_FORCE
                                          : LP_ASK_NOTHING;
    run->has_survivors =
        lp_process_tree_signal(processes, request) && now - run->stopped_at_ns < GIVE_UP_AFTER_NS;
    run->next_look_ns = now + LOOK_PERIOD_NS;
}

/* False once there is nothing left to record, or to end. */
static bool step_command(command_run *run) {
    lp_recorder *recorder = run->session->recorder;
    bool is_stopping = lp_session_was_stopped(run->session);
    if (run->session->watched_process)
        return lp_recorder_step(recorder) && !is_stopping;
    int64_t now = lp_os_monotonic_ns();
    if (is_stopping && now >= run->next_look_ns)
        end_processes(run, now);
    return lp_recorder_step(recorder) ||
           (is_stopping ? run->has_survivors : lp_recorder_is_outlived(recorder));
}

static void attend_command(command_run *run) {
    if (!run->is_connected) {
        if (!lp_drain_source_count(run->drain))
            return;
        /* So that the file can be opened from now on. */
        lp_drain_flush(run->drain, LP_FLUSH_PERIODIC);
        lp_drain_flush_outputs(run->drain);
        run->is_connected = true;
    }
    if (lp_os_monotonic_ns() >= run->next_status_ns)
        publish_status(run);
    finish_snapshot_if_done(run);
    lp_session_call *call = run->is_taking_snapshot ? NULL : lp_session_posted_call(run->session);
    if (call)
        serve_call(run, call);
}

static void note_outcome(lp_session *session, const lp_recording *recording) {
    int signal_number = recording->ending.signal_number;
    char ending[128];
    lapse_error detail;
    if (session->watched_process)
        snprintf(ending, sizeof ending, "%s",
                 recording->has_ended ? "the program ended" : "detached");
    else if (signal_number)
        snprintf(ending, sizeof ending, "the program ended on signal %d (%s)", signal_number,
                 strsignal(signal_number));
    else
        snprintf(ending, sizeof ending, "the program exited with status %d",
                 recording->ending.exit_status);
    lp_session_end end = LP_END_FINISHED;
    if (recording->write_error) {
        end = LP_END_FAILED;
        lp_set_error(&detail, "cannot write %s: %s", session->file.path,
                     strerror(recording->write_error));
    } else if (!recording->processes && recording->refused) {
        end = LP_END_MISMATCH;
        lp_set_error(&detail, "%s, and could not be recorded by this lapse", ending);
    } else {
        lp_set_error(&detail, "%s%s", ending,
                     recording->processes ? ""
                                          : ", and is not instrumented: build it with "
                                            "$(pkg-config --cflags --libs lapse)");
    }
    lp_session_note_totals(session, recording->totals);
    lp_session_note_end(session, end, recording->processes > 0, detail.text);
}

static void *run_command(void *argument) {
    lp_session *session = argument;
    command_run run = {.session = session, .drain = lp_recorder_drain(session->recorder)};
    while (step_command(&run))
        attend_command(&run);
    lp_process_tree_free(&run.processes);
    lp_recording recording = lp_recorder_finish(session->recorder);
    finish_snapshot_if_done(&run);
    note_outcome(session, &recording);
    return NULL;
}

static void describe_command(lp_session_status *status, char *const *program) {
    size_t size = 0;
    for (char *const *word = program; *word && size < sizeof status->target; word++)
        size += (size_t)snprintf(status->target + size, sizeof status->target - size, "%s%s",
                                 word == program ? "" : " ", *word);
    snprintf(status->detail, sizeof status->detail, "no instrumented process has started yet");
}

lp_session *lp_session_run(char *const *program, const lp_os_file *file, lapse_error *error) {
    lp_session *session = lp_session_create(file, error);
    if (!session)
        return NULL;
    describe_command(&session->status, program);
    int failure = lp_recorder_start(&session->recorder, file, program, NULL);
    if (!failure && (failure = lp_os_start_worker(&session->thread, run_command, session)) != 0) {
        lp_recorder_kill_program(session->recorder);
        while (lp_recorder_step(session->recorder))
            continue;
        lp_recorder_finish(session->recorder);
    }
    if (!failure)
        return session;
    lp_set_error(error, "cannot run %s: %s", program[0], strerror(failure));
    lp_session_free(session);
    return NULL;
}

lp_session *lp_session_watch(uint32_t process, const lp_sampling_config *sampling, unsigned flags,
                             const lp_os_file *file, lapse_error *error) {
    lp_session *session = lp_session_create(file, error);
    if (!session)
        return NULL;
    session->watched_process = process;
    session->status.is_watched_from_outside = true;
    snprintf(session->status.target, sizeof session->status.target, "process %u",
             (unsigned)process);
    const lp_settings settings = {
        .sampling = *sampling, .start_suspended = flags & LP_ATTACH_SUSPENDED, .rank = -1};
    int failure = lp_recorder_attach(&session->recorder, file, process, &settings);
    if (!failure && (failure = lp_os_start_worker(&session->thread, run_command, session)) != 0)
        lp_recorder_finish(session->recorder);
    if (!failure)
        return session;
    lp_set_error(error, "cannot attach to process %u: %s", (unsigned)process, strerror(failure));
    lp_session_free(session);
    return NULL;
}
