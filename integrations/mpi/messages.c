#include "messages.h"

#include <inttypes.h>
#include <stdio.h>

/* Tags this far apart are counted together, since some programs never use one twice. It is a prime,
 * as tags are often made of bit fields. */
#define TAGS_KEPT_APART 4093

lp_message lp_message_received(lp_communicator *communicator, const MPI_Status *status) {
    MPI_Count bytes = 0;
    if (!communicator || status->MPI_SOURCE < 0)
        return (lp_message){0};
    PMPI_Get_elements_x(status, MPI_BYTE, &bytes);
    return (lp_message){.communicator = communicator,
                        .peer = status->MPI_SOURCE,
                        .tag = status->MPI_TAG,
                        .bytes = bytes > 0 ? (int64_t)bytes : 0,
                        .is_incoming = true};
}

bool lp_has_received(int result) {
    int kind;
    return result == MPI_SUCCESS ||
           (PMPI_Error_class(result, &kind) == MPI_SUCCESS && kind == MPI_ERR_TRUNCATE);
}

/* Negative if it is a wildcard, nobody, or of another job. */
static int world_rank_of(const lp_message *message) {
    const lp_communicator *communicator = message->communicator;
    if (!communicator || message->peer < 0 || message->peer >= communicator->peer_count)
        return -1;
    int rank = communicator->world_ranks ? communicator->world_ranks[message->peer] : message->peer;
    return rank == MPI_UNDEFINED ? -1 : rank;
}

static uint64_t counted_tag(const lp_message *message) {
    return (unsigned)message->tag % TAGS_KEPT_APART;
}

/* Null unless the peer and the tag are known. */
static lp_channel *lock_channel(const lp_message *message) {
    int rank = world_rank_of(message);
    if (rank < 0 || message->tag < 0)
        return NULL;
    uint64_t kind = (message->pairing ? 2U : 0U) | message->is_incoming;
    return lp_channel_lock(message->communicator,
                           (uint64_t)rank << 32 | counted_tag(message) << 2 | kind);
}

static uint64_t count_one(const lp_message *message) {
    lp_channel *channel = lock_channel(message);
    if (!channel)
        return 0;
    uint64_t number = ++channel->count;
    lp_channel_unlock();
    return number;
}

static void record_flow(const lp_message *message, uint64_t number) {
    int rank = world_rank_of(message);
    if (rank < 0 || !number)
        return;
    uint64_t peer = (uint64_t)rank, self = (uint64_t)lp_world_rank;
    uint64_t ends = message->is_incoming ? peer << 32 | self : self << 32 | peer;
    uint64_t channel = lp_mix(lp_mix(message->communicator->id, ends), counted_tag(message));
    (message->is_incoming ? lp_client->flow_end : lp_client->flow_begin)(
        lp_mix(lp_mix(channel, message->pairing), number));
}

void lp_message_pair(lp_message *partitioned) {
    partitioned->pairing = 1; /* which chooses the channel of pairings */
    partitioned->pairing += count_one(partitioned);
}

void lp_send_begin(lp_message *sent) {
    sent->number = sent->pairing ? sent->number + 1 : count_one(sent);
    record_flow(sent, sent->number);
}

void lp_send_withdraw(const lp_message *sent) {
    lp_channel *channel = sent->pairing ? NULL : lock_channel(sent);
    if (!channel)
        return;
    if (channel->count == sent->number)
        channel->count--;
    lp_channel_unlock();
}

lp_posted lp_receive_begin(void) {
    static atomic_uint_fast64_t receives;
    return (lp_posted){.order = atomic_fetch_add_explicit(&receives, 1, memory_order_relaxed)};
}

void lp_receive_post(lp_message *asked, lp_posted *posted) {
    *posted = lp_receive_begin();
    if (asked->pairing) {
        posted->number = ++asked->number;
        return;
    }
    lp_channel *channel = lock_channel(asked);
    if (!channel)
        return;
    posted->tag = asked->tag;
    posted->is_queued = true;
    posted->earlier = channel->last;
    *(channel->last ? &channel->last->later : &channel->first) = posted;
    channel->last = posted;
    lp_channel_unlock();
}

static void dequeue(lp_channel *channel, lp_posted *posted) {
    if (!posted->is_queued)
        return;
    *(posted->earlier ? &posted->earlier->later : &channel->first) = posted->later;
    *(posted->later ? &posted->later->earlier : &channel->last) = posted->earlier;
    posted->is_queued = false;
}

void lp_receive_withdraw(const lp_message *asked, lp_posted *posted) {
    lp_channel *channel = lock_channel(asked);
    if (!channel)
        return;
    dequeue(channel, posted);
    lp_channel_unlock();
}

static uint64_t number_receive(const lp_message *message, lp_posted *posted) {
    lp_channel *channel = lock_channel(message);
    if (!channel)
        return 0;
    for (lp_posted *other = channel->first;
         !posted->number && other && other->order < posted->order; other = other->later) {
        if (other->tag == message->tag) {
            other->number = ++channel->count;
            dequeue(channel, other);
        }
    }
    dequeue(channel, posted);
    uint64_t number = posted->number ? posted->number : ++channel->count;
    lp_channel_unlock();
    return number;
}

void lp_receive_abandon(const lp_message *asked, lp_posted *posted) {
    if (!lock_channel(asked))
        return;
    bool is_queued = posted->is_queued;
    lp_channel_unlock();
    if (is_queued)
        number_receive(asked, posted);
}

void lp_receive_end(const lp_message *received, lp_posted *posted) {
    record_flow(received, number_receive(received, posted));
}

void lp_message_describe(lp_call call, const lp_message *message) {
    if (!call.zone || !message->communicator || message->peer == MPI_PROC_NULL)
        return;
    char peer[24] = "any peer", tag[24] = "any tag", line[128];
    int rank = world_rank_of(message);
    if (message->peer != MPI_ANY_SOURCE)
        (void)snprintf(peer, sizeof peer, rank < 0 ? "outside peer" : "peer %d", rank);
    if (message->tag != MPI_ANY_TAG)
        (void)snprintf(tag, sizeof tag, "tag %d", message->tag);
    (void)snprintf(line, sizeof line, "%s, %s, %" PRId64 " bytes %s", peer, tag, message->bytes,
                   message->is_incoming ? "in" : "out");
    lp_client->zone_text(call.zone, line, LAPSE_TERMINATED);
}

void lp_message_note(lp_call call, const lp_message *message) {
    lp_message_describe(call, message);
    if (call.zone && message->communicator && message->peer != MPI_PROC_NULL)
        lp_client->zone_value(call.zone, message->bytes);
}
