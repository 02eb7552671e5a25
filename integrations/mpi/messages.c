#include "messages.h"

#include <inttypes.h>
#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* Tags this far apart are counted together, since some programs never use one twice. */
#define TAGS_KEPT_APART 1024

struct lp_communicator {
    atomic_uint holders;
    /* Equal on all of its ranks. For a duplicate of MPI_COMM_WORLD it follows from how many were
     * made before; for others from the members. */
    uint64_t id;
    bool descends_from_world;
    uint64_t duplicates;
    int size;
    int *world_ranks; /* of the peers; null if they are the same */
    void *channels;   /* a search tree */
};

typedef struct channel {
    uint64_t key, count;
} channel;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for `channels`, and for making one */
static int attribute = MPI_KEYVAL_INVALID;
static int own_rank;

static uint64_t mix(uint64_t seed, uint64_t number) {
    uint64_t bits = (seed ^ seed >> 31) * 0x9e3779b97f4a7c15u + number + 1;
    bits = (bits ^ bits >> 29) * 0xbf58476d1ce4e5b9u;
    return bits ^ bits >> 32;
}

void lp_communicator_hold(lp_communicator *communicator) {
    atomic_fetch_add(&communicator->holders, 1);
}

void lp_communicator_release(lp_communicator *communicator) {
    if (atomic_fetch_sub(&communicator->holders, 1) > 1)
        return;
    tdestroy(communicator->channels, free);
    free(communicator->world_ranks);
    free(communicator);
}

static lp_communicator *create(uint64_t id, int size, bool descends_from_world) {
    lp_communicator *created = calloc(1, sizeof *created);
    if (!created)
        return NULL;
    atomic_init(&created->holders, 1);
    created->id = id;
    created->size = size;
    created->descends_from_world = descends_from_world;
    return created;
}

/* Others get their attribute at first use, which is not at the same point on every rank. */
static int on_duplicate(MPI_Comm handle, int key, void *unused, void *value, void *copy,
                        int *is_copied) {
    lp_communicator *original = value, *created = NULL;
    (void)handle, (void)key, (void)unused;
    if (original->descends_from_world)
        created = create(mix(original->id, ++original->duplicates), original->size, true);
    *(void **)copy = created;
    *is_copied = created != NULL;
    return MPI_SUCCESS;
}

static int on_free(MPI_Comm handle, int key, void *value, void *unused) {
    (void)handle, (void)key, (void)unused;
    lp_communicator_release(value);
    return MPI_SUCCESS;
}

void lp_messages_start(void) {
    int size;
    PMPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    PMPI_Comm_create_keyval(on_duplicate, on_free, &attribute, NULL);
    lp_communicator *world = create(1, size, true);
    if (world)
        PMPI_Comm_set_attr(MPI_COMM_WORLD, attribute, world);
}

/* Frees the group, and makes its members the peers. The id does not depend on their order, so that
 * both sides of an intercommunicator agree. */
static bool take_members(lp_communicator *communicator, MPI_Group group) {
    MPI_Group world;
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_size(group, &communicator->size);
    size_t size = (size_t)communicator->size;
    free(communicator->world_ranks);
    int *ranks = communicator->world_ranks = calloc(2 * size + 1, sizeof *ranks);
    for (size_t i = 0; ranks && i < size; i++)
        ranks[size + i] = (int)i;
    if (ranks)
        PMPI_Group_translate_ranks(group, communicator->size, ranks + size, world, ranks);
    for (size_t i = 0; ranks && i < size; i++)
        communicator->id += mix(2, (uint64_t)ranks[i]);
    PMPI_Group_free(&world);
    PMPI_Group_free(&group);
    return ranks != NULL;
}

static lp_communicator *find(MPI_Comm handle) {
    void *value = NULL;
    int is_found = 0;
    PMPI_Comm_get_attr(handle, attribute, (void *)&value, &is_found);
    return is_found ? value : NULL;
}

static lp_communicator *attach(MPI_Comm handle) {
    MPI_Group group;
    int has_two_sides = 0;
    if (PMPI_Comm_test_inter(handle, &has_two_sides) != MPI_SUCCESS)
        return NULL;
    lp_communicator *created = create(0, 0, false);
    if (!created)
        return NULL;
    if (PMPI_Comm_group(handle, &group) == MPI_SUCCESS && take_members(created, group) &&
        (!has_two_sides ||
         (PMPI_Comm_remote_group(handle, &group) == MPI_SUCCESS && take_members(created, group))) &&
        PMPI_Comm_set_attr(handle, attribute, created) == MPI_SUCCESS)
        return created;
    lp_communicator_release(created);
    return NULL;
}

lp_communicator *lp_communicator_of(lp_call call, MPI_Comm handle) {
    if (!call.counts || attribute == MPI_KEYVAL_INVALID || handle == MPI_COMM_NULL)
        return NULL;
    lp_communicator *found = find(handle);
    if (found)
        return found;
    pthread_mutex_lock(&lock);
    found = find(handle);
    if (!found)
        found = attach(handle);
    pthread_mutex_unlock(&lock);
    return found;
}

lp_message lp_message_received(lp_communicator *communicator, const MPI_Status *status) {
    int was_cancelled = 0;
    MPI_Count bytes = 0;
    if (!communicator || PMPI_Test_cancelled(status, &was_cancelled) != MPI_SUCCESS ||
        was_cancelled || status->MPI_SOURCE < 0)
        return (lp_message){0};
    PMPI_Get_elements_x(status, MPI_BYTE, &bytes);
    return (lp_message){communicator, status->MPI_SOURCE, status->MPI_TAG,
                        bytes > 0 ? (int64_t)bytes : 0, true};
}

/* Negative if it is a wildcard, nobody, or of another job. */
static int world_rank_of(const lp_message *message) {
    const lp_communicator *communicator = message->communicator;
    if (!communicator || message->peer < 0 || message->peer >= communicator->size)
        return -1;
    int rank = communicator->world_ranks ? communicator->world_ranks[message->peer] : message->peer;
    return rank == MPI_UNDEFINED ? -1 : rank;
}

static int compare_channels(const void *left, const void *right) {
    uint64_t a = ((const channel *)left)->key, b = ((const channel *)right)->key;
    return (a > b) - (a < b);
}

/* From 1; 0 if memory runs out. */
static uint64_t count_on_channel(lp_communicator *communicator, uint64_t key) {
    channel wanted = {key, 0}, *added = NULL;
    pthread_mutex_lock(&lock);
    void *node = tfind(&wanted, &communicator->channels, compare_channels);
    if (!node && (added = malloc(sizeof *added))) {
        *added = wanted;
        node = tsearch(added, &communicator->channels, compare_channels);
        if (!node)
            free(added);
    }
    uint64_t count = node ? ++(*(channel **)node)->count : 0;
    pthread_mutex_unlock(&lock);
    return count;
}

void lp_message_count(const lp_message *message) {
    int rank = world_rank_of(message);
    if (rank < 0)
        return;
    uint64_t peer = (uint64_t)rank, self = (uint64_t)own_rank;
    uint64_t tag = (unsigned)message->tag % TAGS_KEPT_APART;
    uint64_t number =
        count_on_channel(message->communicator, peer << 32 | tag << 1 | message->is_incoming);
    uint64_t ends = message->is_incoming ? peer << 32 | self : self << 32 | peer;
    uint64_t flow = mix(mix(mix(message->communicator->id, ends), tag), number);
    if (number)
        (message->is_incoming ? lp_client->flow_end : lp_client->flow_begin)(flow);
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
