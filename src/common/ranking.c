#include "common/ranking.h"

#include "common/containers.h"

#include <stdlib.h>

static void *element_at(const lp_ranking *ranking, size_t index) {
    return (char *)ranking->elements + index * ranking->element_size;
}

static void cut(lp_ranking *ranking, size_t count) {
    for (; ranking->count > count; ranking->count--)
        if (ranking->release)
            ranking->release(element_at(ranking, ranking->count - 1));
}

bool lp_ranking_wants(const lp_ranking *ranking, const void *element) {
    return !ranking->is_full || ranking->compare(element, element_at(ranking, ranking->limit - 1),
                                                 (void *)ranking->context) < 0;
}

bool lp_ranking_add(lp_ranking *ranking, void *element) {
    void *added = lp_array_append(&ranking->elements, &ranking->count, &ranking->capacity,
                                  ranking->element_size);
    if (!added) {
        if (ranking->release)
            ranking->release(element);
        return false;
    }
    memcpy(added, element, ranking->element_size);
    if (ranking->count == 2 * ranking->limit)
        lp_ranking_finish(ranking);
    return true;
}

void lp_ranking_finish(lp_ranking *ranking) {
    lp_sort(ranking->elements, ranking->count, ranking->element_size, ranking->compare,
            ranking->context);
    cut(ranking, ranking->limit);
    ranking->is_full = ranking->count == ranking->limit;
}

void lp_ranking_free(lp_ranking *ranking) {
    cut(ranking, 0);
    free(ranking->elements);
}
