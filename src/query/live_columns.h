/* The columns of the answers about a running program, for `lapse control` and the routes. */
#ifndef LAPSE_QUERY_LIVE_COLUMNS_H
#define LAPSE_QUERY_LIVE_COLUMNS_H

#include "query/column.h"

/* Of an lp_session_status, an lp_live_site and an lp_live_parameter. */
extern const lp_column lp_live_status_columns[], lp_live_site_columns[],
    lp_live_parameter_columns[];

#endif
