/* The collective calls. A zone's bytes are this rank's own part, worked out from those arguments
 * that MPI looks at on this rank, and only once it has accepted them. */
#include "calls.h"

#include <inttypes.h>
#include <stdio.h>

#define NO_ROOT INT32_MIN

static void note(lp_call call, int root, int64_t bytes) {
    char text[64];
    int size = root >= 0 ? snprintf(text, sizeof text, "root %d, ", root) : 0;
    (void)snprintf(text + size, sizeof text - (size_t)size, "%" PRId64 " bytes", bytes);
    lp_client->zone_text(call.zone, text, LAPSE_TERMINATED);
    lp_client->zone_value(call.zone, bytes);
}

static int own_rank(MPI_Comm communicator) {
    int rank = 0;
    PMPI_Comm_rank(communicator, &rank);
    return rank;
}

static int peer_count(MPI_Comm communicator) {
    int has_two_sides = 0, size = 0;
    PMPI_Comm_test_inter(communicator, &has_two_sides);
    (has_two_sides ? PMPI_Comm_remote_size : PMPI_Comm_size)(communicator, &size);
    return size;
}

static int64_t sum_over_peers(const int *counts, MPI_Comm communicator) {
    int64_t sum = 0;
    for (int i = peer_count(communicator); i-- > 0;)
        sum += counts[i];
    return sum;
}

/* On the root's side of an intercommunicator the root is negative, and no rank has a part. */
#define COLLECTIVE(name, parameters, arguments, root, bytes)                             \
    int MPI_##name parameters {                                                          \
        lp_call call = lp_call_begin(LP_MPI_##name);                                     \
        int result = lp_real.name arguments, root_rank = root;                           \
        if (call.zone && result == MPI_SUCCESS)                                          \
            note(call, root_rank, root_rank >= 0 || root_rank == NO_ROOT ? (bytes) : 0); \
        return lp_call_end(call, result);                                                \
    }                                                                                    \
    LP_ALSO_AS_PMPI(name)

#define OUT const void *out, int out_count, MPI_Datatype out_type
#define IN void *in, int in_count, MPI_Datatype in_type
#define OUT_PARTS const void *out, const int out_counts[], const int out_at[], MPI_Datatype out_type
#define IN_PARTS void *in, const int in_counts[], const int in_at[], MPI_Datatype in_type
#define REDUCED const void *out, void *in, int count, MPI_Datatype type, MPI_Op op

#define PASS_OUT out, out_count, out_type
#define PASS_IN in, in_count, in_type
#define PASS_OUT_PARTS out, out_counts, out_at, out_type
#define PASS_IN_PARTS in, in_counts, in_at, in_type
#define PASS_REDUCED out, in, count, type, op

#define OUT_BYTES lp_bytes_of(out_count, out_type)
#define IN_BYTES lp_bytes_of(in_count, in_type)
#define OWN_OUT_BYTES lp_bytes_of(out_counts[own_rank(all)], out_type)
#define OWN_IN_BYTES lp_bytes_of(in_counts[own_rank(all)], in_type)
#define BYTES lp_bytes_of(count, type)

/* clang-format off */
COLLECTIVE(Bcast, (void *data, int count, MPI_Datatype type, int root, MPI_Comm all),
           (data, count, type, root, all), root, BYTES);
COLLECTIVE(Ibcast, (void *data, int count, MPI_Datatype type, int root, MPI_Comm all,
                    MPI_Request *request),
           (data, count, type, root, all, request), root, BYTES);
COLLECTIVE(Reduce, (REDUCED, int root, MPI_Comm all), (PASS_REDUCED, root, all), root, BYTES);
COLLECTIVE(Ireduce, (REDUCED, int root, MPI_Comm all, MPI_Request *request),
           (PASS_REDUCED, root, all, request), root, BYTES);
COLLECTIVE(Allreduce, (REDUCED, MPI_Comm all), (PASS_REDUCED, all), NO_ROOT, BYTES);
COLLECTIVE(Iallreduce, (REDUCED, MPI_Comm all, MPI_Request *request), (PASS_REDUCED, all, request),
           NO_ROOT, BYTES);
COLLECTIVE(Scan, (REDUCED, MPI_Comm all), (PASS_REDUCED, all), NO_ROOT, BYTES);
COLLECTIVE(Exscan, (REDUCED, MPI_Comm all), (PASS_REDUCED, all), NO_ROOT, BYTES);
COLLECTIVE(Reduce_scatter_block, (REDUCED, MPI_Comm all), (PASS_REDUCED, all), NO_ROOT, BYTES);
COLLECTIVE(Reduce_scatter, (const void *out, void *in, const int in_counts[], MPI_Datatype in_type,
                            MPI_Op op, MPI_Comm all),
           (out, in, in_counts, in_type, op, all), NO_ROOT, OWN_IN_BYTES);
COLLECTIVE(Gather, (OUT, IN, int root, MPI_Comm all), (PASS_OUT, PASS_IN, root, all), root,
           out == MPI_IN_PLACE ? IN_BYTES : OUT_BYTES);
COLLECTIVE(Gatherv, (OUT, IN_PARTS, int root, MPI_Comm all), (PASS_OUT, PASS_IN_PARTS, root, all),
           root, out == MPI_IN_PLACE ? OWN_IN_BYTES : OUT_BYTES);
COLLECTIVE(Scatter, (OUT, IN, int root, MPI_Comm all), (PASS_OUT, PASS_IN, root, all), root,
           in == MPI_IN_PLACE ? OUT_BYTES : IN_BYTES);
COLLECTIVE(Scatterv, (OUT_PARTS, IN, int root, MPI_Comm all), (PASS_OUT_PARTS, PASS_IN, root, all),
           root, in == MPI_IN_PLACE ? OWN_OUT_BYTES : IN_BYTES);
COLLECTIVE(Allgather, (OUT, IN, MPI_Comm all), (PASS_OUT, PASS_IN, all), NO_ROOT,
           out == MPI_IN_PLACE ? IN_BYTES : OUT_BYTES);
COLLECTIVE(Allgatherv, (OUT, IN_PARTS, MPI_Comm all), (PASS_OUT, PASS_IN_PARTS, all), NO_ROOT,
           out == MPI_IN_PLACE ? OWN_IN_BYTES : OUT_BYTES);
COLLECTIVE(Alltoall, (OUT, IN, MPI_Comm all), (PASS_OUT, PASS_IN, all), NO_ROOT,
           IN_BYTES * peer_count(all));
COLLECTIVE(Alltoallv, (OUT_PARTS, IN_PARTS, MPI_Comm all), (PASS_OUT_PARTS, PASS_IN_PARTS, all),
           NO_ROOT, lp_bytes_of(sum_over_peers(in_counts, all), in_type));
/* clang-format on */

int MPI_Barrier(MPI_Comm all) {
    lp_call call = lp_call_begin(LP_MPI_Barrier);
    return lp_call_end(call, lp_real.Barrier(all));
}
LP_ALSO_AS_PMPI(Barrier);

int MPI_Ibarrier(MPI_Comm all, MPI_Request *request) {
    lp_call call = lp_call_begin(LP_MPI_Ibarrier);
    return lp_call_end(call, lp_real.Ibarrier(all, request));
}
LP_ALSO_AS_PMPI(Ibarrier);
