/* Find zone: a histogram, groups and a list of one site's zones. */
#include "kinds/zones/find.h"

#include "base/search.h"
#include "kinds/zones/columns.h"
#include "kinds/zones/routes/routes.h"
#include "kinds/zones/stats/stats.h"
#include "query/names.h"

#define MAX_BINS 4096
/* A list is ranked a part at a time: this many zones, and a page more. */
#define ZONES_OF_A_PART 5000
#define PIVOTS 16384

#define FIND_PARAMETERS                                                                   \
    "site", "track", "from", "to", "self", "min_ns", "max_ns", "group_by", "key", "name", \
        "unfinished"

typedef struct find_question {
    lp_find find;
    size_t bins;
    bool logarithmic;
    lp_found_order order;
} find_question;

static find_question read_question(lp_request *request) {
    static const char *const groupings[] = {"name", "text", "value", "thread", "parent", NULL};
    lp_scope scope = lp_optional_scope(request);
    lp_find find = {.track = scope.track, .from = scope.from, .to = scope.to};
    find.site = lp_required_id(request, "site", LP_KIND(SITE));
    find.self = lp_optional_flag(request, "self");
    find.min_ns = lp_optional_int(request, "min_ns", 0, INT64_MAX, 0);
    find.max_ns = lp_optional_int(request, "max_ns", 0, INT64_MAX, INT64_MAX);
    find.grouping = lp_optional_choice(request, "group_by", groupings, LP_GROUP_BY_NAME);
    find.key = lp_optional_text(request, "key");
    find.name = lp_optional_text(request, "name");
    find.unfinished = lp_optional_flag(request, "unfinished");
    return (find_question){.find = find};
}

static void reply_distribution(lp_request *request, const lp_durations *durations,
                               int64_t total_ns) {
    lp_stats_row row = {.summary = {*durations, .total_ns = total_ns},
                        .percentiles = {lp_durations_percentile(durations, 0.5),
                                        lp_durations_percentile(durations, 0.9),
                                        lp_durations_percentile(durations, 0.99)}};
    lp_reply_columns(request, lp_stats_columns, &row,
                     "count total_ns min_ns max_ns mean_ns deviation_ns p50_ns p90_ns p99_ns");
}

LP_RESULT_KIND(found_histogram, lp_found_histogram, find_question,
               lp_find_histogram(request->trace, &question->find, question->bins,
                                 question->logarithmic, result),
               lp_found_histogram_free(result), {FIND_PARAMETERS, "bins", "log"});

void lp_route_find_histogram(lp_request *request) {
    lp_json *json = &request->reply;
    find_question asked = read_question(request);
    asked.bins = (size_t)lp_required_int(request, "bins", 1, MAX_BINS);
    asked.logarithmic = lp_optional_flag(request, "log");
    const lp_found_histogram *histogram = lp_request_result(request, &found_histogram, &asked);
    if (!histogram)
        return;
    reply_distribution(request, &histogram->durations, histogram->total_ns);
    lp_json_uint(json, "unfinished", histogram->unfinished);
    lp_json_begin_array(json, "bins");
    for (size_t i = 0; i < histogram->count; i++) {
        const lp_found_bin *bin = &histogram->bins[i];
        lp_json_begin_array(json, NULL);
        lp_json_int(json, NULL, bin->from);
        lp_json_int(json, NULL, bin->to);
        lp_json_uint(json, NULL, bin->count);
        lp_json_int(json, NULL, bin->total_ns);
        lp_json_end_array(json);
    }
    lp_json_end_array(json);
}

static bool find_groups(lp_request *request, const lp_find *find, lp_found_groups *groups) {
    if (!lp_find_groups(request->trace, find, groups))
        return false;
    if (!groups->too_many)
        return true;
    lp_request_fail(request, LP_STATUS_TOO_LARGE,
                    "These zones fall into more than %s groups; select a shorter time, or a range "
                    "in the histogram.",
                    lp_count_label(LP_MAX_FOUND_GROUPS).text);
    return false;
}

static size_t groups_memory(const void *groups) {
    return ((const lp_found_groups *)groups)->count * sizeof(lp_found_group);
}

static void reply_key(lp_request *request, lp_grouping grouping, const lp_group_key *key) {
    lp_buffer text = {0};
    lp_put_group_key(&text, key);
    lp_json_text(&request->reply, "key", lp_buffer_text(&text));
    if (grouping == LP_GROUP_BY_THREAD || grouping == LP_GROUP_BY_PARENT)
        lp_buffer_clear(&text);
    if (grouping == LP_GROUP_BY_THREAD)
        lp_put_track_name(&text, request->trace, (lapse_id)key->number);
    else if (grouping == LP_GROUP_BY_PARENT)
        lp_put_distinct_name(&text, request->trace, (lapse_id)key->number);
    lp_json_text(&request->reply, "label", lp_buffer_text(&text));
    lp_request_check(request, !text.failed);
    lp_buffer_free(&text);
}

LP_RESULT_KIND(found_groups, lp_found_groups, find_question,
               find_groups(request, &question->find, result), lp_found_groups_free(result),
               {FIND_PARAMETERS}, .memory = groups_memory);

void lp_route_find_groups(lp_request *request) {
    lp_json *json = &request->reply;
    find_question asked = read_question(request);
    lp_page page = lp_required_page(request);
    const lp_found_groups *groups = lp_request_result(request, &found_groups, &asked);
    if (!groups)
        return;
    page = lp_reply_begin_page(request, page, groups->count);
    for (uint64_t i = page.first; i < page.end; i++) {
        const lp_found_group *group = &groups->groups[i];
        lp_json_begin_object(json, NULL);
        reply_key(request, asked.find.grouping, &group->key);
        reply_distribution(request, &group->durations, group->total_ns);
        lp_json_end_object(json);
    }
    lp_json_end_array(json);
}

LP_RESULT_KIND(found_pivots, lp_found_pivots, find_question,
               lp_find_pivots(request->trace, &question->find, &question->order, result),
               lp_found_pivots_free(result), {FIND_PARAMETERS, "sort", "descending"});

/* Makes the order start at or shortly before a row, and returns the row where it does. */
static uint64_t start_near(lp_request *request, find_question *asked, uint64_t row) {
    asked->order.limit = PIVOTS;
    const lp_found_pivots *pivots = row ? lp_request_result(request, &found_pivots, asked) : NULL;
    size_t after;
    LP_LOWER_BOUND(after, pivots ? pivots->zones.count : 0, pivots->ranks[after] <= row);
    if (!pivots || after == 0)
        return 0;
    asked->order.from = (const lapse_zone *)pivots->zones.elements + after - 1;
    return pivots->ranks[after - 1];
}

LP_RESULT_KIND(found_zones, lp_found_zones, find_question,
               lp_find_zones(request->trace, &question->find, &question->order, result),
               lp_ranking_free(&result->first), {FIND_PARAMETERS, "sort", "descending"});

void lp_route_find_zones(lp_request *request) {
    static const char *const sorts[] = {"begin", "duration", NULL};
    find_question asked = read_question(request);
    asked.order.sort = lp_optional_choice(request, "sort", sorts, LP_SORT_BY_BEGIN);
    asked.order.descending = lp_optional_flag(request, "descending");
    lp_page page = lp_required_page(request);
    uint64_t part = page.first - page.first % ZONES_OF_A_PART;
    uint64_t skipped = start_near(request, &asked, part);
    asked.order.limit = part - skipped + ZONES_OF_A_PART + LP_MAX_PAGE_ROWS;
    const lp_found_zones *found =
        lp_results_get(&request->reading->results, request, &found_zones, part, &asked);
    if (!found)
        return;
    const lapse_zone *zones = found->first.elements;
    page = lp_reply_begin_page(request, page, found->total);
    for (uint64_t i = page.first; i < page.end; i++) {
        lp_json_begin_object(&request->reply, NULL);
        lp_reply_zone_members(request, &zones[i - skipped]);
        lp_json_end_object(&request->reply);
    }
    lp_json_end_array(&request->reply);
}
