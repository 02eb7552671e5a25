/* An allocation or a free is an instant, and a point of a counter of its pool's bytes. */
#include "export/items.h"
#include "kinds/memory/memory.h"

static void map_event(lp_exporter *out, const lapse_event *event) {
    if (event->type > LAPSE_EVENT_ALLOCATE)
        return;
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
}

/* The exporter's state has each pool's bytes. */
static void count_usage(void *context, int64_t time, const lp_allocation *allocation, bool in_use) {
    lp_exporter *out = context;
    uint64_t *bytes = lp_map_insert(&out->state, allocation->pool);
    out->failed |= !bytes;
    if (!bytes)
        return;
    *bytes += in_use ? allocation->size : 0 - allocation->size;
    const lapse_event event = {
        .time = time, .track = allocation->track, .subject = allocation->pool};
    lp_export_item counter = {
        .name = lp_export_join(out, "memory: ", lp_subject_name(out, &event, "default")),
        .is_integer = true,
        .integer = (int64_t)*bytes,
        .format = LAPSE_PLOT_BYTES};
    lp_emit_counter(out, &counter, &event);
}

void lp_memory_export(lp_exporter *out) {
    lp_export_events(out, LAPSE_FAMILY_MEMORY, map_event);
    lp_allocation_cursor *cursor = lp_allocations_open(out->trace, &LP_FILTER_ALL, NULL);
    if (cursor)
        lp_allocations_watch_usage(cursor, count_usage, out);
    while (cursor && !out->failed && lp_allocations_next(cursor))
        continue;
    out->failed |= !lp_allocations_close(cursor);
}
