/* What the files that make cells share. */
#ifndef LAPSE_QUERY_SQL_CELL_VALUES_H
#define LAPSE_QUERY_SQL_CELL_VALUES_H

#include "query/sql/cells.h"
#include "text/text.h"

static const lp_query_value null = {.type = LP_QUERY_NULL};

static inline lp_query_value integer(int64_t number) {
    return (lp_query_value){.type = LP_QUERY_INTEGER, .integer = number};
}

static inline lp_query_value integer_if(bool known, int64_t number) {
    return known ? integer(number) : null;
}

static inline lp_query_value text(lapse_text bytes) {
    return (lp_query_value){.type = LP_QUERY_TEXT, .text = bytes};
}

static inline lp_query_value string_if_any(const char *chars) {
    return chars && *chars ? text(lp_text_of(chars)) : null;
}

/* The fields about stacks, samples and switches. A failure is left in `scratch`. */
lp_query_value lp_sql_sampling_cell(const lapse_trace *trace, const lp_sql_row *row,
                                    lp_sql_field field, lp_buffer *scratch);

#endif
