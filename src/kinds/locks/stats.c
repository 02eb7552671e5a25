/* A trace does not say when a lock is destroyed, and a program may make millions. So if they do not
 * fit, one replay picks the heaviest in bounded memory, and another sums those one by one and the
 * rest by kind. Every row is exact; only the choice is an estimate. */
#include "kinds/locks/stats.h"

#include "common/containers.h"
#include "query/arithmetic.h"

#include <stdlib.h>

#define MOST_CANDIDATES 16384

/* The three tables of sums share this key, and leave at 0 the tracks that they do not go by. */
typedef struct sum_key {
    uint64_t address;
    lapse_id kind;
    uint32_t is_sum;
    lapse_id track, behind;
} sum_key;

typedef struct lock_sum {
    sum_key key;
    lp_lock_totals totals;
} lock_sum;

typedef struct contention_sum {
    sum_key key;
    lp_contention contention;
} contention_sum;

typedef struct sums {
    lp_records locks, users, contentions;
} sums;

typedef struct lock_candidate {
    sum_key key;
    int64_t wait_ns, hold_ns;
} lock_candidate;

int64_t lp_wait_within(const lp_hold *hold, const lp_filter *filter) {
    return lp_overlap(hold->wait_begin, hold->obtain, filter->from, filter->to);
}

bool lp_is_contended_within(const lp_hold *hold, const lp_filter *filter) {
    return (hold->behind || hold->was_busy) && hold->obtain >= filter->from;
}

static int64_t hold_within(const lp_hold *hold, const lp_filter *filter) {
    return hold->depth ? 0 : lp_overlap(hold->obtain, hold->release, filter->from, filter->to);
}

static sum_key key_of(const lp_hold *hold) {
    return (sum_key){.address = hold->lock.address, .kind = hold->lock.kind};
}

static bool add_contention(sums *all, sum_key key, const lp_hold *hold, const lp_filter *filter) {
    key.behind = hold->behind;
    contention_sum *sum = lp_records_get(&all->contentions, &key);
    if (!sum)
        return false;
    lp_contention *contention = &sum->contention;
    if (contention->count++ == 0 ||
        lp_wait_within(hold, filter) > lp_wait_within(&contention->longest, filter))
        contention->longest = *hold;
    contention->lock = (lp_lock){key.kind, key.address};
    contention->is_sum = key.is_sum;
    contention->waiter = hold->track;
    contention->holder = hold->behind;
    lp_accumulate(&contention->wait_ns, lp_wait_within(hold, filter));
    return true;
}

static bool add_hold(sums *all, sum_key key, const lp_hold *hold, const lp_filter *filter) {
    lock_sum *sum = lp_records_get(&all->locks, &key);
    size_t users_before = all->users.count;
    key.track = hold->track;
    if (!sum || !lp_records_get(&all->users, &key))
        return false;
    lp_lock_totals *totals = &sum->totals;
    int64_t wait = lp_wait_within(hold, filter);
    int64_t held = hold_within(hold, filter);
    bool contended = lp_is_contended_within(hold, filter), ends_wait = hold->obtain <= filter->to;
    totals->lock = (lp_lock){key.kind, key.address};
    totals->is_sum = key.is_sum;
    totals->threads += all->users.count - users_before;
    totals->holds += hold->obtained && ends_wait;
    totals->contended += contended;
    totals->gave_up += hold->end == LP_HOLD_GAVE_UP && ends_wait;
    totals->still_waiting += !hold->obtained && hold->end == LP_HOLD_UNFINISHED;
    lp_accumulate(&totals->wait_ns, wait);
    lp_accumulate(&totals->hold_ns, held);
    totals->max_wait_ns = LP_MAX(totals->max_wait_ns, wait);
    totals->max_hold_ns = LP_MAX(totals->max_hold_ns, held);
    return !contended || add_contention(all, key, hold, filter);
}

static int compare_locks(lp_lock a, lp_lock b) {
    return a.kind != b.kind ? LP_COMPARE(a.kind, b.kind) : LP_COMPARE(a.address, b.address);
}

LP_ORDER(compare_totals, lp_lock_totals, LP_FALLING(wait_ns), LP_FALLING(hold_ns),
         compare_locks(a->lock, b->lock));

LP_ORDER(compare_contentions, lp_contention, LP_FALLING(wait_ns), compare_locks(a->lock, b->lock),
         LP_RISING(waiter), LP_RISING(holder));

static bool arrange(const sums *all, lp_lock_stats *stats) {
    stats->locks = calloc(all->locks.count + 1, sizeof *stats->locks);
    stats->contentions = calloc(all->contentions.count + 1, sizeof *stats->contentions);
    if (!stats->locks || !stats->contentions)
        return false;
    stats->lock_count = all->locks.count;
    stats->contention_count = all->contentions.count;
    for (size_t i = 0; i < stats->lock_count; i++)
        stats->locks[i] = ((const lock_sum *)all->locks.all)[i].totals;
    for (size_t i = 0; i < stats->contention_count; i++)
        stats->contentions[i] = ((const contention_sum *)all->contentions.all)[i].contention;
    lp_sort(stats->locks, stats->lock_count, sizeof *stats->locks, compare_totals, NULL);
    lp_sort(stats->contentions, stats->contention_count, sizeof *stats->contentions,
            compare_contentions, NULL);
    return true;
}

/* `own_rows` has the locks that get one. If it is null all do, and that fails with `too_many` set
 * if they do not fit. */
static bool sum_holds(lapse_trace *trace, const lp_filter *filter, const lp_records *own_rows,
                      lp_lock_stats *stats, bool *too_many) {
    *stats = (lp_lock_stats){0};
    sums all = {LP_RECORDS_OF(sum_key, lock_sum), LP_RECORDS_OF(sum_key, sum_key),
                LP_RECORDS_OF(sum_key, contention_sum)};
    lp_hold_cursor *cursor = lp_holds_open(trace, filter, &stats->warnings);
    bool succeeded = cursor;
    for (const lp_hold *hold; succeeded && (hold = lp_holds_next(cursor));) {
        sum_key key = key_of(hold);
        if (own_rows && !lp_records_find(own_rows, &key))
            key = (sum_key){.kind = key.kind, .is_sum = true};
        succeeded = add_hold(&all, key, hold, filter);
        *too_many = !own_rows && all.locks.count > LP_MOST_LOCK_ROWS;
        succeeded &= !*too_many;
    }
    succeeded = lp_holds_close(cursor) && succeeded && arrange(&all, stats);
    lp_records_free(&all.locks);
    lp_records_free(&all.users);
    lp_records_free(&all.contentions);
    if (!succeeded)
        lp_lock_stats_free(stats);
    return succeeded;
}

LP_ORDER(compare_candidates, lock_candidate, LP_FALLING(wait_ns), LP_FALLING(hold_ns));

static bool keep_heaviest(lp_records *candidates, size_t most) {
    size_t count;
    lock_candidate *all = lp_records_take(candidates, &count);
    lp_sort(all, count, sizeof *all, compare_candidates, NULL);
    bool kept = true;
    for (size_t i = 0; kept && i < LP_MIN(count, most); i++) {
        lock_candidate *again = lp_records_get(candidates, &all[i].key);
        if (again)
            *again = all[i];
        kept = again;
    }
    free(all);
    return kept;
}

static bool choose_heaviest(lapse_trace *trace, const lp_filter *filter, lp_records *candidates) {
    lp_hold_cursor *cursor = lp_holds_open(trace, filter, NULL);
    bool succeeded = cursor;
    for (const lp_hold *hold; succeeded && (hold = lp_holds_next(cursor));) {
        sum_key key = key_of(hold);
        lock_candidate *lock = lp_records_get(candidates, &key);
        if (lock) {
            lp_accumulate(&lock->wait_ns, lp_wait_within(hold, filter));
            lp_accumulate(&lock->hold_ns, hold_within(hold, filter));
        }
        succeeded = lock && (candidates->count < MOST_CANDIDATES ||
                             keep_heaviest(candidates, MOST_CANDIDATES / 4));
    }
    return lp_holds_close(cursor) && succeeded && keep_heaviest(candidates, LP_HEAVIEST_LOCKS);
}

bool lp_lock_stats_compute(lapse_trace *trace, const lp_filter *filter, bool by_kind,
                           lp_lock_stats *stats) {
    lp_records chosen = LP_RECORDS_OF(sum_key, lock_candidate);
    bool too_many = false;
    bool succeeded = sum_holds(trace, filter, by_kind ? &chosen : NULL, stats, &too_many);
    if (too_many)
        succeeded = choose_heaviest(trace, filter, &chosen) &&
                    sum_holds(trace, filter, &chosen, stats, &too_many);
    lp_records_free(&chosen);
    return succeeded;
}

void lp_lock_stats_free(lp_lock_stats *stats) {
    free(stats->locks);
    free(stats->contentions);
    lp_warnings_free(&stats->warnings);
    *stats = (lp_lock_stats){0};
}

static int compare_claims(const void *left, const void *right, void *context) {
    int64_t time = *(const int64_t *)context;
    const lp_hold *a = left, *b = right;
    int orders[] = {compare_locks(a->lock, b->lock),
                    LP_COMPARE(lp_hold_is_held_at(b, time), lp_hold_is_held_at(a, time)),
                    LP_COMPARE(a->wait_begin, b->wait_begin), LP_COMPARE(a->track, b->track),
                    LP_COMPARE(a->depth, b->depth)};
    return LP_FIRST_ORDER(orders);
}

bool lp_lock_state_at(lapse_trace *trace, const lp_filter *filter, int64_t time,
                      lp_warnings *warnings, lp_lock_state *state) {
    *state = (lp_lock_state){0};
    lp_filter moment = *filter;
    moment.from = moment.to = time;
    lp_hold_cursor *cursor = lp_holds_open(trace, &moment, warnings);
    bool succeeded = cursor;
    size_t capacity = 0;
    for (const lp_hold *hold; succeeded && (hold = lp_holds_next(cursor));) {
        if (!lp_hold_is_held_at(hold, time) && !lp_hold_is_awaited_at(hold, time))
            continue;
        succeeded = LP_APPEND(state->holds, state->count, capacity);
        if (succeeded)
            state->holds[state->count - 1] = *hold;
    }
    succeeded = lp_holds_close(cursor) && succeeded;
    lp_sort(state->holds, state->count, sizeof *state->holds, compare_claims, &time);
    if (!succeeded)
        lp_lock_state_free(state);
    return succeeded;
}

void lp_lock_state_free(lp_lock_state *state) {
    free(state->holds);
    *state = (lp_lock_state){0};
}
