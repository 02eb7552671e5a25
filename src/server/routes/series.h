/* The rows that are drawn as a line, of whichever kinds have them; see lp_api. */
#ifndef LAPSE_SERVER_ROUTES_SERIES_H
#define LAPSE_SERVER_ROUTES_SERIES_H

#include "server/request.h"

/* The kinds of definition that are series, as a set. */
unsigned lp_series_kinds(void);
/* A `Series`. The definition must be of one of those. */
void lp_reply_series(lp_request *request, const lapse_definition *series);

#endif
