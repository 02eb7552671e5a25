/* The critical path: the chain of work, across threads, that decided how long something took. */
#include "query/kind.h"

extern const struct lp_command lp_path_command;

const lp_kind lp_path_kind = {
    .command = &lp_path_command,
};
