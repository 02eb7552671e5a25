#include "query/containers.h"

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

/* A slot has the high half of a key's hash, which also says where the slot belongs, above the
 * record's place: its index plus one. Probing is linear, and at most half of the slots are used. */
#define PLACE_MASK UINT64_C(0xffffffff)
#define MOST_SLOTS (UINT64_C(1) << 32)

static char *record_at(const lp_records *records, uint64_t slot) {
    return (char *)records->all + ((slot & PLACE_MASK) - 1) * records->record_size;
}

static uint32_t word_at(const void *key, size_t offset) {
    uint32_t word;
    memcpy(&word, (const char *)key + offset, sizeof word);
    return word;
}

static inline uint64_t hash_of(const lp_records *records, const void *key) {
    uint64_t hash = 0;
    for (size_t at = 0; at < records->key_size; at += sizeof(uint32_t))
        hash = ((hash << 23 | hash >> 41) ^ word_at(key, at)) * UINT64_C(0x9e3779b97f4a7c15);
    return (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93) & ~PLACE_MASK;
}

static inline bool has_key(const lp_records *records, uint64_t slot, const void *key) {
    const char *record = record_at(records, slot);
    for (size_t at = 0; at < records->key_size; at += sizeof(uint32_t))
        if (word_at(record, at) != word_at(key, at))
            return false;
    return true;
}

static size_t home_of(size_t slot_count, uint64_t slot) {
    return (size_t)(slot >> 32) & (slot_count - 1);
}

/* The key's slot, or the free one where it belongs. */
static inline uint64_t *probe(const lp_records *records, uint64_t hash, const void *key) {
    for (size_t at = home_of(records->slot_count, hash);;
         at = (at + 1) & (records->slot_count - 1)) {
        uint64_t *slot = &records->slots[at];
        if (!*slot || ((*slot & ~PLACE_MASK) == hash && has_key(records, *slot, key)))
            return slot;
    }
}

/* The slot that has exactly this value, looking from where `hash` belongs. */
static size_t find_slot(const uint64_t *slots, size_t slot_count, uint64_t hash, uint64_t value) {
    size_t at = home_of(slot_count, hash);
    while (slots[at] != value)
        at = (at + 1) & (slot_count - 1);
    return at;
}

static bool grow_slots(lp_records *records) {
    size_t count = LP_MAX(2 * records->slot_count, 8);
    uint64_t *slots = count <= MOST_SLOTS ? calloc(count, sizeof *slots) : NULL;
    if (!slots)
        return false;
    for (size_t i = 0; i < records->slot_count; i++)
        if (records->slots[i])
            slots[find_slot(slots, count, records->slots[i], 0)] = records->slots[i];
    free(records->slots);
    records->slots = slots;
    records->slot_count = count;
    return true;
}

void *lp_records_find(const lp_records *records, const void *key) {
    uint64_t slot = records->count ? *probe(records, hash_of(records, key), key) : 0;
    return slot ? record_at(records, slot) : NULL;
}

static LP_OUT_OF_LINE void *find_or_add(lp_records *records, const void *key) {
    if (records->count >= records->slot_count / 2 && !grow_slots(records))
        return NULL;
    uint64_t hash = hash_of(records, key), *slot = probe(records, hash, key);
    records->last_place = *slot ? *slot & PLACE_MASK : records->count + 1;
    if (*slot)
        return record_at(records, *slot);
    void *record =
        lp_array_append(&records->all, &records->count, &records->capacity, records->record_size);
    if (!record)
        return NULL;
    *slot = hash | records->count;
    return memcpy(record, key, records->key_size);
}

void *lp_records_get(lp_records *records, const void *key) {
    size_t last = records->last_place;
    return last - 1 < records->count && has_key(records, last, key) ? record_at(records, last)
                                                                    : find_or_add(records, key);
}

/* Later slots move back where they may, so that there are no tombstones. */
static void empty_slot(lp_records *records, size_t hole) {
    size_t mask = records->slot_count - 1;
    for (size_t at = (hole + 1) & mask; records->slots[at]; at = (at + 1) & mask) {
        size_t from_home = (at - home_of(records->slot_count, records->slots[at])) & mask;
        if (from_home >= ((at - hole) & mask)) {
            records->slots[hole] = records->slots[at];
            hole = at;
        }
    }
    records->slots[hole] = 0;
}

void lp_records_remove(lp_records *records, void *record) {
    uint64_t hash = hash_of(records, record), *slot = probe(records, hash, record);
    uint64_t place = *slot & PLACE_MASK, last_place = records->count--;
    empty_slot(records, (size_t)(slot - records->slots));
    if (place == last_place)
        return;
    hash = hash_of(records, memcpy(record, record_at(records, last_place), records->record_size));
    records->slots[find_slot(records->slots, records->slot_count, hash, hash | last_place)] =
        hash | place;
}

bool lp_records_copy(lp_records *copy, const lp_records *records) {
    *copy = (lp_records){.key_size = records->key_size, .record_size = records->record_size};
    copy->all = lp_array_copy(records->all, records->count, records->record_size);
    copy->slots = lp_array_copy(records->slots, records->slot_count, sizeof *records->slots);
    if (!copy->all || !copy->slots)
        return false;
    copy->count = copy->capacity = records->count;
    copy->slot_count = records->slot_count;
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
    free(records->slots);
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
