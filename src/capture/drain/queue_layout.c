#include "queue_layout.h"

#include "../../format/block.h"

#define LP_MAX_QUEUE_LANES 256

/* Programs choose their own numbers, which tend to be small or addresses. */
uint64_t lp_gpu_flow(const lp_source *source, uint64_t serial) {
    uint64_t process = lp_hash_number((uint64_t)source->start_ns, source->process);
    return ((process | (uint64_t)1 << 61) & (UINT64_MAX >> 2)) + serial;
}

static int64_t gpu_length(const lp_gpu_zone *zone, int64_t ticks) {
    return (int64_t)((double)ticks * zone->ns_per_tick + 0.5);
}

int64_t lp_gpu_zone_end(const lp_gpu_zone *zone) {
    return zone->time + gpu_length(zone, zone->end - zone->begin);
}

void lp_queue_layout_add(lp_queue_layout *layout, const lp_gpu_zone *zone) {
    if (LP_RESERVE(layout->finished, layout->capacity, layout->count + 1)) {
        layout->finished[layout->count++] = *zone;
        return;
    }
    lp_free((void *)zone->what.name.bytes);
    layout->lost++;
}

/* A parent was submitted before its children. */
static int compare_gpu_zones(const void *left, const void *right, void *unused) {
    (void)unused;
    const lp_gpu_zone *a = (const lp_gpu_zone *)left, *b = (const lp_gpu_zone *)right;
    return a->begin != b->begin ? LP_COMPARE(a->begin, b->begin) : LP_COMPARE(a->serial, b->serial);
}

/* Ends those that are over at so many ticks, unless they are to hold a last child of no length. */
static void end_laid_zones(lp_queue_layout *layout, int64_t ticks, uint64_t parent) {
    for (size_t i = layout->depth; i-- > 0;) {
        lp_laid_zone *zone = &layout->open[i];
        if (zone->serial == parent && zone->end_ticks == ticks)
            break;
        if (zone->end_ticks > ticks)
            continue;
        lp_track_end_innermost(zone->track, LP_STEP_END, zone->end);
        if (zone->track == layout->track)
            layout->end_ticks = zone->end_ticks;
        memmove(zone, zone + 1, (--layout->depth - i) * sizeof *zone);
    }
}

/* Its parent, if that is open, holds it, and has no other child open. */
static const lp_laid_zone *find_holder(const lp_queue_layout *layout, const lp_gpu_zone *zone) {
    for (size_t i = layout->depth; zone->parent && i-- > 0;) {
        const lp_laid_zone *parent = &layout->open[i];
        if (parent->serial != zone->parent)
            continue;
        for (size_t later = i + 1; later < layout->depth; later++)
            if (layout->open[later].track == parent->track)
                return NULL;
        return zone->end <= parent->end_ticks && parent->track->depth < LAPSE_MAX_DEPTH ? parent
                                                                                        : NULL;
    }
    return NULL;
}

/* The line moves a little with each calibration. So a child goes by its parent, and a zone that
 * followed another on the device does so in the trace. */
static lp_laid_zone place_gpu_zone(lp_queue_layout *layout, const lp_gpu_zone *zone,
                                   const lp_laid_zone *parent) {
    lp_laid_zone laid = {zone->serial, layout->track, zone->begin, zone->end, 0, 0, false};
    int64_t length = gpu_length(zone, zone->end - zone->begin);
    if (parent) {
        laid.track = parent->track;
        laid.begin = parent->begin + gpu_length(zone, zone->begin - parent->begin_ticks);
        laid.begin =
            LP_MIN(LP_MAX(LP_MAX(laid.begin, zone->submitted), laid.track->time), parent->end);
        laid.end = LP_MIN(laid.begin + length, parent->end);
        return laid;
    }
    laid.begin = lp_clamp_time(LP_MAX(zone->time, zone->submitted));
    if (!laid.track->depth && zone->begin >= layout->end_ticks)
        laid.begin = LP_MAX(laid.begin, laid.track->time);
    if (laid.track->depth || laid.begin < laid.track->time)
        laid.track = lp_free_lane(laid.track->source, &laid.track->lanes, laid.track->id,
                                  LP_MAX_QUEUE_LANES, laid.begin);
    laid.end = lp_clamp_time(laid.begin + length);
    return laid;
}

static void write_gpu_events(const lp_gpu_zone *zone, const lp_laid_zone *laid) {
    lapse_event event = lp_plain_event(LAPSE_EVENT_FLOW_END, laid->track->id, laid->begin);
    event.number = lp_gpu_flow(laid->track->source, zone->serial);
    event.zone_site = zone->what.site;
    if (zone->has_flow)
        lp_encoder_event(laid->track->encoder, &event);
    event.type = LAPSE_EVENT_GPU_ZONE;
    event.subject = zone->what.site;
    event.zone_site = 0;
    event.duration = LP_MAX(laid->begin - zone->submitted, 0);
    event.size = (uint64_t)(laid->end - laid->begin);
    event.flags = (uint32_t)LP_MIN(zone->error_ns, (int64_t)UINT32_MAX);
    event.text = zone->what.name;
    lp_encoder_event(laid->track->encoder, &event);
}

static void begin_gpu_zone(lp_queue_layout *layout, const lp_gpu_zone *zone,
                           const lp_laid_zone *parent) {
    lp_laid_zone laid = place_gpu_zone(layout, zone, parent);
    laid.is_discarded =
        (parent && parent->is_discarded) || ((zone->what.conditions & LP_ZONE_IF_SLOWER) &&
                                             laid.end - laid.begin < zone->what.threshold_ns);
    if (laid.track)
        lp_track_wake(laid.track);
    if (!laid.track || !LP_RESERVE(layout->open, layout->open_capacity, layout->depth + 1) ||
        !lp_begin_loose(laid.track, &zone->what, laid.begin)) {
        layout->lost++;
        return;
    }
    layout->open[layout->depth++] = laid;
    if (!laid.is_discarded)
        write_gpu_events(zone, &laid);
}

void lp_queue_layout_write(lp_queue_layout *layout, int64_t until) {
    if (!layout->count)
        return;
    lp_sort(layout->finished, layout->count, sizeof *layout->finished, compare_gpu_zones, NULL);
    size_t done = 0;
    for (; done < layout->count; done++) {
        const lp_gpu_zone *zone = &layout->finished[done];
        end_laid_zones(layout, zone->begin, zone->end == zone->begin ? zone->parent : 0);
        if (!layout->depth && lp_gpu_zone_end(zone) > until)
            break;
        begin_gpu_zone(layout, zone, find_holder(layout, zone));
        lp_free((void *)zone->what.name.bytes);
    }
    end_laid_zones(layout, INT64_MAX, 0);
    layout->count -= done;
    memmove(layout->finished, layout->finished + done, layout->count * sizeof *layout->finished);
}
