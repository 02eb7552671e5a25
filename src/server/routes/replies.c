#include "kinds/zones/details.h"
#include "kinds/zones/stats.h"
#include "query/names.h"
#include "server/routes/routes.h"

#include <inttypes.h>

void lp_reply_site_members(lp_request *request, lapse_id site, lapse_text name) {
    lp_json *json = &request->reply;
    static const lapse_definition no_site = {.detail = "", .file = ""};
    const lapse_definition *definition =
        site ? lapse_trace_definition(request->trace, site) : &no_site;
    lp_json_uint(json, "id", site);
    lp_json_text(json, "name", name.size ? name : lp_text_of(lp_name_of(request->trace, site)));
    lp_json_string(json, "function", definition->detail);
    lp_json_string(json, "file", definition->file);
    lp_json_int(json, "line", definition->line);
    lp_json_uint(json, "color", definition->color);
    if (!name.size && *definition->file && lp_store_name_is_shared(request->trace, site))
        lp_json_bool(json, "shares_name", true);
    if (site && name.size)
        lp_json_bool(json, "by_name", true);
}

void lp_reply_site_as(lp_request *request, const char *key, lapse_id site, lapse_text name) {
    if (!site && !name.size) {
        lp_json_null(&request->reply, key);
        return;
    }
    lp_json_begin_object(&request->reply, key);
    lp_reply_site_members(request, site, name);
    lp_json_end_object(&request->reply);
}

void lp_reply_site(lp_request *request, const char *key, lapse_id site) {
    lp_reply_site_as(request, key, site, (lapse_text){0});
}

void lp_reply_lock(lp_request *request, const char *key, lapse_id lock) {
    lp_json *json = &request->reply;
    const lapse_definition *definition = lapse_trace_definition(request->trace, lock);
    lp_json_begin_object(json, key);
    lp_json_uint(json, "id", lock);
    lp_json_uint(json, "process", lp_process_of(request->trace, lock));
    lp_json_string(json, "name", lp_name_of(request->trace, lock));
    lp_json_uint(json, "process", lp_process_of(request->trace, lock));
    lp_json_string(json, "file", definition ? definition->file : "");
    lp_json_int(json, "line", definition ? definition->line : 0);
    lp_json_end_object(json);
}

void lp_reply_wide(lp_request *request, const char *key, const char *format, ...) {
    char text[32];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    lp_json_string(&request->reply, key, text);
}

void lp_reply_place_members(lp_request *request, const lapse_zone *zone) {
    lp_json *json = &request->reply;
    lp_json_uint(json, "track", zone->track);
    lp_json_uint(json, "depth", zone->depth);
    lp_json_int(json, "begin", zone->begin);
    lp_json_int(json, "end", zone->end);
}

void lp_reply_place(lp_request *request, const char *key, const lapse_zone *zone) {
    if (!zone->track) {
        lp_json_null(&request->reply, key);
        return;
    }
    lp_json_begin_object(&request->reply, key);
    lp_reply_place_members(request, zone);
    lp_json_end_object(&request->reply);
}

void lp_reply_zone_members(lp_request *request, const lapse_zone *zone) {
    lp_json *json = &request->reply;
    const lapse_zone_notes *notes = zone->notes;
    lp_reply_place_members(request, zone);
    lp_reply_site(request, "site", zone->site);
    lp_json_text(json, "name", lp_zone_name(request->trace, zone));
    lp_json_text(json, "text", notes ? notes->text : lp_text_of(""));
    if (notes && notes->has_value)
        lp_reply_wide(request, "value", "%" PRId64, notes->value);
    else
        lp_json_null(json, "value");
    lp_json_uint(json, "color", notes ? notes->color : 0);
    lp_json_uint(json, "flags", zone->flags);
    lp_json_int(json, "self_ns", lp_self_ns(zone));
    lp_json_int(json, "discarded_children_ns", zone->discarded_ns);
}

lp_page lp_reply_begin_page(lp_request *request, lp_page page, uint64_t total) {
    lp_json_uint(&request->reply, "total", total);
    lp_json_begin_array(&request->reply, "rows");
    return (lp_page){page.first, LP_MIN(page.end, total)};
}

void lp_named_ids_add(lp_named_ids *named, lapse_id id) {
    if (id && id != named->last && !lp_map_insert(&named->ids, id))
        named->failed = true;
    named->last = id;
}

void lp_reply_named_ids(lp_request *request, const char *key, lp_named_ids *named,
                        void (*reply)(lp_request *request, const char *key, lapse_id id)) {
    lp_request_check(request, !named->failed);
    lp_json_begin_array(&request->reply, key);
    size_t position = 0;
    for (const lp_map_entry *entry; (entry = lp_map_next(&named->ids, &position));)
        reply(request, NULL, (lapse_id)entry->key);
    lp_json_end_array(&request->reply);
    lp_map_free(&named->ids);
}

void lp_reply_duration_members(lp_json *json, const lp_durations *durations) {
    lp_json_int(json, "min_ns", durations->count ? durations->min : 0);
    lp_json_int(json, "max_ns", durations->count ? durations->max : 0);
    lp_json_int(json, "mean_ns", lp_mean_ns(durations));
    lp_json_int(json, "deviation_ns", lp_deviation_ns(durations));
    lp_json_int(json, "p50_ns", lp_durations_percentile(durations, 0.5));
    lp_json_int(json, "p90_ns", lp_durations_percentile(durations, 0.9));
    lp_json_int(json, "p99_ns", lp_durations_percentile(durations, 0.99));
}
