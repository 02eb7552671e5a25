#include "kinds/waits/stats.h"

#include "common/containers.h"
#include "query/arithmetic.h"
#include "query/names.h"
#include "store/calls.h"

#include <stdlib.h>

typedef struct summing {
    lapse_trace *trace;
    const lp_filter *filter;
    lp_wait_choice choice;
    lp_wait_stats *stats;
    lp_records groups, stacks;
    lp_buffer text;
} summing;

static bool has_chosen_function(const summing *self, lapse_stack_id stack) {
    lp_call call = lp_innermost_call(self->trace, stack);
    while (call.symbol &&
           !lp_patterns_match(self->filter->names,
                              lp_text_of(lp_function_of(self->trace, call.symbol->function)->name)))
        call = lp_outer_call(self->trace, call);
    return call.symbol;
}

static bool is_chosen(const summing *self, const lp_listed_wait *listed) {
    return lp_patterns_match(self->choice.reasons,
                             lp_text_of(lp_wait_reason_name(listed->wait.reason))) &&
           (!self->choice.zones.count ||
            (listed->zone_site &&
             lp_patterns_match(self->choice.zones,
                               lp_text_of(lp_name_of(self->trace, listed->zone_site))))) &&
           (!self->filter->names.count || has_chosen_function(self, listed->wait.stack));
}

/* These two take what has been put into the text, and clear it. */
static uint64_t take_hash(summing *self, uint64_t seed) {
    uint64_t hash = self->text.size ? lp_hash_bytes(seed, self->text.bytes, self->text.size) : 0;
    self->text.size = 0;
    return hash;
}

static const char *take_copy(summing *self) {
    lapse_text text = lp_buffer_text(&self->text);
    self->text.failed |= !lp_text_pool_keep(&self->stats->texts, &text);
    self->text.size = 0;
    return text.size && !self->text.failed ? text.bytes : "";
}

static void note_longest(summing *self, const lp_listed_wait *listed, lp_wait_group *group) {
    const lp_blocked_wait *wait = &listed->wait;
    group->max_ns = listed->ns;
    group->longest_start = LP_MAX(wait->begin, self->filter->from);
    group->track = wait->track;
    lp_put_bytes(&self->text, wait->call.bytes, wait->call.size);
    group->call = take_copy(self);
    lp_put_wait_object(&self->text, wait);
    group->object = take_copy(self);
    lp_put_waker(&self->text, self->trace, wait);
    group->waker = take_copy(self);
}

static bool add_wait(summing *self, const lp_listed_wait *listed) {
    const lp_blocked_wait *wait = &listed->wait;
    struct lp_wait_key key = {.reason = wait->reason,
                              .is_inferred = wait->is_inferred,
                              .stack = wait->stack,
                              .zone_site = listed->zone_site};
    lp_put_track_name(&self->text, self->trace, wait->track);
    key.thread = take_hash(self, lp_process_of(self->trace, wait->track));
    lp_put_waker(&self->text, self->trace, wait);
    key.waker = take_hash(self, 0);
    lp_put_bytes(&self->text, wait->call.bytes, wait->call.size);
    key.call = take_hash(self, 0);
    lp_put_wait_object(&self->text, wait);
    const uint64_t object = take_hash(self, 0);
    lp_wait_group *group = lp_records_get(&self->groups, &key);
    lp_stack_cost *stack = lp_records_get(&self->stacks, &wait->stack);
    if (!group || !stack)
        return false;
    if (!group->count || listed->ns > group->max_ns)
        note_longest(self, listed, group);
    group->first_object = group->count++ ? group->first_object : object;
    group->has_other_objects |= object != group->first_object;
    lp_accumulate(&group->total_ns, listed->ns);
    const lp_cost cost = {1, listed->ns};
    lp_add_cost(&stack->cost, cost);
    if (!wait->stack)
        lp_add_cost(wait->reason == LP_WAIT_SHORT ? &self->stats->brief : &self->stats->unseen,
                    cost);
    return !self->text.failed;
}

LP_ORDER(compare_groups, lp_wait_group, LP_FALLING(total_ns));

bool lp_wait_stats_compute(lapse_trace *trace, const lp_filter *filter, lp_wait_choice choice,
                           lp_wait_stats *stats) {
    *stats = (lp_wait_stats){0};
    summing self = {trace,
                    filter,
                    choice,
                    stats,
                    LP_RECORDS_OF(struct lp_wait_key, lp_wait_group),
                    .stacks = LP_RECORDS_OF(lapse_stack_id, lp_stack_cost)};
    lp_wait_cursor *waits = lp_wait_cursor_open(trace, filter);
    bool going = waits;
    for (const lp_listed_wait *listed; going && (listed = lp_wait_cursor_next(waits));)
        going = !is_chosen(&self, listed) || add_wait(&self, listed);
    going &= lp_wait_cursor_close(waits);
    lp_buffer_free(&self.text);
    stats->groups = lp_records_take(&self.groups, &stats->count);
    lp_sort(stats->groups, stats->count, sizeof *stats->groups, compare_groups, NULL);
    lp_profile_take_stacks(trace, &self.stacks, &stats->profile);
    if (!going)
        lp_wait_stats_free(stats);
    return going;
}

void lp_wait_stats_free(lp_wait_stats *stats) {
    free(stats->groups);
    free(stats->profile.stacks);
    lp_text_pool_free(stats->texts);
    *stats = (lp_wait_stats){0};
}
