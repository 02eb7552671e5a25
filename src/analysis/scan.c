#include "analysis/scan.h"

#include "analysis/arithmetic.h"
#include "analysis/containers.h"
#include "analysis/names.h"
#include "analysis/progress.h"
#include "store/store.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Each piece decodes a block or two that its neighbour decodes too, so it must hold many. */
#define ZONES_PER_PIECE 250000
#define MOST_PIECES_PER_TRACK 256

/* The zones of a track that end from `from` to `to`. */
typedef struct piece {
    lapse_id track;
    int64_t from, to;
    uint64_t weight;
} piece;

/* The atomics only hand out work and give hints; pthread_join is what publishes the results. */
typedef struct shared_work {
    lapse_trace *trace;
    const lp_scan *scan;
    piece *pieces;
    size_t count, capacity;
    uint64_t weight;
    atomic_size_t next;
    atomic_uint_fast64_t weight_done;
    atomic_bool stopped;
} shared_work;

typedef struct worker {
    shared_work *work;
    void *state;
    uint64_t piece_weight;
    pthread_t thread;
} worker;

static bool add_pieces(shared_work *work, lapse_id track) {
    const lp_filter *filter = work->scan->filter;
    lp_track_extent extent = lp_store_track_extent(work->trace, track);
    int64_t from = LP_MAX(filter->from, extent.begin), to = LP_MIN(filter->to, extent.end);
    if (extent.rows == 0 || from > to)
        return true;
    uint64_t span = (uint64_t)to - (uint64_t)from;
    double part = ((double)span + 1) / ((double)extent.end - (double)extent.begin + 1);
    uint64_t zones = (uint64_t)lp_round((double)lapse_trace_count_zones(work->trace, track) * part);
    uint64_t count = LP_MIN(LP_MIN(zones / ZONES_PER_PIECE, span), MOST_PIECES_PER_TRACK);
    if (count == 0 || work->scan->whole_tracks)
        count = 1;
    for (uint64_t i = 0; i < count; i++) {
        piece *added = LP_APPEND(work->pieces, work->count, work->capacity);
        if (!added)
            return false;
        uint64_t begin = (uint64_t)from + span / count * i;
        *added = (piece){track, i == 0 ? filter->from : (int64_t)begin,
                         i + 1 == count ? filter->to : (int64_t)(begin + span / count - 1),
                         zones / count + 1};
        work->weight += added->weight;
    }
    return true;
}

/* Only the calling thread has a watcher; on the others this just looks at the flag. */
static bool keep_going(void *context, double fraction) {
    worker *self = context;
    shared_work *work = self->work;
    double done = (double)atomic_load(&work->weight_done) + fraction * (double)self->piece_weight;
    if (!lp_progress_report(done / (double)work->weight))
        atomic_store(&work->stopped, true);
    return !atomic_load(&work->stopped);
}

static bool scan_piece(worker *self, const piece *part) {
    const lp_scan *scan = self->work->scan;
    lapse_zone_cursor *cursor =
        lapse_zones_open(self->work->trace, part->track, part->from, part->to);
    if (!cursor)
        return false;
    bool succeeded = true;
    lp_scanned_zone scanned = {.cursor = cursor};
    while (succeeded && (scanned.zone = lapse_zones_next(cursor))) {
        const lapse_zone *zone = scanned.zone;
        if (zone->begin >= scan->filter->from && zone->end <= part->to) {
            succeeded = scan->visit(self->state, &scanned);
            scanned.shared_levels = zone->depth;
        } else {
            scanned.shared_levels = LP_MIN(scanned.shared_levels, zone->depth);
        }
    }
    lapse_zones_close(cursor);
    return succeeded;
}

static void *run_worker(void *context) {
    worker *self = context;
    shared_work *work = self->work;
    lp_store_watch_progress(keep_going, self);
    for (size_t i; (i = atomic_fetch_add(&work->next, 1)) < work->count && keep_going(self, 0);) {
        self->piece_weight = work->pieces[i].weight;
        if (!scan_piece(self, &work->pieces[i]))
            atomic_store(&work->stopped, true);
        atomic_fetch_add(&work->weight_done, self->piece_weight);
    }
    lp_progress_reattach();
    return NULL;
}

static size_t count_workers(const shared_work *work) {
    cpu_set_t cores;
    size_t count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores)
                                                                   : LP_MAX_WORKERS;
    count = LP_MIN(count, LP_MIN(work->count, work->weight / ZONES_PER_PIECE));
    return LP_MAX(LP_MIN(count, LP_MAX_WORKERS), 1);
}

bool lp_scan_zones(lapse_trace *trace, const lp_scan *scan) {
    shared_work work = {.trace = trace, .scan = scan};
    bool planned = true;
    for (lapse_id id = 1; planned && id <= lapse_trace_get_info(trace)->last_id; id++)
        if (lp_filter_has_track(scan->filter, id) && lp_is_track(lapse_trace_definition(trace, id)))
            planned = add_pieces(&work, id);
    if (planned) {
        worker workers[LP_MAX_WORKERS];
        for (size_t i = 0; i < LP_MAX_WORKERS; i++)
            workers[i] =
                (worker){.work = &work, .state = (char *)scan->states + i * scan->state_size};
        size_t wanted = count_workers(&work), started = 1;
        while (started < wanted &&
               pthread_create(&workers[started].thread, NULL, run_worker, &workers[started]) == 0)
            started++;
        run_worker(&workers[0]);
        for (size_t i = 1; i < started; i++)
            pthread_join(workers[i].thread, NULL);
    }
    free(work.pieces);
    return planned && !atomic_load(&work.stopped);
}

bool lp_scan_events(lapse_trace *trace, lapse_event_family family, int64_t from, int64_t to,
                    bool (*visit)(void *context, const lapse_event *event), void *context) {
    lapse_event_cursor *cursor = lapse_events_open(trace, family, 0, from, to);
    if (!cursor)
        return false;
    const lapse_event *event = lapse_events_next(cursor);
    while (event && visit(context, event))
        event = lapse_events_next(cursor);
    lapse_events_close(cursor);
    return !lp_progress_is_cancelled();
}
