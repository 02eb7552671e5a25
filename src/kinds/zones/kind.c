/* Zones: nested spans of a thread's time, each from a site in the source. */
#include "query/kind.h"
#include "query/table.h"

extern const struct lp_command lp_stats_command;
lp_export_mapping lp_zones_export;

extern const lp_table lp_zones_tables[];

const lp_kind lp_zones_kind = {
    .command = &lp_stats_command,
    .export_items = lp_zones_export,
    .tables = lp_zones_tables,
};
