#include "store/cursors/walk.h"

#include "store/damage.h"
#include "store/scanner.h"

#include <stdlib.h>

void lp_query_aim(lp_store_query *query, const lp_trace_file *file) {
    if (query->clock == &file->clock)
        return;
    query->clock = &file->clock;
    query->from = lp_file_time_from(query->clock, query->asked_from);
    query->to = lp_file_time_to(query->clock, query->asked_to);
}

bool lp_query_start(lp_store_query *query, lapse_trace *trace, unsigned family, lapse_id track,
                    int64_t from, int64_t to) {
    *query = (lp_store_query){.work = lp_workspace_take(trace), .asked_from = from, .asked_to = to};
    query->sources = lp_find_sources(trace, family, track, &query->source_count);
    if (track == 0 && query->source_count && from > trace->packed_until) {
        query->sources = trace->families[family].unpacked;
        query->source_count = trace->families[family].unpacked_count;
    }
    lp_query_aim(query, query->source_count ? query->sources->file : trace->files[0]);
    for (size_t i = 0; i < query->source_count; i++) {
        lp_stream_room room;
        const lp_stream *stream = lp_stream_of(&query->sources[i], &room);
        for (size_t root = 0; root < stream->root_count; root++)
            query->total += stream->roots[root].count;
    }
    return query->work != NULL;
}

bool lp_query_advance(lp_store_query *query, const lp_ref *leaf) {
    double fraction = query->done < query->total ? (double)query->done / (double)query->total : 1;
    query->done += leaf->count;
    return lp_store_report_progress(fraction);
}

void lp_query_end(lp_store_query *query) {
    lp_workspace_return(query->work);
}

static bool next_unfiltered(lp_walk *walk, const lapse_trace *trace, lp_ref *ref) {
    if (walk->pending_count) {
        *ref = walk->pending[--walk->pending_count];
        return true;
    }
    lp_stream_room room;
    const lp_stream *stream = lp_stream_of(walk->source, &room);
    if (walk->next_root < stream->root_count) {
        *ref = stream->roots[walk->next_root++];
        return true;
    }
    const lp_still_open *still = stream->attached;
    if (walk->next_root++ > stream->root_count || !still || still->open.depth == 0)
        return false;
    int64_t end = lp_clamp_time(lp_file_time_to(&walk->source->file->clock, trace->info.end));
    *ref = (lp_ref){.first_offset = LP_STILL_OPEN_OFFSET,
                    .offset = LP_STILL_OPEN_OFFSET,
                    .count = still->open.depth,
                    .begin = LP_MIN(still->open.zones[0].begin, end),
                    .first_time = end,
                    .last_time = end};
    return true;
}

bool lp_walk_next(lp_walk *walk, lp_store_query *query, lp_ref *ref) {
    lp_query_aim(query, walk->source->file);
    while (next_unfiltered(walk, query->work->trace, ref)) {
        if (lp_query_touches(query, ref))
            return true;
        lp_query_skip(query, ref);
    }
    return false;
}

static void push(lp_walk *walk, lapse_trace *trace, const lp_ref *ref) {
    if (LP_RESERVE(walk->pending, walk->pending_capacity, walk->pending_count + 1))
        walk->pending[walk->pending_count++] = *ref;
    else
        lp_report_out_of_memory(trace);
}

/* A damaged node loses nothing: its leaves are in the part of the file that it stands for. */
static void push_leaves_by_scanning(lp_walk *walk, lapse_trace *trace, const lp_ref *node) {
    lp_stream_room room;
    const lp_stream *stream = lp_stream_of(walk->source, &room);
    lp_scanner scanner =
        lp_scanner_start(&walk->source->file->file, node->first_offset, node->offset);
    for (lp_scanned block; lp_scanner_next(&scanner, &block) && !scanner.out_of_memory;) {
        const lp_block_header *header = &block.place.header;
        lp_block_stats block_stats;
        if (!block.bytes) {
            lp_report_damage(trace, walk->source->file, &block.place);
        } else if ((header->type == LP_TYPE_ZONES || header->type == LP_TYPE_EVENTS) &&
                   header->track == stream->track && header->family == stream->family &&
                   lp_read_block_stats(block.bytes, &block_stats)) {
            lp_ref leaf = lp_ref_of_leaf(header, &block_stats, block.place.offset);
            push(walk, trace, &leaf);
        }
    }
    if (scanner.out_of_memory) {
        lp_report_out_of_memory(trace);
    } else if (scanner.offset < scanner.end) {
        lp_damage rest = {.offset = scanner.offset, .size = scanner.end - scanner.offset};
        lp_report_damage(trace, walk->source->file, &rest);
    }
    lp_scanner_free(&scanner);
}

void lp_walk_descend(lp_walk *walk, lp_store_query *query, const lp_ref *node) {
    lapse_trace *trace = query->work->trace;
    size_t first = walk->pending_count;
    lp_cached *overview = lp_fetch_overview(query->work, walk->source, node);
    for (size_t i = 0; overview && i < LP_FAN_OUT; i++)
        push(walk, trace, &overview->children[i]);
    if (!overview)
        push_leaves_by_scanning(walk, trace, node);
    lp_cache_release(&trace->cache, overview);
    for (size_t last = walk->pending_count; first + 1 < last; first++, last--) {
        lp_ref earlier = walk->pending[first];
        walk->pending[first] = walk->pending[last - 1];
        walk->pending[last - 1] = earlier;
    }
}

bool lp_walk_next_leaf(lp_walk *walk, lp_store_query *query, lp_ref *leaf) {
    while (lp_walk_next(walk, query, leaf)) {
        if (leaf->level == 0)
            return true;
        lp_walk_descend(walk, query, leaf);
    }
    return false;
}

bool lp_walk_copy(lp_walk *copy, const lp_walk *walk) {
    if (!LP_RESERVE(copy->pending, copy->pending_capacity, walk->pending_count + 1))
        return false;
    copy->source = walk->source;
    copy->next_root = walk->next_root;
    copy->pending_count = walk->pending_count;
    for (size_t i = 0; i < walk->pending_count; i++)
        copy->pending[i] = walk->pending[i];
    return true;
}

void lp_walk_free(lp_walk *walk) {
    free(walk->pending);
    *walk = (lp_walk){0};
}
