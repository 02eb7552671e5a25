#include "listener.h"

#include "../outputs/flight.h"
#include "connection.h"

#include <errno.h>
#include <stdio.h>

#define LP_HISTORY_BYTES ((uint64_t)16 << 20)
#define LP_LEAST_QUEUE_BYTES ((uint64_t)1 << 20)

/* A busy drain steps far more often than is worth the system calls. */
#define LP_LISTENER_PERIOD_NS LP_MILLISECOND
/* At a crash or the exit: how long readers may take nothing, and how long they may take in all. */
#define LP_LAST_SILENCE_NS (2 * LP_SECOND)
#define LP_LAST_WAIT_NS (10 * LP_SECOND)

enum {
    LP_MAX_CONNECTIONS = 24,
    LP_ACCEPTS_AT_ONCE = 4
};

struct lp_listener {
    lp_listener_state shared;
    bool is_open;
    lp_os_handle listening_socket;
    lp_os_address address;
    char name[LP_HOST_SIZE + 16];
    void *advertisement; /* of the name, for lapse record --pid */
    int64_t next_step_ns;
    size_t next_evicted;
    lp_connection connections[LP_MAX_CONNECTIONS];
};

static bool is_loopback(const lp_os_address *address) {
    static const uint8_t ipv6_loopback[16] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1};
    return address->is_ipv6 ? memcmp(address->host, ipv6_loopback, sizeof ipv6_loopback) == 0
                            : address->host[0] == 127;
}

/* A program that only listens must not wait for anything that a reader causes. */
static bool has_only_live_outputs(const lp_drain *drain) {
    for (const lp_output *output = drain->outputs; output; output = output->next)
        if (!output->is_live && !output->has_failed)
            return false;
    return true;
}

static void publish_word(uint32_t *word, uint32_t value) {
    if (LP_PEEK(word) != value)
        LP_EXCHANGE(word, value);
}

/* The gates are open by now, so a program that sees a reader is being recorded. */
static void publish_listener(const lp_listener *listener) {
    const lp_listener_state *shared = &listener->shared;
    bool drops = listener->is_open && has_only_live_outputs(shared->drain);
    for (lp_source *source = shared->drain->sources; source; source = source->next) {
        lp_pool *pool = source->pool;
        if (pool->settings.overflow == LP_OVERFLOW_DEFAULT)
            publish_word(&pool->drops_when_full, drops);
        LP_POKE(&pool->attaches, shared->attaches);
        publish_word(&pool->is_listening, listener->is_open);
        publish_word(&pool->readers, shared->attached);
    }
}

static int open_listening_socket(lp_listener *listener, const char *text, bool has_token) {
    char host[LP_HOST_SIZE];
    if (!lp_parse_listening_address(text, host, &listener->address))
        return EINVAL;
    if (!has_token && !is_loopback(&listener->address))
        return EACCES;
    bool is_any_port = listener->address.port == 0;
    int error = lp_os_listen(&listener->listening_socket, &listener->address);
    if (error)
        return error;
    snprintf(listener->name, sizeof listener->name, listener->address.is_ipv6 ? "[%s]:%u" : "%s:%u",
             host, (unsigned)listener->address.port);
    if (is_any_port)
        lp_os_say("listening on %s", listener->name);
    return 0;
}

static int start_listening(lp_source *source, const char *address, const char *token,
                           unsigned flags, int64_t start_time) {
    lp_drain *drain = source->drain;
    const lp_settings *settings = &source->pool->settings;
    if (!drain->listener)
        drain->listener = (lp_listener *)lp_calloc(1, sizeof *drain->listener);
    lp_listener *listener = drain->listener;
    if (!listener || listener->is_open)
        return listener ? EBUSY : ENOMEM;
    lp_listener_state *shared = &listener->shared;
    shared->drain = drain;
    int error = open_listening_socket(listener, address, token[0] != '\0');
    if (error)
        return error;
    shared->flags = flags | (settings->on_demand ? LAPSE_LISTEN_ON_DEMAND : 0);
    if (!(shared->flags & LAPSE_LISTEN_ON_DEMAND) &&
        lp_flight_keep_history(drain, LP_HISTORY_BYTES, start_time)) {
        lp_os_hang_up(&listener->listening_socket);
        return ENOMEM;
    }
    memset(shared->token, 0, sizeof shared->token);
    memcpy(shared->token, token, strnlen(token, sizeof shared->token - 1));
    shared->admits_same_user = is_loopback(&listener->address);
    shared->queue_limit = settings->flight_bytes
                              ? LP_MAX(settings->flight_bytes, LP_LEAST_QUEUE_BYTES)
                              : LP_HISTORY_BYTES;
    listener->is_open = true;
    listener->advertisement = lp_os_advertise_address(listener->name);
    publish_listener(listener);
    return 0;
}

int lp_listener_start_on_request(lp_source *source, char *text, unsigned flags) {
    char *newline = strchr(text, '\n');
    if (!newline)
        return EINVAL;
    *newline = '\0';
    return start_listening(source, text, newline + 1, flags, source->now);
}

void lp_listener_follow_settings(lp_source *source) {
    const lp_settings *settings = &source->pool->settings;
    char address[sizeof settings->listen];
    snprintf(address, sizeof address, "%.*s", (int)sizeof address - 1, settings->listen);
    int error =
        address[0] ? start_listening(source, address, settings->token, 0, source->start_ns) : 0;
    if (!error || error == EBUSY || settings->listen_is_inherited)
        return;
    lp_os_say("not listening on %s: %s", address,
              error == EACCES && !settings->token[0] &&
                      !is_loopback(&source->drain->listener->address)
                  ? "any address but loopback needs a secret in LAPSE_TOKEN, on both sides"
                  : lp_os_socket_error_text(error));
}

static void end_connections(lp_listener *listener, lp_end_reason end_reason) {
    for (size_t i = 0; i < LP_MAX_CONNECTIONS; i++)
        lp_connection_end(&listener->connections[i], end_reason);
}

static void close_listening_socket(lp_listener *listener) {
    if (listener->is_open)
        lp_os_hang_up(&listener->listening_socket);
    listener->is_open = false;
    lp_os_withdraw_address(listener->advertisement);
    listener->advertisement = NULL;
    for (size_t i = 0; i < LP_MAX_CONNECTIONS; i++)
        if (!listener->connections[i].is_admitted)
            lp_connection_close(&listener->connections[i]);
}

void lp_listener_stop(lp_source *source) {
    lp_listener *listener = source->drain->listener;
    if (!listener)
        return;
    close_listening_socket(listener);
    end_connections(listener, LP_END_REASON_STOPPED_LISTENING);
    lp_flight_drop_history(source);
    publish_listener(listener);
}

/* Fewer are admitted than there are places, and strangers who only hold on to theirs make way. */
static lp_connection *place_for_connection(lp_listener *listener) {
    for (size_t i = 0; i < LP_MAX_CONNECTIONS; i++)
        if (listener->connections[i].state == LP_CONNECTION_UNUSED)
            return &listener->connections[i];
    lp_connection *evicted;
    do
        evicted = &listener->connections[listener->next_evicted++ % LP_MAX_CONNECTIONS];
    while (evicted->is_admitted);
    lp_connection_close(evicted);
    return evicted;
}

static void accept_connections(lp_listener *listener) {
    int error = 0;
    for (int i = 0; i < LP_ACCEPTS_AT_ONCE && !error; i++) {
        lp_os_handle link;
        error = lp_os_accept(&listener->listening_socket, &link);
        if (!error)
            lp_connection_open(place_for_connection(listener), &listener->shared, &link);
    }
    if (error == EBADF &&
        (error = lp_os_listen(&listener->listening_socket, &listener->address)) != 0) {
        lp_os_say("no longer listening on %s: %s", listener->name, lp_os_socket_error_text(error));
        close_listening_socket(listener);
    }
}

/* Returns how many bytes still wait. */
static uint64_t serve_connections(lp_listener *listener) {
    uint64_t backlog = 0;
    if (listener->is_open)
        accept_connections(listener);
    for (size_t i = 0; i < LP_MAX_CONNECTIONS; i++) {
        lp_connection_serve(&listener->connections[i]);
        backlog += lp_connection_backlog(&listener->connections[i]);
    }
    publish_listener(listener);
    return backlog;
}

bool lp_listener_step(lp_drain *drain) {
    lp_listener *listener = drain->listener;
    int64_t now = listener ? lp_os_monotonic_ns() : 0;
    if (!listener || now < listener->next_step_ns)
        return false;
    listener->next_step_ns = now + LP_LISTENER_PERIOD_NS;
    uint64_t sent = listener->shared.bytes_sent;
    return serve_connections(listener) && listener->shared.bytes_sent != sent;
}

void lp_listener_send(lp_drain *drain) {
    for (size_t i = 0; drain->listener && i < LP_MAX_CONNECTIONS; i++)
        lp_connection_send_blocks(&drain->listener->connections[i]);
}

typedef struct lp_last_wait {
    int64_t began_ns, progress_ns;
    uint64_t bytes_sent;
} lp_last_wait;

static lp_last_wait begin_last_wait(const lp_listener *listener) {
    int64_t now = lp_os_monotonic_ns();
    lp_last_wait wait = {now, now, listener->shared.bytes_sent};
    return wait;
}

/* Sleeps a little, and keeps the program from giving up on the drain. False when time is up. */
static bool go_on_waiting(lp_source *source, lp_last_wait *wait) {
    uint32_t never_woken = 0;
    lp_os_wait(&never_woken, 0, LP_MILLISECOND);
    LP_ADD(&source->pool->heartbeat, 1);
    int64_t now = lp_os_monotonic_ns();
    if (wait->bytes_sent != source->drain->listener->shared.bytes_sent)
        wait->progress_ns = now;
    wait->bytes_sent = source->drain->listener->shared.bytes_sent;
    return now - wait->progress_ns < LP_LAST_SILENCE_NS && now - wait->began_ns < LP_LAST_WAIT_NS;
}

void lp_listener_settle(lp_source *source) {
    lp_listener *listener = source->drain->listener;
    if (!listener)
        return;
    lp_last_wait wait = begin_last_wait(listener);
    while (serve_connections(listener) && go_on_waiting(source, &wait))
        continue;
}

/* Returns how many there are. Those who only control are served for as long as the program waits.
 */
static unsigned end_readers(lp_listener *listener) {
    unsigned readers = 0;
    for (size_t i = 0; i < LP_MAX_CONNECTIONS; i++) {
        if (!listener->connections[i].is_reader)
            continue;
        lp_connection_end(&listener->connections[i], LP_END_REASON_PROGRAM_ENDED);
        readers++;
    }
    return readers;
}

static void wait_for_a_reader(lp_source *source, lp_listener *listener) {
    lp_listener_state *shared = &listener->shared;
    bool has_history = !(shared->flags & LAPSE_LISTEN_ON_DEMAND);
    if (has_history && !shared->attached)
        lp_os_say("waiting at exit until a reader has attached to %s", listener->name);
    lp_last_wait wait = begin_last_wait(listener);
    while (listener->is_open && !shared->has_delivered_ending &&
           (end_readers(listener) || has_history)) {
        serve_connections(listener);
        go_on_waiting(source, &wait);
    }
}

void lp_listener_finish(lp_source *source) {
    lp_listener *listener = source->drain->listener;
    if (!listener)
        return;
    listener->shared.flags &= ~LAPSE_LISTEN_RESUMES;
    /* Whoever has only just connected still gets the trace of a short program. */
    serve_connections(listener);
    if (listener->is_open && listener->shared.flags & LAPSE_LISTEN_WAIT_AT_EXIT)
        wait_for_a_reader(source, listener);
    close_listening_socket(listener);
    end_connections(listener, LP_END_REASON_PROGRAM_ENDED);
    lp_last_wait wait = begin_last_wait(listener);
    do
        serve_connections(listener);
    while (listener->shared.admitted && go_on_waiting(source, &wait));
    for (size_t i = 0; i < LP_MAX_CONNECTIONS; i++)
        lp_connection_close(&listener->connections[i]);
    publish_listener(listener);
    source->drain->listener = NULL;
    lp_free(listener);
}

uint64_t lp_listener_memory(const lp_drain *drain) {
    uint64_t bytes = 0;
    for (size_t i = 0; drain->listener && i < LP_MAX_CONNECTIONS; i++) {
        const lp_connection *connection = &drain->listener->connections[i];
        bytes += lp_connection_backlog(connection) - connection->feed.opening_size;
    }
    return bytes;
}

void lp_drain_close_sockets_in_child(lp_drain *drain) {
    lp_listener *listener = drain->listener;
    if (!listener)
        return;
    lp_os_close_link(&listener->listening_socket);
    for (size_t i = 0; i < LP_MAX_CONNECTIONS; i++)
        lp_os_close_link(&listener->connections[i].link);
}
