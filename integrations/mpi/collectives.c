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

/* On the root's side of an intercommunicator the root is negative, and no rank has a part. */
#define COLLECTIVE(name, ...) EXPANDED_COLLECTIVE(NAME(name), __VA_ARGS__)
#define EXPANDED_COLLECTIVE(...) NAMED_COLLECTIVE(__VA_ARGS__)
#define NAMED_COLLECTIVE(name, parameters, arguments, root, bytes)                       \
    int MPI_##name parameters {                                                          \
        lp_call call = lp_call_begin(LP_MPI_##name);                                     \
        int result = lp_real.name arguments, root_rank = root;                           \
        if (call.zone && result == MPI_SUCCESS)                                          \
            note(call, root_rank, root_rank >= 0 || root_rank == NO_ROOT ? (bytes) : 0); \
        return lp_call_end(call, result);                                                \
    }                                                                                    \
    LP_ALSO_AS_PMPI(name)

#define OUT const void *out, COUNT out_count, MPI_Datatype out_type
#define IN void *in, COUNT in_count, MPI_Datatype in_type
#define OUT_PARTS \
    const void *out, const COUNT out_counts[], const PLACE out_at[], MPI_Datatype out_type
#define IN_PARTS void *in, const COUNT in_counts[], const PLACE in_at[], MPI_Datatype in_type
#define REDUCED const void *out, void *in, COUNT count, MPI_Datatype type, MPI_Op op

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

#define NAME(name) name
#define COUNT int
#define PLACE int
#include "collectives.def"

#if MPI_VERSION >= 4
#define NAME(name) name##_c
#define COUNT MPI_Count
#define PLACE MPI_Aint
#include "collectives.def"
#endif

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
