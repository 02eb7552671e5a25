#include "id_map.h"

#include "bytes.h"

#include <stdlib.h>

bool lp_id_map_set(lp_id_map *ids, lapse_id id, lapse_id to) {
    if (id == ids->dense_count + 1) {
        if (!LP_RESERVE(ids->dense, ids->dense_capacity, ids->dense_count + 1))
            return false;
        ids->dense[ids->dense_count++] = to;
        return true;
    }
    uint64_t *value = lp_map_insert(&ids->sparse, id);
    if (value)
        *value = to;
    return value != NULL;
}

void lp_id_map_free(lp_id_map *ids) {
    free(ids->dense);
    lp_map_free(&ids->sparse);
    memset(ids, 0, sizeof *ids);
}
