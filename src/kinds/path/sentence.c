#include "kinds/path/sentence.h"

#include "kinds/path/details.h"
#include "kinds/ranks/ranks.h"
#include "query/names.h"

/* Preemption beside another cause is worth telling from this part of that. */
#define PREEMPTION_WORTH_TELLING 4
#define MANY_CALLS 5

typedef struct teller {
    lp_buffer *out;
    lp_history *history;
    lapse_trace *trace;
    const lp_explanation *explanation;
    const lp_blame *blame;
    bool failed;
} teller;

static void put_duration(const teller *self, const char *before, int64_t ns) {
    lp_put_format(self->out, "%s%s", before, lp_duration_label(ns).text);
}

void lp_put_thread_apart(lp_buffer *out, const lapse_trace *trace, lapse_id track, lapse_id own) {
    lapse_id process = lp_process_of(trace, track);
    lp_put_chars(out, lp_is_on_gpu(trace, track) &&
                              !strstr(lp_name_of(trace, lp_owner_of(trace, track)), "queue")
                          ? "the queue "
                          : "");
    lp_put_track_name(out, trace, track);
    if (process == track || process == lp_process_of(trace, own))
        return;
    if (lp_rank_of(trace, process) >= 0) {
        lp_put_format(out, " of rank %d", (int)lp_rank_of(trace, process));
    } else {
        lp_put_chars(out, " of ");
        lp_put_track_name(out, trace, process);
    }
}

static void put_zone_name(const teller *self, lapse_id site, lapse_text run_time_name) {
    if (run_time_name.size && lp_site_is_nameless(self->trace, site))
        lp_put_bytes(self->out, run_time_name.bytes, run_time_name.size);
    else if (lp_site_is_gpu(self->trace, site))
        lp_put_chars(self->out, lp_name_of(self->trace, site));
    else
        lp_put_distinct_name(self->out, self->trace, site);
}

static lp_sleep find_sleep(teller *self, lapse_id track, int64_t from, int64_t to) {
    const lp_track_range *range = &self->explanation->range;
    lp_sleep sleep;
    self->failed |= !lp_find_longest_sleep(self->history, track, LP_MAX(from, range->from),
                                           LP_MIN(to, range->to), &sleep);
    return sleep;
}

/* The innermost zone in the middle of the wait. */
static void put_zone_of_wait(teller *self, const lp_hop *hop) {
    const lp_track_range *range = &self->explanation->range;
    int64_t begin = LP_MAX(hop->wait.begin, range->from);
    int64_t middle = begin + lp_length(begin, LP_MIN(hop->wait.end, range->to)) / 2;
    lapse_zone_cursor *zones = lapse_zones_open(self->trace, hop->waiter, middle, middle);
    const lapse_zone *zone = zones ? lapse_zones_next(zones) : NULL;
    if (zone) {
        lp_put_chars(self->out, " in ");
        put_zone_name(self, zone->site, zone->notes ? zone->notes->name : (lapse_text){0});
    }
    self->failed |= !zones;
    lapse_zones_close(zones);
}

/* " waited 3 ms in load for the lock assets behind ", or ", which was blocked in load behind ". */
static void put_hop(teller *self, const lp_hop *hop) {
    const lp_dependency *wait = &hop->wait;
    const lp_track_range *range = &self->explanation->range;
    if (hop->parent && lp_is_on_gpu(self->trace, hop->waiter)) {
        lp_put_chars(self->out, ", which waited for work from ");
        return;
    }
    const lp_blocked_wait seen = find_sleep(self, hop->waiter, wait->begin, wait->end).wait;
    const char *function = lp_own_function(self->trace, wait->stack ? wait->stack : seen.stack);
    const bool is_for_lock = wait->lock || (seen.track && seen.reason == LAPSE_WAIT_MUTEX);
    if (hop->parent)
        lp_put_chars(self->out, ", which was blocked");
    else
        put_duration(self, " waited ", lp_overlap(wait->begin, wait->end, range->from, range->to));
    if (*function && (hop->parent || is_for_lock))
        lp_put_format(self->out, " in %s", function);
    else if (hop->parent || is_for_lock)
        put_zone_of_wait(self, hop);
    if (wait->lock)
        lp_put_format(self->out, " %s the lock %s", hop->parent ? "on" : "for",
                      lp_name_of(self->trace, wait->lock));
    else if (is_for_lock && !hop->parent)
        lp_put_chars(self->out, " for a mutex");
    lp_put_chars(self->out, hop->parent || is_for_lock ? " behind " : " for ");
}

/* Tells of the hops that lead to a track, up to its name. */
static void put_chain(teller *self, uint32_t number, lapse_id track) {
    const lp_hop *hop = lp_hop_of(&self->explanation->path, number);
    if (hop) {
        put_chain(self, hop->parent, hop->waiter);
        if (lp_owner_of(self->trace, hop->waiter) == lp_owner_of(self->trace, track))
            return;
        put_hop(self, hop);
    }
    lp_put_thread_apart(self->out, self->trace, track, self->explanation->range.track);
    lp_put_chars(self->out, hop && hop->wait.is_inferred ? " (inferred)" : "");
}

/* With the zone around it, where the name alone may say little. */
static void put_blamed_zone(const teller *self, const char *before, const char *if_none) {
    const lp_path_share *share = self->blame->share;
    lp_put_chars(self->out, share->key.site ? before : if_none);
    if (!share->key.site)
        return;
    put_zone_name(self, share->key.site, share->name);
    if (share->longest.parent_site && share->longest.parent_site != share->key.site) {
        lp_put_chars(self->out, " under ");
        put_zone_name(self, share->longest.parent_site, (lapse_text){0});
    }
}

static void put_preemption(teller *self) {
    const lp_blame *blame = self->blame;
    const lp_leg *leg = &blame->step->leg;
    lp_schedules *schedules = self->history->window.schedules;
    lp_schedules_hold(schedules, leg->begin, leg->end);
    const lp_state_spans *schedule = lp_schedule_of(schedules, leg->track);
    const lp_state_span *span = schedule ? lp_span_before(schedule, leg->end) : NULL;
    lp_buffer name = {0};
    bool was_running = span && span->state == LP_PREEMPTED;
    self->failed |=
        !schedule || (was_running && !lp_put_preemptor(&name, schedules, leg->track, span));
    put_duration(self,
                 span && !was_running ? " was woken, but had no core for " : " was preempted for ",
                 blame->ns);
    put_blamed_zone(self, " in ", "");
    if (name.size)
        lp_put_format(self->out, " by %s", lp_buffer_chars(&name));
    self->failed |= name.failed;
    lp_buffer_free(&name);
    const lp_path_share *share = blame->share;
    int64_t ran = lp_wrapping_add(share->self.ns[LP_RUNNING], share->self.ns[LP_IN_KERNEL]);
    if (share->key.site && ran) {
        lp_put_chars(self->out, "; ");
        put_zone_name(self, share->key.site, share->name);
        put_duration(self, " ran for ", ran);
        if (blame->usual_work_ns > 0)
            put_duration(self, ", typically ", blame->usual_work_ns);
    }
    if (blame->preempted_ns > blame->ns + blame->ns / PREEMPTION_WORTH_TELLING)
        put_duration(self, "; preemption elsewhere added ", blame->preempted_ns - blame->ns);
}

static void put_activity(teller *self) {
    const lp_blame *blame = self->blame;
    if (blame->state == LP_BLOCKED && lp_is_on_gpu(self->trace, blame->step->leg.track)) {
        put_duration(self, " had work but was idle for ", blame->ns);
        return;
    }
    switch (blame->state) {
    case LP_RUNNING:
        lp_put_chars(self->out, blame->step->leg.hop ? " was running" : " ran");
        put_blamed_zone(self, " ", " outside any zone");
        break;
    case LP_WAITING:
        lp_put_chars(self->out, " was off the processor");
        put_blamed_zone(self, " in ", "");
        break;
    case LP_STATE_UNKNOWN:
        put_blamed_zone(self, " was in ", " was outside any zone");
        break;
    default:
        lp_put_format(self->out, " was %s", lp_thread_state_words(blame->state));
        put_blamed_zone(self, " in ", "");
    }
    put_duration(self, " for ", blame->ns);
}

static void put_comparison(const teller *self) {
    const lp_blame *blame = self->blame;
    if (blame->usual_calls) {
        lp_put_format(self->out, " in %s calls, typically %s",
                      lp_count_label(blame->share->calls).text,
                      lp_count_label(blame->usual_calls).text);
    } else if (blame->excess_ns && blame->excess_ns < blame->ns - blame->ns / 50) {
        put_duration(self, ", ", blame->excess_ns);
        lp_put_chars(self->out, " more than usual");
    }
    if (!blame->usual_calls && blame->share->calls >= MANY_CALLS &&
        blame->share->longest_ns > lp_state_times_total(&blame->share->self) / 2)
        lp_put_format(self->out, ", chiefly in one of %s calls",
                      lp_count_label(blame->share->calls).text);
}

static void put_code(teller *self) {
    const lp_path_share *share = self->blame->share;
    const char *function;
    self->failed |=
        !lp_find_chief_function(self->trace, &self->explanation->path, share, &function);
    bool is_news = *function && strcmp(function, lp_name_of(self->trace, share->key.site)) != 0;
    if (is_news)
        lp_put_format(self->out, ", mostly in %s", function);
    if (share->self.ns[LP_IN_KERNEL] > self->blame->excess_ns / 2) {
        put_duration(self, ", with ", share->self.ns[LP_IN_KERNEL]);
        lp_put_chars(self->out, " in the kernel");
    }
}

static void put_call(const teller *self, const lp_blocked_wait *wait) {
    static const char *const things[] = {[LAPSE_WAIT_MUTEX] = "a mutex",
                                         [LAPSE_WAIT_CONDITION] = "a condition variable",
                                         [LAPSE_WAIT_JOIN] = "the end of a thread",
                                         [LAPSE_WAIT_FUTEX] = "a futex",
                                         [LAPSE_WAIT_PAGE_FAULT] = "a page of memory",
                                         [LAPSE_WAIT_STOPPED] = "a signal to go on"};
    const char *function = lp_own_function(self->trace, wait->stack);
    const char *thing = wait->reason < sizeof things / sizeof *things ? things[wait->reason] : NULL;
    lp_put_format(self->out, ": %s ", *function ? function : "it");
    if (thing || !wait->call.size) {
        lp_put_format(self->out, "waited for %s", thing ? thing : "the kernel");
    } else {
        lp_put_format(self->out, "called %.*s", (int)wait->call.size, wait->call.bytes);
        lp_put_chars(self->out, wait->object.size ? " on " : "");
        lp_put_bytes(self->out, wait->object.bytes, wait->object.size);
    }
    if (wait->outside_waker.size)
        lp_put_format(self->out, ", until %.*s woke it", (int)wait->outside_waker.size,
                      wait->outside_waker.bytes);
    else if (thing && wait->ending == LP_ENDED_BY_TIMEOUT)
        lp_put_chars(self->out, " until its time ran out");
}

/* No thread is known to have ended it, or the path would have gone there. */
static void put_sleep(teller *self) {
    const lp_leg *leg = &self->blame->step->leg;
    const lp_sleep sleep = find_sleep(self, leg->track, leg->begin, leg->end);
    if (!sleep.wait.track)
        return;
    if (sleep.wait.reason != LP_WAIT_UNKNOWN)
        put_call(self, &sleep.wait);
    else if (sleep.wait.end - sleep.wait.begin < LP_LONG_WAIT_NS)
        lp_put_chars(self->out, ", in waits too short to tell what for");
    else if (lapse_trace_count_events(self->trace, 0, LAPSE_EVENT_WAIT))
        lp_put_chars(self->out, "; the trace cannot tell on what");
    else
        lp_put_chars(self->out, "; without --sample the trace cannot tell on what");
    if (sleep.may_lack_core)
        lp_put_chars(self->out, "; that may include a wait for a core");
}

static void put_remarks(const teller *self) {
    const lp_blame *blame = self->blame;
    if (blame->held_lock)
        lp_put_format(self->out, "; it held up other threads with the lock %s",
                      lp_name_of(self->trace, blame->held_lock));
    if (blame->preempted_ns > blame->excess_ns / PREEMPTION_WORTH_TELLING)
        put_duration(self, "; preemption added ", blame->preempted_ns);
    if (blame->display_ns > blame->excess_ns / 2)
        put_duration(self, "; waiting for the display took ", blame->display_ns);
    else if (blame->is_one_of_many)
        lp_put_chars(self->out, "; the rest is spread over other zones");
    if (blame->state == LP_STATE_UNKNOWN && !blame->usual_calls && !blame->bound)
        lp_put_chars(self->out,
                     "; with no context switches there, running cannot be told from waiting");
}

bool lp_put_sentence(lp_buffer *out, lp_history *history, const lp_explanation *explanation) {
    teller self = {out, history, history->window.trace, explanation, &explanation->blame, false};
    const lp_leg *leg = &self.blame->step->leg;
    static const char *const openings[] = {"", "Bound by the GPU", "Bound by the processor",
                                           "Bound by the display"};
    const lp_bound bound = self.blame->bound;
    const bool is_refresh = bound == LP_BOUND_BY_DISPLAY && explanation->graphics.may_be_paced;
    lp_put_format(out, "%s%s%s", openings[bound], is_refresh ? "'s refresh" : "",
                  bound ? ": " : "");
    put_chain(&self, leg->hop, leg->track);
    lp_put_chars(out, leg->hop ? ", which" : "");
    if (self.blame->state == LP_PREEMPTED) {
        put_preemption(&self);
    } else {
        put_activity(&self);
        put_comparison(&self);
        if (self.blame->state == LP_RUNNING)
            put_code(&self);
        else if (self.blame->state == LP_BLOCKED && !self.blame->bound)
            put_sleep(&self);
        put_remarks(&self);
    }
    lp_put_chars(out, ".");
    return !self.failed && !out->failed;
}
