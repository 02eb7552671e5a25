#include "convert/nester.h"

#include "convert/lanes.h"
#include "convert/track_writer.h"
#include "text/text.h"

#include <stdlib.h>

enum {
    LANES_BEFORE_SHARING = 256,
    MAX_WAITING_FLOWS = 1 << 18
};

typedef struct open_zone {
    int64_t end, order, value;
    lapse_id site;
    uint32_t name_size, text_size;
    bool has_value, repaired;
} open_zone;

/* The thread in hand, or one of its lanes. A zone is ended only when the next needs its place. */
typedef struct stack {
    lapse_id track;
    uint64_t family;
    open_zone *zones;
    size_t depth, capacity;
    lp_buffer texts; /* the name and text of each open zone */
} stack;

struct lp_nester {
    lp_encoder *encoder;
    lp_track_writer *writer;
    int64_t trace_end;
    lapse_id frame_thread, frame_set;
    uint64_t frame_count;
    bool failed;

    stack own;
    stack *lanes;
    size_t lane_count, lane_capacity;
    lp_lane_chooser schedule;
    /* The lane last taken by a family with these low bits. A clash only costs a lane. */
    uint16_t lane_of_family[LP_MAX_LANES];
    lp_loose_flow *waiting_flows; /* for the next zone of the thread in hand */
    size_t waiting_count, waiting_capacity;
    uint64_t lost;
    int64_t lost_from, lost_to;
};

lp_nester *lp_nester_create(lp_encoder *encoder, int64_t trace_end, lapse_id frame_thread,
                            lapse_id frame_set) {
    lp_nester *nester = calloc(1, sizeof *nester);
    if (!nester || !(nester->writer = lp_track_writer_create(encoder))) {
        free(nester);
        return NULL;
    }
    nester->encoder = encoder;
    nester->trace_end = trace_end;
    nester->frame_thread = frame_thread;
    nester->frame_set = frame_set;
    return nester;
}

static const open_zone *innermost(const stack *of) {
    return of->depth ? &of->zones[of->depth - 1] : NULL;
}

static void end_innermost(lp_nester *nester, stack *of) {
    const open_zone *zone = innermost(of);
    of->texts.size -= zone->name_size + zone->text_size;
    const char *name = lp_buffer_text(&of->texts).bytes + of->texts.size;
    lapse_zone_notes notes = {.name = {name, zone->name_size},
                              .text = {name + zone->name_size, zone->text_size},
                              .value = zone->value,
                              .has_value = zone->has_value};
    bool unfinished = zone->end == LP_NEVER;
    lp_track_writer_end(nester->writer, of->track, unfinished ? nester->trace_end : zone->end,
                        unfinished       ? LAPSE_ZONE_UNFINISHED
                        : zone->repaired ? LAPSE_ZONE_REPAIRED
                                         : 0,
                        zone->name_size || zone->text_size || zone->has_value ? &notes : NULL);
    of->depth--;
}

static void end_before(lp_nester *nester, stack *of, int64_t time) {
    while (of->depth && innermost(of)->end < time)
        end_innermost(nester, of);
}

/* Ends the zones that are over when `zone` begins, and says whether it nests in the rest. */
static bool make_way(lp_nester *nester, stack *on, const lp_imported_zone *zone) {
    const open_zone *parent;
    while ((parent = innermost(on)) && parent->end <= zone->begin) {
        if (zone->knows_place && parent->order == zone->parent_order && parent->end == zone->end)
            break;
        end_innermost(nester, on);
    }
    return !parent || zone->end <= parent->end;
}

static void lose(lp_nester *nester, const lp_imported_zone *zone) {
    if (!nester->lost++)
        nester->lost_from = zone->begin;
    nester->lost_to = zone->begin;
}

static void begin_on(lp_nester *nester, stack *on, const lp_imported_zone *zone) {
    if (on->depth == LAPSE_MAX_DEPTH) {
        lp_encoder_warn(nester->encoder, LP_TOO_DEEP_WARNING, 1);
        lose(nester, zone);
        return;
    }
    const lapse_zone_notes *notes = &zone->notes;
    lp_put_bytes(&on->texts, notes->name.bytes, notes->name.size);
    lp_put_bytes(&on->texts, notes->text.bytes, notes->text.size);
    if (on->texts.failed || !LP_RESERVE(on->zones, on->capacity, on->depth + 1)) {
        nester->failed = true;
        return;
    }
    on->zones[on->depth++] = (open_zone){zone->end,
                                         zone->order,
                                         notes->value,
                                         zone->site,
                                         (uint32_t)notes->name.size,
                                         (uint32_t)notes->text.size,
                                         notes->has_value,
                                         zone->repaired};
    lp_track_writer_begin(nester->writer, on->track, zone->site, zone->begin);
}

static stack *add_lane(lp_nester *nester) {
    lapse_definition lane = {.kind = LAPSE_DEFINES_LANE,
                             .parent = nester->own.track,
                             .name = "",
                             .detail = "",
                             .file = "",
                             .number = (int64_t)nester->lane_count};
    lapse_id track = lp_encoder_define(nester->encoder, &lane);
    if (!track || !LP_RESERVE(nester->lanes, nester->lane_capacity, nester->lane_count + 1)) {
        nester->failed = true;
        return NULL;
    }
    nester->lanes[nester->lane_count] = (stack){.track = track};
    return &nester->lanes[nester->lane_count++];
}

static void begin_on_lane(lp_nester *nester, const lp_imported_zone *zone) {
    /* A zone that never ends takes a lane for good, and some programs leave thousands. */
    bool shares = zone->end == LP_NEVER && nester->lane_count >= LANES_BEFORE_SHARING;
    uint64_t family = shares ? UINT64_MAX : zone->family;
    uint16_t *remembered = &nester->lane_of_family[family % LP_MAX_LANES];
    stack *lane = *remembered < nester->lane_count ? &nester->lanes[*remembered] : NULL;
    if (lane && lane->family == family && make_way(nester, lane, zone) && lane->depth > 0 &&
        lane->depth < LAPSE_MAX_DEPTH) {
        begin_on(nester, lane, zone);
        return;
    }
    size_t number = lp_lanes_take(&nester->schedule, zone->begin, zone->end);
    if (number == LP_NO_LANE) {
        lp_encoder_warn(nester->encoder, "too_many_lanes",
                        "Zones that overlap 65,536 others are counted as lost.", 1);
        lose(nester, zone);
        return;
    }
    lane = number < nester->lane_count ? &nester->lanes[number] : add_lane(nester);
    if (!lane)
        return;
    while (innermost(lane))
        end_innermost(nester, lane);
    lane->family = family;
    *remembered = (uint16_t)number;
    begin_on(nester, lane, zone);
}

static void close_stack(lp_nester *nester, stack *closed) {
    while (innermost(closed) && !nester->failed)
        end_innermost(nester, closed);
    free(closed->zones);
    lp_buffer_free(&closed->texts);
}

static lapse_event event_of(const lp_loose_flow *flow) {
    return (lapse_event){.type = flow->type,
                         .track = flow->track,
                         .time = flow->time,
                         .number = flow->id,
                         .zone_site = flow->site};
}

/* `zone` is null if none comes. */
static void bind_waiting_flows(lp_nester *nester, const lp_imported_zone *zone) {
    for (size_t i = 0; i < nester->waiting_count; i++) {
        lapse_event event = event_of(&nester->waiting_flows[i]);
        if (zone) {
            event.time = zone->begin;
            event.zone_site = zone->site;
        }
        lp_encoder_event(nester->encoder, &event);
    }
    nester->waiting_count = 0;
}

static void turn_to(lp_nester *nester, lapse_id track) {
    if (track == nester->own.track)
        return;
    bind_waiting_flows(nester, NULL);
    if (nester->lost)
        lp_encoder_event(nester->encoder,
                         &(lapse_event){.type = LAPSE_EVENT_GAP,
                                        .track = nester->own.track,
                                        .time = nester->lost_to,
                                        .duration = nester->lost_to - nester->lost_from,
                                        .number = nester->lost});
    close_stack(nester, &nester->own);
    for (size_t i = 0; i < nester->lane_count; i++)
        close_stack(nester, &nester->lanes[i]);
    nester->lane_count = 0;
    lp_lanes_free(&nester->schedule);
    nester->lost = 0;
    nester->own = (stack){.track = track};
}

static void warn_of_overlap(lp_nester *nester, const lp_imported_zone *zone) {
    lp_buffer text = {0};
    lp_put_format(&text, "\"%.200s\" begins inside \"%.200s\" and outlasts it, so it is on a lane.",
                  lp_encoder_definition(nester->encoder, zone->site)->name,
                  lp_encoder_definition(nester->encoder, innermost(&nester->own)->site)->name);
    lp_encoder_warn(nester->encoder, "overlapping", lp_buffer_chars(&text), 1);
    lp_buffer_free(&text);
}

void lp_nester_zone(lp_nester *nester, const lp_imported_zone *zone) {
    if (nester->failed)
        return;
    turn_to(nester, zone->track);
    if (nester->waiting_count && !zone->family)
        bind_waiting_flows(nester, zone);
    if (zone->family) {
        begin_on_lane(nester, zone);
    } else if (!make_way(nester, &nester->own, zone)) {
        warn_of_overlap(nester, zone);
        begin_on_lane(nester, zone);
    } else {
        if (zone->track == nester->frame_thread && !innermost(&nester->own))
            lp_encoder_event(nester->encoder, &(lapse_event){.type = LAPSE_EVENT_FRAME,
                                                             .track = zone->track,
                                                             .subject = nester->frame_set,
                                                             .time = zone->end,
                                                             .duration = zone->end - zone->begin,
                                                             .number = nester->frame_count++});
        begin_on(nester, &nester->own, zone);
    }
}

void lp_nester_event(lp_nester *nester, lapse_event event) {
    if (nester->failed)
        return;
    turn_to(nester, event.track);
    end_before(nester, &nester->own, event.time);
    const open_zone *around = innermost(&nester->own);
    const lapse_event_family family = LAPSE_FAMILY_OF(event.type);
    if (around && !event.zone_site && family != LAPSE_FAMILY_SWITCHES &&
        family != LAPSE_FAMILY_SAMPLES && family != LAPSE_FAMILY_COUNTERS)
        event.zone_site = around->site;
    lp_encoder_event(nester->encoder, &event);
}

void lp_nester_flow(lp_nester *nester, const lp_loose_flow *flow) {
    if (nester->failed)
        return;
    turn_to(nester, flow->track);
    if (!flow->is_in_next_zone || nester->waiting_count == MAX_WAITING_FLOWS)
        lp_nester_event(nester, event_of(flow));
    else if (LP_RESERVE(nester->waiting_flows, nester->waiting_capacity, nester->waiting_count + 1))
        nester->waiting_flows[nester->waiting_count++] = *flow;
    else
        nester->failed = true;
}

bool lp_nester_close(lp_nester *nester) {
    turn_to(nester, 0);
    bool succeeded = lp_track_writer_close(nester->writer) && !nester->failed;
    free(nester->lanes);
    free(nester->waiting_flows);
    free(nester);
    return succeeded;
}
