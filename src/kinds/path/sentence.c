#include "kinds/path/sentence.h"

#include "kinds/ranks/ranks.h"
#include "query/names.h"

/* Preemption beside another cause is worth telling from this part of that. */
#define PREEMPTION_WORTH_TELLING 4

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
    else
        lp_put_distinct_name(self->out, self->trace, site);
}

/* The innermost zone in the middle of the wait. */
static void put_place_of_wait(teller *self, const lp_hop *hop) {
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

/* Tells of the hops that lead to a track, up to its name. */
static void put_chain(teller *self, uint32_t number, lapse_id track) {
    const lp_hop *hop = lp_hop_of(&self->explanation->path, number);
    const lp_track_range *range = &self->explanation->range;
    if (hop) {
        put_chain(self, hop->parent, hop->waiter);
        if (hop->parent) {
            lp_put_chars(self->out, ", which was blocked");
            put_place_of_wait(self, hop);
        } else {
            put_duration(self, " waited ",
                         lp_overlap(hop->wait.begin, hop->wait.end, range->from, range->to));
        }
        if (hop->wait.lock)
            lp_put_format(self->out, " %s the lock %s", hop->parent ? "on" : "for",
                          lp_name_of(self->trace, hop->wait.lock));
        lp_put_chars(self->out, hop->parent || hop->wait.lock ? " behind " : " for ");
    }
    lp_put_thread_apart(self->out, self->trace, track, range->track);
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
        lp_put_distinct_name(self->out, self->trace, share->longest.parent_site);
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
    if (blame->preempted_ns > blame->ns + blame->ns / PREEMPTION_WORTH_TELLING)
        put_duration(self, ", and elsewhere for ", blame->preempted_ns - blame->ns);
    const lp_path_share *share = blame->share;
    int64_t ran = lp_wrapping_add(share->self.ns[LP_RUNNING], share->self.ns[LP_IN_KERNEL]);
    if (!share->key.site || !ran)
        return;
    lp_put_chars(self->out, "; ");
    put_zone_name(self, share->key.site, share->name);
    put_duration(self, " ran for ", ran);
    if (blame->usual_work_ns > 0)
        put_duration(self, ", typically ", blame->usual_work_ns);
}

static void put_activity(teller *self) {
    const lp_blame *blame = self->blame;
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
    int64_t kernel_ns = blame->state == LP_RUNNING ? blame->share->self.ns[LP_IN_KERNEL] : 0;
    if (blame->usual_calls) {
        lp_put_format(self->out, " in %s calls, typically %s",
                      lp_count_label(blame->share->calls).text,
                      lp_count_label(blame->usual_calls).text);
    } else if (blame->excess_ns && blame->excess_ns < blame->ns - blame->ns / 50) {
        put_duration(self, ", ", blame->excess_ns);
        lp_put_chars(self->out, " more than usual");
    }
    if (kernel_ns > blame->excess_ns / 2)
        put_duration(self, ", and in the kernel for ", kernel_ns);
    if (blame->preempted_ns > blame->excess_ns / PREEMPTION_WORTH_TELLING)
        put_duration(self, "; preemption added ", blame->preempted_ns);
    if (blame->is_one_of_many)
        lp_put_chars(self->out, "; the rest is spread over other zones");
    if (blame->state == LP_STATE_UNKNOWN && !blame->usual_calls)
        lp_put_chars(self->out,
                     "; with no context switches there, running cannot be told from waiting");
}

bool lp_put_sentence(lp_buffer *out, lp_history *history, const lp_explanation *explanation) {
    teller self = {out, history, history->window.trace, explanation, &explanation->blame, false};
    const lp_leg *leg = &self.blame->step->leg;
    put_chain(&self, leg->hop, leg->track);
    lp_put_chars(out, leg->hop ? ", which" : "");
    if (self.blame->state == LP_PREEMPTED) {
        put_preemption(&self);
    } else {
        put_activity(&self);
        put_comparison(&self);
    }
    lp_put_chars(out, ".");
    return !self.failed && !out->failed;
}
