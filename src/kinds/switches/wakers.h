/* Who ended a wait, as far as timing alone suggests.
 *
 * A thread that lets another go has just finished something: it exits, goes to sleep or ends a long
 * zone at about the moment at which the waiter runs again. The nearest such moment counts, unless
 * the thread has so many of them that one was likely to be that near by chance. A thread that is
 * merely running then is no evidence, since a timer or a device wakes a waiter just the same.
 *
 * On a busy machine, threads that were woken apart get a core one straight after the other. So one
 * that slept through most of the wait needs more in its favour: it seldom runs, or the two often go
 * together, or it waited for a thread that worked. */
#ifndef LAPSE_KINDS_SWITCHES_WAKERS_H
#define LAPSE_KINDS_SWITCHES_WAKERS_H

#include "kinds/switches/schedules.h"

typedef struct lp_waker {
    lapse_id thread; /* 0 if there is none */
    int64_t time;    /* within the wait */
} lp_waker;

/* For a thread that was off the processor from `begin` to `end`. It moves the window if that lacks
 * `end`. False if memory ran out or the work was cancelled. */
bool lp_infer_waker(lp_schedules *schedules, lapse_id thread, int64_t begin, int64_t end,
                    lp_waker *waker);

#endif
