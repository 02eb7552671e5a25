/* Threads: the state that each was in at every moment. */
#include "query/kind.h"
#include "query/table.h"

extern const struct lp_command lp_threads_command;
extern const lp_table lp_threads_tables[];

const lp_kind lp_threads_kind = {
    .command = &lp_threads_command,
    .tables = lp_threads_tables,
};
