/* Ranks and threads compared, and who waited for whom. */
#include "kinds/ranks/imbalance.h"
#include "kinds/ranks/peer_waits.h"
#include "kinds/zones/routes/replies.h"
#include "query/names.h"

#include <stdlib.h>

#define MAX_PEER_ROWS 1000

LP_RESULT_KIND(spreads_of_zones, lp_imbalance, void,
               lp_imbalance_compute(request->trace, &request->filter, result),
               lp_imbalance_free(result), {LP_SCOPE});

static void route_imbalance(lp_request *request) {
    static const char *const choices[] = {"ranks", "threads", NULL};
    lp_json *json = &request->reply;
    bool of_threads = lp_required_choice(request, "across", choices) == 1;
    lp_page page = lp_required_page(request);
    const lp_imbalance *imbalance = lp_request_result(request, &spreads_of_zones, NULL);
    if (!imbalance)
        return;
    if (imbalance->ranks.clock_error_ns < 0)
        lp_json_null(json, "clock_error_ns");
    else
        lp_json_int(json, "clock_error_ns", imbalance->ranks.clock_error_ns);
    const lp_spreads *spreads = of_threads ? &imbalance->across_threads : &imbalance->across_ranks;
    page = lp_reply_begin_page(request, page, spreads->count);
    for (uint64_t i = page.first; i < page.end; i++) {
        const lp_spread *spread = &spreads->rows[i];
        lp_json_begin_object(json, NULL);
        lp_reply_site_as(request, "site", (lapse_id)spread->key.site, spread->key.name);
        lp_reply_columns(
            request, lp_spread_columns, spread,
            "kind preempted_ns members=ranks min_ns mean_ns max_ns slowest=slowest_thread");
        lp_json_end_object(json);
    }
    lp_json_end_array(json);
}

typedef struct zone_question {
    const lp_ranks *ranks;
    lp_spread_key zone;
} zone_question;

LP_RESULT_KIND(times_by_rank, int64_t *, zone_question,
               (*result = lp_time_by_rank(request->trace, &request->filter, question->ranks,
                                          question->zone)) != NULL,
               free(*result), {LP_SCOPE, "site", "name"});

static void route_imbalance_zone(lp_request *request) {
    lp_json *json = &request->reply;
    zone_question asked = {0};
    asked.zone.site = lp_required_id(request, "site", LP_KIND(SITE));
    const char *name = lp_optional_text(request, "name");
    if (name && strcmp(name, lp_name_of(request->trace, (lapse_id)asked.zone.site)) != 0)
        asked.zone.name = lp_text_of(name);
    const lp_imbalance *imbalance = lp_request_result(request, &spreads_of_zones, NULL);
    if (!imbalance)
        return;
    asked.ranks = &imbalance->ranks;
    int64_t *const *times = (int64_t *const *)lp_request_result(request, &times_by_rank, &asked);
    lp_json_begin_array(json, "rows");
    for (size_t i = 0; times && i < asked.ranks->count; i++) {
        lp_json_begin_object(json, NULL);
        lp_json_uint(json, "process", asked.ranks->ranks[i].process);
        lp_json_int(json, "total_ns", (*times)[i]);
        lp_json_end_object(json);
    }
    lp_json_end_array(json);
}

LP_RESULT_KIND(peer_waits, lp_peer_waits, void,
               lp_peer_waits_compute(request->trace, &request->filter, result),
               lp_peer_waits_free(result), {LP_SCOPE});

static void route_imbalance_peers(lp_request *request) {
    lp_json *json = &request->reply;
    const lp_peer_waits *waits = lp_request_result(request, &peer_waits, NULL);
    lp_json_begin_array(json, "rows");
    for (size_t i = 0; waits && i < LP_MIN(waits->total_count, MAX_PEER_ROWS); i++) {
        const lp_peer_wait *wait = &waits->totals[i];
        lp_json_begin_object(json, NULL);
        lp_reply_columns(request, lp_peer_wait_columns, wait, "peer wait_ns count ranks");
        lp_json_int(json, "most_by", wait->rank);
        lp_reply_place(request, "longest", &wait->longest);
        lp_json_end_object(json);
    }
    lp_json_end_array(json);
}

static const lp_route routes[] = {LP_GET("imbalance", route_imbalance, SCAN),
                                  LP_GET("imbalance/zone", route_imbalance_zone, SCAN),
                                  LP_GET("imbalance/peers", route_imbalance_peers, SCAN),
                                  {0}};

const lp_api lp_ranks_api = {.routes = routes};
