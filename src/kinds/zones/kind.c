/* Zones: nested spans of a thread's time, each from a site in the source. */
#include "query/kind.h"

extern const struct lp_command lp_stats_command;

const lp_kind lp_zones_kind = {
    .command = &lp_stats_command,
};
