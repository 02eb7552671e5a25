#include "common/containers.h"

#include <stdlib.h>
#include <string.h>

void *lp_array_append(void *array, size_t *count, size_t *capacity, size_t element_size) {
    if (*count == *capacity && !lp_grow_array(array, capacity, *count + 1, element_size))
        return NULL;
    char *elements;
    memcpy(&elements, array, sizeof elements);
    return memset(elements + (*count)++ * element_size, 0, element_size);
}

void *lp_array_copy(const void *array, size_t count, size_t element_size) {
    void *copy = malloc(LP_MAX(count * element_size, 1));
    return copy && count ? memcpy(copy, array, count * element_size) : copy;
}

typedef struct pooled_text {
    struct pooled_text *same_hash;
    size_t size;
    char bytes[];
} pooled_text;

struct lp_text_pool {
    lp_map first_by_hash; /* the values are pointers */
};

bool lp_text_pool_find(const lp_text_pool *pool, lapse_text *text) {
    if (text->size == 0) {
        text->bytes = NULL;
        return true;
    }
    const uint64_t *first =
        pool ? lp_map_find(&pool->first_by_hash, lp_hash_bytes(0, text->bytes, text->size)) : NULL;
    for (const pooled_text *kept = first ? (pooled_text *)(uintptr_t)*first : NULL; kept;
         kept = kept->same_hash) {
        if (kept->size == text->size && memcmp(kept->bytes, text->bytes, text->size) == 0) {
            text->bytes = kept->bytes;
            return true;
        }
    }
    return false;
}

bool lp_text_pool_keep(lp_text_pool **pool, lapse_text *text) {
    if (lp_text_pool_find(*pool, text))
        return true;
    if (!*pool)
        *pool = calloc(1, sizeof **pool);
    if (!*pool)
        return false;
    uint64_t *first =
        lp_map_insert(&(*pool)->first_by_hash, lp_hash_bytes(0, text->bytes, text->size));
    size_t size = sizeof(pooled_text) + text->size + 1;
    pooled_text *kept = first && lp_may_grow_by(size) ? malloc(size) : NULL;
    if (!kept)
        return false;
    kept->same_hash = (pooled_text *)(uintptr_t)*first;
    kept->size = text->size;
    memcpy(kept->bytes, text->bytes, text->size);
    kept->bytes[text->size] = '\0';
    *first = (uintptr_t)kept;
    text->bytes = kept->bytes;
    return true;
}

void lp_text_pool_free(lp_text_pool *pool) {
    if (!pool)
        return;
    size_t position = 0;
    for (const lp_map_entry *entry; (entry = lp_map_next(&pool->first_by_hash, &position));) {
        for (pooled_text *kept = (pooled_text *)(uintptr_t)entry->value, *next; kept; kept = next) {
            next = kept->same_hash;
            free(kept);
        }
    }
    lp_map_free(&pool->first_by_hash);
    free(pool);
}
