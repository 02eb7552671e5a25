/* Context switches: when each thread ran, and on which core. */
#include "query/kind.h"

lp_export_mapping lp_switches_export;

const lp_kind lp_switches_kind = {
    .family = LAPSE_FAMILY_SWITCHES,
    .export_items = lp_switches_export,
};
