/* Descriptors, and what is recorded through one without a stack: events, finished blocks, values.
 */
#include "runtime.h"

#include "base/map.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    VALUE_DESCRIPTOR = 2
};
#define DEFAULT_COLOR 0xffffecb3u

/* The first series that a name was used with keeps the plain name. */
typedef struct named_series {
    const char *name;
    uint64_t first;
} named_series;

typedef struct registered {
    const char *unique_id;
    named_series *series;
    lapse_easy_descriptor descriptor;
} registered;

static lp_map descriptors_by_id, series_by_name;
static uint32_t descriptor_count;

/* The entry with this key, which both kinds start with. A new one is zeroed, but for a copy of the
 * key. */
static void *find_or_add(lp_map *entries, const char *key, size_t size) {
    uint64_t hash = lp_hash_string(0, key), *place;
    for (; (place = lp_map_find(entries, hash)) != NULL; hash++)
        if (strcmp(*(const char **)(uintptr_t)*place, key) == 0)
            return (void *)(uintptr_t)*place;
    char **entry = (char **)calloc(1, size + strlen(key) + 1);
    if (!entry || !(place = lp_map_insert(entries, hash))) {
        free((void *)entry);
        return NULL;
    }
    *entry = (char *)memcpy((char *)entry + size, key, strlen(key));
    *place = (uintptr_t)entry;
    return (void *)entry;
}

static lapse_status lapse_status_of(uint8_t status) {
    static const lapse_status statuses[8] = {LAPSE_OFF,
                                             LAPSE_ON,
                                             LAPSE_ON,
                                             LAPSE_FORCE_ON,
                                             LAPSE_OFF_WITH_DESCENDANTS,
                                             LAPSE_ON_WITHOUT_CHILDREN,
                                             LAPSE_ON,
                                             LAPSE_FORCE_ON_WITHOUT_CHILDREN};
    return statuses[status % 8];
}

/* Where easy_profiler would paint everything alike, the viewer chooses. In Lapse, 0 is no colour.
 */
static uint32_t lapse_color_of(uint32_t color) {
    if (color == DEFAULT_COLOR || color == 0)
        return 0;
    return color & 0xffffff ? color & 0xffffff : 0x010101;
}

lapse_easy_descriptor *lapse_easy_describe(uint8_t status, const char *unique_id, const char *name,
                                           const char *function, const char *file, int line,
                                           uint8_t type, uint32_t color) {
    static registered without_memory;
    lapse_site site = {name ? name : "",
                       function,
                       file,
                       (uint32_t)line,
                       lapse_color_of(color),
                       (uint16_t)lapse_status_of(status),
                       0,
                       0};
    lapse_easy_lock(EASY_REGISTRY_LOCK);
    registered *entry = (registered *)find_or_add(&descriptors_by_id,
                                                  unique_id ? unique_id : site.name, sizeof *entry);
    lapse_easy_descriptor *descriptor = &(entry ? entry : &without_memory)->descriptor;
    if (!descriptor->site) {
        descriptor->site = lapse_site_define(&site);
        descriptor->id = descriptor_count++;
        descriptor->line = line;
        descriptor->color = color;
        descriptor->type = type;
        descriptor->status = status;
        if (entry)
            entry->series =
                (named_series *)find_or_add(&series_by_name, site.name, sizeof *entry->series);
        if (type == VALUE_DESCRIPTOR)
            descriptor->plot = lapse_plot_define(site.name);
        if (descriptor->plot && site.color)
            lapse_plot_configure(descriptor->plot, LAPSE_PLOT_NUMBER, 0, site.color);
        site.name = "";
        descriptor->nameless_site = lapse_site_define(&site);
    }
    lapse_easy_unlock(EASY_REGISTRY_LOCK);
    return descriptor;
}

void lapse_easy_event(const lapse_easy_descriptor *event, const char *name) {
    prepare_to_record();
    lapse_easy_join_thread();
    lapse_instant(event->site, has_text(name) ? name : NULL);
}

void lapse_easy_block_at(const lapse_easy_descriptor *block, const char *name, int64_t begin,
                         int64_t end) {
    prepare_to_record();
    lapse_easy_join_thread();
    lapse_zone_at(site_for(block, name), name, begin, end);
}

static lapse_id plot_for(const lapse_easy_descriptor *value, uint64_t series) {
    named_series *named =
        ((const registered *)(const void *)((const char *)value - offsetof(registered, descriptor)))
            ->series;
    uint64_t first = 0;
    if (!series || !named || LP_REPLACE(&named->first, &first, series) || first == series)
        return value->plot ? value->plot : lapse_plot_define(value->site->name);
    char name[256];
    snprintf(name, sizeof name, "%.200s @%" PRIx64, value->site->name, series);
    return lapse_plot_define(name);
}

static void record_string(lapse_id plot, const char *text, size_t size) {
    if (!text || memchr(text, '\0', size)) {
        lapse_value(plot, LAPSE_STRING, text);
        return;
    }
    char *copy = (char *)calloc(1, size + 1);
    if (copy)
        lapse_value(plot, LAPSE_STRING, memcpy(copy, text, size));
    free(copy);
}

void lapse_easy_value(const lapse_easy_descriptor *value, lapse_value_type type, const void *data,
                      size_t bytes, bool is_array, uint64_t series) {
    static const uint8_t element_sizes[LAPSE_STRING] = {1, 1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
    prepare_to_record();
    if (!lapse_site_is_recording(value->site))
        return;
    lapse_easy_join_thread();
    lapse_id plot = plot_for(value, series);
    if (type >= LAPSE_STRING)
        record_string(plot, (const char *)data, bytes);
    else if (is_array)
        lapse_array(plot, type, data, bytes / element_sizes[type]);
    else
        lapse_value(plot, type, data);
}
