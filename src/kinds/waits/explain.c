#include "kinds/waits/explain.h"

#include "format/block.h"
#include "kinds/switches/wakers.h"
#include "kinds/waits/evidence.h"
#include "query/arithmetic.h"
#include "query/names.h"
#include "store/calls.h"

#include <inttypes.h>
#include <stdlib.h>

/* So many of a stack's innermost functions may tell what a futex is. */
#define TELLING_CALLS 6

struct lp_wait_explainer {
    lapse_trace *trace;
    lp_schedules *schedules;
    lp_wait_evidence evidence;
    lp_map newest_threads; /* by OS id */
    lapse_id *older;       /* by id: the thread before it with the same OS id; null until needed */
    lp_buffer outside_waker;
};

const char *lp_wait_reason_name(unsigned reason) {
    static const char *const names[] = {"other", "mutex",      "condition", "join", "futex",
                                        "sleep", "pipe",       "socket",    "file", "poll",
                                        "child", "page_fault", "stopped"};
    return reason < sizeof names / sizeof *names ? names[reason]
           : reason == LP_WAIT_SHORT             ? "short"
                                                 : "unknown";
}

lp_wait_explainer *lp_wait_explainer_create(lapse_trace *trace, lp_schedules *schedules) {
    lp_wait_explainer *self = malloc(sizeof *self);
    if (self)
        *self = (lp_wait_explainer){trace, schedules, .evidence.trace = trace};
    return self;
}

void lp_wait_explainer_destroy(lp_wait_explainer *self) {
    if (!self)
        return;
    lp_wait_evidence_free(&self->evidence);
    lp_map_free(&self->newest_threads);
    lp_buffer_free(&self->outside_waker);
    free(self->older);
    free(self);
}

static bool list_threads(lp_wait_explainer *self) {
    self->older = calloc((size_t)lapse_trace_get_info(self->trace)->last_id + 1, sizeof(lapse_id));
    const lapse_definition *thread;
    for (lapse_id id = 1; self->older && (thread = lapse_trace_definition(self->trace, id)); id++) {
        if (thread->kind != LAPSE_DEFINES_THREAD)
            continue;
        uint64_t *newest = lp_map_insert(&self->newest_threads, (uint64_t)thread->number);
        if (!newest)
            return false;
        self->older[id] = (lapse_id)*newest;
        *newest = id;
    }
    return self->older;
}

/* The last moment of the wait at which a thread ran; INT64_MIN if there was none. */
static bool find_last_run(lp_wait_explainer *self, lapse_id thread, const lp_blocked_wait *wait,
                          int64_t *time) {
    lp_schedules_include(self->schedules, lp_clamp_time(wait->end));
    const lp_state_spans *spans = lp_schedule_of(self->schedules, thread);
    *time = INT64_MIN;
    for (size_t i = spans ? LP_MIN(lp_first_span_until(spans, wait->end) + 1, spans->count) : 0;
         i-- && spans->all[i].end > wait->begin && *time == INT64_MIN;)
        if (spans->all[i].state == LP_RUNNING && spans->all[i].begin < wait->end)
            *time = LP_MIN(spans->all[i].end, wait->end);
    return spans;
}

/* Ids are used again, and the ranks of other machines have the same ones. So one that ran during
 * the wait goes first, and then one of the waiter's process. */
static bool find_thread(lp_wait_explainer *self, uint64_t os_id, lp_blocked_wait *wait) {
    if (!self->older && !list_threads(self))
        return false;
    const uint64_t *newest = lp_map_find(&self->newest_threads, os_id);
    const lapse_id process = lp_process_of(self->trace, wait->track);
    int best = -1;
    for (lapse_id id = newest ? (lapse_id)*newest : 0; id; id = self->older[id]) {
        const lapse_definition *its =
            lapse_trace_definition(self->trace, lp_process_of(self->trace, id));
        bool is_own = its && its->id == process;
        int64_t last_run;
        if (id == wait->track || (!is_own && its && its->flags & LAPSE_PROCESS_HAS_RANK))
            continue;
        if (!find_last_run(self, id, wait, &last_run))
            return false;
        int merit = 2 * (last_run != INT64_MIN) + is_own;
        if (merit <= best)
            continue;
        best = merit;
        wait->waker = id;
        wait->woken_at = last_run == INT64_MIN ? wait->end : last_run;
    }
    return true;
}

static unsigned kind_of_futex(const lapse_trace *trace, lapse_stack_id stack) {
    static const struct {
        const char *part;
        lapse_wait_reason reason;
    } names[] = {{"pthread_cond_", LAPSE_WAIT_CONDITION}, {"Condvar", LAPSE_WAIT_CONDITION},
                 {"pthread_mutex_", LAPSE_WAIT_MUTEX},    {"pthread_rwlock_", LAPSE_WAIT_MUTEX},
                 {"Mutex::lock", LAPSE_WAIT_MUTEX},       {"pthread_join", LAPSE_WAIT_JOIN},
                 {"pthread_clockjoin", LAPSE_WAIT_JOIN}};
    for (lp_call call = lp_innermost_call(trace, stack); call.symbol && call.index < TELLING_CALLS;
         call = lp_outer_call(trace, call))
        for (size_t i = 0; i < sizeof names / sizeof *names; i++)
            if (strstr(lp_function_of(trace, call.symbol->function)->name, names[i].part))
                return names[i].reason;
    return LAPSE_WAIT_FUTEX;
}

static bool is_on_futex(unsigned reason) {
    return reason >= LAPSE_WAIT_MUTEX && reason <= LAPSE_WAIT_FUTEX;
}

static void take_look(const lapse_trace *trace, const lp_wait_event *look, lapse_text text,
                      lp_blocked_wait *wait) {
    const char *space = text.size ? memchr(text.bytes, ' ', text.size) : NULL;
    wait->call = (lapse_text){text.bytes, space ? (size_t)(space - text.bytes) : text.size};
    if (space)
        wait->object = (lapse_text){space + 1, text.size - wait->call.size - 1};
    wait->stack = look->stack;
    wait->reason = look->flags == LAPSE_WAIT_FUTEX     ? kind_of_futex(trace, look->stack)
                   : look->flags <= LAPSE_WAIT_STOPPED ? look->flags
                                                       : LAPSE_WAIT_OTHER;
    wait->address = is_on_futex(wait->reason) && wait->reason != LAPSE_WAIT_JOIN ? look->number : 0;
    /* glibc's has two futexes side by side, and uses them in turn. */
    if (wait->reason == LAPSE_WAIT_CONDITION)
        wait->address &= ~(uint64_t)7;
}

/* What the thread's own events say. */
typedef struct testimony {
    const lp_wait_event *look, *wake_up;
    const lp_wait_event *condition; /* its wait, if the thread is inside that */
    bool has_timed_out;             /* by the condition variable's own word */
    lapse_text waker_name;
} testimony;

static testimony hear(const lapse_trace *trace, const lp_wait_events *events,
                      lp_blocked_wait *wait) {
    testimony said = {0};
    const size_t first = lp_first_wait_event_after(events, wait->begin);
    size_t at = first;
    for (; at < events->count && events->all[at].time <= wait->end; at++) {
        const lp_wait_event *event = &events->all[at];
        if (event->type == LAPSE_EVENT_WAIT && !said.look) {
            take_look(trace, said.look = event, lp_text_of_wait_event(events, event), wait);
        } else if (event->type == LAPSE_EVENT_WAKE_UP && !said.wake_up) {
            said.wake_up = event;
            said.waker_name = lp_text_of_wait_event(events, event);
        }
    }
    /* Within one call there are at most the wait itself, and a few for the mutex. */
    const size_t most = 16;
    size_t before = first;
    while (before && first - before < most && events->all[before - 1].type <= LAPSE_EVENT_WAKE_UP)
        before--;
    if (before && events->all[before - 1].type == LAPSE_EVENT_CONDITION_WAIT)
        said.condition = &events->all[before - 1];
    said.has_timed_out = at < events->count &&
                         events->all[at].type == LAPSE_EVENT_CONDITION_RETURN &&
                         events->all[at].flags & LAPSE_CONDITION_TIMED_OUT;
    return said;
}

static bool find_notifier(lp_wait_explainer *self, lp_blocked_wait *wait) {
    lp_notifier notifier;
    if (!lp_find_notifier(&self->evidence, wait->track, wait->address, wait->begin, wait->end,
                          &notifier))
        return false;
    if (notifier.thread) {
        wait->waker = notifier.thread;
        wait->woken_at = notifier.time;
        wait->is_inferred = notifier.is_inferred;
    }
    return true;
}

/* Some thread must have ended a wait like this, and it was running when it did. So one that did
 * most of the running meanwhile is the likeliest. */
static bool infer_from_running(lp_wait_explainer *self, lp_blocked_wait *wait) {
    lp_schedules_include(self->schedules, lp_clamp_time(wait->end));
    size_t count = 0;
    const lapse_id *others = lp_neighbours_of(self->schedules, wait->track, &count);
    const lapse_id process = lp_process_of(self->trace, wait->track);
    int64_t most = 0, all = 0;
    lapse_id chief = 0;
    for (size_t i = 0; others && i < count; i++) {
        if (others[i] == wait->track ||
            (is_on_futex(wait->reason) && lp_process_of(self->trace, others[i]) != process))
            continue;
        const lp_state_spans *spans = lp_schedule_of(self->schedules, others[i]);
        if (!spans)
            return false;
        int64_t ns = lp_running_within(spans, wait->begin, wait->end);
        chief = ns > most ? others[i] : chief;
        most = LP_MAX(most, ns);
        lp_accumulate(&all, ns);
    }
    wait->waker = most > all - all / 3 ? chief : 0;
    return others && (!wait->waker || find_last_run(self, chief, wait, &wait->woken_at));
}

static bool infer_from_pipe(lp_wait_explainer *self, uint64_t inode, lp_blocked_wait *wait) {
    lapse_id other;
    int64_t last_run = INT64_MIN;
    if (!lp_find_other_end(&self->evidence, inode, wait->call, wait->end, &other) ||
        (other && !find_last_run(self, other, wait, &last_run)))
        return false;
    if (last_run != INT64_MIN) {
        wait->waker = other;
        wait->woken_at = last_run;
        wait->is_inferred = true;
    }
    return true;
}

static bool infer_from_timing(lp_wait_explainer *self, lp_blocked_wait *wait) {
    const unsigned reason = wait->reason;
    if (reason == LAPSE_WAIT_SLEEP || reason == LAPSE_WAIT_FILE || reason == LAPSE_WAIT_STOPPED ||
        reason == LAPSE_WAIT_PAGE_FAULT)
        return true;
    lp_waker waker;
    if (!lp_infer_waker(self->schedules, wait->track, wait->begin, wait->end, &waker))
        return false;
    wait->waker = waker.thread;
    wait->woken_at = waker.thread ? waker.time : wait->end;
    if (!wait->waker && (is_on_futex(reason) || reason == LAPSE_WAIT_PIPE) &&
        !infer_from_running(self, wait))
        return false;
    wait->is_inferred = wait->waker != 0;
    return true;
}

static bool take_wake_up(lp_wait_explainer *self, const testimony *said, lp_blocked_wait *wait) {
    const lp_wait_event *wake_up = said->wake_up;
    if (!find_thread(self, wake_up->number, wait))
        return false;
    wait->ending = LP_ENDED_BY_THREAD;
    wait->woken_at = wake_up->time;
    if (wait->waker)
        return true;
    lp_buffer *name = &self->outside_waker;
    lp_buffer_clear(name);
    lp_put_bytes(name, said->waker_name.bytes, said->waker_name.size);
    lp_put_format(name, name->size ? " (thread %" PRIu64 ")" : "thread %" PRIu64, wake_up->number);
    wait->outside_waker = lp_buffer_text(name);
    return !name->failed;
}

/* Only a wait that has ended has a thread that runs after it. */
static bool find_whether_ended(lp_wait_explainer *self, const lp_blocked_wait *wait, bool *ended) {
    lp_schedules_include(self->schedules, lp_clamp_time(wait->end));
    const lp_state_spans *spans = lp_schedule_of(self->schedules, wait->track);
    const lp_state_span *next = spans ? lp_span_before(spans, lp_clamp_time(wait->end) + 1) : NULL;
    *ended = next && next->state == LP_RUNNING;
    return spans;
}

static bool find_waker(lp_wait_explainer *self, const testimony *said, lp_blocked_wait *wait) {
    const lp_wait_event *wake_up = said->wake_up;
    if (wake_up && wake_up->number)
        return take_wake_up(self, said, wait);
    bool has_ended;
    if ((said->look && said->look->size && !find_thread(self, said->look->size, wait)) ||
        !find_whether_ended(self, wait, &has_ended))
        return false;
    if (wait->reason == LAPSE_WAIT_CONDITION && said->condition && !said->has_timed_out &&
        !find_notifier(self, wait))
        return false;
    if (said->look && wait->reason == LAPSE_WAIT_PIPE && said->look->number && has_ended &&
        !wake_up && !infer_from_pipe(self, said->look->number, wait))
        return false;
    const bool is_deadline = wake_up && wake_up->flags & LAPSE_WAKE_UP_IS_DEADLINE;
    /* What is sent through the loopback device arrives in an interrupt. */
    const bool may_be_sent = wait->reason == LAPSE_WAIT_SOCKET || wait->reason == LAPSE_WAIT_POLL;
    const bool was_notified = wait->waker && wait->reason == LAPSE_WAIT_CONDITION;
    if (!wait->waker && has_ended && !said->has_timed_out &&
        (!wake_up || (may_be_sent && !is_deadline)) && !infer_from_timing(self, wait))
        return false;
    if (said->has_timed_out || (is_deadline && !was_notified))
        wait->ending = LP_ENDED_BY_TIMEOUT;
    else if (wake_up && !wait->is_inferred && !was_notified)
        wait->ending = LP_ENDED_BY_INTERRUPT;
    else if (wait->waker && has_ended)
        wait->ending = LP_ENDED_BY_THREAD;
    if (wait->ending != LP_ENDED_BY_THREAD)
        wait->woken_at = wake_up ? wake_up->time : wait->end;
    return true;
}

bool lp_explain_wait(lp_wait_explainer *self, lapse_id thread, int64_t begin, int64_t end,
                     lp_blocked_wait *wait) {
    const lapse_text nothing = {"", 0};
    *wait = (lp_blocked_wait){thread,
                              begin,
                              end,
                              LP_WAIT_UNKNOWN,
                              .call = nothing,
                              .object = nothing,
                              .outside_waker = nothing,
                              .woken_at = end};
    testimony said = {0};
    lp_wait_evidence_trim(&self->evidence);
    if (lapse_trace_count_events(self->trace, thread, LAPSE_EVENT_WAIT) ||
        lapse_trace_count_events(self->trace, thread, LAPSE_EVENT_WAKE_UP) ||
        lapse_trace_count_events(self->trace, thread, LAPSE_EVENT_CONDITION_WAIT)) {
        const lp_wait_events *events =
            lp_wait_events_of(&self->evidence, thread, lp_clamp_time(begin) - LP_CONDITION_REACH_NS,
                              lp_clamp_time(end) + LP_CONDITION_REACH_NS);
        if (!events)
            return false;
        said = hear(self->trace, events, wait);
    }
    if (said.condition && wait->reason != LAPSE_WAIT_MUTEX) {
        wait->reason = LAPSE_WAIT_CONDITION;
        wait->address = said.condition->number;
        wait->object = lp_text_of(lp_name_of(self->trace, said.condition->subject));
    }
    said.has_timed_out &= wait->reason == LAPSE_WAIT_CONDITION;
    return find_waker(self, &said, wait);
}
