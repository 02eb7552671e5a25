/* Sites: as the trace defines them, within a scope, and in a program that is running. */
#include "capture/settings.h"
#include "common/containers.h"
#include "format/block.h"
#include "kinds/zones/routes/presence.h"
#include "kinds/zones/routes/routes.h"
#include "query/live_columns.h"
#include "query/names.h"
#include "query/search.h"
#include "server/routes/live.h"

#include <stdlib.h>

LP_RESULT_KIND(present, lp_presence, void,
               lp_presence_find(request->trace, &request->filter, result), free(result->sites),
               {LP_SCOPE});

/* By id, whether a site has zones in the request's scope. Null if there is no scope, or the request
 * has failed. */
static const bool *sites_in_scope(lp_request *request) {
    lp_scope scope = lp_optional_scope(request);
    bool limits =
        scope.track || lp_optional_text(request, "from") || lp_optional_text(request, "to");
    const lp_presence *presence = limits ? lp_request_result(request, &present, NULL) : NULL;
    return presence ? presence->sites : NULL;
}

void lp_route_counts(lp_request *request) {
    lp_json *json = &request->reply;
    const lp_presence *presence = lp_request_result(request, &present, NULL);
    if (!presence)
        return;
    lp_json_uint(json, "zones", presence->zones);
    lp_json_uint(json, "unfinished_zones", presence->unfinished_zones);
    lp_json_uint(json, "lost_zones", presence->lost_zones);
    lp_json_uint(json, "lost_events", presence->lost_events);
    LP_FOR_EACH_KIND (kind)
        if (kind->is_headline)
            lp_json_uint(json, kind->counts->key, presence->events[kind->family]);
}

void lp_route_site(lp_request *request) {
    lapse_id site = lp_required_id(request, "id", LP_KIND(SITE));
    if (!lp_request_failed(request))
        lp_reply_site_members(request, site, (lapse_text){0});
}

typedef struct site_list {
    lapse_id *ids;
    size_t count;
} site_list;

LP_ORDER(compare_sites, lapse_id, strcmp(lp_name_of(context, *a), lp_name_of(context, *b)),
         LP_COMPARE(*a, *b));

typedef struct site_question {
    const char *search;
    const bool *in_scope;
} site_question;

static bool list_sites(lp_request *request, const site_question *question, site_list *list) {
    lapse_id last_id = lapse_trace_get_info(request->trace)->last_id;
    list->ids = malloc(((size_t)last_id + 1) * sizeof *list->ids);
    const lapse_definition *site;
    for (lapse_id id = 1; list->ids && (site = lapse_trace_definition(request->trace, id)); id++)
        if (site->kind == LAPSE_DEFINES_SITE && (!question->in_scope || question->in_scope[id]) &&
            lp_search_finds_site(question->search, site))
            list->ids[list->count++] = id;
    lp_sort(list->ids, list->count, sizeof *list->ids, compare_sites, request->trace);
    return list->ids;
}

LP_RESULT_KIND(found_sites, site_list, site_question, list_sites(request, question, result),
               free(result->ids), {LP_SCOPE, "search"});

void lp_route_sites(lp_request *request) {
    lp_page page = lp_required_page(request);
    site_question question = {lp_optional_text(request, "search"), sites_in_scope(request)};
    const site_list *list = lp_request_result(request, &found_sites, &question);
    if (!list)
        return;
    page = lp_reply_begin_page(request, page, list->count);
    for (uint64_t i = page.first; i < page.end; i++)
        lp_reply_site(request, NULL, list->ids[i]);
    lp_json_end_array(&request->reply);
}

static void reply_live_site(lp_request *request, const lp_live_site *site) {
    lp_json *json = &request->reply;
    lp_json_begin_object(json, NULL);
    lp_reply_columns(request, lp_live_site_columns, site, "name file line status");
    lp_json_int(json, "threshold_ns", site->threshold_ns);
    lp_json_int(json, "source_threshold_ns", site->source_threshold_ns);
    lp_json_end_object(json);
}

/* The program's sites have no ids in the trace, so the two are matched by content. */
static uint64_t site_key(const char *name, const char *file, uint32_t line) {
    return lp_hash_string(lp_hash_string(line, name), file);
}

static bool collect_site_keys(const lapse_trace *trace, const bool *wanted, lp_map *keys) {
    const lapse_definition *site;
    for (lapse_id id = 1; (site = lapse_trace_definition(trace, id)); id++)
        if (wanted[id] &&
            !lp_map_insert(keys, site_key(site->name, site->file, (uint32_t)site->line)))
            return false;
    return true;
}

static int list_live_sites(lp_request *request, lp_session *session, lapse_error *error) {
    lp_page page = lp_required_page(request);
    const char *search = lp_optional_text(request, "search");
    lp_live_site *sites;
    size_t count;
    int cause = lp_session_sites(session, &sites, &count, error);
    if (cause)
        return cause;
    const bool *in_scope = sites_in_scope(request);
    lp_map keys = {0};
    lp_request_check(request, !in_scope || collect_site_keys(request->trace, in_scope, &keys));
    uint64_t total = 0;
    lp_json_begin_array(&request->reply, "rows");
    for (size_t i = 0; i < count; i++)
        if ((lp_search_finds(search, lp_text_of(sites[i].name)) ||
             lp_search_finds(search, lp_text_of(sites[i].file))) &&
            (!in_scope ||
             lp_map_find(&keys, site_key(sites[i].name, sites[i].file, sites[i].line))) &&
            lp_page_has(page, total++))
            reply_live_site(request, &sites[i]);
    lp_json_end_array(&request->reply);
    lp_json_uint(&request->reply, "total", total);
    lp_map_free(&keys);
    free(sites);
    return 0;
}

void lp_route_live_sites(lp_request *request) {
    lp_command_session(request, list_live_sites);
}

static int change_site(lp_request *request, lp_session *session, lapse_error *error) {
    const char *name = lp_required_text(request, "name");
    const char *status_name = lp_optional_text(request, "status");
    lapse_status status = LAPSE_ON;
    if (status_name && !lp_parse_status(status_name, &status))
        lp_request_fail(request, LP_STATUS_BAD_REQUEST,
                        "The parameter 'status' must be " LP_STATUS_FORMS ", not '%.40s'.",
                        status_name);
    int64_t threshold =
        lp_optional_int(request, "threshold_ns", LAPSE_NO_THRESHOLD, LP_MAX_TIME, INT64_MIN);
    if (lp_request_failed(request))
        return 0;
    int cause =
        status_name ? lp_session_set_status(session, name, LP_EXACT_NAME, status, error) : 0;
    return cause || threshold == INT64_MIN
               ? cause
               : lp_session_set_threshold(session, name, LP_EXACT_NAME, threshold, error);
}

void lp_route_live_site(lp_request *request) {
    lp_command_session(request, change_site);
}
