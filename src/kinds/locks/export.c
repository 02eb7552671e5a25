/* Waits and holds are spans, on a row for each thread and lock. */
#include "export/items.h"

/* What is open on a row is twice its holds, plus WAITING. */
enum {
    WAITING = 1,
    ONE_HOLD = 2
};

void lp_locks_export(lp_exporter *out, const lapse_event *event) {
    const char *name = lp_subject_name(out, event, "lock");
    const char *hold = event->flags & LAPSE_LOCK_SHARED ? "share " : "hold ";
    lp_export_item item = {.track = event->track,
                           .category = "lapse.lock",
                           .id = lp_row_id(event, event->number),
                           .row_name = lp_text_of(name)};
    uint64_t *open = lp_map_insert(&out->state, item.id);
    out->failed |= !open;
    if (!open)
        return;
    if (*open & WAITING) {
        item.name = lp_export_join(out, "wait for ", name);
        lp_emit(out, &item, LP_SPAN_END, event->time);
        *open -= WAITING;
    }
    if (event->type == LAPSE_EVENT_LOCK_WAIT) {
        item.name = lp_export_join(out, "wait for ", name);
        lp_emit(out, &item, LP_SPAN_BEGIN, event->time);
        *open += WAITING;
    } else if (event->type == LAPSE_EVENT_LOCK_OBTAIN) {
        item.name = lp_export_join(out, hold, name);
        lp_emit(out, &item, LP_SPAN_BEGIN, event->time);
        *open += ONE_HOLD;
    } else if (event->type == LAPSE_EVENT_LOCK_RELEASE && *open) {
        item.name = lp_export_join(out, hold, name);
        lp_emit(out, &item, LP_SPAN_END, event->time);
        *open -= ONE_HOLD;
    } else if (event->type == LAPSE_EVENT_LOCK_GIVE_UP) {
        item.name = lp_export_join(out, "give up on ", name);
        lp_emit(out, &item, LP_INSTANT, event->time);
    } else if (event->type == LAPSE_EVENT_LOCK_MARK) {
        lp_item_name_after_site(out, &item, event->subject, (lapse_text){0});
        lp_emit(out, &item, LP_INSTANT, event->time);
    }
    if (!*open)
        lp_map_remove(&out->state, item.id);
}
