/* Deciding how much of a track may be written, and handing that to the encoder. */
#include "../../base/search.h"
#include "../../format/zone_block.h"
#include "source.h"

/* What lapse_discard promises in zones.h rests on these. */
enum {
    LP_SMALL_STEPS = LP_MAX_STEPS / 2,
    LP_SMALL_BYTES = LP_MAX_NOTE_BYTES / 2,
    LP_HELD_STEPS = 4 * LP_MAX_STEPS,
    LP_HELD_BYTES = 4 * LP_MAX_NOTE_BYTES
};
/* Fewer are packed sooner than they are handed over. */
#define LP_FEWEST_STAGED_STEPS 1024
#define LP_YOUNG_NS (30 * LP_MILLISECOND)
#define LP_LASTING_NS (500 * LP_MILLISECOND)

static size_t first_note_from(const lp_track *track, uint64_t position) {
    size_t place;
    LP_LOWER_BOUND(place, track->note_count, track->notes[place].position < position);
    return place;
}

static size_t note_bytes_before(const lp_track *track, size_t note) {
    return note < track->note_count ? track->notes[note].bytes_at : track->note_bytes.size;
}

static bool must_hold_back(lp_track *track, lp_stack_entry *zone, lp_flush_reason reason) {
    /* The thread may have read the clock for the zone's end a while before it stores it. */
    int64_t now = track->source->now, surely_open_at = LP_MAX(track->time, now - LP_YOUNG_NS);
    if (zone->marks & LP_ZONE_RENAMED_IF_SLOWER)
        lp_track_rename_if_slow(track, zone, surely_open_at);
    if (reason == LP_FLUSH_ALL)
        return false;
    size_t steps = (size_t)(lp_track_position(track) - zone->position);
    size_t bytes =
        track->note_bytes.size - note_bytes_before(track, first_note_from(track, zone->position));
    bool is_undecided = zone->marks & (LP_ZONE_DISCARDABLE | LP_ZONE_RENAMED_IF_SLOWER |
                                       (unsigned)LP_MARK_DISCARD) ||
                        (zone->marks & LP_ZONE_IF_SLOWER &&
                         surely_open_at - zone->begin < zone->limits.threshold_ns);
    if (is_undecided)
        return steps <= LP_HELD_STEPS && bytes <= LP_HELD_BYTES;
    if (reason == LP_FLUSH_ASKED || steps > LP_SMALL_STEPS || bytes > LP_SMALL_BYTES)
        return false;
    return reason == LP_FLUSH_FULL || now - zone->begin < LP_YOUNG_NS;
}

/* A thread may hang in a zone that could still be discarded. Such a zone can be retracted as long
 * as none of its children is written, so once it has lasted a while its begin goes out alone. */
static size_t steps_to_write(lp_track *track, lp_flush_reason reason) {
    for (size_t i = 0; i < track->depth; i++) {
        lp_stack_entry *zone = &track->stack[i];
        bool is_written = zone->position < track->written;
        if ((is_written && !(zone->marks & LP_MARK_SHOWN_EARLY)) ||
            !must_hold_back(track, zone, reason)) {
            zone->marks &= ~(uint32_t)LP_MARK_SHOWN_EARLY;
            continue;
        }
        if (is_written)
            return 0;
        bool shows = reason != LP_FLUSH_FULL && track->source->now - zone->begin >= LP_LASTING_NS &&
                     !(zone->marks & (LP_ZONE_RENAMED_IF_SLOWER | (unsigned)LP_MARK_DISCARD));
        zone->marks |= shows ? LP_MARK_SHOWN_EARLY : 0;
        return (size_t)(zone->position - track->written) + shows;
    }
    return track->count;
}

static void add_notes(const lp_track *track, lp_steps *block, uint32_t step,
                      const lp_ended_notes *ended) {
    lp_drain *drain = track->source->drain;
    if (!LP_RESERVE(drain->block_notes, drain->block_note_capacity, (size_t)block->note_count + 1))
        return;
    const char *bytes =
        track->note_bytes.bytes ? (const char *)track->note_bytes.bytes + ended->bytes_at : "";
    lp_step_notes notes = {step,
                           {{bytes, ended->name_size},
                            {bytes + ended->name_size, ended->text_size},
                            ended->value,
                            ended->has_value,
                            ended->color,
                            ended->stack,
                            ended->cores[0],
                            ended->cores[1]},
                           ended->discarded_ns};
    drain->block_notes[block->note_count++] = notes;
    block->notes = drain->block_notes;
}

/* Shortens the block if its texts would be too many. */
static void gather_notes(const lp_track *track, lp_steps *block, uint64_t position) {
    size_t first = first_note_from(track, position);
    for (size_t i = first;
         i < track->note_count && track->notes[i].position < position + block->count; i++) {
        const lp_ended_notes *ended = &track->notes[i];
        uint32_t step = (uint32_t)(ended->position - position);
        if (ended->bytes_at - track->notes[first].bytes_at > LP_MAX_NOTE_BYTES) {
            block->count = step;
            break;
        }
        if (ended->has_notes || ended->discarded_ns)
            add_notes(track, block, step, ended);
    }
}

static lp_steps empty_block(const lp_track *track) {
    lp_steps block;
    memset(&block, 0, sizeof block);
    block.track = track->id;
    block.discards_from = track->discard_count ? track->discards_from : track->time;
    block.discards_to = track->discard_count ? track->discards_to : track->time;
    return block;
}

/* As many as fit a block of the steps from `first` up to `count`. The first block has the discards.
 */
static lp_steps block_from(const lp_track *track, size_t first, size_t count) {
    lp_steps block = empty_block(track);
    block.steps = track->steps + first;
    block.times = track->times + first;
    block.count = (uint32_t)LP_MIN(count - first, LP_MAX_STEPS);
    block.discards = track->discards;
    block.discard_count = first ? 0 : (uint32_t)track->discard_count;
    gather_notes(track, &block, track->written + first);
    return block;
}

/* Writes the first `count` steps and all discards. */
static void write_blocks(const lp_track *track, size_t count, lp_open_zones *open,
                         lp_block_sink *sink, void *context) {
    if (!count && !track->discard_count)
        return;
    size_t done = 0;
    do {
        lp_steps block = block_from(track, done, count);
        lp_encoder_zones(track->encoder, &block, open, sink, context);
        done += block.count;
    } while (done < count);
}

/* The same by way of the stage, if they make one block and it takes that. What is open after the
 * block is known without a replay, since a flush stops only at the begin of an open zone. */
static bool stage_block(lp_track *track, size_t count) {
    lp_stage *stage = track->source->drain->stage;
    lp_open_zones *open = &track->written_open;
    if (!stage || (count < LP_FEWEST_STAGED_STEPS && !track->is_staged) ||
        track->discard_count > LP_MAX_STEPS)
        return false;
    lp_steps block = block_from(track, 0, count);
    /* Only a busy track has such arrays, and only it should get them. */
    lp_step_arrays arrays = {track->steps, track->times, track->capacity};
    bool may_exchange = count && track->capacity >= LP_MAX_STEPS &&
                        track->count - count + track->depth <= LP_MAX_STEPS;
    if (block.count < count || !lp_open_zones_reserve(open, (uint32_t)track->depth) ||
        (!track->is_staged && !lp_open_zones_copy(&track->summed_open, open)) ||
        !stage->take(stage, &block, may_exchange ? &arrays : NULL, open, &track->summed_open))
        return false;
    track->steps = arrays.steps;
    track->times = arrays.times;
    track->capacity = arrays.capacity;
    track->is_staged = true;
    open->depth = 0;
    for (const lp_stack_entry *zone = track->stack;
         open->depth < track->depth && zone->position < track->written + count; zone++) {
        lp_open_zone written = {zone->begin, 0, 0, zone->site};
        open->zones[open->depth++] = written;
    }
    return true;
}

/* Before the drain packs a block of the track itself. */
static void take_back_sums(lp_track *track) {
    if (!track->is_staged)
        return;
    lp_drain_settle(track->source->drain, false);
    track->is_staged = false;
    if (track->summed_open.depth == track->written_open.depth)
        lp_open_zones_copy(&track->written_open, &track->summed_open);
}

/* Open zones that have had a child written can no longer be retracted. */
static void mark_written_children(lp_track *track, const uint32_t *steps, size_t count) {
    while (count && (steps[count - 1] < LP_STEP_END || steps[count - 1] == LP_STEP_RETRACT))
        count--;
    for (size_t i = 0;
         count && i < track->depth && track->stack[i].position < track->written + count; i++)
        track->stack[i].marks |= LP_MARK_WRITTEN_CHILDREN;
}

/* The steps are in `old`, which the track may have exchanged for other arrays. */
static void forget_written(lp_track *track, const lp_step_arrays *old, size_t count) {
    track->discard_count = 0;
    lp_map_free(&track->discard_places);
    if (!count)
        return;
    track->written_until = old->times[count - 1];
    track->written += count;
    track->count -= count;
    memmove(track->steps, old->steps + count, track->count * sizeof *track->steps);
    memmove(track->times, old->times + count, track->count * sizeof *track->times);
    size_t notes = first_note_from(track, track->written), bytes = note_bytes_before(track, notes);
    if (!notes)
        return;
    track->note_count -= notes;
    memmove(track->notes, track->notes + notes, track->note_count * sizeof *track->notes);
    for (size_t i = 0; i < track->note_count; i++)
        track->notes[i].bytes_at -= bytes;
    track->note_bytes.size -= bytes;
    if (bytes)
        memmove(track->note_bytes.bytes, track->note_bytes.bytes + bytes, track->note_bytes.size);
}

static bool resize_steps(lp_track *track, size_t capacity) {
    uint32_t *steps = (uint32_t *)lp_realloc(track->steps, capacity * sizeof *steps);
    if (!steps)
        return false;
    track->steps = steps;
    int64_t *times = (int64_t *)lp_realloc(track->times, capacity * sizeof *times);
    if (times)
        track->times = times;
    track->capacity = times ? capacity : LP_MIN(capacity, track->capacity);
    return times != NULL;
}

/* So that a thousand threads that were each busy once do not each keep the room for it. */
static void shed_spare_room(lp_track *track) {
    size_t lately =
        (size_t)(track->written - track->written_before_period) + track->count + track->depth + 8;
    track->written_before_period = track->written;
    if (track->capacity <= 4 * lately)
        return;
    resize_steps(track, 2 * lately);
    if (track->note_count)
        return;
    lp_free(track->notes);
    track->notes = NULL;
    track->note_capacity = 0;
    lp_buffer_free(&track->note_bytes);
}

static void report_too_deep(lp_track *track) {
    if (!track->lost_too_deep)
        return;
    lapse_event gap =
        lp_plain_event(LAPSE_EVENT_GAP, track->id, LP_MAX(track->time, track->source->start_ns));
    gap.number = track->lost_too_deep;
    track->lost_too_deep = 0;
    lp_encoder_event(track->encoder, &gap);
}

void lp_track_flush(lp_track *track, lp_flush_reason reason) {
    size_t count = steps_to_write(track, reason),
           *left_open = &track->source->drain->tracks_left_open;
    const lp_step_arrays old = {track->steps, track->times, track->capacity};
    if (track->count || track->discard_count)
        track->quiet_since = track->source->now;
    *left_open -= track->written_open.depth != 0;
    if ((count || track->discard_count) && !stage_block(track, count)) {
        take_back_sums(track);
        write_blocks(track, count, &track->written_open, NULL, NULL);
    }
    *left_open += track->written_open.depth != 0;
    mark_written_children(track, old.steps, count);
    forget_written(track, &old, count);
    lp_drain_settle_if_due(track->source->drain);
    report_too_deep(track);
    if (reason == LP_FLUSH_PERIODIC)
        shed_spare_room(track);
    track->flush_at = LP_MAX((size_t)LP_MAX_STEPS, track->count + track->depth + LP_SMALL_STEPS);
    track->notes_flush_at =
        LP_MAX((size_t)LP_MAX_NOTE_BYTES, track->note_bytes.size + LP_SMALL_BYTES);
    track->room = LP_MIN(track->capacity, track->flush_at);
}

bool lp_track_make_room(lp_track *track) {
    lp_track_wake(track);
    if (track->count + track->depth + 2 > track->flush_at)
        lp_track_flush(track, LP_FLUSH_FULL);
    if (track->count + track->depth + 2 > track->capacity &&
        !resize_steps(track, LP_MIN(LP_MAX(2 * track->capacity, 16), track->flush_at)))
        lp_track_flush(track, LP_FLUSH_ALL);
    track->room = LP_MIN(track->capacity, track->flush_at);
    return track->count + track->depth + 2 <= track->room;
}

void lp_track_write_head(lp_track *track, lp_block_sink *sink, void *context) {
    lp_open_zones open = {NULL, 0, 0};
    take_back_sums(track);
    if (!track->written_open.depth || !lp_open_zones_copy(&open, &track->written_open))
        return;
    lp_steps block = empty_block(track);
    block.discards_from = block.discards_to = track->count ? track->times[0] : track->time;
    lp_encoder_zones(track->encoder, &block, &open, sink, context);
    lp_free(open.zones);
}

void lp_track_write_tail(lp_track *track, int64_t time, lp_block_sink *sink, void *context) {
    lp_open_zones open = {NULL, 0, 0};
    report_too_deep(track);
    take_back_sums(track);
    if (!lp_open_zones_copy(&open, &track->written_open))
        return;
    size_t count = track->count, note_count = track->note_count,
           note_bytes = track->note_bytes.size;
    time = LP_MAX(track->time, track->ended_at ? track->ended_at : time);
    for (size_t depth = track->depth; depth--;)
        lp_track_append_end(track, &track->stack[depth], LP_STEP_END_UNFINISHED, time);
    write_blocks(track, track->count, &open, sink, context);
    track->count = count;
    track->note_count = note_count;
    track->note_bytes.size = note_bytes;
    lp_free(open.zones);
}
