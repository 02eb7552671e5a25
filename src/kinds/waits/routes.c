/* Where threads were blocked. */
#include "kinds/samples/routes.h"
#include "kinds/waits/stats.h"

static bool sum_waits(lp_request *request, lp_wait_stats *stats) {
    const char *reason = lp_optional_text(request, "reason");
    lp_wait_choice choice = {.reasons = {&reason, reason && *reason}};
    return lp_wait_stats_compute(request->trace, &request->filter, choice, stats);
}

LP_RESULT_KIND(wait_stats, lp_wait_stats, void, sum_waits(request, result),
               lp_wait_stats_free(result), {LP_SCOPE, "reason"});
LP_PROFILE_TREE_KIND(wait_tree, LP_SCOPE, "reason");

static void route_waits(lp_request *request) {
    lp_json *json = &request->reply;
    lp_page page = lp_required_page(request);
    const lp_wait_stats *stats = lp_request_result(request, &wait_stats, NULL);
    if (!stats)
        return;
    lp_json_begin_array(json, "rows");
    for (size_t i = 0; i < stats->count; i++) {
        const lp_wait_group *group = &stats->groups[i];
        if (!lp_page_has(page, i))
            continue;
        lp_json_begin_object(json, NULL);
        lp_reply_columns(request, lp_wait_group_columns, group,
                         "total_ns count max_ns longest_start_ns reason call object "
                         "behind_thread inferred function place");
        lp_reply_site(request, "zone", group->key.zone_site);
        lp_json_uint(json, "track", group->track);
        lp_json_uint(json, "stack", group->key.stack);
        lp_json_end_object(json);
    }
    lp_json_end_array(json);
    lp_json_uint(json, "total", stats->count);
    lp_reply_columns(request, lp_wait_total_columns, stats,
                     "count total_ns unseen_count unseen_ns");
}

static void route_wait_tree(lp_request *request) {
    const lp_wait_stats *stats = lp_request_result(request, &wait_stats, NULL);
    lp_reply_profile_tree(request, &wait_tree, stats ? &stats->profile : NULL);
}

static const lp_route routes[] = {
    LP_GET("waits", route_waits, SCAN), LP_GET("waits/tree", route_wait_tree, SCAN), {0}};

const lp_api lp_waits_api = {.routes = routes};
