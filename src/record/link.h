/* The reader's end of a connection to a program that listens: the handshake, and cutting what
 * arrives into checked blocks and messages. See capture/listen/wire.h. */
#ifndef LAPSE_RECORD_LINK_H
#define LAPSE_RECORD_LINK_H

#include "capture/listen/wire.h"
#include "session.h"

typedef struct lp_endpoint {
    char host[LP_HOST_SIZE];
    int port;
    char name[LP_HOST_SIZE + 16];
    char token[LP_TOKEN_SIZE];
    lp_sampling_config sampling; /* what the program is to add while it is attached to */
} lp_endpoint;

bool lp_endpoint_parse(lp_endpoint *endpoint, const char *address, lapse_error *error);

/* Once a function here has failed, `end` and `reason` say why. */
typedef struct lp_link {
    const lp_endpoint *endpoint;
    int socket;
    bool is_greeted, is_welcome;
    int64_t start_time; /* of the trace, once it is welcome */
    lp_refusal refusal;
    lp_buffer incoming;
    size_t taken;
    lp_session_end end;
    bool may_come_later; /* of LP_END_UNREACHABLE */
    lapse_error reason;
} lp_link;

/* Makes one attempt, of a few seconds at most, and says hello. Close it whether or not it fails. */
bool lp_link_open(lp_link *link, const lp_endpoint *endpoint, lp_attach_mode mode);
void lp_link_close(lp_link *link);
void lp_link_fail(lp_link *link, lp_session_end end, const char *format, ...) LAPSE_PRINTF(3, 4);

void lp_link_send(lp_link *link, lp_message_type type, const lp_buffer *body);
/* Waits up to timeout_ms. True if something came. */
bool lp_link_receive(lp_link *link, int timeout_ms);
/* The next whole block or message of what has come after the welcome, valid until the next receive.
 * It is empty if there is none. */
lp_input lp_link_next(lp_link *link);

static inline bool lp_is_block(lp_input item) {
    return *item.at == (uint8_t)LP_BLOCK_MAGIC[0];
}

#endif
