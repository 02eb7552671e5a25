#include "store/fetch.h"

#include "store/damage.h"

#include <stdlib.h>

const uint8_t *lp_fetch_block(lp_workspace *work, const lp_track_stream *source,
                              const lp_ref *ref) {
    if (lp_file_read_block(&source->file->file, ref->offset, &work->bytes)) {
        lp_block_header header = lp_block_read_header(work->bytes.bytes);
        lp_block_header expected = lp_header_of(source, ref);
        if (header.type == expected.type && header.family == expected.family &&
            header.track == expected.track && header.first_time == expected.first_time &&
            header.last_time == expected.last_time)
            return work->bytes.bytes;
    }
    lp_report_damaged_ref(work->trace, source, ref);
    return NULL;
}

/* A block's zones are cached in the form of their lp_note_detail, and its overview in this one. */
#define OVERVIEW_FORM 3

static uint64_t cache_key(const lp_track_stream *source, const lp_ref *ref, unsigned form) {
    return (uint64_t)source->file->number << 48 ^ ref->offset << 2 ^ form;
}

static void map_discards(const lp_id_map *ids, lp_zone_block *block) {
    size_t kept = 0;
    for (size_t i = 0; i < block->discard_count; i++) {
        lp_discards row = block->discards[i];
        row.site = lp_map_id(ids, row.site);
        row.parent_site = lp_map_id(ids, row.parent_site);
        if (row.site)
            block->discards[kept++] = row;
    }
    block->discard_count = kept;
}

static bool unpack_zones(lp_workspace *work, const lp_track_stream *source, lp_zone_block *block) {
    const lp_id_map *ids = &source->file->ids;
    work->unpacker.ids = ids;
    if (!lp_unpack_zones(&work->unpacker, work->bytes.bytes, block))
        return false;
    for (size_t code = LP_FIRST_SITE_CODE; code < block->code_count; code++) {
        block->sites[code] = lp_map_id(ids, block->sites[code]);
        if (block->sites[code] == 0)
            return false;
    }
    for (size_t i = 0; i < block->note_count; i++) {
        lapse_stack_id *stack = &block->notes[i].notes.stack;
        *stack = lp_map_id(&source->file->stacks.stacks, *stack);
    }
    map_discards(ids, block);
    return true;
}

static const lp_zone_block *end_open_zones(lp_workspace *work, const lp_open_zones *open,
                                           int64_t time) {
    lp_zone_block *block = &work->zones;
    lp_replay_state *replay = &work->unpacker.replay;
    if (!LP_RESERVE(block->sites, block->sites_capacity, LP_FIRST_SITE_CODE + open->depth) ||
        !lp_zone_block_reserve(block, open->depth, open->depth))
        return NULL;
    for (block->code_count = 0; block->code_count < LP_FIRST_SITE_CODE;)
        block->sites[block->code_count++] = 0;
    for (uint32_t i = 0; i < open->depth; i++) {
        const lp_open_zone *zone = &open->zones[i];
        uint16_t code = LP_FIRST_SITE_CODE;
        while (code < block->code_count && block->sites[code] != zone->site)
            code++;
        if (code == block->code_count)
            block->sites[block->code_count++] = zone->site;
        replay->frames[i + 1] = (lp_replay_frame){.begin = zone->begin,
                                                  .child_ns = zone->child_ns,
                                                  .recursive_ns = zone->recursive_ns,
                                                  .code = code};
        replay->codes[i] = LP_CODE_OF_END(LP_STEP_END_UNFINISHED);
        replay->own_times[i] = time;
    }
    replay->times = replay->own_times;
    replay->depth = replay->step_count = open->depth;
    block->header.first_time = block->header.last_time = time;
    block->note_count = block->discard_count = 0;
    return lp_replay_open_zones(replay, block, &block->inherited) && lp_replay(replay, block)
               ? block
               : NULL;
}

/* Looks only at the dictionary of the block that was fetched. If that is malformed, the answer is
 * yes, so that unpacking finds the damage. */
static bool may_have_chosen_zones(lp_workspace *work, const lp_track_stream *source) {
    const lp_site_choice *choice = work->choice;
    const uint8_t *bytes = work->bytes.bytes;
    lp_zone_block *block = &work->zones;
    if (!choice || (choice->or_named && lp_has_section(bytes, LP_SECTION_TEXTS)) ||
        !lp_unpack_sites(&work->unpacker, bytes, block))
        return true;
    for (size_t code = LP_FIRST_SITE_CODE; code < block->code_count; code++) {
        lapse_id site = lp_map_id(&source->file->ids, block->sites[code]);
        if (site == 0 || choice->wants(choice->context, site))
            return true;
    }
    return false;
}

const lp_zone_block *lp_fetch_zones(lp_workspace *work, const lp_track_stream *source,
                                    const lp_ref *leaf, bool keep) {
    if (leaf->offset == LP_STILL_OPEN_OFFSET) {
        const lp_still_open *still = source->stream->attached;
        return end_open_zones(work, &still->open, leaf->last_time);
    }
    uint64_t key = cache_key(source, leaf, work->unpacker.detail);
    lp_workspace_hold(work, lp_cache_find(&work->trace->cache, key));
    if (work->held)
        return &work->held->zones;
    if (!lp_fetch_block(work, source, leaf) || !may_have_chosen_zones(work, source))
        return NULL;
    lp_cached *entry = keep && !work->unpacker.zone_filter ? calloc(1, sizeof *entry) : NULL;
    lp_zone_block *block = entry ? &entry->zones : &work->zones;
    if (!unpack_zones(work, source, block)) {
        lp_cached_destroy(entry);
        lp_report_damaged_ref(work->trace, source, leaf);
        return NULL;
    }
    if (entry)
        lp_cache_add(&work->trace->cache, key, entry);
    work->held = entry;
    return block;
}

const lp_zone_block *lp_fetch_steps(lp_workspace *work, const lp_track_stream *source,
                                    const lp_ref *leaf) {
    if (leaf->offset == LP_STILL_OPEN_OFFSET)
        return lp_fetch_zones(work, source, leaf, false);
    if (!lp_fetch_block(work, source, leaf))
        return NULL;
    if (unpack_zones(work, source, &work->zones))
        return &work->zones;
    lp_report_damaged_ref(work->trace, source, leaf);
    return NULL;
}

lp_zone_block *lp_fetch_discards(lp_workspace *work, const lp_track_stream *source,
                                 const lp_ref *leaf) {
    const uint8_t *bytes = lp_fetch_block(work, source, leaf);
    if (!bytes)
        return NULL;
    if (!lp_unpack_discards(&work->unpacker, bytes, &work->zones)) {
        lp_report_damaged_ref(work->trace, source, leaf);
        return NULL;
    }
    map_discards(&source->file->ids, &work->zones);
    return &work->zones;
}

void lp_fetch_open_zones(lp_workspace *work, const lp_track_stream *source, uint64_t offset,
                         lp_open_zones *open) {
    open->depth = 0;
    if (lp_file_read_block(&source->file->file, offset, &work->bytes) &&
        unpack_zones(work, source, &work->zones) &&
        lp_replay_open_zones(&work->unpacker.replay, &work->zones, open))
        return;
    lp_damage damage = {.offset = offset};
    lp_report_failed_read(work->trace, source->file, &damage);
}

bool lp_read_children(const uint8_t *node, uint64_t offset, lp_ref children[LP_FAN_OUT]) {
    lp_input input = lp_raw_section(node, LP_SECTION_BLOCK_STATS);
    const lp_ref none = {0};
    for (size_t i = 0; i < LP_FAN_OUT; i++) {
        children[i] = lp_get_ref(&input, i ? &children[i - 1] : &none, offset);
        if (children[i].level != children[0].level)
            return false;
    }
    return !input.failed && children[0].level < LP_MAX_LEVEL;
}

/* Children lie within their parent's part of the file and apart from each other, so no walk can
 * come to a block twice. */
static bool unpack_overview(lp_workspace *work, const lp_ref *ref, lp_cached *entry) {
    const uint8_t *bytes = work->bytes.bytes;
    if (ref->level && !(lp_read_children(bytes, ref->offset, entry->children) &&
                        entry->children[0].level + 1 == ref->level &&
                        entry->children[0].first_offset == ref->first_offset))
        return false;
    return !lp_unpack_section(&work->unpacker.sections, bytes, LP_SECTION_LOD, LP_MAX_BLOCK_SIZE,
                              &entry->lod)
                .failed;
}

lp_cached *lp_fetch_overview(lp_workspace *work, const lp_track_stream *source, const lp_ref *ref) {
    uint64_t key = cache_key(source, ref, OVERVIEW_FORM);
    lp_cached *entry = lp_cache_find(&work->trace->cache, key);
    if (entry || !lp_fetch_block(work, source, ref))
        return entry;
    entry = calloc(1, sizeof *entry);
    if (!entry || !unpack_overview(work, ref, entry)) {
        lp_cached_destroy(entry);
        lp_report_damaged_ref(work->trace, source, ref);
        return NULL;
    }
    lp_cache_add(&work->trace->cache, key, entry);
    return entry;
}
