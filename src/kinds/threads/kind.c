/* Threads: the state that each was in at every moment. */
#include "query/kind.h"

extern const struct lp_command lp_threads_command;

const lp_kind lp_threads_kind = {
    .command = &lp_threads_command,
};
