#include "kinds/frames/profile.h"

#include "query/arithmetic.h"
#include "query/names.h"
#include "query/progress.h"
#include "store/store.h"

typedef struct profiler {
    lapse_trace *trace;
    const lp_frame *frame;
    int64_t until; /* how far the track in hand is known */
    lp_records *rows;
    lp_text_pool **texts;
    int64_t child_ns[LAPSE_MAX_DEPTH + 2]; /* by depth: in the zones there since one above ended */
} profiler;

static bool describe_call(profiler *self, const lapse_zone_cursor *cursor, const lapse_zone *zone,
                          int64_t self_ns, lp_zone_call *call) {
    *call = (lp_zone_call){zone->begin, zone->end, self_ns, zone->track, .depth = zone->depth};
    for (unsigned i = 0; i < zone->depth && i < LP_CAUSE_CALLERS; i++)
        call->callers[i] = lapse_zones_ancestor(cursor, zone->depth - 1 - i);
    for (unsigned depth = zone->depth; depth-- > 0 && !call->marked_caller;) {
        lapse_id site = lapse_zones_ancestor(cursor, depth);
        if (!(lapse_trace_definition(self->trace, site)->flags & LAPSE_SITE_IS_AUTOMATIC))
            call->marked_caller = site;
    }
    if (!zone->notes)
        return true;
    call->name = zone->notes->name;
    call->text = zone->notes->text;
    return lp_text_pool_keep(self->texts, &call->name) &&
           lp_text_pool_keep(self->texts, &call->text);
}

/* A zone's own recursive_ns is of no use here: it is not clipped, and leaves out what is open. */
static bool is_recursive(const lapse_zone_cursor *cursor, const lapse_zone *zone) {
    for (unsigned depth = zone->depth; depth-- > 0;)
        if (lapse_zones_ancestor(cursor, depth) == zone->site)
            return true;
    return false;
}

static bool add_call(profiler *self, const lapse_zone_cursor *cursor, const lapse_zone *zone,
                     const lp_profile_key *key, int64_t self_ns, int64_t within) {
    lp_profile_row *row = lp_records_get(self->rows, key);
    if (!row)
        return false;
    /* The tail of the last frame's call is not another call. */
    bool is_first = row->share.count == 0;
    row->calls_begun += zone->begin >= self->frame->begin;
    row->share.count = LP_MAX(row->calls_begun, 1);
    row->threads += row->last_track != zone->track;
    row->last_track = zone->track;
    lp_accumulate(&row->share.self_ns, self_ns);
    if (key->name.size || key->of_discarded || !is_recursive(cursor, zone))
        lp_accumulate(&row->share.total_ns, within);
    if ((is_first || self_ns > row->most_self.self_ns) &&
        !describe_call(self, cursor, zone, self_ns, &row->most_self))
        return false;
    if (!is_first && within <= row->widest_ns)
        return true;
    row->widest_ns = within;
    return describe_call(self, cursor, zone, self_ns, &row->widest);
}

static bool count_zone(profiler *self, const lapse_zone_cursor *cursor, const lapse_zone *zone,
                       bool on_frame_thread) {
    int64_t begin = self->frame->begin;
    if (zone->begin >= self->until || (zone->begin < begin && zone->end <= begin))
        return true;
    int64_t within = lp_overlap(zone->begin, zone->end, begin, self->until);
    int64_t own = lp_length(self->child_ns[zone->depth + 1], within);
    int64_t discarded = lp_discarded_within(zone, own);
    self->child_ns[zone->depth + 1] = 0;
    lp_accumulate(&self->child_ns[zone->depth], within);

    lp_profile_key key = {.site = zone->site, .on_frame_thread = on_frame_thread};
    if (zone->notes && lp_site_is_nameless(self->trace, zone->site))
        key.name = zone->notes->name;
    if (!lp_text_pool_keep(self->texts, &key.name) ||
        !add_call(self, cursor, zone, &key, own - discarded, within))
        return false;
    key.of_discarded = true;
    return discarded == 0 || add_call(self, cursor, zone, &key, discarded, discarded);
}

static bool count_time_outside_zones(profiler *self, lapse_id track) {
    lp_profile_row *row = lp_records_get(self->rows, &(lp_profile_key){.on_frame_thread = true});
    if (!row)
        return false;
    int64_t outside = lp_length(self->child_ns[0], lp_length(self->frame->begin, self->until));
    row->share = (lp_frame_share){outside, outside, 0};
    row->threads = 1;
    row->most_self = (lp_zone_call){self->frame->begin, self->frame->end, outside, .track = track};
    return true;
}

int64_t lp_frame_known_until(const lapse_trace *trace, const lp_frame *frame, lapse_id track) {
    int64_t end;
    return lp_store_data_end(trace, track, &end) ? LP_MIN(end, frame->end) : frame->end;
}

static bool profile_track(profiler *self, lapse_id track, bool is_frame_thread) {
    const lp_frame *frame = self->frame;
    lp_track_extent extent = lp_store_track_extent(self->trace, track);
    if (!is_frame_thread &&
        (extent.rows == 0 || extent.end < frame->begin || extent.begin > frame->end))
        return true;
    self->until = lp_frame_known_until(self->trace, frame, track);
    if (self->until < frame->begin)
        return true;
    lapse_zone_cursor *cursor = lapse_zones_open(self->trace, track, frame->begin, frame->end);
    if (!cursor)
        return false;
    memset(self->child_ns, 0, sizeof self->child_ns);
    bool succeeded = true;
    for (const lapse_zone *zone; succeeded && (zone = lapse_zones_next(cursor));)
        succeeded = count_zone(self, cursor, zone, is_frame_thread);
    lapse_zones_close(cursor);
    return succeeded && (!is_frame_thread || count_time_outside_zones(self, track));
}

static bool is_track_of(const lapse_trace *trace, lapse_id id, lapse_id process) {
    return lp_is_track(lapse_trace_definition(trace, id)) && lp_process_of(trace, id) == process;
}

bool lp_profile_frame(lapse_trace *trace, const lp_frame *frame, size_t nth, size_t of,
                      lp_records *rows, lp_text_pool **texts) {
    *rows = LP_RECORDS_OF(lp_profile_key, lp_profile_row);
    profiler self = {.trace = trace, .frame = frame, .rows = rows, .texts = texts};
    lapse_id process = lp_process_of(trace, frame->track);
    lapse_id last_id = lapse_trace_get_info(trace)->last_id;
    size_t tracks = 0;
    for (lapse_id id = 1; id <= last_id; id++)
        tracks += is_track_of(trace, id, process);
    size_t done = nth * tracks;
    double all = (double)(of * tracks);
    bool succeeded = true;
    for (lapse_id id = 1; succeeded && id <= last_id; id++) {
        if (!is_track_of(trace, id, process))
            continue;
        const lapse_definition *track = lapse_trace_definition(trace, id);
        /* A frame that no thread ended is taken as the main thread's. */
        bool is_main = track->kind == LAPSE_DEFINES_THREAD && (track->flags & LAPSE_THREAD_IS_MAIN);
        lp_store_progress_span((double)done / all, (double)(done + 1) / all);
        done++;
        succeeded =
            profile_track(&self, id, frame->track == process ? is_main : id == frame->track);
    }
    lp_store_progress_span(0, 1);
    return succeeded && !lp_progress_is_cancelled();
}
