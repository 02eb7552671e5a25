#include "server/routes/routes.h"
#include "kinds/memory/stats.h"
#include "store/calls.h"
#include "text/words.h"

#define NAMED_CALLS 4
#define TOTALS "allocations allocated_bytes live_count=live_allocations live_bytes unknown_bytes"

LP_RESULT_KIND(memory_stats, lp_memory_stats, void,
               lp_memory_stats_compute(request->trace, &request->filter,
                                       lp_optional_flag(request, "by_stack") ? LP_MEMORY_BY_STACK
                                                                             : LP_MEMORY_BY_ZONE,
                                       0, false, result),
               lp_memory_stats_free(result), {LP_SCOPE, "by_stack"});

static void route_memory(lp_request *request) {
    lp_json *json = &request->reply;
    const lp_memory_stats *stats = lp_request_result(request, &memory_stats, NULL);
    lp_json_begin_array(json, "rows");
    for (size_t i = 0; stats && i < stats->pool_count; i++) {
        const lp_memory_totals *pool = &stats->pools[i];
        lp_json_begin_object(json, NULL);
        lp_reply_columns(request, lp_memory_totals_columns, pool, "pool " TOTALS);
        lp_json_uint(json, "frees",
                     pool->allocations - pool->live_allocations - pool->unknown_allocations);
        lp_reply_columns(request, lp_memory_totals_columns, pool,
                         "peak_bytes peak_time=peak_time_ns");
        lp_json_end_object(json);
    }
    lp_json_end_array(json);
}

static void reply_stack(lp_request *request, lapse_stack_id stack) {
    lp_json_uint(&request->reply, "stack", stack);
    lp_json_begin_array(&request->reply, "functions");
    for (lp_call call = lp_innermost_call(request->trace, stack);
         call.symbol && call.index < NAMED_CALLS; call = lp_outer_call(request->trace, call))
        lp_json_string(&request->reply, NULL,
                       lp_function_of(request->trace, call.symbol->function)->name);
    lp_json_end_array(&request->reply);
}

static void route_memory_sites(lp_request *request) {
    lp_json *json = &request->reply;
    lapse_id pool = lp_required_id(request, "pool", LP_KIND(MEMORY_POOL));
    lp_page page = lp_required_page(request);
    const lp_memory_stats *stats = lp_request_result(request, &memory_stats, NULL);
    uint64_t total = 0;
    lp_json_begin_array(json, "rows");
    for (size_t i = 0; stats && i < stats->site_count; i++) {
        if (stats->sites[i].pool != pool || !lp_page_has(page, total++))
            continue;
        lp_json_begin_object(json, NULL);
        lp_reply_site(request, "site", stats->sites[i].site);
        reply_stack(request, stats->sites[i].stack);
        lp_reply_columns(request, lp_memory_totals_columns, &stats->sites[i], TOTALS);
        lp_json_end_object(json);
    }
    lp_json_end_array(json);
    lp_json_uint(json, "total", total);
}

static void add_style(lp_json *json, const lapse_definition *pool) {
    (void)pool;
    lp_json_string(json, "kind", "memory");
    lp_json_string(json, "format", lp_plot_format_word(LAPSE_PLOT_BYTES));
    lp_json_bool(json, "step", true);
    lp_json_bool(json, "fill", true);
}

static const lp_route routes[] = {
    LP_GET("memory", route_memory, SCAN), LP_GET("memory/sites", route_memory_sites, SCAN), {0}};

const lp_api lp_memory_api = {
    .routes = routes, .series = {LAPSE_DEFINES_MEMORY_POOL, LAPSE_FAMILY_MEMORY, add_style}};
