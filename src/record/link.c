#include "link.h"

#include "common/error.h"
#include "os/tools/connections.h"
#include "os/tools/files.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#define RECEIVE_BYTES (256 << 10)

bool lp_endpoint_parse(lp_endpoint *endpoint, const char *address, lapse_error *error) {
    endpoint->sampling = (lp_sampling_config){0};
    if (!lp_split_address(address, endpoint->host, &endpoint->port) || endpoint->port == 0) {
        lp_set_error(
            error,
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

static bool reach_endpoint(lp_link *link) {
    const lp_endpoint *endpoint = link->endpoint;
    const char *problem = lp_os_connect(endpoint->host, endpoint->port, &link->socket);
    int error = errno;
    if (problem) {
        lp_link_fail(link, LP_END_UNREACHABLE, "cannot find the host %s: %s", endpoint->host,
                     problem);
        return false;
    }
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
    else
        lp_os_send_all(link->socket, bytes->bytes, bytes->size);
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
    if (lp_sampling_is_enabled(&endpoint->sampling))
        lp_put_sampling_wish(&hello, &endpoint->sampling);
    lp_put_greeting(&bytes);
    send_message(link, &bytes, LP_MESSAGE_HELLO, &hello);
    lp_buffer_free(&hello);
    return !link->end;
}

/* A stopped program finds the hello when it runs again. After a reset it cannot send its greeting,
 * and so never gets as far as attaching or suspending. */
void lp_link_close(lp_link *link) {
    if (link->socket >= 0 && !link->is_greeted)
        lp_os_reset_on_closing(link->socket);
    lp_os_close(link->socket);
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
    if (link->end || !lp_os_await_input(link->socket, timeout_ms))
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
    int64_t size = lp_os_receive_some(link->socket, room, RECEIVE_BYTES);
    if (size > 0)
        incoming->size += (size_t)size;
    else if (size < 0)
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
