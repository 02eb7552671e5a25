/* There is a row for each track and kind of lock, with an item for each hold and for each wait that
 * another thread caused. high: the lp_lock_activity. key: when a hold began to block. detail: the
 * lock's address. tag: the site that holds it. flags: whether it is shared. */
#include "kinds/locks/timeline.h"

#include "common/containers.h"
#include "kinds/locks/locks.h"

#include <stdlib.h>

static uint64_t row_of(lapse_id track, lapse_id lock) {
    return (uint64_t)track << 32 | lock;
}

static void *create(lapse_trace *trace) {
    return lp_holds_create(trace, &LP_FILTER_ALL, NULL);
}

static void *copy(const void *cursor) {
    return lp_holds_copy(cursor);
}

static void destroy(void *cursor) {
    lp_holds_close(cursor);
}

static bool add_hold(lp_event_index *event_index, const lp_hold *hold) {
    uint64_t row = row_of(hold->track, hold->lock.kind);
    lp_item wait = {hold->wait_begin,         hold->obtain,
                    .high = LP_LOCK_WAITING,  .detail = hold->lock.address,
                    .tag = hold->behind_site, .flags = hold->shared};
    if ((hold->behind || !hold->obtained) && !lp_event_index_add(event_index, row, &wait))
        return false;
    bool blocks = hold->blocking_from != INT64_MAX;
    lp_item held = {hold->obtain,
                    hold->release,
                    .key = blocks ? hold->blocking_from : 0,
                    .high = blocks ? LP_LOCK_BLOCKING : LP_LOCK_HOLDING,
                    .detail = hold->lock.address,
                    .tag = hold->marked_site ? hold->marked_site : hold->zone_site,
                    .flags = hold->shared};
    return !hold->obtained || hold->depth > 0 || lp_event_index_add(event_index, row, &held);
}

static bool replay(lp_event_index *event_index, void *cursor, int64_t until, lp_step *step) {
    lp_holds_step_to(cursor, until);
    for (const lp_hold *hold; (hold = lp_holds_next(cursor));)
        if (!add_hold(event_index, hold))
            return false;
    return lp_holds_get_step(cursor, step);
}

const lp_event_indexer lp_locks_rows = {.family = LAPSE_FAMILY_LOCKS,
                                        .replay = replay,
                                        .create = create,
                                        .copy = copy,
                                        .destroy = destroy,
                                        .is_stored = true};

typedef struct lock_painter {
    const lp_window *window;
    lapse_id lock;
    lp_lock_span *spans;
    size_t count, capacity;
    bool failed;
} lock_painter;

static void add_span(lock_painter *painting, lp_lock_span span) {
    if (!lp_window_touches(painting->window, span.begin, span.end))
        return;
    if (LP_RESERVE(painting->spans, painting->capacity, painting->count + 1))
        painting->spans[painting->count++] = span;
    else
        painting->failed = true;
}

static void add_run(void *context, const lp_run *run) {
    lock_painter *painting = context;
    /* A stored level of detail could have any number here. */
    lp_lock_activity activity = run->peak.high == LP_LOCK_WAITING    ? LP_LOCK_WAITING
                                : run->peak.high == LP_LOCK_BLOCKING ? LP_LOCK_BLOCKING
                                                                     : LP_LOCK_HOLDING;
    lp_lock_span span = {run->begin, run->end, run->count, painting->lock, activity};
    int64_t blocking_from = run->peak.key;
    if (run->count == 1 && span.activity == LP_LOCK_BLOCKING &&
        blocking_from - span.begin >= painting->window->resolution) {
        add_span(painting,
                 (lp_lock_span){span.begin, blocking_from, 1, span.lock, LP_LOCK_HOLDING});
        span.begin = blocking_from;
    }
    add_span(painting, span);
}

LP_ORDER(compare_spans, lp_lock_span, LP_RISING(lock), LP_RISING(begin), LP_RISING(end),
         LP_FALLING(activity));

bool lp_lock_tile(const lp_event_index *locks, lapse_id track, const lp_window *window,
                  void (*visit)(void *context, const lp_lock_span *span), void *context) {
    size_t row_count;
    const uint64_t *rows =
        lp_event_index_rows(locks, row_of(track, 0), row_of(track, UINT32_MAX), &row_count);
    lock_painter painting = {.window = window};
    for (size_t i = 0; i < row_count && !painting.failed; i++) {
        painting.lock = (lapse_id)rows[i];
        if (!lp_tile(locks, rows[i], window, false, add_run, &painting))
            painting.failed = true;
    }
    lp_sort(painting.spans, painting.count, sizeof(lp_lock_span), compare_spans, NULL);
    for (size_t i = 0; i < painting.count; i++)
        visit(context, &painting.spans[i]);
    free(painting.spans);
    return !painting.failed;
}

typedef struct moment_search {
    int64_t time;
    lapse_id track; /* of the row being walked */
    lp_lock_moment *moment;
} moment_search;

static bool is_waiting(const lp_item *item) {
    return item->high == LP_LOCK_WAITING;
}

/* Of several, the last to begin: at a border that is the one that goes on. */
static bool find_own(void *context, const lp_run *run) {
    const moment_search *search = context;
    lp_lock_moment *moment = search->moment;
    if (run->begin > search->time || run->end < search->time)
        return false;
    if (run->count == 1 && (!moment->is_found || run->begin >= moment->begin))
        *moment = (lp_lock_moment){.is_found = true,
                                   .address = run->last.detail,
                                   .begin = run->begin,
                                   .end = run->end,
                                   .shared = run->last.flags,
                                   .waiting = is_waiting(&run->last),
                                   .held_at = run->last.tag};
    return true;
}

static bool find_others(void *context, const lp_run *run) {
    const moment_search *search = context;
    lp_lock_moment *moment = search->moment;
    if (run->begin > search->time || run->end <= search->time)
        return false;
    if (run->count > 1 || run->last.detail != moment->address)
        return true;
    lp_moment_tracks *list = is_waiting(&run->last) ? &moment->waiters : &moment->holders;
    if (list == &moment->holders && moment->waiting && !list->count)
        moment->held_at = run->last.tag;
    if (list->count < LP_MOMENT_TRACKS)
        list->tracks[list->count++] = search->track;
    return false;
}

bool lp_lock_moment_at(const lp_event_index *locks, lapse_id track, lapse_id lock, int64_t time,
                       lp_lock_moment *moment) {
    *moment = (lp_lock_moment){0};
    moment_search search = {time, track, moment};
    if (!lp_event_index_walk(locks, row_of(track, lock), find_own, &search))
        return false;
    if (!moment->is_found)
        return true;
    lp_moment_tracks *own = moment->waiting ? &moment->waiters : &moment->holders;
    own->tracks[own->count++] = track;
    /* At its very end, the track's hold or wait is seen as it was just before. */
    search.time = time == moment->end ? time - 1 : time;

    size_t row_count;
    const uint64_t *rows = lp_event_index_rows(locks, 0, UINT64_MAX, &row_count);
    for (size_t i = 0; i < row_count; i++) {
        search.track = (lapse_id)(rows[i] >> 32);
        if ((lapse_id)rows[i] == lock && search.track != track &&
            !lp_event_index_walk(locks, rows[i], find_others, &search))
            return false;
    }
    return true;
}
