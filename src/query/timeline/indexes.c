#include "query/timeline/indexes.h"

#include "os/tools/threads.h"
#include "query/kind.h"
#include "query/progress.h"

#include <stdlib.h>

#define WAIT_NS 20000000

struct lp_event_indexes {
    lapse_trace *trace;
    lp_file_maker *make_file;
    struct guarded_event_index {
        lp_os_mutex mutex;
        lp_event_index *event_index;
        bool is_current;
    } of_family[LP_MOST_FAMILIES], stored[LP_MOST_FAMILIES];
};

lp_event_indexes *lp_event_indexes_create(lapse_trace *trace, lp_file_maker *make_file) {
    lp_event_indexes *rows = malloc(sizeof *rows);
    if (!rows)
        return NULL;
    rows->trace = trace;
    rows->make_file = make_file;
    for (unsigned i = 0; i < LP_MOST_FAMILIES; i++)
        rows->of_family[i] = rows->stored[i] = (struct guarded_event_index){.mutex = {{0}}};
    return rows;
}

void lp_event_indexes_destroy(lp_event_indexes *rows) {
    for (unsigned i = 0; rows && i < LP_MOST_FAMILIES; i++) {
        lp_event_index_destroy(rows->of_family[i].event_index);
        lp_event_index_destroy(rows->stored[i].event_index);
    }
    free(rows);
}

void lp_event_indexes_outdate(lp_event_indexes *rows) {
    for (unsigned i = 0; i < LP_MOST_FAMILIES; i++)
        rows->of_family[i].is_current = false;
}

/* Another thread may be reading the events, for minutes. False if this one is cancelled meanwhile.
 */
static bool wait_for_turn(lp_os_mutex *mutex) {
    while (!lp_os_lock_within(mutex, WAIT_NS))
        if (!lp_progress_report(LP_UNKNOWN_FRACTION))
            return false;
    return true;
}

/* A file gets them once it has ended, so they never change. */
static const lp_event_index *get_stored(lp_event_indexes *rows, lapse_event_family family) {
    if (!lp_store_has_event_lod(rows->trace, family))
        return NULL;
    struct guarded_event_index *guarded = &rows->stored[family];
    lp_os_lock(&guarded->mutex);
    if (!guarded->is_current)
        guarded->event_index = lp_event_index_load(rows->trace, lp_kind_of_family(family)->rows);
    guarded->is_current = true;
    lp_os_unlock(&guarded->mutex);
    return guarded->event_index;
}

const lp_event_index *lp_event_indexes_get(lp_event_indexes *rows, lapse_event_family family,
                                           int64_t resolution) {
    const lp_event_index *stored = resolution ? get_stored(rows, family) : NULL;
    if (stored && lp_event_index_resolution(stored) <= resolution)
        return stored;
    struct guarded_event_index *guarded = &rows->of_family[family];
    if (!wait_for_turn(&guarded->mutex))
        return NULL;
    if (!guarded->event_index)
        guarded->event_index =
            lp_event_index_create(rows->trace, lp_kind_of_family(family)->rows, rows->make_file);
    if (guarded->event_index && !guarded->is_current)
        guarded->is_current = lp_event_index_update(guarded->event_index);
    const lp_event_index *event_index = guarded->is_current ? guarded->event_index : NULL;
    lp_os_unlock(&guarded->mutex);
    return event_index;
}
