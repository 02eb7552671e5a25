/* Takes blocks into a file's index in the order in which the writer did, and so arrives at the same
 * index. A node or a summary is used only if everything that it stands for was found intact, so
 * after damage all answers still agree, and a file with no index at all simply has more roots. */
#include "store/definitions.h"
#include "store/fetch.h"
#include "store/open/metadata.h"
#include "store/scanner.h"

#include <errno.h>

/* Past this, the warnings are summed up in one anyway. */
#define MOST_DAMAGE_NOTED (LP_MAX_TEXTS_OF_A_KIND + 1)

static void note_damage(lp_trace_file *file, const lp_damage *damage) {
    if (damage->header.type < LP_TYPE_NODE || damage->size != damage->header.size)
        file->damage_end = damage->offset + damage->size;
    if (file->damage_count < MOST_DAMAGE_NOTED &&
        LP_RESERVE(file->damage, file->damage_capacity, file->damage_count + 1))
        file->damage[file->damage_count++] = *damage;
}

static bool take_leaf(lp_workspace *work, lp_trace_file *file, const lp_scanned *block) {
    lp_block_stats block_stats;
    if (!lp_read_block_stats(block->bytes, &block_stats))
        return false;
    if (file->damage_end)
        lp_require_definitions_of(work, file, block->bytes);
    lp_prepare_for_leaf(work->trace, file, &block->place.header);
    if (work->trace->out_of_memory ||
        !lp_index_add_leaf(&file->index, &block->place.header, &block_stats, block->place.offset))
        work->trace->out_of_memory = true;
    return true;
}

static void take_node(lp_trace_file *file, const lp_scanned *block) {
    const lp_block_header *header = &block->place.header;
    lp_stream *stream = lp_index_find(&file->index, header->track, header->family);
    lp_ref children[LP_FAN_OUT];
    if (!stream || stream->root_count < LP_FAN_OUT ||
        !lp_read_children(block->bytes, block->place.offset, children))
        return;
    const lp_ref *roots = stream->roots + stream->root_count - LP_FAN_OUT;
    for (size_t i = 0; i < LP_FAN_OUT; i++)
        if (children[i].offset != roots[i].offset || children[i].level != roots[i].level)
            return;
    lp_stream_add_node(stream, block->place.offset);
}

static bool take_summary(lapse_trace *trace, lp_trace_file *file, const lp_scanned *block) {
    lp_input block_stats = lp_raw_section(block->bytes, LP_SECTION_BLOCK_STATS);
    lp_summary_ref summary = {.begin = block->place.header.first_time,
                              .last_time = block->place.header.last_time};
    summary.offset = lp_get_varint(&block_stats);
    summary.first_offset = lp_get_at_most(&block_stats, summary.offset);
    summary.end_offset = lp_get_at_most(&block_stats, summary.offset);
    if (!block_stats.failed && summary.offset == block->place.offset &&
        summary.first_offset >= file->damage_end && !lp_index_add_summary(&file->index, &summary))
        trace->out_of_memory = true;
    return !block_stats.failed;
}

/* False if the block is malformed. */
static bool take_block(lp_workspace *work, lp_trace_file *file, const lp_scanned *block) {
    const lp_block_header *header = &block->place.header;
    if (header->type <= LP_TYPE_EVENTS && !lp_codec_is_known(header->codec))
        work->trace->missing_codec = header->codec;
    switch (header->type) {
    case LP_TYPE_DEFINITIONS:
    case LP_TYPE_WARNINGS:
        return lp_take_metadata(work, file, block->bytes);
    case LP_TYPE_ZONES:
    case LP_TYPE_EVENTS:
        return take_leaf(work, file, block);
    case LP_TYPE_TIME_MARK:
        file->marked_until = LP_MAX(file->marked_until, header->last_time);
        return true;
    case LP_TYPE_NODE:
        take_node(file, block);
        return true;
    case LP_TYPE_SUMMARY:
        return take_summary(work->trace, file, block);
    case LP_TYPE_EVENT_LOD:
        if (header->family < LP_FAMILY_COUNT)
            file->event_lods[header->family] = block->place.offset;
        return true;
    case LP_TYPE_END: {
        lp_input block_stats = lp_raw_section(block->bytes, LP_SECTION_BLOCK_STATS);
        file->has_end = true;
        file->end_offset = block->place.offset;
        file->says_complete = (lp_get_varint(&block_stats) & 1) != 0;
        return true;
    }
    default:
        return true;
    }
}

void lp_load_blocks(lapse_trace *trace, lp_trace_file *file) {
    lp_workspace *work = lp_workspace_take(trace);
    trace->out_of_memory |= !work;
    lp_scanner scanner = lp_scanner_start(&file->file, file->loaded, file->file.size);
    for (bool goes_on = true; goes_on && !trace->out_of_memory && !file->has_end;) {
        lp_scanned block;
        errno = 0;
        goes_on = lp_scanner_next(&scanner, &block);
        if (goes_on && block.bytes && take_block(work, file, &block))
            continue;
        trace->out_of_memory |= errno == ENOMEM || scanner.out_of_memory;
        if (goes_on)
            note_damage(file, &block.place);
    }
    file->loaded = scanner.offset;
    lp_scanner_free(&scanner);
    lp_workspace_return(work);
}
