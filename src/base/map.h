/* A hash map from 64-bit keys to 64-bit values, and a hash for strings.
 *
 * Open addressing with linear probing, at most three quarters full; removal shifts entries back, so
 * there are no tombstones. Every key is allowed. A zeroed struct is empty. */
#ifndef LAPSE_BASE_MAP_H
#define LAPSE_BASE_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct lp_map_entry {
    uint64_t key, value;
} lp_map_entry;

typedef struct lp_map {
    lp_map_entry *entries; /* key 0 marks a free one, so that key's entry is the one past them */
    size_t count, capacity;
    bool has_zero;
} lp_map;

/* The key's value, or null. A pointer to a value lasts until the next insert or remove. */
uint64_t *lp_map_find(const lp_map *map, uint64_t key);
/* The key's value, which starts as 0 if the key is new; null if memory runs out. */
uint64_t *lp_map_insert(lp_map *map, uint64_t key);
/* Starts loading what a search for the key will read. */
void lp_map_prefetch(const lp_map *map, uint64_t key);
/* False if the key was not there. */
bool lp_map_remove(lp_map *map, uint64_t key);
/* The entries in no particular order, then null. `*position` starts at 0. */
lp_map_entry *lp_map_next(const lp_map *map, size_t *position);
/* Into a map that is empty, and stays so if memory runs out. */
bool lp_map_copy(lp_map *copy, const lp_map *map);
/* Leaves it empty and usable. */
void lp_map_free(lp_map *map);

/* To hash several pieces, pass each result as the next seed. Not stable between releases. */
uint64_t lp_hash_bytes(uint64_t seed, const void *bytes, size_t size);
uint64_t lp_hash_string(uint64_t seed, const char *string);
uint64_t lp_hash_number(uint64_t seed, uint64_t number);

#endif
