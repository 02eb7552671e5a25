/* Puts sampler records and pauses in order of time, and passes them on once no earlier one can
 * come. */
#include "sampled.h"

#define LP_SWEEP_PERIOD_NS (100 * LP_MILLISECOND)
#define LP_GREETING_DELAY_NS (100 * LP_MILLISECOND)
/* The kernel holds sampling back until its next one. */
#define LP_LONGEST_TICK_NS (10 * LP_MILLISECOND)

static void enqueue_notice(lp_sampler *sampler, lp_notice notice, const lp_sampler_record *record) {
    void *bytes = record->size ? lp_malloc(record->size) : NULL;
    if ((record->size && !bytes) ||
        !LP_RESERVE(sampler->queue, sampler->queue_capacity, sampler->queue_count + 1)) {
        lp_free(bytes);
        return;
    }
    lp_queued queued = {notice, sampler->next_serial++, *record};
    queued.record.bytes = bytes ? memcpy(bytes, record->bytes, record->size) : NULL;
    if (record->kind == LP_SAW_LOST_SWITCHES)
        queued.record.start = (uint64_t)sampler->busy_since;
    sampler->queue[sampler->queue_count++] = queued;
}

/* With privilege most switches are of other programs, and would only have to be sorted. */
static bool is_switch_of_stranger(const lp_sampler *sampler, const lp_sampler_record *record) {
    if (record->kind == LP_SAW_WAKE_UP)
        return record->time < sampler->read_at && !sampler->queued_births.count &&
               !lp_find_sampled_thread(sampler, record->thread);
    return (record->kind == LP_SAW_SWITCH_IN || record->kind == LP_SAW_SWITCH_OUT) &&
           record->time < sampler->read_at && !lp_find_sampled_process(sampler, record->process) &&
           !lp_map_find(&sampler->queued_births, record->process);
}

void lp_enqueue_sampler_record(void *context, const lp_sampler_record *record) {
    lp_sampler *sampler = (lp_sampler *)context;
    lp_sampler_record outer = *record;
    if (record->has_inner_id)
        outer.thread = record->kind == LP_SAW_DEATH
                           ? lp_known_outer_id(sampler, record->process, record->thread)
                           : lp_find_outer_id(sampler, record->process, record->thread);
    if (outer.kind == LP_SAW_BIRTH)
        lp_map_insert(&sampler->queued_births, outer.process);
    /* Its first switch comes before its name. */
    if (outer.kind == LP_SAW_NAME && strcmp((const char *)outer.bytes, LP_TIMER_THREAD_NAME) == 0)
        lp_map_insert(&sampler->timer_threads, outer.thread);
    if (outer.kind == LP_SAW_FULL_RING || outer.kind == LP_SAW_THROTTLING)
        sampler->samples_unsure_until =
            LP_MAX(sampler->samples_unsure_until,
                   outer.time + (outer.kind == LP_SAW_THROTTLING ? LP_LONGEST_TICK_NS : 0));
    if (outer.kind == LP_SAW_INNER_ID)
        lp_note_inner_id(sampler, outer.process, outer.thread, (uint32_t)outer.number);
    else if (!is_switch_of_stranger(sampler, &outer))
        enqueue_notice(sampler, LP_NOTICE_RECORD, &outer);
}

static void enqueue_pause(lp_sampler *sampler, lp_notice notice, uint32_t process, uint32_t thread,
                          bool is_paused, int64_t time) {
    lp_sampler_record pause = lp_new_sampler_record(LP_SAW_SAMPLE, process, thread, time);
    pause.number = is_paused;
    enqueue_notice(sampler, notice, &pause);
}

static void follow_leader(lp_sampler *sampler, int64_t time) {
    const lp_source *first = sampler->drain->sources;
    if (first && first != sampler->leader)
        enqueue_pause(sampler, LP_NOTICE_LEADERS_PAUSE, 0, 0, first->suspended_at != 0,
                      first->suspended_at ? LP_MIN(first->suspended_at, time) : time);
    sampler->leader = first;
}

void lp_sampler_note_pause(lp_source *source, uint32_t thread, bool is_paused, int64_t time) {
    lp_sampler *sampler = source->drain->sampler;
    if (!sampler->is_running)
        return;
    uint32_t outer_thread = lp_known_id_of_pools_thread(source, thread);
    if (!source->is_placeholder && (outer_thread || !thread))
        enqueue_pause(sampler, LP_NOTICE_PAUSE, lp_outer_process_id(source), outer_thread,
                      is_paused, time);
    if (!thread && source == source->drain->sources)
        enqueue_pause(sampler, LP_NOTICE_LEADERS_PAUSE, 0, 0, is_paused, time);
}

void lp_sampler_note_ended_thread(const lp_reader *reader) {
    lp_sampler *sampler = reader->source->drain->sampler;
    lp_sampled_thread *thread = lp_find_sampled_thread(
        sampler, lp_known_id_of_pools_thread(reader->source, LP_PEEK(&reader->thread->os_id)));
    if (!thread || thread->id != reader->own_track->id)
        return;
    lp_sampler_record death = lp_new_sampler_record(LP_SAW_DEATH, thread->process->os_id,
                                                    thread->os_id, reader->source->now);
    if (sampler->is_running)
        lp_enqueue_sampler_record(sampler, &death);
    else
        lp_end_sampled_thread(sampler, thread, 0);
}

static int compare_queued(const void *first, const void *second, void *unused) {
    (void)unused;
    const lp_queued *a = (const lp_queued *)first, *b = (const lp_queued *)second;
    if (a->record.time != b->record.time)
        return a->record.time < b->record.time ? -1 : 1;
    return LP_COMPARE(a->serial, b->serial);
}

/* A process may have been recording for a while, or even be gone, when its greeting is heard. It is
 * in the trace only after its first round, and another's closing may come before that. */
static bool may_yet_greet(const lp_sampler *sampler, const lp_sampler_record *record) {
    if (!sampler->hides_plain_processes || !record->process ||
        record->time < sampler->read_at - LP_GREETING_DELAY_NS)
        return false;
    const lp_sampled_process *process = lp_find_sampled_process(sampler, record->process);
    if (process && process->id)
        return false;
    const lp_source *source = sampler->drain->sources;
    while (source && lp_outer_process_id(source) != record->process)
        source = source->next;
    return !source || !source->process;
}

void lp_take_queue_up_to(lp_sampler *sampler, int64_t limit) {
    if (!sampler->queue_count)
        return;
    lp_sort(sampler->queue, sampler->queue_count, sizeof *sampler->queue, compare_queued, NULL);
    size_t kept = 0;
    for (size_t i = 0; i < sampler->queue_count; i++) {
        const lp_sampler_record *record = &sampler->queue[i].record;
        if (record->time > limit || (limit != INT64_MAX && may_yet_greet(sampler, record))) {
            sampler->queue[kept++] = sampler->queue[i];
            continue;
        }
        lp_take_queued(sampler, &sampler->queue[i]);
        record = &sampler->queue[i].record; /* the queue may have grown */
        if (record->kind == LP_SAW_BIRTH)
            lp_map_remove(&sampler->queued_births, record->process);
        lp_free((void *)(uintptr_t)record->bytes);
    }
    sampler->queue_count = kept;
    lp_settle_counts(sampler, 0);
}

/* A ring that overflows does so between two readings, and says so at the one after. */
bool lp_read_sampler_records(lp_sampler *sampler) {
    lp_sampler_record_sink sink = {lp_enqueue_sampler_record, sampler};
    int64_t last_read_at = sampler->read_at;
    sampler->read_at = lp_os_monotonic_ns();
    bool is_busy = sampler->perf && lp_os_perf_read(sampler->perf, &sink);
    if (is_busy)
        sampler->busy_since = last_read_at;
    is_busy |= lp_read_counters(sampler, &sink);
    if (sampler->wait_watcher)
        is_busy |= lp_os_wait_watcher_read(sampler->wait_watcher, &sink);
    if (sampler->samples_by_timer)
        lp_os_timer_read(sampler->timer, &sink);
    return is_busy;
}

/* What it reported last may still be on its way, so a process ends one sweep after it is gone. */
static void sweep_sampled_process(lp_sampler *sampler, lp_sampled_process *process, int64_t time) {
    if (time - process->seen_at >= LP_SWEEP_PERIOD_NS)
        lp_emit_process_facts(sampler, process);
    if (process->gone_at)
        lp_end_sampled_process(sampler, process, process->gone_at);
    else if (!sampler->sees_all && !process->source && lp_os_process_has_ended(process->os_id))
        process->gone_at = time;
}

/* One whose threads do not switch has no record to do that. */
static void show_new_processes(lp_sampler *sampler, int64_t time) {
    for (const lp_source *source = sampler->drain->sources; source; source = source->next) {
        lp_sampled_process *process = lp_find_sampled_process(sampler, lp_outer_process_id(source));
        if (process && process->hidden_until)
            lp_update_sampled_process(sampler, process, time);
    }
}

bool lp_sampler_catch_up(lp_source *source) {
    lp_sampler *sampler = source->drain->sampler;
    if (!sampler->is_running)
        return false;
    bool is_busy = lp_read_sampler_records(sampler);
    int64_t limit = sampler->read_at;
    for (const lp_source *other = sampler->drain->sources; other; other = other->next)
        if (other->pool->clock != LP_CLOCK_MANUAL && (other == source || !source->is_closing))
            limit = LP_MIN(limit, other->now);
    follow_leader(sampler, limit);
    lp_take_queue_up_to(sampler, limit);
    if (sampler->hides_plain_processes)
        show_new_processes(sampler, limit);
    if (limit >= sampler->next_sweep) {
        sampler->next_sweep = limit + LP_SWEEP_PERIOD_NS;
        lp_count_all_running_time(sampler, limit);
        lp_each_sampled_process(sampler, sweep_sampled_process, limit);
        lp_code_files_trim(&sampler->files, limit);
    }
    return is_busy;
}
