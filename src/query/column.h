/* The one model of a table: a row is any struct, and a list of columns says what to show of it.
 *
 * A column takes a value from the row, as a field or through a getter, and its type says what the
 * value is. The writers need no more: cli/table.h for the terminal, CSV, JSON and Markdown,
 * lp_reply_columns for HTTP, and sql/virtual_table.h for SQL. Names are public and stay. */
#ifndef LAPSE_QUERY_COLUMN_H
#define LAPSE_QUERY_COLUMN_H

#include "query/cell.h"
#include "text/json.h"
#include "text/units.h"

#include <lapse/reader.h>
#include <stddef.h>

typedef enum lp_column_type {
    LP_NO_COLUMN, /* ends a list */
    LP_AS_ANY,    /* it varies by row */
    LP_AS_REAL,
    LP_AS_SHARE, /* 0.5 is 50 % for people */
    LP_AS_BAR,   /* a share that is drawn */
    LP_AS_INTEGER,
    LP_AS_COUNT,
    LP_AS_BOOL,
    LP_AS_DURATION,
    LP_AS_TIME,
    LP_AS_BYTES,
    LP_AS_ADDRESS, /* text outside SQL, since JSON readers round large numbers */
    LP_AS_TEXT,
    /* For the rest the row has an id, and the cell is looked up. Text stands for itself. */
    LP_AS_NAME,           /* of any definition; null for 0 */
    LP_AS_SITE,           /* the same, with the place if another site has the name */
    LP_AS_NAME_AND_PLACE, /* "name (file:line)" */
    LP_AS_PLACE,          /* "file:line" */
    LP_AS_DETAIL,         /* a site's function, or a property's value */
    LP_AS_FILE,
    LP_AS_TRACK,  /* its name, or else "thread 4711" and the like */
    LP_AS_THREAD, /* for SQL: the name of a track's thread or fiber, or else its number */
    LP_AS_STACK,  /* a line for each call; people get these as rows, under the last column */
    LP_AS_LINE,   /* this and those below give integers */
    LP_AS_THREAD_ID,
    LP_AS_PROCESS_ID,
    LP_AS_OS_ID, /* of a track's thread, or of a process */
    LP_AS_PID,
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
    LP_IN_ORDER = 1 << 5,      /* the rows come sorted by it */
    LP_COSTLY = 1 << 6,        /* to work out */
    LP_WITHIN_LENGTH = 1 << 7, /* never null, and at most the time that the row lasts */
    /* For people. */
    LP_MAY_SHORTEN = 1 << 8,   /* so that rows fit the terminal */
    LP_IF_PROCESSES = 1 << 9,  /* shown only if the trace has several */
    LP_INDENTS_NEXT = 1 << 10, /* it is the depth in a tree, and the first column */
    LP_FAINT = 1 << 11,        /* this and the next hold for the rest of the row */
    LP_PLAIN = 1 << 12
};

typedef struct lp_cell_context {
    lapse_trace *trace;
    void *data;        /* of whoever lists the rows */
    lp_buffer scratch; /* empty for each cell, whose text may lie in it; a failure is left here */
    lp_cell field;     /* for the getter of LP_FIELD_VIA */
    bool for_people;
} lp_cell_context;

typedef lp_cell lp_getter(const void *row, lp_cell_context *context);

/* What a field is in C. An unsigned or 64-bit integer has its size here. */
enum lp_field_form {
    LP_FIELD_INT32 = 9,
    LP_FIELD_DOUBLE,
    LP_FIELD_STRING,
    LP_FIELD_TEXT,
    LP_FIELD_CELL
};

typedef struct lp_column {
    const char *name; /* for programs; null to leave the column out for them */
    lp_column_type type;
    struct {
        lp_getter *get;
        size_t offset, form;
    } from;
    const char *meaning; /* for the reference; every column with a name has one */
    unsigned flags;
    unsigned topics;   /* those of warnings.h that it adds to an answer */
    const char *title; /* for people; null likewise */
    /* If set, the column, or only its title, is there only under one of these conditions. They are
     * bits that each table chooses for itself. */
    unsigned when, title_when;
} lp_column;

/* clang-format off */
#define LP_COLUMNS(...) (const lp_column[]){__VA_ARGS__, {0}}
#define LP_FIELD(type, member) LP_FIELD_VIA(NULL, type, member)
#define LP_FIELD_VIA(getter, type, member) .from = {getter, offsetof(type, member), \
    _Generic(((type *)0)->member, int32_t: LP_FIELD_INT32, double: LP_FIELD_DOUBLE, \
             const char *: LP_FIELD_STRING, lapse_text: LP_FIELD_TEXT, \
             default: sizeof(((type *)0)->member))}
#define LP_GOT_BY(getter) .from = {getter, 0, 0}
/* As a meaning: that of the column before covers this one too. */
#define LP_LIKEWISE ""
/* For a row that is an array of cells. */
#define LP_CELL_AT(index) .from = {NULL, (size_t)(index) * sizeof(lp_cell), LP_FIELD_CELL}
/* Defines a getter as an expression in `row` and `context`. */
#define LP_GETTER(name, type, expression) \
    static lp_cell name(const void *any, lp_cell_context *context) { \
        const type *row = any; \
        (void)row, (void)context; \
        return expression; \
    }
/* clang-format on */

/* Null if there is none. */
const lp_column *lp_column_named(const lp_column *columns, const char *name);

/* For getters: text, or a number, that is made in the context's scratch. */
lp_cell lp_scratch_cell(lp_cell_context *context, lp_cell_type type);
lp_cell lp_format_cell(lp_cell_context *context, lp_cell_type type, const char *format, ...)
    LAPSE_PRINTF(3, 4);

/* The cell that a row's value stands for. */
lp_cell lp_column_show(const lp_column *column, lp_cell value, lp_cell_context *context);
/* The slow paths of the next two, which are inline since SQL calls them millions of times. */
lp_cell lp_read_field(const void *field, size_t form);
lp_cell lp_column_look_up(const lp_column *column, const void *row, lp_cell_context *context);

/* What the row has for the column. */
static inline lp_cell lp_column_value(const lp_column *column, const void *row,
                                      lp_cell_context *context) {
    context->scratch.size = 0;
    const void *field = (const char *)row + column->from.offset;
    if (column->from.get) {
        if (column->from.form)
            context->field = lp_read_field(field, column->from.form);
        return column->from.get(row, context);
    }
    if (column->from.form == sizeof(int64_t))
        return lp_int_cell(*(const int64_t *)field);
    if (column->from.form == sizeof(lapse_id))
        return lp_int_cell(*(const lapse_id *)field);
    return lp_read_field(field, column->from.form);
}

/* That value as it is shown. */
static inline lp_cell lp_column_cell(const lp_column *column, const void *row,
                                     lp_cell_context *context) {
    if (column->type < LP_AS_NAME && !(column->flags & LP_OR_NULL))
        return lp_column_value(column, row, context);
    return lp_column_look_up(column, row, context);
}

lp_label lp_integer_label(lp_column_type type, int64_t value, bool for_people);
/* Not for a numeral. */
void lp_json_cell(lp_json *json, const char *key, lp_column_type type, lp_cell cell);

/* That of its cells that are not null, or null if it varies. */
lp_cell_type lp_column_cell_type(const lp_column *column);
/* That type in SQL, or empty. */
const char *lp_column_type_name(const lp_column *column);

#endif
