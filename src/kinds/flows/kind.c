/* Flows: pieces of work that pass from track to track. */
#include "query/kind.h"

lp_export_mapping lp_flows_export;

const lp_kind lp_flows_kind = {
    .family = LAPSE_FAMILY_FLOWS,
    .export_items = lp_flows_export,
};
