#include "query/timeline/indexes.h"

#include "query/progress.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#define WAIT_NS 20000000

struct lp_event_indexes {
    struct guarded_event_index {
        pthread_mutex_t mutex;
        lp_event_index *event_index;
        bool is_current;
    } of_kind[LP_ROWS_KINDS];
};

lp_event_indexes *lp_event_indexes_create(lapse_trace *trace, lp_file_maker *make_file) {
    static const lp_event_indexer *const kinds[LP_ROWS_KINDS] = {
        [LP_FRAME_ROWS] = &lp_frame_event_index,   [LP_MARK_ROWS] = &lp_mark_event_index,
        [LP_PLOT_ROWS] = &lp_plot_event_index,     [LP_MEMORY_ROWS] = &lp_memory_event_index,
        [LP_FLOW_ROWS] = &lp_flow_event_index,     [LP_LOCK_ROWS] = &lp_lock_event_index,
        [LP_SAMPLE_ROWS] = &lp_sample_event_index, [LP_SCHEDULE_ROWS] = &lp_schedule_event_index};
    lp_event_indexes *rows = malloc(sizeof *rows);
    if (!rows)
        return NULL;
    bool created = true;
    for (unsigned i = 0; i < LP_ROWS_KINDS; i++) {
        rows->of_kind[i] = (struct guarded_event_index){
            PTHREAD_MUTEX_INITIALIZER, lp_event_index_create(trace, kinds[i], make_file), false};
        created = created && rows->of_kind[i].event_index;
    }
    if (created)
        return rows;
    lp_event_indexes_destroy(rows);
    return NULL;
}

void lp_event_indexes_destroy(lp_event_indexes *rows) {
    for (unsigned i = 0; rows && i < LP_ROWS_KINDS; i++) {
        pthread_mutex_destroy(&rows->of_kind[i].mutex);
        lp_event_index_destroy(rows->of_kind[i].event_index);
    }
    free(rows);
}

void lp_event_indexes_outdate(lp_event_indexes *rows) {
    for (unsigned i = 0; i < LP_ROWS_KINDS; i++)
        rows->of_kind[i].is_current = false;
}

/* Another thread may be reading the events, for minutes. False if this one is cancelled meanwhile.
 */
static bool wait_for_turn(pthread_mutex_t *mutex) {
    for (;;) {
        struct timespec deadline;
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_nsec += WAIT_NS;
        deadline.tv_sec += deadline.tv_nsec / 1000000000;
        deadline.tv_nsec %= 1000000000;
        if (pthread_mutex_timedlock(mutex, &deadline) == 0)
            return true;
        if (!lp_progress_report(LP_UNKNOWN_FRACTION))
            return false;
    }
}

const lp_event_index *lp_event_indexes_get(lp_event_indexes *rows, lp_rows_kind kind) {
    struct guarded_event_index *guarded = &rows->of_kind[kind];
    if (!wait_for_turn(&guarded->mutex))
        return NULL;
    if (!guarded->is_current)
        guarded->is_current = lp_event_index_update(guarded->event_index);
    const lp_event_index *event_index = guarded->is_current ? guarded->event_index : NULL;
    pthread_mutex_unlock(&guarded->mutex);
    return event_index;
}
