/* What each column shows of a row. */
#ifndef LAPSE_ANALYSIS_SQL_CELLS_H
#define LAPSE_ANALYSIS_SQL_CELLS_H

#include "analysis/sql/query.h"
#include "analysis/sql/rows.h"
#include "text/text.h"

/* Text may lie in `scratch`, until that is next used. */
lp_query_value lp_sql_cell(const lapse_trace *trace, const lp_sql_row *row,
                           const lp_sql_column *column, lp_buffer *scratch);

#endif
