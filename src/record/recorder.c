#include "recorder.h"

#include "drain/source.h"
#include "guests.h"
#include "symbols/symbolizer.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* A dying process gives up its pool a moment before it can be waited for. Past this, it has only
 * replaced its program. */
#define LP_EXIT_GRACE_NS (100 * LP_MILLISECOND)

struct lp_recorder {
    lp_guests guests;
    lp_drain *drain;
    lp_symbolizer *symbolizer;
    lp_os_file file;
    lp_file_output *output; /* from the first instrumented process on */
    pid_t child;
    bool child_has_ended;
    lp_recording recording;
};

static bool sets_variable(const char *setting, const char *name) {
    return strncmp(setting, name, strlen(name)) == 0 && setting[strlen(name)] == '=';
}

static int spawn_program(lp_recorder *recorder, char *const *program, const sigset_t *signal_mask) {
    size_t count = 0;
    while (environ[count])
        count++;
    char **environment = calloc(count + 2, sizeof *environment), **next = environment;
    if (!environment)
        return ENOMEM;
    *next++ = recorder->guests.variable;
    for (size_t i = 0; i < count; i++)
        if (!sets_variable(environ[i], LP_RECORDER_VARIABLE))
            *next++ = environ[i];
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, signal_mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    /* If it were ignored, the program's exit status would be lost. */
    signal(SIGCHLD, SIG_DFL);
    int error = posix_spawnp(&recorder->child, program[0], NULL, &attributes, program, environment);
    posix_spawnattr_destroy(&attributes);
    free(environment);
    return error;
}

/* Each process takes two descriptors. This comes after the spawn, so the program keeps its limit.
 */
static void allow_many_guests(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit))
        return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

void lp_abandon_file(const lp_os_file *file) {
    lp_os_file unused = *file;
    lp_os_close_file(&unused);
    if (file->was_created)
        unlink(file->path);
}

int lp_recorder_start(lp_recorder **recorder, const lp_os_file *file, char *const *program,
                      const sigset_t *signal_mask) {
    lp_recorder *self = calloc(1, sizeof *self);
    lp_drain *drain = self ? lp_drain_create() : NULL;
    int error = drain ? lp_guests_open(&self->guests) : ENOMEM;
    if (!error && (error = spawn_program(self, program, signal_mask)) != 0)
        lp_guests_close(&self->guests);
    if (error) {
        lp_abandon_file(file);
        if (drain)
            lp_drain_destroy(drain);
        free(self);
        return error;
    }
    allow_many_guests();
    self->drain = drain;
    self->symbolizer = lp_symbolizer_create(NULL);
    drain->watcher = lp_symbolizer_watch;
    drain->watcher_context = self->symbolizer;
    self->file = *file;
    *recorder = self;
    return 0;
}

static void start_recording(lp_recorder *recorder, lp_guest *guest) {
    if (!recorder->output) {
        lp_file_identity identity = {guest->pool->start_ns, 0};
        recorder->output = lp_file_output_open(recorder->drain, &recorder->file, &identity);
        if (recorder->output)
            lp_file_output_follow(recorder->output, &guest->pool->settings);
    }
    guest->source = recorder->output
                        ? lp_drain_add_source(recorder->drain, guest->pool, guest->chunk_count)
                        : NULL;
    if (guest->source) {
        recorder->recording.processes++;
        return;
    }
    lp_os_say("out of memory; process %d is not recorded", (int)guest->pid);
    recorder->guests.refused++;
    lp_guests_dismiss(&recorder->guests, guest);
}

/* Signals that ask a program to end, such as SIGTERM, are no crash. */
static int crash_signal(int wait_status) {
    static const int crashes[] = {SIGSEGV, SIGBUS,  SIGILL, SIGFPE,
                                  SIGABRT, SIGTRAP, SIGSYS, SIGKILL};
    for (size_t i = 0; WIFSIGNALED(wait_status) && i < sizeof crashes / sizeof *crashes; i++)
        if (WTERMSIG(wait_status) == crashes[i])
            return crashes[i];
    return 0;
}

static void stop_recording(lp_recorder *recorder, lp_guest *guest) {
    bool is_child = guest->pid == recorder->child && recorder->child_has_ended;
    lp_drain_remove_source(guest->source,
                           is_child ? crash_signal(recorder->recording.wait_status) : 0);
    lp_guests_dismiss(&recorder->guests, guest);
}

static bool is_done_with(const lp_recorder *recorder, const lp_guest *guest) {
    if (!guest->source || !guest->left_at_ns)
        return false;
    return guest->pid != recorder->child || recorder->child_has_ended ||
           lp_os_monotonic_ns() - guest->left_at_ns > LP_EXIT_GRACE_NS;
}

/* The child is looked at first: if it has ended, its greeting is sure to be waiting. */
bool lp_recorder_step(lp_recorder *recorder) {
    lp_drain_wait(recorder->drain);
    if (!recorder->child_has_ended)
        recorder->child_has_ended =
            waitpid(recorder->child, &recorder->recording.wait_status, WNOHANG) != 0;
    bool is_idle = !recorder->child_has_ended && lp_drain_source_count(recorder->drain) == 0;
    lp_guests_attend(&recorder->guests, is_idle ? 5 : 0);
    for (lp_guest *guest = recorder->guests.first, *next; guest; guest = next) {
        next = guest->next;
        if (guest->pool && !guest->source)
            start_recording(recorder, guest);
    }
    lp_symbolizer_encode(recorder->symbolizer, recorder->drain->encoder);
    lp_drain_step(recorder->drain);
    for (lp_guest *guest = recorder->guests.first, *next; guest; guest = next) {
        next = guest->next;
        if (is_done_with(recorder, guest))
            stop_recording(recorder, guest);
    }
    return !recorder->child_has_ended;
}

void lp_recorder_send_signal(lp_recorder *recorder, int signal_number) {
    if (!recorder->child_has_ended)
        kill(recorder->child, signal_number);
}

lp_drain *lp_recorder_drain(const lp_recorder *recorder) {
    return recorder->drain;
}

void lp_recorder_each_pool(lp_recorder *recorder, void (*visit)(lp_pool *pool, void *context),
                           void *context) {
    for (lp_guest *guest = recorder->guests.first; guest; guest = guest->next)
        if (guest->source)
            visit(guest->pool, context);
}

lp_recording lp_recorder_status(const lp_recorder *recorder) {
    lp_recording recording = recorder->recording;
    recording.refused = recorder->guests.refused;
    if (recorder->output)
        recording.totals = lp_file_output_totals(recorder->output);
    return recording;
}

/* All else goes into the file first, should the wait be cut short. */
static void add_last_symbols(lp_recorder *recorder) {
    lp_encoder *encoder = recorder->drain->encoder;
    lp_encoder_flush(encoder);
    lp_drain_flush_outputs(recorder->drain);
    lp_symbolizer_wait(recorder->symbolizer);
    lp_symbolizer_encode(recorder->symbolizer, encoder);
}

lp_recording lp_recorder_finish(lp_recorder *recorder) {
    lp_recording recording = lp_recorder_status(recorder);
    for (lp_guest *guest = recorder->guests.first, *next; guest; guest = next) {
        next = guest->next;
        if (!guest->source)
            continue;
        recording.still_running +=
            !guest->left_at_ns && !(guest->pid == recorder->child && recorder->child_has_ended);
        stop_recording(recorder, guest);
    }
    add_last_symbols(recorder);
    if (recorder->output)
        recording.write_error = lp_file_output_close(recorder->output, &recording.totals);
    else
        lp_abandon_file(&recorder->file);
    lp_guests_close(&recorder->guests);
    lp_drain_destroy(recorder->drain);
    lp_symbolizer_destroy(recorder->symbolizer);
    free(recorder);
    return recording;
}
