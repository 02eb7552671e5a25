/* Where the drain runs, and how long the program waits for it.
 *
 * Under `lapse record` the recorder drains the pool, and the program starts no thread. Otherwise a
 * thread of the program does, from the moment that something asks for an output. */
#include "../base/bytes.h"
#include "../capture/sampling/sampler.h"
#include "client.h"

#include <errno.h>
#include <stdlib.h>

static struct {
    uint32_t host;
    uint32_t stuck_at; /* one more than the heartbeat at which the drain was given up on */
    lp_os_handle link;
    bool has_parents_link;
    lp_drain *drain;
} hosting;

bool lp_has_recorder(void) {
    return lp_os_environment(LP_RECORDER_VARIABLE) != NULL;
}

lp_host lp_drain_host(void) {
    return lp_first_copy() ? lp_first_copy()->drain_host() : (lp_host)LP_LOAD(&hosting.host);
}

static int greet_recorder(lp_pool *pool) {
    char *address;
    lp_greeting greeting = {strtoull(lp_os_environment(LP_RECORDER_VARIABLE), &address, 16),
                            LP_POOL_VERSION,
                            pool->clock == LP_CLOCK_COUNTER ? LP_COUNTER_KIND : 0u};
    lp_os_gather_facts(&pool->facts);
    return lp_os_greet_recorder(&hosting.link, address + (*address == ':'), &greeting,
                                sizeof greeting, lp_pool_mapping());
}

void lp_leave_parents_drain(void) {
    hosting.has_parents_link = hosting.host == LP_HOST_RECORDER;
    if (hosting.drain) {
        lp_drain_close_sockets_in_child(hosting.drain);
        lp_sampler_abandon_in_child(hosting.drain);
    }
    hosting.drain = NULL;
    hosting.host = LP_HOST_NONE;
    hosting.stuck_at = 0;
    lp_forget_heap();
}

bool lp_host_new_pool(lp_pool *pool, bool in_forked_child) {
    if (pool->settings.is_left_out)
        return false;
    if (lp_has_recorder()) {
        /* The recorder must not find itself alone between a daemon's parent and its child. */
        lp_os_handle parents_link = hosting.link;
        int error = greet_recorder(pool);
        if (hosting.has_parents_link)
            lp_os_close_link(&parents_link);
        if (!error)
            hosting.host = LP_HOST_RECORDER;
        else if (!in_forked_child)
            lp_os_say("not recording: cannot reach the recorder: %s", strerror(error));
        return !error;
    }
    bool keeps_data = lp_plan_output(in_forked_child) || pool->settings.flight_bytes;
    if (!keeps_data && !pool->settings.listen[0])
        return false;
    hosting.host = LP_HOST_WANTED;
    if (in_forked_child)
        LP_SET_BITS(&pool->gate, LP_GATE_NEEDS_DRAIN);
    return keeps_data || !pool->settings.on_demand;
}

static int start_own_drain(lp_pool *pool) {
    lp_os_gather_facts(&pool->facts);
    lp_create_output(pool);
    lapse_detail_thread *self = lp_become_drain();
    hosting.drain = lp_drain_create();
    lp_source *source =
        hosting.drain ? lp_drain_add_source(hosting.drain, pool, pool->chunk_count) : NULL;
    int error = source ? lp_record_to_output(source) : ENOMEM;
    lp_become_program(self);
    return error ? error : lp_start_driver(hosting.drain, source);
}

/* Returns at once if another caller is doing it, which may be this thread itself. */
static void start_drain_if(lp_pool *pool, uint32_t host) {
    if (LP_LOAD(&hosting.host) != host)
        return;
    lp_os_interruptions saved;
    lp_os_block_interruptions(&saved);
    if (LP_REPLACE(&hosting.host, &host, LP_HOST_STARTING)) {
        LP_CLEAR_BITS(&pool->gate, LP_GATE_NEEDS_DRAIN);
        lp_os_stay_loaded();
        int error = start_own_drain(pool);
        if (error == ENOSYS) {
            LP_SET_BITS(&pool->gate, LP_GATE_NEEDS_DRAIN);
        } else if (error) {
            lp_os_say("not recording: cannot start: %s", strerror(error));
            LP_SET_BITS(&pool->gate, LP_GATE_NO_OUTPUT);
            LP_EXCHANGE(&pool->drain_has_left, 1);
        }
        LP_EXCHANGE(&hosting.host, LP_HOST_PROGRAM);
        lp_start_parameter_thread(pool);
    }
    lp_os_restore_interruptions(&saved);
}

void lp_start_outputs(void) {
    start_drain_if(lp_client_pool(), LP_HOST_WANTED);
}

void lp_start_drain(lp_pool *pool) {
    start_drain_if(pool, LP_HOST_WANTED);
    start_drain_if(pool, LP_HOST_NONE);
}

static bool has_lost_recorder(void) {
    if (LP_LOAD(&hosting.host) != LP_HOST_RECORDER)
        return false;
    lp_os_interruptions saved;
    lp_os_block_interruptions(&saved);
    bool is_down = lp_os_link_state(&hosting.link) == LP_LINK_DOWN;
    lp_os_restore_interruptions(&saved);
    return is_down;
}

static void give_up_on_recorder(lp_pool *pool) {
    LP_SET_BITS(&pool->gate, LP_GATE_NO_OUTPUT);
    if (!LP_EXCHANGE(&pool->drain_has_left, 1))
        lp_os_say("the recorder is gone; the program runs on unrecorded");
}

/* Time counts only while this process runs, not under a debugger. */
bool lp_wait_for_drain(uint32_t *word, uint32_t seen, lp_patience *patience) {
    if (lp_first_copy())
        return lp_first_copy()->wait_for_drain(word, seen, patience);
    const int64_t nap = 50 * LP_MILLISECOND;
    lp_pool *pool = lp_client_pool();
    if (LP_LOAD(&hosting.host) == LP_HOST_WANTED) {
        lp_client_start_up();
        lp_start_outputs();
    }
    if (lp_step_drain_here(pool))
        return true;
    uint32_t heartbeat = LP_PEEK(&pool->heartbeat);
    if (LP_LOAD(&pool->drain_has_left) || LP_PEEK(&hosting.stuck_at) == heartbeat + 1)
        return false;
    int64_t before = lp_os_monotonic_ns();
    lp_os_wait(word, seen, nap);
    int64_t slept = lp_os_monotonic_ns() - before;
    if (LP_LOAD(word) != seen)
        return true;
    if (has_lost_recorder())
        give_up_on_recorder(pool);
    bool is_silent = heartbeat == patience->heartbeat;
    patience->silent_ns = is_silent ? patience->silent_ns + LP_MIN(slept, nap) : 0;
    patience->heartbeat = heartbeat;
    if (patience->silent_ns >= LP_PATIENCE_NS)
        LP_POKE(&hosting.stuck_at, heartbeat + 1);
    return true;
}

void lp_finish_outputs(void) {
    /* A child that has made no call has nothing to finish, and one of vfork has its parent's pool.
     */
    lp_pool *pool = lp_pool_of_this_process();
    uint32_t host = LP_LOAD(&hosting.host);
    uint64_t unused = 0;
    if (!pool || host == LP_HOST_NONE)
        return;
    if (has_lost_recorder())
        give_up_on_recorder(pool);
    if (host == LP_HOST_RECORDER || (host == LP_HOST_WANTED && !LP_LOAD(&pool->slots_touched)))
        return;
    if (lp_ask_drain(LP_REQUEST_FINISH, "", &unused) && !LP_LOAD(&pool->drain_has_left))
        lp_os_say("the recording has made no progress for %d s, and is left incomplete",
                  (int)(LP_PATIENCE_NS / LP_SECOND));
}

/* Sockets no longer work once the other threads are gone. A file can wait for what the destructors
 * of libraries record. */
void lp_prepare_for_lone_exit(void) {
    lp_pool *pool = lp_client_pool();
    if (pool && (LP_LOAD(&pool->is_listening) || LP_LOAD(&pool->readers)))
        lp_finish_outputs();
    else if (pool && lp_has_own_drain())
        lp_dismiss_driver(pool);
}
