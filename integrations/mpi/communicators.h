/* Gives each communicator an id that is the same on all of its ranks, without a word between them.
 *
 * The ranks of a communicator derive new ones from it in the same order, so an id follows from the
 * parent's and from how many came before. One that is made by its members alone follows from who
 * they are, and from how many they have made. The id is kept in an attribute, which MPI itself
 * passes on to duplicates. Any thread may call these. */
#ifndef LAPSE_MPI_COMMUNICATORS_H
#define LAPSE_MPI_COMMUNICATORS_H

#include "calls.h"

#include <stdatomic.h>

typedef struct lp_communicator {
    atomic_uint holders;
    uint64_t id;
    bool was_seen_made; /* else it got its id at first use, and that tells only its members */
    uint64_t duplicates, children;
    void *channels; /* a search tree */
    atomic_bool knows_peers;
    int peer_count;
    int *world_ranks; /* of the peers; null if they are the same */
} lp_communicator;

/* Something that several ranks count alike, such as the messages from one to another. */
typedef struct lp_channel {
    uint64_t key, count;
    struct lp_posted *first, *last; /* see messages.h */
} lp_channel;

/* Right after MPI_Init and MPI_Finalize, and the same for a session. */
void lp_world_start(void);
void lp_world_finish(void);
#if MPI_VERSION >= 4
void lp_session_start(MPI_Session session);
void lp_session_finish(MPI_Session session);
#endif
extern int lp_world_rank;

/* After a call that is collective over `parent`. `made` may be MPI_COMM_NULL. */
void lp_communicator_derived(MPI_Comm parent, MPI_Comm made);
/* After one that only the members make. `parent` may be MPI_COMM_NULL. `tag` is what tells apart
 * calls that threads make at once. */
void lp_communicator_formed(MPI_Comm parent, uint64_t tag, MPI_Comm made);

/* Null if the call does not count. It knows its peers, and lasts as long as `handle`, or while it
 * is held. */
lp_communicator *lp_communicator_of(lp_call call, MPI_Comm handle);
void lp_communicator_hold(lp_communicator *communicator);
void lp_communicator_release(lp_communicator *communicator);

/* One lock guards all channels. If memory runs out, the result is null and it is not taken. */
lp_channel *lp_channel_lock(lp_communicator *communicator, uint64_t key);
void lp_channel_unlock(void);

static inline uint64_t lp_mix(uint64_t seed, uint64_t number) {
    uint64_t bits = (seed ^ seed >> 31) * 0x9e3779b97f4a7c15u + number + 1;
    bits = (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9u;
    return bits ^ bits >> 32;
}

#endif
