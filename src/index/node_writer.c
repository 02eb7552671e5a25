#include "node_writer.h"

#define NODES_LOD_MEMORY (24u << 20)
/* A parent spans about LP_FAN_OUT times as long, so this loses nothing that it would show. */
#define NODES_COARSENING (LP_FAN_OUT / 2)
#define NODES_SIZE_BYTES 4

/* A stream's waiting levels of detail are a stack, each followed by its size. The top one belongs
 * to the last root; the stack may have lost its bottom. */
void lp_drop_waiting_lods(lp_node_writer *nodes, lp_stream *stream) {
    lp_buffer *stack = (lp_buffer *)stream->attached;
    if (!stack)
        return;
    nodes->memory -= sizeof *stack + stack->capacity;
    lp_buffer_free(stack);
    lp_free(stack);
    stream->attached = NULL;
}

static lp_input nodes_coarsen(lp_lod_maker *maker, const lp_lod *lod) {
    int64_t resolution = LP_MIN(lod->resolution, INT64_MAX / NODES_COARSENING);
    lp_lod_begin(&maker->coarse, resolution * NODES_COARSENING, INT64_MIN, INT64_MAX);
    lp_lod_add_lod(&maker->coarse, lod);
    lp_buffer_clear(&maker->stored);
    if (lp_lod_finish(&maker->coarse) && maker->coarse.count <= LP_MAX_STORED_MARKS)
        lp_put_lod(&maker->stored, &maker->coarse);
    return lp_input_of(maker->stored.bytes, maker->stored.failed ? 0 : maker->stored.size);
}

lp_input lp_lod_for_parent(lp_lod_maker *maker, const lp_zone_block *leaf) {
    if (leaf->lod ? leaf->lod->failed : !lp_lod_of_block(&maker->fine, leaf))
        return lp_input_of(NULL, 0);
    return nodes_coarsen(maker, leaf->lod ? leaf->lod : &maker->fine);
}

void lp_lod_maker_free(lp_lod_maker *maker) {
    lp_lod_free(&maker->fine);
    lp_lod_free(&maker->coarse);
    lp_buffer_free(&maker->stored);
}

static void nodes_push_lod(lp_node_writer *nodes, lp_stream *stream, lp_input lod) {
    if (lod.left && !stream->attached) {
        stream->attached = lp_calloc(1, sizeof(lp_buffer));
        nodes->memory += stream->attached ? sizeof(lp_buffer) : 0;
    }
    lp_buffer *stack = (lp_buffer *)stream->attached;
    if (lod.left && stack) {
        size_t capacity = stack->capacity;
        uint8_t size[NODES_SIZE_BYTES];
        lp_write_fixed(size, lod.left, sizeof size);
        lp_put_bytes(stack, lod.at, lod.left);
        lp_put_bytes(stack, size, sizeof size);
        nodes->memory += stack->capacity - capacity;
        if (!stack->failed)
            return;
    }
    lp_drop_waiting_lods(nodes, stream);
}

/* Pops the children's levels of detail and merges them. False if any is missing. */
static bool nodes_merge_lods(lp_node_writer *nodes, lp_stream *stream, const lp_ref *node) {
    lp_buffer *stack = (lp_buffer *)stream->attached;
    lp_input children[LP_FAN_OUT];
    int64_t resolution = lp_lod_resolution(node->first_time, node->last_time);
    for (size_t i = LP_FAN_OUT; i-- > 0;) {
        if (!stack || stack->size == 0)
            return false;
        size_t size = lp_read_u32(stack->bytes + stack->size - NODES_SIZE_BYTES);
        stack->size -= size + NODES_SIZE_BYTES;
        children[i] = lp_input_of(stack->bytes + stack->size, size);
        resolution = LP_MAX(resolution, lp_stored_resolution(children[i]));
    }
    lp_lod_begin(&nodes->maker.fine, resolution, INT64_MIN, INT64_MAX);
    for (size_t i = 0; i < LP_FAN_OUT; i++)
        lp_lod_add_stored(&nodes->maker.fine, children[i], NULL);
    return lp_lod_finish(&nodes->maker.fine);
}

static bool nodes_write_one(lp_node_writer *nodes, lp_block_output *output, lp_stream *stream) {
    const lp_ref *children = stream->roots + stream->root_count - LP_FAN_OUT;
    lp_ref node = lp_ref_above(children, LP_FAN_OUT, output->offset);
    lp_packer *packer = &output->packer;
    lp_pack_begin(packer);
    lp_put_refs(&packer->column, children, LP_FAN_OUT);
    lp_pack_column(packer, LP_SECTION_BLOCK_STATS);

    bool has_lod = nodes_merge_lods(nodes, stream, &node);
    uint64_t leaves = 1;
    for (unsigned level = 0; level < node.level; level++)
        leaves *= LP_FAN_OUT;
    if (has_lod && lp_lod_is_worth_keeping(&nodes->maker.fine, node.count, leaves)) {
        lp_put_lod(&packer->column, &nodes->maker.fine);
        lp_pack_column(packer, LP_SECTION_LOD);
    }
    if (has_lod)
        nodes_push_lod(nodes, stream, nodes_coarsen(&nodes->maker, &nodes->maker.fine));
    else
        lp_drop_waiting_lods(nodes, stream);

    lp_block_header header = {LP_TYPE_NODE,  LP_CODEC_RAW,    stream->family, 0,
                              stream->track, node.first_time, node.last_time};
    lp_stream_add_node(stream, node.offset);
    return lp_output_packed(output, &header);
}

/* Drops the levels of detail of the streams that have been idle longest, until there is room to
 * spare. */
static void nodes_sweep(lp_node_writer *nodes, lp_index *index, uint64_t end_offset) {
    uint64_t idle_before = nodes->swept_offset;
    while (nodes->memory > (size_t)NODES_LOD_MEMORY / 4 * 3 && idle_before < end_offset) {
        idle_before += (end_offset - idle_before + 1) / 2;
        for (size_t i = 0; i < index->stream_count; i++) {
            lp_stream *stream = &index->streams[i];
            if (stream->attached && stream->roots[stream->root_count - 1].offset < idle_before)
                lp_drop_waiting_lods(nodes, stream);
        }
    }
    nodes->swept_offset = idle_before;
}

bool lp_write_nodes(lp_node_writer *nodes, lp_block_output *output, lp_index *index,
                    lp_stream *stream, lp_input lod) {
    nodes_push_lod(nodes, stream, lod);
    while (stream->root_count >= LP_FAN_OUT &&
           stream->roots[stream->root_count - LP_FAN_OUT].level ==
               stream->roots[stream->root_count - 1].level)
        if (!nodes_write_one(nodes, output, stream))
            return false;
    if (nodes->memory > NODES_LOD_MEMORY)
        nodes_sweep(nodes, index, output->offset);
    return true;
}

void lp_node_writer_free(lp_node_writer *nodes, lp_index *index) {
    for (size_t i = 0; i < index->stream_count; i++)
        lp_drop_waiting_lods(nodes, &index->streams[i]);
    lp_lod_maker_free(&nodes->maker);
}
