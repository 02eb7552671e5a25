#include "feed.h"

#include "../../format/block.h"
#include "../outputs/flight.h"

/* What may pile up beyond the limit, of the blocks that cannot be dropped. */
#define LP_FEED_RESERVE ((uint64_t)32 << 20)
#define LP_FEED_BURST ((uint64_t)64 << 20)

/* Takes over the reference. */
static void enqueue_block(lp_feed *feed, lp_ring_block *block) {
    if (feed->first > feed->count / 2) {
        feed->count -= feed->first;
        memmove(feed->queue, feed->queue + feed->first, feed->count * sizeof(lp_ring_block *));
        feed->first = 0;
    }
    if (block && LP_RESERVE(feed->queue, feed->capacity, feed->count + 1)) {
        feed->queue[feed->count++] = block;
        feed->size += sizeof *block + block->size;
        return;
    }
    feed->output.has_failed = true;
    if (block)
        lp_ring_block_release(block);
}

static void count_dropped_block(lp_feed *feed, const lp_block *block, lapse_id track) {
    uint64_t *place = LP_RESERVE(feed->gaps, feed->gap_capacity, feed->gap_count + 1)
                          ? lp_map_insert(&feed->gap_places, track)
                          : NULL;
    if (!place) {
        feed->output.has_failed = true;
        return;
    }
    if (!*place) {
        feed->gaps[feed->gap_count] = lp_plain_event(LAPSE_EVENT_GAP, track, block->last_time);
        feed->gaps[feed->gap_count].duration = block->first_time;
        *place = ++feed->gap_count;
    }
    lapse_event *gap = &feed->gaps[*place - 1];
    gap->duration = LP_MIN(gap->duration, block->first_time);
    gap->time = LP_MAX(gap->time, block->last_time);
    gap->number += block->zone_count;
    gap->size += block->event_count;
}

static uint64_t feed_lag(const lp_feed *feed) {
    return feed->size - feed->opening_size - feed->burst_size;
}

static void count_towards_burst(lp_feed *feed, uint64_t size) {
    feed->step_size = LP_MIN(feed->step_size + size, feed_lag(feed));
    feed->is_in_burst |= feed->step_size > feed->limit / 2;
    if (feed->is_in_burst && feed->burst_size + feed->step_size <= LP_FEED_BURST) {
        feed->burst_size += feed->step_size;
        feed->step_size = 0;
    }
}

static void end_burst(lp_output *output) {
    ((lp_feed *)output)->step_size = 0;
    ((lp_feed *)output)->is_in_burst = false;
}

static void append_to_feed(void *context, const lp_block *block) {
    lp_feed *feed = (lp_feed *)context;
    lp_block_header header = lp_block_read_header(block->bytes);
    uint64_t behind = feed_lag(feed);
    if (feed->may_drop && block->role == LP_BLOCK_DATA && header.family != LAPSE_FAMILY_STATE &&
        (feed->is_dropping || behind >= feed->limit)) {
        feed->is_dropping = true;
        count_dropped_block(feed, block, header.track);
    } else if (feed->may_drop && behind >= feed->limit + LP_FEED_RESERVE) {
        feed->output.has_failed = true;
    } else {
        enqueue_block(feed, lp_ring_block_create(block));
        if (feed->may_drop)
            count_towards_burst(feed, sizeof(lp_ring_block) + block->size);
    }
}

/* A gap belongs to a thread or to a process, not to a fiber or a lane. */
static lapse_id track_for_gap(const lp_encoder *encoder, lapse_id track) {
    const lapse_definition *definition = lp_encoder_definition(encoder, track);
    return definition && definition->kind != LAPSE_DEFINES_THREAD && definition->parent
               ? track_for_gap(encoder, definition->parent)
               : track;
}

/* These events are for this reader only, so they get an encoder of their own. */
static void report_gaps(lp_feed *feed) {
    feed->is_dropping = false;
    if (!feed->gap_count)
        return;
    lp_encoder *encoder = lp_encoder_create(append_to_feed, feed);
    if (!encoder) {
        feed->output.has_failed = true;
        return;
    }
    for (size_t i = 0; i < feed->gap_count; i++) {
        lapse_event *gap = &feed->gaps[i];
        gap->track = track_for_gap(feed->drain->encoder, gap->track);
        gap->duration = gap->time - gap->duration;
        lp_encoder_event(encoder, gap);
    }
    lp_encoder_flush(encoder);
    lp_encoder_destroy(encoder);
    feed->gap_count = 0;
    lp_map_free(&feed->gap_places);
}

/* All tracks were just flushed, so they go on from one moment. */
static int resume_feed_if_caught_up(lp_output *output) {
    lp_feed *feed = (lp_feed *)output;
    if (feed->is_dropping && feed_lag(feed) <= feed->limit / 2)
        report_gaps(feed);
    return 0;
}

int64_t lp_feed_start(lp_feed *feed, lp_drain *drain, uint64_t limit, bool with_history) {
    feed->output.append = append_to_feed;
    feed->output.flush = resume_feed_if_caught_up;
    feed->output.after_step = end_burst;
    feed->output.is_live = true;
    feed->drain = drain;
    feed->limit = limit;
    lp_drain_flush(drain, LP_FLUSH_ASKED);
    const lp_ring *ring = with_history ? lp_flight_ring(drain) : NULL;
    int64_t start_time = ring ? ring->start_time : drain->now;
    lp_drain_write_prologue(drain, start_time, append_to_feed, feed);
    for (lp_ring_block *block = ring ? ring->first : NULL; block; block = block->next) {
        block->references++;
        enqueue_block(feed, block);
    }
    lp_drain_join_output(drain, &feed->output);
    feed->opening_size = feed->size;
    feed->is_joined = feed->may_drop = true;
    return start_time;
}

void lp_feed_end(lp_feed *feed) {
    if (!feed->is_joined)
        return;
    feed->is_joined = feed->may_drop = false;
    report_gaps(feed);
    lp_drain_remove_output(feed->drain, &feed->output);
}

void lp_feed_free(lp_feed *feed) {
    lp_feed_end(feed);
    while (feed->first < feed->count)
        lp_ring_block_release(feed->queue[feed->first++]);
    lp_free(feed->queue);
    lp_free(feed->gaps);
    lp_map_free(&feed->gap_places);
}

void lp_feed_take(lp_feed *feed, lp_buffer *out, size_t enough) {
    while (feed->first < feed->count && out->size < enough && !out->failed) {
        lp_ring_block *block = feed->queue[feed->first++];
        uint64_t size = sizeof *block + block->size;
        lp_put_bytes(out, lp_ring_bytes(block), block->size);
        feed->size -= size;
        feed->opening_size -= LP_MIN(feed->opening_size, size);
        feed->burst_size = LP_MIN(feed->burst_size, feed->size - feed->opening_size);
        lp_ring_block_release(block);
    }
}
