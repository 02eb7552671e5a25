/* Context switches: when each thread ran, and on which core. */
#include "query/kind.h"

const lp_kind lp_switches_kind = {
    .family = LAPSE_FAMILY_SWITCHES,
};
