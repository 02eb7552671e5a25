/* Each pool has two tables by address: what is in use, and what was in use before a suspend or a
 * gap. An allocation that ends goes to a queue, from which the cursor hands it out. Allocations
 * that the filter leaves out are followed only if there are warnings to give, since their frees
 * would then look like misuse. */
#include "kinds/memory/memory.h"

#include "query/names.h"

#include <math.h>
#include <stdlib.h>

typedef enum memory_table {
    IN_USE,
    DOUBTFUL,
    TABLES
} memory_table;

typedef struct pool {
    lapse_id id, process;
    bool is_wanted, has_ranges;
    int32_t sample_bytes;
    lp_records tables[TABLES]; /* of lp_allocation, whose first field is the key */
} pool;

/* What a track last did in a pool. For ranges, of any pool. */
typedef struct last_call {
    struct call_key {
        lapse_id track, pool;
    } key;
    uint64_t address;
    bool allocated;
    lapse_id unmapped_pool; /* of what its free hit */
} last_call;

struct lp_allocation_cursor {
    lapse_trace *trace;
    lp_filter filter;
    lp_warnings *warnings;
    lp_usage_function *usage_changed;
    void *usage_context;
    lp_event_replay replay;
    lp_records pools, last_calls;
    size_t wanted_open; /* wanted allocations that have not ended */
    lp_allocation *ended;
    size_t ended_count, ended_capacity, ended_next;
    size_t left_table, left_next; /* the walk over what never ended */
    bool failed;
};

static bool is_wanted(const lp_allocation_cursor *cursor, const pool *from,
                      const lp_allocation *allocation) {
    return from->is_wanted &&
           lp_filter_has_moment(&cursor->filter, allocation->track, allocation->time);
}

static void note_usage(const lp_allocation_cursor *cursor, const pool *from,
                       const lp_allocation *allocation, int64_t now, bool in_use) {
    if (cursor->usage_changed && is_wanted(cursor, from, allocation))
        cursor->usage_changed(cursor->usage_context, now, allocation, in_use);
}

/* The event frees the allocation, or else allocates its address again. */
static void end_allocation(lp_allocation_cursor *cursor, pool *from, memory_table where,
                           lp_allocation *allocation, const lapse_event *event) {
    allocation->fate = event->type == LAPSE_EVENT_ALLOCATE ? LP_FATE_UNKNOWN : LP_FREED;
    if (allocation->fate == LP_FREED) {
        allocation->freed_time = event->time;
        allocation->freed_track = event->track;
        allocation->freed_site = event->zone_site;
        allocation->freed_stack = event->stack;
    }
    if (where == IN_USE)
        note_usage(cursor, from, allocation, event->time, false);
    if (is_wanted(cursor, from, allocation)) {
        lp_allocation *queued =
            LP_APPEND(cursor->ended, cursor->ended_count, cursor->ended_capacity);
        if (queued)
            *queued = *allocation;
        cursor->failed |= !queued;
        cursor->wanted_open--;
    }
    lp_records_remove(&from->tables[where], allocation);
}

/* Ends what lies at the event's address. Returns false if nothing does, and else gives its time. */
static bool end_address(lp_allocation_cursor *cursor, pool *from, const lapse_event *event,
                        bool is_short_lived, int64_t *allocated_at) {
    for (memory_table where = IN_USE; where < TABLES; where++) {
        lp_allocation *allocation = lp_records_find(&from->tables[where], &event->number);
        if (allocation) {
            *allocated_at = allocation->time;
            allocation->is_short_lived = is_short_lived;
            end_allocation(cursor, from, where, allocation, event);
            return true;
        }
    }
    return false;
}

static void blame(lp_allocation_cursor *cursor, const pool *from, const lapse_event *event,
                  int64_t since, const char *kind, const char *what_happened) {
    if (cursor->warnings && !(event->flags & LAPSE_MEMORY_IS_AUTOMATIC) &&
        !lp_pauses_hide_events(&cursor->replay.pauses, from->process, since, event->time))
        lp_warn_of_misuse(cursor->warnings, cursor->trace, event, "Pool", kind, what_happened);
}

/* A sample stands for 1 / chance calls. That is rounded up or down by a hash, so sums stay fair. */
static void weigh(lp_allocation *allocation, int32_t sample_bytes) {
    const double size = (double)allocation->own_size, chance = -expm1(-size / sample_bytes);
    const uint64_t hash = lp_hash_number((uint64_t)allocation->time, allocation->address);
    if (chance <= 0 || chance >= 1)
        return;
    allocation->size = (uint64_t)(size / chance + 0.5);
    allocation->count = (uint32_t)(1 / chance + (double)(hash >> 11) / 0x1p53);
}

static void allocate(lp_allocation_cursor *cursor, pool *from, const lapse_event *event) {
    int64_t allocated_at;
    if (end_address(cursor, from, event, false, &allocated_at))
        blame(cursor, from, event, allocated_at, "double_allocation",
              "an address was allocated again with no free between");
    if (!cursor->warnings &&
        !(from->is_wanted && lp_filter_has_moment(&cursor->filter, event->track, event->time)))
        return;
    lp_allocation *allocation = lp_records_get(&from->tables[IN_USE], &event->number);
    cursor->failed |= !allocation;
    if (!allocation)
        return;
    *allocation = (lp_allocation){.address = event->number,
                                  .own_size = event->size,
                                  .size = event->size,
                                  .count = 1,
                                  .time = event->time,
                                  .pool = from->id,
                                  .track = event->track,
                                  .zone_site = event->zone_site,
                                  .stack = event->stack,
                                  .fate = LP_LIVE,
                                  .is_automatic = event->flags & LAPSE_MEMORY_IS_AUTOMATIC};
    if (from->sample_bytes > 0)
        weigh(allocation, from->sample_bytes);
    cursor->wanted_open += is_wanted(cursor, from, allocation);
    note_usage(cursor, from, allocation, event->time, true);
}

static void free_all(lp_allocation_cursor *cursor, pool *from, const lapse_event *event) {
    for (memory_table where = IN_USE; where < TABLES; where++) {
        lp_records *allocations = &from->tables[where];
        while (allocations->count > 0)
            end_allocation(cursor, from, where,
                           (lp_allocation *)allocations->all + (allocations->count - 1), event);
    }
}

/* Makes a piece of its own of what lies from `address` on. It may move the table's records. */
static void split(lp_allocation_cursor *cursor, pool *from, lp_records *table, size_t index,
                  uint64_t address, bool takes_count) {
    lp_allocation *rest = lp_records_find(table, &address) ? NULL : lp_records_get(table, &address);
    lp_allocation *first = (lp_allocation *)table->all + index;
    if (!rest)
        return;
    *rest = *first;
    rest->address = address;
    first->size = first->own_size = address - first->address;
    rest->size = rest->own_size -= first->size;
    (takes_count ? first : rest)->count = 0;
    cursor->wanted_open += is_wanted(cursor, from, rest);
}

/* Returns whether the range hit anything. */
static bool unmap_in(lp_allocation_cursor *cursor, pool *from, memory_table where,
                     const lapse_event *event) {
    const uint64_t start = event->number, end = start + event->size;
    lp_records *table = &from->tables[where];
    bool has_hit = false;
    for (size_t i = table->count; i-- > 0;) {
        lp_allocation *piece = (lp_allocation *)table->all + i;
        const uint64_t begins = piece->address, ends = begins + piece->size;
        if (begins >= end || ends <= start)
            continue;
        has_hit = true;
        if (ends > end)
            split(cursor, from, table, i, end, begins >= start);
        if (begins < start)
            split(cursor, from, table, i, start, false);
        piece = lp_records_find(table, begins < start ? &start : &begins);
        if (piece)
            end_allocation(cursor, from, where, piece, event);
    }
    return has_hit;
}

/* Returns the pool that it hit, or 0. Most are of one whole mapping, and need no search. */
static lapse_id unmap(lp_allocation_cursor *cursor, pool *named, const lapse_event *event,
                      bool is_short_lived) {
    lp_allocation *whole = lp_records_find(&named->tables[IN_USE], &event->number);
    if (whole && whole->size == event->size) {
        whole->is_short_lived = is_short_lived;
        end_allocation(cursor, named, IN_USE, whole, event);
        return named->id;
    }
    lapse_id hit = 0;
    for (size_t i = 0; i < TABLES * cursor->pools.count; i++) {
        pool *from = (pool *)cursor->pools.all + i / TABLES;
        if (from->has_ranges && from->process == named->process &&
            unmap_in(cursor, from, i % TABLES, event))
            hit = from->id;
    }
    return hit;
}

/* Null if memory runs out. */
static pool *pool_of(lp_allocation_cursor *cursor, const lapse_event *event) {
    pool *from = lp_records_get(&cursor->pools, &event->subject);
    if (!from || from->tables[IN_USE].key_size)
        return from;
    const lapse_definition *defined = lapse_trace_definition(cursor->trace, from->id);
    from->process = lp_process_of(cursor->trace, event->track);
    from->is_wanted = lp_filter_has_name(&cursor->filter, cursor->trace, from->id);
    from->has_ranges = defined && (defined->flags & LAPSE_POOL_HAS_RANGES);
    from->sample_bytes = defined && !from->has_ranges ? defined->line : 0;
    from->tables[IN_USE] = from->tables[DOUBTFUL] = LP_RECORDS_OF(uint64_t, lp_allocation);
    return from;
}

static void take_event(lp_allocation_cursor *cursor, const lapse_event *event) {
    pool *from = pool_of(cursor, event);
    last_call *last =
        from ? lp_records_get(&cursor->last_calls,
                              &(struct call_key){event->track, from->has_ranges ? 0 : from->id})
             : NULL;
    cursor->failed |= !last;
    if (!last)
        return;
    const bool is_short_lived = from->sample_bytes > 0
                                    ? event->flags & LAPSE_MEMORY_WAS_LATEST
                                    : last->allocated && last->address == event->number;
    last->address = event->number;
    last->allocated = event->type == LAPSE_EVENT_ALLOCATE;
    if (last->allocated && (event->flags & LAPSE_MEMORY_IS_MOVED))
        from = lp_records_find(&cursor->pools, &last->unmapped_pool);
    int64_t allocated_at;
    if (!from)
        return;
    if (event->type == LAPSE_EVENT_ALLOCATE)
        allocate(cursor, from, event);
    else if (event->type == LAPSE_EVENT_FREE_ALL)
        free_all(cursor, from, event);
    else if (from->has_ranges)
        last->unmapped_pool = unmap(cursor, from, event, is_short_lived);
    else if (!end_address(cursor, from, event, is_short_lived, &allocated_at) &&
             event->number != 0) /* as free does, a pool may take null for nothing */
        blame(cursor, from, event, INT64_MIN, "unknown_free",
              "an address was freed that was not allocated, or was freed already");
}

static void cast_doubt(lp_allocation_cursor *cursor, const lp_pause *pause) {
    for (size_t i = 0; i < cursor->pools.count; i++) {
        pool *from = (pool *)cursor->pools.all + i;
        if (from->process != pause->process)
            continue;
        size_t count;
        lp_allocation *in_use = lp_records_take(&from->tables[IN_USE], &count);
        for (size_t k = 0; k < count; k++) {
            note_usage(cursor, from, &in_use[k], pause->begin, false);
            lp_allocation *kept = lp_records_get(&from->tables[DOUBTFUL], &in_use[k].address);
            if (kept)
                *kept = in_use[k];
            cursor->failed |= !kept;
        }
        free(in_use);
    }
}

static void advance(lp_allocation_cursor *cursor) {
    const lapse_event *event = lp_replay_next_event(&cursor->replay);
    for (const lp_pause *pause; (pause = lp_replay_next_break(&cursor->replay, event));)
        cast_doubt(cursor, pause);
    if (event && (event->time <= cursor->filter.to || cursor->wanted_open > 0)) {
        take_event(cursor, event);
        return;
    }
    lp_replay_end_step(&cursor->replay);
}

static const lp_allocation *next_left_over(lp_allocation_cursor *cursor) {
    for (; cursor->left_table < TABLES * cursor->pools.count; cursor->left_table++) {
        const pool *from = (pool *)cursor->pools.all + cursor->left_table / TABLES;
        memory_table where = cursor->left_table % TABLES;
        while (cursor->left_next < from->tables[where].count) {
            lp_allocation *left = (lp_allocation *)from->tables[where].all + cursor->left_next++;
            if (!is_wanted(cursor, from, left))
                continue;
            /* One made at the very instant of a resume or an attach came after it. */
            if (where == DOUBTFUL ||
                lp_pauses_hide_events(&cursor->replay.pauses, from->process,
                                      lp_wrapping_add(left->time, 1), INT64_MAX))
                left->fate = LP_FATE_UNKNOWN;
            return left;
        }
        cursor->left_next = 0;
    }
    return NULL;
}

lp_allocation_cursor *lp_allocations_create(lapse_trace *trace, const lp_filter *filter,
                                            lp_warnings *warnings) {
    lp_allocation_cursor *cursor = malloc(sizeof *cursor);
    if (cursor)
        *cursor = (lp_allocation_cursor){.trace = trace,
                                         .filter = *filter,
                                         .warnings = warnings,
                                         .replay = LP_REPLAY_OF(trace, LAPSE_FAMILY_MEMORY),
                                         .pools = LP_RECORDS_OF(lapse_id, pool),
                                         .last_calls = LP_RECORDS_OF(struct call_key, last_call)};
    if (cursor && !warnings)
        cursor->replay.from = filter->from;
    return cursor;
}

void lp_allocations_step_to(lp_allocation_cursor *cursor, int64_t until) {
    cursor->failed |= !lp_replay_step_to(&cursor->replay, until);
}

bool lp_allocations_get_step(const lp_allocation_cursor *cursor, lp_step *step) {
    *step = cursor->replay.step;
    return !cursor->failed;
}

lp_allocation_cursor *lp_allocations_copy(const lp_allocation_cursor *original) {
    lp_allocation_cursor *cursor =
        lp_allocations_create(original->trace, &original->filter, original->warnings);
    if (!cursor)
        return NULL;
    cursor->replay = lp_replay_copy(&original->replay);
    cursor->wanted_open = original->wanted_open;
    cursor->failed = !lp_records_copy(&cursor->pools, &original->pools) ||
                     !lp_records_copy(&cursor->last_calls, &original->last_calls);
    for (size_t i = 0; i < TABLES * cursor->pools.count; i++) {
        lp_records *copy = &((pool *)cursor->pools.all)[i / TABLES].tables[i % TABLES];
        lp_records shared = *copy;
        cursor->failed |= !lp_records_copy(copy, &shared);
    }
    return cursor;
}

lp_allocation_cursor *lp_allocations_open(lapse_trace *trace, const lp_filter *filter,
                                          lp_warnings *warnings) {
    lp_allocation_cursor *cursor = lp_allocations_create(trace, filter, warnings);
    if (cursor)
        lp_allocations_step_to(cursor, INT64_MAX);
    return cursor;
}

void lp_allocations_watch_usage(lp_allocation_cursor *cursor, lp_usage_function *changed,
                                void *context) {
    cursor->usage_changed = changed;
    cursor->usage_context = context;
}

const lp_allocation *lp_allocations_next(lp_allocation_cursor *cursor) {
    if (cursor->ended_next == cursor->ended_count)
        cursor->ended_next = cursor->ended_count = 0;
    while (cursor->ended_count == 0 && cursor->replay.events && !cursor->failed)
        advance(cursor);
    if (cursor->failed || (!cursor->ended_count && cursor->replay.until != INT64_MAX))
        return NULL;
    return cursor->ended_count ? &cursor->ended[cursor->ended_next++] : next_left_over(cursor);
}

bool lp_allocations_close(lp_allocation_cursor *cursor) {
    if (!cursor)
        return false;
    bool succeeded = !cursor->failed && !cursor->replay.step.is_cut_short;
    for (size_t i = 0; i < TABLES * cursor->pools.count; i++)
        lp_records_free(&((pool *)cursor->pools.all)[i / TABLES].tables[i % TABLES]);
    lp_records_free(&cursor->pools);
    lp_records_free(&cursor->last_calls);
    lp_replay_free(&cursor->replay);
    free(cursor->ended);
    free(cursor);
    return succeeded;
}
