/* The rows of a table, one at a time and in one shape, whatever they are made from. */
#ifndef LAPSE_QUERY_SQL_ROWS_H
#define LAPSE_QUERY_SQL_ROWS_H

#include "kinds/locks/locks.h"
#include "kinds/memory/memory.h"
#include "kinds/samples/samples.h"
#include "kinds/switches/run_times.h"
#include "query/sql/tables.h"
#include "store/calls.h"
#include "store/sched_intervals.h"
#include "store/store.h"

typedef struct lp_sql_row {
    int64_t start, end;
    uint64_t number, size;
    lapse_text run_time_name, text;
    const char *word;
    lapse_id subject, track, zone_site, other_track, other_site;
    uint32_t color, flags, depth;
    lapse_stack_id stack;
    lapse_core_id core;
    lp_call call;
    lp_run_meter *meter; /* as given to lp_sql_rows_open */
    union {
        const lapse_zone *zone;
        const lapse_event *event;
        const lp_hold *hold;
        const lp_allocation *allocation;
        lp_sample_cursor *samples;
        const lp_sched_interval *interval;
    } from;
} lp_sql_row;

typedef struct lp_sql_rows lp_sql_rows;

/* At least the rows in the filter's range and on its tracks; those of events in order of time.
 * For definitions and stacks the range is one of ids. What the filter points to must last, as must
 * `sites`, which is for zones and may be null. Null if memory runs out. */
lp_sql_rows *lp_sql_rows_open(lapse_trace *trace, const lp_sql_table *table,
                              const lp_filter *filter, const lp_site_choice *sites,
                              lp_run_meter *meter);
/* Null at the end. The row is valid until the next call. */
const lp_sql_row *lp_sql_rows_next(lp_sql_rows *rows);
/* False if the rows ended early. Null is allowed. */
bool lp_sql_rows_close(lp_sql_rows *rows);

#endif
