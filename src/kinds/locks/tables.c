#include "kinds/locks/locks.h"
#include "query/table.h"
#include "text/words.h"

static void open_holds(lp_rows *rows) {
    rows->cursor = lp_holds_open(rows->context.trace, &rows->filter, NULL);
    rows->failed = !rows->cursor;
}

static const void *next_hold(lp_rows *rows) {
    const lp_hold *hold;
    do
        hold = lp_holds_next(rows->cursor);
    while (hold && !hold->obtained);
    return hold;
}

static void close_holds(lp_rows *rows) {
    rows->failed |= !lp_holds_close(rows->cursor);
}

/* clang-format off */
static const char *const steps[] = {"release", "wait", "obtain", "give_up", "mark"};
static const char *const outcomes[] = {[LP_HOLD_RELEASED] = "released",
    [LP_HOLD_UNFINISHED] = "unfinished", [LP_HOLD_CUT] = "unknown"};

#define HOLD(member) LP_FIELD(lp_hold, member)
LP_GETTER(wait_of, lp_hold, lp_int_cell(row->obtain - row->wait_begin))
LP_GETTER(hold_of, lp_hold, lp_int_cell(row->release - row->obtain))
LP_GETTER(outcome_of, lp_hold, lp_string_cell(LP_WORD_AT(outcomes, row->end)))
LP_GETTER(step_of, lapse_event, lp_string_cell(steps[row->type - LAPSE_EVENT_LOCK_RELEASE]))
LP_GETTER(is_shared, lapse_event, lp_int_cell((row->flags & LAPSE_LOCK_SHARED) != 0))

const lp_table lp_locks_tables[] = {
    {"lock_holds", "a hold, with the wait before it", LP_COLUMNS(
        {"name", LP_AS_NAME, HOLD(lock.kind), "the lock's name", LP_CHOOSES_NAME},
        LP_THREAD_COLUMN(lp_hold),
        {"wait_ns", LP_AS_DURATION, LP_GOT_BY(wait_of), "from start_ns to obtained_ns"},
        {"hold_ns", LP_AS_DURATION, LP_GOT_BY(hold_of), "from obtained_ns to end_ns"},
        {"start_ns", LP_AS_TIME, HOLD(wait_begin), "when the lock was asked for", LP_BOUNDS},
        {"obtained_ns", LP_AS_TIME, HOLD(obtain), "when it was obtained", LP_BOUNDS},
        {"end_ns", LP_AS_TIME, HOLD(release), "when the hold ended", LP_BOUNDS},
        {"address", LP_AS_ADDRESS, HOLD(lock.address), "which lock of that name"},
        {"shared", LP_AS_BOOL, HOLD(shared), "whether others may hold it too"},
        {"depth", LP_AS_INTEGER, HOLD(depth), "the thread's holds of this lock around it"},
        {"outcome", LP_AS_TEXT, LP_GOT_BY(outcome_of),
         "released, unfinished, or unknown if a suspend or a gap may hide the end"},
        LP_ZONE_COLUMN(lp_hold),
        {"held_at", LP_AS_NAME_AND_PLACE, HOLD(marked_site), "the line marked as holding it",
         LP_OR_NULL},
        {"behind_thread", LP_AS_THREAD, HOLD(behind), "the holder that it waited longest for"},
        {"behind_zone", LP_AS_NAME, HOLD(behind_site), "that holder's held_at, or else its zone"},
        {"lock_id", LP_AS_INTEGER, HOLD(lock.kind), "joins locks.id"},
        LP_TRACK_ID_COLUMNS(lp_hold), LP_ZONE_ID_COLUMN(lp_hold),
        {"stack_id", LP_AS_INTEGER, HOLD(stack), "under --locks, where it waited; joins stacks.id",
         LP_OR_NULL},
        {"release_stack_id", LP_AS_INTEGER, HOLD(release_stack), "likewise, where it let go",
         LP_OR_NULL}),
     LP_ABOUT_MISUSE_OF(LOCKS), 0, open_holds, next_hold, close_holds,
     .first = LAPSE_EVENT_LOCK_OBTAIN, .last = LAPSE_EVENT_LOCK_OBTAIN, .replays = true},
    {"lock_events", "a wait, obtain, release, give_up or mark", LP_COLUMNS(
        {"name", LP_AS_NAME, LP_EVENT(subject), "the lock's name, or a mark's", LP_CHOOSES_NAME},
        LP_EVENT_TIME("time_ns"),
        {"kind", LP_AS_TEXT, LP_GOT_BY(step_of), "wait, obtain, release, give_up or mark"},
        {"address", LP_AS_ADDRESS, LP_EVENT(number), "which lock of that name"},
        {"shared", LP_AS_BOOL, LP_GOT_BY(is_shared), "whether others may hold it too"},
        LP_WHERE_COLUMNS(lapse_event), LP_ZONE_ID_COLUMN(lapse_event)),
     LP_EVENT_ROWS(LOCK_RELEASE, LOCK_MARK)},
    {"locks", "a lock's name and declaration", LP_COLUMNS(
        LP_DEFINITION_ID, LP_DEFINITION_NAME,
        {"file", LP_AS_TEXT, LP_DEFINITION(file), "the file that declares it", LP_OR_NULL},
        {"line", LP_AS_INTEGER, LP_DEFINITION(line), "the line in that", LP_OR_NULL},
        LP_DEFINITION_PROCESS),
     LP_DEFINITION_ROWS(LOCK, LOCK)},
    {0}};
/* clang-format on */
