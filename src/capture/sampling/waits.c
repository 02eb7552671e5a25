/* What looks at blocked threads, and wake-ups, mean for the trace. */
#include "sampled.h"

#include <errno.h>
#include <stdio.h>

/* How long a call may have been under way when it blocked. */
#define LP_CALL_LEAD_NS 50000

static void describe_waits(lp_sampler *sampler, const char *why_missing) {
    const char *why_no_wake_ups = why_missing[0] ? "" : lp_os_perf_why_no_wake_ups(sampler->perf);
    snprintf(sampler->waits_method, LP_METHOD_TEXT_SIZE, "%s%s",
             why_missing[0]       ? "missing, because "
             : why_no_wake_ups[0] ? "stacks, without the kernel's wake-ups, "
                                  : "stacks, and the kernel's wake-ups",
             why_missing[0] ? why_missing : why_no_wake_ups);
}

static void warn_of_missing_waits(lp_sampler *sampler, const char *why) {
    char line[LP_METHOD_TEXT_SIZE + 32];
    describe_waits(sampler, why);
    snprintf(line, sizeof line, "wait stacks are %s", sampler->waits_method);
    if (!sampler->has_said_waits_are_missing && !sampler->borrowers)
        lp_os_say("%s", line);
    if (!sampler->has_said_waits_are_missing)
        lp_encoder_warn(sampler->drain->encoder, "waits_missing", line, 1);
    sampler->has_said_waits_are_missing = true;
}

static void restate_methods(lp_sampler *sampler, lp_sampled_process *process, int64_t time) {
    (void)time;
    lp_emit_process_methods(sampler, process);
}

static void start_wait_watcher(lp_sampler *sampler) {
    uint32_t *processes = (uint32_t *)lp_calloc(sampler->processes.count + 1, sizeof *processes);
    size_t count = 0, position = 0;
    for (const lp_map_entry *entry;
         processes && (entry = lp_map_next(&sampler->processes, &position));)
        processes[count++] = (uint32_t)entry->key;
    int error = processes
                    ? lp_os_wait_watcher_start(&sampler->wait_watcher, processes, count,
                                               sampler->follows_children, !sampler->drain->sources)
                    : ENOMEM;
    lp_free(processes);
    char why[160] = "";
    if (error)
        lp_os_explain_perf_failure(error, why, sizeof why);
    if (error)
        warn_of_missing_waits(sampler, why);
    else
        describe_waits(sampler, "");
}

/* Perf events that are missing altogether have had their line. */
void lp_start_watching_waits(lp_sampler *sampler, const char *perf_failure) {
    if (!sampler->config.cpu_samples || !sampler->config.context_switches)
        return;
    if (perf_failure[0])
        describe_waits(sampler, perf_failure);
    else
        start_wait_watcher(sampler);
    lp_each_sampled_process(sampler, restate_methods, 0);
}

void lp_stop_watching_waits(lp_sampler *sampler) {
    if (sampler->wait_watcher)
        lp_os_wait_watcher_stop(sampler->wait_watcher);
    sampler->wait_watcher = NULL;
}

void lp_take_refused_look(lp_sampler *sampler) {
    if (sampler->has_said_waits_are_missing)
        return;
    warn_of_missing_waits(sampler, lp_os_explain_refused_look());
    lp_each_sampled_process(sampler, restate_methods, 0);
}

static bool shows_as_blocked(const lp_sampled_thread *thread) {
    return thread && thread->switch_type == LAPSE_EVENT_SWITCH_OUT &&
           thread->switch_flags & LAPSE_SWITCH_BLOCKED && !thread->is_paused &&
           thread->process->shows_switches;
}

/* Null unless it is another thread that is known, and for a join, one of the same process. */
static const lp_sampled_thread *find_awaited(lp_sampler *sampler, const lp_sampled_thread *thread,
                                             const lp_seen_wait *wait) {
    lp_sampled_process *process = thread->process;
    if (wait->child == LP_AWAITS_NEWEST_CHILD)
        return lp_find_sampled_thread(sampler, thread->newest_child);
    if (!wait->awaited)
        return NULL;
    if (!process->inner_id)
        process->inner_id = lp_os_inner_id(process->os_id);
    bool has_other_ids = process->inner_id && process->inner_id != process->os_id;
    const lp_sampled_thread *awaited = lp_find_sampled_thread(
        sampler, has_other_ids ? lp_surveyed_outer_id(sampler, process->os_id, wait->awaited)
                               : wait->awaited);
    bool is_foreign = awaited && awaited->process != process;
    return awaited == thread || (is_foreign && wait->reason == LAPSE_WAIT_JOIN) ? NULL : awaited;
}

void lp_take_wait(lp_sampler *sampler, const lp_sampler_record *look) {
    const lp_seen_wait *wait = (const lp_seen_wait *)look->bytes;
    lp_sampled_thread *thread = lp_find_sampled_thread(sampler, look->thread);
    if (!shows_as_blocked(thread) || thread->switched_at > wait->look_began)
        return;
    const lp_sampled_thread *awaited = find_awaited(sampler, thread, wait);
    lapse_event event =
        lp_plain_event(LAPSE_EVENT_WAIT, lp_sampled_track(sampler, thread), wait->look_began);
    event.flags = wait->reason;
    if (wait->reason == LAPSE_WAIT_JOIN && !awaited)
        event.flags = LAPSE_WAIT_FUTEX;
    else if (wait->reason == LAPSE_WAIT_FUTEX && awaited)
        event.flags = LAPSE_WAIT_MUTEX;
    event.stack = lp_stack_of_copy(sampler, thread->process, look, &wait->stack);
    event.text.bytes = wait->text;
    event.text.size = strlen(wait->text);
    event.number = wait->object;
    event.size = awaited ? awaited->os_id : 0;
    lp_encoder_event(sampler->drain->encoder, &event);
    thread->deadline = wait->timeout_ns ? thread->switched_at + wait->timeout_ns : wait->deadline;
    thread->awaits_any_child = wait->child == LP_AWAITS_ANY_CHILD;
}

static bool is_due(const lp_sampled_thread *thread, int64_t time) {
    return thread->deadline && time >= thread->deadline - LP_CALL_LEAD_NS;
}

void lp_take_wake_up(lp_sampler *sampler, const lp_sampler_record *wake_up) {
    lp_sampled_thread *thread = lp_find_sampled_thread(sampler, wake_up->thread);
    if (!shows_as_blocked(thread))
        return;
    lapse_event event =
        lp_plain_event(LAPSE_EVENT_WAKE_UP, lp_sampled_track(sampler, thread), wake_up->time);
    event.flags =
        !wake_up->other_thread && is_due(thread, wake_up->time) ? LAPSE_WAKE_UP_IS_DEADLINE : 0;
    event.number = wake_up->other_thread;
    event.size = wake_up->other_process;
    /* The trace has the names of its own threads. */
    if (!lp_find_sampled_thread(sampler, wake_up->other_thread)) {
        event.text.bytes = lp_name_of_other_thread(sampler, wake_up->other_thread);
        event.text.size = strlen(event.text.bytes);
    }
    lp_encoder_event(sampler->drain->encoder, &event);
    thread->deadline = 0;
    thread->awaits_any_child = false;
}

void lp_wake_parent(lp_sampler *sampler, const lp_sampled_process *process,
                    const lp_sampler_record *death) {
    const lp_sampled_process *parent = lp_find_sampled_process(sampler, process->parent);
    for (lp_sampled_thread *thread = parent ? parent->threads : NULL; thread;
         thread = thread->next) {
        if (!thread->awaits_any_child)
            continue;
        lp_sampler_record wake_up =
            lp_new_sampler_record(LP_SAW_WAKE_UP, 0, thread->os_id, death->time);
        wake_up.other_process = death->process;
        wake_up.other_thread = death->thread;
        lp_take_wake_up(sampler, &wake_up);
    }
}

void lp_end_wait(lp_sampler *sampler, lp_sampled_thread *thread, int64_t time) {
    if (is_due(thread, time) && shows_as_blocked(thread)) {
        lapse_event event =
            lp_plain_event(LAPSE_EVENT_WAKE_UP, thread->id,
                           LP_MIN(LP_MAX(thread->deadline, thread->switched_at), time));
        event.flags = LAPSE_WAKE_UP_IS_DEADLINE;
        lp_encoder_event(sampler->drain->encoder, &event);
    }
    thread->deadline = 0;
    thread->awaits_any_child = false;
}
