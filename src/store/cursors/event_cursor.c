/* The cursor over events: a merge of the family's streams through a heap.
 *
 * A stream waits in the heap under the first time of its next block, and holds that block only from
 * then until its last event. So memory follows the blocks that overlap in time, not the tracks. */
#include "base/heap.h"
#include "format/event_block.h"
#include "store/cursors/walk.h"
#include "store/damage.h"

#include <stdlib.h>

#define MOST_OPEN_BYTES ((size_t)512 << 20)

typedef struct open_block {
    lapse_event event;
    size_t memory;
    lp_event_unpacker events;
} open_block;

typedef struct stream_reader {
    lp_walk walk;
    lp_ref leaf;
    open_block *block; /* null while it waits for `leaf` */
} stream_reader;

typedef struct turn {
    int64_t time;
    uint32_t type; /* 0 for a stream that waits, which so is opened ahead of any equal time */
    uint32_t reader;
} turn;

struct lapse_event_cursor {
    lp_store_query query;
    stream_reader *readers;
    turn *heap;
    size_t reader_count, reader_capacity, heap_size, heap_capacity, open_bytes;
    bool first_was_returned, is_cut_short;
    int64_t last_returned, cut_at; /* times, as in the heap */
};

static bool is_before(const void *left, const void *right) {
    const turn *a = left, *b = right;
    if (a->time != b->time)
        return a->time < b->time;
    return a->type != b->type ? a->type < b->type : a->reader < b->reader;
}

static void close_block(lapse_event_cursor *cursor, stream_reader *reader) {
    if (!reader->block)
        return;
    cursor->open_bytes -= reader->block->memory;
    lp_event_unpacker_free(&reader->block->events);
    free(reader->block);
    reader->block = NULL;
}

static void open_leaf(lapse_event_cursor *cursor, stream_reader *reader) {
    lp_workspace *work = cursor->query.work;
    const uint8_t *bytes = lp_fetch_block(work, reader->walk.source, &reader->leaf);
    if (!bytes)
        return;
    if (cursor->open_bytes >= MOST_OPEN_BYTES) {
        lp_report_limit(work->trace, "Too many tracks have events at the same time to read them "
                                     "together, so some were left out; read one track at a time.");
        return;
    }
    open_block *block = calloc(1, sizeof *block);
    if (!block) {
        lp_report_out_of_memory(work->trace);
        return;
    }
    lp_event_unpacker_start(&block->events, &work->unpacker.sections, bytes);
    block->memory = sizeof *block + lp_event_unpacker_memory(&block->events);
    cursor->open_bytes += block->memory;
    reader->block = block;
    if (block->events.failed) {
        lp_report_damaged_ref(work->trace, reader->walk.source, &reader->leaf);
        close_block(cursor, reader);
    }
}

/* Moves a stream on to its next event or block. False if it has neither. */
static bool advance(lapse_event_cursor *cursor, turn *next) {
    lp_store_query *query = &cursor->query;
    stream_reader *reader = &cursor->readers[next->reader];
    open_block *block = reader->block;
    const lp_file_clock *clock = &reader->walk.source->file->clock;
    while (block && lp_event_unpacker_next(&block->events, &block->event)) {
        next->time = lp_trace_time(clock, block->event.time);
        if (next->time > query->asked_to)
            break;
        if (next->time >= query->asked_from) {
            next->type = block->event.type;
            return true;
        }
    }
    if (block && block->events.failed)
        lp_report_damage(query->work->trace, reader->walk.source->file,
                         &(lp_damage){reader->leaf.offset, 0, block->events.header});
    close_block(cursor, reader);
    if (!lp_walk_next_leaf(&reader->walk, query, &reader->leaf)) {
        lp_walk_free(&reader->walk);
        return false;
    }
    next->time = lp_trace_time(clock, reader->leaf.first_time);
    next->type = 0;
    return true;
}

static bool has_more_than_exit(const lp_track_stream *source) {
    lp_stream_room room;
    const uint64_t *counts = lp_stream_of(source, &room)->counts;
    for (unsigned type = 0; type < LP_TOTALLED_TYPES; type++)
        if (counts[type] && type != LAPSE_EVENT_EXIT % LP_TYPES_IN_FAMILY)
            return true;
    return false;
}

/* Only streams with something in the range get a reader. False if memory runs out. */
static bool add_reader(lapse_event_cursor *cursor, const lp_track_stream *source) {
    size_t count = cursor->reader_count;
    if (!LP_RESERVE(cursor->readers, cursor->reader_capacity, count + 1) ||
        !LP_RESERVE(cursor->heap, cursor->heap_capacity, count + 1))
        return false;
    cursor->readers[count] = (stream_reader){.walk.source = source};
    turn first = {.reader = (uint32_t)count};
    if (advance(cursor, &first)) {
        lp_heap_push(cursor->heap, count, &first, sizeof first, is_before);
        cursor->heap_size = ++cursor->reader_count;
    }
    return true;
}

/* `wants` may be null. */
static lapse_event_cursor *open_cursor(lapse_trace *trace, unsigned family, lapse_id track,
                                       int64_t from, int64_t to,
                                       bool (*wants)(const lp_track_stream *source)) {
    lapse_event_cursor *cursor = calloc(1, sizeof *cursor);
    if (!cursor)
        return NULL;
    lp_store_query *query = &cursor->query;
    cursor->last_returned = INT64_MIN;
    bool has_memory = lp_query_start(query, trace, family, track, from, to);
    for (size_t i = 0; has_memory && i < query->source_count; i++)
        has_memory =
            (wants && !wants(&query->sources[i])) || add_reader(cursor, &query->sources[i]);
    if (!has_memory) {
        lapse_events_close(cursor);
        return NULL;
    }
    return cursor;
}

lapse_event_cursor *lapse_events_open(lapse_trace *trace, lapse_event_family family, lapse_id track,
                                      int64_t from, int64_t to) {
    unsigned known_family = family >= LAPSE_FAMILY_STATE ? (unsigned)family : LP_FAMILY_COUNT;
    return open_cursor(trace, known_family, track, from, to, NULL);
}

lapse_event_cursor *lp_unusual_states_open(lapse_trace *trace) {
    return open_cursor(trace, LAPSE_FAMILY_STATE, 0, INT64_MIN, INT64_MAX, has_more_than_exit);
}

static const lapse_event *hand_out(const stream_reader *reader) {
    const lp_track_stream *source = reader->walk.source;
    lapse_event *event = &reader->block->event;
    event->time = lp_trace_time(&source->file->clock, event->time);
    event->duration = lp_trace_duration(&source->file->clock, event->duration);
    event->track = source->track;
    event->subject = lp_map_id(&source->file->ids, event->subject);
    event->zone_site = lp_map_id(&source->file->ids, event->zone_site);
    event->stack = lp_map_id(&source->file->stacks.stacks, event->stack);
    return event;
}

const lapse_event *lapse_events_next(lapse_event_cursor *cursor) {
    while (cursor->heap_size) {
        turn *first = cursor->heap;
        stream_reader *reader = &cursor->readers[first->reader];
        if (first->type && !cursor->first_was_returned) {
            cursor->first_was_returned = true;
            cursor->last_returned = first->time;
            return hand_out(reader);
        }
        cursor->first_was_returned = false;
        if (first->type == 0) {
            /* It never ends amid the events of one instant, so that another can take over. */
            if (!lp_query_advance(&cursor->query, &reader->leaf) &&
                first->time > cursor->last_returned) {
                cursor->is_cut_short = true;
                cursor->cut_at = first->time;
                break;
            }
            open_leaf(cursor, reader);
        }
        turn next = advance(cursor, first) ? *first : cursor->heap[--cursor->heap_size];
        lp_heap_replace_first(cursor->heap, cursor->heap_size, &next, sizeof next, is_before);
    }
    cursor->heap_size = 0;
    return NULL;
}

bool lp_events_were_cut_short(const lapse_event_cursor *cursor, int64_t *rest_from) {
    if (cursor->is_cut_short)
        *rest_from = LP_MAX(cursor->cut_at, cursor->query.asked_from);
    return cursor->is_cut_short;
}

void lapse_events_close(lapse_event_cursor *cursor) {
    if (!cursor)
        return;
    for (size_t i = 0; i < cursor->reader_count; i++) {
        close_block(cursor, &cursor->readers[i]);
        lp_walk_free(&cursor->readers[i].walk);
    }
    free(cursor->readers);
    free(cursor->heap);
    lp_query_end(&cursor->query);
    free(cursor);
}
