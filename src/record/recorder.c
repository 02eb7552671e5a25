#include "recorder.h"

#include "drain/sampler.h"
#include "guests.h"
#include "spawn.h"
#include "stand_in.h"
#include "symbols/symbolizer.h"

#include <errno.h>
#include <stdio.h>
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
    lp_os_mapping stand_in; /* a pool, if the program is sampled from its start */
    lp_source *stand_in_source;
    pid_t child;
    bool child_has_ended;
    lp_recording recording;
};

/* Each process takes two descriptors. This comes after the fork, so the program keeps its limit. */
static void allow_many_guests(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit))
        return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

void lp_abandon_file(const lp_os_file *file) {
    lp_os_file unused = *file;
    lp_os_abandon_file(&unused);
}

static int spawn_program(lp_recorder *recorder, char *const *program, const sigset_t *signal_mask) {
    const lp_pool *stand_in = recorder->stand_in.base;
    const char *timer = stand_in && stand_in->settings.sampling.cpu_samples
                            ? lp_sampler_timer_address(recorder->drain)
                            : NULL;
    char timer_variable[sizeof LP_TIMER_VARIABLE + LP_TIMER_ADDRESS_SIZE];
    snprintf(timer_variable, sizeof timer_variable, LP_TIMER_VARIABLE "=%s", timer ? timer : "");
    char *const variables[] = {recorder->guests.variable, timer ? timer_variable : NULL, NULL};
    lp_spawn spawn;
    int error = lp_spawn_prepare(&spawn, program, variables, signal_mask);
    if (error)
        return error;
    allow_many_guests();
    recorder->child = spawn.child;
    lp_sampler_adopt_child(recorder->drain, (uint32_t)spawn.child, program,
                           stand_in ? &stand_in->settings : NULL);
    return lp_spawn_release(&spawn);
}

static void open_output(lp_recorder *recorder, const lp_pool *first) {
    lp_file_identity identity = {first->start_ns, 0};
    recorder->output = lp_file_output_open(recorder->drain, &recorder->file, &identity);
    if (recorder->output)
        lp_file_output_follow(recorder->output, &first->settings);
}

static void free_recorder(lp_recorder *recorder) {
    if (recorder->drain)
        lp_drain_destroy(recorder->drain);
    lp_symbolizer_destroy(recorder->symbolizer);
    if (recorder->stand_in.base)
        lp_os_unmap(&recorder->stand_in);
    free(recorder);
}

int lp_recorder_start(lp_recorder **recorder, const lp_os_file *file, char *const *program,
                      const sigset_t *signal_mask) {
    lp_recorder *self = calloc(1, sizeof *self);
    if (self)
        self->drain = lp_drain_create();
    int error = self && self->drain ? lp_make_stand_in(&self->stand_in) : ENOMEM;
    error = error ? error : lp_guests_open(&self->guests);
    if (!error && (error = spawn_program(self, program, signal_mask)) != 0)
        lp_guests_close(&self->guests);
    if (error) {
        lp_abandon_file(file);
        if (self)
            free_recorder(self);
        return error;
    }
    self->symbolizer = lp_symbolizer_create(NULL);
    self->drain->watcher = lp_symbolizer_watch;
    self->drain->watcher_context = self->symbolizer;
    self->file = *file;
    if (self->stand_in.base)
        open_output(self, self->stand_in.base);
    if (self->output)
        self->stand_in_source = lp_drain_add_stand_in(self->drain, self->stand_in.base);
    *recorder = self;
    return 0;
}

static void start_recording(lp_recorder *recorder, lp_guest *guest) {
    if (!recorder->output)
        open_output(recorder, guest->pool);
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

static void admit_guests(lp_recorder *recorder, int timeout_ms) {
    lp_guests_attend(&recorder->guests, timeout_ms);
    for (lp_guest *guest = recorder->guests.first, *next; guest; guest = next) {
        next = guest->next;
        if (guest->pool && !guest->source)
            start_recording(recorder, guest);
    }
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
    admit_guests(recorder, is_idle ? 5 : 0);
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

/* The stand-in's pool counts only while no process has brought its own. */
static lp_pool *lone_stand_in(const lp_recorder *recorder) {
    bool is_alone = recorder->stand_in_source && lp_drain_source_count(recorder->drain) == 1;
    return is_alone ? recorder->stand_in.base : NULL;
}

static bool obey_signal(lp_pool *pool, int signal_number) {
    if (signal_number == pool->settings.toggle_signal)
        lp_pool_toggle(pool, true);
    else if (signal_number == pool->settings.snapshot_signal)
        LP_ADD(&pool->snapshots_asked, 1);
    else
        return false;
    return true;
}

bool lp_recorder_obey_signal(lp_recorder *recorder, int signal_number) {
    /* A program runs on after its greeting, so it may be recording before that has been heard. */
    admit_guests(recorder, 0);
    lp_pool *stand_in = lone_stand_in(recorder);
    bool is_obeyed = stand_in && obey_signal(stand_in, signal_number);
    for (lp_guest *guest = recorder->guests.first; guest; guest = guest->next)
        is_obeyed |= guest->source && obey_signal(guest->pool, signal_number);
    return is_obeyed;
}

bool lp_recorder_is_suspended(const lp_recorder *recorder) {
    for (const lp_guest *guest = recorder->guests.first; guest; guest = guest->next)
        if (guest->source && !(LP_PEEK(&guest->pool->gate) & LP_GATE_SUSPENDED))
            return false;
    const lp_pool *stand_in = lone_stand_in(recorder);
    return !stand_in || (LP_PEEK(&stand_in->gate) & LP_GATE_SUSPENDED);
}

lp_recording lp_recorder_status(const lp_recorder *recorder) {
    lp_recording recording = recorder->recording;
    recording.refused = recorder->guests.refused;
    if (!recording.processes && recorder->stand_in_source)
        recording.processes = 1;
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
    if (recorder->stand_in_source)
        lp_drain_remove_source(recorder->stand_in_source, 0);
    add_last_symbols(recorder);
    if (recorder->output)
        recording.write_error = lp_file_output_close(recorder->output, &recording.totals);
    else
        lp_abandon_file(&recorder->file);
    lp_guests_close(&recorder->guests);
    free_recorder(recorder);
    return recording;
}
