#include "recorder.h"

#include "capture/outputs/flight.h"
#include "capture/sampling/sampler.h"
#include "os/tools/clients.h"
#include "os/tools/processes.h"
#include "os/tools/spawn.h"
#include "os/tools/threads.h"
#include "placeholder.h"
#include "rewrite.h"
#include "stage.h"
#include "symbols/symbolizer.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A dying process gives up its pool a moment before it can be waited for. Past this, it has only
 * replaced its program. */
#define LP_EXIT_GRACE_NS (100 * LP_MILLISECOND)
/* After the program's end, how long a process may take to start and to bring its pool. */
#define LP_START_GRACE_NS LP_SECOND
#define LP_HANDLER_GRACE_NS LP_SECOND
/* A file is written anew if blocks that were put off are more than this part of it. */
#define LP_TOLERATED_PUT_OFF 16

struct lp_recorder {
    lp_clients clients;
    lp_drain *drain;
    lp_stage *stage; /* or null */
    lp_symbolizer *symbolizer;
    lp_os_file file;
    lp_file_output *output;    /* from the first instrumented process on */
    lp_os_mapping placeholder; /* a pool, if the program is sampled from its start */
    lp_source *placeholder_source;
    int child;
    bool has_attached; /* so it is no child, and cannot be waited for */
    bool child_has_ended;
    int64_t expects_clients_until_ns;
    bool adopts_orphans;
    lp_signal_relay *relay; /* or null */
    lp_recording recording;
};

void lp_abandon_file(const lp_os_file *file) {
    lp_os_file unused = *file;
    lp_os_abandon_file(&unused);
}

static int spawn_program(lp_recorder *recorder, char *const *program) {
    const lp_pool *placeholder = recorder->placeholder.base;
    const char *timer = placeholder && placeholder->settings.sampling.cpu_samples
                            ? lp_sampler_timer_address(recorder->drain)
                            : NULL;
    char timer_variable[sizeof LP_TIMER_VARIABLE + LP_TIMER_ADDRESS_SIZE];
    snprintf(timer_variable, sizeof timer_variable, LP_TIMER_VARIABLE "=%s", timer ? timer : "");
    char *const variables[] = {recorder->clients.variable, timer ? timer_variable : NULL, NULL};
    lp_spawn spawn;
    int error = lp_spawn_prepare(&spawn, program, variables, recorder->relay);
    if (error)
        return error;
    /* Each process takes two. This comes after the fork, so the program keeps its limit. */
    lp_os_allow_many_files();
    recorder->child = spawn.child;
    lp_sampler_adopt_child(recorder->drain, (uint32_t)spawn.child, program,
                           placeholder ? &placeholder->settings : NULL,
                           lp_environment_leaves_switches_open());
    if (recorder->relay && (error = lp_signal_relay_start(recorder->relay, spawn.child, program))) {
        lp_spawn_cancel(&spawn);
        return error;
    }
    recorder->adopts_orphans = recorder->relay && lp_os_adopt_orphans();
    return lp_spawn_release(&spawn);
}

static void open_output(lp_recorder *recorder, const lp_pool *first) {
    lp_file_identity identity = {first->start_ns, 0};
    recorder->output = lp_file_output_open(recorder->drain, &recorder->file, &identity);
    if (recorder->output)
        lp_file_output_follow(recorder->output, &first->settings);
    /* With no relay this is a live view, which needs the index at once. */
    if (recorder->relay)
        lp_stage_may_put_off(recorder->stage, recorder->output);
}

static void free_recorder(lp_recorder *recorder) {
    lp_signal_relay_destroy(recorder->relay);
    lp_stage_destroy(recorder->stage);
    if (recorder->drain)
        lp_drain_destroy(recorder->drain);
    lp_symbolizer_destroy(recorder->symbolizer);
    if (recorder->placeholder.base)
        lp_os_unmap(&recorder->placeholder);
    free(recorder);
}

static void begin_trace(lp_recorder *recorder, const lp_os_file *file) {
    recorder->stage = lp_stage_create(recorder->drain);
    recorder->symbolizer = lp_symbolizer_create(NULL);
    lp_sampler_watch_roots(recorder->drain, lp_symbolizer_add_root, recorder->symbolizer);
    recorder->drain->watcher = lp_symbolizer_watch;
    recorder->drain->watcher_context = recorder->symbolizer;
    recorder->file = *file;
    if (recorder->placeholder.base)
        open_output(recorder, recorder->placeholder.base);
    if (recorder->output)
        recorder->placeholder_source =
            lp_drain_add_placeholder(recorder->drain, recorder->placeholder.base);
}

static int open_clients(lp_recorder *recorder) {
    return lp_clients_open(&recorder->clients, (lp_pool_layout){LP_POOL_VERSION, lp_pool_size});
}

int lp_recorder_start(lp_recorder **recorder, const lp_os_file *file, char *const *program,
                      lp_signal_relay *relay) {
    lp_recorder *self = calloc(1, sizeof *self);
    if (self) {
        self->relay = relay;
        self->drain = lp_drain_create();
    } else {
        lp_signal_relay_destroy(relay);
    }
    int error = self && self->drain ? lp_make_placeholder(&self->placeholder) : ENOMEM;
    error = error ? error : open_clients(self);
    if (!error && (error = spawn_program(self, program)) != 0)
        lp_clients_close(&self->clients);
    if (error) {
        lp_abandon_file(file);
        if (self)
            free_recorder(self);
        return error;
    }
    begin_trace(self, file);
    *recorder = self;
    return 0;
}

int lp_recorder_attach(lp_recorder **recorder, const lp_os_file *file, uint32_t process,
                       const lp_settings *settings) {
    lp_recorder *self = calloc(1, sizeof *self);
    if (self)
        self->drain = lp_drain_create();
    int error =
        self && self->drain ? lp_make_placeholder_with(&self->placeholder, settings) : ENOMEM;
    if (error || (error = open_clients(self)) != 0) {
        lp_abandon_file(file);
        if (self)
            free_recorder(self);
        return error;
    }
    self->child = (int)process;
    self->has_attached = true;
    lp_sampler_attach(self->drain, process, &settings->sampling);
    begin_trace(self, file);
    lp_sampler_step(self->drain->sampler);
    *recorder = self;
    return 0;
}

static void start_recording(lp_recorder *recorder, lp_recorded_client *client) {
    if (!recorder->output)
        open_output(recorder, client->pool);
    client->source = recorder->output
                         ? lp_drain_add_source(recorder->drain, client->pool, client->chunk_count)
                         : NULL;
    if (client->source) {
        lp_sampler_place_source(client->source, (uint32_t)client->pid);
        recorder->recording.processes++;
        return;
    }
    lp_os_say("out of memory; process %d is not recorded", (int)client->pid);
    recorder->clients.refused++;
    lp_clients_remove(&recorder->clients, client);
}

static void admit_clients(lp_recorder *recorder, int timeout_ms) {
    lp_clients_poll(&recorder->clients, timeout_ms);
    for (lp_recorded_client *client = recorder->clients.first, *next; client; client = next) {
        next = client->next;
        if (client->pool && !client->source)
            start_recording(recorder, client);
    }
    lp_encoder_warn(recorder->drain->encoder, "unrecorded_processes",
                    "instrumented processes could not be recorded; lapse record said why",
                    recorder->clients.refused - recorder->recording.refused);
    recorder->recording.refused = recorder->clients.refused;
}

static void ask_for_missed_snapshots(lp_recorded_client *client) {
    int32_t missed = (int32_t)(client->snapshot_signals - LP_LOAD(&client->pool->snapshots_asked));
    if (missed > 0)
        LP_ADD(&client->pool->snapshots_asked, (uint32_t)missed);
    client->snapshots_due_ns = 0;
}

static void stop_recording(lp_recorder *recorder, lp_recorded_client *client) {
    ask_for_missed_snapshots(client);
    bool is_child = client->pid == recorder->child && recorder->child_has_ended;
    const lp_os_ending *ending = &recorder->recording.ending;
    lp_drain_remove_source(client->source,
                           is_child && ending->is_crash ? ending->signal_number : 0);
    lp_clients_remove(&recorder->clients, client);
}

static bool is_done_with(const lp_recorder *recorder, const lp_recorded_client *client) {
    if (!client->source)
        return false;
    if (client->pid != recorder->child)
        return client->left_at_ns;
    if (recorder->child_has_ended)
        return client->left_at_ns || client->link < 0;
    return client->left_at_ns && lp_os_monotonic_ns() - client->left_at_ns > LP_EXIT_GRACE_NS;
}

/* The placeholder's pool counts only while no process has brought its own. */
static lp_pool *lone_placeholder(const lp_recorder *recorder) {
    bool is_alone = recorder->placeholder_source && lp_drain_source_count(recorder->drain) == 1;
    return is_alone ? recorder->placeholder.base : NULL;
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

/* A process that got the signal too asks for the snapshot itself, unless it blocks signals. */
static bool obey_for_client(lp_recorded_client *client, int signal_number, bool was_for_group) {
    bool is_for_snapshot = signal_number == client->pool->settings.snapshot_signal;
    client->snapshot_signals += is_for_snapshot;
    if (!is_for_snapshot || !was_for_group || !lp_os_is_in_own_group(client->pid))
        return obey_signal(client->pool, signal_number);
    client->snapshots_due_ns = lp_os_monotonic_ns() + LP_HANDLER_GRACE_NS;
    return true;
}

/* Toggles recording, or asks for a snapshot, in each process whose settings name this signal. */
static bool take_signal(void *context, int signal_number, bool was_for_group) {
    lp_recorder *recorder = context;
    /* A program runs on after its greeting, so it may be recording before that has been heard. */
    admit_clients(recorder, 0);
    lp_pool *placeholder = lone_placeholder(recorder);
    bool is_obeyed = placeholder && obey_signal(placeholder, signal_number);
    for (lp_recorded_client *client = recorder->clients.first; client; client = client->next)
        is_obeyed |= client->source && obey_for_client(client, signal_number, was_for_group);
    return is_obeyed;
}

static void note_end_of_child(lp_recorder *recorder, lp_os_ending ending) {
    recorder->child_has_ended = recorder->recording.has_ended = true;
    recorder->recording.ending = ending;
    if (!recorder->relay)
        return;
    recorder->expects_clients_until_ns = lp_os_monotonic_ns() + LP_START_GRACE_NS;
    /* From here on, any child is an orphan of the program, and a signal is the recorder's. */
    lp_signal_relay_stop(recorder->relay);
    lp_signal_relay_start(recorder->relay, 0, NULL);
}

static void reap_children(lp_recorder *recorder) {
    lp_os_ending ending = {0};
    if (!recorder->child_has_ended &&
        (recorder->has_attached ? lp_os_process_has_ended((uint32_t)recorder->child)
                                : lp_os_reap(recorder->child, &ending) != 0))
        note_end_of_child(recorder, ending);
    for (int pid; recorder->adopts_orphans && (pid = lp_os_reap(LP_ANY_CHILD, &ending)) > 0;)
        if (pid == recorder->child && !recorder->child_has_ended)
            note_end_of_child(recorder, ending);
}

static bool is_living(const lp_recorder *recorder, const lp_recorded_client *client) {
    return client->source && !client->left_at_ns &&
           !(client->pid == recorder->child && recorder->child_has_ended);
}

static unsigned count_living_clients(const lp_recorder *recorder) {
    unsigned count = 0;
    for (const lp_recorded_client *client = recorder->clients.first; client; client = client->next)
        count += is_living(recorder, client);
    return count;
}

/* The child is looked at first: if it has ended, its greeting is sure to be waiting. A client that
 * stays beyond its process has a forked child that is about to greet. */
bool lp_recorder_step(lp_recorder *recorder) {
    bool had_ended = recorder->child_has_ended;
    lp_drain_wait(recorder->drain);
    reap_children(recorder);
    bool is_idle =
        recorder->child_has_ended == had_ended && lp_drain_source_count(recorder->drain) == 0;
    admit_clients(recorder, is_idle ? 5 : 0);
    if (recorder->relay)
        lp_signal_relay_offer(recorder->relay, take_signal, recorder);
    lp_symbolizer_encode(recorder->symbolizer, recorder->drain->encoder);
    lp_drain_step(recorder->drain);
    for (lp_recorded_client *client = recorder->clients.first, *next; client; client = next) {
        next = client->next;
        if (client->snapshots_due_ns && lp_os_monotonic_ns() >= client->snapshots_due_ns)
            ask_for_missed_snapshots(client);
        if (is_done_with(recorder, client))
            stop_recording(recorder, client);
        else if (client->source && recorder->child_has_ended)
            recorder->expects_clients_until_ns = lp_os_monotonic_ns() + LP_START_GRACE_NS;
    }
    return !recorder->child_has_ended;
}

/* With no descendant left, only what they did before their end remains to be heard. */
bool lp_recorder_is_outlived(const lp_recorder *recorder) {
    if (recorder->relay && lp_signal_relay_is_told_to_stop(recorder->relay))
        return false;
    if (count_living_clients(recorder))
        return true;
    bool is_expecting = lp_os_monotonic_ns() < recorder->expects_clients_until_ns;
    if (is_expecting && (!recorder->adopts_orphans || lp_os_has_children()))
        return true;
    for (const lp_recorded_client *client = recorder->clients.first; client; client = client->next)
        if (!client->pool && is_expecting)
            return true;
    return lp_clients_are_connecting(&recorder->clients);
}

/* No thread and no perf event would get across the fork. */
int lp_recorder_go_to_background(lp_recorder *recorder) {
    lp_drain *drain = recorder->drain;
    lp_sampler_interrupt(drain);
    if (drain->sources)
        lp_flight_settle(drain->sources);
    lp_drain_flush(drain, LP_FLUSH_ASKED);
    lp_drain_flush_outputs(drain);
    lp_stage_rest(recorder->stage);
    lp_symbolizer_rest(recorder->symbolizer);
    lp_signal_relay_stop(recorder->relay);
    int pid = lp_os_fork_into_background();
    if (pid == 0)
        recorder->adopts_orphans = false;
    if (pid <= 0)
        lp_signal_relay_start(recorder->relay, 0, NULL);
    return pid;
}

void lp_recorder_each_process(const lp_recorder *recorder, void (*visit)(void *context, int pid),
                              void *context) {
    if (!recorder->child_has_ended)
        visit(context, recorder->child);
    for (const lp_recorded_client *client = recorder->clients.first; client; client = client->next)
        if (client->pid != recorder->child && is_living(recorder, client))
            visit(context, client->pid);
}

void lp_recorder_kill_program(lp_recorder *recorder) {
    if (!recorder->child_has_ended)
        lp_os_ask_to_end(recorder->child, LP_ASK_BY_FORCE);
}

const char *lp_recorder_variable(const lp_recorder *recorder) {
    return recorder->clients.variable;
}

lp_drain *lp_recorder_drain(const lp_recorder *recorder) {
    return recorder->drain;
}

bool lp_recorder_is_suspended(const lp_recorder *recorder) {
    for (const lp_recorded_client *client = recorder->clients.first; client; client = client->next)
        if (client->source && !(LP_PEEK(&client->pool->gate) & LP_GATE_SUSPENDED))
            return false;
    const lp_pool *placeholder = lone_placeholder(recorder);
    return !placeholder || (LP_PEEK(&placeholder->gate) & LP_GATE_SUSPENDED);
}

lp_recording lp_recorder_status(const lp_recorder *recorder) {
    lp_recording recording = recorder->recording;
    recording.still_running = count_living_clients(recorder);
    if (!recording.processes && recorder->placeholder_source)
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

static int close_trace(lp_recorder *recorder, lp_writer_totals *totals) {
    lp_os_file file = *lp_file_output_file(recorder->output);
    int error = lp_file_output_close(recorder->output, totals);
    if (error || lp_stage_bytes_put_off(recorder->stage) <= totals->bytes / LP_TOLERATED_PUT_OFF)
        return error;
    uint64_t size;
    error = lp_rewrite_trace(file.path, &file.handle, lp_os_core_count(), &size);
    if (error)
        lp_os_say("%s is complete, but could not be compressed in full: %s", file.path,
                  lp_os_explain_file_error(error));
    else
        totals->bytes = size;
    return 0;
}

lp_recording lp_recorder_finish(lp_recorder *recorder) {
    lp_recording recording = lp_recorder_status(recorder);
    for (lp_recorded_client *client = recorder->clients.first, *next; client; client = next) {
        next = client->next;
        if (client->source)
            stop_recording(recorder, client);
    }
    if (recorder->placeholder_source)
        lp_drain_remove_source(recorder->placeholder_source, 0);
    add_last_symbols(recorder);
    if (recorder->output)
        recording.write_error = close_trace(recorder, &recording.totals);
    else
        lp_abandon_file(&recorder->file);
    lp_clients_close(&recorder->clients);
    free_recorder(recorder);
    return recording;
}
