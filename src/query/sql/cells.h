/* What each column shows of a row. */
#ifndef LAPSE_QUERY_SQL_CELLS_H
#define LAPSE_QUERY_SQL_CELLS_H

#include "query/sql/query.h"
#include "query/sql/rows.h"
#include "text/text.h"

/* Text may lie in `scratch`, until that is next used. */
lp_query_value lp_sql_cell(const lapse_trace *trace, const lp_sql_row *row,
                           const lp_sql_column *column, lp_buffer *scratch);

#endif
