/* Zones: nested spans of a thread's time, each from a site in the source. */
#include "query/kind.h"

extern const struct lp_command lp_stats_command;
lp_export_mapping lp_zones_export;

const lp_kind lp_zones_kind = {
    .command = &lp_stats_command,
    .export_items = lp_zones_export,
};
