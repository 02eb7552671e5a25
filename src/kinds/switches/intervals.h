/* Context switches as intervals of time in which a thread ran or waited.
 *
 * An interval lies between two switches of its thread. Where switches were not recorded or were
 * lost it is cut short, and the switch after that tells what the thread did from when recording
 * went on. Time in no interval is unknown. */
#ifndef LAPSE_KINDS_SWITCHES_INTERVALS_H
#define LAPSE_KINDS_SWITCHES_INTERVALS_H

#include <lapse/reader.h>
#include <stdbool.h>

typedef struct lp_covered_span {
    int64_t begin, end;
} lp_covered_span;

/* When the switches of one process were recorded. A zeroed struct is empty. */
typedef struct lp_switch_cover {
    lp_covered_span *spans; /* from malloc; in order, and apart */
    size_t count, capacity;
    bool is_assumed; /* the trace does not say, so it holds only for threads that have switches */
} lp_switch_cover;

/* Replaces what `cover` holds. False if memory runs out. */
bool lp_switch_cover_load(lapse_trace *trace, lapse_id process, lp_switch_cover *cover);
/* Null if the time is not covered. */
const lp_covered_span *lp_covered_span_at(const lp_switch_cover *cover, int64_t time);

typedef enum lp_thread_state {
    LP_RUNNING,
    LP_PREEMPTED,
    LP_BLOCKED,
    LP_WAITING, /* for a reason that is not known */
    /* Switches do not tell these; see kinds/threads/states.h. */
    LP_IN_KERNEL,
    LP_STALLED, /* by the profiler */
    LP_SUSPENDED,
    LP_STATE_UNKNOWN,
    LP_THREAD_STATES
} lp_thread_state;

#define LP_SCHEDULER_STATES (LP_WAITING + 1)

/* As in JSON and SQL: "running". */
const char *lp_thread_state_name(lp_thread_state state);

#define LP_MAX_TASK_NAME 31

typedef struct lp_sched_interval {
    int64_t begin, end;
    lp_thread_state state;
    lapse_core_id core;      /* that it ran on, or left */
    lapse_core_id next_core; /* that it came back on after a wait */
    bool has_migrated;       /* it runs on another core than the last time */
    bool is_cut;             /* it does not end in a switch */
    /* What ran instead of a thread that waits. The OS thread id is 0 if the core went idle. */
    bool has_next;
    int64_t next_thread, next_process;
    char next_name[LP_MAX_TASK_NAME + 1];
} lp_sched_interval;

/* Where one thread stands between two switches. It starts as zeroes, and may be copied. */
typedef struct lp_switch_follower {
    bool has_begun;
    lp_sched_interval open; /* it begins at INT64_MIN if there is none */
    int64_t resumed;        /* when the thread was last resumed on its own */
} lp_switch_follower;

/* The start for a thread that is known to be older than its first switch. */
#define LP_FOLLOWER_OF_OLD_THREAD ((lp_switch_follower){.has_begun = true, .open.begin = INT64_MIN})

#define LP_MAX_INTERVALS_PER_SWITCH 2

/* Takes the thread's next event of the family, and returns how many intervals that ends. */
unsigned lp_follow_switch(lp_switch_follower *follower, const lp_switch_cover *cover,
                          const lapse_event *event,
                          lp_sched_interval ended[LP_MAX_INTERVALS_PER_SWITCH]);
/* The interval that is still open, up to `until` or to the end of the cover, the thread or the
 * trace. False if there is none. */
bool lp_open_interval(const lp_switch_follower *follower, const lp_switch_cover *cover,
                      lapse_trace *trace, lapse_id thread, int64_t until,
                      lp_sched_interval *interval);

bool lp_has_switches(const lapse_trace *trace, lapse_id track);
/* Whether they were recorded at all, though no thread may have switched. */
bool lp_trace_has_switches(const lapse_trace *trace);

/* All the intervals of one thread, in order. */
typedef struct lp_sched_cursor lp_sched_cursor;

/* Null if memory runs out. */
lp_sched_cursor *lp_sched_cursor_open(lapse_trace *trace, lapse_id thread);
/* Null at the end. The interval is valid until the next call. */
const lp_sched_interval *lp_sched_cursor_next(lp_sched_cursor *cursor);
void lp_sched_cursor_close(lp_sched_cursor *cursor);

#endif
