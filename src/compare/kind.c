/* Comparing two traces. It has no events of its own, and registers as a kind does. */
#include "query/kind.h"

extern const struct lp_command lp_diff_command;

const lp_kind lp_compare_kind = {
    .command = &lp_diff_command,
};
