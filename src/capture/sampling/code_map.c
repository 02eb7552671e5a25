#include "code_map.h"

#include "../../base/search.h"
#include "../drain/source.h"
#include "generated_code.h"

/* Shared by the ranges that it has been cut into, and by forked children. */
typedef struct code_module {
    size_t users;
    uint64_t device, inode;
    lp_code_file file;
} code_module;

typedef struct code_range {
    uint64_t start, end;
    int64_t time;
    code_module *module;
    lapse_id id; /* 0 until it is used */
} code_range;

struct lp_code_map {
    lp_code_files *files;
    uint64_t root; /* the key of the last one that the process was seen to have */
    lp_encoder *encoder;
    lapse_id process;
    uint32_t os_id;
    lp_generated_code *generated; /* null if memory ran out */
    code_range *ranges;           /* in order, and apart */
    size_t count, capacity;
};

lapse_id lp_define_module(lp_encoder *encoder, lapse_id process, int64_t time,
                          const lp_os_module *module) {
    const char *name = module->path;
    for (const char *at = name; *at; at++)
        if (*at == '/' || *at == '\\')
            name = at + 1;
    lapse_definition definition = {
        0, LAPSE_DEFINES_MODULE, 0, 0, name, module->build_id, module->path, 0,
        0, module->modified_ns};
    lapse_event event = lp_plain_event(LAPSE_EVENT_MODULE, process, time);
    event.subject = lp_encoder_define(encoder, &definition);
    event.number = module->bias;
    if (event.subject)
        lp_encoder_event(encoder, &event);
    return event.subject;
}

static lp_code_map *code_create(lp_code_files *files, lp_encoder *encoder, lapse_id process,
                                uint32_t os_id, lp_generated_code *inherited) {
    lp_code_map *map = (lp_code_map *)lp_calloc(1, sizeof *map);
    if (map) {
        map->files = files;
        map->encoder = encoder;
        map->process = process;
        map->os_id = os_id;
        map->generated = lp_generated_code_create(encoder, os_id, inherited);
    }
    return map;
}

lp_code_map *lp_code_map_create(lp_code_files *files, lp_encoder *encoder, lapse_id process,
                                uint32_t os_id) {
    return code_create(files, encoder, process, os_id, NULL);
}

lp_code_map *lp_code_map_copy(const lp_code_map *map, lapse_id process, uint32_t os_id) {
    lp_code_map *copy = code_create(map->files, map->encoder, process, os_id, map->generated);
    if (!copy || !LP_RESERVE(copy->ranges, copy->capacity, map->count)) {
        lp_code_map_destroy(copy);
        return NULL;
    }
    copy->root = map->root;
    for (; copy->count < map->count; copy->count++) {
        code_range *range = &copy->ranges[copy->count];
        *range = map->ranges[copy->count];
        range->module->users++;
        range->time = INT64_MIN;
        range->id = 0;
    }
    return copy;
}

static void code_release_module(code_module *module) {
    if (--module->users == 0)
        lp_free(module);
}

static void code_release_all(lp_code_map *map) {
    while (map->count)
        code_release_module(map->ranges[--map->count].module);
    lp_generated_code_release(map->generated);
}

void lp_code_map_clear(lp_code_map *map) {
    if (!map)
        return;
    code_release_all(map);
    map->generated = lp_generated_code_create(map->encoder, map->os_id, NULL);
}

void lp_code_map_destroy(lp_code_map *map) {
    if (!map)
        return;
    code_release_all(map);
    lp_free(map->ranges);
    lp_free(map);
}

/* The place of the first range that ends after `address`. */
static size_t code_place_of(const lp_code_map *map, uint64_t address) {
    size_t place;
    LP_LOWER_BOUND(place, map->count, map->ranges[place].end <= address);
    return place;
}

static code_range *code_range_at(const lp_code_map *map, uint64_t address) {
    size_t place = code_place_of(map, address);
    return place < map->count && map->ranges[place].start <= address ? &map->ranges[place] : NULL;
}

static lp_generated_kind code_generated_at(const lp_code_map *map, uint64_t address) {
    return map->generated ? lp_generated_code_kind(map->generated, address) : LP_NOT_LISTED;
}

bool lp_code_map_has(const lp_code_map *map, uint64_t address) {
    return code_range_at(map, address) || code_generated_at(map, address) != LP_NOT_LISTED;
}

/* Leaves the range at `place` there twice. There must be room. */
static void code_open_gap(lp_code_map *map, size_t place) {
    memmove(map->ranges + place + 1, map->ranges + place,
            (map->count++ - place) * sizeof *map->ranges);
}

/* Makes `address` a border between ranges, and returns the place of the first one after it. */
static size_t code_cut_at(lp_code_map *map, uint64_t address) {
    size_t place = code_place_of(map, address);
    if (place == map->count || map->ranges[place].start >= address)
        return place;
    code_open_gap(map, place);
    map->ranges[place].module->users++;
    map->ranges[place].end = map->ranges[place + 1].start = address;
    return place + 1;
}

static void code_add_mapping(lp_code_map *map, int64_t time, const lp_os_code_mapping *mapping) {
    const uint64_t start = mapping->start, size = mapping->size;
    if (start + size <= start || !LP_RESERVE(map->ranges, map->capacity, map->count + 3))
        return;
    size_t first = code_cut_at(map, start), end = code_cut_at(map, start + size);
    for (size_t i = first; i < end; i++)
        code_release_module(map->ranges[i].module);
    memmove(map->ranges + first, map->ranges + end, (map->count - end) * sizeof *map->ranges);
    map->count -= end - first;

    code_module *module = (code_module *)lp_calloc(1, sizeof *module);
    if (!module || !lp_code_files_describe(map->files, map->root, mapping, &module->file)) {
        lp_free(module);
        return;
    }
    module->users = 1;
    module->device = mapping->device;
    module->inode = mapping->inode;
    code_range range = {start, start + size, time, module, 0};
    code_open_gap(map, first);
    map->ranges[first] = range;
}

void lp_code_map_add_file(lp_code_map *map, int64_t time, uint32_t thread_id,
                          const lp_os_code_mapping *mapping) {
    if (mapping->inode)
        lp_code_files_find_root(map->files, thread_id, &map->root);
    code_add_mapping(map, time, mapping);
}

typedef struct code_listing {
    lp_code_map *map;
    int64_t time;
} code_listing;

static bool code_take_mapping(void *context, const lp_os_code_mapping *mapping) {
    const code_listing *listing = (const code_listing *)context;
    const code_range *known = code_range_at(listing->map, mapping->start);
    if (!known || known->start != mapping->start || known->end - known->start != mapping->size ||
        known->module->device != mapping->device || known->module->inode != mapping->inode)
        code_add_mapping(listing->map, listing->time, mapping);
    return true;
}

void lp_code_map_add_process(lp_code_map *map, int64_t time, uint32_t thread_id) {
    code_listing listing = {map, time};
    lp_code_files_find_root(map->files, thread_id, &map->root);
    lp_os_list_mappings(thread_id, code_take_mapping, &listing);
}

lapse_location_id lp_code_map_locate(lp_code_map *map, int64_t time, uint64_t address) {
    code_range *range = code_range_at(map, address);
    if (!range)
        return map->generated ? lp_generated_code_locate(map->generated, address) : 0;
    if (!range->id)
        range->id = lp_define_module(map->encoder, map->process,
                                     range->time == INT64_MIN ? time : range->time,
                                     &range->module->file.module);
    return lp_encoder_location(map->encoder, range->id, address - range->module->file.module.bias);
}

static const lp_os_unwind_table *code_find_table(void *map, uint64_t address, uint64_t *bias) {
    const code_range *range = code_range_at((const lp_code_map *)map, address);
    if (!range)
        return code_generated_at((const lp_code_map *)map, address) == LP_LISTED_TRAMPOLINE
                   ? lp_os_trampoline_table()
                   : NULL;
    *bias = range->module->file.module.bias;
    return lp_code_files_table(((lp_code_map *)map)->files, &range->module->file);
}

static bool code_read(void *map, uint64_t address, void *bytes, size_t size) {
    const code_range *range = code_range_at((const lp_code_map *)map, address);
    return range && lp_code_files_read(((const lp_code_map *)map)->files, &range->module->file,
                                       address - range->module->file.module.bias, bytes, size);
}

bool lp_code_map_is_outermost(lp_code_map *map, uint64_t address) {
    uint64_t bias = 0;
    const lp_os_unwind_table *table = code_find_table(map, address, &bias);
    return table && lp_os_is_outermost(table, address - bias);
}

size_t lp_code_map_unwind(lp_code_map *map, const lp_thread_copy *thread, uint64_t *addresses,
                          size_t most) {
    return lp_os_unwind_copy(thread, code_find_table, code_read, map, addresses, most);
}
