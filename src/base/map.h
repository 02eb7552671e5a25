/* The hash table, and a hash for strings.
 *
 * It holds records of one size, which are found by the key that each starts with. They lie in one
 * array, in the order added until one is removed; adding or removing moves them. Beside it is an
 * index of their places, with linear probing, at most half full and without tombstones, which takes
 * 8 to 16 bytes a record. A function that runs out of memory changes nothing. */
#ifndef LAPSE_BASE_MAP_H
#define LAPSE_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct lp_records {
    void *all; /* from lp_malloc */
    size_t count, capacity;
    uint32_t *slots;
    uint32_t slot_mask;
    uint32_t last_place; /* of the record that was last got, which is often the next one too */
    uint32_t key_size, record_size;
} lp_records;

/* An empty table. Keys are compared as bytes, so they have no padding, and their size is a multiple
 * of four. */
#define LP_RECORDS_OF(key_type, record_type)                                       \
    lp_records_of(sizeof(char[sizeof(key_type) % 4 ? -1 : (int)sizeof(key_type)]), \
                  sizeof(record_type))
static inline lp_records lp_records_of(uint32_t key_size, uint32_t record_size) {
    lp_records records = {NULL, 0, 0, NULL, 0, 0, key_size, record_size};
    return records;
}

/* Null if there is none. */
void *lp_records_find(const lp_records *records, const void *key);
/* Finds the record, or adds one that is zeroed after its key; null if memory runs out. */
void *lp_records_get(lp_records *records, const void *key);
/* The same, but gives the record's place in the array, from 1; or 0. */
uint32_t lp_records_number(lp_records *records, const void *key);
/* The last record takes its place. */
void lp_records_remove(lp_records *records, void *record);
/* Overwrites `copy`, which is empty if memory runs out. */
bool lp_records_copy(lp_records *copy, const lp_records *records);
/* Both leave it empty and usable. Taking hands the array to the caller. */
void *lp_records_take(lp_records *records, size_t *count);
void lp_records_free(lp_records *records);

/* The commonest table, from one number to another. A zeroed one is empty. */
typedef lp_records lp_map;
#define LP_EMPTY_MAP lp_records_of(0, 0)

typedef struct lp_map_entry {
    uint64_t key, value;
} lp_map_entry;

/* The key's value, or null. A pointer to a value lasts until the next insert or remove. */
uint64_t *lp_map_find(const lp_map *map, uint64_t key);
/* The key's value, which starts as 0 if the key is new; null if memory runs out. */
uint64_t *lp_map_insert(lp_map *map, uint64_t key);
/* Starts loading what a search for the key will read first. */
void lp_map_prefetch(const lp_map *map, uint64_t key);
/* False if the key was not there. */
bool lp_map_remove(lp_map *map, uint64_t key);

/* The entries, then null. `*position` starts at 0. */
static inline lp_map_entry *lp_map_next(const lp_map *map, size_t *position) {
    return *position < map->count ? (lp_map_entry *)map->all + (*position)++ : NULL;
}

static inline void lp_map_free(lp_map *map) {
    lp_records_free(map);
}

/* To hash several pieces, pass each result as the next seed. Not stable between releases. */
uint64_t lp_hash_bytes(uint64_t seed, const void *bytes, size_t size);
uint64_t lp_hash_string(uint64_t seed, const char *string);
uint64_t lp_hash_number(uint64_t seed, uint64_t number);

#endif
