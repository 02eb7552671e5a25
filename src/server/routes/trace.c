/* The trace as a whole: its summary, what can have a row on the timeline, and its warnings. */
#include "common/containers.h"
#include "query/facts.h"
#include "query/kind.h"
#include "query/names.h"
#include "query/overview.h"
#include "query/table.h"
#include "server/routes/live.h"
#include "server/routes/routes.h"
#include "server/routes/series.h"
#include "store/store.h"
#include "text/words.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_WARNINGS 200

static void reply_warning(lp_request *request, const lapse_warning *warning) {
    lp_json *json = &request->reply;
    /* That a live trace has no end yet is no news. */
    if (strcmp(warning->kind, "incomplete") == 0 && request->service->live &&
        !lp_live_has_ended(request->service->live))
        return;
    lp_json_begin_object(json, NULL);
    lp_reply_columns(request, lp_table_named("warnings")->columns, warning, "kind count text");
    lp_json_end_object(json);
}

static void route_trace(lp_request *request) {
    lp_json *json = &request->reply;
    const lapse_trace_info *info = lapse_trace_get_info(request->trace);
    const lp_facts *facts = lp_request_facts(request);
    if (!facts)
        return;
    lp_json_uint(json, "revision", request->reading->revision);
    lp_json_uint(json, "generation", request->reading->generation);
    lp_json_string(json, "compare_with", request->service->options.base_path);
    const lapse_definition *process = lapse_trace_definition(request->trace, facts->first_process);
    lp_json_string(json, "program", lp_program_name(process));
    lp_json_real(json, "start_unix_ms", floor(facts->start_unix_ns / 1e6));
    lp_json_int(json, "end", info->end);
    lp_json_uint(json, "zones", info->zones);
    lp_json_uint(json, "unfinished_zones", info->unfinished_zones);
    lp_json_uint(json, "lost_zones", info->lost_zones);
    lp_json_uint(json, "lost_events", info->lost_events);
    LP_FOR_EACH_KIND (kind)
        if (kind->is_headline)
            lp_json_uint(json, kind->counts->key,
                         lapse_trace_count_events(request->trace, 0, kind->counts->type));
    LP_FOR_EACH_API (api)
        if (api->add_to_trace)
            api->add_to_trace(request);
    lp_json_uint(json, "threads", facts->counts.threads);
    lp_json_uint(json, "processes", facts->counts.processes);
    lp_json_real(json, "timer_resolution_ns", facts->timer_resolution_ns);
    lp_json_real(json, "zone_cost_ns", facts->zone_cost_ns);
    lp_json_uint(json, "file_bytes", info->file_bytes);
    lp_json_uint(json, "format_version", info->format_version);
    lp_json_bool(json, "complete", info->complete);
    lp_json_begin_array(json, "warnings");
    const lapse_warning *warning;
    for (size_t i = 0; i < MAX_WARNINGS && (warning = lapse_trace_warning(request->trace, i)); i++)
        reply_warning(request, warning);
    lp_json_end_array(json);
    lp_reply_origin_members(request);
}

static bool collect_warnings(lapse_trace *trace, lp_warnings *warnings) {
    if (lp_collect_warnings(trace, warnings))
        return true;
    lp_warnings_free(warnings);
    return false;
}

LP_RESULT_KIND(all_warnings, lp_warnings, void, collect_warnings(request->trace, result),
               lp_warnings_free(result), {NULL});

static void route_warnings(lp_request *request) {
    const lp_warnings *all = lp_request_result(request, &all_warnings, NULL);
    lp_json_begin_array(&request->reply, "warnings");
    for (size_t i = 0; all && i < LP_MIN(all->count, MAX_WARNINGS); i++)
        reply_warning(request, &all->warnings[i]);
    lp_json_end_array(&request->reply);
    lp_json_uint(&request->reply, "more", all ? all->count - LP_MIN(all->count, MAX_WARNINGS) : 0);
}

/* The ids of some kinds of definition, so that the sites are passed over only once. */
typedef struct listed_ids {
    lapse_id *ids;
    size_t count, capacity;
} listed_ids;

/* What an earlier reply has listed, so that tracks that are over are not listed again and again. */
typedef struct since {
    uint64_t bytes_taken;
    lapse_id last_id; /* 0: nothing */
} since;

static since read_since(const lp_request *request) {
    const char *text = lp_optional_text(request, "since");
    uint64_t parts[3] = {0};
    for (size_t i = 0; text && i < 3; i++) {
        char *end;
        parts[i] = strtoull(text, &end, 10);
        text = *end == '-' ? end + 1 : NULL;
    }
    return parts[0] == request->reading->generation && parts[1]
               ? (since){parts[1], (lapse_id)parts[2]}
               : (since){0};
}

static void reply_since(lp_request *request, since before) {
    char text[64];
    (void)snprintf(text, sizeof text, "%" PRIu64 "-%" PRIu64 "-%" PRIu32,
                   request->reading->generation, lp_store_bytes_taken(request->trace),
                   lapse_trace_get_info(request->trace)->last_id);
    lp_json_string(&request->reply, "since", text);
    lp_json_bool(&request->reply, "partial", before.last_id != 0);
}

static bool list_all_but_sites(const lapse_trace *trace, lapse_id last_listed,
                               const bool *unsettled, listed_ids *list) {
    const lapse_definition *definition;
    for (lapse_id id = 1; (definition = lapse_trace_definition(trace, id)); id++) {
        if (definition->kind == LAPSE_DEFINES_SITE ||
            (id <= last_listed && !unsettled[id] && lp_is_track(definition)))
            continue;
        if (!LP_RESERVE(list->ids, list->capacity, list->count + 1))
            return false;
        list->ids[list->count++] = id;
    }
    return true;
}

LP_ORDER(compare_by_process, lapse_id,
         LP_COMPARE(lp_process_of(context, *a), lp_process_of(context, *b)), LP_COMPARE(*a, *b));

/* The list is in order of process. */
static void reply_processes(lp_request *request, const listed_ids *list) {
    lp_json *json = &request->reply;
    lp_json_begin_array(json, "processes");
    for (size_t i = 0; i < list->count;) {
        lapse_id id = lp_process_of(request->trace, list->ids[i]);
        const lapse_definition *process = lapse_trace_definition(request->trace, id);
        if (!process) {
            i++;
            continue;
        }
        lp_begin_definition(json, process);
        lp_json_int(json, "pid", process->number);
        if (process->flags & LAPSE_PROCESS_HAS_RANK)
            lp_json_int(json, "rank", process->line);
        else
            lp_json_null(json, "rank");
        lp_json_string(json, "executable", process->file);
        lp_json_begin_array(json, "properties");
        for (; i < list->count && lp_process_of(request->trace, list->ids[i]) == id; i++) {
            const lapse_definition *property = lapse_trace_definition(request->trace, list->ids[i]);
            if (property->kind != LAPSE_DEFINES_PROPERTY)
                continue;
            lp_json_begin_object(json, NULL);
            lp_json_string(json, "name", property->name);
            lp_json_string(json, "value", property->detail);
            lp_json_end_object(json);
        }
        lp_json_end_array(json);
        lp_json_end_object(json);
    }
    lp_json_end_array(json);
}

static void reply_track(lp_request *request, const lapse_definition *track) {
    lp_json *json = &request->reply;
    const lapse_trace *trace = request->trace;
    bool is_thread = track->kind == LAPSE_DEFINES_THREAD;
    lapse_definition named = *track;
    named.name = lp_thread_name(trace, track);
    lp_begin_definition(json, &named);
    lp_json_string(json, "kind", lp_track_kind_word(track));
    lp_json_uint(json, "process", lp_process_of(trace, track->id));
    lp_json_uint(json, "parent", track->parent);
    lp_json_int(json, "number", track->number);
    lp_json_int(json, "group", track->line);
    lp_json_bool(json, "main", is_thread && track->flags & LAPSE_THREAD_IS_MAIN);
    lp_json_uint(json, "rows", lp_store_track_extent(trace, track->id).rows);
    lp_json_uint(json, "zones", lapse_trace_count_zones(trace, track->id));
    LP_FOR_EACH_API (api)
        if (api->track_count.key)
            lp_json_uint(
                json, api->track_count.key,
                lp_count_types(trace, track->id, api->track_count.first, api->track_count.last));
    lp_json_end_object(json);
}

static void reply_each(lp_request *request, const char *key, const listed_ids *list, unsigned kinds,
                       void (*reply)(lp_request *request, const lapse_definition *definition)) {
    lp_json_begin_array(&request->reply, key);
    for (size_t i = 0; i < list->count; i++) {
        const lapse_definition *definition = lapse_trace_definition(request->trace, list->ids[i]);
        if (definition->kind < 32 && kinds >> definition->kind & 1)
            reply(request, definition);
    }
    lp_json_end_array(&request->reply);
}

static void route_contents(lp_request *request) {
    listed_ids list = {0};
    since before = read_since(request);
    bool *unsettled = lp_store_unsettled_tracks(request->trace, before.bytes_taken);
    if (lp_request_check(request, unsettled && list_all_but_sites(request->trace, before.last_id,
                                                                  unsettled, &list))) {
        reply_since(request, before);
        reply_each(request, "tracks", &list, LP_TRACK_KINDS, reply_track);
        reply_each(request, "series", &list, lp_series_kinds(), lp_reply_series);
        LP_FOR_EACH_API (api) {
            if (api->listed.key)
                reply_each(request, api->listed.key, &list, 1u << api->listed.defines,
                           api->listed.write);
            if (api->add_to_contents)
                api->add_to_contents(request);
        }
        lp_sort(list.ids, list.count, sizeof *list.ids, compare_by_process, request->trace);
        reply_processes(request, &list);
    }
    free(unsettled);
    free(list.ids);
}

static const lp_route routes[] = {LP_GET("trace", route_trace, QUICK_AND_FRESH),
                                  LP_GET("contents", route_contents, ROWS),
                                  LP_GET("warnings", route_warnings, SCAN),
                                  {0}};

const lp_api lp_trace_api = {.routes = routes};
