#include "kinds/locks/conditions.h"

#include "common/containers.h"
#include "query/arithmetic.h"
#include "query/names.h"
#include "query/scan.h"

/* One that some thread waits for just now. */
typedef struct awaited_condition {
    struct awaited_key {
        uint64_t process, address;
    } key;
    size_t waiters;
    int64_t notified_at;
    lapse_id notifier;
    lapse_stack_id stack;
} awaited_condition;

typedef struct open_wait {
    lapse_id track;
    lapse_stack_id stack;
    struct awaited_key condition;
    int64_t since;
} open_wait;

typedef struct condition_summer {
    lapse_trace *trace;
    const lp_filter *filter;
    lp_records awaited, open, sums;
    bool failed;
} condition_summer;

static void add_wait(condition_summer *self, const open_wait *wait, const lapse_event *ending) {
    const lp_filter *filter = self->filter;
    if (wait->since > filter->to || ending->time < filter->from ||
        !lp_filter_has_track(filter, wait->track) ||
        !lp_filter_has_name(filter, self->trace, ending->subject))
        return;
    const awaited_condition *condition = lp_records_find(&self->awaited, &wait->condition);
    const bool timed_out = ending->flags & LAPSE_CONDITION_TIMED_OUT;
    const bool was_notified =
        !timed_out && condition->notifier && condition->notified_at >= wait->since;
    lp_condition_waits *sum = lp_records_get(
        &self->sums, &(struct lp_condition_key){ending->subject, wait->track,
                                                was_notified ? condition->notifier : 0});
    self->failed |= !sum;
    if (!sum)
        return;
    const int64_t waited = lp_overlap(wait->since, ending->time, filter->from, filter->to);
    sum->count++;
    sum->timed_out += timed_out;
    lp_accumulate(&sum->wait_ns, waited);
    if (waited >= sum->max_wait_ns) {
        sum->max_wait_ns = waited;
        sum->stack = wait->stack;
        sum->notifier_stack = was_notified ? condition->stack : 0;
    }
}

static void close_wait(condition_summer *self, open_wait *wait) {
    awaited_condition *condition = lp_records_find(&self->awaited, &wait->condition);
    if (--condition->waiters == 0)
        lp_records_remove(&self->awaited, condition);
    lp_records_remove(&self->open, wait);
}

static bool take_condition_event(void *context, const lapse_event *event) {
    condition_summer *self = context;
    if (event->type < LAPSE_EVENT_CONDITION_WAIT || event->type > LAPSE_EVENT_CONDITION_NOTIFY)
        return true;
    const struct awaited_key key = {lp_process_of(self->trace, event->track), event->number};
    open_wait *wait = lp_records_find(&self->open, &event->track);
    if (wait && event->type == LAPSE_EVENT_CONDITION_RETURN &&
        wait->condition.address == key.address)
        add_wait(self, wait, event);
    if (wait && event->type != LAPSE_EVENT_CONDITION_NOTIFY)
        close_wait(self, wait);
    awaited_condition *condition = lp_records_find(&self->awaited, &key);
    if (condition && event->type == LAPSE_EVENT_CONDITION_NOTIFY)
        *condition =
            (awaited_condition){key, condition->waiters, event->time, event->track, event->stack};
    if (event->type == LAPSE_EVENT_CONDITION_WAIT) {
        condition = lp_records_get(&self->awaited, &key);
        wait = condition ? lp_records_get(&self->open, &event->track) : NULL;
        self->failed |= !wait;
        if (wait) {
            condition->waiters++;
            *wait = (open_wait){event->track, event->stack, key, event->time};
        }
    }
    return !self->failed;
}

LP_ORDER(most_waiting_first, lp_condition_waits, LP_FALLING(wait_ns), LP_RISING(key.kind),
         LP_RISING(key.waiter), LP_RISING(key.notifier));

bool lp_condition_waits_compute(lapse_trace *trace, const lp_filter *filter,
                                lp_condition_waits **list, size_t *count) {
    condition_summer self = {.trace = trace,
                             .filter = filter,
                             .awaited = LP_RECORDS_OF(struct awaited_key, awaited_condition),
                             .open = LP_RECORDS_OF(lapse_id, open_wait),
                             .sums = LP_RECORDS_OF(struct lp_condition_key, lp_condition_waits)};
    bool scanned = lp_scan_events(trace, LAPSE_FAMILY_WAITS, INT64_MIN, INT64_MAX,
                                  take_condition_event, &self);
    lp_records_free(&self.awaited);
    lp_records_free(&self.open);
    if (!scanned || self.failed)
        lp_records_free(&self.sums);
    *list = lp_records_take(&self.sums, count);
    lp_sort(*list, *count, sizeof **list, most_waiting_first, NULL);
    return scanned && !self.failed;
}
