/* A table that can list its own rows, as SQL needs it, and the parts that such tables share. Each
 * kind has its tables in its folder; trace_tables.c has those of no kind.
 *
 * A condition on a column with LP_BOUNDS narrows the filter's range, and one with LP_CHOOSES_TRACK
 * sets its tracks; one with LP_WITHIN_LENGTH sets `shortest`. A table may give more rows than the
 * filter has, but never fewer. */
#ifndef LAPSE_QUERY_TABLE_H
#define LAPSE_QUERY_TABLE_H

#include "query/column.h"
#include "query/filter.h"
#include "query/warnings.h"
#include "store/store.h"

typedef struct lp_table lp_table;

/* A pass over a table. A join makes many passes with one context. */
typedef struct lp_rows {
    const lp_table *table;
    lp_cell_context context; /* its data are `data_size` bytes, zeroed before the first pass */
    lp_filter filter;
    const lp_site_choice *sites; /* those that a condition on a name leaves, or null */
    int64_t shortest;            /* of the rows that are wanted; it may grow during a pass */
    void *cursor;                /* this and the rest are zeroed for each pass */
    size_t position;
    bool failed;
} lp_rows;

struct lp_table {
    const char *name;    /* null ends a list */
    const char *meaning; /* of a row */
    const lp_column *columns;
    unsigned topics;
    size_t data_size;
    /* Only `next` is needed. It gives null at the end, and its row is valid until the next call. */
    void (*open)(lp_rows *rows);
    const void *(*next)(lp_rows *rows);
    void (*close)(lp_rows *rows);
    void (*release)(void *data);
    /* For planning: about how many rows. Without it, one for each event from `first` to `last`. */
    uint64_t (*count)(const lapse_trace *trace);
    unsigned first, last; /* types of event, or kinds of definition */
    bool replays;         /* a filter saves no reading */
    bool is_in_memory;    /* so a pass costs nothing to start */
};

/* Those of all kinds in turn, and then null. */
const lp_table *lp_table_at(size_t index);
/* In any case; null if there is none. */
const lp_table *lp_table_named(const char *name);

/* The next of the filter's tracks after `position`, or 0. */
lapse_id lp_rows_next_track(lp_rows *rows);

void lp_open_event_rows(lp_rows *rows);
const void *lp_next_event_row(lp_rows *rows);
void lp_close_event_rows(lp_rows *rows);
/* Here the filter's range is one of ids. */
void lp_open_id_rows(lp_rows *rows);
const void *lp_next_definition_row(lp_rows *rows);
uint64_t lp_count_definitions(const lapse_trace *trace);

/* For rows that start with an lp_call. */
lp_getter lp_call_function, lp_call_file, lp_call_line, lp_call_inlined, lp_call_module,
    lp_call_address;

/* clang-format off */
#define LP_EVENT_ROWS(from, to) .open = lp_open_event_rows, .next = lp_next_event_row, \
    .close = lp_close_event_rows, .first = LAPSE_EVENT_##from, .last = LAPSE_EVENT_##to
#define LP_EVENT(member) LP_FIELD(lapse_event, member)
#define LP_EVENT_TIME(name) \
    {name, LP_AS_TIME, LP_EVENT(time), "when it was recorded", LP_BOUNDS | LP_IN_ORDER}

#define LP_DEFINITION_ROWS(from, to) .open = lp_open_id_rows, .next = lp_next_definition_row, \
    .count = lp_count_definitions, .first = LAPSE_DEFINES_##from, .last = LAPSE_DEFINES_##to, \
    .is_in_memory = true
#define LP_DEFINITION(member) LP_FIELD(lapse_definition, member)
#define LP_DEFINITION_ID {"id", LP_AS_INTEGER, LP_DEFINITION(id), "its id in this trace", LP_BOUNDS}
#define LP_DEFINITION_NAME {"name", LP_AS_NAME, LP_DEFINITION(id), "its name"}
#define LP_DEFINITION_PROCESS \
    {"process_id", LP_AS_PROCESS_ID, LP_DEFINITION(id), "joins processes.id"}

/* Of a row that has the member `track`, `zone_site` or `stack`. */
#define LP_THREAD_COLUMN(row) {"thread", LP_AS_THREAD, LP_FIELD(row, track), \
    "the thread's or fiber's name, or else its id in the OS", LP_CHOOSES_TRACK}
#define LP_TRACK_ID_COLUMNS(row) \
    {"thread_id", LP_AS_THREAD_ID, LP_FIELD(row, track), "joins threads.id", LP_CHOOSES_TRACK}, \
    {"process_id", LP_AS_PROCESS_ID, LP_FIELD(row, track), "joins processes.id", LP_CHOOSES_TRACK}
#define LP_ZONE_COLUMN(row) {"zone", LP_AS_NAME, LP_FIELD(row, zone_site), \
    "the site of the zone around it", .topics = LP_ABOUT_ZONES}
#define LP_ZONE_ID_COLUMN(row) \
    {"zone_site_id", LP_AS_INTEGER, LP_FIELD(row, zone_site), "joins sites.id", LP_OR_NULL}
#define LP_WHERE_COLUMNS(row) LP_THREAD_COLUMN(row), LP_ZONE_COLUMN(row), LP_TRACK_ID_COLUMNS(row)
/* Takes where the stack's id comes from. */
#define LP_STACK_COLUMNS(...) \
    {"stack", LP_AS_STACK, __VA_ARGS__, "a line for each call, innermost first", LP_COSTLY, \
     LP_ABOUT_STACKS}, \
    {"stack_id", LP_AS_INTEGER, __VA_ARGS__, "joins stacks.id", LP_OR_NULL}
#define LP_CALL_COLUMNS \
    {"function", LP_AS_TEXT, LP_GOT_BY(lp_call_function), "the call's function"}, \
    {"file", LP_AS_TEXT, LP_GOT_BY(lp_call_file), "its source file", LP_OR_NULL}, \
    {"line", LP_AS_INTEGER, LP_GOT_BY(lp_call_line), "the line in that", LP_OR_NULL}, \
    {"inlined", LP_AS_BOOL, LP_GOT_BY(lp_call_inlined), "whether the code was inlined"}, \
    {"module", LP_AS_FILE, LP_GOT_BY(lp_call_module), "its executable or library", LP_OR_NULL}, \
    {"address", LP_AS_ADDRESS, LP_GOT_BY(lp_call_address), "in the module, as it was linked"}
/* clang-format on */

#endif
