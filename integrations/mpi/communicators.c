#include "communicators.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

/* What an id is made from. */
enum {
    WORLD = 1,
    SELF,
    MEMBER,
    DUPLICATE,
    CHILD
};

int lp_world_rank;
static int attribute = MPI_KEYVAL_INVALID;
static bool has_world;
static lp_communicator no_parent;
static pthread_mutex_t channels_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t first_use_lock = PTHREAD_MUTEX_INITIALIZER;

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

static int compare_channels(const void *left, const void *right) {
    uint64_t a = ((const lp_channel *)left)->key, b = ((const lp_channel *)right)->key;
    return (a > b) - (a < b);
}

lp_channel *lp_channel_lock(lp_communicator *communicator, uint64_t key) {
    lp_channel wanted = {.key = key}, *added = NULL;
    pthread_mutex_lock(&channels_lock);
    lp_channel **node = tfind(&wanted, &communicator->channels, compare_channels);
    if (!node && (added = malloc(sizeof *added))) {
        *added = wanted;
        node = tsearch(added, &communicator->channels, compare_channels);
    }
    if (node)
        return *node;
    pthread_mutex_unlock(&channels_lock);
    free(added);
    return NULL;
}

void lp_channel_unlock(void) {
    pthread_mutex_unlock(&channels_lock);
}

static lp_communicator *create(uint64_t id, bool was_seen_made) {
    lp_communicator *created = calloc(1, sizeof *created);
    if (!created)
        return NULL;
    atomic_init(&created->holders, 1);
    created->id = id;
    created->was_seen_made = was_seen_made;
    return created;
}

static lp_communicator *attach(MPI_Comm handle, uint64_t id, bool was_seen_made) {
    lp_communicator *created = create(id, was_seen_made);
    if (!created || PMPI_Comm_set_attr(handle, attribute, created) == MPI_SUCCESS)
        return created;
    lp_communicator_release(created);
    return NULL;
}

static lp_communicator *find(MPI_Comm handle) {
    void *value = NULL;
    int is_found = 0;
    if (attribute != MPI_KEYVAL_INVALID && handle != MPI_COMM_NULL)
        PMPI_Comm_get_attr(handle, attribute, (void *)&value, &is_found);
    return is_found ? value : NULL;
}

static int on_duplicate(MPI_Comm handle, int key, void *unused, void *value, void *copy,
                        int *is_copied) {
    lp_communicator *original = value, *created = NULL;
    (void)handle, (void)key, (void)unused;
    if (original->was_seen_made)
        created = create(lp_mix(lp_mix(original->id, DUPLICATE), ++original->duplicates), true);
    *(void **)copy = created;
    *is_copied = created != NULL;
    return MPI_SUCCESS;
}

static int on_free(MPI_Comm handle, int key, void *value, void *unused) {
    (void)handle, (void)key, (void)unused;
    lp_communicator_release(value);
    return MPI_SUCCESS;
}

#if MPI_VERSION >= 4
static MPI_Session open_session = MPI_SESSION_NULL; /* one of them */
#endif

/* False once MPI has ended. */
static bool get_world(MPI_Group *world) {
#if MPI_VERSION >= 4
    if (!has_world && open_session != MPI_SESSION_NULL)
        return PMPI_Group_from_session_pset(open_session, "mpi://WORLD", world) == MPI_SUCCESS;
#endif
    return has_world && PMPI_Comm_group(MPI_COMM_WORLD, world) == MPI_SUCCESS;
}

/* The attribute lasts for as long as MPI is started in either way. */
static void follow_lifetime(void) {
    MPI_Group world;
    if (!get_world(&world)) {
        attribute = MPI_KEYVAL_INVALID;
        return;
    }
    if (attribute == MPI_KEYVAL_INVALID) {
        PMPI_Group_rank(world, &lp_world_rank);
        lp_client->set_rank(lp_world_rank);
        PMPI_Comm_create_keyval(on_duplicate, on_free, &attribute, NULL);
    }
    PMPI_Group_free(&world);
}

void lp_world_start(void) {
    MPI_Comm spawner;
    has_world = true;
    follow_lifetime();
    attach(MPI_COMM_WORLD, WORLD, true);
    attach(MPI_COMM_SELF, SELF, true);
    if (PMPI_Comm_get_parent(&spawner) == MPI_SUCCESS)
        lp_communicator_formed(MPI_COMM_NULL, 0, spawner);
}

void lp_world_finish(void) {
    has_world = false;
    follow_lifetime();
}

#if MPI_VERSION >= 4
void lp_session_start(MPI_Session session) {
    pthread_mutex_lock(&first_use_lock);
    if (open_session == MPI_SESSION_NULL)
        open_session = session;
    follow_lifetime();
    pthread_mutex_unlock(&first_use_lock);
}

void lp_session_finish(MPI_Session session) {
    pthread_mutex_lock(&first_use_lock);
    if (open_session == session)
        open_session = MPI_SESSION_NULL;
    follow_lifetime();
    pthread_mutex_unlock(&first_use_lock);
}
#endif

/* Leaves `count` 0 if memory runs out. */
static int *translate(MPI_Group group, int *count, MPI_Group world) {
    int *ranks = calloc((size_t)*count + 1, sizeof *ranks);
    int *places = calloc((size_t)*count + 1, sizeof *places);
    *count = ranks && places ? *count : 0;
    for (int i = 0; i < *count; i++)
        places[i] = i;
    if (*count)
        PMPI_Group_translate_ranks(group, *count, places, world, ranks);
    free(places);
    return ranks;
}

/* The world ranks of the other side or of this one, from malloc; null if they are the same. */
static int *members_of(MPI_Comm handle, bool is_remote, int *count) {
    MPI_Group group, world;
    *count = 0;
    if (!get_world(&world))
        return NULL;
    (is_remote ? PMPI_Comm_remote_group : PMPI_Comm_group)(handle, &group);
    PMPI_Group_size(group, count);
    int *ranks = group == world ? NULL : translate(group, count, world);
    PMPI_Group_free(&world);
    PMPI_Group_free(&group);
    return ranks;
}

static bool has_two_sides(MPI_Comm handle) {
    int is_inter = 0;
    PMPI_Comm_test_inter(handle, &is_inter);
    return is_inter;
}

/* It does not depend on their order, so that both sides agree. */
static uint64_t hash_members(MPI_Comm handle) {
    uint64_t hash = 0;
    for (int is_remote = has_two_sides(handle), count; is_remote >= 0; is_remote--) {
        int *ranks = members_of(handle, is_remote, &count);
        for (int i = 0; i < count; i++)
            hash += lp_mix(MEMBER, (uint64_t)(ranks ? ranks[i] : i));
        free(ranks);
    }
    return hash;
}

void lp_communicator_derived(MPI_Comm parent, MPI_Comm made) {
    lp_communicator *known = find(parent);
    if (!known || !known->was_seen_made) {
        lp_communicator_formed(MPI_COMM_NULL, 0, made);
        return;
    }
    known->children++;
    if (made != MPI_COMM_NULL)
        attach(made, lp_mix(lp_mix(known->id, CHILD), known->children), true);
}

void lp_communicator_formed(MPI_Comm parent, uint64_t tag, MPI_Comm made) {
    if (attribute == MPI_KEYVAL_INVALID || made == MPI_COMM_NULL)
        return;
    lp_communicator *known = find(parent);
    known = known && known->was_seen_made ? known : &no_parent;
    uint64_t key = lp_mix(hash_members(made), tag);
    lp_channel *channel = lp_channel_lock(known, key);
    if (!channel)
        return;
    uint64_t count = ++channel->count;
    lp_channel_unlock();
    attach(made, lp_mix(lp_mix(known->id, key), count), true);
}

lp_communicator *lp_communicator_of(lp_call call, MPI_Comm handle) {
    if (!call.counts || attribute == MPI_KEYVAL_INVALID || handle == MPI_COMM_NULL)
        return NULL;
    lp_communicator *found = find(handle);
    if (found && found->knows_peers) /* pairs with the store below, which publishes them */
        return found;
    pthread_mutex_lock(&first_use_lock);
    found = find(handle);
    if (!found)
        found = attach(handle, hash_members(handle), false);
    if (found && !found->knows_peers) {
        found->world_ranks = members_of(handle, has_two_sides(handle), &found->peer_count);
        found->knows_peers = true;
    }
    pthread_mutex_unlock(&first_use_lock);
    return found;
}
