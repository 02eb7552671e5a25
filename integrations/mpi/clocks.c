#include "clocks.h"

#include "calls.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#define ROUND_TRIPS 24
/* How far a time in the trace may be from the monotonic clock's. */
#define TRACE_ERROR_NS 250
/* What is passed down the tree ages by at most this part of the time that it takes. */
#define MOST_DRIFT_ONE_IN 10000

/* A program may still communicate while MPI_Finalize deletes its attributes, and a peer may be
 * waiting for that. The last one set goes first, so the second reading is taken when ours goes. The
 * standard has this for MPI_COMM_SELF; MPICH then does the same for MPI_COMM_WORLD. */
#ifdef MPICH
#define LAST_TO_GO MPI_COMM_WORLD
#else
#define LAST_TO_GO MPI_COMM_SELF
#endif

/* At `time` on this rank's clock, rank 0's date was `offset` more. */
typedef struct estimate {
    int64_t time, offset, error;
} estimate;

static MPI_Comm host = MPI_COMM_NULL, leaders = MPI_COMM_NULL;
static estimate at_start;

static int64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static void answer(MPI_Comm group, int asker, const estimate *own) {
    lp_real.Send(own, 3, MPI_INT64_T, asker, 0, group);
    for (int i = 0; i < ROUND_TRIPS; i++) {
        lp_real.Recv(NULL, 0, MPI_INT64_T, asker, 0, group, MPI_STATUS_IGNORE);
        int64_t now = read_clock(CLOCK_MONOTONIC);
        lp_real.Send(&now, 1, MPI_INT64_T, asker, 0, group);
    }
}

static estimate ask(MPI_Comm group, int answerer) {
    estimate theirs, best = {.error = INT64_MAX};
    bool is_same_clock = group == host;
    lp_real.Recv(&theirs, 3, MPI_INT64_T, answerer, 0, group, MPI_STATUS_IGNORE);
    for (int i = 0; i < ROUND_TRIPS; i++) {
        int64_t told, before = read_clock(CLOCK_MONOTONIC);
        lp_real.Send(NULL, 0, MPI_INT64_T, answerer, 0, group);
        lp_real.Recv(&told, 1, MPI_INT64_T, answerer, 0, group, MPI_STATUS_IGNORE);
        int64_t after = read_clock(CLOCK_MONOTONIC), half = (after - before + 1) / 2;
        int64_t error = theirs.error + half + llabs(told - theirs.time) / MOST_DRIFT_ONE_IN;
        is_same_clock = is_same_clock && told >= before && told <= after;
        if (error < best.error)
            best = (estimate){before + half, theirs.offset + told - (before + half), error};
    }
    return is_same_clock ? theirs : best;
}

static void spread(MPI_Comm group, estimate *own) {
    int rank, size;
    PMPI_Comm_rank(group, &rank);
    PMPI_Comm_size(group, &size);
    for (int64_t step = 1; step < size; step *= 2) {
        if (rank < step && rank + step < size)
            answer(group, (int)(rank + step), own);
        else if (rank >= step && rank < 2 * step)
            *own = ask(group, (int)(rank - step));
    }
}

/* `offset` counts only on rank 0. */
static estimate measure(int64_t offset) {
    estimate own = {read_clock(CLOCK_MONOTONIC), offset, TRACE_ERROR_NS};
    if (leaders != MPI_COMM_NULL)
        spread(leaders, &own);
    spread(host, &own);
    return own;
}

static void record(const estimate *own) {
    if (lp_client)
        lp_client->clock_reading(own->time, own->time + own->offset, own->error);
}

/* A change within the errors is no sign of drift, and in a short run it would pass for a large one.
 * The barriers keep a rank's figures from aging while it waits for a late one. */
static int finish(MPI_Comm communicator, int key, void *value, void *unused) {
    (void)communicator, (void)key, (void)value, (void)unused;
    lp_call call = lp_call_enter();
    lp_real.Barrier(host);
    if (leaders != MPI_COMM_NULL)
        lp_real.Barrier(leaders);
    estimate at_end = measure(at_start.offset);
    int64_t change = llabs(at_end.offset - at_start.offset);
    if (change <= at_start.error + at_end.error)
        at_end = (estimate){at_end.time, at_start.offset, at_end.error + change};
    record(&at_end);
    PMPI_Comm_free(&host);
    if (leaders != MPI_COMM_NULL)
        PMPI_Comm_free(&leaders);
    return lp_call_end(call, MPI_SUCCESS);
}

void lp_clocks_start(void) {
    const char *wanted = getenv("LAPSE_MPI_CLOCKS");
    int rank_on_host, key;
    if (wanted && strcmp(wanted, "0") == 0)
        return;
    PMPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    PMPI_Comm_rank(host, &rank_on_host);
    PMPI_Comm_split(MPI_COMM_WORLD, rank_on_host == 0 ? 0 : MPI_UNDEFINED, 0, &leaders);
    at_start = measure(read_clock(CLOCK_REALTIME) - read_clock(CLOCK_MONOTONIC));
    record(&at_start);
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, finish, &key, NULL);
    PMPI_Comm_set_attr(LAST_TO_GO, key, NULL);
}
