/* Flows: pieces of work that pass from track to track. */
#include "query/kind.h"

const lp_kind lp_flows_kind = {
    .family = LAPSE_FAMILY_FLOWS,
};
