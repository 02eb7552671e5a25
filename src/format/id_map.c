#include "id_map.h"

#include "../base/bytes.h"

static bool id_map_set_sparse(lp_id_map *ids, lapse_id id, lapse_id to) {
    uint64_t *value = lp_map_insert(&ids->sparse, id);
    if (value)
        *value = to;
    return value != NULL;
}

bool lp_id_map_set(lp_id_map *ids, lapse_id id, lapse_id to) {
    if (id == ids->dense_count + 1) {
        if (!LP_RESERVE(ids->dense, ids->dense_capacity, ids->dense_count + 1))
            return false;
        ids->dense[ids->dense_count++] = to;
        return true;
    }
    if (id < ids->run_start || id > INT32_MAX)
        return id_map_set_sparse(ids, id, to);
    if (id - ids->run_start != ids->run_count) {
        for (; ids->run_count; ids->run_count--)
            if (!id_map_set_sparse(ids, ids->run_start + (lapse_id)ids->run_count - 1,
                                   ids->run[ids->run_count - 1]))
                return false;
        ids->run_start = id;
    }
    if (!LP_RESERVE(ids->run, ids->run_capacity, ids->run_count + 1))
        return false;
    ids->run[ids->run_count++] = to;
    return true;
}

void lp_id_map_free(lp_id_map *ids) {
    lp_free(ids->dense);
    lp_free(ids->run);
    lp_map_free(&ids->sparse);
    memset(ids, 0, sizeof *ids);
}
