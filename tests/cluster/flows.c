/* Two ranks that make communicators and send messages in every way, and in ways that might trip the
 * MPI layer. No two messages in a row have one size, so a flow's ends can be checked against each
 * other. Rank 0 prints how many messages there were. With an argument it uses only a session. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE
#define CHECK(condition) ((condition) ? (void)0 : fail(#condition, __LINE__))
#define ROOM 200000

static int rank, messages, handled_errors;
static char out[ROOM], in[ROOM], spare[ROOM], attached[16 * ROOM];

static void fail(const char *condition, int line) {
    (void)fprintf(stderr, "rank %d, line %d: %s\n", rank, line, condition);
    exit(1);
}

/* Both ranks call it once for each message. */
static int next_size(void) {
    return ++messages;
}

static int peer_in(MPI_Comm communicator) {
    int has_two_sides, own;
    MPI_Comm_test_inter(communicator, &has_two_sides);
    MPI_Comm_rank(communicator, &own);
    return has_two_sides ? 0 : 1 - own;
}

static void pass_one(MPI_Comm communicator, int tag) {
    int size = next_size();
    if (rank == 0)
        MPI_Send(out, size, MPI_CHAR, peer_in(communicator), tag, communicator);
    else
        MPI_Recv(in, ROOM, MPI_CHAR, peer_in(communicator), tag, communicator, IGNORE);
}

/* A message on each, all with one tag, received in the opposite order. */
static void cross(MPI_Comm *all, int count) {
    for (int i = 0; i < count; i++) {
        int size = next_size();
        MPI_Comm last = all[count - 1 - i];
        if (rank == 0)
            MPI_Bsend(out, size, MPI_CHAR, peer_in(all[i]), 0, all[i]);
        else
            MPI_Recv(in, ROOM, MPI_CHAR, peer_in(last), 0, last, IGNORE);
    }
    for (int i = 0; i < count; i++)
        MPI_Comm_free(&all[i]);
}

static int make_one_of_each(MPI_Comm *made) {
    MPI_Comm *next = made, only_first;
    MPI_Group both;
    MPI_Request request;
    int other = 1 - rank, one = 1;
    MPI_Comm_group(WORLD, &both);
    MPI_Cart_create(WORLD, 1, (int[]){2}, (int[]){0}, 0, next++);
    MPI_Cart_sub(made[0], &one, next++);
    MPI_Comm_dup(made[0], next++);
    MPI_Comm_dup_with_info(made[0], MPI_INFO_NULL, next++);
    MPI_Comm_idup(made[0], next++, &request);
    MPI_Wait(&request, IGNORE);
    MPI_Comm_split(WORLD, rank ? MPI_UNDEFINED : 0, 0, &only_first);
    if (only_first != MPI_COMM_NULL)
        MPI_Comm_free(&only_first);
    MPI_Comm_split(WORLD, 0, other, next++);
    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, next++);
    MPI_Comm_create(WORLD, both, next++);
    MPI_Comm_create_group(WORLD, both, 3, next++);
    MPI_Graph_create(WORLD, 2, (int[]){1, 2}, (int[]){1, 0}, 0, next++);
    MPI_Dist_graph_create(WORLD, 1, &rank, &one, &other, &one, MPI_INFO_NULL, 0, next++);
    MPI_Dist_graph_create_adjacent(WORLD, 1, &other, &one, 1, &other, &one, MPI_INFO_NULL, 0,
                                   next++);
    MPI_Comm *bridge = next;
    MPI_Intercomm_create(MPI_COMM_SELF, 0, WORLD, other, 4, next++);
    MPI_Comm_dup(*bridge, next++);
    MPI_Comm_split(*bridge, 0, 0, next++);
    MPI_Intercomm_merge(*bridge, rank, next++);
    MPI_Group_free(&both);
    return (int)(next - made);
}

static void use_twin_communicators(void) {
    MPI_Comm all[64];
    int count = make_one_of_each(all);
    cross(all, count + make_one_of_each(all + count));
}

/* Open MPI gives the request a new handle at each start, as the last message is still under way. */
static void restart_buffered_send(void) {
    MPI_Request request;
    const int size = ROOM / 2, times = 5;
    messages += times;
    if (rank == 0) {
        MPI_Bsend_init(out, size, MPI_CHAR, 1, 0, WORLD, &request);
        for (int i = 0; i < times; i++) {
            MPI_Start(&request);
            MPI_Wait(&request, IGNORE);
        }
        MPI_Request_free(&request);
    }
    MPI_Barrier(WORLD);
    for (int i = 0; rank == 1 && i < times; i++)
        MPI_Recv(in, size, MPI_CHAR, 0, 0, WORLD, IGNORE);
    pass_one(WORLD, 0);
}

static void complete_out_of_order(void) {
    MPI_Request first, cancelled, second;
    if (rank == 1) {
        MPI_Irecv(spare, 1000, MPI_CHAR, 0, 1, WORLD, &first);
        MPI_Irecv(spare + 1000, 1000, MPI_CHAR, 0, 1, WORLD, &cancelled);
        MPI_Irecv(spare + 2000, 1000, MPI_CHAR, 0, 1, WORLD, &second);
        MPI_Cancel(&cancelled);
    }
    MPI_Barrier(WORLD);
    for (int i = 0; i < 2; i++) {
        int size = next_size();
        if (rank == 0)
            MPI_Send(out, size, MPI_CHAR, 1, 1, WORLD);
    }
    pass_one(WORLD, 1);
    if (rank == 1) {
        MPI_Wait(&second, IGNORE);
        MPI_Wait(&first, IGNORE);
        MPI_Request_free(&cancelled);
    }
    pass_one(WORLD, 1);

    int low = next_size(), high = next_size();
    if (rank == 0) {
        MPI_Bsend(out, low, MPI_CHAR, 1, 2, WORLD);
        MPI_Bsend(out, high, MPI_CHAR, 1, 2 + 1024, WORLD);
    } else {
        MPI_Recv(in, ROOM, MPI_CHAR, 0, 2 + 1024, WORLD, IGNORE);
        MPI_Recv(in, ROOM, MPI_CHAR, 0, 2, WORLD, IGNORE);
    }
}

static void count_error(MPI_Comm *communicator, int *error, ...) {
    (void)communicator, (void)error;
    handled_errors++;
}

/* Messages that are too long for their receives have tag 9, and their sizes differ at the ends. */
static void carry_on_after_errors(void) {
    MPI_Errhandler handler;
    MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    messages += 2;
    if (rank == 0) {
        MPI_Send(out, 8, MPI_CHAR, 1, 9, WORLD);
        MPI_Send(out, 8, MPI_CHAR, 1, 9, WORLD);
    } else {
        CHECK(MPI_Recv(in, 4, MPI_CHAR, 0, 9, WORLD, IGNORE) != MPI_SUCCESS);
        MPI_Irecv(in, 4, MPI_CHAR, 0, 9, WORLD, &requests[0]);
        CHECK(MPI_Waitall(2, requests, (MPI_Status[2]){0}) != MPI_SUCCESS);
        CHECK(handled_errors == 2);
    }
    pass_one(WORLD, 9);
    MPI_Errhandler_free(&handler);
}

#if MPI_VERSION >= 4
/* Each large-count call meets a plain one. */
static void use_large_counts(void) {
    MPI_Request request;
    for (int way = 0; way < 4; way++) {
        int size = next_size();
        request = MPI_REQUEST_NULL;
        if (rank == 1)
            MPI_Recv(in, ROOM, MPI_CHAR, 0, 5, WORLD, IGNORE);
        else if (way == 0)
            MPI_Send_c(out, size, MPI_CHAR, 1, 5, WORLD);
        else if (way == 1)
            MPI_Bsend_c(out, size, MPI_CHAR, 1, 5, WORLD);
        else if (way == 2)
            MPI_Issend_c(out, size, MPI_CHAR, 1, 5, WORLD, &request);
        else if (MPI_Send_init_c(out, size, MPI_CHAR, 1, 5, WORLD, &request) == MPI_SUCCESS)
            MPI_Start(&request);
        MPI_Wait(&request, IGNORE);
        if (request != MPI_REQUEST_NULL)
            MPI_Request_free(&request);
        size = next_size();
        if (rank == 0)
            MPI_Send(out, size, MPI_CHAR, 1, 5, WORLD);
        else if (way % 2)
            MPI_Recv_c(in, ROOM, MPI_CHAR, 0, 5, WORLD, IGNORE);
        else if (MPI_Irecv_c(in, ROOM, MPI_CHAR, 0, 5, WORLD, &request) == MPI_SUCCESS)
            MPI_Wait(&request, IGNORE);
    }
    int other = 1 - rank, size = next_size();
    messages += 5;
    MPI_Sendrecv_c(out, size, MPI_CHAR, other, 5, in, size, MPI_CHAR, other, 5, WORLD, IGNORE);
    MPI_Isendrecv(out, size + 1, MPI_CHAR, other, 5, in, size + 1, MPI_CHAR, other, 5, WORLD,
                  &request);
    MPI_Wait(&request, IGNORE);
    MPI_Isendrecv_replace_c(in, size + 2, MPI_CHAR, other, 5, other, 5, WORLD, &request);
    MPI_Wait(&request, IGNORE);
    pass_one(WORLD, 5);
    MPI_Allgatherv_c(out, 3, MPI_CHAR, in, (MPI_Count[]){3, 3}, (MPI_Aint[]){0, 3}, MPI_CHAR,
                     WORLD);
}

/* Two pairs with one tag, which the ranks start in opposite orders. */
static void use_partitions(void) {
    MPI_Request pairs[2];
    for (int i = 0; i < 2; i++) {
        if (rank == 0)
            MPI_Psend_init(out, 2, 500 + i, MPI_CHAR, 1, 6, WORLD, MPI_INFO_NULL, &pairs[i]);
        else
            MPI_Precv_init(i ? in : spare, 2, 500 + i, MPI_CHAR, 0, 6, WORLD, MPI_INFO_NULL,
                           &pairs[i]);
    }
    for (int round = 0; round < 2; round++) {
        messages += 2;
        MPI_Start(&pairs[rank]);
        MPI_Start(&pairs[1 - rank]);
        for (int i = 0; rank == 0 && i < 2; i++)
            MPI_Pready_range(0, 1, pairs[i]);
        MPI_Wait(&pairs[0], IGNORE);
        MPI_Wait(&pairs[1], IGNORE);
        pass_one(WORLD, 6);
    }
    MPI_Request_free(&pairs[0]);
    MPI_Request_free(&pairs[1]);
}

static MPI_Session use_session(void) {
    MPI_Session session;
    MPI_Group both;
    MPI_Comm all[3];
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &both);
    MPI_Group_rank(both, &rank);
    MPI_Buffer_attach(attached, sizeof attached);
    for (int i = 0; i < 2; i++)
        MPI_Comm_create_from_group(both, "twin", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &all[i]);
    MPI_Comm_dup(all[0], &all[2]);
    cross(all, 3);
    MPI_Buffer_detach(&(void *){0}, &(int){0});
    MPI_Group_free(&both);
    return session;
}
#endif

/* Rank 1 only gets to MPI_Finalize once rank 0 is inside it. */
static int stop_server(MPI_Comm communicator, int key, void *value, void *unused) {
    (void)communicator, (void)key, (void)value, (void)unused;
    pass_one(WORLD, 7);
    return MPI_SUCCESS;
}

static void stop_in_finalize(MPI_Comm communicator) {
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, stop_server, &key, NULL);
    if (rank == 0)
        MPI_Comm_set_attr(communicator, key, NULL);
    else
        pass_one(WORLD, 7);
}

static void use_world(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
#if MPI_VERSION >= 4
    MPI_Session session = use_session();
    MPI_Session_finalize(&session);
#endif
    MPI_Buffer_attach(attached, sizeof attached);
    use_twin_communicators();
    restart_buffered_send();
    complete_out_of_order();
#if MPI_VERSION >= 4
    use_large_counts();
    use_partitions();
#endif
    carry_on_after_errors();
    stop_in_finalize(MPI_COMM_SELF);
#ifdef MPICH
    stop_in_finalize(WORLD);
#endif
    MPI_Finalize();
}

int main(int count, char **words) {
    (void)words;
    if (count == 1)
        use_world();
#if MPI_VERSION >= 4
    if (count > 1) {
        MPI_Session session = use_session();
        MPI_Session_finalize(&session);
    }
#endif
    if (rank == 0)
        printf("%d\n", messages);
    return 0;
}
