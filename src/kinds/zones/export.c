/* A zone is a slice under its run-time name, with its text and its value. */
#include "export/items.h"
#include "store/cursors/zone_walk.h"

static bool begin_zone(void *context, const lapse_zone *zone) {
    lp_exporter *out = context;
    lp_export_item item = {.track = zone->track, .duration = -1};
    if (!(zone->flags & LAPSE_ZONE_UNFINISHED))
        item.duration = LP_MAX(zone->end, 0) - LP_MAX(zone->begin, 0);
    lp_item_name_after_site(out, &item, zone->site, lp_run_time_name(zone));
    if (zone->notes && zone->notes->text.size)
        lp_item_add_text(&item, "text", zone->notes->text);
    if (zone->notes && zone->notes->has_value)
        lp_item_add_number(&item, "value", zone->notes->value);
    lp_emit(out, &item, LP_ZONE_BEGIN, zone->begin);
    return !out->failed;
}

static void end_zone(void *context, const lapse_zone *zone) {
    lp_exporter *out = context;
    lp_export_item item = {.track = zone->track,
                           .name =
                               lp_label_of_site(out->trace, zone->site, lp_run_time_name(zone))};
    if (!(zone->flags & LAPSE_ZONE_UNFINISHED))
        lp_emit(out, &item, LP_ZONE_END, zone->end);
}

void lp_zones_export(lp_exporter *out) {
    lp_zone_visitor visitor = {begin_zone, end_zone, out};
    if (!lp_walk_zones(out->trace, NULL, INT64_MIN, INT64_MAX, &visitor))
        out->failed = true;
}
