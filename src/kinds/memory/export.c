/* An allocation or a free is an instant, and a point of a counter of its pool's bytes. */
#include "export/items.h"

#include <stdlib.h>

typedef struct exported_pool {
    lp_map size_at_address;
    uint64_t bytes;
} exported_pool;

/* False if memory runs out. */
static bool account(exported_pool *pool, const lapse_event *event) {
    uint64_t *size = lp_map_insert(&pool->size_at_address, event->number);
    if (!size)
        return false;
    pool->bytes -= *size;
    if (event->type == LAPSE_EVENT_ALLOCATE) {
        *size = event->size;
        pool->bytes += event->size;
    } else if (event->type == LAPSE_EVENT_FREE) {
        lp_map_remove(&pool->size_at_address, event->number);
    } else {
        lp_map_free(&pool->size_at_address);
        pool->bytes = 0;
    }
    return true;
}

static void map_event(lp_exporter *out, const lapse_event *event) {
    if (event->type > LAPSE_EVENT_ALLOCATE)
        return;
    uint64_t *slot = lp_map_insert(&out->state, event->subject);
    if (slot && !*slot)
        *slot = (uintptr_t)calloc(1, sizeof(exported_pool));
    exported_pool *pool = slot ? (exported_pool *)(uintptr_t)*slot : NULL;
    if (!pool || !account(pool, event)) {
        out->failed = true;
        return;
    }
    const char *name = lp_subject_name(out, event, "default");
    lp_export_item item = {.track = event->track,
                           .category = "lapse.memory",
                           .name = lp_text_of(event->type == LAPSE_EVENT_ALLOCATE ? "allocate"
                                              : event->type == LAPSE_EVENT_FREE   ? "free"
                                                                                  : "free all")};
    lp_item_add_text(&item, "pool", lp_text_of(name));
    if (event->type != LAPSE_EVENT_FREE_ALL)
        lp_item_add_address(out, &item, event->number);
    if (event->type == LAPSE_EVENT_ALLOCATE)
        lp_item_add_number(&item, "size", (int64_t)event->size);
    lp_emit(out, &item, LP_INSTANT, event->time);

    lp_export_item counter = {.name = lp_export_join(out, "memory: ", name),
                              .is_integer = true,
                              .integer = (int64_t)pool->bytes,
                              .format = LAPSE_PLOT_BYTES};
    lp_emit_counter(out, &counter, event);
}

void lp_memory_export(lp_exporter *out) {
    lp_export_events(out, LAPSE_FAMILY_MEMORY, map_event);
    size_t position = 0;
    for (const lp_map_entry *entry; (entry = lp_map_next(&out->state, &position));) {
        exported_pool *pool = (exported_pool *)(uintptr_t)entry->value;
        if (pool)
            lp_map_free(&pool->size_at_address);
        free(pool);
    }
}
