/* Plans the statistics, and runs the passes that they need. */
#include "kinds/zones/stats/rows.h"
#include "query/names.h"
#include "query/progress.h"

#include <stdlib.h>

/* More than the two edges of a range come to. */
#define MOST_UNSUMMED_ZONES 5000000

static uint8_t *decide_site_uses(const lapse_trace *trace, const lp_stats_request *request) {
    lapse_id last_id = lapse_trace_get_info(trace)->last_id;
    uint8_t *uses = calloc((size_t)last_id + 1, sizeof *uses);
    for (lapse_id id = 1; uses && id <= last_id; id++) {
        const lapse_definition *site = lapse_trace_definition(trace, id);
        if (!site || site->kind != LAPSE_DEFINES_SITE || (request->site && id != request->site))
            continue;
        if ((request->groups & LP_BY_NAME) || lp_site_is_nameless(trace, id))
            uses[id] = LP_SITE_SPLIT_BY_NAME;
        else if (lp_filter_has_name(&request->filter, trace, id))
            uses[id] = LP_SITE_COUNTED;
    }
    return uses;
}

static bool needs_zones(const lp_stats_plan *plan, lp_site_summary *const *summaries) {
    for (lapse_id id = 1; id <= lapse_trace_get_info(plan->trace)->last_id; id++)
        if (summaries[id] && plan->site_uses[id] == LP_SITE_SPLIT_BY_NAME)
            return true;
    return false;
}

static bool copy_summaries(const lp_stats_plan *plan, lp_site_summary *const *summaries,
                           lp_stats_rows *rows) {
    for (lapse_id id = 1; id <= lapse_trace_get_info(plan->trace)->last_id; id++) {
        if (!summaries[id] || plan->site_uses[id] == LP_SITE_IGNORED)
            continue;
        lp_stats_row *row = lp_records_get(&rows->records, &(lp_stats_key){.site = id});
        if (!row)
            return false;
        row->summary = *summaries[id];
        summaries[id]->durations = (lp_durations){0};
    }
    return true;
}

/* As with 100,000 busy sites. The store would then unpack nearly everything, on one core. */
static bool lacks_summaries(const lp_stats_plan *plan) {
    const lp_filter *filter = &plan->request->filter;
    if (lapse_trace_get_info(plan->trace)->zones <= MOST_UNSUMMED_ZONES)
        return false;
    lp_summing_cost cost = lp_store_summing_cost(plan->trace, filter->from, filter->to);
    return cost.unsummed > MOST_UNSUMMED_ZONES && cost.unsummed > cost.all / 2;
}

static bool gather_rows(const lp_stats_plan *plan, lp_stats_rows *rows) {
    const lp_filter *filter = &plan->request->filter;
    if (filter->tracks || plan->request->groups || lacks_summaries(plan))
        return lp_stats_scan(plan, rows);
    lp_site_summary **summaries = lp_store_summarise(plan->trace, filter->from, filter->to);
    if (!summaries)
        return false;
    bool succeeded = needs_zones(plan, summaries) ? lp_stats_scan(plan, rows)
                                                  : copy_summaries(plan, summaries, rows);
    lp_store_free_summaries(plan->trace, summaries);
    return succeeded && !lp_progress_is_cancelled();
}

static bool is_wanted(const lp_stats_plan *plan, const lp_stats_row *row) {
    const lp_filter *filter = &plan->request->filter;
    const lp_site_summary *summary = &row->summary;
    if (!summary->durations.count && !summary->unfinished && !summary->discarded)
        return false;
    return lp_filter_has_zone(filter, plan->trace, row->key.site, row->key.name);
}

bool lp_stats_compute(lapse_trace *trace, const lp_stats_request *request, lp_stats *stats) {
    uint8_t *site_uses = decide_site_uses(trace, request);
    size_t ids = (size_t)lapse_trace_get_info(trace)->last_id + 1;
    lp_stats_plan plan = {trace, request, site_uses,
                          site_uses && memchr(site_uses, LP_SITE_SPLIT_BY_NAME, ids)};
    lp_stats_rows rows = {LP_RECORDS_OF(lp_stats_key, lp_stats_row), NULL};
    bool succeeded = site_uses && gather_rows(&plan, &rows);
    size_t gathered = rows.records.count;
    for (size_t i = gathered; succeeded && i-- > 0;) {
        lp_stats_row *row = (lp_stats_row *)rows.records.all + i;
        succeeded = lp_progress_of_rows(gathered - i, gathered);
        for (unsigned k = 0; k < request->fraction_count; k++)
            row->percentiles[k] =
                lp_durations_percentile(&row->summary.durations, request->fractions[k]);
        if (!is_wanted(&plan, row)) {
            lp_durations_free(&row->summary.durations);
            lp_records_remove(&rows.records, row);
        }
    }
    succeeded = succeeded && (!request->exact || lp_stats_refine(&plan, &rows));
    succeeded = succeeded && (!request->run_times || lp_stats_add_run_times(&plan, &rows));
    free(site_uses);
    if (!succeeded)
        lp_stats_rows_free(&rows);
    stats->texts = rows.texts;
    stats->rows = lp_records_take(&rows.records, &stats->count);
    return succeeded;
}
