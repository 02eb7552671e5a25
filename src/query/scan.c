#include "query/scan.h"

#include "common/containers.h"
#include "os/tools/threads.h"
#include "query/names.h"
#include "query/progress.h"

#include <stdatomic.h>
#include <stdlib.h>

/* Enough to be worth a thread, and few enough pieces that planning them costs nothing. */
#define FEWEST_ZONES_PER_PIECE 250000
#define PIECES_OF_A_LARGE_TRACE 1024

/* The atomics only hand out work and give hints; lp_os_join is what publishes the results. */
typedef struct shared_work {
    lapse_trace *trace;
    const lp_scan *scan;
    lp_stretch *pieces;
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
    lp_os_worker thread;
} worker;

static bool add_piece(void *context, const lp_stretch *stretch) {
    shared_work *work = context;
    lp_stretch *added = LP_APPEND(work->pieces, work->count, work->capacity);
    if (added)
        *added = *stretch;
    work->weight += stretch->zones;
    return added;
}

static bool plan(shared_work *work) {
    const lp_filter *filter = work->scan->filter;
    const lapse_trace_info *info = lapse_trace_get_info(work->trace);
    uint64_t zones_each = work->scan->whole_tracks ? UINT64_MAX
                                                   : LP_MAX(info->zones / PIECES_OF_A_LARGE_TRACE,
                                                            FEWEST_ZONES_PER_PIECE);
    for (lapse_id id = 1; id <= info->last_id; id++)
        if (lp_filter_has_track(filter, id) &&
            lp_is_track(lapse_trace_definition(work->trace, id)) &&
            !lp_store_cut_track(work->trace, id, filter->from, filter->to, zones_each, add_piece,
                                work))
            return false;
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

static void *run_worker(void *context) {
    worker *self = context;
    shared_work *work = self->work;
    lp_store_watch_progress(keep_going, self);
    for (size_t i; (i = atomic_fetch_add(&work->next, 1)) < work->count && keep_going(self, 0);) {
        self->piece_weight = work->pieces[i].zones;
        if (!lp_store_read_stretch(work->trace, &work->pieces[i], work->scan->choice,
                                   work->scan->notes, work->scan->visit, self->state))
            atomic_store(&work->stopped, true);
        atomic_fetch_add(&work->weight_done, self->piece_weight);
    }
    lp_progress_reattach();
    return NULL;
}

static size_t count_workers(const shared_work *work) {
    unsigned cores = lp_os_core_count();
    size_t count = cores ? cores : LP_MAX_WORKERS;
    count = LP_MIN(count, LP_MIN(work->count, work->weight / FEWEST_ZONES_PER_PIECE));
    return LP_MAX(LP_MIN(count, LP_MAX_WORKERS), 1);
}

bool lp_scan_zones(lapse_trace *trace, const lp_scan *scan) {
    shared_work work = {.trace = trace, .scan = scan};
    bool planned = plan(&work);
    if (planned) {
        worker workers[LP_MAX_WORKERS];
        for (size_t i = 0; i < LP_MAX_WORKERS; i++)
            workers[i] =
                (worker){.work = &work, .state = (char *)scan->states + i * scan->state_size};
        size_t wanted = count_workers(&work), started = 1;
        while (started < wanted &&
               lp_os_start_worker(&workers[started].thread, run_worker, &workers[started]) == 0)
            started++;
        run_worker(&workers[0]);
        for (size_t i = 1; i < started; i++)
            lp_os_join(workers[i].thread);
    }
    free(work.pieces);
    return planned && !atomic_load(&work.stopped);
}

static bool scan_cursor(lapse_event_cursor *cursor,
                        bool (*visit)(void *context, const lapse_event *event), void *context) {
    if (!cursor)
        return false;
    const lapse_event *event = lapse_events_next(cursor);
    while (event && visit(context, event))
        event = lapse_events_next(cursor);
    lapse_events_close(cursor);
    return !lp_progress_is_cancelled();
}

bool lp_scan_events(lapse_trace *trace, lapse_event_family family, int64_t from, int64_t to,
                    bool (*visit)(void *context, const lapse_event *event), void *context) {
    return scan_cursor(lapse_events_open(trace, family, 0, from, to), visit, context);
}

bool lp_scan_unusual_states(lapse_trace *trace,
                            bool (*visit)(void *context, const lapse_event *event), void *context) {
    return scan_cursor(lp_unusual_states_open(trace), visit, context);
}
