/* Locks: who waited for one, and who held it. */
#include "query/kind.h"

extern const struct lp_command lp_locks_command;
lp_export_mapping lp_locks_export;

const lp_kind lp_locks_kind = {
    .family = LAPSE_FAMILY_LOCKS,
    .command = &lp_locks_command,
    .export_items = lp_locks_export,
};
