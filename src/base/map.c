#include "map.h"

#include "bytes.h"

#include <string.h>

uint64_t lp_hash_number(uint64_t seed, uint64_t number) {
    uint64_t mixed = (seed * 0xd6e8feb86659fd93u + number + 1) * 0x9e3779b97f4a7c15u;
    mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93u;
    return mixed ^ mixed >> 32;
}

uint64_t lp_hash_bytes(uint64_t seed, const void *bytes, size_t size) {
    const uint8_t *at = (const uint8_t *)bytes;
    uint64_t hash = lp_hash_number(seed, size);
    uint64_t word;
    for (; size >= sizeof word; size -= sizeof word, at += sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = lp_hash_number(hash, word);
    }
    for (word = 0; size; size--)
        word = word << 8 | *at++;
    return lp_hash_number(hash, word);
}

uint64_t lp_hash_string(uint64_t seed, const char *string) {
    return lp_hash_bytes(seed, string, strlen(string));
}

/* A slot is 0, or a key's hash with the record's place, counted from 1, in place of the low bits
 * that said where the slot belongs. Sizes are arguments, so that lp_map gets code for its own. */
#define TABLE_FEWEST_RECORDS 4u
#define TABLE_MOST_RECORDS (1u << 30)

LP_ALWAYS_INLINE uint64_t table_word(const void *key, size_t at, size_t size) {
    uint64_t word = 0;
    memcpy(&word, (const char *)key + at, size);
    return word;
}

LP_ALWAYS_INLINE uint32_t table_hash(const void *key, size_t key_size) {
    uint64_t hash = key_size & 4 ? table_word(key, key_size - 4, 4) * 0x9e3779b97f4a7c15u : 0;
    for (size_t at = 0; at + 8 <= key_size; at += 8)
        hash = ((hash << 23 | hash >> 41) ^ table_word(key, at, 8)) * 0x9e3779b97f4a7c15u;
    return (uint32_t)((hash ^ hash >> 32) * 0xd6e8feb86659fd93u >> 32);
}

LP_ALWAYS_INLINE bool table_same_key(const void *a, const void *b, size_t key_size) {
    size_t at = 0;
    for (; at + 8 <= key_size; at += 8)
        if (table_word(a, at, 8) != table_word(b, at, 8))
            return false;
    return !(key_size & 4) || table_word(a, at, 4) == table_word(b, at, 4);
}

LP_ALWAYS_INLINE char *table_record(const lp_records *table, uint32_t place, size_t record_size) {
    return (char *)table->all + (place - 1) * record_size;
}

/* The key's record, or null. `*slot` becomes its slot, or the free one where it belongs. */
LP_ALWAYS_INLINE void *table_probe(const lp_records *table, const void *key, uint32_t hash,
                                   size_t key_size, size_t record_size, uint32_t **slot) {
    const uint32_t mask = table->slot_mask;
    for (uint32_t at = hash; *(*slot = &table->slots[at & mask]); at++) {
        uint32_t place = **slot ^ (hash & ~mask);
        if (place <= mask && table_same_key(table_record(table, place, record_size), key, key_size))
            return table_record(table, place, record_size);
    }
    return NULL;
}

LP_ALWAYS_INLINE void *table_find(const lp_records *table, const void *key, size_t key_size,
                                  size_t record_size) {
    uint32_t *slot;
    return table->count
               ? table_probe(table, key, table_hash(key, key_size), key_size, record_size, &slot)
               : NULL;
}

/* The first slot from where `hash` belongs that has this place; for 0, the first free one. */
LP_ALWAYS_INLINE uint32_t *table_slot_of(const lp_records *table, uint32_t hash, uint32_t place) {
    while ((table->slots[hash & table->slot_mask] & table->slot_mask) != place)
        hash++;
    return &table->slots[hash & table->slot_mask];
}

static size_t table_slot_count(const lp_records *table) {
    return table->slots ? (size_t)table->slot_mask + 1 : 0;
}

/* Makes room for one more record. */
static LP_OUT_OF_LINE bool table_grow(lp_records *table) {
    size_t slot_count = LP_MAX(2 * table_slot_count(table), 2 * TABLE_FEWEST_RECORDS);
    if (table->count == TABLE_MOST_RECORDS ||
        (table->count == table->capacity &&
         !lp_grow_array(&table->all, &table->capacity,
                        LP_MAX(table->count + 1, TABLE_FEWEST_RECORDS), table->record_size)))
        return false;
    if (table->count < table_slot_count(table) / 2)
        return true;
    lp_records grown = *table;
    grown.slot_mask = (uint32_t)slot_count - 1;
    grown.slots = (uint32_t *)lp_calloc(slot_count, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (uint32_t place = 1; place <= grown.count; place++) {
        uint32_t hash = table_hash(table_record(&grown, place, grown.record_size), grown.key_size);
        *table_slot_of(&grown, hash, 0) = (hash & ~grown.slot_mask) | place;
    }
    lp_free(table->slots);
    *table = grown;
    return true;
}

/* For a key that is not there. */
LP_ALWAYS_INLINE void *table_add(lp_records *table, const void *key, uint32_t hash, size_t key_size,
                                 size_t record_size) {
    if ((table->count == table->capacity || 2 * table->count >= table->slot_mask) &&
        !table_grow(table))
        return NULL;
    uint32_t place = (uint32_t)++table->count;
    *table_slot_of(table, hash, 0) = (hash & ~table->slot_mask) | place;
    return memcpy(memset(table_record(table, place, record_size), 0, record_size), key, key_size);
}

/* Later slots move back where they may, so that there are no tombstones. */
LP_ALWAYS_INLINE void table_remove(lp_records *table, uint32_t *slot, size_t key_size,
                                   size_t record_size) {
    uint32_t *slots = table->slots, hole = (uint32_t)(slot - slots);
    const uint32_t mask = table->slot_mask, place = *slot & mask, last = (uint32_t)table->count--;
    for (uint32_t at = hole + 1; slots[at & mask]; at++) {
        uint32_t home =
            table_hash(table_record(table, slots[at & mask] & mask, record_size), key_size);
        if (((at - home) & mask) >= at - hole) {
            slots[hole & mask] = slots[at & mask];
            hole = at;
        }
    }
    slots[hole & mask] = 0;
    if (place != last) {
        const char *moved = table_record(table, last, record_size);
        *table_slot_of(table, table_hash(moved, key_size), last) ^= last ^ place;
        memcpy(table_record(table, place, record_size), moved, record_size);
    }
}

void *lp_records_find(const lp_records *records, const void *key) {
    return table_find(records, key, records->key_size, records->record_size);
}

uint32_t lp_records_number(lp_records *records, const void *key) {
    const size_t key_size = records->key_size, record_size = records->record_size;
    uint32_t hash = table_hash(key, key_size), *slot;
    if (records->count && table_probe(records, key, hash, key_size, record_size, &slot))
        return *slot & records->slot_mask;
    return table_add(records, key, hash, key_size, record_size) ? (uint32_t)records->count : 0;
}

static LP_OUT_OF_LINE void *table_get_another(lp_records *table, const void *key) {
    table->last_place = lp_records_number(table, key);
    return table->last_place ? table_record(table, table->last_place, table->record_size) : NULL;
}

void *lp_records_get(lp_records *records, const void *key) {
    if (records->last_place - 1 < records->count) {
        void *last = table_record(records, records->last_place, records->record_size);
        if (table_same_key(last, key, records->key_size))
            return last;
    }
    return table_get_another(records, key);
}

void lp_records_remove(lp_records *records, void *record) {
    const size_t key_size = records->key_size, record_size = records->record_size;
    uint32_t *slot;
    table_probe(records, record, table_hash(record, key_size), key_size, record_size, &slot);
    table_remove(records, slot, key_size, record_size);
}

bool lp_records_copy(lp_records *copy, const lp_records *records) {
    *copy = lp_records_of(records->key_size, records->record_size);
    if (records->count == 0)
        return true;
    size_t bytes = records->count * records->record_size;
    size_t slot_bytes = table_slot_count(records) * sizeof *records->slots;
    copy->all = lp_malloc(bytes);
    copy->slots = (uint32_t *)lp_malloc(slot_bytes);
    if (!copy->all || !copy->slots) {
        lp_records_free(copy);
        return false;
    }
    memcpy(copy->all, records->all, bytes);
    memcpy(copy->slots, records->slots, slot_bytes);
    copy->count = copy->capacity = records->count;
    copy->slot_mask = records->slot_mask;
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
    lp_free(records->all);
    lp_free(records->slots);
    *records = lp_records_of(records->key_size, records->record_size);
}

uint64_t *lp_map_find(const lp_map *map, uint64_t key) {
    lp_map_entry *entry = (lp_map_entry *)table_find(map, &key, sizeof key, sizeof *entry);
    return entry ? &entry->value : NULL;
}

static LP_OUT_OF_LINE uint64_t *map_add(lp_map *map, uint64_t key) {
    map->key_size = sizeof key;
    map->record_size = sizeof(lp_map_entry);
    lp_map_entry *entry = (lp_map_entry *)table_add(map, &key, table_hash(&key, sizeof key),
                                                    sizeof key, sizeof *entry);
    return entry ? &entry->value : NULL;
}

uint64_t *lp_map_insert(lp_map *map, uint64_t key) {
    lp_map_entry *entry = (lp_map_entry *)table_find(map, &key, sizeof key, sizeof *entry);
    return entry ? &entry->value : map_add(map, key);
}

void lp_map_prefetch(const lp_map *map, uint64_t key) {
    if (map->slots)
        LP_PREFETCH(&map->slots[table_hash(&key, sizeof key) & map->slot_mask]);
}

bool lp_map_remove(lp_map *map, uint64_t key) {
    uint32_t hash = table_hash(&key, sizeof key), *slot;
    if (!map->count || !table_probe(map, &key, hash, sizeof key, sizeof(lp_map_entry), &slot))
        return false;
    table_remove(map, slot, sizeof key, sizeof(lp_map_entry));
    return true;
}
