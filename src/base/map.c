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

/* The capacity seeds the hash: copying one map into a smaller one in order would otherwise pile
 * the keys up. */
static size_t map_home(const lp_map *map, uint64_t key) {
    return (size_t)lp_hash_number(map->capacity, key) & (map->capacity - 1);
}

/* The key's entry, or the free one where it belongs. */
static lp_map_entry *map_probe(const lp_map *map, uint64_t key) {
    if (key == 0)
        return &map->entries[map->capacity];
    size_t at = map_home(map, key);
    while (map->entries[at].key != key && map->entries[at].key != 0)
        at = (at + 1) & (map->capacity - 1);
    return &map->entries[at];
}

static bool map_grow(lp_map *map) {
    lp_map grown = *map;
    grown.capacity = map->capacity ? map->capacity * 2 : 8;
    if (!lp_may_grow_by(grown.capacity * sizeof *grown.entries))
        return false;
    grown.entries = (lp_map_entry *)lp_calloc(grown.capacity + 1, sizeof *grown.entries);
    if (!grown.entries)
        return false;
    size_t position = 0;
    for (const lp_map_entry *entry; (entry = lp_map_next(map, &position));)
        *map_probe(&grown, entry->key) = *entry;
    lp_free(map->entries);
    *map = grown;
    return true;
}

uint64_t *lp_map_find(const lp_map *map, uint64_t key) {
    if (map->count == 0)
        return NULL;
    lp_map_entry *entry = map_probe(map, key);
    return (key ? entry->key != 0 : map->has_zero) ? &entry->value : NULL;
}

uint64_t *lp_map_insert(lp_map *map, uint64_t key) {
    uint64_t *value = lp_map_find(map, key);
    if (value)
        return value;
    if (map->count >= map->capacity / 4 * 3 && !map_grow(map))
        return NULL;
    lp_map_entry *entry = map_probe(map, key);
    entry->key = key;
    entry->value = 0;
    map->has_zero |= key == 0;
    map->count++;
    return &entry->value;
}

void lp_map_prefetch(const lp_map *map, uint64_t key) {
    if (map->entries)
        LP_PREFETCH(&map->entries[map_home(map, key)]);
}

bool lp_map_remove(lp_map *map, uint64_t key) {
    if (!lp_map_find(map, key))
        return false;
    map->count--;
    if (key == 0) {
        map->has_zero = false;
        return true;
    }
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)(map_probe(map, key) - map->entries);
    for (size_t at = (hole + 1) & mask; map->entries[at].key; at = (at + 1) & mask) {
        size_t from_home = (at - map_home(map, map->entries[at].key)) & mask;
        if (from_home >= ((at - hole) & mask)) {
            map->entries[hole] = map->entries[at];
            hole = at;
        }
    }
    map->entries[hole].key = 0;
    return true;
}

lp_map_entry *lp_map_next(const lp_map *map, size_t *position) {
    while (map->entries && *position <= map->capacity) {
        size_t at = (*position)++;
        if (at < map->capacity ? map->entries[at].key != 0 : map->has_zero)
            return &map->entries[at];
    }
    return NULL;
}

bool lp_map_copy(lp_map *copy, const lp_map *map) {
    if (!map->entries)
        return true;
    size_t size = (map->capacity + 1) * sizeof *map->entries;
    void *entries = lp_malloc(size);
    if (!entries)
        return false;
    *copy = *map;
    copy->entries = (lp_map_entry *)memcpy(entries, map->entries, size);
    return true;
}

void lp_map_free(lp_map *map) {
    lp_free(map->entries);
    memset(map, 0, sizeof *map);
}
