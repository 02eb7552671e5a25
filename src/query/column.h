/* The one model of a table: a row is any struct, and a list of columns says what to show of it.
 *
 * A column takes a value from the row, as a field or through a getter, and its type says what the
 * value is. The writers need no more: cli/table.h for the terminal, CSV, JSON and Markdown,
 * server/routes/rows.h for HTTP, and sql/virtual_table.h for SQL. Names are public and stay. */
#ifndef LAPSE_QUERY_COLUMN_H
#define LAPSE_QUERY_COLUMN_H

#include "query/cell.h"

#include <lapse/reader.h>
#include <stddef.h>

typedef enum lp_column_type {
    LP_NO_COLUMN, /* ends a list */
    LP_AS_ANY,    /* it varies by row */
    LP_AS_INTEGER,
    LP_AS_COUNT,
    LP_AS_BOOL,
    LP_AS_DURATION,
    LP_AS_TIME,
    LP_AS_BYTES,
    LP_AS_ADDRESS,
    LP_AS_TEXT,
    /* For the rest the row has an id, and the cell is looked up. Text stands for itself. */
    LP_AS_NAME,           /* of any definition; null for 0 */
    LP_AS_NAME_AND_PLACE, /* "name (file:line)" */
    LP_AS_DETAIL,         /* a site's function */
    LP_AS_FILE,
    LP_AS_THREAD, /* the name of a track's thread or fiber, or else its number */
    LP_AS_STACK,  /* a line for each call */
    LP_AS_LINE,   /* this and those below give integers */
    LP_AS_THREAD_ID,
    LP_AS_PROCESS_ID,
    LP_AS_CORE
} lp_column_type;

enum lp_column_flag {
    LP_OR_NULL = 1 << 0, /* in place of 0 or empty text */
    /* What a condition in SQL may settle early; see table.h. */
    LP_BOUNDS_FROM = 1 << 1,
    LP_BOUNDS_TO = 1 << 2,
    LP_BOUNDS = LP_BOUNDS_FROM | LP_BOUNDS_TO,
    LP_CHOOSES_TRACK = 1 << 3,
    LP_CHOOSES_NAME = 1 << 4,
    LP_IN_ORDER = 1 << 5, /* the rows come sorted by it */
    LP_COSTLY = 1 << 6    /* and it follows from the other columns */
};

typedef struct lp_cell_context {
    lapse_trace *trace;
    void *data;        /* of whoever lists the rows */
    lp_buffer scratch; /* empty for each cell, whose text may lie in it; a failure is left here */
} lp_cell_context;

typedef lp_cell lp_getter(const void *row, lp_cell_context *context);

/* What a field is in C. An unsigned or 64-bit integer has its size here. */
enum lp_field_form {
    LP_FIELD_INT32 = 9,
    LP_FIELD_DOUBLE,
    LP_FIELD_STRING,
    LP_FIELD_TEXT
};

typedef struct lp_column {
    const char *name;
    lp_column_type type;
    struct {
        lp_getter *get;
        size_t offset, form;
    } from;
    const char *meaning; /* for the reference */
    unsigned flags;
    unsigned topics; /* the lp_topic that it adds to an answer */
} lp_column;

/* clang-format off */
#define LP_COLUMNS(...) (const lp_column[]){__VA_ARGS__, {0}}
#define LP_FIELD(type, member) .from = {NULL, offsetof(type, member), \
    _Generic(((type *)0)->member, int32_t: LP_FIELD_INT32, double: LP_FIELD_DOUBLE, \
             const char *: LP_FIELD_STRING, lapse_text: LP_FIELD_TEXT, \
             default: sizeof(((type *)0)->member))}
#define LP_GOT_BY(getter) .from = {getter, 0, 0}
/* Defines a getter as an expression in `row` and `context`. */
#define LP_GETTER(name, type, expression) \
    static lp_cell name(const void *any, lp_cell_context *context) { \
        const type *row = any; \
        (void)context; \
        return expression; \
    }
/* clang-format on */

/* Null if there is none. */
const lp_column *lp_column_named(const lp_column *columns, const char *name);

/* What the row has for the column. */
lp_cell lp_column_value(const lp_column *column, const void *row, lp_cell_context *context);
/* The cell that such a value stands for. */
lp_cell lp_column_show(const lp_column *column, lp_cell value, lp_cell_context *context);
/* The two in one. */
lp_cell lp_column_cell(const lp_column *column, const void *row, lp_cell_context *context);

/* That of its cells that are not null, or null if it varies. */
lp_cell_type lp_column_cell_type(const lp_column *column);
/* "TEXT", "INTEGER", or empty if it varies. */
const char *lp_column_type_name(const lp_column *column);

#endif
