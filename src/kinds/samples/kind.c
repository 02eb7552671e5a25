/* Samples: the stack of a running thread, taken at intervals. */
#include "query/kind.h"

extern const struct lp_command lp_samples_command;

const lp_kind lp_samples_kind = {
    .family = LAPSE_FAMILY_SAMPLES,
    .command = &lp_samples_command,
};
