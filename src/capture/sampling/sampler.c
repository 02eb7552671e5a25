/* Starting and stopping the sampler. See sampler.h and sampled.h.
 *
 * Any change of the configuration closes everything and opens it again: that takes milliseconds,
 * and leaves one way of starting. */
#include "sampled.h"

#include <errno.h>
#include <stdio.h>

lp_sampler *lp_sampler_create(lp_drain *drain) {
    lp_sampler *sampler = (lp_sampler *)lp_calloc(1, sizeof *sampler);
    if (!sampler)
        return NULL;
    sampler->drain = drain;
    sampler->config.rate = LP_USUAL_SAMPLE_RATE;
    sampler->config.unwinds = true;
    return sampler;
}

bool lp_sampler_shows_all(const lp_sampler *sampler) {
    return sampler->is_running && !sampler->hides_plain_processes;
}

lapse_id lp_sampler_first_process(const lp_drain *drain) {
    return drain->sampler->first_process;
}

static void end_if_gone(lp_sampler *sampler, lp_sampled_process *process, int64_t time) {
    if (!process->source && lp_os_process_has_ended(process->os_id))
        lp_end_sampled_process(sampler, process, time);
}

/* Starting */

typedef struct lp_watch_round {
    lp_sampler *sampler;
    lp_map watched;
    int64_t time;
    bool from_next_program;
    int error;
} lp_watch_round;

static void watch_process(lp_watch_round *round, uint32_t os_id);

static void watch_surveyed_child(void *round, const lp_sampler_record *birth) {
    /* The recorder itself may descend from the process that it has attached to. */
    if (birth->process != lp_os_process_id())
        watch_process((lp_watch_round *)round, birth->process);
}

/* The survey comes after the events are open, so that nothing falls between the two. */
static void watch_process(lp_watch_round *round, uint32_t os_id) {
    lp_sampler *sampler = round->sampler;
    uint64_t *is_watched = lp_map_insert(&round->watched, os_id);
    if (!is_watched || *is_watched || (sampler->follows_children && lp_os_process_has_ended(os_id)))
        return;
    *is_watched = 1;
    int error = sampler->perf && !round->error
                    ? lp_os_perf_watch(sampler->perf, os_id, round->from_next_program)
                    : 0;
    if (!error && !round->error)
        lp_watch_counters(sampler, os_id, round->from_next_program);
    /* One descendant may be out of reach, as when it has become another user. */
    bool is_fatal = round->watched.count == 1 || (error != EACCES && error != EPERM);
    if (error && error != ESRCH && is_fatal)
        round->error = error;
    lp_sampled_process *process = lp_find_sampled_process(sampler, os_id);
    if (process)
        lp_survey_sampled_process(sampler, process, round->time);
    else
        process = lp_sampled_process_of(sampler, os_id, NULL, round->time);
    if (process)
        process->was_found_running = !error && !round->from_next_program;
    lp_sampler_record_sink sink = {watch_surveyed_child, round};
    if (sampler->follows_children)
        lp_os_survey_children(os_id, round->time, &sink);
}

/* A child that is forked meanwhile must not find it half freed. */
static void close_perf(lp_sampler *sampler, const lp_sampler_record_sink *sink) {
    lp_os_perf *perf = LP_EXCHANGE(&sampler->perf, NULL);
    if (perf)
        lp_os_perf_close(perf, sink);
    lp_close_counters(sampler, sink);
}

/* Returns why there are no perf events, or 0. The processes are followed in any case. */
static int watch_all(lp_sampler *sampler, const lp_sampling_plan *plan, int64_t time) {
    lp_watch_round round = {sampler, LP_EMPTY_MAP, time, !sampler->drain->sources, 0};
    if (plan->period_ns || plan->has_switches)
        round.error = lp_os_perf_create(&sampler->perf, plan);
    if (sampler->child)
        watch_process(&round, sampler->child);
    for (const lp_source *source = sampler->drain->sources; source; source = source->next)
        if (!source->is_placeholder)
            watch_process(&round, lp_outer_process_id(source));
    lp_map_free(&round.watched);
    if (round.error)
        close_perf(sampler, NULL);
    sampler->sees_all = sampler->perf != NULL;
    return round.error;
}

/* The recorder cannot start a thread in a program, so it has the program's next zone do that. */
static void send_for_agent(lp_source *source) {
    const lp_sampler *sampler = source->drain->sampler;
    if (!sampler->child || !sampler->samples_by_timer || source->is_placeholder ||
        source->has_timer_address)
        return;
    source->has_timer_address = true;
    memcpy(source->pool->timer_address, sampler->timer_address, sizeof sampler->timer_address);
    LP_SET_BITS(&source->pool->gate, LP_GATE_NEEDS_AGENT); /* pairs with lp_start_agent_if_asked */
}

static int make_timer(lp_sampler *sampler, bool serves_others) {
    return sampler->timer
               ? 0
               : lp_os_timer_create(&sampler->timer, serves_others, sampler->timer_address);
}

const char *lp_sampler_timer_address(lp_drain *drain) {
    return make_timer(drain->sampler, true) ? NULL : drain->sampler->timer_address;
}

static int start_timer_sampling(lp_sampler *sampler, const lp_sampling_plan *plan) {
    if (sampler->has_attached || (sampler->borrowers && !sampler->own_config.cpu_samples))
        return ENOSYS;
    int error = make_timer(sampler, sampler->child != 0);
    if (error)
        return error;
    lp_os_timer_follow(sampler->timer, plan);
    error = sampler->child ? 0 : lp_os_start_timer_agent(sampler->timer_address);
    sampler->samples_by_timer = !error;
    for (lp_source *source = sampler->drain->sources; source; source = source->next)
        send_for_agent(source);
    return error;
}

/* `why` is why not by perf events, or empty. */
static void describe_sampling(lp_sampler *sampler, const char *why, int timer_error) {
    char *text = sampler->sampling_method;
    sampler->lacks_samples = timer_error != 0;
    if (timer_error == ENOSYS)
        snprintf(text, LP_METHOD_TEXT_SIZE, "missing, because %s", why);
    else if (timer_error)
        snprintf(text, LP_METHOD_TEXT_SIZE, "missing, because %s, and the timer cannot start (%s)",
                 why, strerror(timer_error));
    else if (!why[0] && sampler->config.unwinds)
        snprintf(text, LP_METHOD_TEXT_SIZE,
                 "perf events at %u Hz with DWARF unwinding of %u KiB of stack",
                 (unsigned)sampler->config.rate,
                 (unsigned)lp_os_perf_copy_size(sampler->perf) >> 10);
    else
        snprintf(text, LP_METHOD_TEXT_SIZE, "%s at %u Hz with %s%s%s",
                 why[0] ? "a timer" : "perf events", (unsigned)sampler->config.rate,
                 sampler->config.unwinds ? "DWARF unwinding" : "frame pointers",
                 why[0] ? ", because " : "", why);
}

static void describe_switches(lp_sampler *sampler, const char *why) {
    sampler->lacks_switches = why[0] != '\0';
    snprintf(sampler->switches_method, LP_METHOD_TEXT_SIZE, "%s%s",
             why[0]                                  ? "missing, because "
             : lp_os_perf_sees_others(sampler->perf) ? "perf events, with what ran instead"
                                                     : "perf events",
             why);
}

/* One line, and only if something is not as it would be by default. */
static void warn_of_missing_sources(lp_sampler *sampler) {
    lp_encoder *encoder = sampler->drain->encoder;
    char line[sizeof sampler->last_said] = "";
    bool lacks_switches = sampler->config.context_switches && sampler->lacks_switches;
    if (sampler->config.cpu_samples && (sampler->samples_by_timer || sampler->lacks_samples))
        snprintf(line, sizeof line, "sampling: %s%s", sampler->sampling_method,
                 lacks_switches ? "; context switches are missing" : "");
    else if (lacks_switches)
        snprintf(line, sizeof line, "context switches are %s", sampler->switches_method);
    if (!line[0] || strcmp(line, sampler->last_said) == 0)
        return;
    memcpy(sampler->last_said, line, sizeof line);
    if (!sampler->borrowers) /* who will see it, whereas the program has asked for nothing */
        lp_os_say("%s", line);
    snprintf(line, sizeof line, "context switches are %s", sampler->switches_method);
    if (lacks_switches && !sampler->hides_plain_processes)
        lp_encoder_warn(encoder, "switches_missing", line, 1);
    snprintf(line, sizeof line, "samples are %s", sampler->sampling_method);
    if (sampler->config.cpu_samples && sampler->lacks_samples)
        lp_encoder_warn(encoder, "samples_missing", line, 1);
}

const char *lp_sampler_method(const lp_drain *drain, lp_sampling_part part) {
    return part == LP_SAMPLING_CPU ? drain->sampler->sampling_method
                                   : drain->sampler->switches_method;
}

const char *lp_sampler_unreported_method(const lp_drain *drain) {
    return drain->sampler->last_said[0] ? "" : drain->sampler->sampling_method;
}

/* The pauses that came while it did not run were not noted. */
static void begin_sampling(lp_sampler *sampler, lp_sampled_process *process, int64_t time) {
    const lp_source *source = process->source;
    process->source_is_paused = source && source->suspended_at;
    lp_emit_process_methods(sampler, process);
    lp_update_sampled_process(sampler, process, time);
    /* A thread may never switch again, as in a program that hangs. */
    lp_sampler_record_sink queue = {lp_enqueue_sampler_record, sampler};
    if ((sampler->has_switches || sampler->adds_withheld_samples) && process->was_found_running)
        lp_os_survey_states(process->os_id, &queue);
    process->was_found_running = false;
    for (size_t slot = 0; source && slot < source->reader_capacity; slot++) {
        const lp_reader *reader = source->readers[slot];
        lp_sampled_thread *thread =
            reader ? lp_find_sampled_thread(sampler, lp_known_id_of_pools_thread(
                                                         source, LP_PEEK(&reader->thread->os_id)))
                   : NULL;
        if (thread)
            lp_pause_sampled_thread(sampler, thread, reader->suspended_at != 0, time);
    }
}

static lp_sampling_plan plan_for(const lp_sampling_config *config, bool follows_children) {
    lp_sampling_plan plan = {config->cpu_samples ? LP_SECOND / LP_MAX(config->rate, 1u) : 0,
                             config->unwinds != 0,
                             config->context_switches != 0,
                             follows_children,
                             config->cpu_samples ? config->counters : 0,
                             false,
                             LAPSE_COUNTER_PAGE_FAULTS};
    return plan;
}

bool lp_sampling_needs_agents(const lp_sampling_config *config) {
    lp_sampling_plan plan = plan_for(config, true);
    return config->cpu_samples && (config->wants_timer || lp_os_perf_try(&plan));
}

static void start_sampler(lp_sampler *sampler) {
    const lp_sampling_config *config = &sampler->config;
    sampler->follows_children = sampler->child || sampler->borrowers;
    sampler->hides_plain_processes =
        sampler->switches_are_default && !config->cpu_samples && !sampler->borrowers;
    lp_sampling_plan plan = plan_for(config, sampler->follows_children), perf_plan = plan;
    if (config->wants_timer)
        perf_plan.period_ns = 0;
    if (perf_plan.period_ns)
        lp_read_kernel_functions(&sampler->kernel);
    const int64_t time = lp_os_monotonic_ns();
    sampler->read_at = sampler->switches_known_from = sampler->busy_since = time;
    lp_each_sampled_process(sampler, end_if_gone, time);
    lp_open_counters(sampler, &plan);
    int error = watch_all(sampler, &perf_plan, time);
    char failure[160] = "";
    if (error)
        lp_os_explain_perf_failure(error, failure, sizeof failure);
    const char *why = config->wants_timer ? "that was asked for" : failure;
    if (config->cpu_samples)
        describe_sampling(sampler, why, why[0] ? start_timer_sampling(sampler, &plan) : 0);
    if (config->context_switches)
        describe_switches(sampler, failure);
    if (!sampler->hides_plain_processes) /* or else it waits for a program that it concerns */
        warn_of_missing_sources(sampler);
    lp_describe_counters(sampler, plan.counters, error);
    sampler->is_running = true;
    sampler->has_switches = config->context_switches && !error;
    sampler->adds_withheld_samples =
        !error && perf_plan.period_ns && !lp_os_perf_sees_kernel(sampler->perf);
    sampler->leader = sampler->drain->sources;
    sampler->leader_is_paused =
        sampler->leader ? sampler->leader->suspended_at != 0 : sampler->leader_is_paused;
    lp_each_sampled_process(sampler, begin_sampling, sampler->leader ? lp_os_monotonic_ns() : time);
    /* Its first looks must come after the survey of who is blocked. */
    lp_start_watching_waits(sampler, failure);
}

/* Stopping, and changing */

static void end_sampling(lp_sampler *sampler, lp_sampled_process *process, int64_t time) {
    lp_emit_process_facts(sampler, process);
    lp_update_sampled_process(sampler, process, time);
    bool was_for_borrower = !sampler->child && !process->source &&
                            !lp_os_process_has_ended(process->os_id) &&
                            process->os_id != lp_os_process_id();
    if (was_for_borrower || !process->id)
        lp_end_sampled_process(sampler, process, 0);
    else
        end_if_gone(sampler, process, time);
}

static void stop_sampler(lp_sampler *sampler) {
    const lp_sampling_plan nothing = {0, false, false, false, 0, false, LAPSE_COUNTER_PAGE_FAULTS};
    lp_sampler_record_sink sink = {lp_enqueue_sampler_record, sampler};
    lp_read_sampler_records(sampler);
    lp_stop_watching_waits(sampler);
    close_perf(sampler, &sink);
    if (sampler->samples_by_timer)
        lp_os_timer_follow(sampler->timer, &nothing);
    lp_take_queue_up_to(sampler, INT64_MAX);
    lp_count_all_running_time(sampler, sampler->read_at);
    lp_forget_switches(sampler);
    sampler->sees_all = sampler->adds_withheld_samples = false;
    sampler->is_running = sampler->samples_by_timer = sampler->has_switches = false;
    lp_each_sampled_process(sampler, end_sampling, lp_os_monotonic_ns());
}

void lp_sampler_interrupt(lp_drain *drain) {
    if (drain->sampler->is_running)
        stop_sampler(drain->sampler);
}

void lp_sampler_step(lp_sampler *sampler) {
    if (sampler->is_running && sampler->hides_plain_processes && !sampler->drain->sources) {
        lp_read_sampler_records(sampler);
        lp_take_queue_up_to(sampler, sampler->read_at);
        return;
    }
    bool should_run = lp_sampling_is_enabled(&sampler->config) && sampler->drain->sources &&
                      lp_drain_has_output(sampler->drain);
    if (sampler->is_running && (!should_run || sampler->config_has_changed))
        stop_sampler(sampler);
    sampler->config_has_changed = false;
    if (should_run && !sampler->is_running)
        start_sampler(sampler);
}

/* As yet the child looks like the recorder, and it may be gone before it is looked at again. */
static void name_after_command(lp_sampler *sampler, lp_sampled_process *process,
                               char *const *program) {
    char line[LP_PATH_SIZE] = "";
    size_t size = 0;
    for (char *const *word = program; *word && size < sizeof line; word++)
        size += (size_t)snprintf(line + size, sizeof line - size, "%s%s", size ? " " : "", *word);
    lp_name_sampled_process(sampler, process, program[0]);
    lp_set_process_command_line(process, line);
}

void lp_sampler_watch_roots(lp_drain *drain, lp_root_watcher *watcher, void *context) {
    drain->sampler->files.watcher = watcher;
    drain->sampler->files.watcher_context = context;
}

void lp_sampler_adopt_child(lp_drain *drain, uint32_t child, char *const *program,
                            const lp_settings *settings, bool adds_switches) {
    lp_sampler *sampler = drain->sampler;
    sampler->child = child;
    sampler->rank = settings ? settings->rank : -1;
    if (!settings && !adds_switches)
        return;
    if (settings) {
        sampler->has_config = true;
        sampler->config = settings->sampling;
        sampler->leader_is_paused = lp_settings_start_suspended(settings);
    }
    sampler->switches_are_default = adds_switches;
    sampler->config.context_switches |= adds_switches;
    start_sampler(sampler);
    lp_sampled_process *process = lp_find_sampled_process(sampler, child);
    if (process && process->id)
        name_after_command(sampler, process, program);
}

void lp_sampler_attach(lp_drain *drain, uint32_t process, const lp_sampling_config *config) {
    lp_sampler *sampler = drain->sampler;
    sampler->child = process;
    sampler->rank = -1;
    sampler->has_attached = sampler->has_config = true;
    sampler->config = *config;
}

void lp_sampler_borrow(lp_drain *drain, const lp_sampling_config *wish) {
    lp_sampler *sampler = drain->sampler;
    lp_sampling_config *config = &sampler->config;
    if (!sampler->borrowers++)
        sampler->own_config = *config;
    config->cpu_samples |= wish->cpu_samples;
    config->context_switches |= wish->context_switches;
    config->counters |= wish->counters;
    config->rate = wish->rate;
    config->unwinds = wish->unwinds;
    sampler->config_has_changed = true;
    lp_sampler_step(sampler);
}

/* It stops at once, so that the borrower's trace gets what has been seen. */
void lp_sampler_give_back(lp_drain *drain) {
    lp_sampler *sampler = drain->sampler;
    if (--sampler->borrowers)
        return;
    lp_sampler_interrupt(drain);
    sampler->config = sampler->own_config;
}

/* Under the recorder, a wrapper script may have set the variables for one process. */
void lp_sampler_note_new_source(lp_source *source) {
    lp_sampler *sampler = source->drain->sampler;
    if (!sampler->has_config && !sampler->borrowers && !source->is_placeholder) {
        sampler->config = lp_load_sampling_config(&source->pool->settings.sampling);
        sampler->has_config = lp_sampling_is_enabled(&sampler->config);
        sampler->config_has_changed |= sampler->has_config;
        sampler->switches_are_default &= !sampler->config.context_switches;
        sampler->config.context_switches |= sampler->switches_are_default;
    }
    /* One rank speaks for the job. */
    if (sampler->is_running && sampler->hides_plain_processes && !sampler->config_has_changed &&
        source->pool->clock != LP_CLOCK_MANUAL && source->pool->settings.rank <= 0)
        warn_of_missing_sources(sampler);
    send_for_agent(source);
}

int lp_sampler_change(lp_drain *drain, lp_sampling_part part, int64_t value) {
    lp_sampler *sampler = drain->sampler;
    lp_sampling_config before = sampler->config;
    if (!lp_change_sampling_config(&sampler->config, part, value))
        return EINVAL;
    lp_change_sampling_config(&sampler->own_config, part, value);
    sampler->has_config = true;
    sampler->config_has_changed = memcmp(&before, &sampler->config, sizeof before) != 0;
    if (part == LP_SAMPLING_SWITCHES) {
        sampler->config_has_changed |= sampler->hides_plain_processes;
        sampler->switches_are_default = false;
    }
    /* For the children that they fork. */
    for (lp_source *source = drain->sources; source; source = source->next)
        lp_change_sampling_config(&source->pool->settings.sampling, part, value);
    lp_sampler_step(sampler);
    return value && part != LP_SAMPLING_RATE && !lp_sampler_records(drain, part) ? ENOTSUP : 0;
}

bool lp_sampler_records(const lp_drain *drain, lp_sampling_part part) {
    const lp_sampler *sampler = drain->sampler;
    return part == LP_SAMPLING_CPU ? sampler->config.cpu_samples && !sampler->lacks_samples
                                   : sampler->config.context_switches && !sampler->lacks_switches;
}

static void finish_sampling(lp_sampler *sampler) {
    static const char unreached[] =
        "the timer reached no process; without instrumentation it needs "
        "one that is linked dynamically and heeds LD_PRELOAD";
    bool used_timer = sampler->samples_by_timer;
    stop_sampler(sampler);
    if (!used_timer || sampler->has_seen_agent || !sampler->child)
        return;
    lp_os_say("%s", unreached);
    lp_encoder_warn(sampler->drain->encoder, "samples_missing", unreached, 1);
}

void lp_sampler_forget_source(lp_source *source) {
    lp_sampler *sampler = source->drain->sampler;
    lp_sampler_catch_up(source);
    if (lp_sampler_shows_all(sampler) && lp_drain_source_count(source->drain) == 1)
        finish_sampling(sampler);
    lp_sampled_process *process = lp_find_sampled_process(sampler, lp_outer_process_id(source));
    if (process && process->source == source)
        process->source = NULL;
    if (sampler->leader == source)
        sampler->leader = NULL;
    lp_map_remove(&sampler->outer_processes, (uintptr_t)source);
    if (!sampler->child && sampler->timer) {
        lp_os_timer_close(sampler->timer);
        sampler->timer = NULL;
    }
}

void lp_sampler_abandon_in_child(lp_drain *drain) {
    if (drain->sampler->perf)
        lp_os_perf_abandon(drain->sampler->perf);
    lp_abandon_counters(drain->sampler);
}

void lp_sampler_destroy(lp_sampler *sampler) {
    if (sampler->is_running)
        stop_sampler(sampler);
    lp_each_sampled_process(sampler, lp_end_sampled_process, 0);
    if (sampler->timer)
        lp_os_timer_close(sampler->timer);
    lp_forget_other_names(sampler);
    lp_code_files_free(&sampler->files);
    lp_free_kernel_frames(&sampler->kernel);
    lp_map_free(&sampler->queued_births);
    lp_map_free(&sampler->timer_threads);
    lp_map_free(&sampler->processes);
    lp_map_free(&sampler->threads);
    lp_map_free(&sampler->outer_processes);
    lp_map_free(&sampler->outer_threads);
    lp_map_free(&sampler->inner_ids);
    lp_free(sampler->waiting);
    lp_free(sampler->queue);
    lp_free(sampler);
}
