/* Three ranks that use each kind of call that the MPI layer knows, and check that it still works.
 * With an argument, it is how many milliseconds to go on passing a token round afterwards; "die"
 * kills rank 1 instead. */
#include <lapse/lapse.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define CHECK(condition) ((condition) ? (void)0 : fail(#condition, __LINE__))

enum {
    RANKS = 3,
    MANY = 20
};

static int rank, next, previous;

static void fail(const char *condition, int line) {
    printf("rank %d, line %d: %s\n", rank, line, condition);
    MPI_Abort(WORLD, 1);
}

/* 3 messages. */
static void block(void) {
    LAPSE_ZONE("blocking");
    double numbers[8] = {0};
    MPI_Status status;
    if (rank == 0) {
        MPI_Send(numbers, 5, MPI_DOUBLE, 1, 7, WORLD);
        MPI_Ssend(numbers, 1, MPI_DOUBLE, 1, 8, WORLD);
        MPI_Send(numbers, 1, MPI_DOUBLE, 2, 9, WORLD);
        MPI_Send(numbers, 1, MPI_DOUBLE, MPI_PROC_NULL, 9, WORLD);
    } else if (rank == 1) {
        MPI_Recv(numbers, 8, MPI_DOUBLE, MPI_ANY_SOURCE, 7, WORLD, &status);
        CHECK(status.MPI_SOURCE == 0 && status.MPI_TAG == 7);
        MPI_Probe(0, 8, WORLD, MPI_STATUS_IGNORE);
        MPI_Recv(numbers, 8, MPI_DOUBLE, 0, 8, WORLD, MPI_STATUS_IGNORE);
    } else {
        MPI_Message message;
        MPI_Mprobe(0, 9, WORLD, &message, MPI_STATUS_IGNORE);
        MPI_Mrecv(numbers, 8, MPI_DOUBLE, &message, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(WORLD);
}

static void complete(int way, int count, MPI_Request *requests) {
    int done = 0, flag = 0, indices[2 * MANY];
    for (int left = count; left > 0; left -= done) {
        if (way == 0) {
            MPI_Waitall(done = count, requests, MPI_STATUSES_IGNORE);
        } else if (way == 1) {
            done = MPI_Wait(&requests[left - 1], MPI_STATUS_IGNORE) == MPI_SUCCESS;
        } else if (way == 2) {
            done = MPI_Waitany(count, requests, indices, MPI_STATUS_IGNORE) == MPI_SUCCESS;
        } else if (way == 3) {
            MPI_Waitsome(count, requests, &done, indices, MPI_STATUSES_IGNORE);
        } else if (way == 4) {
            MPI_Test(&requests[left - 1], &done, MPI_STATUS_IGNORE);
        } else if (way == 5) {
            MPI_Testany(count, requests, indices, &done, MPI_STATUS_IGNORE);
        } else if (way == 6) {
            MPI_Testsome(count, requests, &done, indices, MPI_STATUSES_IGNORE);
        } else {
            MPI_Testall(count, requests, &flag, MPI_STATUSES_IGNORE);
            done = flag ? count : 0;
        }
    }
}

/* 8 ways x 20 x 3 ranks = 480 messages. */
static void complete_in_every_way(void) {
    for (int way = 0; way < 8; way++) {
        MPI_Request requests[2 * MANY];
        int received[MANY];
        for (int i = 0; i < MANY; i++) {
            MPI_Irecv(&received[i], 1, MPI_INT, i % 2 ? previous : MPI_ANY_SOURCE, 100 + i % 3,
                      WORLD, &requests[i]);
            MPI_Isend(&rank, 1, MPI_INT, next, 100 + i % 3, WORLD, &requests[MANY + i]);
        }
        complete(way, 2 * MANY, requests);
        CHECK(received[0] == previous && received[MANY - 1] == previous);
    }
}

/* 2 x 3 messages, and a receive that is cancelled. */
static void persist(void) {
    MPI_Request requests[2], cancelled;
    int received = -1;
    MPI_Irecv(&received, 1, MPI_INT, previous, 99, WORLD, &cancelled);
    MPI_Cancel(&cancelled);
    MPI_Wait(&cancelled, MPI_STATUS_IGNORE);
    MPI_Recv_init(&received, 1, MPI_INT, previous, 20, WORLD, &requests[0]);
    MPI_Send_init(&rank, 1, MPI_INT, next, 20, WORLD, &requests[1]);
    for (int round = 0; round < 2; round++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    CHECK(received == previous);
}

/* 2 x 3 messages. */
static void use_other_communicators(void) {
    MPI_Comm copy, reversed;
    int value = rank, own = RANKS - 1 - rank;
    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_split(WORLD, 0, own, &reversed);
    MPI_Sendrecv_replace(&value, 1, MPI_INT, next, 30, previous, 30, copy, MPI_STATUS_IGNORE);
    CHECK(value == previous);
    MPI_Sendrecv(&rank, 1, MPI_INT, (own + 1) % RANKS, 31, &value, 1, MPI_INT, MPI_ANY_SOURCE, 31,
                 reversed, MPI_STATUS_IGNORE);
    CHECK(value == next);
    MPI_Comm_free(&copy);
    MPI_Comm_free(&reversed);
}

static void collect(void) {
    int all[RANKS] = {rank}, sum = rank, ones[RANKS] = {1, 1, 1}, places[RANKS] = {0, 1, 2};
    MPI_Bcast(all, 2, MPI_INT, 1, WORLD);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, WORLD);
    CHECK(all[0] == 1 && sum == 3);
    if (rank == 2)
        MPI_Gatherv(MPI_IN_PLACE, 9, MPI_DATATYPE_NULL, all, ones, places, MPI_INT, 2, WORLD);
    else
        MPI_Gatherv(&rank, 1, MPI_INT, NULL, NULL, NULL, MPI_DATATYPE_NULL, 2, WORLD);
    MPI_Alltoall(places, 1, MPI_INT, all, 1, MPI_INT, WORLD);
    CHECK(all[2] == rank);
}

/* 2 messages. Rank 0 waits for both, and rank 2 is late. */
static void be_late(void) {
    MPI_Request requests[2];
    if (rank == 0) {
        MPI_Irecv(NULL, 0, MPI_INT, 1, 40, WORLD, &requests[0]);
        MPI_Irecv(NULL, 0, MPI_INT, 2, 40, WORLD, &requests[1]);
        MPI_Barrier(WORLD);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    } else if (rank == 1) {
        MPI_Ssend(NULL, 0, MPI_INT, 0, 40, WORLD);
        MPI_Barrier(WORLD);
    } else {
        MPI_Barrier(WORLD);
        usleep(500000);
        MPI_Send(NULL, 0, MPI_INT, 0, 40, WORLD);
    }
}

/* 3 messages. */
static void pass_token(int tag) {
    int token = 0;
    MPI_Sendrecv_replace(&token, 1, MPI_INT, next, tag, previous, tag, WORLD, MPI_STATUS_IGNORE);
}

int main(int count, char **words) {
    MPI_Init(&count, &words);
    MPI_Comm_rank(WORLD, &rank);
    next = (rank + 1) % RANKS;
    previous = (rank + RANKS - 1) % RANKS;
    block();
    if (count > 1 && strcmp(words[1], "die") == 0 && rank == 1)
        (void)raise(SIGKILL);
    complete_in_every_way();
    persist();
    use_other_communicators();
    collect();
    be_late();
    MPI_Pcontrol(0);
    pass_token(50);
    MPI_Pcontrol(1);
    pass_token(50);
    for (long ms = count > 1 ? strtol(words[1], NULL, 10) : 0; ms > 0; ms -= 20) {
        usleep(20000);
        pass_token(60);
    }
    MPI_Finalize();
    return 0;
}
