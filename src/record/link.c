#include "link.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    RECEIVE_BYTES = 256 << 10,
    CONNECT_SECONDS = 2,
    KEEPALIVE_SECONDS = 5
};

bool lp_endpoint_parse(lp_endpoint *endpoint, const char *address, lapse_error *error) {
    if (!lp_split_address(address, endpoint->host, &endpoint->port) || endpoint->port == 0) {
        snprintf(error->text, sizeof error->text,
                 "'%.300s' is not an address; expected HOST, HOST:PORT, [IPV6]:PORT or PORT, with "
                 "a port from 1 to 65535",
                 address);
        return false;
    }
    if (endpoint->port < 0)
        endpoint->port = LP_DEFAULT_PORT;
    snprintf(endpoint->name, sizeof endpoint->name,
             strchr(endpoint->host, ':') ? "[%s]:%d" : "%s:%d", endpoint->host, endpoint->port);
    const char *token = lp_os_environment(LP_TOKEN_VARIABLE);
    snprintf(endpoint->token, sizeof endpoint->token, "%s", token ? token : "");
    return true;
}

void lp_link_fail(lp_link *link, lp_session_end end, const char *format, ...) {
    if (link->end)
        return;
    link->end = end;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(link->reason.text, sizeof link->reason.text, format, arguments);
    va_end(arguments);
}

/* Connecting again and again on a free port of this machine, a socket is in the end given that very
 * port as its own. */
static bool is_connected_to_itself(int descriptor) {
    struct sockaddr_storage own = {0}, peer = {0};
    socklen_t own_size = sizeof own, peer_size = sizeof peer;
    return getsockname(descriptor, (struct sockaddr *)&own, &own_size) == 0 &&
           getpeername(descriptor, (struct sockaddr *)&peer, &peer_size) == 0 &&
           memcmp(&own, &peer, own_size) == 0;
}

static void set_option(int descriptor, int level, int option, int value) {
    setsockopt(descriptor, level, option, &value, sizeof value);
}

static void reset_on_closing(int descriptor) {
    const struct linger leave_nothing_behind = {1, 0};
    setsockopt(descriptor, SOL_SOCKET, SO_LINGER, &leave_nothing_behind,
               sizeof leave_nothing_behind);
}

/* Returns 0 or an errno value. */
static int connect_to(lp_link *link, const struct addrinfo *address) {
    int descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (descriptor < 0)
        return errno;
    /* This limits connect as well as send. */
    const struct timeval patience = {CONNECT_SECONDS, 0};
    setsockopt(descriptor, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    int error = connect(descriptor, address->ai_addr, address->ai_addrlen) ? errno : 0;
    if (!error && is_connected_to_itself(descriptor)) {
        reset_on_closing(descriptor);
        error = ECONNREFUSED;
    }
    if (error) {
        close(descriptor);
        return error == EINPROGRESS ? ETIMEDOUT : error;
    }
    set_option(descriptor, IPPROTO_TCP, TCP_NODELAY, 1);
    /* Silence may be a debugger, so only the other machine's kernel can tell that it is gone. */
    set_option(descriptor, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(descriptor, IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_SECONDS);
    set_option(descriptor, IPPROTO_TCP, TCP_KEEPINTVL, KEEPALIVE_SECONDS);
    link->socket = descriptor;
    return 0;
}

static bool reach_endpoint(lp_link *link) {
    const lp_endpoint *endpoint = link->endpoint;
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *addresses;
    char port[16];
    snprintf(port, sizeof port, "%d", endpoint->port);
    int error = getaddrinfo(endpoint->host, port, &hints, &addresses);
    if (error) {
        lp_link_fail(link, LP_END_UNREACHABLE, "cannot find the host %s: %s", endpoint->host,
                     gai_strerror(error));
        return false;
    }
    for (const struct addrinfo *at = addresses; at && link->socket < 0; at = at->ai_next) {
        int its_error = connect_to(link, at);
        error = error == ECONNREFUSED ? error : its_error;
    }
    freeaddrinfo(addresses);
    if (link->socket >= 0)
        return true;
    link->may_come_later = true;
    if (error == ECONNREFUSED)
        lp_link_fail(link, LP_END_UNREACHABLE,
                     "nothing listens at %s; start the program with LAPSE_LISTEN=%d",
                     endpoint->name, endpoint->port);
    else
        lp_link_fail(link, LP_END_UNREACHABLE, "cannot reach %s: %s", endpoint->name,
                     strerror(error));
    return false;
}

/* If the peer is gone, what it sent before may still be read, and that then says how it ended. */
static void send_message(lp_link *link, lp_buffer *bytes, lp_message_type type,
                         const lp_buffer *body) {
    size_t start = lp_begin_message(bytes, type);
    lp_put_bytes(bytes, body->bytes, body->size);
    lp_end_message(bytes, start);
    if (bytes->failed || body->failed)
        lp_link_fail(link, LP_END_FAILED, "out of memory");
    else if (send(link->socket, bytes->bytes, bytes->size, MSG_NOSIGNAL) != (ssize_t)bytes->size)
        shutdown(link->socket, SHUT_WR);
    lp_buffer_free(bytes);
}

void lp_link_send(lp_link *link, lp_message_type type, const lp_buffer *body) {
    lp_buffer bytes = {0};
    send_message(link, &bytes, type, body);
}

bool lp_link_open(lp_link *link, const lp_endpoint *endpoint, lp_attach_mode mode) {
    *link = (lp_link){.endpoint = endpoint, .socket = -1};
    if (!reach_endpoint(link))
        return false;
    lp_buffer bytes = {0}, hello = {0};
    lp_put_varint(&hello, mode);
    lp_put_c_string(&hello, endpoint->token);
    lp_put_greeting(&bytes);
    send_message(link, &bytes, LP_MESSAGE_HELLO, &hello);
    lp_buffer_free(&hello);
    return !link->end;
}

/* A stopped program finds the hello when it runs again. After a reset it cannot send its greeting,
 * and so never gets as far as attaching or suspending. */
void lp_link_close(lp_link *link) {
    if (link->socket >= 0 && !link->is_greeted)
        reset_on_closing(link->socket);
    if (link->socket >= 0)
        close(link->socket);
    link->socket = -1;
    lp_buffer_free(&link->incoming);
}

static void note_hang_up(lp_link *link) {
    if (link->is_welcome)
        lp_link_fail(link, LP_END_LOST,
                     "the connection to %s broke: the program was killed or crashed, or this "
                     "reader stood still for too long",
                     link->endpoint->name);
    else
        lp_link_fail(link, LP_END_DROPPED,
                     "%s hung up in the handshake. A program built with the real Tracy or "
                     "easy_profiler does that, since Lapse speaks neither's protocol: build it "
                     "with Lapse's headers. So does a tunnel with nothing behind it",
                     link->endpoint->name);
}

bool lp_link_receive(lp_link *link, int timeout_ms) {
    lp_buffer *incoming = &link->incoming;
    struct pollfd readable = {link->socket, POLLIN, 0};
    if (link->end || poll(&readable, 1, timeout_ms) <= 0)
        return false;
    if (link->taken)
        memmove(incoming->bytes, incoming->bytes + link->taken, incoming->size - link->taken);
    incoming->size -= link->taken;
    link->taken = 0;
    uint8_t *room = lp_buffer_room(incoming, RECEIVE_BYTES);
    if (!room) {
        lp_link_fail(link, LP_END_FAILED, "out of memory");
        return false;
    }
    ssize_t size = recv(link->socket, room, RECEIVE_BYTES, MSG_DONTWAIT);
    if (size > 0)
        incoming->size += (size_t)size;
    else if (size == 0 || (errno != EAGAIN && errno != EINTR))
        note_hang_up(link);
    return size > 0;
}

static void hear_greeting(lp_link *link) {
    const lp_buffer *incoming = &link->incoming;
    lp_wire_versions theirs;
    if (memcmp(incoming->bytes, LP_WIRE_MAGIC, LP_MIN(incoming->size, LP_WIRE_MAGIC_SIZE)) != 0) {
        lp_link_fail(link, LP_END_MISMATCH, "what listens at %s is not a program built with Lapse",
                     link->endpoint->name);
    } else if (incoming->size >= LP_WIRE_GREETING_SIZE) {
        link->is_greeted = lp_read_greeting(incoming->bytes, &theirs);
        link->taken = LP_WIRE_GREETING_SIZE;
        if (!link->is_greeted)
            lp_link_fail(link, LP_END_MISMATCH,
                         "the program at %s speaks protocol %u with trace format %u, and this "
                         "lapse protocol %u with format %u; use the lapse that it was built with",
                         link->endpoint->name, theirs.protocol, theirs.format,
                         (unsigned)LP_WIRE_VERSION, (unsigned)LP_FORMAT_VERSION);
    }
}

static const char *reason_for(lp_refusal refusal) {
    switch (refusal) {
    case LP_REFUSAL_OTHER_USER:
        return "it cannot tell that you are its user; set the same LAPSE_TOKEN on both sides";
    case LP_REFUSAL_NO_TOKEN:
        return "it asks for its token; set LAPSE_TOKEN";
    case LP_REFUSAL_WRONG_TOKEN:
        return "LAPSE_TOKEN is not the one that it has";
    case LP_REFUSAL_BUSY:
        return "it has as many readers as it takes";
    case LP_REFUSAL_NO_FLIGHT_RECORDER:
        return "it records on demand, and has no flight recorder (LAPSE_FLIGHT)";
    default:
        return "it does not know what was asked of it";
    }
}

static void hear_admission(lp_link *link, lp_input item) {
    lp_input body = lp_is_block(item) ? lp_input_of(NULL, 0) : lp_message_body(item.at);
    if (*item.at == LP_MESSAGE_WELCOME) {
        link->start_time = lp_clamp_time(lp_get_signed(&body));
        link->is_welcome = true;
        return;
    }
    link->refusal = (lp_refusal)lp_get_at_most(&body, UINT8_MAX);
    lp_link_fail(link, LP_END_REFUSED, "the program at %s refused: %s", link->endpoint->name,
                 reason_for(link->refusal));
}

static lp_input cut_item(lp_link *link) {
    const lp_input none = lp_input_of(NULL, 0);
    lp_input rest =
        lp_input_of(link->incoming.bytes + link->taken, link->incoming.size - link->taken);
    bool is_block = rest.left && lp_is_block(rest);
    if (rest.left < (is_block ? LP_BLOCK_HEADER_SIZE : LP_MESSAGE_HEADER_SIZE))
        return none;
    uint64_t size = is_block ? lp_block_size(rest.at) : lp_message_size(rest.at);
    bool is_possible = is_block ? size != 0 : size <= LP_MAX_PROGRAM_MESSAGE;
    if (is_possible && size > rest.left)
        return none;
    if (!is_possible || (is_block && !lp_block_is_intact(rest.at, size))) {
        lp_link_fail(link, LP_END_LOST, "%s sent damaged data", link->endpoint->name);
        return none;
    }
    link->taken += size;
    return lp_get_bytes(&rest, size);
}

lp_input lp_link_next(lp_link *link) {
    if (!link->is_greeted && link->incoming.size && !link->end)
        hear_greeting(link);
    while (link->is_greeted && !link->end) {
        lp_input item = cut_item(link);
        if (link->is_welcome || !item.left)
            return item;
        hear_admission(link, item);
    }
    return lp_input_of(NULL, 0);
}
