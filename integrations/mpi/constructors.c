/* The calls that make communicators, other than by duplicating one. They have no zones. */
#include "communicators.h"

#define CONSTRUCTOR(name, parameters, arguments, note) \
    int MPI_##name parameters {                        \
        lp_call call = lp_call_enter();                \
        int result = lp_real.name arguments;           \
        if (call.counts && result == MPI_SUCCESS)      \
            note;                                      \
        return lp_call_end(call, result);              \
    }                                                  \
    LP_ALSO_AS_PMPI(name)

#define FROM MPI_Comm parent
#define MADE MPI_Comm *made
#define DERIVED lp_communicator_derived(parent, *made)
#define FORMED lp_communicator_formed(MPI_COMM_NULL, 0, *made)

/* clang-format off */
CONSTRUCTOR(Comm_create, (FROM, MPI_Group group, MADE), (parent, group, made), DERIVED);
CONSTRUCTOR(Comm_split, (FROM, int color, int key, MADE), (parent, color, key, made), DERIVED);
CONSTRUCTOR(Comm_split_type, (FROM, int type, int key, MPI_Info info, MADE),
            (parent, type, key, info, made), DERIVED);
CONSTRUCTOR(Intercomm_merge, (FROM, int is_high, MADE), (parent, is_high, made), DERIVED);
CONSTRUCTOR(Cart_create,
            (FROM, int count, const int sizes[], const int wraps[], int reorders, MADE),
            (parent, count, sizes, wraps, reorders, made), DERIVED);
CONSTRUCTOR(Cart_sub, (FROM, const int kept[], MADE), (parent, kept, made), DERIVED);
CONSTRUCTOR(Graph_create,
            (FROM, int count, const int index[], const int edges[], int reorders, MADE),
            (parent, count, index, edges, reorders, made), DERIVED);
CONSTRUCTOR(Dist_graph_create,
            (FROM, int count, const int sources[], const int degrees[], const int targets[],
             const int weights[], MPI_Info info, int reorders, MADE),
            (parent, count, sources, degrees, targets, weights, info, reorders, made), DERIVED);
CONSTRUCTOR(Dist_graph_create_adjacent,
            (FROM, int in_count, const int sources[], const int in_weights[], int out_count,
             const int targets[], const int out_weights[], MPI_Info info, int reorders, MADE),
            (parent, in_count, sources, in_weights, out_count, targets, out_weights, info, reorders,
             made), DERIVED);

CONSTRUCTOR(Comm_create_group, (FROM, MPI_Group group, int tag, MADE), (parent, group, tag, made),
            lp_communicator_formed(parent, (uint64_t)tag, *made));
CONSTRUCTOR(Intercomm_create,
            (MPI_Comm local, int leader, MPI_Comm bridge, int remote_leader, int tag, MADE),
            (local, leader, bridge, remote_leader, tag, made), FORMED);
CONSTRUCTOR(Comm_accept, (const char *port, MPI_Info info, int root, MPI_Comm local, MADE),
            (port, info, root, local, made), FORMED);
CONSTRUCTOR(Comm_connect, (const char *port, MPI_Info info, int root, MPI_Comm local, MADE),
            (port, info, root, local, made), FORMED);
CONSTRUCTOR(Comm_join, (int socket, MADE), (socket, made), FORMED);
/* clang-format on */

#if MPI_VERSION >= 4
static void note_tagged(const char *tag, MPI_Comm made) {
    uint64_t hash = 0;
    for (; tag && *tag; tag++)
        hash = lp_mix(hash, (unsigned char)*tag);
    lp_communicator_formed(MPI_COMM_NULL, hash, made);
}

/* clang-format off */
CONSTRUCTOR(Comm_create_from_group,
            (MPI_Group group, const char *tag, MPI_Info info, MPI_Errhandler handler, MADE),
            (group, tag, info, handler, made), note_tagged(tag, *made));
CONSTRUCTOR(Intercomm_create_from_groups,
            (MPI_Group local, int leader, MPI_Group remote, int remote_leader, const char *tag,
             MPI_Info info, MPI_Errhandler handler, MADE),
            (local, leader, remote, remote_leader, tag, info, handler, made),
            note_tagged(tag, *made));
/* clang-format on */
#endif
