/* The tables that SQL sees, as data: where each one's rows come from, and what its columns show.
 * These names are public and stay for ever. */
#ifndef LAPSE_QUERY_SQL_TABLES_H
#define LAPSE_QUERY_SQL_TABLES_H

#include <lapse/model.h>

typedef enum lp_sql_source {
    LP_SQL_ZONES,
    LP_SQL_EVENTS, /* with types from `first` to `last` */
    LP_SQL_SAMPLES,
    LP_SQL_SWITCHES,
    LP_SQL_HOLDS,
    LP_SQL_ALLOCATIONS,
    LP_SQL_DISCARDS,
    LP_SQL_DEFINITIONS, /* of kinds from `first` to `last` */
    LP_SQL_STACKS,
    LP_SQL_WARNINGS,
    LP_SQL_SCHEMA,
    LP_SQL_SOURCES
} lp_sql_source;

typedef enum lp_sql_field {
    /* Of any row that has a track, a subject or a zone around it. */
    LP_SQL_NAME, /* the run-time name, or else the subject's */
    LP_SQL_SUBJECT_NAME,
    LP_SQL_SUBJECT_ID,
    LP_SQL_DETAIL,
    LP_SQL_FILE,
    LP_SQL_LINE,
    LP_SQL_THREAD,
    LP_SQL_THREAD_ID,
    LP_SQL_PROCESS_ID,
    LP_SQL_ZONE,
    LP_SQL_ZONE_SITE_ID,
    LP_SQL_START,
    LP_SQL_END,
    LP_SQL_DURATION,
    LP_SQL_TEXT,
    LP_SQL_COLOR,
    LP_SQL_NUMBER,
    LP_SQL_SIZE,
    LP_SQL_DEPTH,
    LP_SQL_WORD, /* which of a few kinds the row is */
    LP_SQL_FLAG, /* whether it has the column's flag */
    LP_SQL_OTHER_THREAD,
    LP_SQL_OTHER_ZONE,
    /* Of one source each. */
    LP_SQL_SELF,
    LP_SQL_DISCARDED_CHILDREN,
    LP_SQL_ZONE_VALUE,
    LP_SQL_PLOT_VALUE,
    LP_SQL_GAP_ZONES,
    LP_SQL_GAP_EVENTS,
    LP_SQL_CRASH_SIGNAL,
    LP_SQL_CRASH_ADDRESS,
    LP_SQL_OBTAINED,
    LP_SQL_WAIT,
    LP_SQL_HOLD,
    LP_SQL_MARK,
    LP_SQL_FREED,
    LP_SQL_PARENT_ID,
    LP_SQL_ZONE_COUNT,

    /* From here on in sampling_cells.c. Of any row that has a stack, or a call of one. */
    LP_SQL_STACK_ID,
    LP_SQL_STACK,
    LP_SQL_CALL_FUNCTION,
    LP_SQL_CALL_FILE,
    LP_SQL_CALL_LINE,
    LP_SQL_CALL_INLINED,
    LP_SQL_CALL_MODULE,
    LP_SQL_CALL_ADDRESS,
    /* Of one source each. */
    LP_SQL_FREED_STACK_ID,
    LP_SQL_SAMPLE_ZONE,
    LP_SQL_CORE,
    LP_SQL_SWITCH_IN,
    LP_SQL_SWITCH_IN_CORE,
    LP_SQL_NEXT_TID,
    LP_SQL_NEXT_PID,
    LP_SQL_RUNNING,
    LP_SQL_WAITING,
    LP_SQL_PREEMPTED,
    LP_SQL_BLOCKED,
    LP_SQL_MIGRATIONS,
    LP_SQL_BEGIN_CORE,
    LP_SQL_END_CORE
} lp_sql_field;

typedef struct lp_sql_column {
    const char *name; /* null ends a list */
    const char *type; /* empty if it varies */
    lp_sql_field field;
    unsigned flag;
} lp_sql_column;

typedef struct lp_sql_table {
    const char *name; /* null ends the list */
    const lp_sql_column *columns;
    lp_sql_source source;
    unsigned first, last;
} lp_sql_table;

extern const lp_sql_table lp_sql_tables[];

#endif
