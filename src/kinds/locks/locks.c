/* The replay keeps, for each address that is held or awaited just now, the list of its claims: the
 * holds and waits that have not ended, oldest first. A claim that ends goes to a queue, from which
 * the cursor hands it out. */
#include "kinds/locks/locks.h"

#include "kinds/locks/names.h"
#include "query/arithmetic.h"
#include "query/names.h"

#include <stdlib.h>

typedef struct claim {
    lp_hold hold;
    int64_t longest_block; /* how long `behind` kept it waiting */
    /* Another thread obtained the lock, so this hold has ended; it stays in the list only so that
     * its release, should that still come, is no second mistake. */
    bool overtaken;
    bool releases_late; /* so being overtaken is the release, and no mistake */
    bool is_implied;    /* only a waiter has told of it */
} claim;

typedef struct busy_address {
    struct address_key {
        uint64_t process, address;
    } key;
    claim *claims;
    size_t count, capacity;
} busy_address;

struct lp_hold_cursor {
    lapse_trace *trace;
    lp_filter filter;
    lp_warnings *warnings;
    int64_t late_start; /* of the replay; 0 if it has all events */
    lp_event_replay replay;
    lp_lock_names names;
    lp_records busy;
    lp_map threads;         /* by process and OS id */
    lapse_id last_examined; /* of the definitions, for those */
    size_t open_in_range;   /* claims that began by the end of the filter's range */
    lp_hold *ended;
    size_t ended_count, ended_capacity, ended_next;
    bool failed;
};

bool lp_hold_blocks(const lp_hold *holder, const lp_hold *waiter) {
    return holder->obtained && holder->lock.kind == waiter->lock.kind &&
           holder->lock.address == waiter->lock.address && holder->track != waiter->track &&
           !(holder->shared && waiter->shared);
}

static bool blocks(const claim *holder, const claim *other) {
    return !holder->overtaken && lp_hold_blocks(&holder->hold, &other->hold);
}

/* Notes that `holder` has kept `waiter` out up to `now`. */
static void note_block(claim *holder, claim *waiter, int64_t now) {
    if (waiter->hold.obtained || !blocks(holder, waiter))
        return;
    int64_t since = LP_MAX(holder->hold.obtain, waiter->hold.wait_begin);
    holder->hold.blocking_from = LP_MIN(holder->hold.blocking_from, since);
    if (!waiter->hold.behind || lp_length(since, now) >= waiter->longest_block) {
        waiter->longest_block = lp_length(since, now);
        waiter->hold.behind = holder->hold.track;
        waiter->hold.behind_site =
            holder->hold.marked_site ? holder->hold.marked_site : holder->hold.zone_site;
        waiter->hold.behind_stack = holder->hold.release_stack;
    }
}

static void hand_out(lp_hold_cursor *cursor, busy_address *at, claim *ending, int64_t now,
                     lp_hold_end end) {
    for (claim *other = at->claims; other < at->claims + at->count; other++) {
        note_block(ending, other, now);
        note_block(other, ending, now);
    }
    lp_hold *hold = &ending->hold;
    const lp_filter *filter = &cursor->filter;
    hold->release = LP_MAX(now, hold->obtain);
    hold->obtain = hold->obtained ? hold->obtain : hold->release;
    hold->end = end;
    cursor->open_in_range -= hold->wait_begin <= filter->to;
    if (hold->wait_begin > filter->to || hold->release < filter->from ||
        !lp_filter_has_track(filter, hold->track) ||
        !lp_filter_has_name(filter, cursor->trace, hold->lock.kind))
        return;
    lp_hold *queued = LP_APPEND(cursor->ended, cursor->ended_count, cursor->ended_capacity);
    if (queued)
        *queued = *hold;
    cursor->failed |= !queued;
}

static void end_claim(lp_hold_cursor *cursor, busy_address *at, claim *ending, int64_t now,
                      lp_hold_end end) {
    if (!ending->overtaken)
        hand_out(cursor, at, ending, now, end);
    at->count--;
    memmove(ending, ending + 1, (size_t)(at->claims + at->count - ending) * sizeof *ending);
}

typedef enum claim_state {
    WAITING,
    HOLDING,
    OVERTAKEN
} claim_state;

/* The latest claim in a state. 0 stands for any track or any kind. */
static claim *find_claim(const busy_address *at, claim_state state, lapse_id track, lapse_id kind) {
    for (size_t i = at->count; i-- > 0;) {
        claim *found = &at->claims[i];
        claim_state is = found->overtaken ? OVERTAKEN : found->hold.obtained ? HOLDING : WAITING;
        if (is == state && (!track || found->hold.track == track) &&
            (!kind || found->hold.lock.kind == kind))
            return found;
    }
    return NULL;
}

static bool is_automatic(const lp_hold_cursor *cursor, const lapse_event *event) {
    const lapse_definition *kind = lapse_trace_definition(cursor->trace, event->subject);
    return kind && kind->kind == LAPSE_DEFINES_LOCK && (kind->flags & LAPSE_LOCK_IS_AUTOMATIC);
}

/* Warns, unless missing events since `since` could be the reason. Returns whether it is misuse. */
static bool blame(lp_hold_cursor *cursor, const busy_address *at, const lapse_event *event,
                  int64_t since, const char *kind, const char *what_happened) {
    if (is_automatic(cursor, event) ||
        lp_pauses_hide_events(&cursor->replay.pauses, (lapse_id)at->key.process, since,
                              event->time))
        return false;
    lp_warn_of_misuse(cursor->warnings, cursor->trace, event, "Lock", kind, what_happened);
    return true;
}

/* The track's wait, which begins now if there is none. Null if memory runs out. */
static claim *get_wait(lp_hold_cursor *cursor, busy_address *at, const lapse_event *event) {
    claim *wait = find_claim(at, WAITING, event->track, event->subject);
    if (wait)
        return wait;
    wait = LP_APPEND(at->claims, at->count, at->capacity);
    cursor->failed |= !wait;
    if (!wait)
        return NULL;
    wait->hold = (lp_hold){.lock = {event->subject, event->number},
                           .wait_begin = event->time,
                           .obtain = event->time,
                           .blocking_from = INT64_MAX,
                           .track = event->track,
                           .zone_site = event->zone_site,
                           .stack = event->stack,
                           .shared = event->flags & LAPSE_LOCK_SHARED};
    cursor->open_in_range += event->time <= cursor->filter.to;
    return wait;
}

static void begin_wait(lp_hold_cursor *cursor, busy_address *at, const lapse_event *event) {
    claim *earlier = find_claim(at, WAITING, event->track, event->subject);
    if (earlier) {
        blame(cursor, at, event, earlier->hold.wait_begin, "lock_wait_unended",
              "awaited again with no obtain or give-up since the last wait");
        end_claim(cursor, at, earlier, event->time, LP_HOLD_CUT);
    }
    get_wait(cursor, at, event);
}

static void obtain(lp_hold_cursor *cursor, busy_address *at, const lapse_event *event) {
    claim *stale = find_claim(at, OVERTAKEN, event->track, event->subject);
    if (stale)
        end_claim(cursor, at, stale, event->time, LP_HOLD_CUT);
    claim *mine = get_wait(cursor, at, event);
    if (!mine)
        return;
    mine->hold.shared = event->flags & LAPSE_LOCK_SHARED;
    mine->releases_late = event->flags & LAPSE_LOCK_LATE_RELEASE;
    for (claim *other = at->claims; other < at->claims + at->count; other++) {
        if (blocks(other, mine)) {
            if (!other->releases_late)
                blame(cursor, at, event, other->hold.obtain, "lock_obtained_while_held",
                      "obtained while another thread held it");
            hand_out(cursor, at, other, event->time,
                     other->releases_late ? LP_HOLD_RELEASED : LP_HOLD_CUT);
            other->overtaken = true;
        }
    }
    const claim *outer = find_claim(at, HOLDING, event->track, event->subject);
    mine->hold.depth = outer ? outer->hold.depth + 1 : 0;
    mine->hold.obtain = event->time;
    mine->hold.obtained = true;
}

static void release(lp_hold_cursor *cursor, busy_address *at, const lapse_event *event) {
    claim *hold = find_claim(at, HOLDING, event->track, event->subject);
    if (hold && hold->hold.shared != (bool)(event->flags & LAPSE_LOCK_SHARED))
        blame(cursor, at, event, hold->hold.obtain, "lock_mode_mismatch",
              "released in another mode, shared or exclusive, than it was obtained in");
    if (!hold)
        hold = find_claim(at, OVERTAKEN, event->track, event->subject);
    if (!hold && cursor->late_start) {
        lapse_event unseen = *event;
        unseen.time = cursor->late_start;
        if ((hold = get_wait(cursor, at, &unseen)))
            hold->hold.obtained = true;
    }
    if (!hold) {
        /* Beside another's shared hold, this thread may have had one from any time. */
        hold = find_claim(at, HOLDING, 0, event->subject);
        if (!hold)
            blame(cursor, at, event, INT64_MIN, "lock_release_without_obtain",
                  "released while no thread held it");
        else if (!blame(cursor, at, event, hold->hold.shared ? INT64_MIN : hold->hold.obtain,
                        "lock_released_by_other_thread",
                        "released by another thread than the one that held it"))
            hold = NULL;
    }
    if (!hold)
        return;
    hold->hold.release_stack = event->stack;
    end_claim(cursor, at, hold, event->time, LP_HOLD_RELEASED);
}

/* The latest thread with that id, or 0. */
static lapse_id find_thread(lp_hold_cursor *cursor, uint64_t process, uint32_t os_id) {
    while (cursor->last_examined < lapse_trace_get_info(cursor->trace)->last_id) {
        const lapse_definition *thread =
            lapse_trace_definition(cursor->trace, ++cursor->last_examined);
        if (!thread || thread->kind != LAPSE_DEFINES_THREAD)
            continue;
        uint64_t *track = lp_map_insert(&cursor->threads,
                                        (uint64_t)thread->parent << 32 | (uint32_t)thread->number);
        if (track)
            *track = thread->id;
        cursor->failed |= !track;
    }
    const uint64_t *track = lp_map_find(&cursor->threads, process << 32 | os_id);
    return track ? (lapse_id)*track : 0;
}

/* Those of any other track than `kept`: nothing more will be heard of them. */
static void end_implied_holds(lp_hold_cursor *cursor, busy_address *at, lapse_id kept, int64_t now,
                              lp_hold_end end) {
    for (size_t i = at->count; i-- > 0;)
        if (at->claims[i].is_implied && at->claims[i].hold.track != kept)
            end_claim(cursor, at, &at->claims[i], now, end);
}

/* A hold whose obtain was not recorded, from the event's time. Null if memory runs out. */
static claim *add_unannounced_hold(lp_hold_cursor *cursor, busy_address *at,
                                   const lapse_event *event) {
    claim *added = get_wait(cursor, at, event);
    if (added) {
        added->hold.obtained = true;
        added->hold.stack = 0;
    }
    return added;
}

/* The waiter names the holder, who may never let go, or may do so without having noticed it. */
static void begin_automatic_wait(lp_hold_cursor *cursor, busy_address *at,
                                 const lapse_event *event) {
    begin_wait(cursor, at, event);
    claim *wait = find_claim(at, WAITING, event->track, event->subject);
    if (wait)
        wait->hold.was_busy = true;
    const lapse_id holder =
        event->size ? find_thread(cursor, at->key.process, (uint32_t)event->size) : 0;
    if (!holder || find_claim(at, HOLDING, holder, 0) || find_claim(at, WAITING, holder, 0))
        return;
    end_implied_holds(cursor, at, holder, event->time, LP_HOLD_RELEASED);
    claim *implied = add_unannounced_hold(cursor, at,
                                          &(lapse_event){.time = event->time,
                                                         .number = event->number,
                                                         .track = holder,
                                                         .subject = event->subject});
    if (implied)
        implied->is_implied = true;
}

static void release_unannounced(lp_hold_cursor *cursor, busy_address *at,
                                const lapse_event *event) {
    const int64_t obtained =
        event->time - (int64_t)LP_MIN(event->size, (uint64_t)LP_MAX(event->time, 0));
    end_implied_holds(cursor, at, event->track, obtained, LP_HOLD_RELEASED);
    claim *mine = find_claim(at, HOLDING, event->track, event->subject);
    mine = mine && mine->is_implied ? mine : add_unannounced_hold(cursor, at, event);
    if (!mine)
        return;
    lp_hold *hold = &mine->hold;
    cursor->open_in_range += obtained <= cursor->filter.to && hold->wait_begin > cursor->filter.to;
    hold->wait_begin = hold->obtain = LP_MIN(hold->obtain, obtained);
    hold->zone_site = event->zone_site;
    hold->release_stack = event->stack;
    end_claim(cursor, at, mine, event->time, LP_HOLD_RELEASED);
}

/* False if it is to be taken like any other. */
static bool take_automatic_event(lp_hold_cursor *cursor, busy_address *at,
                                 const lapse_event *event) {
    if (event->type == LAPSE_EVENT_LOCK_WAIT) {
        begin_automatic_wait(cursor, at, event);
        return true;
    }
    if (event->type == LAPSE_EVENT_LOCK_RELEASE && (event->flags & LAPSE_LOCK_UNANNOUNCED)) {
        release_unannounced(cursor, at, event);
        return true;
    }
    if (event->type == LAPSE_EVENT_LOCK_OBTAIN)
        end_implied_holds(cursor, at, 0, event->time, LP_HOLD_RELEASED);
    return false;
}

static void forget_if_idle(lp_hold_cursor *cursor, busy_address *at) {
    if (at->count > 0)
        return;
    free(at->claims);
    lp_records_remove(&cursor->busy, at);
}

static void take_event(lp_hold_cursor *cursor, lapse_event event) {
    struct address_key key = {lp_process_of(cursor->trace, event.track), event.number};
    busy_address *at = lp_records_get(&cursor->busy, &key);
    cursor->failed |= !at;
    if (!at)
        return;
    event.subject = lp_lock_of_event(&cursor->names, &event).kind;
    claim *found;
    const bool is_taken = is_automatic(cursor, &event) && take_automatic_event(cursor, at, &event);
    switch (is_taken ? 0 : event.type) {
    case LAPSE_EVENT_LOCK_WAIT:
        begin_wait(cursor, at, &event);
        break;
    case LAPSE_EVENT_LOCK_OBTAIN:
        obtain(cursor, at, &event);
        break;
    case LAPSE_EVENT_LOCK_RELEASE:
        release(cursor, at, &event);
        break;
    case LAPSE_EVENT_LOCK_GIVE_UP:
        found = get_wait(cursor, at, &event);
        if (found)
            end_claim(cursor, at, found, event.time, LP_HOLD_GAVE_UP);
        if (!find_claim(at, WAITING, 0, 0))
            end_implied_holds(cursor, at, 0, event.time, LP_HOLD_CUT);
        break;
    case LAPSE_EVENT_LOCK_MARK:
        found = find_claim(at, HOLDING, event.track, 0);
        if (found)
            found->hold.marked_site = event.subject;
        break;
    default:
        break;
    }
    forget_if_idle(cursor, at);
}

/* Ends the claims of a thread or a process, or of all for 0. */
static void end_claims_of(lp_hold_cursor *cursor, lapse_id owner, int64_t now, lp_hold_end end) {
    for (size_t i = cursor->busy.count; i-- > 0;) {
        busy_address *at = (busy_address *)cursor->busy.all + i;
        for (size_t k = at->count; k-- > 0;)
            if (!owner || owner == at->key.process || owner == at->claims[k].hold.track)
                end_claim(cursor, at, &at->claims[k], now, end);
        forget_if_idle(cursor, at);
    }
}

static void advance(lp_hold_cursor *cursor) {
    const lapse_event *event = lp_replay_next_event(&cursor->replay);
    for (const lp_pause *pause; (pause = lp_replay_next_break(&cursor->replay, event));)
        end_claims_of(cursor, pause->track, pause->begin, LP_HOLD_CUT);
    if (event && (event->time <= cursor->filter.to || cursor->open_in_range > 0)) {
        take_event(cursor, *event);
        return;
    }
    if (cursor->replay.until == INT64_MAX)
        end_claims_of(cursor, 0, lapse_trace_get_info(cursor->trace)->end, LP_HOLD_UNFINISHED);
    lp_replay_end_step(&cursor->replay);
}

lp_hold_cursor *lp_holds_create(lapse_trace *trace, const lp_filter *filter,
                                lp_warnings *warnings) {
    lp_hold_cursor *cursor = malloc(sizeof *cursor);
    if (cursor)
        *cursor = (lp_hold_cursor){.trace = trace,
                                   .filter = *filter,
                                   .warnings = warnings,
                                   .replay = LP_REPLAY_OF(trace, LAPSE_FAMILY_LOCKS),
                                   .names = lp_no_lock_names(),
                                   .busy = LP_RECORDS_OF(struct address_key, busy_address)};
    return cursor;
}

void lp_holds_step_to(lp_hold_cursor *cursor, int64_t until) {
    lp_event_replay *replay = &cursor->replay;
    cursor->failed |= !lp_lock_names_load(cursor->trace, replay->from, &cursor->names,
                                          &replay->step.is_outdated) ||
                      !lp_replay_step_to(replay, until);
}

bool lp_holds_get_step(const lp_hold_cursor *cursor, lp_step *step) {
    *step = cursor->replay.step;
    return !cursor->failed;
}

lp_hold_cursor *lp_holds_copy(const lp_hold_cursor *original) {
    lp_hold_cursor *cursor =
        lp_holds_create(original->trace, &original->filter, original->warnings);
    if (!cursor)
        return NULL;
    cursor->replay = lp_replay_copy(&original->replay);
    cursor->open_in_range = original->open_in_range;
    cursor->failed = !lp_lock_names_copy(&cursor->names, &original->names) ||
                     !lp_records_copy(&cursor->busy, &original->busy);
    for (size_t i = 0; i < cursor->busy.count; i++) {
        busy_address *at = (busy_address *)cursor->busy.all + i;
        at->claims = lp_array_copy(at->claims, at->count, sizeof *at->claims);
        at->capacity = at->count;
        cursor->failed |= !at->claims;
    }
    return cursor;
}

lp_hold_cursor *lp_holds_open(lapse_trace *trace, const lp_filter *filter, lp_warnings *warnings) {
    lp_hold_cursor *cursor = lp_holds_create(trace, filter, warnings);
    if (cursor)
        lp_holds_step_to(cursor, INT64_MAX);
    return cursor;
}

lp_hold_cursor *lp_holds_open_late(lapse_trace *trace, const lp_filter *filter, int64_t start) {
    lp_hold_cursor *cursor = lp_holds_create(trace, filter, NULL);
    if (cursor) {
        cursor->replay.from = cursor->late_start = start;
        lp_holds_step_to(cursor, INT64_MAX);
    }
    return cursor;
}

const lp_hold *lp_holds_next(lp_hold_cursor *cursor) {
    if (cursor->ended_next == cursor->ended_count)
        cursor->ended_next = cursor->ended_count = 0;
    while (cursor->ended_count == 0 && cursor->replay.events && !cursor->failed)
        advance(cursor);
    return cursor->ended_count && !cursor->failed ? &cursor->ended[cursor->ended_next++] : NULL;
}

bool lp_holds_close(lp_hold_cursor *cursor) {
    if (!cursor)
        return false;
    bool succeeded = !cursor->failed && !cursor->replay.step.is_cut_short;
    for (size_t i = 0; i < cursor->busy.count; i++)
        free(((busy_address *)cursor->busy.all)[i].claims);
    lp_records_free(&cursor->busy);
    lp_map_free(&cursor->threads);
    lp_lock_names_free(&cursor->names);
    lp_replay_free(&cursor->replay);
    free(cursor->ended);
    free(cursor);
    return succeeded;
}
