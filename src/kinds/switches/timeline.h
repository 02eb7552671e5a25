/* Who ran when: a row for each thread, of its running and waiting, and one for each core. */
#ifndef LAPSE_KINDS_SWITCHES_TIMELINE_H
#define LAPSE_KINDS_SWITCHES_TIMELINE_H

#include "kinds/switches/intervals.h"
#include "query/timeline/tile.h"

/* A thread's row is its id. A core's is above these, and stands for the machine too. */
#define LP_FIRST_CORE_ROW 0x80000000u
#define LP_LAST_CORE_ROW UINT32_MAX

typedef struct lp_core_name {
    uint32_t number;  /* the system's */
    const char *host; /* may be empty */
    uint32_t machine;
} lp_core_name;

/* `name` starts as zeroes. Pass it again for the next row, which saves finding its host anew. */
void lp_name_core(const lp_event_index *event_index, uint32_t row, lp_core_name *name);

/* One interval, or several that are too short to draw. */
typedef struct lp_schedule_span {
    int64_t begin, end;
    uint64_t count;
    int64_t running_ns; /* on a core's row: of the trace's own threads */
    int64_t preempted_ns;
    uint64_t migrations;
    /* The rest is of the longest. */
    lp_thread_state state;
    lapse_core_id core; /* on a thread's row */
    lapse_id thread;    /* on a core's row; 0 while other programs kept one of the trace off it */
    lapse_text instead; /* what took the core when the thread left it */
} lp_schedule_span;

/* In order of time. False if the event index's file cannot be read. */
bool lp_schedule_tile(const lp_event_index *event_index, uint32_t row, const lp_window *window,
                      void (*visit)(void *context, const lp_schedule_span *span), void *context);

#endif
