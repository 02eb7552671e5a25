/* Parameters: values in the pool that a reader sets, and the thread that tells the program.
 *
 * The drain may be another process, and a callback may take any time or call back into Lapse, so
 * callbacks get a thread of their own. It exists only once there is both a callback and a drain. */
#include "../os/races.h"
#include "client.h"

#include <errno.h>

typedef struct lp_parameter_watcher {
    lapse_parameter_callback *callback;
    void *context;
    uint32_t times_notified;
} lp_parameter_watcher;

static struct {
    uint32_t lock; /* for the watchers, and for adding to the pool's list */
    uint32_t has_callback, has_thread;
    lp_parameter_watcher watchers[LP_MAX_PARAMETERS];
} parameters;

/* Values that were set in quick succession give one call, but every press of a trigger counts. */
static void run_callbacks_of(const lp_record *parameter, lp_parameter_watcher *shared) {
    lp_os_interruptions saved;
    lp_lock(&parameters.lock, &saved);
    lp_parameter_watcher watcher = *shared;
    /* Pairs with the add in the drain's set_parameter_everywhere. */
    shared->times_notified = LP_LOAD(&parameter->state.parameter.times_set);
    uint32_t calls = shared->times_notified - watcher.times_notified;
    lp_unlock(&parameters.lock, &saved);
    if (calls && LP_PEEK(&parameter->state.parameter.type) != LAPSE_PARAMETER_TRIGGER)
        calls = 1;
    lp_tell_race_detector_of_acquire(&parameters);
    lp_hide_thread_from_race_detector(false);
    for (; calls && watcher.callback; calls--)
        watcher.callback(watcher.context, LP_LOAD(&parameter->state.parameter.value));
    lp_hide_thread_from_race_detector(true);
}

/* If the main thread left by pthread_exit, this one must not keep the process alive. */
static void watch_parameters(void *argument) {
    lp_pool *pool = (lp_pool *)argument;
    lp_thread_unmute();
    lapse_thread_name("Parameters");
    while (!LP_LOAD(&pool->drain_has_left) && !lp_os_only_threads_left(1u + lp_has_own_drain())) {
        uint32_t wake_ups = LP_LOAD(&pool->parameter_wake_ups);
        const lp_record *parameter;
        for (uint32_t i = 0; (parameter = lp_pool_parameter(pool, i)) != NULL; i++)
            run_callbacks_of(parameter, &parameters.watchers[i]);
        lp_os_wait(&pool->parameter_wake_ups, wake_ups, LP_SECOND / 4);
    }
}

void lp_start_parameter_thread(lp_pool *pool) {
    if (!LP_LOAD(&parameters.has_callback) || !(lp_has_own_drain() || lp_is_under_recorder()) ||
        LP_EXCHANGE(&parameters.has_thread, 1))
        return;
    int error = lp_os_start_thread(watch_parameters, pool, true);
    if (error && error != ENOSYS)
        lp_os_say("cannot start the thread for parameter callbacks: %s", strerror(error));
}

void lp_forget_parameter_thread(void) {
    parameters.has_thread = 0;
}

/* LP_MAX_PARAMETERS if there is no room. */
static uint32_t place_of_parameter(const lp_pool *pool, lapse_id id) {
    uint32_t place = 0;
    while (place < pool->parameter_count && pool->parameters[place] != id)
        place++;
    return place;
}

lapse_id lp_define_parameter(const char *name, lapse_parameter_type type, int64_t value,
                             lapse_parameter_callback *callback, void *context) {
    lp_pool *pool = lp_client_pool();
    lapse_id id = lp_define_name(LP_RECORD_PARAMETER, name);
    if (!id)
        return 0;
    lp_record *parameter = lp_pool_record(pool, id, LP_RECORD_PARAMETER);
    lp_os_interruptions saved;
    lp_tell_race_detector_of_release(&parameters);
    lp_lock(&parameters.lock, &saved);
    uint32_t place = place_of_parameter(pool, id);
    if (place < LP_MAX_PARAMETERS) {
        lp_parameter_watcher watcher = {callback, context,
                                        LP_LOAD(&parameter->state.parameter.times_set)};
        parameters.watchers[place] = watcher;
        LP_POKE(&parameter->state.parameter.type, (uint32_t)type);
        LP_POKE(&parameter->state.parameter.value,
                type == LAPSE_PARAMETER_BOOL ? (int64_t)(value != 0) : value);
        LP_POKE(&pool->parameters[place], id);
        if (place == pool->parameter_count)
            LP_ADD(&pool->parameter_count, 1); /* pairs with the load in lp_pool_parameter */
    }
    lp_unlock(&parameters.lock, &saved);
    if (place == LP_MAX_PARAMETERS)
        return 0;
    if (callback)
        LP_EXCHANGE(&parameters.has_callback, 1);
    lp_start_parameter_thread(pool);
    return id;
}

lapse_id lapse_parameter_define(const char *name, lapse_parameter_type type, int64_t value,
                                lapse_parameter_callback *callback, void *context) {
    lp_client_start_up();
    return (lp_first_copy() ? lp_first_copy()->define_parameter
                            : lp_define_parameter)(name, type, value, callback, context);
}

int64_t lapse_parameter_value(lapse_id parameter) {
    lp_pool *pool = lp_client_pool();
    const lp_record *record = pool ? lp_pool_record(pool, parameter, LP_RECORD_PARAMETER) : NULL;
    return record ? LP_LOAD(&record->state.parameter.value) : 0;
}
