#include "analysis/view/rows.h"

#include "analysis/progress.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#define WAIT_NS 20000000

struct lp_rows {
    struct guarded_digest {
        pthread_mutex_t mutex;
        lp_digest *digest;
        bool is_current;
    } of_kind[LP_ROWS_KINDS];
};

lp_rows *lp_rows_create(lapse_trace *trace, lp_file_maker *make_file) {
    static const lp_digest_kind *const kinds[LP_ROWS_KINDS] = {
        [LP_FRAME_ROWS] = &lp_frame_digest,   [LP_MARK_ROWS] = &lp_mark_digest,
        [LP_PLOT_ROWS] = &lp_plot_digest,     [LP_MEMORY_ROWS] = &lp_memory_digest,
        [LP_FLOW_ROWS] = &lp_flow_digest,     [LP_LOCK_ROWS] = &lp_lock_digest,
        [LP_SAMPLE_ROWS] = &lp_sample_digest, [LP_SCHEDULE_ROWS] = &lp_schedule_digest};
    lp_rows *rows = malloc(sizeof *rows);
    if (!rows)
        return NULL;
    bool created = true;
    for (unsigned i = 0; i < LP_ROWS_KINDS; i++) {
        rows->of_kind[i] = (struct guarded_digest){
            PTHREAD_MUTEX_INITIALIZER, lp_digest_create(trace, kinds[i], make_file), false};
        created = created && rows->of_kind[i].digest;
    }
    if (created)
        return rows;
    lp_rows_destroy(rows);
    return NULL;
}

void lp_rows_destroy(lp_rows *rows) {
    for (unsigned i = 0; rows && i < LP_ROWS_KINDS; i++) {
        pthread_mutex_destroy(&rows->of_kind[i].mutex);
        lp_digest_destroy(rows->of_kind[i].digest);
    }
    free(rows);
}

void lp_rows_outdate(lp_rows *rows) {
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

const lp_digest *lp_rows_get(lp_rows *rows, lp_rows_kind kind) {
    struct guarded_digest *guarded = &rows->of_kind[kind];
    if (!wait_for_turn(&guarded->mutex))
        return NULL;
    if (!guarded->is_current)
        guarded->is_current = lp_digest_update(guarded->digest);
    const lp_digest *digest = guarded->is_current ? guarded->digest : NULL;
    pthread_mutex_unlock(&guarded->mutex);
    return digest;
}
