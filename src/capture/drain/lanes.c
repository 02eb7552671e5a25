/* Zones that fit no thread's nesting go on lanes: tracks one zone deep, of which each zone takes
 * the first that is free. To everything downstream they are then zones like any other. */
#include "../../format/block.h"
#include "source.h"

enum {
    LP_MAX_ZONE_LANES = 256,
    LP_MAX_SPAN_LANES = 4096
};

/* How far lapse_now and a reading of the counter at the same moment can come out apart. */
#define LP_CLOCK_SLACK_NS 200

lp_track *lp_free_lane(lp_source *source, lp_lanes *lanes, lapse_id parent, size_t most,
                       int64_t time) {
    for (size_t i = 0; i < lanes->count; i++)
        if (!lanes->tracks[i]->depth && lanes->tracks[i]->time <= time)
            return lanes->tracks[i];
    if (lanes->count == most || !LP_RESERVE(lanes->tracks, lanes->capacity, lanes->count + 1))
        return NULL;
    lapse_definition definition = {0, LAPSE_DEFINES_LANE,   parent, 0, "", "", "", 0,
                                   0, (int64_t)lanes->count};
    lp_track *lane = lp_track_create(source, &definition);
    if (lane)
        lanes->tracks[lanes->count++] = lane;
    return lane;
}

void lp_close_lanes(lp_lanes *lanes, int64_t time) {
    while (lanes->count)
        lp_track_close(lanes->tracks[--lanes->count], time);
    lp_free(lanes->tracks);
}

bool lp_begin_loose(lp_track *track, const lp_loose_zone *loose, int64_t time) {
    lp_stack_entry *zone = lp_track_begin(track, UINT32_MAX, loose->site, time);
    if (!zone) {
        track->too_deep.count -=
            track->too_deep.count && track->too_deep.slots[track->too_deep.count - 1] == UINT32_MAX;
        return false;
    }
    zone->marks = loose->conditions;
    zone->limits.threshold_ns = loose->threshold_ns;
    zone->limits.budget_ns = loose->budget_ns;
    lp_open_notes *notes = loose->name.size ? lp_open_zone_notes(zone) : NULL;
    if (notes)
        lp_notes_set_name(notes, loose->name);
    return true;
}

/* With every lane taken, the last one goes back in time: zones may then overlap in the level of
 * detail, but none is lost. */
static lp_track *lane_for_zone(lp_track *track, int64_t begin) {
    lp_track *lane =
        lp_free_lane(track->source, &track->lanes, track->id, LP_MAX_ZONE_LANES, begin);
    if (lane || !track->lanes.count)
        return lane;
    lane = track->lanes.tracks[track->lanes.count - 1];
    lp_track_flush(lane, LP_FLUSH_ALL);
    lane->time = begin;
    return lane;
}

void lp_place_zone(lp_track *track, const lp_loose_zone *zone, int64_t begin, int64_t end,
                   int64_t now) {
    begin = lp_clamp_time(begin);
    end = lp_clamp_time(end);
    if (end < begin) {
        lp_track_warn(track, "backwards_zone",
                      "zone %s was given an end before its begin, and was kept with no length",
                      zone->site, 0);
        end = begin;
    }
    int64_t slack = track->source->pool->clock == LP_CLOCK_COUNTER ? LP_CLOCK_SLACK_NS : 0;
    lp_track *place = track;
    if (begin + slack < track->time || end > now + slack || track->depth == LAPSE_MAX_DEPTH) {
        place = lane_for_zone(track, begin);
    } else if (begin < track->time) {
        end += track->time - begin;
        begin = track->time;
    }
    lp_track_wake(track);
    if (!place)
        track->lost_too_deep++;
    else if (lp_begin_loose(place, zone, begin))
        lp_track_end_innermost(place, LP_STEP_END, end);
}

void lp_begin_span(lp_source *source, lapse_span span, const lp_loose_zone *zone, int64_t time) {
    lp_track *lane = lp_free_lane(source, &source->span_lanes, lp_source_process(source),
                                  LP_MAX_SPAN_LANES, time);
    if (lane && lp_begin_loose(lane, zone, time)) {
        lane->span = span;
        return;
    }
    source->spans_lost++;
    if (lane || !source->span_lanes.count)
        return;
    lane = source->span_lanes.tracks[0];
    lp_track_wake(lane);
    lane->lost_too_deep++;
    lp_track_warn(lane, "too_many_spans",
                  "span %s began while 4096 others were open, and was counted as lost", zone->site,
                  0);
}

bool lp_end_span(lp_source *source, lapse_span span, int64_t time) {
    const lp_lanes *lanes = &source->span_lanes;
    lp_track *last_of_span = NULL;
    for (size_t i = 0; i < lanes->count && !last_of_span; i++)
        if (lanes->tracks[i]->span == span)
            last_of_span = lanes->tracks[i];
    if (last_of_span && last_of_span->depth)
        lp_track_end_innermost(last_of_span, LP_STEP_END, time);
    else if (last_of_span)
        lp_track_warn(last_of_span, "ended_twice", "span %s was ended twice",
                      last_of_span->stack[0].site, 0);
    else if (source->spans_lost)
        source->spans_lost--;
    else
        return false;
    return true;
}
