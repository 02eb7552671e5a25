/* One connection to the listener, from the greeting to the end. It never waits for its peer.
 *
 * Bytes go out from one buffer, which is refilled only when it is empty: first with replies and a
 * status, then with blocks. So an answer overtakes the backlog, and a peer that asks without
 * reading gets no further. */
#ifndef LAPSE_CAPTURE_LISTEN_CONNECTION_H
#define LAPSE_CAPTURE_LISTEN_CONNECTION_H

#include "feed.h"
#include "wire.h"

/* What the connections of one listener share. */
typedef struct lp_listener_state {
    lp_drain *drain;
    unsigned flags; /* as for lapse_listen */
    char token[LP_TOKEN_SIZE];
    bool admits_same_user;
    uint64_t queue_limit;

    unsigned admitted, attached;
    uint64_t attaches;
    bool has_warned_of_tracy;
    bool has_delivered_ending; /* a reader has taken all up to the end of the program */
    uint64_t bytes_sent;
} lp_listener_state;

typedef enum lp_connection_state {
    LP_CONNECTION_UNUSED,
    LP_CONNECTION_GREETING,
    LP_CONNECTION_HELLO,
    LP_CONNECTION_OPEN,
    LP_CONNECTION_ENDING, /* the rest of the feed goes out */
    LP_CONNECTION_CLOSING /* all is said, and the peer is to hang up */
} lp_connection_state;

typedef struct lp_connection {
    lp_connection_state state;
    lp_listener_state *shared;
    lp_os_handle link;
    bool is_admitted, is_reader;
    bool has_borrowed_sampler;
    lp_end_reason end_reason;
    int64_t progress_at;    /* on the trace's clock */
    int64_t next_status_ns; /* on the system's */
    lp_buffer incoming, outgoing;
    size_t sent;
    lp_feed feed;
} lp_connection;

/* Takes over the link. */
void lp_connection_open(lp_connection *connection, lp_listener_state *shared,
                        const lp_os_handle *link);
/* Moves what can be moved now. It may close the connection. */
void lp_connection_serve(lp_connection *connection);
/* Only sends what its feed has, so it may be called in the middle of a round. */
void lp_connection_send_blocks(lp_connection *connection);
/* Completes an open connection's trace; it closes when the peer has taken that. */
void lp_connection_end(lp_connection *connection, lp_end_reason end_reason);
void lp_connection_close(lp_connection *connection);

static inline uint64_t lp_connection_backlog(const lp_connection *connection) {
    return connection->feed.size + connection->outgoing.size - connection->sent;
}

#endif
