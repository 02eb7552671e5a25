/* Ties each receive to its send with a flow, and adds nothing to the message.
 *
 * MPI keeps the order of the messages that have one communicator, sender, receiver and tag. Both
 * sides count those, so the Nth send and the Nth receive arrive at the same flow id. A receive gets
 * its number when it completes, since it may be cancelled or have a wildcard; but first those get
 * theirs that were posted before it for the same peer and tag, and so must have matched earlier.
 * Any thread may call these. */
#ifndef LAPSE_MPI_MESSAGES_H
#define LAPSE_MPI_MESSAGES_H

#include "communicators.h"

/* One side of a message. `peer` is a rank of the communicator, or a wildcard or MPI_PROC_NULL. */
typedef struct lp_message {
    lp_communicator *communicator; /* null: nothing is known, and nothing will be said */
    int peer, tag;
    int64_t bytes;
    bool is_incoming;
    /* Partitioned requests are paired once, in the order of their making, and then count their own
     * messages. 0 for others. */
    uint64_t pairing;
    uint64_t number; /* from 1, once it is counted */
} lp_message;

/* A receive from the time when it is posted. */
typedef struct lp_posted {
    uint64_t order, number;
    int tag;
    bool is_queued; /* on its channel, for a number */
    struct lp_posted *earlier, *later;
} lp_posted;

/* What came, by the status of a receive or a probe. */
lp_message lp_message_received(lp_communicator *communicator, const MPI_Status *status);
/* Whether a receive with this result has taken a message. */
bool lp_has_received(int result);

void lp_message_pair(lp_message *partitioned);

/* Begins a flow, before the send starts. */
void lp_send_begin(lp_message *sent);
/* If nothing was sent after all, the next send takes its number. */
void lp_send_withdraw(const lp_message *sent);

/* Before a call that posts a receive and completes it too. */
lp_posted lp_receive_begin(void);
/* Before one that returns earlier. `posted` must stay in place until it ends or is withdrawn. */
void lp_receive_post(lp_message *asked, lp_posted *posted);
/* It may be cancelled, so it gets a number only if it completes. */
void lp_receive_withdraw(const lp_message *asked, lp_posted *posted);
/* Unless it was withdrawn, it will take its message unseen. */
void lp_receive_abandon(const lp_message *asked, lp_posted *posted);
/* Ends its flow. */
void lp_receive_end(const lp_message *received, lp_posted *posted);

/* Adds a line to the zone's text. */
void lp_message_describe(lp_call call, const lp_message *message);
/* The same, and makes its bytes the zone's value. */
void lp_message_note(lp_call call, const lp_message *message);

#endif
