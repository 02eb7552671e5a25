#include "index.h"

static uint64_t index_stream_key(lapse_id track, unsigned family) {
    return (uint64_t)track << 32 | family;
}

lp_stream *lp_index_find(const lp_index *index, lapse_id track, unsigned family) {
    const uint64_t *place = lp_map_find(&index->places, index_stream_key(track, family));
    return place ? &index->streams[*place - 1] : NULL;
}

lp_stream *lp_index_stream(lp_index *index, lapse_id track, uint16_t family) {
    lp_stream *stream = lp_index_find(index, track, family);
    if (stream || !LP_RESERVE(index->streams, index->streams_capacity, index->stream_count + 1))
        return stream;
    uint64_t *place = lp_map_insert(&index->places, index_stream_key(track, family));
    if (!place)
        return NULL;
    stream = &index->streams[index->stream_count++];
    *place = index->stream_count;
    memset(stream, 0, sizeof *stream);
    stream->track = track;
    stream->family = family;
    return stream;
}

lp_stream *lp_index_add_leaf(lp_index *index, const lp_block_header *header,
                             const lp_block_stats *block_stats, uint64_t offset) {
    lp_stream *stream = lp_index_stream(index, header->track, header->family);
    if (!stream || !LP_RESERVE(stream->roots, stream->roots_capacity, stream->root_count + 1))
        return NULL;
    stream->roots[stream->root_count++] = lp_ref_of_leaf(header, block_stats, offset);
    for (unsigned i = 0; i < LP_TOTALLED_TYPES; i++)
        stream->counts[i] += block_stats->counts[i];
    stream->rows = (uint16_t)LP_MAX((uint32_t)stream->rows, block_stats->rows);
    stream->open_offset = block_stats->open_depth ? offset : 0;
    index->lost_zones += block_stats->lost_zones;
    index->lost_events += block_stats->lost_events;
    return stream;
}

bool lp_index_add_summary(lp_index *index, const lp_summary_ref *summary) {
    if (!LP_RESERVE(index->summaries, index->summaries_capacity, index->summary_count + 1))
        return false;
    index->summaries[index->summary_count++] = *summary;
    return true;
}

void lp_index_drop_empty_streams(lp_index *index) {
    size_t kept = 0;
    for (size_t i = 0; i < index->stream_count; i++) {
        lp_stream stream = index->streams[i];
        uint64_t key = index_stream_key(stream.track, stream.family);
        if (stream.root_count) {
            index->streams[kept++] = stream;
            *lp_map_find(&index->places, key) = kept;
        } else {
            lp_free(stream.roots);
            lp_map_remove(&index->places, key);
        }
    }
    index->stream_count = kept;
}

void lp_index_free(lp_index *index) {
    for (size_t i = 0; i < index->stream_count; i++)
        lp_free(index->streams[i].roots);
    lp_free(index->streams);
    lp_map_free(&index->places);
    lp_free(index->summaries);
    memset(index, 0, sizeof *index);
}

lp_ref lp_ref_of_leaf(const lp_block_header *header, const lp_block_stats *block_stats,
                      uint64_t offset) {
    lp_ref leaf;
    leaf.first_offset = leaf.offset = offset;
    leaf.count = lp_block_stats_total(block_stats);
    leaf.begin = block_stats->begin;
    leaf.first_time = header->first_time;
    leaf.last_time = header->last_time;
    leaf.level = 0;
    leaf.has_discards = block_stats->has_discards;
    return leaf;
}

lp_ref lp_ref_above(const lp_ref *children, size_t count, uint64_t offset) {
    lp_ref node = children[0];
    node.offset = offset;
    node.level++;
    for (size_t i = 1; i < count; i++) {
        node.count += children[i].count;
        node.begin = LP_MIN(node.begin, children[i].begin);
        node.first_time = LP_MIN(node.first_time, children[i].first_time);
        node.last_time = LP_MAX(node.last_time, children[i].last_time);
        node.has_discards |= children[i].has_discards;
    }
    return node;
}

void lp_stream_add_node(lp_stream *stream, uint64_t offset) {
    lp_ref *children = stream->roots + stream->root_count - LP_FAN_OUT;
    *children = lp_ref_above(children, LP_FAN_OUT, offset);
    stream->root_count -= LP_FAN_OUT - 1;
}

bool lp_stream_is_silent(const lp_stream *stream, int64_t time) {
    int64_t first = stream->roots[0].first_time,
            last = stream->roots[stream->root_count - 1].last_time;
    return last < time && time - last > last - first;
}

void lp_put_refs(lp_buffer *buffer, const lp_ref *refs, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const lp_ref *ref = &refs[i];
        lp_put_varint(buffer, (uint64_t)ref->level << 1 | (uint64_t)ref->has_discards);
        lp_put_varint(buffer, ref->first_offset - (i ? ref[-1].offset : 0));
        lp_put_varint(buffer, ref->offset - ref->first_offset);
        lp_put_varint(buffer, ref->count);
        lp_put_signed(buffer, ref->first_time - (i ? ref[-1].last_time : 0));
        lp_put_varint(buffer, (uint64_t)(ref->last_time - ref->first_time));
        lp_put_varint(buffer, (uint64_t)(ref->first_time - ref->begin));
    }
}

lp_ref lp_get_ref(lp_input *input, const lp_ref *previous, uint64_t end_offset) {
    lp_ref ref;
    uint64_t bits = lp_get_at_most(input, LP_MAX_LEVEL << 1 | 1);
    ref.level = (uint8_t)(bits >> 1);
    ref.has_discards = (bits & 1) != 0;
    ref.first_offset = previous->offset + lp_get_at_most(input, end_offset);
    ref.offset = ref.first_offset + lp_get_at_most(input, end_offset);
    ref.count = lp_get_varint(input);
    ref.first_time = lp_get_time(input, previous->last_time);
    ref.last_time =
        ref.first_time + (int64_t)lp_get_at_most(input, (uint64_t)(LP_MAX_TIME - ref.first_time));
    ref.begin =
        ref.first_time - (int64_t)lp_get_at_most(input, (uint64_t)(ref.first_time + LP_MAX_TIME));
    if (ref.first_offset <= previous->offset || ref.offset >= end_offset)
        lp_input_fail(input);
    return ref;
}

void lp_put_stream(lp_buffer *buffer, const lp_stream *stream) {
    size_t types = LP_TOTALLED_TYPES;
    while (types && stream->counts[types - 1] == 0)
        types--;
    lp_put_varint(buffer, stream->track);
    lp_put_varint(buffer, stream->family);
    lp_put_varint(buffer, stream->rows);
    lp_put_varint(buffer, stream->open_offset);
    lp_put_varint(buffer, types);
    for (size_t type = 0; type < types; type++)
        lp_put_varint(buffer, stream->counts[type]);
    lp_put_varint(buffer, stream->root_count);
    lp_put_refs(buffer, stream->roots, stream->root_count);
}

size_t lp_get_stream_totals(lp_input *input, lp_stream *stream, uint64_t end_offset) {
    uint16_t rows = (uint16_t)lp_get_at_most(input, LAPSE_MAX_DEPTH);
    stream->rows = LP_MAX(stream->rows, rows);
    stream->open_offset = lp_get_at_most(input, end_offset);
    for (uint64_t type = 0, types = lp_get_at_most(input, LP_TYPES_IN_FAMILY); type < types;
         type++) {
        uint64_t count = lp_get_varint(input);
        if (type < LP_TOTALLED_TYPES)
            stream->counts[type] += count;
    }
    return (size_t)lp_get_at_most(input, input->left);
}
