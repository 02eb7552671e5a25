/* What each sampler record means for the trace. They come here in order of time. */
#include "sampled.h"

#include <stdio.h>

/* Only perf events tell of mappings, and even they may drop one. So the mappings are read again for
 * an address that none covers, and with the timer in case a library has taken another's place. */
#define LP_LEAST_SURVEY_PERIOD_NS (10 * LP_MILLISECOND)
#define LP_LONGEST_SURVEY_PERIOD_NS (250 * LP_MILLISECOND)

enum {
    LP_MAX_OTHER_NAMES = 4096
};

/* Before Linux 5.13 a program's children are reported too, and they record for themselves. */
static lp_sampled_process *process_of_record(lp_sampler *sampler, const lp_sampler_record *record) {
    lp_sampled_process *process =
        sampler->follows_children
            ? lp_sampled_process_of(sampler, record->process, NULL, record->time)
            : lp_find_sampled_process(sampler, record->process);
    if (!process)
        return NULL;
    /* The system has none to show in the middle of an exec. */
    if (process->id && !process->command_line && !process->has_facts && !process->source_start)
        lp_read_process_command_line(process);
    lp_update_sampled_process(sampler, process, record->time);
    return process;
}

static lp_sampled_thread *thread_of_record(lp_sampler *sampler, const lp_sampler_record *record) {
    lp_sampled_process *process = process_of_record(sampler, record);
    return process ? lp_sampled_thread_of(sampler, process, record->thread) : NULL;
}

static void survey_code_if_due(const lp_sampler *sampler, lp_sampled_process *process,
                               uint64_t address, const lp_sampler_record *sample) {
    bool is_known = lp_code_map_has(process->code, address);
    if (is_known && sampler->sees_all)
        return;
    if (sample->time - process->surveyed_at <
        (is_known || sampler->sees_all ? LP_LONGEST_SURVEY_PERIOD_NS : LP_LEAST_SURVEY_PERIOD_NS))
        return;
    process->surveyed_at = lp_os_monotonic_ns();
    lp_survey_process_code(process, sample->thread, sample->time);
}

/* Without a table, a step may lead anywhere. And frame pointers tell nothing of where they end. */
static size_t end_stack(lp_code_map *code, bool by_tables, uint64_t addresses[LP_SAMPLE_DEPTH],
                        size_t count) {
    bool is_whole = true;
    for (; count > 1 && !lp_code_map_has(code, addresses[count - 1] - 1); count--)
        is_whole = false;
    if (is_whole &&
        (by_tables || lp_code_map_is_outermost(code, addresses[count - 1] - (count > 1))))
        return count;
    count = LP_MIN(count + 1, (size_t)LP_SAMPLE_DEPTH);
    addresses[count - 1] = LP_CUT_RETURN_ADDRESS;
    return count;
}

/* `addresses` are the program's. */
static lapse_stack_id stack_under_kernel(lp_sampler *sampler, lp_sampled_process *process,
                                         const lp_sampler_record *record,
                                         uint64_t addresses[LP_SAMPLE_DEPTH], size_t count) {
    lapse_location_id locations[LP_KERNEL_DEPTH + LP_SAMPLE_DEPTH];
    size_t depth = record->is_in_kernel ? lp_locate_kernel_frames(sampler, locations) : 0;
    if (count)
        count = end_stack(process->code, record->kind != LP_SAW_FRAME_CHAIN, addresses, count);
    if (depth + count > LP_SAMPLE_DEPTH) {
        count = LP_SAMPLE_DEPTH - depth;
        addresses[count - 1] = LP_CUT_RETURN_ADDRESS;
    }
    for (size_t i = 0; i < count; i++)
        locations[depth + i] =
            lp_code_map_locate(process->code, record->time, addresses[i] - (i > 0));
    return lp_encoder_stack(sampler->drain->encoder, locations, depth + count);
}

lapse_stack_id lp_stack_of_copy(lp_sampler *sampler, lp_sampled_process *process,
                                const lp_sampler_record *record, const lp_copied_stack *copy) {
    uint64_t addresses[LP_SAMPLE_DEPTH];
    if (!process->code)
        return 0;
    lp_thread_copy thread = copy->thread;
    thread.stack = copy->bytes;
    thread.chain = copy->chain;
    survey_code_if_due(sampler, process, thread.pc, record);
    size_t count = lp_code_map_unwind(process->code, &thread, addresses, LP_SAMPLE_DEPTH);
    return stack_under_kernel(sampler, process, record, addresses, count);
}

static lapse_stack_id stack_of_sample(lp_sampler *sampler, lp_sampled_process *process,
                                      const lp_sampler_record *sample) {
    if (sample->kind == LP_SAW_COPIED_STACK)
        return lp_stack_of_copy(sampler, process, sample, (const lp_copied_stack *)sample->bytes);
    uint64_t addresses[LP_SAMPLE_DEPTH];
    size_t count = process->code ? sample->size / sizeof *addresses : 0;
    if (count) {
        memcpy(addresses, sample->bytes, count * sizeof *addresses);
        survey_code_if_due(sampler, process, addresses[0], sample);
    }
    return stack_under_kernel(sampler, process, sample, addresses, count);
}

static void take_sample(lp_sampler *sampler, const lp_sampler_record *sample) {
    lp_sampled_thread *thread = thread_of_record(sampler, sample);
    if (thread && !sample->is_count)
        lp_count_sample(sampler, thread, sample->time);
    if (!thread || thread->is_paused || thread->process->shows_pause)
        return;
    lapse_event event =
        lp_plain_event(LAPSE_EVENT_SAMPLE, lp_sampled_track(sampler, thread), sample->time);
    event.stack =
        sample->kind == LP_SAW_FAULT ? 0 : stack_of_sample(sampler, thread->process, sample);
    if (sample->is_count) {
        lp_take_count(sampler, thread->process, event.track, sample, event.stack);
        return;
    }
    event.flags = sample->is_in_kernel ? LAPSE_SAMPLE_IN_KERNEL : 0;
    event.core = sample->core + 1;
    event.number = sample->number;
    lp_encoder_event(sampler->drain->encoder, &event);
}

void lp_forget_other_names(lp_sampler *sampler) {
    size_t position = 0;
    for (const lp_map_entry *entry; (entry = lp_map_next(&sampler->other_names, &position));)
        lp_free((void *)(uintptr_t)entry->value);
    lp_map_free(&sampler->other_names);
}

const char *lp_name_of_other_thread(lp_sampler *sampler, uint32_t os_id) {
    const lp_sampled_thread *sampled = lp_find_sampled_thread(sampler, os_id);
    if (sampled || !os_id)
        return sampled ? sampled->name : "";
    if (sampler->other_names.count >= LP_MAX_OTHER_NAMES)
        lp_forget_other_names(sampler);
    uint64_t *place = lp_map_insert(&sampler->other_names, os_id);
    if (place && !*place) {
        char name[LP_THREAD_NAME_SIZE + 1];
        lp_os_name_of(os_id, name, sizeof name);
        *place = (uintptr_t)lp_strdup(name);
    }
    return place && *place ? (const char *)(uintptr_t)*place : "";
}

/* With privilege, the switches of every thread on the machine come here. */
static void take_seen_switch(lp_sampler *sampler, const lp_sampler_record *record) {
    lp_sampled_thread *thread = lp_find_sampled_thread(sampler, record->thread);
    if (!thread || lp_map_find(&sampler->timer_threads, record->thread))
        return;
    lp_update_sampled_process(sampler, thread->process, record->time);
    bool is_out = record->kind == LP_SAW_SWITCH_OUT;
    lp_end_wait(sampler, thread, record->time);
    lp_count_running_time(sampler, thread, record->time, !is_out);
    thread->switched_at = record->time;
    thread->switch_type = is_out ? LAPSE_EVENT_SWITCH_OUT : LAPSE_EVENT_SWITCH_IN;
    thread->switch_flags = !is_out                 ? 0
                           : record->was_preempted ? LAPSE_SWITCH_PREEMPTED
                                                   : LAPSE_SWITCH_BLOCKED;
    thread->core = record->core + 1;
    if (thread->is_paused || !thread->process->shows_switches)
        return;
    lapse_event event =
        lp_plain_event(thread->switch_type, lp_sampled_track(sampler, thread), record->time);
    event.flags = thread->switch_flags;
    event.core = thread->core;
    if (is_out && record->has_other) {
        event.flags |= LAPSE_SWITCH_HAS_NEXT;
        event.number = record->other_thread;
        event.size = record->other_process;
        event.text.bytes = lp_name_of_other_thread(sampler, record->other_thread);
        event.text.size = strlen(event.text.bytes);
    }
    lp_encoder_event(sampler->drain->encoder, &event);
}

/* The first code that a new program maps is its own. */
static void take_seen_mapping(lp_sampler *sampler, const lp_sampler_record *mapping) {
    lp_sampled_process *process = process_of_record(sampler, mapping);
    const char *path = (const char *)mapping->bytes;
    if (!process)
        return;
    if (process->awaits_executable && path[0] == '/' && path[1] != '/') {
        process->awaits_executable = false;
        lp_name_sampled_process(sampler, process, path);
    }
    lp_os_code_mapping code = {mapping->start,  mapping->length, mapping->number,
                               mapping->device, mapping->inode,  path};
    if (process->code && sampler->config.counters && lp_code_map_has(process->code, mapping->start))
        lp_forget_fault_stacks(sampler, process);
    if (process->code && sampler->config.cpu_samples)
        lp_code_map_add_file(process->code, mapping->time, mapping->thread, &code);
}

static void take_birth(lp_sampler *sampler, const lp_sampler_record *birth) {
    if (sampler->follows_children)
        lp_sampled_process_of(sampler, birth->process,
                              lp_find_sampled_process(sampler, birth->other_process), birth->time);
    lp_sampled_thread *thread = thread_of_record(sampler, birth);
    lp_sampled_thread *parent = lp_find_sampled_thread(sampler, birth->other_thread);
    if (!thread || !parent || thread == parent)
        return;
    lp_name_sampled_thread(sampler, thread, parent->name);
    if (thread->process != parent->process) {
        thread->process->parent = parent->process->os_id;
        parent->newest_child = thread->os_id;
    }
}

/* The timer does not see every thread, so with it a process has ended only when it is gone. */
static void take_death(lp_sampler *sampler, const lp_sampler_record *death) {
    lp_sampled_thread *thread = lp_find_sampled_thread(sampler, death->thread);
    lp_forget_inner_id(sampler, death->thread);
    lp_map_remove(&sampler->timer_threads, death->thread);
    if (!thread)
        return;
    lp_sampled_process *process = thread->process;
    lp_update_sampled_process(sampler, process, death->time);
    lp_count_running_time(sampler, thread, death->time, false);
    lp_end_sampled_thread(sampler, thread, death->time);
    if (process->threads || !sampler->sees_all || !sampler->follows_children)
        return;
    lp_wake_parent(sampler, process, death);
    lp_end_sampled_process(sampler, process, death->time);
}

/* Returns the sampled process that goes on: the same, unless the old program had a pool. */
static lp_sampled_process *begin_program(lp_sampler *sampler, lp_sampled_process *process,
                                         bool source_is_old, int64_t time) {
    const uint32_t os_id = process->os_id;
    if (source_is_old) {
        lp_end_sampled_process(sampler, process, time);
        process = lp_sampled_process_of(sampler, os_id, NULL, time);
    }
    if (!process)
        return NULL;
    lp_forget_fault_stacks(sampler, process);
    lp_code_map_clear(process->code);
    process->surveyed_at = 0;
    for (lp_sampled_thread *thread = process->threads, *next; thread; thread = next) {
        next = thread->next;
        if (thread->os_id != os_id && !thread->has_reader)
            lp_end_sampled_thread(sampler, thread, time);
    }
    return process;
}

static void take_program(lp_sampler *sampler, const lp_sampler_record *program) {
    lp_sampled_process *process = process_of_record(sampler, program);
    if (process)
        process = begin_program(sampler, process,
                                process->source_start && process->source_start < program->time,
                                program->time);
    if (!process)
        return;
    process->awaits_executable = true;
    snprintf(process->name, sizeof process->name, "%s", (const char *)program->bytes);
    lp_sampled_thread *thread = thread_of_record(sampler, program);
    if (thread)
        lp_name_sampled_thread(sampler, thread, process->name);
}

/* An agent may start before or after its program's pool, so times do not tell whose that is. */
static bool source_is_of_earlier_program(const lp_sampled_process *process) {
    char executable[LP_PATH_SIZE];
    if (!process->source)
        return process->source_start != 0;
    lp_os_executable_of(process->os_id, executable);
    return executable[0] &&
           strncmp(executable, process->source->pool->facts.executable, sizeof executable) != 0;
}

/* Nothing more can be found out about it, and it has nothing to show unless a sample comes. */
static bool has_come_and_gone(const lp_sampler *sampler, const lp_sampler_record *record) {
    return !lp_find_sampled_process(sampler, record->process) &&
           lp_os_process_has_ended(record->process);
}

static void take_agent(lp_sampler *sampler, const lp_sampler_record *agent) {
    lp_sampled_process *process =
        has_come_and_gone(sampler, agent) ? NULL : process_of_record(sampler, agent);
    if (!process || sampler->sees_all)
        return;
    if (process->has_agent)
        process =
            begin_program(sampler, process, source_is_of_earlier_program(process), agent->time);
    if (!process)
        return;
    process->has_agent = true;
    process->awaits_executable = false;
    lp_survey_sampled_process(sampler, process, agent->time);
}

static void take_name(lp_sampler *sampler, const lp_sampler_record *named) {
    lp_sampled_thread *thread =
        has_come_and_gone(sampler, named) ? NULL : thread_of_record(sampler, named);
    if (thread)
        lp_name_sampled_thread(sampler, thread, (const char *)named->bytes);
}

/* Names and mappings are dropped along with the samples. */
static void survey_after_loss(lp_sampler *sampler, lp_sampled_process *process, int64_t time) {
    if (time - process->surveyed_at < LP_LONGEST_SURVEY_PERIOD_NS)
        return;
    process->surveyed_at = time;
    for (lp_sampled_thread *thread = process->threads; thread; thread = thread->next) {
        char name[sizeof thread->name];
        lp_os_name_of(thread->os_id, name, sizeof name);
        if (name[0])
            lp_name_sampled_thread(sampler, thread, name);
    }
    lp_survey_process_code(process, process->os_id, time);
}

static void take_lost_samples(lp_sampler *sampler, const lp_sampler_record *loss) {
    lapse_event event =
        lp_plain_event(LAPSE_EVENT_SAMPLES_LOST, sampler->first_process, loss->time);
    event.number = loss->number;
    if (!sampler->config.cpu_samples)
        return;
    lp_each_sampled_process(sampler, survey_after_loss, loss->time);
    lp_encoder_event(sampler->drain->encoder, &event);
    lp_encoder_warn(sampler->drain->encoder, "samples_lost",
                    "samples were dropped because they were not read in time; lower the rate",
                    loss->number);
}

void lp_forget_switches(lp_sampler *sampler) {
    size_t position = 0;
    for (const lp_map_entry *entry; (entry = lp_map_next(&sampler->threads, &position));) {
        lp_sampled_thread *thread = (lp_sampled_thread *)(uintptr_t)entry->value;
        thread->switch_type = (lapse_event_type)0;
        thread->deadline = thread->counted_until = thread->last_tick = thread->unsampled_ns = 0;
    }
}

/* Nobody knows whose they were, so all processes have the gap, and one has the count. */
static void take_lost_switches(lp_sampler *sampler, const lp_sampler_record *loss) {
    lapse_event event = lp_plain_event(LAPSE_EVENT_SWITCHES_LOST, 0, loss->time);
    event.number = loss->number;
    lp_forget_switches(sampler);
    sampler->switches_known_from = loss->time;
    if (!sampler->has_switches || !sampler->first_process)
        return;
    event.duration = LP_MAX(loss->time - (int64_t)loss->start, 0);
    size_t position = 0;
    for (const lp_map_entry *entry; (entry = lp_map_next(&sampler->processes, &position));) {
        event.track = ((const lp_sampled_process *)(uintptr_t)entry->value)->id;
        lp_encoder_event(sampler->drain->encoder, &event);
        event.number = event.track ? 0 : event.number;
    }
    lp_encoder_warn(sampler->drain->encoder, "switches_lost",
                    "context switches were dropped because they were not read in time",
                    loss->number);
}

static void take_sampler_record(lp_sampler *sampler, const lp_sampler_record *record) {
    switch (record->kind) {
    case LP_SAW_SAMPLE:
    case LP_SAW_FRAME_CHAIN:
    case LP_SAW_COPIED_STACK:
    case LP_SAW_FAULT:
        take_sample(sampler, record);
        break;
    case LP_SAW_SWITCH_IN:
    case LP_SAW_SWITCH_OUT:
        take_seen_switch(sampler, record);
        break;
    case LP_SAW_MAPPING:
        take_seen_mapping(sampler, record);
        break;
    case LP_SAW_NAME:
        take_name(sampler, record);
        break;
    case LP_SAW_PROGRAM:
        take_program(sampler, record);
        break;
    case LP_SAW_BIRTH:
        take_birth(sampler, record);
        break;
    case LP_SAW_DEATH:
        take_death(sampler, record);
        break;
    case LP_SAW_KERNEL_CHAIN:
        lp_take_kernel_chain(sampler, record);
        break;
    case LP_SAW_WAIT:
        lp_take_wait(sampler, record);
        break;
    case LP_SAW_WAKE_UP:
        lp_take_wake_up(sampler, record);
        break;
    case LP_SAW_REFUSED_LOOK:
        lp_take_refused_look(sampler);
        break;
    case LP_SAW_INNER_ID: /* these two count as they are queued */
    case LP_SAW_FULL_RING:
        break;
    case LP_SAW_AGENT:
        sampler->has_seen_agent = true;
        take_agent(sampler, record);
        break;
    case LP_SAW_NO_FREE_SIGNAL:
        lp_encoder_warn(sampler->drain->encoder, "samples_missing",
                        "a process handles every signal that the timer could use, and was not "
                        "sampled",
                        1);
        break;
    case LP_SAW_LOST_SAMPLES:
        take_lost_samples(sampler, record);
        break;
    case LP_SAW_LOST_SWITCHES:
        take_lost_switches(sampler, record);
        break;
    case LP_SAW_LOST_COUNTS:
        lp_take_lost_counts(sampler, record);
        break;
    case LP_SAW_IDLE_COUNTER:
        lp_take_idle_counter(sampler, record);
        break;
    case LP_SAW_THROTTLING:
        lp_encoder_warn(sampler->drain->encoder, "samples_throttled",
                        "the kernel held sampling back for a moment; lower the rate, or raise "
                        "kernel.perf_event_max_sample_rate",
                        record->number);
        break;
    }
}

/* What is said of a thread after its end must not bring it back. */
static void take_pause(lp_sampler *sampler, const lp_sampler_record *pause) {
    if (pause->thread) {
        lp_sampled_thread *thread = lp_find_sampled_thread(sampler, pause->thread);
        if (thread)
            lp_pause_sampled_thread(sampler, thread, pause->number != 0, pause->time);
        return;
    }
    lp_sampled_process *process = lp_sampled_process_of(sampler, pause->process, NULL, pause->time);
    if (!process)
        return;
    if (process->hidden_until)
        lp_update_sampled_process(sampler, process, pause->time);
    process->source_is_paused = pause->number != 0;
    lp_update_sampled_process(sampler, process, pause->time);
}

static void take_leaders_pause(lp_sampler *sampler, const lp_sampler_record *pause) {
    sampler->leader_is_paused = pause->number != 0;
    size_t position = 0;
    for (const lp_map_entry *entry; (entry = lp_map_next(&sampler->processes, &position));)
        lp_update_sampled_process(sampler, (lp_sampled_process *)(uintptr_t)entry->value,
                                  pause->time);
}

void lp_take_queued(lp_sampler *sampler, const lp_queued *queued) {
    if (queued->notice != LP_NOTICE_RECORD)
        lp_count_all_running_time(sampler, queued->record.time);
    if (queued->notice == LP_NOTICE_RECORD)
        take_sampler_record(sampler, &queued->record);
    else if (queued->notice == LP_NOTICE_PAUSE)
        take_pause(sampler, &queued->record);
    else
        take_leaders_pause(sampler, &queued->record);
}
