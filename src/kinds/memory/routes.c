#include "server/routes/routes.h"
#include "kinds/memory/stats.h"
#include "kinds/samples/routes.h"
#include "query/own_call.h"
#include "text/words.h"

#include <stdlib.h>

#define NAMED_CALLS 4
#define TOTALS                                                                                     \
    "allocations allocated_bytes live_count=live_allocations live_bytes unknown_bytes peak_bytes " \
    "short_lived"

typedef enum row_kind {
    BY_ZONE,
    BY_FUNCTION,
    BY_FRAME,
    BY_STACK
} row_kind;

static row_kind asked_rows(lp_request *request) {
    static const char *const kinds[] = {"zone", "function", "frame", NULL};
    const row_kind by = lp_optional_choice(request, "by", kinds, BY_ZONE);
    return by == BY_ZONE && lp_optional_flag(request, "by_stack") ? BY_STACK : by;
}

static lp_memory_measure asked_measure(lp_request *request) {
    return lp_optional_choice(request, "sort", lp_memory_measures, LP_LEAKED);
}

LP_RESULT_KIND(memory_stats, lp_memory_stats, void,
               lp_memory_stats_compute(request->trace, &request->filter, LP_MEMORY_BY_STACK, 0,
                                       false, result),
               lp_memory_stats_free(result), {LP_SCOPE});
LP_RESULT_KIND(frame_stats, lp_memory_stats, lapse_id,
               lp_memory_stats_by_frame(request->trace, &request->filter, *question, result),
               lp_memory_stats_free(result), {LP_SCOPE, "set"});

typedef struct sorted_rows {
    lp_memory_totals *all;
    size_t count;
} sorted_rows;

static bool sort_rows(lp_request *request, const lp_memory_stats *stats, sorted_rows *rows) {
    const row_kind by = asked_rows(request);
    if (by == BY_ZONE || by == BY_FUNCTION) {
        rows->all = lp_memory_regroup(request->trace, stats, by == BY_FUNCTION, &rows->count);
    } else {
        rows->count = stats->site_count;
        rows->all = calloc(rows->count + 1, sizeof *rows->all);
        if (rows->all)
            memcpy(rows->all, stats->sites, rows->count * sizeof *rows->all);
    }
    if (rows->all)
        lp_sort_memory_totals(request->trace, rows->all, rows->count, asked_measure(request));
    return rows->all;
}

LP_RESULT_KIND(memory_rows, sorted_rows, lp_memory_stats, sort_rows(request, question, result),
               free(result->all), {LP_SCOPE, "by", "by_stack", "set", "sort"});
LP_RESULT_KIND(memory_profile, lp_profile, lp_memory_stats,
               lp_memory_profile(request->trace, question,
                                 lp_required_id(request, "pool", LP_KIND(MEMORY_POOL)),
                                 asked_measure(request), result),
               free(result->stacks), {LP_SCOPE, "pool", "sort"});
LP_PROFILE_TREE_KIND(memory_tree, LP_SCOPE, "pool", "sort");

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
                         "peak_time=peak_time_ns sample_bytes");
        lp_json_bool(json, "automatic", pool->is_automatic);
        lp_json_end_object(json);
    }
    lp_json_end_array(json);
}

static void reply_stack(lp_request *request, lapse_stack_id stack, unsigned most_calls) {
    lp_json_uint(&request->reply, "stack", stack);
    lp_json_begin_array(&request->reply, "functions");
    for (lp_call call = lp_programs_own_real_call(request->trace, stack);
         call.symbol && most_calls-- > 0; call = lp_real_call(lp_outer_call(request->trace, call)))
        lp_json_string(&request->reply, NULL,
                       lp_function_of(request->trace, call.symbol->function)->name);
    lp_json_end_array(&request->reply);
}

static void route_memory_sites(lp_request *request) {
    lp_json *json = &request->reply;
    lapse_id pool = lp_required_id(request, "pool", LP_KIND(MEMORY_POOL));
    lp_page page = lp_required_page(request);
    const row_kind by = asked_rows(request);
    const lapse_id set = by == BY_FRAME ? lp_required_id(request, "set", LP_KIND(FRAME_SET)) : 0;
    const sorted_rows *rows = lp_request_result(
        request, &memory_rows,
        lp_request_result(request, by == BY_FRAME ? &frame_stats : &memory_stats, &set));
    uint64_t total = 0;
    lp_json_begin_array(json, "rows");
    for (size_t i = 0; rows && i < rows->count; i++) {
        const lp_memory_totals *row = &rows->all[i];
        if (row->pool != pool || !lp_page_has(page, total++))
            continue;
        lp_json_begin_object(json, NULL);
        lp_reply_site(request, "site", row->site);
        reply_stack(request, row->stack, by == BY_FUNCTION ? 1 : NAMED_CALLS);
        lp_reply_columns(request, lp_memory_totals_columns, row, "frame " TOTALS);
        lp_json_end_object(json);
    }
    lp_json_end_array(json);
    lp_json_uint(json, "total", total);
}

static void route_memory_tree(lp_request *request) {
    lp_reply_profile_tree(request, &memory_tree,
                          lp_request_result(request, &memory_profile,
                                            lp_request_result(request, &memory_stats, NULL)));
}

static void add_style(lp_json *json, const lapse_definition *pool) {
    (void)pool;
    lp_json_string(json, "kind", "memory");
    lp_json_string(json, "format", lp_plot_format_word(LAPSE_PLOT_BYTES));
    lp_json_bool(json, "step", true);
    lp_json_bool(json, "fill", true);
}

static const lp_route routes[] = {LP_GET("memory", route_memory, SCAN),
                                  LP_GET("memory/sites", route_memory_sites, SCAN),
                                  LP_GET("memory/tree", route_memory_tree, SCAN),
                                  {0}};

const lp_api lp_memory_api = {
    .routes = routes, .series = {LAPSE_DEFINES_MEMORY_POOL, LAPSE_FAMILY_MEMORY, add_style}};
