/* Opens a large file without going through it: finds the last checkpoint by searching backwards
 * from the end, which works the same for a closed file, a cut one and one that is still growing. */
#include "store/open/metadata.h"

#define SEARCH_STEP (256u << 10)

typedef struct checkpoint {
    uint64_t first_offset, offset, end_offset; /* of its parts, its closing block, and past that */
    uint64_t lost_zones, lost_events;
} checkpoint;

/* A checkpoint states its own offset, so bytes that were moved or only quoted do not pass. */
static bool read_closing_block(const lp_file *file, uint64_t offset, lp_buffer *bytes,
                               checkpoint *found) {
    if (!lp_file_read_block(file, offset, bytes))
        return false;
    lp_input block_stats = lp_raw_section(bytes->bytes, LP_SECTION_BLOCK_STATS);
    found->offset = lp_get_varint(&block_stats);
    found->first_offset = lp_get_at_most(&block_stats, offset);
    found->lost_zones = lp_get_varint(&block_stats);
    found->lost_events = lp_get_varint(&block_stats);
    found->end_offset = offset + bytes->size;
    return !block_stats.failed && found->offset == offset;
}

/* Only the last candidate is tried: if that is damaged, the whole file had better be checked. */
static bool find_last(const lp_file *file, lp_buffer *bytes, checkpoint *found) {
    for (uint64_t end = file->size; end > LP_FILE_HEADER_SIZE;) {
        uint64_t start = end - LP_MIN(SEARCH_STEP, end - LP_FILE_HEADER_SIZE);
        lp_file_read(file, start, (size_t)(end - start) + LP_BLOCK_HEADER_SIZE - 1, bytes);
        size_t places = bytes->size - LP_MIN(bytes->size, LP_BLOCK_HEADER_SIZE - 1);
        for (const uint8_t *at;
             places && (at = memrchr(bytes->bytes, LP_BLOCK_MAGIC[0], places));) {
            places = (size_t)(at - bytes->bytes);
            size_t size = lp_block_size(at);
            if (size && lp_block_read_header(at).type == LP_TYPE_CHECKPOINT &&
                start + places + size <= file->size)
                return read_closing_block(file, start + places, bytes, found);
        }
        end = start;
    }
    return false;
}

static bool take_summaries(lp_index *index, lp_input records, uint64_t end_offset) {
    while (records.left) {
        lp_summary_ref summary;
        summary.offset = lp_get_at_most(&records, end_offset);
        summary.first_offset = lp_get_at_most(&records, summary.offset);
        summary.end_offset = lp_get_at_most(&records, summary.offset);
        summary.begin = lp_get_time(&records, 0);
        summary.last_time = lp_get_time(&records, summary.begin);
        uint64_t earliest =
            index->summary_count ? index->summaries[index->summary_count - 1].offset : 0;
        if (summary.offset < earliest + LP_BLOCK_HEADER_SIZE ||
            !lp_index_add_summary(index, &summary))
            return false;
    }
    return !records.failed;
}

typedef struct loading {
    lp_workspace *work;
    lp_trace_file *file;
    uint64_t blocks_left; /* that the file has room for, which bounds what its claims can cost */
} loading;

/* A stream that was on a retired-stream index may go on. */
static bool take_stream(loading *load, lp_input *records, uint64_t end_offset) {
    lapse_id track = lp_get_u32(records);
    lp_stream *stream =
        lp_index_stream(&load->file->index, track, (uint16_t)lp_get_at_most(records, UINT16_MAX));
    if (!stream)
        return false;
    size_t count = lp_get_stream_totals(records, stream, end_offset), first = stream->root_count;
    if (count == 0 || count > load->blocks_left ||
        !LP_RESERVE(stream->roots, stream->roots_capacity, first + count))
        return false;
    load->blocks_left -= count;
    for (lp_ref root = {0}; stream->root_count < first + count;)
        stream->roots[stream->root_count++] = root = lp_get_ref(records, &root, end_offset);
    return !records->failed &&
           (!first || stream->roots[first].first_offset > stream->roots[first - 1].offset);
}

typedef struct part {
    lp_buffer bytes, column;
    uint64_t end_offset;      /* of what it may refer to */
    uint64_t metadata_offset; /* the last in the list so far */
    bool is_retired_index;
} part;

static bool take_part(loading *load, part *into, uint64_t offset);

static void free_part(part *freed) {
    lp_buffer_free(&freed->bytes);
    lp_buffer_free(&freed->column);
}

static bool take_metadata(loading *load, part *listing, lp_input records) {
    lp_buffer *bytes = &load->work->bytes;
    bool taken = true;
    while (taken && records.left) {
        uint64_t distance = lp_get_at_most(&records, listing->end_offset);
        uint64_t offset = listing->metadata_offset += distance;
        if (distance == 0 || load->blocks_left == 0 ||
            !lp_file_read_block(&load->file->file, offset, bytes))
            return false;
        load->blocks_left--;
        uint8_t type = lp_block_read_header(bytes->bytes).type;
        part retired_index = {.end_offset = offset, .is_retired_index = true};
        if (type == LP_TYPE_DEFINITIONS || type == LP_TYPE_WARNINGS)
            taken = lp_take_metadata(load->work, load->file, bytes->bytes);
        else
            taken = !listing->is_retired_index && take_part(load, &retired_index, offset);
        free_part(&retired_index);
    }
    return taken && !records.failed;
}

static bool take_part(loading *load, part *into, uint64_t offset) {
    bool taken = lp_file_read_block(&load->file->file, offset, &into->bytes) &&
                 lp_block_read_header(into->bytes.bytes).type == LP_TYPE_CHECKPOINT_PART;
    for (lp_section tag = LP_SECTION_METADATA; taken && tag <= LP_SECTION_STREAMS; tag++) {
        lp_input records = lp_unpack_section(&load->work->unpacker.sections, into->bytes.bytes, tag,
                                             LP_MAX_BLOCK_SIZE, &into->column);
        if (tag == LP_SECTION_METADATA)
            taken = take_metadata(load, into, records);
        else if (tag == LP_SECTION_SUMMARIES)
            taken = take_summaries(&load->file->index, records, into->end_offset);
        else
            while (taken && (records.left || records.failed))
                taken = take_stream(load, &records, into->end_offset);
    }
    return taken;
}

static bool take_parts(lp_workspace *work, lp_trace_file *file, const checkpoint *found) {
    loading load = {work, file, found->offset / LP_BLOCK_HEADER_SIZE};
    part each = {.end_offset = found->first_offset};
    bool taken = true;
    for (uint64_t offset = found->first_offset; taken && offset != found->offset;
         offset += each.bytes.size)
        taken = take_part(&load, &each, offset);
    free_part(&each);
    return taken;
}

void lp_load_checkpoint(lapse_trace *trace, lp_trace_file *file) {
    lp_workspace *work = lp_workspace_take(trace);
    checkpoint found = {0};
    if (work && find_last(&file->file, &work->bytes, &found) && take_parts(work, file, &found)) {
        file->index.lost_zones = found.lost_zones;
        file->index.lost_events = found.lost_events;
        file->loaded = found.end_offset;
        file->streams_have_changed = true;
        file->packed.streams_left = file->index.stream_count;
    } else {
        /* Definitions and warnings may stay: taking them again changes nothing. */
        lp_index_free(&file->index);
    }
    lp_workspace_return(work);
}
