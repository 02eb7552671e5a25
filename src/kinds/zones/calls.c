#include "kinds/zones/calls.h"

#include "query/progress.h"
#include "store/store.h"

#include <stdlib.h>

static bool wants_site(const void *sites, lapse_id site) {
    return ((const bool *)sites)[site];
}

static bool is_outermost(const lapse_zone_cursor *cursor, const lapse_zone *zone,
                         const bool *sites) {
    for (unsigned depth = zone->depth; depth-- > 0;)
        if (sites[lapse_zones_ancestor(cursor, depth)])
            return false;
    return true;
}

bool lp_visit_outermost_calls(lapse_trace *trace, const lp_filter *filter,
                              bool (*visit)(void *context, const lapse_zone *zone), void *context) {
    lapse_id last_id = lapse_trace_get_info(trace)->last_id;
    bool *sites = calloc((size_t)last_id + 1, sizeof *sites);
    for (lapse_id id = 1; sites && id <= last_id; id++)
        sites[id] = lapse_trace_definition(trace, id)->kind == LAPSE_DEFINES_SITE &&
                    lp_filter_has_name(filter, trace, id);
    lp_site_choice choice = {.wants = wants_site, .context = sites, .or_named = true};
    lapse_zone_cursor *cursor = sites ? lapse_zones_open(trace, 0, filter->from, filter->to) : NULL;
    bool going = cursor;
    if (cursor)
        lp_zones_choose_sites(cursor, &choice);
    for (const lapse_zone *zone; going && (zone = lapse_zones_next(cursor));) {
        bool matches = sites[zone->site] || (zone->notes && zone->notes->name.size &&
                                             lp_patterns_match(filter->names, zone->notes->name));
        if (matches && zone->begin >= filter->from && zone->end <= filter->to &&
            lp_filter_has_track(filter, zone->track) && is_outermost(cursor, zone, sites))
            going = visit(context, zone);
    }
    lapse_zones_close(cursor);
    free(sites);
    return going && !lp_progress_is_cancelled();
}
