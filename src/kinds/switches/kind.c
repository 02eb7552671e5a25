/* Context switches: when each thread ran, and on which core. */
#include "query/kind.h"
#include "query/table.h"

lp_export_mapping lp_switches_export;
extern const struct lp_event_indexer lp_switches_rows;
extern const lp_table lp_switches_tables[];

const lp_kind lp_switches_kind = {
    .family = LAPSE_FAMILY_SWITCHES,
    .recorded = {LAPSE_EVENT_SWITCH_OUT},
    .counts = {{"context_switches", "Context switches", LAPSE_EVENT_SWITCH_OUT, "switches",
                "Switches from"}},
    .warnings = " switches_lost switches_missing ",
    .rows = &lp_switches_rows,
    .export_items = lp_switches_export,
    .tables = lp_switches_tables,
};
