/* Locks: who waited for one, and who held it. */
#include "query/kind.h"
#include "kinds/locks/locks.h"
#include "query/table.h"

extern const struct lp_event_indexer lp_locks_rows;
extern const struct lp_command lp_locks_command;
extern const struct lp_dependency_source lp_locks_dependencies;
lp_event_mapping lp_locks_export;

static bool warn_of_lock_misuse(lapse_trace *trace, lp_warnings *warnings) {
    lp_hold_cursor *holds = lp_holds_open(trace, &LP_FILTER_ALL, warnings);
    while (holds && lp_holds_next(holds))
        continue;
    return lp_holds_close(holds);
}

extern const lp_table lp_locks_tables[];

const lp_kind lp_locks_kind = {
    .family = LAPSE_FAMILY_LOCKS,
    .recorded = {LAPSE_EVENT_LOCK_WAIT, LAPSE_EVENT_LOCK_OBTAIN, LAPSE_EVENT_LOCK_RELEASE,
                 LAPSE_EVENT_LOCK_GIVE_UP},
    .counts = {{"lock_holds", "Lock holds", .type = LAPSE_EVENT_LOCK_OBTAIN}},
    .warn = warn_of_lock_misuse,
    .rows = &lp_locks_rows,
    .command = &lp_locks_command,
    .dependencies = &lp_locks_dependencies,
    .export_event = lp_locks_export,
    .tables = lp_locks_tables,
};
