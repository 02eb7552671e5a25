#include "analysis/view/lock_lists.h"

#include "analysis/arithmetic.h"

static void add_totals(lp_lock_totals *sum, const lp_lock_totals *lock) {
    sum->holds += lock->holds;
    sum->contended += lock->contended;
    lp_accumulate(&sum->wait_ns, lock->wait_ns);
    lp_accumulate(&sum->hold_ns, lock->hold_ns);
    sum->max_wait_ns = LP_MAX(sum->max_wait_ns, lock->max_wait_ns);
    sum->max_hold_ns = LP_MAX(sum->max_hold_ns, lock->max_hold_ns);
}

static int compare_kinds(const void *left, const void *right, void *context) {
    (void)context;
    const lp_lock_totals *a = left, *b = right;
    int orders[] = {LP_COMPARE(b->wait_ns, a->wait_ns), LP_COMPARE(a->lock.kind, b->lock.kind)};
    return LP_FIRST_ORDER(orders);
}

bool lp_lock_kinds_compute(lapse_trace *trace, const lp_filter *filter, lp_lock_kinds *kinds) {
    lp_lock_stats stats;
    if (!lp_lock_stats_compute(trace, filter, &stats))
        return false;
    lp_records sums = LP_RECORDS_OF(lapse_id, lp_lock_totals);
    size_t added = 0;
    for (lp_lock_totals *sum;
         added < stats.lock_count && (sum = lp_records_get(&sums, &stats.locks[added].lock.kind));)
        add_totals(sum, &stats.locks[added++]);
    bool computed = added == stats.lock_count;
    lp_lock_stats_free(&stats);
    if (!computed) {
        lp_records_free(&sums);
        return false;
    }
    kinds->kinds = lp_records_take(&sums, &kinds->count);
    lp_sort(kinds->kinds, kinds->count, sizeof(lp_lock_totals), compare_kinds, NULL);
    return true;
}

static int compare_waits(const void *left, const void *right, void *context) {
    (void)context;
    const lp_hold *a = left, *b = right;
    int orders[] = {LP_COMPARE(b->obtain - b->wait_begin, a->obtain - a->wait_begin),
                    LP_COMPARE(a->wait_begin, b->wait_begin), LP_COMPARE(a->track, b->track)};
    return LP_FIRST_ORDER(orders);
}

bool lp_longest_waits(lapse_trace *trace, const lp_filter *filter, lapse_id kind, size_t limit,
                      lp_ranking *waits) {
    *waits =
        (lp_ranking){.limit = limit, .element_size = sizeof(lp_hold), .compare = compare_waits};
    lp_hold_cursor *cursor = lp_holds_open(trace, filter, NULL);
    bool added = cursor;
    for (const lp_hold *hold; added && (hold = lp_holds_next(cursor));)
        if (hold->lock.kind == kind && hold->behind && hold->obtain >= filter->from &&
            lp_ranking_wants(waits, hold))
            added = lp_ranking_add(waits, (void *)hold);
    if (lp_holds_close(cursor) && added) {
        lp_ranking_finish(waits);
        return true;
    }
    lp_ranking_free(waits);
    return false;
}
