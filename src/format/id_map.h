/* From the ids of one file to those of a trace.
 *
 * A file's ids are dense, so they index an array, and so does the latest run of those far beyond
 * the rest, which short-lived threads have. Any others, as after lost definitions or in a file that
 * lies, go in a hash map and so cost no more than their number. */
#ifndef LAPSE_FORMAT_ID_MAP_H
#define LAPSE_FORMAT_ID_MAP_H

#include "../base/map.h"

#include "../../include/lapse/base.h"

/* A zeroed struct is empty. */
typedef struct lp_id_map {
    lapse_id *dense;
    size_t dense_count, dense_capacity;
    lapse_id *run, run_start;
    size_t run_count, run_capacity;
    lp_map sparse;
} lp_id_map;

/* 0 for an id that was never set. A null map leaves every id as it is. */
static inline lapse_id lp_map_id(const lp_id_map *ids, lapse_id id) {
    if (!ids)
        return id;
    if (id - 1 < ids->dense_count)
        return ids->dense[id - 1];
    if (id - ids->run_start < ids->run_count)
        return ids->run[id - ids->run_start];
    const uint64_t *found = id ? lp_map_find(&ids->sparse, id) : NULL;
    return found ? (lapse_id)*found : 0;
}

/* For an id that is not set yet. False if memory runs out. */
bool lp_id_map_set(lp_id_map *ids, lapse_id id, lapse_id to);
void lp_id_map_free(lp_id_map *ids);

#endif
