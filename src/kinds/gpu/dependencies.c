/* Threads wait for a GPU's queues, and queues for the threads that submit to them.
 *
 * A pass, which here is an outermost GPU zone, follows the one before it on its queue or its own
 * submission, whichever came later. A call that waits for the device or for an image does so until
 * a queue was last busy in it; what is left of a wait for an image is the display's. Any other
 * sleep is inferred to be for a queue that worked through it and finished a batch just as it ended.
 */
#include "base/search.h"
#include "common/containers.h"
#include "format/block.h"
#include "kinds/gpu/waits.h"
#include "kinds/threads/dependency.h"
#include "kinds/waits/explain.h"
#include "query/arithmetic.h"
#include "store/owners.h"
#include "store/store.h"

#include <stdlib.h>

/* From the end of a pass until a thread that slept for it runs, and how far the clocks may differ.
 */
#define LATENCY_NS 300000
#define CLOCK_SLACK_NS 50000
/* A shorter call may be long for its own reasons, so the queue's earlier work has no bearing. */
#define REAL_WAIT_NS 500000
/* Passes are of one batch if they were submitted, and follow one another, within these. */
#define BATCH_NS 1000000
#define BUBBLE_NS 50000
#define PASSES_NEARBY 4096

typedef struct gpu_pass {
    int64_t begin, end, submitted;
    lapse_id track, queue, submitter;
    bool ends_batch;
    lp_dependency wait; /* empty if it follows on its own track */
} gpu_pass;

typedef struct gpu_history {
    bool is_read, has_calls, has_several_queues;
    gpu_pass *passes; /* in the end, in order of end */
    size_t count, capacity;
    lp_wait_explainer *explainer;
} gpu_history;

typedef struct submission {
    uint64_t flow;
    int64_t time;
    lapse_id thread;
} submission;

LP_ORDER(compare_places, gpu_pass, LP_RISING(queue), LP_RISING(begin), LP_RISING(track));

static int compare_ends(const void *left, const void *right, void *unused) {
    const gpu_pass *a = left, *b = right;
    return a->end != b->end ? LP_COMPARE(a->end, b->end) : compare_places(a, b, unused);
}

static bool read_passes(gpu_history *history, const lp_dependency_window *window, lapse_id track) {
    const lapse_id queue = lp_owner_of(window->trace, track);
    lapse_zone_cursor *zones = lapse_zones_open(window->trace, track, window->from, window->to);
    bool going = zones;
    for (const lapse_zone *zone; going && (zone = lapse_zones_next(zones));) {
        if (zone->depth)
            continue;
        gpu_pass *added = LP_APPEND(history->passes, history->count, history->capacity);
        if (added)
            *added = (gpu_pass){lp_clamp_time(zone->begin), lp_clamp_time(zone->end),
                                .track = track, .queue = queue};
        going = added;
    }
    lapse_zones_close(zones);
    return going;
}

/* A pass's flow ends where it begins, before those of the zones inside it. */
static bool find_submitters(gpu_history *history, const lp_dependency_window *window) {
    lp_records open = LP_RECORDS_OF(uint64_t, submission);
    lapse_event_cursor *events =
        lapse_events_open(window->trace, LAPSE_FAMILY_FLOWS, 0, window->from, window->to);
    bool going = events;
    for (const lapse_event *event; going && (event = lapse_events_next(events));) {
        submission *sent = lp_records_get(&open, &event->number);
        if (!(going = sent))
            break;
        if (event->type != LAPSE_EVENT_FLOW_END) {
            *sent = (submission){event->number, event->time, event->track};
            continue;
        }
        const gpu_pass place = {event->time, .track = event->track,
                                .queue = lp_owner_of(window->trace, event->track)};
        size_t at;
        LP_LOWER_BOUND(at, history->count, compare_places(&history->passes[at], &place, NULL) < 0);
        gpu_pass *pass = &history->passes[at];
        if (at < history->count && !compare_places(pass, &place, NULL) && !pass->submitter) {
            pass->submitter = sent->thread;
            pass->submitted = lp_clamp_time(sent->time);
        }
        lp_records_remove(&open, sent);
    }
    lapse_events_close(events);
    lp_records_free(&open);
    return going;
}

static bool link_passes(gpu_history *history) {
    lp_map ends = LP_EMPTY_MAP; /* by track: of its last pass */
    gpu_pass *latest = NULL;    /* of the queue's passes so far, the one that ends last */
    uint64_t *idle_from = &(uint64_t){0};
    for (gpu_pass *pass = history->passes; pass < history->passes + history->count; pass++) {
        if (!(idle_from = lp_map_insert(&ends, pass->track)))
            break;
        history->has_several_queues |= latest && latest->queue != pass->queue;
        latest = latest && latest->queue == pass->queue ? latest : NULL;
        const int64_t had_room = latest ? LP_MIN(latest->end, pass->begin) : INT64_MIN;
        const bool is_late = pass->submitter && pass->submitted > had_room;
        if (is_late || (latest && latest->track != pass->track))
            pass->wait = (lp_dependency){LP_MIN((int64_t)*idle_from, pass->begin - 1), pass->begin,
                                         is_late ? pass->submitted : had_room, INT64_MIN,
                                         .by = is_late ? pass->submitter : latest->track};
        *idle_from = (uint64_t)pass->end;
        if (latest)
            latest->ends_batch = pass->begin - latest->end > BUBBLE_NS ||
                                 pass->submitted - latest->submitted > BATCH_NS;
        latest = latest && latest->end > pass->end ? latest : pass;
        latest->ends_batch = true;
    }
    lp_map_free(&ends);
    return idle_from;
}

static bool read_window(gpu_history *history, const lp_dependency_window *window) {
    lapse_trace *trace = window->trace;
    for (lapse_id id = lapse_trace_get_info(trace)->last_id; id > 0; id--) {
        history->has_calls |= lp_gpu_wait_of(trace, id) != LP_NO_GPU_WAIT;
        if (lp_is_on_gpu(trace, id) && !read_passes(history, window, id))
            return false;
    }
    lp_sort(history->passes, history->count, sizeof(gpu_pass), compare_places, NULL);
    if (history->count && !(find_submitters(history, window) && link_passes(history)))
        return false;
    lp_sort(history->passes, history->count, sizeof(gpu_pass), compare_ends, NULL);
    return history->is_read = true;
}

static size_t first_ending_after(const gpu_history *history, int64_t time) {
    size_t at;
    LP_LOWER_BOUND(at, history->count, history->passes[at].end <= time);
    return at;
}

typedef struct gpu_waiter {
    gpu_history *history;
    const lp_dependency_window *window;
    const lp_state_spans *schedule;
    lapse_id thread, process;
} gpu_waiter;

static bool is_own(const gpu_waiter *self, const gpu_pass *pass) {
    return lp_process_of(self->window->trace, pass->queue) == self->process;
}

/* The last to end in a wait, or null. */
static const gpu_pass *last_to_end(const gpu_waiter *self, int64_t begin, int64_t end) {
    const gpu_pass *passes = self->history->passes;
    for (size_t i = first_ending_after(self->history, end + CLOCK_SLACK_NS);
         i-- && passes[i].end > begin;)
        if (passes[i].begin < end && is_own(self, &passes[i]))
            return &passes[i];
    return NULL;
}

/* One that ran all through a range, or null. */
static const gpu_pass *running_through(const gpu_waiter *self, int64_t from, int64_t to) {
    const gpu_history *history = self->history;
    const size_t first = first_ending_after(history, to);
    for (size_t i = first; i < LP_MIN(history->count, first + PASSES_NEARBY); i++)
        if (history->passes[i].begin < from && is_own(self, &history->passes[i]))
            return &history->passes[i];
    return NULL;
}

/* A pass that begins as an image becomes free was not waited for. And a present may just be work.
 */
static lp_dependency wait_in_call(const gpu_waiter *self, int64_t begin, int64_t end,
                                  lp_gpu_wait kind) {
    const int64_t length = end - begin;
    const gpu_pass *pass = last_to_end(self, begin, end);
    const bool is_prompt = pass && end - pass->end <= LATENCY_NS;
    if (kind == LP_WAITS_FOR_IMAGE && !is_prompt &&
        lp_running_within(self->schedule, begin, end) > length - length / 4)
        return (lp_dependency){0};
    const gpu_pass *going_on =
        is_prompt || length < REAL_WAIT_NS ? NULL : running_through(self, end - length / 4, end);
    pass = going_on ? going_on : pass;
    if (!pass)
        return (lp_dependency){begin, end, .by = 0};
    return (lp_dependency){begin,
                           end,
                           LP_MIN(pass->end, end),
                           length < REAL_WAIT_NS ? begin : INT64_MIN,
                           pass->track,
                           .is_inferred = self->history->has_several_queues};
}

static bool is_gpu_wait(const void *trace, lapse_id site) {
    return lp_gpu_wait_of(trace, site) != LP_NO_GPU_WAIT;
}

static bool add_calls(const gpu_waiter *self, lp_dependencies *list) {
    const lp_dependency_window *window = self->window;
    lp_site_choice choice = {.wants = is_gpu_wait, .context = window->trace};
    lapse_zone_cursor *zones =
        lapse_zones_open(window->trace, self->thread, window->from, window->to);
    bool going = zones;
    if (zones)
        lp_zones_choose_sites(zones, &choice);
    for (const lapse_zone *zone; going && (zone = lapse_zones_next(zones));) {
        const lp_gpu_wait kind = lp_gpu_wait_of(window->trace, zone->site);
        if (kind)
            going = lp_depend(list, wait_in_call(self, lp_clamp_time(zone->begin),
                                                 lp_clamp_time(zone->end), kind));
    }
    lapse_zones_close(zones);
    return going;
}

static int64_t busy_within(const gpu_history *history, const gpu_pass *last, int64_t from) {
    int64_t ns = 0;
    for (const gpu_pass *pass = last + 1; pass-- > history->passes && pass->end > from;)
        lp_accumulate(&ns, pass->queue == last->queue ? pass->end - LP_MAX(pass->begin, from) : 0);
    return ns;
}

/* The driver's threads, which may pass the news on, have no zones. */
static bool has_other_end(lapse_trace *trace, const lp_blocked_wait *wait) {
    const unsigned reason = wait->reason;
    return reason == LAPSE_WAIT_MUTEX || reason == LAPSE_WAIT_JOIN || reason == LAPSE_WAIT_SLEEP ||
           reason == LAPSE_WAIT_PIPE || wait->ending == LP_ENDED_BY_TIMEOUT ||
           (wait->waker && lp_store_track_extent(trace, wait->waker).rows);
}

static bool add_sleep(const gpu_waiter *self, lp_state_span asleep, lp_dependencies *list) {
    gpu_history *history = self->history;
    const lp_dependency_window *window = self->window;
    const gpu_pass *pass = last_to_end(self, asleep.begin, asleep.end);
    while (pass && !pass->ends_batch && asleep.end - pass->end <= LATENCY_NS)
        pass = last_to_end(self, asleep.begin, pass->end - CLOCK_SLACK_NS - 1);
    if (!pass || asleep.end - pass->end > LATENCY_NS ||
        busy_within(history, pass, asleep.begin) < (asleep.end - asleep.begin) / 2)
        return true;
    if (!history->explainer)
        history->explainer = lp_wait_explainer_create(window->trace, window->schedules);
    lp_blocked_wait seen;
    if (!history->explainer ||
        !lp_explain_wait(history->explainer, self->thread, asleep.begin, asleep.end, &seen))
        return false;
    return has_other_end(window->trace, &seen) ||
           lp_depend(list, (lp_dependency){asleep.begin, asleep.end, LP_MIN(pass->end, asleep.end),
                                           INT64_MIN, pass->track, .is_inferred = true});
}

static bool add_sleeps(const gpu_waiter *self, lp_dependencies *list) {
    const lp_state_spans *schedule = self->schedule;
    bool going = true;
    for (size_t i = lp_first_span_until(schedule, self->window->from);
         going && i < schedule->count && schedule->all[i].end <= self->window->to; i++)
        if (schedule->all[i].state > LP_PREEMPTED &&
            schedule->all[i].end - schedule->all[i].begin >= REAL_WAIT_NS)
            going = add_sleep(self, schedule->all[i], list);
    return going;
}

/* OpenGL holds commands back until a flush. So an idle queue waits for the submitter for as long as
 * that goes on working. */
static bool add_pass(const lp_dependency_window *window, const gpu_pass *pass,
                     lp_dependencies *list) {
    lp_dependency wait = pass->wait;
    if (!wait.by || wait.by != pass->submitter)
        return lp_depend(list, wait);
    const lp_state_spans *schedule = lp_schedule_of(window->schedules, wait.by);
    const lp_state_span *span = schedule ? lp_span_before(schedule, pass->begin) : NULL;
    if (span)
        wait.released =
            LP_MAX(wait.released, span->state > LP_PREEMPTED ? span->begin : pass->begin);
    return schedule && lp_depend(list, wait);
}

static bool add_dependencies(void *state, const lp_dependency_window *window, lapse_id track,
                             lp_dependencies *list) {
    gpu_history *history = state;
    bool going = history->is_read || read_window(history, window);
    if (lp_is_on_gpu(window->trace, track)) {
        for (size_t i = 0; going && i < history->count; i++)
            going =
                history->passes[i].track != track || add_pass(window, &history->passes[i], list);
        return going;
    }
    if (!going || (!history->count && !history->has_calls) ||
        !lp_is_track(lapse_trace_definition(window->trace, track)))
        return going;
    const gpu_waiter self = {history, window, lp_schedule_of(window->schedules, track), track,
                             lp_process_of(window->trace, track)};
    return self.schedule && (history->has_calls ? add_calls(&self, list) : add_sleeps(&self, list));
}

static void release(void *state) {
    gpu_history *history = state;
    free(history->passes);
    lp_wait_explainer_destroy(history->explainer);
}

const lp_dependency_source lp_gpu_dependencies = {sizeof(gpu_history), add_dependencies, release};
