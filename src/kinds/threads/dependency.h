/* How a kind of event tells the critical path who waited for whom.
 *
 * A kind names an lp_dependency_source in its lp_kind. For each window of time the path opens the
 * source, and asks it once about each track that it comes to. The tracks need not be threads. */
#ifndef LAPSE_KINDS_THREADS_DEPENDENCY_H
#define LAPSE_KINDS_THREADS_DEPENDENCY_H

#include "kinds/switches/schedules.h"

/* A track could not go on until another had done something. */
typedef struct lp_dependency {
    int64_t begin, end; /* of the wait */
    int64_t released;   /* when `by` had done it */
    /* The earlier work of `by` has no bearing, as before it took a lock. It is no later than
     * `begin`, and may be INT64_MIN. */
    int64_t since;
    lapse_id by;          /* 0 if it is known that no track ended it */
    lapse_id lock;        /* its definition, if the wait was for one */
    lapse_stack_id stack; /* of the waiter, if it is known */
    bool wakes;           /* from `released` on the waiter lacked only a core */
    bool is_inferred;     /* only timing suggests it */
} lp_dependency;

typedef struct lp_dependencies {
    lp_dependency *all;
    size_t count, capacity;
} lp_dependencies;

/* In any order. Of two that overlap, the one that ends later counts, and then the one that was
 * released later. False if memory runs out. */
bool lp_depend(lp_dependencies *list, lp_dependency dependency);

typedef struct lp_dependency_window {
    lapse_trace *trace;
    lp_schedules *schedules; /* whose window holds this one */
    int64_t from, to;
} lp_dependency_window;

typedef struct lp_dependency_source {
    size_t state_size; /* the state starts as zeroes in each window */
    /* Adds the track's waits that overlap the window. False if memory ran out. */
    bool (*add)(void *state, const lp_dependency_window *window, lapse_id track,
                lp_dependencies *list);
    void (*release)(void *state);
} lp_dependency_source;

#endif
