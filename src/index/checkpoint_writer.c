#include "checkpoint_writer.h"

#include "../format/warnings.h"

#define CHECKPOINT_PART_BYTES (1u << 20)
#define CHECKPOINT_SHARE 32        /* they take one part in this of the file, or less */
#define CHECKPOINT_STREAM_BYTES 16 /* what a stream adds at the least */
#define RETIRED_INDEX_INTERVAL_PER_STREAM \
    4096 /* by default, a retired-stream index for each 1,024 new streams */
#define RETIRED_INDEX_MOST_OFFSETS \
    (LP_MAX_BLOCK_SIZE / 2 / LP_MAX_VARINT) /* so that it is one block */
/* More may come for a track just after its end. */
#define RETIRED_INDEX_GRACE_NS INT64_C(3000000000)
#define RETIRED_INDEX_MOST_WAITING 16384 /* streams; with more, there is no grace */

static bool checkpoint_add_offset(lp_checkpoint_writer *checkpoints, uint64_t offset) {
    if (!LP_RESERVE(checkpoints->offsets, checkpoints->offsets_capacity,
                    checkpoints->offset_count + 1))
        return false;
    checkpoints->offsets[checkpoints->offset_count++] = offset;
    return true;
}

bool lp_checkpoint_add_metadata(lp_checkpoint_writer *checkpoints, const uint8_t *block,
                                uint64_t offset) {
    if (lp_block_read_header(block).type == LP_TYPE_DEFINITIONS)
        return checkpoint_add_offset(checkpoints, offset);
    lp_input records = lp_unpack_section(&checkpoints->unpacker, block, LP_SECTION_RECORDS,
                                         LP_MAX_BLOCK_SIZE, &checkpoints->records);
    while (records.left) {
        lapse_warning warning = lp_get_warning(&records);
        uint64_t *latest =
            lp_map_insert(&checkpoints->warnings, lp_warning_key(warning.kind, warning.text));
        if (!latest)
            return false;
        *latest = offset;
    }
    return !checkpoints->records.failed;
}

bool lp_checkpoint_is_due(const lp_checkpoint_writer *checkpoints, const lp_block_output *output,
                          const lp_index *index) {
    uint64_t size = LP_MAX(checkpoints->last_size, index->stream_count * CHECKPOINT_STREAM_BYTES);
    return output->offset - checkpoints->last_offset >=
           LP_MAX(checkpoints->least_interval, size * CHECKPOINT_SHARE);
}

/* Makes a part of the records gathered, if there are more than `bytes` of them. */
static bool checkpoint_end_part(lp_block_output *output, lp_section tag, size_t bytes) {
    if (output->packer.column.size <= bytes)
        return !output->packer.column.failed;
    lp_pack_column(&output->packer, tag);
    bool written = lp_output_plain(output, LP_TYPE_CHECKPOINT_PART);
    lp_pack_begin(&output->packer);
    return written;
}

static int checkpoint_compare_offsets(const void *left, const void *right, void *unused) {
    (void)unused;
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return LP_COMPARE(a, b);
}

static bool checkpoint_write_metadata(const lp_checkpoint_writer *checkpoints,
                                      lp_block_output *output) {
    size_t count = checkpoints->offset_count, position = 0;
    uint64_t *offsets =
        (uint64_t *)lp_calloc(count + checkpoints->warnings.count + 1, sizeof *offsets);
    if (!offsets)
        return false;
    for (size_t i = 0; i < count; i++)
        offsets[i] = checkpoints->offsets[i];
    for (const lp_map_entry *entry; (entry = lp_map_next(&checkpoints->warnings, &position));)
        offsets[count++] = entry->value;
    lp_sort(offsets, count, sizeof *offsets, checkpoint_compare_offsets, NULL);
    bool written = true;
    for (size_t i = 0; i < count && written; i++) {
        uint64_t distance = offsets[i] - (i ? offsets[i - 1] : 0);
        if (distance)
            lp_put_varint(&output->packer.column, distance);
        written = checkpoint_end_part(output, LP_SECTION_METADATA, CHECKPOINT_PART_BYTES);
    }
    lp_free(offsets);
    return written && checkpoint_end_part(output, LP_SECTION_METADATA, 0);
}

static bool checkpoint_write_summaries(lp_block_output *output, const lp_index *index) {
    lp_buffer *column = &output->packer.column;
    for (size_t i = 0; i < index->summary_count; i++) {
        const lp_summary_ref *summary = &index->summaries[i];
        lp_put_varint(column, summary->offset);
        lp_put_varint(column, summary->first_offset);
        lp_put_varint(column, summary->end_offset);
        lp_put_signed(column, summary->begin);
        lp_put_signed(column, summary->last_time - summary->begin);
        if (!checkpoint_end_part(output, LP_SECTION_SUMMARIES, CHECKPOINT_PART_BYTES))
            return false;
    }
    return checkpoint_end_part(output, LP_SECTION_SUMMARIES, 0);
}

static bool checkpoint_write_streams(lp_block_output *output, const lp_index *index) {
    for (size_t i = 0; i < index->stream_count; i++) {
        lp_put_stream(&output->packer.column, &index->streams[i]);
        if (!checkpoint_end_part(output, LP_SECTION_STREAMS, CHECKPOINT_PART_BYTES))
            return false;
    }
    return checkpoint_end_part(output, LP_SECTION_STREAMS, 0);
}

/* States with no roots have just been retired. */
static bool retired_index_track_ended_before(const lp_index *index, lapse_id track, int64_t time) {
    const lp_stream *states = lp_index_find(index, track, LAPSE_FAMILY_STATE);
    return states && states->counts[LAPSE_EVENT_EXIT % LP_TYPES_IN_FAMILY] &&
           (!states->root_count || states->roots[states->root_count - 1].last_time < time);
}

/* It takes the offsets of the definitions along. */
static bool retired_index_write(lp_checkpoint_writer *checkpoints, lp_block_output *output) {
    lp_packer *packer = &output->packer;
    lp_pack_column(packer, LP_SECTION_STREAMS);
    uint64_t *offsets = checkpoints->offsets + checkpoints->retired_index_count;
    for (size_t i = 0; i < checkpoints->offset_count - checkpoints->retired_index_count; i++)
        lp_put_varint(&packer->column, offsets[i] - (i ? offsets[i - 1] : 0));
    lp_pack_column(packer, LP_SECTION_METADATA);
    checkpoints->offset_count = checkpoints->retired_index_count++;
    return checkpoint_add_offset(checkpoints, output->offset) &&
           lp_output_plain(output, LP_TYPE_CHECKPOINT_PART);
}

bool lp_retire_ended_streams(lp_checkpoint_writer *checkpoints, lp_block_output *output,
                             lp_index *index, lp_node_writer *nodes, int64_t time) {
    size_t kept = checkpoints->streams_after_retiring;
    if (index->stream_count <=
            kept + kept / 4 + checkpoints->least_interval / RETIRED_INDEX_INTERVAL_PER_STREAM ||
        checkpoints->offset_count - checkpoints->retired_index_count > RETIRED_INDEX_MOST_OFFSETS)
        return true;
    lp_buffer *column = &output->packer.column;
    lp_pack_begin(&output->packer);
    time = lp_clamp_time(
        index->stream_count > RETIRED_INDEX_MOST_WAITING ? time : time - RETIRED_INDEX_GRACE_NS);
    for (size_t i = 0; i < index->stream_count && column->size < CHECKPOINT_PART_BYTES; i++) {
        lp_stream *stream = &index->streams[i];
        if (!lp_stream_is_silent(stream, time) &&
            !retired_index_track_ended_before(index, stream->track, time))
            continue;
        lp_put_stream(column, stream);
        lp_drop_waiting_lods(nodes, stream);
        stream->root_count = 0;
    }
    lp_index_drop_empty_streams(index);
    checkpoints->streams_after_retiring = index->stream_count;
    return (!column->size && !column->failed) || retired_index_write(checkpoints, output);
}

void lp_write_checkpoint(lp_checkpoint_writer *checkpoints, lp_block_output *output,
                         const lp_index *index) {
    uint64_t first_offset = output->offset;
    lp_packer *packer = &output->packer;
    lp_pack_begin(packer);
    if (checkpoint_write_metadata(checkpoints, output) &&
        checkpoint_write_summaries(output, index) && checkpoint_write_streams(output, index)) {
        lp_put_varint(&packer->column, output->offset);
        lp_put_varint(&packer->column, first_offset);
        lp_put_varint(&packer->column, index->lost_zones);
        lp_put_varint(&packer->column, index->lost_events);
        lp_pack_column(packer, LP_SECTION_BLOCK_STATS);
        lp_output_plain(output, LP_TYPE_CHECKPOINT);
    }
    checkpoints->last_offset = output->offset;
    checkpoints->last_size = output->offset - first_offset;
}

void lp_checkpoint_writer_free(lp_checkpoint_writer *checkpoints) {
    lp_free(checkpoints->offsets);
    lp_map_free(&checkpoints->warnings);
    lp_unpacker_free(&checkpoints->unpacker);
    lp_buffer_free(&checkpoints->records);
}
