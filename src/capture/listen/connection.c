#include "connection.h"

#include "../outputs/flight.h"
#include "../sampling/sampler.h"
#include "control.h"

#include <errno.h>

#define LP_HANDSHAKE_PATIENCE_NS (5 * LP_SECOND)
#define LP_READER_PATIENCE_NS (30 * LP_SECOND)
#define LP_STATUS_PERIOD_NS (100 * LP_MILLISECOND)

/* How Tracy's tools begin, and the one byte that tells them of a protocol mismatch. */
#define LP_TRACY_MAGIC "TracyPrf"
#define LP_TRACY_MISMATCH "\2"

enum {
    LP_MAX_ADMITTED = 8,
    LP_SEND_BYTES = 128 << 10,
    LP_SENDS_AT_ONCE = 16
};

void lp_connection_open(lp_connection *connection, lp_listener_state *shared,
                        const lp_os_handle *link) {
    connection->shared = shared;
    connection->link = *link;
    connection->progress_at = shared->drain->now;
    connection->state = LP_CONNECTION_GREETING;
}

static void detach_reader(lp_connection *connection) {
    lp_listener_state *shared = connection->shared;
    if (connection->has_borrowed_sampler)
        lp_sampler_give_back(shared->drain);
    connection->has_borrowed_sampler = false;
    if (connection->is_reader && connection->feed.is_joined && --shared->attached == 0 &&
        shared->flags & LAPSE_LISTEN_RESUMES)
        lp_control_set_suspended(shared->drain, true);
    lp_feed_end(&connection->feed);
}

void lp_connection_end(lp_connection *connection, lp_end_reason end_reason) {
    if (connection->state != LP_CONNECTION_OPEN)
        return;
    detach_reader(connection);
    connection->end_reason = end_reason;
    connection->state = LP_CONNECTION_ENDING;
}

void lp_connection_close(lp_connection *connection) {
    if (connection->state == LP_CONNECTION_UNUSED)
        return;
    detach_reader(connection);
    connection->shared->admitted -= connection->is_admitted;
    lp_os_hang_up(&connection->link);
    lp_feed_free(&connection->feed);
    lp_buffer_free(&connection->incoming);
    lp_buffer_free(&connection->outgoing);
    memset(connection, 0, sizeof *connection);
}

static void forget_incoming(lp_connection *connection, size_t size) {
    connection->incoming.size -= size;
    memmove(connection->incoming.bytes, connection->incoming.bytes + size,
            connection->incoming.size);
}

static bool starts_like(const lp_buffer *bytes, const char *magic) {
    return memcmp(bytes->bytes, magic, LP_MIN(bytes->size, (size_t)LP_WIRE_MAGIC_SIZE)) == 0;
}

static void turn_tracy_away(lp_connection *connection) {
    if (!connection->shared->has_warned_of_tracy)
        lp_os_say("a Tracy viewer or tracy-capture connected, but this program is built with "
                  "Lapse, which does not speak Tracy's protocol; use lapse view --connect or "
                  "lapse record --connect");
    connection->shared->has_warned_of_tracy = true;
    lp_put_bytes(&connection->outgoing, LP_TRACY_MISMATCH, 1);
    connection->state = LP_CONNECTION_CLOSING;
}

/* Like the functions below, false if the peer is to be dropped. */
static bool hear_wire_greeting(lp_connection *connection) {
    bool is_tracy = starts_like(&connection->incoming, LP_TRACY_MAGIC);
    if (!is_tracy && !starts_like(&connection->incoming, LP_WIRE_MAGIC))
        return false;
    if (connection->incoming.size < LP_WIRE_GREETING_SIZE)
        return true;
    if (is_tracy) {
        turn_tracy_away(connection);
        return true;
    }
    lp_wire_versions versions;
    bool agrees = lp_read_greeting(connection->incoming.bytes, &versions);
    forget_incoming(connection, LP_WIRE_GREETING_SIZE);
    lp_put_greeting(&connection->outgoing);
    connection->state = agrees ? LP_CONNECTION_HELLO : LP_CONNECTION_CLOSING;
    return true;
}

/* The time that it takes says nothing of the token, which is padded with zeros. */
static bool is_the_token(const char token[LP_TOKEN_SIZE], const char *offered) {
    size_t size = strlen(offered);
    volatile unsigned difference = size >= LP_TOKEN_SIZE || !size;
    for (size_t i = 0; i < LP_TOKEN_SIZE; i++)
        difference = difference | (unsigned)(uint8_t)(token[i] ^ (i < size ? offered[i] : 0));
    return !difference;
}

static lp_refusal judge_hello(const lp_connection *connection, uint64_t mode, const char *token) {
    const lp_listener_state *shared = connection->shared;
    if (!is_the_token(shared->token, token) &&
        !(shared->admits_same_user && lp_os_peer_is_same_user(&connection->link)))
        return !shared->token[0] ? LP_REFUSAL_OTHER_USER
               : token[0]        ? LP_REFUSAL_WRONG_TOKEN
                                 : LP_REFUSAL_NO_TOKEN;
    if (mode > LP_ATTACH_MODE_SNAPSHOT)
        return LP_REFUSAL_UNKNOWN_MODE;
    if (mode == LP_ATTACH_MODE_SNAPSHOT && !lp_flight_ring(shared->drain))
        return LP_REFUSAL_NO_FLIGHT_RECORDER;
    return shared->admitted < LP_MAX_ADMITTED ? LP_ADMITTED : LP_REFUSAL_BUSY;
}

static int64_t attach_reader(lp_connection *connection, bool suspended) {
    lp_listener_state *shared = connection->shared;
    int64_t start_time = lp_feed_start(&connection->feed, shared->drain, shared->queue_limit,
                                       !(shared->flags & LAPSE_LISTEN_ON_DEMAND));
    if (suspended || shared->flags & LAPSE_LISTEN_RESUMES)
        lp_control_set_suspended(shared->drain, suspended);
    connection->is_reader = true;
    shared->attached++;
    shared->attaches++;
    return start_time;
}

/* A snapshot is a trace that ends as soon as it has begun. */
static void admit_peer(lp_connection *connection, lp_attach_mode mode) {
    lp_listener_state *shared = connection->shared;
    int64_t start_time = 0;
    connection->state = LP_CONNECTION_OPEN;
    connection->is_admitted = true;
    shared->admitted++;
    if (mode == LP_ATTACH_MODE_SNAPSHOT) {
        start_time = lp_feed_start(&connection->feed, shared->drain, shared->queue_limit, true);
        lp_connection_end(connection, LP_END_REASON_DETACHED);
    } else if (mode != LP_ATTACH_MODE_CONTROL) {
        start_time = attach_reader(connection, mode == LP_ATTACH_MODE_ATTACH_SUSPENDED);
    }
    lp_put_number_message(&connection->outgoing, LP_MESSAGE_WELCOME, lp_zigzag(start_time));
}

static bool hear_hello(lp_connection *connection, lp_input hello) {
    uint64_t mode = lp_get_varint(&hello);
    const char *token = lp_get_c_string(&hello);
    lp_sampling_config wish;
    memset(&wish, 0, sizeof wish);
    if (hello.left)
        lp_get_sampling_wish(&hello, &wish);
    if (hello.failed)
        return false;
    lp_refusal refusal = judge_hello(connection, mode, token);
    if (refusal == LP_ADMITTED) {
        admit_peer(connection, (lp_attach_mode)mode);
        connection->has_borrowed_sampler = connection->is_reader && lp_sampling_is_enabled(&wish);
        if (connection->has_borrowed_sampler)
            lp_sampler_borrow(connection->shared->drain, &wish);
        return true;
    }
    lp_put_number_message(&connection->outgoing, LP_MESSAGE_REFUSAL, refusal);
    connection->state = LP_CONNECTION_CLOSING;
    return true;
}

static void put_status_message(lp_connection *connection) {
    lp_put_number_message(&connection->outgoing, LP_MESSAGE_CLOCK, lp_zigzag(lp_os_unix_ns()));
    size_t start = lp_begin_message(&connection->outgoing, LP_MESSAGE_STATUS);
    lp_control_describe(connection->shared->drain, connection->feed.size, &connection->outgoing);
    lp_end_message(&connection->outgoing, start);
    connection->next_status_ns = lp_os_monotonic_ns() + LP_STATUS_PERIOD_NS;
}

/* The status comes first, so whoever has the reply also has its effect. */
static void answer_peer(lp_connection *connection, lp_input request) {
    lp_buffer reply = {NULL, 0, 0, false};
    size_t start = lp_begin_message(&reply, LP_MESSAGE_REPLY);
    lp_control_serve(connection->shared->drain, request, &reply);
    lp_end_message(&reply, start);
    put_status_message(connection);
    lp_put_bytes(&connection->outgoing, reply.bytes, reply.size);
    connection->outgoing.failed |= reply.failed;
    lp_buffer_free(&reply);
}

static bool hear_message(lp_connection *connection) {
    const uint8_t *message = connection->incoming.bytes;
    if (connection->incoming.size < LP_MESSAGE_HEADER_SIZE)
        return true;
    uint64_t size = lp_message_size(message);
    if (size > connection->incoming.size)
        return size <= LP_MAX_READER_MESSAGE;
    bool is_sound = true;
    if (connection->state == LP_CONNECTION_HELLO)
        is_sound = *message == LP_MESSAGE_HELLO && hear_hello(connection, lp_message_body(message));
    else if (*message == LP_MESSAGE_REQUEST)
        answer_peer(connection, lp_message_body(message));
    else if (*message == LP_MESSAGE_DETACH)
        lp_connection_end(connection, LP_END_REASON_DETACHED);
    else
        is_sound = false;
    forget_incoming(connection, (size_t)size);
    return is_sound;
}

static bool refill_outgoing(lp_connection *connection) {
    lp_buffer_clear(&connection->outgoing);
    connection->sent = 0;
    if (connection->state == LP_CONNECTION_CLOSING)
        return true;
    if (connection->state == LP_CONNECTION_GREETING)
        return hear_wire_greeting(connection);
    if (!hear_message(connection))
        return false;
    if (connection->state == LP_CONNECTION_OPEN &&
        lp_os_monotonic_ns() >= connection->next_status_ns)
        put_status_message(connection);
    lp_feed_take(&connection->feed, &connection->outgoing, LP_SEND_BYTES);
    if (connection->state == LP_CONNECTION_ENDING && !connection->feed.size) {
        lp_put_number_message(&connection->outgoing, LP_MESSAGE_END, connection->end_reason);
        connection->state = LP_CONNECTION_CLOSING;
    }
    return true;
}

static bool refill_with_blocks(lp_connection *connection) {
    lp_buffer_clear(&connection->outgoing);
    connection->sent = 0;
    lp_feed_take(&connection->feed, &connection->outgoing, LP_SEND_BYTES);
    return true;
}

static bool send_to_peer(lp_connection *connection, bool (*refill)(lp_connection *)) {
    lp_buffer *outgoing = &connection->outgoing;
    for (int i = 0; i < LP_SENDS_AT_ONCE; i++) {
        if (connection->sent == outgoing->size && !refill(connection))
            return false;
        if (outgoing->failed || connection->feed.output.has_failed)
            return false;
        size_t size = outgoing->size - connection->sent;
        int error = size ? lp_os_send(&connection->link, outgoing->bytes + connection->sent, &size)
                         : EAGAIN;
        if (error)
            return error == EAGAIN;
        connection->sent += size;
        connection->shared->bytes_sent += size;
        if (connection->is_admitted)
            connection->progress_at = connection->shared->drain->now;
    }
    return true;
}

static bool receive_from_peer(lp_connection *connection) {
    if (connection->state == LP_CONNECTION_CLOSING)
        connection->incoming.size = 0;
    size_t size = LP_MAX_READER_MESSAGE - connection->incoming.size;
    if (!size)
        return true;
    uint8_t *room = lp_buffer_room(&connection->incoming, size);
    int error = room ? lp_os_receive(&connection->link, room, &size) : ENOMEM;
    if (!error)
        connection->incoming.size += size;
    if (error == EPIPE && connection->state == LP_CONNECTION_CLOSING && connection->is_reader &&
        connection->end_reason == LP_END_REASON_PROGRAM_ENDED && !lp_connection_backlog(connection))
        connection->shared->has_delivered_ending = true;
    return !error || error == EAGAIN;
}

static bool has_kept_us_waiting(lp_connection *connection) {
    int64_t now = connection->shared->drain->now;
    if (connection->state == LP_CONNECTION_OPEN && !lp_connection_backlog(connection))
        connection->progress_at = now;
    return now - connection->progress_at >
           (connection->is_admitted ? LP_READER_PATIENCE_NS : LP_HANDSHAKE_PATIENCE_NS);
}

/* A failure comes again when the connection is served. */
void lp_connection_send_blocks(lp_connection *connection) {
    if (connection->state == LP_CONNECTION_OPEN && connection->feed.size)
        send_to_peer(connection, refill_with_blocks);
}

void lp_connection_serve(lp_connection *connection) {
    if (connection->state != LP_CONNECTION_UNUSED &&
        (!receive_from_peer(connection) || !send_to_peer(connection, refill_outgoing) ||
         has_kept_us_waiting(connection)))
        lp_connection_close(connection);
}
