#include "kinds/ranks/imbalance.h"

#include "common/containers.h"
#include "kinds/ranks/peer_waits.h"
#include "kinds/switches/intervals.h"
#include "kinds/zones/stats/stats.h"
#include "query/arithmetic.h"
#include "query/names.h"

#include <stdlib.h>

/* Enough to keep every core busy. */
#define TRACKS_AT_A_TIME 128
/* Every batch goes through all definitions, so it must have rows in proportion to pay for that. */
#define IDS_PER_ROW 4

typedef struct batch_size {
    uint64_t tracks, most_rows;
} batch_size;

typedef struct gathering {
    lapse_trace *trace;
    const lp_filter *filter;
    const lp_ranks *ranks;
    batch_size *rank_sizes;
    uint32_t *team_sizes;    /* by process: its main thread and OpenMP workers */
    uint32_t *thread_counts; /* by process: those with zones */
    bool has_switches;
    lp_records across_ranks, across_threads;
    lp_text_pool *texts;
} gathering;

int64_t lp_spread_mean_ns(const lp_spread *spread) {
    return spread->members ? spread->sum_ns / spread->members : 0;
}

static int64_t excess_of(const lp_spread *spread) {
    return lp_length(lp_spread_mean_ns(spread), spread->max_ns);
}

double lp_spread_imbalance(const lp_spread *spread) {
    int64_t mean = lp_spread_mean_ns(spread);
    return mean > 0 ? (double)excess_of(spread) / (double)mean : 0;
}

/* On a busy machine more work brings more preemption, so its running must be near the mean. */
bool lp_spread_is_by_preemption(const lp_spread *spread) {
    if (spread->has_one_thread || !spread->members)
        return false;
    double mean_running = (double)spread->sum_running_ns / spread->members;
    return lp_length(spread->sum_preempted_ns / spread->members, spread->of_slowest.preempted_ns) >
               excess_of(spread) / 2 &&
           (double)spread->of_slowest.running_ns <=
               mean_running * (1 + lp_spread_imbalance(spread) / 4);
}

static int kind_of(const lp_spread *spread) {
    return spread->waits ? 3 : spread->has_one_thread ? 2 : lp_spread_is_by_preemption(spread);
}

const char *lp_spread_kind(const lp_spread *spread) {
    static const char *const names[] = {"work", "preempted", "one thread", "wait"};
    int64_t mean = spread->members ? spread->sum_blocked_ns / spread->members : 0;
    bool is_blocked = lp_length(mean, spread->of_slowest.blocked_ns) > excess_of(spread) / 2;
    return !kind_of(spread) && is_blocked ? "blocked" : names[kind_of(spread)];
}

static void add_member(lp_spread *spread, lapse_id member, int64_t ns, const lp_run_times *times) {
    if (!spread->ran || ns > spread->max_ns) {
        spread->max_ns = ns;
        spread->slowest = member;
        spread->of_slowest = *times;
    }
    spread->max_running_ns = LP_MAX(spread->max_running_ns, times->running_ns);
    lp_accumulate(&spread->sum_running_ns, times->running_ns);
    lp_accumulate(&spread->sum_preempted_ns, times->preempted_ns);
    lp_accumulate(&spread->sum_blocked_ns, times->blocked_ns);
    spread->min_ns = spread->ran++ ? LP_MIN(spread->min_ns, ns) : ns;
    lp_accumulate(&spread->sum_ns, ns);
}

static void set_members(lp_spread *spread, const lapse_trace *trace, size_t members) {
    spread->members = (uint32_t)LP_MAX(members, spread->ran);
    if (spread->members > spread->ran)
        spread->min_ns = 0;
    spread->waits =
        lapse_trace_definition(trace, (lapse_id)spread->key.site)->flags & LAPSE_SITE_WAITS;
}

static void count_tracks(gathering *work) {
    const lapse_definition *site, *track;
    uint64_t sites = 0;
    for (lapse_id id = 1; (site = lapse_trace_definition(work->trace, id)); id++)
        sites += site->kind == LAPSE_DEFINES_SITE;
    for (lapse_id id = 1; (track = lapse_trace_definition(work->trace, id)); id++) {
        uint32_t place = work->ranks->places[id];
        if (!place || !lp_is_track(track) || !lp_filter_has_track(work->filter, id))
            continue;
        uint64_t zones = lapse_trace_count_zones(work->trace, id);
        work->rank_sizes[place - 1].tracks++;
        work->rank_sizes[place - 1].most_rows += LP_MIN(zones, sites);
        if (zones && track->kind == LAPSE_DEFINES_THREAD)
            work->thread_counts[lp_process_of(work->trace, id)]++;
        if (lp_is_openmp_worker(track) ||
            (track->kind == LAPSE_DEFINES_THREAD && (track->flags & LAPSE_THREAD_IS_MAIN)))
            work->team_sizes[lp_process_of(work->trace, id)]++;
    }
}

static int compare_zones(const lp_stats_key *a, const lp_stats_key *b) {
    return a->site != b->site ? LP_COMPARE(a->site, b->site) : lp_text_compare(a->name, b->name);
}

static int compare_rows(const void *left, const void *right, void *places) {
    const lp_stats_key *a = left, *b = right;
    const uint32_t *place = places;
    int orders[] = {compare_zones(a, b), LP_COMPARE(place[a->process], place[b->process]),
                    LP_COMPARE(a->process, b->process), LP_COMPARE(a->track, b->track)};
    return LP_FIRST_ORDER(orders);
}

/* The rows are the threads of one process that ran the zone. */
static bool take_threads(gathering *work, lp_spread_key key, const lp_stats_row *row,
                         const lp_stats_row *end) {
    lp_spread spread = {.key = key};
    size_t team = 0;
    for (; row < end; row++) {
        add_member(&spread, row->key.track, row->summary.total_ns, &row->run_times);
        if (lp_is_openmp_worker(lapse_trace_definition(work->trace, row->key.track)))
            team = work->team_sizes[row->key.process];
    }
    spread.has_one_thread = spread.ran == 1;
    if (spread.has_one_thread && !lp_is_on_gpu(work->trace, spread.slowest))
        team = LP_MAX(team, work->thread_counts[end[-1].key.process]);
    set_members(&spread, work->trace, team);
    if (spread.members < 2)
        return true;
    lp_spread *worst = lp_records_get(&work->across_threads, &key);
    if (worst && (!worst->members || (spread.has_one_thread == worst->has_one_thread
                                          ? excess_of(&spread) > excess_of(worst)
                                          : worst->has_one_thread)))
        *worst = spread;
    return worst != NULL;
}

/* The rows are those of one zone on one rank. */
static bool take_rank(gathering *work, const lp_stats_row *row, const lp_stats_row *end) {
    lp_spread_key key = {row->key.name, row->key.site};
    lapse_id process = work->ranks->ranks[work->ranks->places[row->key.process] - 1].process;
    bool succeeded = lp_text_pool_keep(&work->texts, &key.name), has_finished = false;
    int64_t total = 0;
    lp_run_times times = {0};
    for (const lp_stats_row *first = row; succeeded && row < end; row++) {
        has_finished |= row->summary.durations.count > 0;
        lp_accumulate(&total, row->summary.total_ns);
        lp_run_times_add(&times, &row->run_times, 1);
        if (row + 1 < end && row[1].key.process == row->key.process)
            continue;
        succeeded = !has_finished || take_threads(work, key, first, row + 1);
        first = row + 1;
    }
    if (!succeeded || !has_finished || work->ranks->count < 2)
        return succeeded;
    lp_spread *spread = lp_records_get(&work->across_ranks, &key);
    if (spread)
        add_member(spread, process, total, &times);
    return spread != NULL;
}

static bool take_ranks(gathering *work, size_t first, size_t end, bool *tracks) {
    const uint32_t *places = work->ranks->places;
    for (lapse_id id = lapse_trace_get_info(work->trace)->last_id; id > 0; id--)
        tracks[id] =
            places[id] > first && places[id] <= end && lp_filter_has_track(work->filter, id);
    lp_stats_request request = {
        .filter = *work->filter, .groups = LP_BY_THREAD, .run_times = work->has_switches};
    request.filter.tracks = tracks;
    lp_stats stats;
    if (!lp_stats_compute(work->trace, &request, &stats))
        return false;
    lp_sort(stats.rows, stats.count, sizeof *stats.rows, compare_rows, places);
    bool succeeded = true;
    for (size_t i = 0, start = 0; succeeded && i < stats.count; i++) {
        const lp_stats_row *row = &stats.rows[i];
        if (i + 1 < stats.count && compare_zones(&row->key, &row[1].key) == 0 &&
            places[row->key.process] == places[row[1].key.process])
            continue;
        succeeded = take_rank(work, &stats.rows[start], row + 1);
        start = i + 1;
    }
    lp_stats_free(&stats);
    return succeeded;
}

static bool gather(gathering *work) {
    size_t ids = (size_t)lapse_trace_get_info(work->trace)->last_id + 1, count = work->ranks->count;
    bool *tracks = calloc(ids, sizeof *tracks);
    work->team_sizes = calloc(ids, sizeof *work->team_sizes);
    work->thread_counts = calloc(ids, sizeof *work->thread_counts);
    work->rank_sizes = calloc(count + 1, sizeof *work->rank_sizes);
    bool succeeded = tracks && work->team_sizes && work->thread_counts && work->rank_sizes;
    if (succeeded)
        count_tracks(work);
    for (size_t first = 0, end = 0; succeeded && first < count; first = end) {
        batch_size taken = {0};
        while (end < count &&
               (taken.tracks < TRACKS_AT_A_TIME || taken.most_rows < ids / IDS_PER_ROW)) {
            taken.tracks += work->rank_sizes[end].tracks;
            taken.most_rows += work->rank_sizes[end++].most_rows;
        }
        succeeded = take_ranks(work, first, end, tracks);
    }
    free(tracks);
    free(work->team_sizes);
    free(work->thread_counts);
    free(work->rank_sizes);
    return succeeded;
}

/* A zone round an exchange is longest on the rank that is kept waiting, which is not the culprit.
 */
static bool finish_rank_spreads(gathering *work) {
    lp_records waiting;
    if (!work->across_ranks.count)
        return true;
    if (!lp_waiting_inside_compute(work->trace, work->filter, &waiting))
        return false;
    for (size_t i = 0; i < work->across_ranks.count; i++) {
        lp_spread *spread = (lp_spread *)work->across_ranks.all + i;
        set_members(spread, work->trace, work->ranks->count);
        lp_waiting_inside key = {.site = (lapse_id)spread->key.site,
                                 .rank = lp_rank_of(work->trace, spread->slowest)};
        const lp_waiting_inside *inside = lp_records_find(&waiting, &key);
        spread->waits |= inside && inside->ns > spread->max_ns / 2;
    }
    lp_records_free(&waiting);
    return true;
}

LP_ORDER(compare_spreads, lp_spread, LP_COMPARE(kind_of(a), kind_of(b)),
         LP_COMPARE(excess_of(b), excess_of(a)), LP_RISING(key.site),
         lp_text_compare(a->key.name, b->key.name));

static lp_spreads take_sorted(lp_records *records) {
    lp_spreads spreads;
    spreads.rows = lp_records_take(records, &spreads.count);
    lp_sort(spreads.rows, spreads.count, sizeof *spreads.rows, compare_spreads, NULL);
    return spreads;
}

bool lp_imbalance_compute(lapse_trace *trace, const lp_filter *filter, lp_imbalance *imbalance) {
    *imbalance = (lp_imbalance){0};
    if (!lp_ranks_list(trace, filter->tracks, &imbalance->ranks))
        return false;
    gathering work = {.trace = trace,
                      .filter = filter,
                      .has_switches = lp_trace_has_switches(trace),
                      .ranks = &imbalance->ranks,
                      .across_ranks = LP_RECORDS_OF(lp_spread_key, lp_spread),
                      .across_threads = LP_RECORDS_OF(lp_spread_key, lp_spread)};
    bool succeeded = gather(&work) && finish_rank_spreads(&work);
    imbalance->across_ranks = take_sorted(&work.across_ranks);
    imbalance->across_threads = take_sorted(&work.across_threads);
    imbalance->texts = work.texts;
    if (!succeeded)
        lp_imbalance_free(imbalance);
    return succeeded;
}

void lp_imbalance_free(lp_imbalance *imbalance) {
    lp_ranks_free(&imbalance->ranks);
    free(imbalance->across_ranks.rows);
    free(imbalance->across_threads.rows);
    lp_text_pool_free(imbalance->texts);
    *imbalance = (lp_imbalance){0};
}

int64_t *lp_time_by_rank(lapse_trace *trace, const lp_filter *filter, const lp_ranks *ranks,
                         lp_spread_key zone) {
    lp_stats_request request = {
        .filter = *filter, .site = (lapse_id)zone.site, .groups = LP_BY_PROCESS};
    lp_stats stats;
    if (!lp_stats_compute(trace, &request, &stats))
        return NULL;
    int64_t *times = calloc(ranks->count + 1, sizeof *times);
    for (const lp_stats_row *row = stats.rows; times && row < stats.rows + stats.count; row++) {
        uint32_t place = ranks->places[row->key.process];
        if (place && (!lp_site_is_nameless(trace, row->key.site) ||
                      lp_text_compare(row->key.name, zone.name) == 0))
            lp_accumulate(&times[place - 1], row->summary.total_ns);
    }
    lp_stats_free(&stats);
    return times;
}
