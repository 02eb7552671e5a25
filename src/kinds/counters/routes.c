#include "server/routes/routes.h"
#include "kinds/counters/tally.h"
#include "query/names.h"
#include "store/calls.h"

#include <math.h>
#include <stdlib.h>

LP_RESULT_KIND(tallied, lp_counter_tally, lp_zone_kinds,
               lp_tally_compute(request->trace, &request->filter, *question, false, result),
               lp_tally_free(result), {LP_SCOPE, "inside"});

/* A `Counted`. */
static void reply_counts(lp_json *json, const char *key, const lp_counted *counts,
                         uint32_t recorded) {
    lp_json_begin_object(json, key);
    for (unsigned i = 0; i < LP_COUNTERS; i++)
        if (recorded >> i & 1)
            lp_json_uint(json, lp_counter_name(i), counts->of[i]);
    lp_json_end_object(json);
}

static void reply_ratio(lp_json *json, const char *key, const lp_counted *counts) {
    double ratio = lp_instructions_per_cycle(counts);
    lp_json_cell(json, key, LP_AS_REAL, isnan(ratio) ? LP_NULL_CELL : lp_real_cell(ratio));
}

static void reply_row(lp_request *request, const lp_tally_row *row, bool of_zones,
                      uint32_t recorded) {
    lp_json *json = &request->reply;
    const lapse_function *function = lp_function_of(request->trace, of_zones ? 0 : row->id);
    const lapse_definition *module = lapse_trace_definition(request->trace, function->module);
    lp_json_begin_object(json, NULL);
    lp_reply_site(request, "site", of_zones ? row->id : 0);
    lp_json_string(json, "function", of_zones ? "" : function->name);
    lp_json_string(json, "module", module ? lp_base_name(module->file) : "");
    reply_counts(json, "self", &row->self, recorded);
    reply_counts(json, "total", &row->total, recorded);
    reply_ratio(json, "self_ipc", &row->self);
    reply_ratio(json, "total_ipc", &row->total);
    lp_json_end_object(json);
}

static void route_counters(lp_request *request) {
    static const char *const tables[] = {"functions", "zones", NULL};
    const char *names[LP_COUNTERS + 1] = {0};
    for (unsigned i = 0; i < LP_COUNTERS; i++)
        names[i] = lp_counter_name(i);
    lp_json *json = &request->reply;
    bool of_zones = lp_required_choice(request, "of", tables);
    int order = lp_optional_choice(request, "counter", names, -1);
    bool by_total = lp_optional_flag(request, "by_total");
    bool is_ascending = lp_optional_flag(request, "ascending");
    lp_page page = lp_required_page(request);
    lp_zone_kinds inside = {.site = lp_optional_id(request, "inside", LP_KIND(SITE))};
    const lp_counter_tally *tally = lp_request_result(request, &tallied, &inside);
    if (!tally)
        return;
    /* Other requests may be reading the result. */
    lp_tally_rows kept = of_zones ? tally->zones : tally->functions;
    lp_tally_rows sorted = {malloc((kept.count + 1) * sizeof *kept.rows), kept.count};
    if (!lp_request_check(request, sorted.rows) || !sorted.rows)
        return;
    if (kept.count)
        memcpy(sorted.rows, kept.rows, kept.count * sizeof *kept.rows);
    lapse_counter counter = order < 0 ? lp_usual_counter(tally) : (lapse_counter)order;
    lp_sort_tally_rows(sorted, counter, by_total);
    lp_json_string(json, "counter", names[counter]);
    reply_counts(json, "all", &tally->all, tally->recorded);
    reply_counts(json, "scaled", &tally->scaled, tally->recorded);
    reply_counts(json, "cut", &tally->cut, tally->recorded);
    reply_counts(json, "lost", &tally->lost, tally->recorded);
    reply_ratio(json, "ipc", &tally->all);
    page = lp_reply_begin_page(request, page, sorted.count);
    for (uint64_t i = page.first; i < page.end; i++)
        reply_row(request, &sorted.rows[is_ascending ? sorted.count - 1 - i : i], of_zones,
                  tally->recorded);
    lp_json_end_array(json);
    free(sorted.rows);
}

static const lp_route routes[] = {LP_GET("counters", route_counters, SCAN), {0}};

const lp_api lp_counters_api = {.routes = routes};
