/* One value of a table. */
#ifndef LAPSE_QUERY_CELL_H
#define LAPSE_QUERY_CELL_H

#include "text/text.h"

typedef enum lp_cell_type {
    LP_CELL_NULL,
    LP_CELL_INTEGER,
    LP_CELL_REAL,
    LP_CELL_TEXT,   /* any bytes: not always UTF-8 */
    LP_CELL_NUMERAL /* not in SQL: a number that is spelled out in `text`, with a NUL after it */
} lp_cell_type;

typedef struct lp_cell {
    lp_cell_type type;
    union {
        int64_t integer;
        double real;
        lapse_text text;
    };
} lp_cell;

#define LP_NULL_CELL ((lp_cell){.type = LP_CELL_NULL})

static inline lp_cell lp_int_cell(int64_t number) {
    return (lp_cell){LP_CELL_INTEGER, .integer = number};
}

static inline lp_cell lp_int_cell_if(bool is_known, int64_t number) {
    return is_known ? lp_int_cell(number) : LP_NULL_CELL;
}

static inline lp_cell lp_real_cell(double number) {
    return (lp_cell){LP_CELL_REAL, .real = number};
}

static inline lp_cell lp_text_cell(lapse_text text) {
    return (lp_cell){LP_CELL_TEXT, .text = text};
}

/* Null for null. */
static inline lp_cell lp_string_cell(const char *string) {
    return string ? lp_text_cell(lp_text_of(string)) : LP_NULL_CELL;
}

#endif
