#include "record_set.h"

#include "map.h"

static const uint8_t *record_set_at(const lp_record_set *set, uint32_t number, size_t size) {
    return (const uint8_t *)set->records + (size_t)(number - 1) * size;
}

/* The slot with the record's number, or the free one where it belongs. */
static uint32_t *record_set_probe(const lp_record_set *set, const void *record, size_t size) {
    uint64_t hash = set->slot_count;
    for (size_t at = 0; at < size; at += 8)
        hash = lp_hash_number(hash, lp_read_u64((const uint8_t *)record + at));
    for (;; hash++) {
        uint32_t *slot = &set->slots[hash & (set->slot_count - 1)];
        if (!*slot || memcmp(record_set_at(set, *slot, size), record, size) == 0)
            return slot;
    }
}

static bool record_set_grow(lp_record_set *set, size_t size) {
    size_t slot_count = set->slot_count ? 2 * set->slot_count : 64;
    if (set->capacity < slot_count / 2 &&
        !lp_grow_array((void *)&set->records, &set->capacity, slot_count / 2, size))
        return false;
    uint32_t *slots = (uint32_t *)lp_calloc(slot_count, sizeof *slots);
    if (!slots)
        return false;
    lp_free(set->slots);
    set->slots = slots;
    set->slot_count = slot_count;
    for (uint32_t number = 1; number <= set->count; number++)
        *record_set_probe(set, record_set_at(set, number, size), size) = number;
    return true;
}

uint32_t lp_record_set_find(const lp_record_set *set, const void *record, size_t size) {
    return set->count ? *record_set_probe(set, record, size) : 0;
}

uint32_t lp_record_set_add(lp_record_set *set, const void *record, size_t size) {
    uint32_t known = lp_record_set_find(set, record, size);
    if (known)
        return known;
    if (set->count == INT32_MAX ||
        (set->count == set->slot_count / 2 && !record_set_grow(set, size)))
        return 0;
    memcpy((uint8_t *)set->records + (size_t)set->count * size, record, size);
    *record_set_probe(set, record, size) = set->count + 1;
    return ++set->count;
}

void lp_record_set_free(lp_record_set *set) {
    lp_free(set->records);
    lp_free(set->slots);
    memset(set, 0, sizeof *set);
}
