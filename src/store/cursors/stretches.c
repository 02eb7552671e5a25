/* A track's zones a block at a time, for passes that run on several threads. Work is divided by
 * place in the file, so that no block is unpacked twice and bursts in time make no difference. */
#include "store/cursors/walk.h"

/* Stretches are made up of nodes of at most this part of their size. */
#define NODES_PER_STRETCH 4

static bool ends_zones_in_range(const lp_store_query *query, const lp_ref *ref) {
    return ref->count && ref->first_time <= query->to;
}

bool lp_store_cut_track(lapse_trace *trace, lapse_id track, int64_t from, int64_t to,
                        uint64_t zones_each, bool (*take)(void *context, const lp_stretch *stretch),
                        void *context) {
    lp_store_query query;
    if (!lp_query_start(&query, trace, LP_FAMILY_ZONES, track, from, to))
        return false;
    lp_stretch stretch = {.track = track, .from = from, .to = to};
    lp_walk walk = {.source = query.sources};
    bool taken = true;
    for (lp_ref ref; taken && query.source_count && lp_walk_next(&walk, &query, &ref);) {
        if (!ends_zones_in_range(&query, &ref))
            continue;
        if (ref.level &&
            (ref.count > zones_each / NODES_PER_STRETCH || lp_query_straddles(&query, &ref))) {
            lp_walk_descend(&walk, &query, &ref);
            continue;
        }
        if (stretch.zones == 0)
            stretch.first_offset = ref.first_offset;
        stretch.last_offset = ref.offset;
        stretch.zones += ref.count;
        if (stretch.zones >= zones_each) {
            taken = take(context, &stretch);
            stretch.zones = 0;
        }
    }
    lp_walk_free(&walk);
    lp_query_end(&query);
    return taken && (stretch.zones == 0 || take(context, &stretch));
}

bool lp_store_read_stretch(lapse_trace *trace, const lp_stretch *stretch,
                           const lp_site_choice *choice, lp_note_detail detail,
                           bool (*visit)(void *context, const lp_zone_run *run), void *context) {
    lp_store_query query;
    if (!lp_query_start(&query, trace, LP_FAMILY_ZONES, stretch->track, stretch->from, stretch->to))
        return false;
    query.work->choice = choice;
    query.work->unpacker.detail = detail;
    query.work->unpacker.zone_filter = choice ? choice->zone_filter : NULL;
    lp_walk walk = {.source = query.sources};
    lp_zone_run run = {.track = stretch->track, .clock = query.clock};
    uint64_t done = 0;
    bool goes_on = true;
    for (lp_ref ref; goes_on && lp_walk_next(&walk, &query, &ref) &&
                     ref.first_offset <= stretch->last_offset;) {
        if (ref.offset < stretch->first_offset || !ends_zones_in_range(&query, &ref)) {
            run.is_continued &= ref.count == 0;
            continue;
        }
        if (ref.level) {
            lp_walk_descend(&walk, &query, &ref);
            continue;
        }
        const lp_zone_block *block = lp_fetch_zones(query.work, walk.source, &ref, false);
        if (block) {
            run.block = block;
            run.from = query.from;
            run.to = query.to;
            run.first = block->zones + lp_first_zone_ending_from(block, query.from);
            run.end = block->zones + lp_first_zone_ending_from(block, lp_clamp_time(query.to) + 1);
            run.is_continued &= run.first == block->zones;
            goes_on = run.first >= run.end || visit(context, &run);
        }
        run.is_continued = block && run.end == block->zones + block->zone_count &&
                           (run.is_continued || run.first < run.end);
        done += ref.count;
        goes_on =
            goes_on && lp_store_report_progress(LP_MIN((double)done / (double)stretch->zones, 1));
    }
    lp_walk_free(&walk);
    lp_query_end(&query);
    return goes_on;
}
