/* Ties each receive to its send with a flow, and adds nothing to the message.
 *
 * MPI keeps the order of the messages that have one communicator, sender, receiver and tag. Both
 * sides count those, so the Nth send and the Nth receive to complete arrive at the same flow id. If
 * a program completes such receives in another order than it posted them, two flows change places,
 * and still none ends before it begins. Any thread may call these. */
#ifndef LAPSE_MPI_MESSAGES_H
#define LAPSE_MPI_MESSAGES_H

#include "calls.h"

typedef struct lp_communicator lp_communicator;

/* One side of a message. `peer` is a rank of the communicator, or a wildcard or MPI_PROC_NULL. */
typedef struct lp_message {
    lp_communicator *communicator; /* null: nothing is known, and nothing will be said */
    int peer, tag;
    int64_t bytes;
    bool is_incoming;
} lp_message;

/* Right after MPI has started. */
void lp_messages_start(void);

/* Null if the call does not count. It lasts as long as `handle`, or while it is held. */
lp_communicator *lp_communicator_of(lp_call call, MPI_Comm handle);
void lp_communicator_hold(lp_communicator *communicator);
void lp_communicator_release(lp_communicator *communicator);

/* What came, by the status of a receive or a probe. */
lp_message lp_message_received(lp_communicator *communicator, const MPI_Status *status);

/* Begins or ends its flow: call it before a send starts, and after a receive is complete. */
void lp_message_count(const lp_message *message);
/* Adds a line to the zone's text. */
void lp_message_describe(lp_call call, const lp_message *message);
/* The same, and makes its bytes the zone's value. */
void lp_message_note(lp_call call, const lp_message *message);

#endif
