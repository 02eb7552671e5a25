#include "queues.h"

#include "../../../include/lapse/gpu.h"
#include "../../format/block.h"
#include "device_clock.h"
#include "queue_layout.h"

#include <stdio.h>

enum {
    LP_LEAST_WAITING = 32768, /* and a zone is given up before twice as many have followed it */
    LP_MOST_FINISHED = 32768
};
/* How long a zone holds up the others, if they end or arrive and it does not. */
#define LP_QUEUE_PATIENCE_NS LP_SECOND
/* By so much a counter may run backwards within a zone, or a zone seem longer than it can be. */
#define LP_GPU_SLACK_NS 1e6
/* No device gets work and answers sooner than this. */
#define LP_LEAST_ROUND_TRIP_NS 50000
#define LP_MOST_HINDSIGHT_NS (10 * LP_SECOND)

struct lp_queue {
    lp_queue *next;
    const lp_record *record;
    lapse_id name; /* the record of the one that the trace has */
    double ns_per_tick;
    unsigned bits;
    bool has_hindsight; /* its zones are announced only after they ran */
    lp_map sites;       /* from the trace's to the same with LAPSE_SITE_IS_GPU */
    lp_records waiting; /* of lp_gpu_zone */
    uint64_t submissions, older_serial;
    lp_queue_layout layout;
    int64_t last_arrival, last_end; /* of the zones that went there */
    /* The spare one is from before a reset, or is guessed from zones. The layout's are all of one.
     */
    lp_device_clock calibrated, spare, *in_use;
};

static void warn_of_queue(const lp_queue *queue, const char *kind, const char *what,
                          uint64_t count) {
    const lp_track *track = queue->layout.track;
    char text[512];
    snprintf(text, sizeof text, "on the GPU queue '%.200s', %s",
             lp_encoder_definition(track->encoder, track->id)->name, what);
    lp_encoder_warn(track->encoder, kind, text, count);
}

static void use_clock(lp_queue *queue, lp_device_clock *clock) {
    lp_queue_layout_write(&queue->layout, INT64_MAX);
    queue->layout.end_ticks = INT64_MAX;
    queue->in_use = clock;
}

static void calibrate_queue(lp_queue *queue, uint64_t reading, int64_t time, int64_t error_ns) {
    time = LP_MAX(LP_MIN(time, LP_MAX_TIME / 2), 0);
    error_ns &= UINT32_MAX;
    if (lp_device_clock_calibrate(&queue->calibrated, reading, time, error_ns))
        return;
    use_clock(queue, &queue->calibrated);
    if (queue->calibrated.is_set) {
        warn_of_queue(queue, "gpu_clock_jumped", "the counter jumped, and was calibrated anew", 1);
        queue->spare = queue->calibrated;
    }
    queue->calibrated =
        lp_device_clock_start(queue->ns_per_tick, queue->bits, reading, time, error_ns);
}

static void take_kept_calibration(lp_queue *queue) {
    int64_t time = LP_LOAD(&queue->record->state.queue.time);
    uint64_t reading = LP_LOAD(&queue->record->state.queue.ticks);
    uint32_t error_ns = LP_LOAD(&queue->record->state.queue.error_ns);
    if (time && time == LP_LOAD(&queue->record->state.queue.time))
        calibrate_queue(queue, reading, time, error_ns);
}

static lapse_definition describe_queue(lp_source *source, lp_queue *queue) {
    queue->name = LP_LOAD(&queue->record->state.queue.name);
    const lp_record *named = lp_pool_record(source->pool, queue->name, LP_RECORD_THREAD_NAME);
    const char *name = lp_record_name(named ? named : queue->record);
    lapse_definition definition =
        lp_plain_definition(LAPSE_DEFINES_FIBER, lp_source_process(source), *name ? name : "GPU");
    definition.flags = LAPSE_FIBER_IS_QUEUE;
    definition.id = queue->layout.track ? queue->layout.track->id : 0;
    return definition;
}

/* The one that was used last is first. */
static lp_queue *queue_of(lp_source *source, lapse_id id) {
    const lp_record *record = lp_pool_record(source->pool, id, LP_RECORD_QUEUE);
    lp_queue **place = &source->gpu_queues;
    while (*place && (*place)->record != record)
        place = &(*place)->next;
    lp_queue *queue = *place;
    if (queue) {
        *place = queue->next;
    } else if (record && (queue = (lp_queue *)lp_calloc(1, sizeof *queue))) {
        float period;
        memcpy(&period, &record->site.color, sizeof period);
        queue->record = record;
        queue->ns_per_tick = period > 0 ? period : 1;
        queue->bits = LP_MAX(LP_MIN(record->site.flags, 64), 1);
        queue->waiting = LP_RECORDS_OF(uint64_t, lp_gpu_zone);
        queue->in_use = &queue->calibrated;
        lapse_definition definition = describe_queue(source, queue);
        if (!(queue->layout.track = lp_track_create(source, &definition))) {
            lp_free(queue);
            return NULL;
        }
        take_kept_calibration(queue);
    } else {
        return NULL;
    }
    queue->next = source->gpu_queues;
    return source->gpu_queues = queue;
}

static void forget_gpu_zone(lp_queue *queue, lp_gpu_zone *zone) {
    lp_free((void *)zone->what.name.bytes);
    lp_records_remove(&queue->waiting, zone);
}

static void give_up_zones(lp_queue *queue, uint64_t below_serial, const char *why) {
    size_t count = queue->waiting.count;
    for (size_t i = count; i-- > 0;)
        if (((lp_gpu_zone *)queue->waiting.all)[i].serial < below_serial)
            forget_gpu_zone(queue, (lp_gpu_zone *)queue->waiting.all + i);
    warn_of_queue(queue, "gpu_zones_lost", why, count - queue->waiting.count);
}

static lapse_id gpu_site_of(lp_queue *queue, lapse_id site) {
    lp_encoder *encoder = queue->layout.track->encoder;
    uint64_t *known = site ? lp_map_insert(&queue->sites, site) : NULL;
    if (known && !*known) {
        lapse_definition definition = *lp_encoder_definition(encoder, site);
        definition.flags |= LAPSE_SITE_IS_GPU;
        *known = lp_encoder_define(encoder, &definition);
    }
    return known ? (lapse_id)*known : 0;
}

#define LP_NEVER_CAME "zones were left out because their timestamps never came"

void lp_queues_take_submission(lp_reader *reader, const lp_entry *entry, const lp_loose_zone *what,
                               int64_t time) {
    lp_queue *queue = queue_of(reader->source, lp_gpu_queue_of(entry->fields[0]));
    if (!queue) {
        lp_track_warn(reader->track, "unknown_id",
                      "GPU zone %s had a queue that lapse_gpu_queue_define did not return",
                      what->site, 0);
        return;
    }
    uint64_t serial = entry->fields[0] & LP_GPU_SERIAL;
    if (queue->submissions++ % LP_LEAST_WAITING == 0) {
        give_up_zones(queue, queue->older_serial, LP_NEVER_CAME);
        queue->older_serial = serial;
    }
    lp_gpu_zone *zone = (lp_gpu_zone *)lp_records_get(&queue->waiting, &serial);
    if (!zone || zone->what.site) {
        queue->layout.lost++;
        return;
    }
    zone->parent = entry->fields[1];
    zone->submitted = time;
    zone->what = *what;
    zone->what.site = gpu_site_of(queue, what->site);
    size_t size = LP_MIN(what->name.size, (size_t)LAPSE_MAX_NAME);
    char *name = size ? (char *)lp_malloc(size) : NULL;
    zone->what.name.bytes = name ? (const char *)memcpy(name, what->name.bytes, size) : NULL;
    zone->what.name.size = name ? size : 0;

    zone->has_flow = !queue->has_hindsight;
    if (!zone->has_flow)
        return;
    lapse_event flow = lp_plain_event(LAPSE_EVENT_FLOW_BEGIN, reader->track->id, time);
    flow.number = lp_gpu_flow(reader->source, serial);
    flow.zone_site = lp_track_open_site(reader->track);
    lp_encoder_event(reader->track->encoder, &flow);
}

/* Chooses the clock that the zone fits, or makes one up by which it began at once. The leeway is
 * the time from its submission to its timestamps, less its own. */
static void fit_gpu_zone(lp_queue *queue, lp_gpu_zone *zone, int64_t leeway_ns) {
    lp_device_clock *clocks[] = {&queue->calibrated, &queue->spare};
    for (size_t i = 0; i < 2; i++) {
        if (!lp_device_clock_fit(clocks[i], zone->readings[0], zone->submitted,
                                 zone->submitted + leeway_ns, &zone->begin))
            continue;
        if (clocks[i] != queue->in_use)
            use_clock(queue, clocks[i]);
        return;
    }
    if (queue->calibrated.is_set || queue->spare.is_set)
        warn_of_queue(queue, "gpu_clock_jumped",
                      "timestamps did not fit the clock, so zones were placed by when they were "
                      "submitted",
                      1);
    use_clock(queue, &queue->spare);
    queue->spare = lp_device_clock_start(queue->ns_per_tick, queue->bits, zone->readings[0],
                                         zone->submitted, leeway_ns);
    zone->begin = 0;
}

/* Some programs, as those that use wgpu-profiler, announce a zone only once they have its
 * timestamps. Those then come too soon to be true, and lie in the past. */
static void allow_for_hindsight(lp_queue *queue, lp_gpu_zone *zone, double length_ns, int64_t now) {
    const double leeway_ns = (double)(now - zone->submitted) - length_ns;
    if ((!queue->has_hindsight && leeway_ns >= LP_LEAST_ROUND_TRIP_NS) ||
        length_ns > LP_MOST_HINDSIGHT_NS)
        return;
    lp_device_clock clock = queue->calibrated;
    int64_t begin;
    if (!lp_device_clock_fit(&clock, zone->readings[0], LP_MAX(now - LP_MOST_HINDSIGHT_NS, 0),
                             now - (int64_t)length_ns, &begin))
        return;
    const int64_t time = lp_device_clock_time(&clock, begin);
    if ((double)(zone->submitted - time) <= (queue->has_hindsight ? 0 : LP_GPU_SLACK_NS))
        return;
    zone->submitted = time;
    zone->has_flow = false;
    queue->has_hindsight = true;
}

static void finish_gpu_zone(lp_queue *queue, lp_gpu_zone *zone, int64_t now) {
    const uint64_t mask = UINT64_MAX >> (64 - queue->bits);
    uint64_t ticks = (zone->readings[1] - zone->readings[0]) & mask;
    allow_for_hindsight(queue, zone, (double)ticks * queue->ns_per_tick, now);
    double room = (double)LP_MAX(now - zone->submitted, 0);
    if ((double)ticks * queue->ns_per_tick > 1.01 * room + LP_GPU_SLACK_NS) {
        if ((double)(-ticks & mask) * queue->ns_per_tick > LP_GPU_SLACK_NS) {
            warn_of_queue(queue, "gpu_zones_lost",
                          "zones were left out because their timestamps made no sense", 1);
            forget_gpu_zone(queue, zone);
            return;
        }
        ticks = 0;
    }
    const int64_t leeway_ns = (int64_t)LP_MAX(room - (double)ticks * queue->ns_per_tick, 0);
    fit_gpu_zone(queue, zone, leeway_ns);
    zone->end = zone->begin + (int64_t)LP_MIN(ticks, (uint64_t)LP_MAX_TIME);
    zone->time = lp_device_clock_time(queue->in_use, zone->begin);
    zone->error_ns = LP_MIN(lp_device_clock_error(queue->in_use, zone->time), leeway_ns);
    zone->ns_per_tick = queue->in_use->ns_per_tick;
    queue->last_arrival = now;
    queue->last_end = LP_MAX(queue->last_end, lp_gpu_zone_end(zone));
    lp_queue_layout_add(&queue->layout, zone);
    lp_records_remove(&queue->waiting, zone);
}

/* No zone that is still to come can begin before this, or is waited for. */
static int64_t settled_until(const lp_queue *queue, int64_t now) {
    const lp_gpu_zone *waiting = (const lp_gpu_zone *)queue->waiting.all;
    int64_t until = INT64_MAX;
    for (size_t i = 0; now - queue->last_arrival < LP_QUEUE_PATIENCE_NS && i < queue->waiting.count;
         i++)
        if (queue->last_end - waiting[i].submitted < LP_QUEUE_PATIENCE_NS)
            until = LP_MIN(until, waiting[i].submitted);
    return until;
}

static void write_settled_zones(lp_queue *queue, int64_t now) {
    if (queue->layout.count)
        lp_queue_layout_write(&queue->layout, settled_until(queue, now));
    if (queue->layout.count > LP_MOST_FINISHED / 2)
        lp_queue_layout_write(&queue->layout, INT64_MAX);
}

static void take_timestamp(lp_source *source, const char *bytes, int64_t time) {
    lapse_gpu_timestamp timestamp;
    memcpy(&timestamp, bytes, sizeof timestamp);
    const uint64_t serial = timestamp.zone & LP_GPU_SERIAL;
    lp_queue *queue = queue_of(source, lp_gpu_queue_of(timestamp.zone));
    lp_gpu_zone *zone = queue ? (lp_gpu_zone *)lp_records_find(&queue->waiting, &serial) : NULL;
    if (!zone)
        return;
    const bool is_end = timestamp.zone & LAPSE_GPU_END;
    zone->readings[is_end] = timestamp.ticks;
    zone->has_readings |= 1u << is_end;
    if (zone->has_readings == 3)
        finish_gpu_zone(queue, zone, time);
    if (queue->layout.count >= LP_MOST_FINISHED)
        write_settled_zones(queue, time);
}

static void take_withdrawal(lp_queue *queue, const lp_entry *entry) {
    lp_gpu_zone *zone = (lp_gpu_zone *)lp_records_find(&queue->waiting, &entry->fields[0]);
    if (!zone)
        return;
    warn_of_queue(queue, "gpu_zones_lost", LP_NEVER_CAME, entry->flags == LP_GPU_LOST);
    forget_gpu_zone(queue, zone);
}

void lp_queues_take_news(lp_source *source, const lp_entry *entry, int64_t time) {
    if (entry->flags == LP_GPU_TIMESTAMPS) {
        for (size_t i = 0; i < entry->text.size / sizeof(lapse_gpu_timestamp); i++)
            take_timestamp(source, entry->text.bytes + i * sizeof(lapse_gpu_timestamp), time);
        return;
    }
    lp_queue *queue = queue_of(source, entry->argument);
    if (!queue)
        return;
    if (entry->flags == LP_GPU_CALIBRATED) {
        calibrate_queue(queue, entry->fields[0], (int64_t)entry->fields[1],
                        (int64_t)entry->fields[2]);
    } else if (entry->flags == LP_GPU_DISJOINT) {
        give_up_zones(queue, UINT64_MAX,
                      "zones were left out because the counter was disjoint or the device lost");
        use_clock(queue, &queue->calibrated);
        queue->calibrated.is_set = queue->spare.is_set = false;
    } else {
        take_withdrawal(queue, entry);
    }
}

static void catch_up_with_queue(lp_source *source, lp_queue *queue) {
    if (queue->name != LP_LOAD(&queue->record->state.queue.name)) {
        lapse_definition definition = describe_queue(source, queue);
        lp_encoder_redefine(source->drain->encoder, &definition);
    }
    write_settled_zones(queue, source->now);
    if (queue->layout.lost)
        warn_of_queue(queue, "gpu_zones_lost",
                      "zones were left out because too many overlapped, or memory ran out",
                      queue->layout.lost);
    queue->layout.lost = 0;
}

void lp_queues_catch_up(lp_source *source) {
    for (lp_queue *queue = source->gpu_queues; queue; queue = queue->next)
        catch_up_with_queue(source, queue);
}

void lp_queues_close(lp_source *source) {
    for (lp_queue *queue; (queue = source->gpu_queues); lp_free(queue)) {
        source->gpu_queues = queue->next;
        give_up_zones(queue, UINT64_MAX,
                      "zones were left out because the program ended before it collected them");
        catch_up_with_queue(source, queue);
        lp_track_close(queue->layout.track, source->now);
        lp_records_free(&queue->waiting);
        lp_map_free(&queue->sites);
        lp_free(queue->layout.finished);
        lp_free(queue->layout.open);
    }
}
