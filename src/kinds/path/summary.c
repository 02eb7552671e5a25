#include "kinds/path/summary.h"

#include "cli/table.h"
#include "common/containers.h"
#include "kinds/path/serial.h"
#include "kinds/zones/stats/stats.h"
#include "query/names.h"

#include <stdlib.h>

#define LEGS_IN_BATCH 65536

bool lp_path_summary_start(lapse_trace *trace, lp_path_summary *summary) {
    *summary = (lp_path_summary){.shares = lp_no_path_shares(), .from = INT64_MAX, .to = INT64_MIN};
    summary->failed = !lp_history_open(trace, &summary->history);
    summary->history.reads_ahead = true;
    return !summary->failed;
}

static void end_batch(lp_path_summary *summary) {
    lp_path *batch = &summary->batch;
    for (size_t i = 0; i < batch->count; i++) {
        const lp_leg *leg = &batch->legs[i];
        const lp_hop *hop = lp_hop_of(batch, leg->hop);
        int64_t ns = lp_length(leg->begin, leg->end);
        lp_accumulate(&summary->states.ns[leg->state], ns);
        lp_accumulate(&summary->inferred_ns, hop && hop->is_inferred ? ns : 0);
    }
    summary->failed =
        summary->failed ||
        !lp_path_shares_add(summary->history.window.trace, batch, &summary->shares) ||
        !lp_add_serial_time(&summary->history, summary->batch_track, batch, &summary->serial_ns);
    batch->count = batch->hop_count = 0;
}

bool lp_path_summary_add(lp_path_summary *summary, lp_track_range range) {
    const lp_path *batch = &summary->batch;
    range.track = lp_path_track(summary->history.window.trace, range.track);
    if (batch->count &&
        (range.track != summary->batch_track || batch->count > LEGS_IN_BATCH ||
         range.from < batch->legs[batch->count - 1].end || range.to > summary->history.window.to))
        end_batch(summary);
    summary->batch_track = range.track;
    summary->failed = summary->failed || !lp_path_walk(&summary->history, range.track, range.from,
                                                       range.to, &summary->batch);
    int64_t ns = lp_length(range.from, range.to);
    if (!summary->count++ || ns > lp_length(summary->longest.from, summary->longest.to))
        summary->longest = range;
    lp_accumulate(&summary->total_ns, ns);
    summary->from = LP_MIN(summary->from, range.from);
    summary->to = LP_MAX(summary->to, range.to);
    return !summary->failed;
}

LP_ORDER(compare_zones, lp_summed_zone, LP_FALLING(path_ns), LP_FALLING(total_ns),
         lp_text_compare(a->name, b->name), LP_RISING(site));

/* A zone that is never on the path gets a row too: that it is not worth optimising is the news. */
static bool add_rows_of(lp_path_summary *summary, const lp_stats *stats) {
    const lapse_trace *trace = summary->history.window.trace;
    for (const lp_stats_row *row = stats->rows; row < stats->rows + stats->count; row++) {
        lp_share_key key = lp_share_key_of(trace, row->key.site, row->key.name);
        lp_path_share *share = lp_records_get(&summary->shares.rows, &key);
        if (!share)
            return false;
        share->name = row->key.name;
        if (!lp_text_pool_keep(&summary->shares.texts, &share->name))
            return false;
    }
    return true;
}

static void make_zones(lp_path_summary *summary, const lp_stats *stats) {
    const lapse_trace *trace = summary->history.window.trace;
    const lp_path_share *shares = summary->shares.rows.all;
    for (const lp_path_share *share = shares; summary->zone_count < summary->shares.rows.count;
         share++) {
        const char *name = share->key.site         ? lp_name_of(trace, share->key.site)
                           : share->key.is_off_own ? "(no zone, other threads)"
                                                   : "(no zone)";
        summary->zones[summary->zone_count++] = (lp_summed_zone){
            share->self, share->key.site, share->name.size ? share->name : lp_text_of(name),
            lp_state_times_total(&share->self), .path_total_ns = share->total_ns};
    }
    for (const lp_stats_row *row = stats->rows; row < stats->rows + stats->count; row++) {
        lp_share_key key = lp_share_key_of(trace, row->key.site, row->key.name);
        lp_summed_zone *zone =
            &summary->zones[(const lp_path_share *)lp_records_find(&summary->shares.rows, &key) -
                            shares];
        lp_accumulate(&zone->self_ns, row->summary.self_ns);
        lp_accumulate(&zone->total_ns, row->summary.total_ns);
        zone->has_calls = true;
    }
    lp_sort(summary->zones, summary->zone_count, sizeof *summary->zones, compare_zones, NULL);
    while (summary->zone_count && !summary->zones[summary->zone_count - 1].path_ns &&
           !summary->zones[summary->zone_count - 1].site)
        summary->zone_count--;
}

bool lp_path_summary_finish(lp_path_summary *summary) {
    if (!summary->count)
        return true;
    end_batch(summary);
    lp_stats stats;
    lp_stats_request request = {.filter = {summary->from, summary->to, .tracks = NULL}};
    if (summary->failed || !lp_stats_compute(summary->history.window.trace, &request, &stats))
        return false;
    if (add_rows_of(summary, &stats) &&
        (summary->zones = calloc(summary->shares.rows.count + 1, sizeof *summary->zones)))
        make_zones(summary, &stats);
    lp_stats_free(&stats);
    return summary->zones;
}

void lp_path_summary_free(lp_path_summary *summary) {
    lp_history_close(&summary->history);
    lp_path_shares_free(&summary->shares);
    lp_path_free(&summary->batch);
    free(summary->zones);
    *summary = (lp_path_summary){0};
}

double lp_share_of_paths(const lp_path_summary *summary, int64_t ns) {
    return summary->total_ns > 0 ? (double)ns / (double)summary->total_ns : 0;
}

/* clang-format off */
#define SUMMARY(member) LP_FIELD(lp_path_summary, member)
LP_GETTER(subject_of, lp_path_summary, lp_string_cell(context->data))
LP_GETTER(serial_share, lp_path_summary, lp_real_cell(lp_share_of_paths(row, row->serial_ns)))
const lp_column lp_path_summary_columns[] = {
    {"of", LP_AS_TEXT, LP_GOT_BY(subject_of), "`frame`, `call`, or `range` in a trace with no frames"},
    {"count", LP_AS_COUNT, SUMMARY(count), "how many paths, and their length"},
    {"total_ns", LP_AS_DURATION, SUMMARY(total_ns), LP_LIKEWISE},
    {"serial_ns", LP_AS_DURATION, SUMMARY(serial_ns), "in which at most one thread worked"},
    {"serial_share", LP_AS_SHARE, LP_GOT_BY(serial_share), LP_LIKEWISE},
    {"inferred_ns", LP_AS_DURATION, SUMMARY(inferred_ns), "behind wakers that only timing suggests"},
    {0}};

#define ZONE(member) LP_FIELD(lp_summed_zone, member)
LP_GETTER(share_of, lp_summed_zone,
          lp_real_cell(lp_share_of_paths(context->data, row->path_ns)))
LP_GETTER(if_called, lp_summed_zone, row->has_calls ? context->field : LP_NULL_CELL)
const lp_column lp_summed_zone_columns[] = {
    {"name", LP_AS_TEXT, ZONE(name), "the zone's name", LP_SHORT_TITLE("zone")},
    {"path_ns", LP_AS_DURATION, ZONE(path_ns), "its self time on the paths, and its share of them",
     .title = "on path"},
    {"share", LP_AS_SHARE, LP_GOT_BY(share_of), LP_LIKEWISE, .title = "share"},
    {NULL, LP_AS_BAR, LP_GOT_BY(share_of), .title = ""},
    {"path_total_ns", LP_AS_DURATION, ZONE(path_total_ns), "the same with its children",
     .title = "with children"},
    {"self_ns", LP_AS_DURATION, LP_FIELD_VIA(if_called, lp_summed_zone, self_ns),
     "on and off the paths, of all calls from the first path to the last", .title = "all self"},
    {"total_ns", LP_AS_DURATION, LP_FIELD_VIA(if_called, lp_summed_zone, total_ns), LP_LIKEWISE,
     .title = "all total"},
    LP_STATE_COLUMNS,
    LP_FILE_COLUMNS(ZONE(site)),
    {0}};
/* clang-format on */
