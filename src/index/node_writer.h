/* Writes the nodes of each stream's forest, with the merged levels of detail of zone streams.
 *
 * A root's level of detail waits in memory for its siblings, stored and already nearly as coarse as
 * its parent needs it. Past a budget, those of idle streams are dropped; a node above one then has
 * no level of detail, which costs a reader a descent and nothing else. */
#ifndef LAPSE_INDEX_NODE_WRITER_H
#define LAPSE_INDEX_NODE_WRITER_H

#include "../format/lod.h"
#include "index.h"
#include "output.h"

/* Working memory for one thread. A zeroed struct is ready. */
typedef struct lp_lod_maker {
    lp_lod fine, coarse;
    lp_buffer stored;
} lp_lod_maker;

/* A zeroed struct is ready. It uses the `attached` of the index's streams. */
typedef struct lp_node_writer {
    size_t memory;         /* of the waiting levels of detail */
    uint64_t swept_offset; /* where the file ended when some were last dropped */
    lp_lod_maker maker;
} lp_node_writer;

/* What a leaf's parent needs of its level of detail. It is valid until the next call, and empty if
 * it would be too large or memory runs out. */
lp_input lp_lod_for_parent(lp_lod_maker *maker, const lp_zone_block *leaf);
void lp_lod_maker_free(lp_lod_maker *maker);

/* Call after each leaf is added, with that, which is empty for events. False if memory ran out. */
bool lp_write_nodes(lp_node_writer *nodes, lp_block_output *output, lp_index *index,
                    lp_stream *stream, lp_input lod);
void lp_drop_waiting_lods(lp_node_writer *nodes, lp_stream *stream);
void lp_node_writer_free(lp_node_writer *nodes, lp_index *index);

#endif
