/* Who runs the drain that is inside the program.
 *
 * Normally a thread of its own does, from start to end. Windows lets no new thread run while a DLL
 * is being loaded, and ends all threads but one before it runs the destructors of DLLs. At those
 * times a thread of the program that would wait for the drain stands in, and runs it. In a child
 * that can start no thread at all, the threads that record also do so now and then. */
#include "../capture/outputs/flight.h"
#include "../os/races.h"
#include "client.h"

#include <errno.h>

#define LP_CALLER_STEP_PERIOD_NS (10 * LP_MILLISECOND)

typedef enum lp_driver_state {
    LP_DRIVER_NONE,
    LP_DRIVER_CALLER,
    LP_DRIVER_WORKS,
    LP_DRIVER_NAPS /* the drain is whole, should its thread be ended now */
} lp_driver_state;

static struct {
    uint32_t state; /* each exchange pairs with the next driver's, and hands over the drain */
    uint32_t is_dismissed;
    int64_t caller_stepped_at;
    lp_drain *drain;
    lp_source *source;
} driver;

static const lp_allocator *allocator_of_thread(void) {
    return lp_thread_is_muted() ? &lp_heap : NULL;
}

lapse_detail_thread *lp_become_drain(void) {
    lapse_detail_thread *self = lapse_detail_self;
    lp_choose_allocators_by(allocator_of_thread);
    lp_thread_mute();
    lp_hide_thread_from_race_detector(true);
    return self;
}

void lp_become_program(lapse_detail_thread *self) {
    lp_hide_thread_from_race_detector(false);
    lapse_detail_self = self;
}

static bool take_over_drain(uint32_t from, lp_driver_state to) {
    return LP_REPLACE(&driver.state, &from, to);
}

/* If the main thread left by pthread_exit, this one must not keep the process alive. */
static void run_drain(void *argument) {
    lp_drain *drain = (lp_drain *)argument;
    if (LP_LOAD(&driver.is_dismissed))
        return;
    while (!take_over_drain(LP_DRIVER_NONE, LP_DRIVER_WORKS))
        lp_os_wait(&driver.state, LP_DRIVER_CALLER, LP_MILLISECOND);
    int64_t next_look = lp_os_monotonic_ns() + LP_SECOND / 4;
    while (lp_drain_source_count(drain) > 0 && !LP_LOAD(&driver.is_dismissed)) {
        LP_EXCHANGE(&driver.state, LP_DRIVER_NAPS);
        lp_drain_wait(drain);
        LP_EXCHANGE(&driver.state, LP_DRIVER_WORKS);
        lp_drain_step(drain);
        if (lp_os_monotonic_ns() < next_look)
            continue;
        if (lp_os_only_threads_left(1))
            lp_drain_finish(drain);
        next_look = lp_os_monotonic_ns() + LP_SECOND / 4;
    }
    if (lp_drain_source_count(drain) > 0)
        lp_flight_settle(driver.source);
    LP_EXCHANGE(&driver.state, LP_DRIVER_NONE);
    lp_os_wake(&driver.state);
}

int lp_start_driver(lp_drain *drain, lp_source *source) {
    driver.state = LP_DRIVER_NONE; /* a forked child has its parent's */
    driver.drain = drain;
    driver.source = source;
    return lp_os_start_thread(run_drain, drain, false);
}

void lp_dismiss_driver(lp_pool *pool) {
    lp_patience patience = {0, 0};
    LP_EXCHANGE(&driver.is_dismissed, 1);
    lp_pool_wake_drain(pool);
    uint32_t state;
    do
        state = LP_LOAD(&driver.state);
    while (state != LP_DRIVER_NONE && lp_wait_for_drain(&driver.state, state, &patience));
}

static bool step_as_caller(lp_pool *pool) {
    if (!take_over_drain(LP_DRIVER_NONE, LP_DRIVER_CALLER)) {
        if (!lp_os_has_ended_other_threads())
            return false;
        if (!take_over_drain(LP_DRIVER_NAPS, LP_DRIVER_CALLER)) {
            LP_EXCHANGE(&pool->drain_has_left, 1); /* it was cut off in the middle of a step */
            return false;
        }
    }
    lapse_detail_thread *self = lp_become_drain();
    lp_drain_step(driver.drain);
    lp_become_program(self);
    LP_POKE(&driver.caller_stepped_at, lp_os_monotonic_ns());
    LP_EXCHANGE(&driver.state, LP_DRIVER_NONE);
    return true;
}

bool lp_step_drain_here(lp_pool *pool) {
    if (!lp_has_own_drain() || LP_LOAD(&pool->drain_has_left) ||
        (lp_os_threads_can_start() && !LP_LOAD(&driver.is_dismissed)))
        return false;
    lp_os_interruptions saved;
    const int programs_errno = errno;
    lp_os_block_interruptions(&saved);
    bool has_stepped = step_as_caller(pool);
    lp_os_restore_interruptions(&saved);
    errno = programs_errno;
    return has_stepped;
}

void lp_step_drain_if_due(lp_pool *pool) {
    if (lp_os_monotonic_ns() - LP_PEEK(&driver.caller_stepped_at) >= LP_CALLER_STEP_PERIOD_NS)
        lp_step_drain_here(pool);
}
