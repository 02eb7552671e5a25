/* Ranks: how unevenly the processes of a job, or the threads of one, spend their time. */
#include "query/kind.h"

extern const struct lp_command lp_imbalance_command;
extern const struct lp_dependency_source lp_ranks_dependencies;

const lp_kind lp_ranks_kind = {
    .command = &lp_imbalance_command,
    .dependencies = &lp_ranks_dependencies,
};
