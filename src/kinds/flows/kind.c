/* Flows: pieces of work that pass from track to track. */
#include "query/kind.h"
#include "query/table.h"

lp_event_mapping lp_flows_export;
extern const struct lp_event_indexer lp_flows_rows;
extern const struct lp_dependency_source lp_flows_dependencies;
extern const lp_table lp_flows_tables[];

const lp_kind lp_flows_kind = {
    .family = LAPSE_FAMILY_FLOWS,
    .recorded = {LAPSE_EVENT_FLOW_BEGIN, LAPSE_EVENT_FLOW_STEP, LAPSE_EVENT_FLOW_END},
    .counts = {{"flows", "Flows", .type = LAPSE_EVENT_FLOW_BEGIN}},
    .rows = &lp_flows_rows,
    .dependencies = &lp_flows_dependencies,
    .export_event = lp_flows_export,
    .tables = lp_flows_tables,
};
