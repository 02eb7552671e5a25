/* The columns of the answers about zones, for the command and the routes. */
#ifndef LAPSE_KINDS_ZONES_COLUMNS_H
#define LAPSE_KINDS_ZONES_COLUMNS_H

#include "query/column.h"

/* The conditions of the first are the groupings, and this. */
#define LP_TIMED (1u << 16)
extern const lp_column lp_stats_columns[], lp_tree_columns[], lp_bin_columns[];

#endif
