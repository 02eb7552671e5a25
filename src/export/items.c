#include "export/items.h"

#include <inttypes.h>

bool lp_export_items(lp_exporter *out) {
    for (unsigned family = 0; family < LP_MOST_FAMILIES; family++)
        LP_FOR_EACH_KIND (kind) {
            if (kind->family == family && kind->export_event)
                lp_export_events(out, kind->family, kind->export_event);
            if (kind->family == family && kind->export_items && !out->failed)
                kind->export_items(out);
            lp_map_free(&out->state);
        }
    lp_buffer_free(&out->text);
    return !out->failed;
}

bool lp_export_samples(lp_exporter *out) {
    LP_FOR_EACH_KIND (kind)
        if (kind->export_sample)
            lp_export_events(out, kind->family, kind->export_sample);
    lp_map_free(&out->state);
    lp_buffer_free(&out->text);
    return !out->failed;
}

void lp_export_events(lp_exporter *out, lapse_event_family family, lp_event_mapping *map) {
    lapse_event_cursor *cursor = lapse_events_open(out->trace, family, 0, INT64_MIN, INT64_MAX);
    out->failed |= !cursor;
    for (const lapse_event *event; !out->failed && (event = lapse_events_next(cursor));)
        map(out, event);
    lapse_events_close(cursor);
}

void lp_emit(lp_exporter *out, lp_export_item *item, lp_shape shape, int64_t time) {
    item->shape = shape;
    item->time = LP_MAX(time, 0);
    out->failed = out->failed || out->text.failed || !out->write(out->context, item);
}

void lp_emit_past_span(lp_exporter *out, lp_export_item *item, const lapse_event *event,
                       uint64_t row) {
    item->id = lp_row_id(event, row);
    item->row_name = item->name;
    lp_emit(out, item, LP_SPAN_BEGIN, event->time - event->duration);
    item->argument_count = 0;
    lp_emit(out, item, LP_SPAN_END, event->time);
}

void lp_emit_counter(lp_exporter *out, lp_export_item *item, const lapse_event *event) {
    const lapse_definition *subject = lapse_trace_definition(out->trace, event->subject);
    item->track = subject && subject->parent ? subject->parent : event->track;
    item->id = event->subject | (uint64_t)1 << 62;
    lp_emit(out, item, LP_COUNTER, event->time);
}

uint64_t lp_row_id(const lapse_event *event, uint64_t row) {
    uint64_t seed = (uint64_t)event->track << 8 | LAPSE_FAMILY_OF(event->type);
    return lp_hash_number(seed, row) | (uint64_t)1 << 63;
}

const char *lp_subject_name(const lp_exporter *out, const lapse_event *event, const char *unnamed) {
    const lapse_definition *subject = lapse_trace_definition(out->trace, event->subject);
    return subject && *subject->name ? subject->name : unnamed;
}

lapse_text lp_export_join(lp_exporter *out, const char *first, const char *second) {
    out->text.size = 0;
    lp_put_chars(&out->text, first);
    lp_put_chars(&out->text, second);
    return lp_buffer_text(&out->text);
}

void lp_item_name_after_site(const lp_exporter *out, lp_export_item *item, lapse_id site,
                             lapse_text run_time_name) {
    item->site = site;
    item->name = lp_label_of_site(out->trace, site, run_time_name);
    item->has_run_time_name = run_time_name.size > 0;
}

void lp_item_add_number(lp_export_item *item, const char *key, int64_t number) {
    item->arguments[item->argument_count++] = (lp_argument){key, {NULL, 0}, number};
}

void lp_item_add_text(lp_export_item *item, const char *key, lapse_text text) {
    item->arguments[item->argument_count++] =
        (lp_argument){key, {text.size ? text.bytes : "", text.size}, 0};
}

void lp_item_add_address(lp_exporter *out, lp_export_item *item, uint64_t address) {
    out->text.size = 0;
    lp_put_format(&out->text, "0x%" PRIx64, address);
    lp_item_add_text(item, "address", lp_buffer_text(&out->text));
}
