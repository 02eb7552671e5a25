#include "writer.h"

#include "../format/zone_unpacker.h"
#include "checkpoint_writer.h"
#include "node_writer.h"
#include "summary_writer.h"

#define WRITER_BYTES_PER_CHECKPOINT (4u << 20)

struct lp_writer {
    lp_block_output output;
    lp_writer_totals totals;
    lp_index index;
    /* After a malformed block, or once memory has run out, the index no longer describes the file.
     * Blocks still go out, and readers go through those after the last checkpoint themselves. */
    bool index_failed;
    lp_node_writer nodes;
    lp_summary_writer summaries;
    lp_checkpoint_writer checkpoints;
    lp_zone_unpacker *unpacker; /* made for the first zone block that comes as bytes alone */
    lp_zone_block unpacked;
    int64_t data_until, marked_until;
};

lp_writer *lp_writer_create(const lp_file_identity *identity, lp_write_function *write,
                            void *context) {
    lp_writer *writer = (lp_writer *)lp_calloc(1, sizeof *writer);
    if (!writer)
        return NULL;
    writer->output.write = write;
    writer->output.context = context;
    writer->data_until = writer->marked_until = INT64_MIN;
    lp_writer_set_intervals(writer, LP_ZONES_PER_SUMMARY, WRITER_BYTES_PER_CHECKPOINT);
    lp_file_header header = {LP_FORMAT_VERSION, identity->start_time, identity->recording_id};
    uint8_t bytes[LP_FILE_HEADER_SIZE];
    lp_file_write_header(bytes, &header);
    lp_output_bytes(&writer->output, bytes, sizeof bytes);
    return writer;
}

void lp_writer_set_intervals(lp_writer *writer, uint64_t zones_per_summary,
                             uint64_t bytes_per_checkpoint) {
    writer->summaries.zones_per_summary = zones_per_summary;
    writer->checkpoints.least_interval = bytes_per_checkpoint;
}

static const lp_zone_block *writer_unpack(lp_writer *writer, const uint8_t *bytes) {
    if (!writer->unpacker)
        writer->unpacker = (lp_zone_unpacker *)lp_calloc(1, sizeof *writer->unpacker);
    return writer->unpacker && lp_unpack_zones(writer->unpacker, bytes, &writer->unpacked)
               ? &writer->unpacked
               : NULL;
}

/* False if the block could not be taken into the index. */
static bool writer_index_data(lp_writer *writer, const lp_block *block,
                              const lp_block_header *header, uint64_t offset) {
    lp_block_stats block_stats;
    if (!lp_read_block_stats(block->bytes, &block_stats))
        return false;
    bool has_zones = header->type == LP_TYPE_ZONES;
    writer->totals.zones += has_zones ? block_stats.counts[LP_COUNT_FINISHED] : 0;
    uint64_t events = has_zones ? 0 : lp_block_stats_total(&block_stats);
    writer->totals.events += events;
    writer->totals.frames_and_states += header->family <= LAPSE_FAMILY_FRAMES ? events : 0;
    if (header->family == LAPSE_FAMILY_SAMPLES)
        writer->totals.samples += block_stats.counts[LAPSE_EVENT_SAMPLE % LP_TYPES_IN_FAMILY];
    writer->totals.switches += header->family == LAPSE_FAMILY_SWITCHES ? events : 0;
    writer->totals.lost_zones += block_stats.lost_zones;
    writer->data_until = LP_MAX(writer->data_until, header->last_time);
    if (writer->index_failed)
        return false;

    const lp_zone_block *zones = block->decoded;
    if (has_zones && !zones && !block->is_summed_apart &&
        !(zones = writer_unpack(writer, block->bytes)))
        return false;
    lp_input lod = zones ? lp_lod_for_parent(&writer->nodes.maker, zones) : block->lod_for_parent;
    lp_stream *stream = lp_index_add_leaf(&writer->index, header, &block_stats, offset);
    if (!stream || !lp_write_nodes(&writer->nodes, &writer->output, &writer->index, stream, lod))
        return false;
    if (block->is_summed_apart)
        lp_await_sums(&writer->summaries);
    if (has_zones)
        lp_write_summaries(&writer->summaries, &writer->output, &writer->index, header,
                           &block_stats, zones);
    return lp_retire_ended_streams(&writer->checkpoints, &writer->output, &writer->index,
                                   &writer->nodes, header->last_time);
}

/* A reader that starts at the checkpoint sees no time mark before it. */
static void writer_add_checkpoint(lp_writer *writer) {
    lp_write_checkpoint(&writer->checkpoints, &writer->output, &writer->index);
    if (writer->marked_until <= writer->data_until)
        return;
    uint8_t mark[LP_BLOCK_HEADER_SIZE];
    lp_write_time_mark(mark, writer->marked_until);
    lp_output_bytes(&writer->output, mark, sizeof mark);
}

void lp_writer_append(void *context, const lp_block *block) {
    lp_writer *writer = (lp_writer *)context;
    if (writer->output.error || block->size < LP_BLOCK_HEADER_SIZE ||
        lp_block_size(block->bytes) != block->size)
        return;
    lp_block_header header = lp_block_read_header(block->bytes);
    if (header.type >= LP_TYPE_NODE)
        return;
    uint64_t offset = writer->output.offset;
    lp_output_bytes(&writer->output, block->bytes, block->size);
    if (header.type == LP_TYPE_ZONES || header.type == LP_TYPE_EVENTS)
        writer->index_failed |= !writer_index_data(writer, block, &header, offset);
    else if (header.type == LP_TYPE_DEFINITIONS || header.type == LP_TYPE_WARNINGS)
        writer->index_failed |=
            !lp_checkpoint_add_metadata(&writer->checkpoints, block->bytes, offset);
    else if (header.type == LP_TYPE_TIME_MARK)
        writer->marked_until = LP_MAX(writer->marked_until, header.last_time);
    if (!writer->index_failed &&
        lp_checkpoint_is_due(&writer->checkpoints, &writer->output, &writer->index))
        writer_add_checkpoint(writer);
}

void lp_writer_add_sums(lp_writer *writer, const lp_summary *sums, size_t count) {
    if (!writer->index_failed && !writer->output.error)
        lp_add_awaited_sums(&writer->summaries, &writer->output, &writer->index, sums, count);
}

int lp_writer_flush(lp_writer *writer) {
    return lp_output_flush(&writer->output);
}

lp_writer_totals lp_writer_get_totals(const lp_writer *writer) {
    lp_writer_totals totals = writer->totals;
    totals.bytes = writer->output.offset;
    return totals;
}

/* Built in place, so that a file is closed even with no memory left. */
static void writer_append_end(lp_writer *writer, bool complete) {
    const uint8_t body[] = {LP_SECTION_BLOCK_STATS, LP_CODEC_RAW, 1, (uint8_t)complete};
    uint8_t bytes[LP_BLOCK_HEADER_SIZE + sizeof body];
    lp_block_header header = {LP_TYPE_END, LP_CODEC_RAW, 0, sizeof bytes, 0, 0, 0};
    memcpy(bytes + LP_BLOCK_HEADER_SIZE, body, sizeof body);
    lp_block_write_header(bytes, &header);
    lp_output_bytes(&writer->output, bytes, sizeof bytes);
}

int lp_writer_close(lp_writer *writer, bool complete) {
    if (!writer->index_failed) {
        lp_write_last_summary(&writer->summaries, &writer->output, &writer->index);
        writer_add_checkpoint(writer);
    }
    writer_append_end(writer, complete);
    int error = lp_output_flush(&writer->output);

    if (writer->unpacker)
        lp_zone_unpacker_free(writer->unpacker);
    lp_free(writer->unpacker);
    lp_zone_block_free(&writer->unpacked);
    lp_checkpoint_writer_free(&writer->checkpoints);
    lp_summary_writer_free(&writer->summaries);
    lp_node_writer_free(&writer->nodes, &writer->index);
    lp_index_free(&writer->index);
    lp_output_free(&writer->output);
    lp_free(writer);
    return error;
}
