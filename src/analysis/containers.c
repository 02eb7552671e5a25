#include "analysis/containers.h"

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

void lp_sort(void *array, size_t count, size_t element_size,
             int (*compare)(const void *a, const void *b, void *context), const void *context) {
    if (count > 1)
        qsort_r(array, count, element_size, compare, (void *)context);
}

static char *record_at(const lp_records *records, uint64_t place) {
    return (char *)records->all + (place - 1) * records->record_size;
}

static uint64_t hash_of(const lp_records *records, const void *key) {
    return lp_hash_bytes(0, key, records->key_size);
}

/* The link that leads to the key's record, or else the empty one at the end of the chain. */
static uint64_t *follow(const lp_records *records, uint64_t *link, const void *key) {
    while (*link && memcmp(record_at(records, *link), key, records->key_size) != 0)
        link = &records->next_with_hash[*link - 1];
    return link;
}

void *lp_records_find(const lp_records *records, const void *key) {
    uint64_t *first = lp_map_find(&records->first_by_hash, hash_of(records, key));
    uint64_t place = first ? *follow(records, first, key) : 0;
    return place ? record_at(records, place) : NULL;
}

void *lp_records_get(lp_records *records, const void *key) {
    uint64_t *first = lp_map_insert(&records->first_by_hash, hash_of(records, key));
    if (!first || !LP_RESERVE(records->next_with_hash, records->next_capacity, records->count + 1))
        return NULL;
    uint64_t *link = follow(records, first, key);
    if (*link)
        return record_at(records, *link);
    void *record =
        lp_array_append(&records->all, &records->count, &records->capacity, records->record_size);
    if (!record)
        return NULL;
    records->next_with_hash[records->count - 1] = 0;
    *link = records->count;
    return memcpy(record, key, records->key_size);
}

void lp_records_remove(lp_records *records, void *record) {
    uint64_t hash = hash_of(records, record);
    uint64_t *first = lp_map_find(&records->first_by_hash, hash);
    uint64_t *link = follow(records, first, record);
    uint64_t place = *link;
    *link = records->next_with_hash[place - 1];
    if (!*first)
        lp_map_remove(&records->first_by_hash, hash);
    const char *last = record_at(records, records->count--);
    if (last == record)
        return;
    *follow(records, lp_map_find(&records->first_by_hash, hash_of(records, last)), last) = place;
    records->next_with_hash[place - 1] = records->next_with_hash[records->count];
    memcpy(record, last, records->record_size);
}

bool lp_records_copy(lp_records *copy, const lp_records *records) {
    size_t count = records->count;
    *copy = (lp_records){.key_size = records->key_size, .record_size = records->record_size};
    copy->all = lp_array_copy(records->all, count, records->record_size);
    copy->next_with_hash = lp_array_copy(records->next_with_hash, count, sizeof(uint64_t));
    if (!copy->all || !copy->next_with_hash ||
        !lp_map_copy(&copy->first_by_hash, &records->first_by_hash))
        return false;
    copy->count = copy->capacity = copy->next_capacity = count;
    return true;
}

void *lp_records_take(lp_records *records, size_t *count) {
    void *all = records->all;
    *count = records->count;
    records->all = NULL;
    lp_records_free(records);
    return all;
}

void lp_records_free(lp_records *records) {
    free(records->all);
    free(records->next_with_hash);
    lp_map_free(&records->first_by_hash);
    *records = (lp_records){.key_size = records->key_size, .record_size = records->record_size};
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
