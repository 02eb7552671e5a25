#include "convert/chrome/relay.h"

#include "os/tools/threads.h"

#include <stdlib.h>

/* Enough for the parser to go on while the consumer writes a sorted run to disk. */
enum {
    BATCHES = 32
};

struct lp_relay {
    lp_chrome_consumer *consume;
    void *context;
    lp_chrome_batch *batches[BATCHES]; /* one, and with the thread a ring */
    lp_chrome_batch *filling;
    bool has_thread, seen_refused;
    lp_os_worker thread;

    lp_os_mutex mutex; /* guards the rest, and orders the uses of each batch */
    lp_os_condition changed;
    size_t passed, consumed;
    bool closed, refused;
};

static void start_filling(lp_relay *relay) {
    relay->filling = relay->batches[relay->passed % BATCHES];
    lp_batch_clear(relay->filling);
}

lp_relay *lp_relay_create(lp_chrome_consumer *consume, void *context) {
    lp_relay *relay = malloc(sizeof *relay);
    lp_chrome_batch *first = malloc(sizeof *first);
    if (!relay || !first) {
        free(relay);
        free(first);
        return NULL;
    }
    *relay = (lp_relay){.consume = consume, .context = context, .batches = {first}};
    lp_os_condition_init(&relay->changed);
    start_filling(relay);
    return relay;
}

static void *consume_until_closed(void *context) {
    lp_relay *relay = context;
    lp_os_lock(&relay->mutex);
    while (relay->consumed < relay->passed || !relay->closed) {
        if (relay->consumed == relay->passed) {
            lp_os_await(&relay->changed, &relay->mutex);
            continue;
        }
        const lp_chrome_batch *batch = relay->batches[relay->consumed % BATCHES];
        bool refused = relay->refused;
        lp_os_unlock(&relay->mutex);
        refused = refused || !relay->consume(relay->context, batch);
        lp_os_lock(&relay->mutex);
        relay->refused = refused;
        relay->consumed++;
        lp_os_notify_all(&relay->changed);
    }
    lp_os_unlock(&relay->mutex);
    return NULL;
}

static bool start_thread(lp_relay *relay) {
    for (size_t i = 0; i < BATCHES; i++)
        if (!relay->batches[i] && !(relay->batches[i] = malloc(sizeof(lp_chrome_batch))))
            return false;
    return lp_os_start_worker(&relay->thread, consume_until_closed, relay) == 0;
}

static void pass_on(lp_relay *relay, bool is_last) {
    if (!relay->has_thread) {
        relay->seen_refused =
            relay->seen_refused || !relay->consume(relay->context, relay->filling);
        return;
    }
    lp_os_lock(&relay->mutex);
    relay->passed++;
    relay->closed = is_last;
    lp_os_notify_all(&relay->changed);
    while (relay->passed - relay->consumed == BATCHES)
        lp_os_await(&relay->changed, &relay->mutex);
    relay->seen_refused |= relay->refused;
    lp_os_unlock(&relay->mutex);
}

lp_chrome_batch *lp_relay_batch(lp_relay *relay) {
    if (!lp_batch_has_room(relay->filling)) {
        pass_on(relay, false);
        relay->has_thread = relay->has_thread || start_thread(relay);
        start_filling(relay);
    }
    return relay->filling;
}

bool lp_relay_is_refused(const lp_relay *relay) {
    return relay->seen_refused;
}

void lp_relay_close(lp_relay *relay) {
    pass_on(relay, true);
    if (relay->has_thread)
        lp_os_join(relay->thread);
    for (size_t i = 0; i < BATCHES; i++)
        free(relay->batches[i]);
    free(relay);
}
