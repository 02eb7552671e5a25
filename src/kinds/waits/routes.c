/* Where threads were blocked. */
#include "kinds/samples/routes.h"
#include "kinds/waits/stats.h"

#define WAIT_PARAMETERS "from", "to", "track", "reason"

static bool compute_stats(lp_request *request, const void *scope, void *stats) {
    const lp_filter *filter = lp_scope_filter(request, scope);
    const char *reason = lp_optional_text(request, "reason");
    lp_wait_choice choice = {.reasons = {&reason, reason && *reason}};
    return filter && lp_wait_stats_compute(request->trace, filter, choice, stats);
}

static void free_stats(void *stats) {
    lp_wait_stats_free(stats);
}

static const lp_wait_stats *asked_stats(lp_request *request) {
    static const lp_result_kind kind = {
        {WAIT_PARAMETERS}, sizeof(lp_wait_stats), compute_stats, .release = free_stats};
    lp_scope scope = lp_optional_scope(request);
    return lp_request_result(request, &kind, &scope);
}

static void route_waits(lp_request *request) {
    lp_json *json = &request->reply;
    lp_page page = lp_required_page(request);
    const lp_wait_stats *stats = asked_stats(request);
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
    static const lp_result_kind kind = {{WAIT_PARAMETERS, "direction"},
                                        sizeof(lp_tree),
                                        lp_compute_profile_tree,
                                        .release = lp_free_profile_tree};
    const lp_wait_stats *stats = asked_stats(request);
    lp_reply_profile_tree(request, &kind, stats ? &stats->profile : NULL);
}

static const lp_route routes[] = {
    LP_GET("waits", route_waits, SCAN), LP_GET("waits/tree", route_wait_tree, SCAN), {0}};

const lp_api lp_waits_api = {.routes = routes};
