/* Sums over many zones: by site, and as a call tree. */
#include "common/containers.h"
#include "kinds/zones/columns.h"
#include "kinds/zones/routes/routes.h"
#include "kinds/zones/stats/stats.h"
#include "query/names.h"
#include "query/search.h"

#include <stdlib.h>

/* Those of lp_stats_columns that are kept. The reply has them under the same names. */
static const char *const columns[] = {"count",     "total_ns",     "self_ns",    "min_ns", "max_ns",
                                      "mean_ns",   "deviation_ns", "p50_ns",     "p90_ns", "p99_ns",
                                      "discarded", "discarded_ns", "unfinished", "name",   NULL};
#define NUMBER_COLUMNS 13
#define SELF_COLUMN 2
#define MAX_PARTIAL_ROWS 200

/* What is kept of the statistics, in order of name. Their histograms would be most of the memory.
 */
typedef struct site_table {
    struct site_row {
        lapse_id site;
        lapse_text name; /* if the site is split by name */
        int64_t numbers[NUMBER_COLUMNS];
    } * rows;
    size_t count;
    lp_text_pool *texts;
    lp_partial_stats partial;
} site_table;

static bool compute_rows(lp_request *request, const lp_filter *filter, bool by_name,
                         site_table *table) {
    lp_stats stats;
    if (!lp_stats_compute(request->trace,
                          &(lp_stats_request){*filter, .groups = by_name ? LP_BY_NAME : 0,
                                              .fractions = {0.5, 0.9, 0.99}, .fraction_count = 3},
                          &stats))
        return false;
    if (!lp_stats_sort(request->trace, &stats, LP_ORDER_NAME)) {
        lp_stats_free(&stats);
        return false;
    }
    bool *has_names =
        calloc((size_t)lapse_trace_get_info(request->trace)->last_id + 1, sizeof *has_names);
    struct site_row *rows = has_names ? malloc((stats.count + 1) * sizeof *rows) : NULL;
    if (rows) {
        const lp_column *kept[NUMBER_COLUMNS];
        lp_cell_context context = {.trace = request->trace};
        for (size_t k = 0; k < NUMBER_COLUMNS; k++)
            kept[k] = lp_column_named(lp_stats_columns, columns[k]);
        for (size_t i = 0; i < stats.count; i++)
            has_names[stats.rows[i].key.site] |= stats.rows[i].key.name.size > 0;
        for (size_t i = 0; i < stats.count; i++) {
            const lp_stats_row *row = &stats.rows[i];
            bool is_split = has_names[row->key.site];
            lapse_text name = is_split ? lp_stats_name(request->trace, &row->key) : (lapse_text){0};
            rows[i] = (struct site_row){row->key.site, .name = name};
            for (size_t k = 0; k < NUMBER_COLUMNS; k++)
                rows[i].numbers[k] = lp_column_value(kept[k], row, &context).integer;
        }
        *table = (site_table){rows, stats.count, .texts = stats.texts};
        stats.texts = NULL;
    }
    free(has_names);
    lp_stats_free(&stats);
    return rows;
}

static size_t table_memory(const void *table) {
    return ((const site_table *)table)->count * sizeof(struct site_row);
}

static void free_table(site_table *table) {
    free(table->rows);
    lp_text_pool_free(table->texts);
    lp_partial_stats_free(&table->partial);
}

static bool compute_table(lp_request *request, site_table *table) {
    bool by_name = lp_optional_flag(request, "by_name");
    if (!compute_rows(request, &request->filter, by_name, table))
        return false;
    if (lp_partial_stats_compute(request->trace, &request->filter, by_name, &table->partial))
        return true;
    free_table(table);
    return false;
}

LP_RESULT_KIND(statistics, site_table, void, compute_table(request, result), free_table(result),
               {LP_SCOPE, "by_name"}, .memory = table_memory);

/* The rows are in order of name, so their place breaks ties. */
typedef struct listed_row {
    int64_t key;
    const struct site_row *row;
} listed_row;

LP_ORDER(compare_listed, listed_row, *(const bool *)context ? LP_FALLING(key) : LP_RISING(key),
         LP_RISING(row));

static bool is_found(const lapse_trace *trace, const char *search, const struct site_row *row) {
    lp_stats_key key = {.site = row->site, .name = row->name};
    return lp_search_finds(search, lp_stats_name(trace, &key)) ||
           lp_search_finds_site(search, lapse_trace_definition(trace, row->site));
}

static void reply_row(lp_request *request, const struct site_row *row) {
    lp_json_begin_object(&request->reply, NULL);
    lp_reply_site_as(request, "site", row->site, row->name);
    for (size_t i = 0; i < NUMBER_COLUMNS; i++)
        lp_json_int(&request->reply, columns[i], row->numbers[i]);
    lp_json_end_object(&request->reply);
}

static void reply_partial(lp_request *request, const lp_partial_stats *partial) {
    lp_json *json = &request->reply;
    lp_json_uint(json, "partial_sites", partial->count);
    lp_json_begin_array(json, "partial");
    for (size_t i = 0; i < LP_MIN(partial->count, MAX_PARTIAL_ROWS); i++) {
        const lp_partial_row *row = &partial->rows[i];
        lp_json_begin_object(json, NULL);
        lp_reply_site_as(request, "site", (lapse_id)row->key.site, row->key.name);
        lp_reply_columns(request, lp_partial_columns, row, "count total_ns self_ns");
        lp_json_end_object(json);
    }
    lp_json_end_array(json);
}

void lp_route_statistics(lp_request *request) {
    lp_page page = lp_required_page(request);
    int column = lp_required_choice(request, "sort", columns);
    bool descending = lp_optional_flag(request, "descending");
    const char *search = lp_optional_text(request, "search");
    const site_table *table = lp_request_result(request, &statistics, NULL);
    listed_row *listed = table ? malloc((table->count + 1) * sizeof *listed) : NULL;
    if (!listed) {
        lp_request_check(request, false);
        return;
    }
    size_t count = 0;
    int64_t self_ns = 0;
    for (size_t i = 0; i < table->count; i++) {
        const struct site_row *row = &table->rows[i];
        self_ns = lp_wrapping_add(self_ns, row->numbers[SELF_COLUMN]);
        if (is_found(request->trace, search, row))
            listed[count++] =
                (listed_row){column < NUMBER_COLUMNS ? row->numbers[column] : (int64_t)i, row};
    }
    lp_sort(listed, count, sizeof *listed, compare_listed, &descending);
    lp_json_int(&request->reply, "self_ns", self_ns);
    page = lp_reply_begin_page(request, page, count);
    for (uint64_t i = page.first; i < page.end; i++)
        reply_row(request, listed[i].row);
    lp_json_end_array(&request->reply);
    free(listed);
    reply_partial(request, &table->partial);
}

typedef struct self_time {
    struct lp_partial_key key; /* with the name that it is shown under */
    int64_t ns;
} self_time;

static bool add_self_time(lp_records *sums, lp_text_pool **texts, const lapse_trace *trace,
                          lp_stats_key key, int64_t ns) {
    struct lp_partial_key shown = {lp_stats_name(trace, &key), key.site};
    self_time *sum = lp_text_pool_keep(texts, &shown.name) ? lp_records_get(sums, &shown) : NULL;
    if (sum)
        sum->ns = lp_wrapping_add(sum->ns, ns);
    return sum;
}

LP_ORDER(compare_self_times, self_time, LP_FALLING(ns), lp_text_compare(a->key.name, b->key.name),
         LP_RISING(key.site));

/* Of counted and partial zones together, which is all the time that the scope has in zones. */
void lp_route_self_times(lp_request *request) {
    lp_json *json = &request->reply;
    const lapse_trace *trace = request->trace;
    size_t limit = (size_t)lp_required_int(request, "limit", 0, LP_MAX_PAGE_ROWS), count;
    const site_table *table = lp_request_result(request, &statistics, NULL);
    lp_records sums = LP_RECORDS_OF(struct lp_partial_key, self_time);
    lp_text_pool *texts = NULL;
    bool added = table;
    for (const struct site_row *row = table ? table->rows : NULL;
         added && row < table->rows + table->count; row++)
        added = add_self_time(&sums, &texts, trace,
                              (lp_stats_key){.site = row->site, .name = row->name},
                              row->numbers[SELF_COLUMN]);
    for (size_t i = 0; added && i < table->partial.count; i++) {
        const lp_partial_row *row = &table->partial.rows[i];
        added =
            add_self_time(&sums, &texts, trace,
                          (lp_stats_key){.site = (lapse_id)row->key.site, .name = row->key.name},
                          row->times.self_ns);
    }
    lp_request_check(request, added);
    self_time *times = lp_records_take(&sums, &count);
    lp_sort(times, count, sizeof *times, compare_self_times, NULL);
    int64_t all = 0;
    lp_json_begin_array(json, "rows");
    for (size_t i = 0; i < count && times[i].ns > 0; i++) {
        all = lp_wrapping_add(all, times[i].ns);
        if (i >= limit)
            continue;
        lapse_id site = (lapse_id)times[i].key.site;
        bool is_own = lp_text_compare(times[i].key.name, lp_text_of(lp_name_of(trace, site))) == 0;
        lp_json_begin_object(json, NULL);
        lp_reply_site_as(request, "site", site, is_own ? (lapse_text){0} : times[i].key.name);
        lp_json_int(json, "self_ns", times[i].ns);
        lp_json_end_object(json);
    }
    lp_json_end_array(json);
    lp_json_int(json, "self_ns", all);
    free(times);
    lp_text_pool_free(texts);
}

static size_t tree_memory(const void *tree) {
    return ((const lp_tree *)tree)->count * sizeof(lp_tree_node);
}

LP_RESULT_KIND(call_tree, lp_tree, bool,
               lp_tree_compute(request->trace,
                               &(lp_tree_request){request->filter, .bottom_up = *question}, result),
               lp_tree_free(result), {LP_SCOPE, "direction"}, .memory = tree_memory);

void lp_route_tree(lp_request *request) {
    bool bottom_up = lp_required_bottom_up(request);
    const lp_tree *tree = lp_request_result(request, &call_tree, &bottom_up);
    if (tree)
        lp_reply_tree_members(request, tree, bottom_up, LP_KIND(SITE), lp_reply_site);
}
