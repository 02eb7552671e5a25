/* The processes and threads that the sampler sees, and their definitions. See sampled.h. */
#include "sampled.h"

#include <stdio.h>

static void *find_sampled(const lp_map *map, uint32_t os_id) {
    const uint64_t *found = lp_map_find(map, os_id);
    return found ? (void *)(uintptr_t)*found : NULL;
}

static void *add_sampled(lp_map *map, uint32_t os_id, size_t size) {
    void *sampled = lp_calloc(1, size);
    uint64_t *place = sampled ? lp_map_insert(map, os_id) : NULL;
    if (!place) {
        lp_free(sampled);
        return NULL;
    }
    *place = (uintptr_t)sampled;
    return sampled;
}

lp_sampled_process *lp_find_sampled_process(const lp_sampler *sampler, uint32_t os_id) {
    return (lp_sampled_process *)find_sampled(&sampler->processes, os_id);
}

lp_sampled_thread *lp_find_sampled_thread(const lp_sampler *sampler, uint32_t os_id) {
    return (lp_sampled_thread *)find_sampled(&sampler->threads, os_id);
}

static void write_sampled_event(const lp_sampler *sampler, lapse_event_type type, lapse_id track,
                                int64_t time) {
    lapse_event event = lp_plain_event(type, track, time);
    lp_encoder_event(sampler->drain->encoder, &event);
}

/* Threads */

static const lp_reader *reader_of_thread(const lp_sampled_thread *thread) {
    const lp_source *source = thread->process->source;
    uint32_t id = source ? lp_id_in_pool(source, thread->os_id) : 0;
    for (size_t slot = 0; id && slot < source->reader_capacity; slot++) {
        const lp_reader *reader = source->readers[slot];
        if (reader && reader->own_track && LP_PEEK(&reader->thread->os_id) == id)
            return reader;
    }
    return NULL;
}

lp_sampled_thread *lp_sampled_thread_of(lp_sampler *sampler, lp_sampled_process *process,
                                        uint32_t os_id) {
    lp_sampled_thread *thread = lp_find_sampled_thread(sampler, os_id);
    if (thread && thread->process == process)
        return thread;
    if (thread)
        lp_end_sampled_thread(sampler, thread, 0);
    thread = (lp_sampled_thread *)add_sampled(&sampler->threads, os_id, sizeof *thread);
    if (!thread)
        return NULL;
    thread->os_id = os_id;
    thread->process = process;
    thread->next = process->threads;
    if (thread->next)
        thread->next->previous = thread;
    process->threads = thread;
    const lp_reader *reader = reader_of_thread(thread);
    thread->has_reader = reader != NULL;
    thread->id = reader ? reader->own_track->id : 0;
    thread->shows_os_name = !reader || !reader->name;
    return thread;
}

/* A thread that was given no name has that of its process, which says nothing. */
static const char *telling_name(const lp_sampled_thread *thread) {
    return strcmp(thread->name, thread->process->name) == 0 ? "" : thread->name;
}

lapse_id lp_sampled_track(lp_sampler *sampler, lp_sampled_thread *thread) {
    if (thread->id)
        return thread->id;
    lapse_definition definition =
        lp_plain_definition(LAPSE_DEFINES_THREAD, thread->process->id, telling_name(thread));
    definition.number = lp_shown_thread_id(sampler, thread->os_id);
    definition.flags = thread->os_id == thread->process->os_id ? LAPSE_THREAD_IS_MAIN : 0;
    return thread->id = lp_encoder_define(sampler->drain->encoder, &definition);
}

void lp_name_sampled_thread(lp_sampler *sampler, lp_sampled_thread *thread, const char *name) {
    snprintf(thread->name, sizeof thread->name, "%s", name);
    const lapse_definition *known = lp_encoder_definition(sampler->drain->encoder, thread->id);
    if (!known || !thread->shows_os_name)
        return;
    lapse_definition definition = *known;
    definition.name = telling_name(thread);
    lp_encoder_redefine(sampler->drain->encoder, &definition);
}

void lp_sampler_share_thread(lp_source *source, lapse_definition *definition) {
    lp_sampler *sampler = source->drain->sampler;
    lp_sampled_process *process = lp_find_sampled_process(sampler, lp_outer_process_id(source));
    if (!process || process->source != source)
        return;
    /* What is said of a thread after its end must not bring it back. */
    uint32_t id = (uint32_t)definition->number;
    lp_sampled_thread *thread =
        definition->id || !sampler->is_running
            ? lp_find_sampled_thread(sampler, lp_known_id_of_pools_thread(source, id))
            : lp_sampled_thread_of(sampler, process, lp_id_of_pools_thread(source, id));
    if (!thread || (definition->id && definition->id != thread->id))
        return;
    thread->has_reader = true;
    thread->shows_os_name = !definition->name[0];
    if (thread->shows_os_name)
        definition->name = thread->name[0] ? telling_name(thread) : "";
    definition->id = lp_sampled_track(sampler, thread);
    definition->number = lp_shown_thread_id(sampler, thread->os_id);
}

void lp_end_sampled_thread(lp_sampler *sampler, lp_sampled_thread *thread, int64_t time) {
    if (time && !thread->has_reader)
        write_sampled_event(sampler, LAPSE_EVENT_EXIT, thread->id, time);
    *(thread->previous ? &thread->previous->next : &thread->process->threads) = thread->next;
    if (thread->next)
        thread->next->previous = thread->previous;
    lp_map_remove(&sampler->threads, thread->os_id);
    lp_forget_inner_id(sampler, thread->os_id);
    lp_free(thread);
}

/* Pauses */

/* A thread that neither stops nor starts would otherwise stay unknown. */
static void restate_switch(lp_sampler *sampler, lp_sampled_thread *thread, int64_t time) {
    if (!thread->switch_type || thread->is_paused)
        return;
    lapse_event event =
        lp_plain_event(thread->switch_type, lp_sampled_track(sampler, thread), time);
    event.flags = thread->switch_flags;
    event.core = thread->core;
    lp_encoder_event(sampler->drain->encoder, &event);
}

void lp_pause_sampled_thread(lp_sampler *sampler, lp_sampled_thread *thread, bool is_paused,
                             int64_t time) {
    if (thread->is_paused == is_paused)
        return;
    thread->is_paused = is_paused;
    if (sampler->has_switches)
        write_sampled_event(sampler,
                            is_paused ? LAPSE_EVENT_SWITCHES_END : LAPSE_EVENT_SWITCHES_BEGIN,
                            lp_sampled_track(sampler, thread), time);
    if (thread->process->shows_switches)
        restate_switch(sampler, thread, time);
}

static void show_state_of_process(lp_sampler *sampler, lp_sampled_process *process, int64_t time) {
    bool follows_source = process->source_start && time >= process->source_start;
    bool is_paused = follows_source ? process->source_is_paused : sampler->leader_is_paused;
    if (is_paused != process->shows_pause && !process->source_start)
        write_sampled_event(sampler, is_paused ? LAPSE_EVENT_SUSPEND : LAPSE_EVENT_RESUME,
                            process->id, time);
    process->shows_pause = is_paused;
    if (process->shows_switches == (sampler->has_switches && !is_paused))
        return;
    process->shows_switches = !process->shows_switches;
    write_sampled_event(
        sampler, process->shows_switches ? LAPSE_EVENT_SWITCHES_BEGIN : LAPSE_EVENT_SWITCHES_END,
        process->id, time);
    for (lp_sampled_thread *thread = process->threads; thread; thread = thread->next)
        if (process->shows_switches)
            restate_switch(sampler, thread, time);
}

void lp_update_sampled_process(lp_sampler *sampler, lp_sampled_process *process, int64_t time) {
    const int64_t hidden_until =
        process->hidden_until ? LP_MAX(process->hidden_until, sampler->switches_known_from) : 0;
    if (hidden_until && time <= hidden_until) {
        process->hidden_news_at = time;
        return;
    }
    process->hidden_until = 0;
    if (hidden_until) /* any change since then would have come here */
        show_state_of_process(sampler, process, hidden_until);
    show_state_of_process(sampler, process, time);
}

/* Processes */

static lapse_id emit_property(lp_sampler *sampler, const lp_sampled_process *process, lapse_id id,
                              const char *name, const char *value) {
    lapse_definition property = lp_plain_definition(LAPSE_DEFINES_PROPERTY, process->id, name);
    property.id = id;
    property.detail = value;
    return value[0] && process->id ? lp_define_or_replace(sampler->drain->encoder, &property) : id;
}

void lp_emit_process_methods(lp_sampler *sampler, lp_sampled_process *process) {
    process->sampling_property = emit_property(sampler, process, process->sampling_property,
                                               "sampling", sampler->sampling_method);
    process->switches_property = emit_property(sampler, process, process->switches_property,
                                               "switches", sampler->switches_method);
    process->waits_property =
        emit_property(sampler, process, process->waits_property, "waits", sampler->waits_method);
    process->counters_property = emit_property(sampler, process, process->counters_property,
                                               "counters", sampler->counters_method);
}

void lp_emit_process_facts(lp_sampler *sampler, lp_sampled_process *process) {
    if (process->has_facts || process->source_start || !process->id)
        return;
    process->has_facts = true;
    lp_os_facts facts;
    lp_os_gather_facts(&facts);
    snprintf(facts.command_line, sizeof facts.command_line, "%s",
             process->command_line ? process->command_line : "");
    lp_define_facts(sampler->drain->encoder, process->id, &facts, LP_CLOCK_MONOTONIC,
                    lp_os_unix_ns() - (lp_os_monotonic_ns() - process->seen_at));
}

void lp_set_process_command_line(lp_sampled_process *process, const char *command_line) {
    if (!command_line[0])
        return;
    lp_free(process->command_line);
    process->command_line = lp_strdup(command_line);
}

void lp_read_process_command_line(lp_sampled_process *process) {
    char command_line[LP_PATH_SIZE];
    lp_os_command_line_of(process->os_id, command_line);
    lp_set_process_command_line(process, command_line);
}

void lp_name_sampled_process(lp_sampler *sampler, lp_sampled_process *process,
                             const char *executable) {
    if (process->source_start || !process->id || !executable[0])
        return;
    const char *slash = strrchr(executable, '/');
    lapse_definition definition = *lp_encoder_definition(sampler->drain->encoder, process->id);
    definition.name = slash ? slash + 1 : executable;
    definition.file = executable;
    definition.flags = 0;
    lp_encoder_redefine(sampler->drain->encoder, &definition);
    lp_define_rank(sampler->drain->encoder, process->id, sampler->rank);
    lp_read_process_command_line(process);
}

typedef struct lp_process_survey {
    lp_sampler *sampler;
    lp_sampled_process *process;
} lp_process_survey;

void lp_survey_process_code(lp_sampled_process *process, uint32_t thread, int64_t time) {
    if (process->code)
        lp_code_map_add_process(process->code, time, thread);
}

static void take_surveyed_thread(void *context, const lp_sampler_record *named) {
    const lp_process_survey *survey = (const lp_process_survey *)context;
    lp_sampled_thread *thread =
        lp_sampled_thread_of(survey->sampler, survey->process, named->thread);
    if (thread)
        lp_name_sampled_thread(survey->sampler, thread, (const char *)named->bytes);
}

void lp_survey_sampled_process(lp_sampler *sampler, lp_sampled_process *process, int64_t time) {
    char executable[LP_PATH_SIZE];
    lp_os_executable_of(process->os_id, executable);
    lp_name_sampled_process(sampler, process, executable);
    lp_os_name_of(process->os_id, process->name, sizeof process->name);
    lp_process_survey survey = {sampler, process};
    lp_sampler_record_sink sink = {take_surveyed_thread, &survey};
    lp_os_survey_threads(process->os_id, time, &sink);
    /* The recorder's child still has the recorder's code. */
    if (sampler->config.cpu_samples && !process->awaits_executable)
        lp_survey_process_code(process, process->os_id, time);
}

/* Switches have no place among times that a program makes up. */
static bool may_join(const lp_sampler *sampler, const lp_source *source) {
    return !sampler->hides_plain_processes || source->pool->clock != LP_CLOCK_MANUAL;
}

static void join_source(lp_sampled_process *process, lp_source *source) {
    source->has_been_sampled = true;
    process->source = source;
    process->source_start = source->start_ns;
    process->pool_address = source->pool->own_address;
    process->pool_size = process->pool_address ? lp_pool_size(source->pool->chunk_count) : 0;
    if (process->hidden_until)
        process->hidden_until = LP_MAX(source->start_ns, process->hidden_news_at);
}

static lapse_id define_sampled_process(lp_sampler *sampler, uint32_t os_id,
                                       const lp_sampled_process *parent) {
    lp_encoder *encoder = sampler->drain->encoder;
    lapse_definition definition = parent ? *lp_encoder_definition(encoder, parent->id)
                                         : lp_plain_definition(LAPSE_DEFINES_PROCESS, 0, "");
    definition.number = os_id;
    return lp_encoder_define(encoder, &definition);
}

static void put_process_in_trace(lp_sampler *sampler, lp_sampled_process *process, lapse_id id,
                                 const lp_sampled_process *parent) {
    process->id = id;
    process->code =
        parent && parent->code
            ? lp_code_map_copy(parent->code, id, process->os_id)
            : lp_code_map_create(&sampler->files, sampler->drain->encoder, id, process->os_id);
    sampler->first_process = sampler->first_process ? sampler->first_process : id;
    lp_emit_process_methods(sampler, process);
}

void lp_sampler_share_process(lp_source *source, lapse_definition *definition) {
    lp_sampler *sampler = source->drain->sampler;
    lp_sampled_process *process = lp_find_sampled_process(sampler, lp_outer_process_id(source));
    if (!process || process->source_start || !may_join(sampler, source))
        return;
    lapse_id id = process->id ? process->id : define_sampled_process(sampler, process->os_id, NULL);
    if (!id)
        return;
    if (!process->id)
        put_process_in_trace(sampler, process, id, NULL);
    /* From here on the source tells of pauses, and it knows of none before its start. */
    if (process->shows_pause)
        write_sampled_event(sampler, LAPSE_EVENT_RESUME, process->id, source->start_ns);
    join_source(process, source);
    definition->id = process->id;
    definition->number = process->os_id;
}

static lp_source *unclaimed_source_of(const lp_sampler *sampler, uint32_t os_id) {
    lp_source *source = sampler->drain->sources;
    while (source && (source->is_placeholder || source->has_been_sampled ||
                      lp_outer_process_id(source) != os_id || !may_join(sampler, source)))
        source = source->next;
    return source;
}

lp_sampled_process *lp_sampled_process_of(lp_sampler *sampler, uint32_t os_id,
                                          const lp_sampled_process *parent, int64_t time) {
    lp_sampled_process *process = lp_find_sampled_process(sampler, os_id);
    if (process)
        return process;
    const bool hides = sampler->hides_plain_processes;
    lp_source *source = unclaimed_source_of(sampler, os_id);
    lapse_id id = hides    ? (source ? source->process : 0)
                  : source ? lp_source_process(source)
                           : define_sampled_process(sampler, os_id, parent);
    if (id || hides)
        process = (lp_sampled_process *)add_sampled(&sampler->processes, os_id, sizeof *process);
    if (!process)
        return NULL;
    process->os_id = os_id;
    process->seen_at = time;
    process->hidden_until = hides ? INT64_MAX : 0;
    process->awaits_executable = os_id == sampler->child && !sampler->drain->sources;
    if (id)
        put_process_in_trace(sampler, process, id, parent);
    if (id && source)
        join_source(process, source);
    if (parent)
        memcpy(process->name, parent->name, sizeof process->name);
    else
        lp_survey_sampled_process(sampler, process, time);
    return process;
}

void lp_end_sampled_process(lp_sampler *sampler, lp_sampled_process *process, int64_t time) {
    for (lp_sampled_thread *thread = process->threads, *next; thread; thread = next) {
        next = thread->next;
        lp_end_sampled_thread(sampler, thread, time);
    }
    lp_emit_process_facts(sampler, process);
    if (time && !process->source_start)
        write_sampled_event(sampler, LAPSE_EVENT_EXIT, process->id, time);
    lp_map_remove(&sampler->processes, process->os_id);
    lp_forget_fault_stacks(sampler, process);
    lp_code_map_destroy(process->code);
    lp_free(process->command_line);
    lp_free(process);
}

void lp_each_sampled_process(lp_sampler *sampler, lp_sampled_process_visitor *visit, int64_t time) {
    lp_map all = LP_EMPTY_MAP;
    size_t position = 0;
    lp_records_copy(&all, &sampler->processes);
    for (const lp_map_entry *entry; (entry = lp_map_next(&all, &position));)
        visit(sampler, (lp_sampled_process *)(uintptr_t)entry->value, time);
    lp_map_free(&all);
}
