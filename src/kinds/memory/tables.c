#include "kinds/memory/memory.h"
#include "query/table.h"

static void open_allocations(lp_rows *rows) {
    rows->cursor = lp_allocations_open(rows->context.trace, &rows->filter, NULL);
    rows->failed = !rows->cursor;
}

static const void *next_allocation(lp_rows *rows) {
    return lp_allocations_next(rows->cursor);
}

static void close_allocations(lp_rows *rows) {
    rows->failed |= !lp_allocations_close(rows->cursor);
}

/* clang-format off */
static const char *const steps[] = {"free", "free_all", "allocate"};
static const char *const outcomes[] = {
    [LP_FREED] = "freed", [LP_LIVE] = "live", [LP_FATE_UNKNOWN] = "unknown"};

#define ALLOCATION(member) LP_FIELD(lp_allocation, member)
LP_GETTER(freed_time, lp_allocation, lp_int_cell_if(row->fate == LP_FREED, row->freed_time))
LP_GETTER(freed_track, lp_allocation, lp_int_cell_if(row->fate == LP_FREED, row->freed_track))
LP_GETTER(freed_site, lp_allocation, lp_int_cell_if(row->fate == LP_FREED, row->freed_site))
LP_GETTER(outcome_of, lp_allocation, lp_string_cell(outcomes[row->fate]))
LP_GETTER(step_of, lapse_event, lp_string_cell(steps[row->type - LAPSE_EVENT_FREE]))

const lp_table lp_memory_tables[] = {
    {"allocations", "an allocation, with its free", LP_COLUMNS(
        {"pool", LP_AS_NAME, ALLOCATION(pool), "the pool's name, or default", LP_CHOOSES_NAME},
        {"address", LP_AS_ADDRESS, ALLOCATION(address), "where it is"},
        {"size", LP_AS_BYTES, ALLOCATION(own_size), "how large it is"},
        /* Allocations are found by their start. */
        {"freed_ns", LP_AS_TIME, LP_GOT_BY(freed_time), "when it was freed", LP_BOUNDS_TO},
        {"time_ns", LP_AS_TIME, ALLOCATION(time), "when it was allocated", LP_BOUNDS},
        {"outcome", LP_AS_TEXT, LP_GOT_BY(outcome_of),
         "freed, live, or unknown if a suspend or a gap may hide the free"},
        {"freed_thread", LP_AS_THREAD, LP_GOT_BY(freed_track), "the thread that freed it"},
        {"freed_zone", LP_AS_NAME, LP_GOT_BY(freed_site), "the site of the zone that freed it"},
        {"pool_id", LP_AS_INTEGER, ALLOCATION(pool), "joins memory_pools.id"},
        LP_WHERE_COLUMNS(lp_allocation), LP_STACK_COLUMNS(ALLOCATION(stack)),
        {"freed_stack_id", LP_AS_INTEGER, ALLOCATION(freed_stack), "joins stacks.id", LP_OR_NULL},
        LP_ZONE_ID_COLUMN(lp_allocation),
        {"short_lived", LP_AS_BOOL, ALLOCATION(is_short_lived),
         "whether its free was the next thing that its thread did in the pool"},
        {"bytes", LP_AS_BYTES, ALLOCATION(size),
         "what it stands for, which is more than itself under --heap-sample"},
        {"calls", LP_AS_COUNT, ALLOCATION(count), "likewise; 0 for a further piece of a mapping"}),
     LP_ABOUT_MISUSE_OF(MEMORY), 0, open_allocations, next_allocation, close_allocations,
     .first = LAPSE_EVENT_ALLOCATE, .last = LAPSE_EVENT_ALLOCATE, .replays = true},
    {"memory_events", "an allocate, free or free_all", LP_COLUMNS(
        {"pool", LP_AS_NAME, LP_EVENT(subject), "the pool's name, or default", LP_CHOOSES_NAME},
        LP_EVENT_TIME("time_ns"),
        {"kind", LP_AS_TEXT, LP_GOT_BY(step_of), "allocate, free or free_all"},
        {"address", LP_AS_ADDRESS, LP_EVENT(number), "of the allocation"},
        {"size", LP_AS_BYTES, LP_EVENT(size), "of an allocate, or of the range that is unmapped"},
        LP_WHERE_COLUMNS(lapse_event), LP_STACK_COLUMNS(LP_EVENT(stack)),
        LP_ZONE_ID_COLUMN(lapse_event)),
     LP_EVENT_ROWS(FREE, ALLOCATE)},
    {"memory_pools", "a pool",
     LP_COLUMNS(LP_DEFINITION_ID, LP_DEFINITION_NAME, LP_DEFINITION_PROCESS),
     LP_DEFINITION_ROWS(MEMORY_POOL, MEMORY_POOL)},
    {0}};
/* clang-format on */
