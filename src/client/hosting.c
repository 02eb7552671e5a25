/* Where the drain runs, and how the program talks to it.
 *
 * Under `lapse record` the recorder drains the pool, and the program starts no thread. Otherwise a
 * thread of the program does, from the moment that something asks for an output. Requests take the
 * same way in both cases: a mailbox in the pool. */
#include "../drain/sampler.h"
#include "../format/bytes.h"
#include "client.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define LP_PATIENCE_NS (3 * LP_SECOND)

typedef enum lp_host {
    LP_HOST_NONE,
    LP_HOST_WANTED, /* a thread, as soon as one can be started */
    LP_HOST_STARTING,
    LP_HOST_THREAD,
    LP_HOST_RECORDER
} lp_host;

static struct {
    uint32_t host;
    uint32_t request_lock; /* the thread that has the mailbox, or 0 */
    uint32_t stuck_at;     /* one more than the heartbeat at which the drain was given up on */
    lp_os_handle link;
    lp_drain *drain;
} hosting;

bool lp_has_recorder(void) {
    return lp_os_environment(LP_RECORDER_VARIABLE) != NULL;
}
bool lp_has_drain(void) {
    return LP_LOAD(&hosting.host) != LP_HOST_NONE;
}
bool lp_has_drain_thread(void) {
    return LP_LOAD(&hosting.host) == LP_HOST_THREAD;
}

bool lp_is_under_recorder(void) {
    return LP_LOAD(&hosting.host) == LP_HOST_RECORDER;
}

static int greet_recorder(lp_os_mapping *mapping) {
    lp_pool *pool = (lp_pool *)mapping->base;
    char *address;
    lp_greeting greeting = {strtoull(lp_os_environment(LP_RECORDER_VARIABLE), &address, 16),
                            LP_POOL_VERSION,
                            pool->clock == LP_CLOCK_COUNTER ? LP_COUNTER_KIND : 0u};
    lp_os_gather_facts(&pool->facts);
    return lp_os_greet_recorder(&hosting.link, address + (*address == ':'), &greeting,
                                sizeof greeting, mapping);
}

bool lp_host_new_pool(lp_os_mapping *mapping, bool in_forked_child) {
    lp_pool *pool = (lp_pool *)mapping->base;
    if (hosting.host == LP_HOST_RECORDER)
        lp_os_close_link(&hosting.link);
    if (hosting.drain) {
        lp_drain_close_sockets_in_child(hosting.drain);
        lp_sampler_abandon_in_child(hosting.drain);
    }
    hosting.drain = NULL;
    hosting.host = LP_HOST_NONE;
    hosting.request_lock = hosting.stuck_at = 0;
    if (pool->settings.is_left_out)
        return false;
    if (lp_has_recorder()) {
        int error = greet_recorder(mapping);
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

static int start_drain_thread(lp_pool *pool) {
    lp_os_gather_facts(&pool->facts);
    lp_create_output(pool);
    hosting.drain = lp_drain_create();
    lp_source *source =
        hosting.drain ? lp_drain_add_source(hosting.drain, pool, pool->chunk_count) : NULL;
    if (!source)
        return ENOMEM;
    int error = lp_record_to_output(source);
    return error ? error : lp_start_driver(hosting.drain, source);
}

/* Returns at once if another caller is doing it, which may be this thread itself. */
static void start_drain_if(lp_pool *pool, uint32_t host) {
    if (!LP_REPLACE(&hosting.host, &host, LP_HOST_STARTING))
        return;
    LP_CLEAR_BITS(&pool->gate, LP_GATE_NEEDS_DRAIN);
    int error = start_drain_thread(pool);
    if (error) {
        lp_os_say("not recording: cannot start: %s", strerror(error));
        LP_SET_BITS(&pool->gate, LP_GATE_NO_OUTPUT);
        LP_EXCHANGE(&pool->drain_has_left, 1);
    }
    LP_EXCHANGE(&hosting.host, LP_HOST_THREAD);
    lp_start_parameter_thread(pool);
}

void lp_start_outputs(void) {
    start_drain_if(lp_client_pool(), LP_HOST_WANTED);
}

static void give_up_on_recorder(lp_pool *pool) {
    LP_SET_BITS(&pool->gate, LP_GATE_NO_OUTPUT);
    if (!LP_EXCHANGE(&pool->drain_has_left, 1))
        lp_os_say("the recorder is gone; the program runs on unrecorded");
}

/* A drain inside the program allocates, so it can be held up by the very thread that waits for it,
 * if that one is inside malloc. Time counts only while this process runs, not under a debugger. */
bool lp_wait_for_drain(uint32_t *word, uint32_t seen, lp_patience *patience) {
    const int64_t nap = 50 * LP_MILLISECOND;
    lp_pool *pool = lp_client_pool();
    if (LP_LOAD(&hosting.host) == LP_HOST_WANTED) {
        lp_client_start_up();
        lp_start_outputs();
    }
    if (lp_stand_in_for_driver(pool))
        return true;
    uint32_t heartbeat = LP_PEEK(&pool->heartbeat);
    if (LP_LOAD(&pool->drain_has_left) || LP_PEEK(&hosting.stuck_at) == heartbeat + 1)
        return false;
    int64_t before = lp_os_monotonic_ns();
    lp_os_wait(word, seen, nap);
    int64_t slept = lp_os_monotonic_ns() - before;
    if (LP_LOAD(word) != seen)
        return true;
    bool is_busy = LP_PEEK(&pool->drain_is_writing);
    if (LP_LOAD(&hosting.host) == LP_HOST_RECORDER) {
        lp_link_state link = lp_os_link_state(&hosting.link);
        if (link == LP_LINK_DOWN)
            give_up_on_recorder(pool);
        is_busy = link == LP_LINK_UP;
    }
    bool is_silent = !is_busy && heartbeat == patience->heartbeat;
    patience->silent_ns = is_silent ? patience->silent_ns + LP_MIN(slept, nap) : 0;
    patience->heartbeat = heartbeat;
    if (patience->silent_ns >= LP_PATIENCE_NS)
        LP_POKE(&hosting.stuck_at, heartbeat + 1);
    return true;
}

static bool await_answer(lp_request *request) {
    lp_patience patience = {0, 0};
    /* Pairs with the exchange in lp_answer_request, which publishes the result. */
    for (uint32_t seen; (seen = LP_LOAD(&request->answered)) != LP_LOAD(&request->asked);)
        if (!lp_wait_for_drain(&request->answered, seen, &patience))
            return LP_LOAD(&request->answered) != seen;
    return true;
}

static int ask(lp_pool *pool, lp_request_kind kind, const char *text, uint64_t *number) {
    lp_request *request = &pool->request;
    if (!await_answer(request))
        return EPIPE;
    request->kind = kind;
    request->number = *number;
    snprintf(request->text, sizeof request->text, "%s", text);
    LP_ADD(&request->asked, 1); /* pairs with the load in lp_source_has_request */
    lp_pool_ring(pool);
    if (!await_answer(request))
        return EPIPE;
    *number = request->number;
    return request->error;
}

int lp_ask_drain(lp_request_kind kind, const char *text, uint64_t *number) {
    lp_client_start_up();
    lp_pool *pool = lp_client_pool();
    if (!pool)
        return ENOMEM;
    start_drain_if(pool, LP_HOST_WANTED);
    start_drain_if(pool, LP_HOST_NONE);
    lp_patience patience = {0, 0};
    const uint32_t self = lp_os_thread_id();
    for (uint32_t holder = 0; !LP_REPLACE(&hosting.request_lock, &holder, self); holder = 0) {
        if (lp_os_has_ended_other_threads())
            break;
        /* A signal handler has interrupted a request, which after an exit will never go on. */
        if (holder == self)
            return kind == LP_REQUEST_FINISH ? ask(pool, kind, text, number) : EDEADLK;
        if (!lp_wait_for_drain(&hosting.request_lock, holder, &patience))
            return EPIPE;
    }
    int error = ask(pool, kind, text, number);
    LP_EXCHANGE(&hosting.request_lock, 0);
    lp_os_wake(&hosting.request_lock);
    return error;
}

void lp_finish_outputs(void) {
    lp_pool *pool = lp_client_pool();
    uint32_t host = LP_LOAD(&hosting.host);
    uint64_t unused = 0;
    if (!pool || host == LP_HOST_NONE || pool->process_id != lp_os_process_id())
        return;
    if (host == LP_HOST_RECORDER) {
        if (lp_os_link_state(&hosting.link) == LP_LINK_DOWN)
            give_up_on_recorder(pool);
    } else if (host != LP_HOST_WANTED || LP_LOAD(&pool->slots_touched)) {
        lp_ask_drain(LP_REQUEST_FINISH, "", &unused);
    }
}

/* Sockets no longer work once the other threads are gone. A file can wait for what the destructors
 * of libraries record. */
void lp_prepare_for_lone_exit(void) {
    lp_pool *pool = lp_client_pool();
    if (pool && (LP_LOAD(&pool->is_listening) || LP_LOAD(&pool->readers)))
        lp_finish_outputs();
    else if (pool && lp_has_drain_thread())
        lp_dismiss_driver(pool);
}
