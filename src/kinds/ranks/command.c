/* lapse imbalance: which rank or thread holds the others up. */
#include "cli/trace_cells.h"
#include "cli/trace_input.h"
#include "kinds/ranks/imbalance.h"
#include "kinds/ranks/peer_waits.h"
#include "query/arithmetic.h"
#include "query/names.h"
#include "store/store.h"
#include "text/units.h"

#include <stdio.h>

typedef enum shown_part {
    RANKS,
    THREADS,
    PEERS,
    WAITS,
    CLOCKS,
    USUAL
} shown_part;

static const char *const part_names[] = {"ranks", "threads", "peers", "waits", "clocks", NULL};

typedef struct imbalance_job {
    lp_report *report;
    lapse_trace *trace;
    size_t limit;
    shown_part chosen;
    bool has_ranks;
} imbalance_job;

/* People get the pairs and the clocks only on request; CSV has room for one table. */
static bool shows(const imbalance_job *job, shown_part wanted) {
    return job->chosen == wanted ||
           (job->chosen == USUAL && (job->report->format == LP_REPORT_JSON || wanted <= PEERS));
}

static void write_heading(const imbalance_job *job, size_t rows, const char *heading) {
    if (rows == 0)
        return;
    lp_report_gap(job->report);
    lp_report_line(job->report, LP_STYLE_HEADING, "%s", heading);
}

static void write_rank(lp_table *table, int32_t rank) {
    if (rank < 0)
        lp_cell_null(table);
    else
        lp_cell_int(table, rank);
}

static lapse_text name_of(const lapse_trace *trace, const lp_spread *spread) {
    return spread->key.name.size ? spread->key.name
                                 : lp_text_of(lp_name_of(trace, (lapse_id)spread->key.site));
}

static void write_spreads(const imbalance_job *job, const lp_spreads *spreads, shown_part kind) {
    bool of_threads = kind == THREADS, twins = false;
    for (size_t i = 0; i < LP_MIN(spreads->count, job->limit); i++)
        twins |= lp_store_name_is_shared(job->trace, (lapse_id)spreads->rows[i].key.site);
    const char *rank_title = of_threads ? "in rank" : "slowest rank";
    const char *pid_title = of_threads ? lp_pid_title(job->trace) : "slowest pid";
    const lp_column columns[] = {
        {"name", "zone", true},
        {part_names[kind], of_threads ? "threads" : NULL, false},
        {"ran", of_threads ? NULL : "ran on", false},
        {"min_ns", "min", false},
        {"mean_ns", "mean", false},
        {"max_ns", "max", false},
        {"imbalance", "imbalance", false},
        {of_threads ? "slowest_thread" : NULL, of_threads ? "slowest thread" : NULL, true},
        {of_threads ? "rank" : "slowest_rank", job->has_ranks ? rank_title : NULL, false},
        {of_threads ? "pid" : "slowest_pid", job->has_ranks ? NULL : pid_title, false},
        {"waits", NULL, false},
        {NULL, "kind", false},
        LP_COLUMNS_PLACE(twins ? "where" : NULL)};
    write_heading(job, spreads->count,
                  of_threads       ? "Across the threads of a process, where each zone is worst"
                  : job->has_ranks ? "Across ranks"
                                   : "Across processes");
    lp_table *table = LP_TABLE_BEGIN(job->report, part_names[kind], columns);
    for (size_t i = 0; i < LP_MIN(spreads->count, job->limit); i++) {
        const lp_spread *spread = &spreads->rows[i];
        if (spread->waits)
            lp_table_style(table, LP_STYLE_FAINT);
        lp_cell_text(table, name_of(job->trace, spread));
        lp_cell_count(table, spread->members);
        lp_cell_count(table, spread->ran);
        lp_cell_duration(table, spread->min_ns);
        lp_cell_duration(table, lp_spread_mean_ns(spread));
        lp_cell_duration(table, spread->max_ns);
        lp_cell_percent(table, lp_spread_imbalance(spread));
        lp_cell_track(table, job->trace, spread->slowest);
        write_rank(table, lp_rank_of(job->trace, spread->slowest));
        lp_cell_pid(table, job->trace, spread->slowest);
        lp_cell_bool(table, spread->waits);
        lp_cell_string(table, spread->waits ? "wait" : "work");
        lp_cells_place(table, job->trace, (lapse_id)spread->key.site);
    }
    lp_table_end(table);
    lp_report_rest(job->report, spreads->count, job->limit);
}

static void write_waits(const imbalance_job *job, const lp_peer_wait *waits, size_t count,
                        shown_part kind) {
    bool is_total = kind == PEERS;
    const lp_column columns[] = {{is_total ? NULL : "rank", is_total ? NULL : "rank", false},
                                 {"peer", NULL, false},
                                 {NULL, "waited for", false},
                                 {"wait_ns", "time", false},
                                 {"count", "calls", false},
                                 {is_total ? "ranks" : NULL, is_total ? "by ranks" : NULL, false},
                                 {is_total ? "rank" : NULL, is_total ? "most by" : NULL, false},
                                 {"max_wait_ns", "longest", false},
                                 {"longest_start_ns", "at", false},
                                 {"longest_call", "in", true}};
    write_heading(job, count, is_total ? "Waiting in MPI, by peer" : "Who waited for whom in MPI");
    lp_table *table = LP_TABLE_BEGIN(job->report, part_names[kind], columns);
    for (size_t i = 0; i < LP_MIN(count, job->limit); i++) {
        const lp_peer_wait *wait = &waits[i];
        write_rank(table, wait->rank);
        write_rank(table, wait->peer);
        if (wait->peer == LP_NO_PEER)
            lp_cell_string(table, "(collective)");
        else
            lp_cell_printf(table, "rank %d", (int)wait->peer);
        lp_cell_duration(table, wait->total_ns);
        lp_cell_count(table, wait->count);
        lp_cell_count(table, wait->waiters);
        write_rank(table, wait->rank);
        lp_cell_duration(table, lp_length(wait->longest.begin, wait->longest.end));
        lp_cell_time(table, wait->longest.begin);
        lp_cell_site(table, job->trace, wait->longest.site);
    }
    lp_table_end(table);
    lp_report_rest(job->report, count, job->limit);
}

static void write_known_duration(lp_table *table, bool is_known, int64_t ns) {
    if (is_known)
        lp_cell_duration(table, ns);
    else
        lp_cell_null(table);
}

static void write_clocks(const imbalance_job *job, const lp_ranks *ranks) {
    static const lp_column columns[] = {{"rank", "rank", false},
                                        {"pid", "pid", false},
                                        {"host", "host", true},
                                        {"offset_ns", "ahead by", false},
                                        {"drift_ppm", "drift (ppm)", false},
                                        {"error_ns", "error", false}};
    write_heading(job, ranks->count, "Clocks, as they were before they were aligned");
    lp_table *table = LP_TABLE_BEGIN(job->report, part_names[CLOCKS], columns);
    for (size_t i = 0; i < LP_MIN(ranks->count, job->limit); i++) {
        const lp_rank *rank = &ranks->ranks[i];
        const lapse_definition *host = lapse_trace_definition(job->trace, rank->host);
        write_rank(table, rank->number);
        lp_cell_pid(table, job->trace, rank->process);
        lp_cell_string(table, host ? host->detail : "");
        write_known_duration(table, rank->is_dated, rank->clock_offset_ns);
        if (rank->clock_error_ns < 0)
            lp_cell_null(table);
        else
            lp_cell_real(table, round(rank->clock_drift * 1e9) / 1e3);
        write_known_duration(table, rank->clock_error_ns >= 0, rank->clock_error_ns);
    }
    lp_table_end(table);
    lp_report_rest(job->report, ranks->count, job->limit);
}

static void write_overview(const imbalance_job *job, const lp_imbalance *imbalance) {
    const lp_ranks *ranks = &imbalance->ranks;
    lp_json *json = &job->report->json;
    lp_json_uint(json, "rank_count", job->has_ranks ? ranks->count : 0);
    lp_json_uint(json, "host_count", ranks->hosts);
    if (ranks->clock_error_ns < 0)
        lp_json_null(json, "clock_error_ns");
    else
        lp_json_int(json, "clock_error_ns", ranks->clock_error_ns);
    char clocks[96] = "";
    if (ranks->clock_error_ns >= 0)
        (void)snprintf(clocks, sizeof clocks, " Each clock is aligned to within %.24s.",
                       lp_duration_label(ranks->clock_error_ns).text);
    else if (ranks->hosts > 1)
        (void)snprintf(clocks, sizeof clocks,
                       " Their clocks were not measured, and are aligned by their dates.");
    if (job->has_ranks)
        lp_report_line(job->report, LP_STYLE_PLAIN, "%s rank%s on %s host%s.%s",
                       lp_count_label(ranks->count).text, lp_plural(ranks->count),
                       lp_count_label(ranks->hosts).text, lp_plural(ranks->hosts), clocks);
    const lp_spread *worst = imbalance->across_ranks.rows;
    if (!job->has_ranks || !imbalance->across_ranks.count || worst->waits)
        return;
    lapse_text name = name_of(job->trace, worst);
    lp_report_line(job->report, LP_STYLE_PLAIN,
                   "The largest imbalance is in %.*s: rank %d spends %s there, and the mean is %s.",
                   (int)name.size, name.bytes, (int)lp_rank_of(job->trace, worst->slowest),
                   lp_duration_label(worst->max_ns).text,
                   lp_duration_label(lp_spread_mean_ns(worst)).text);
}

static void write_report(imbalance_job *job, const lp_filter *filter) {
    lp_imbalance imbalance = {0};
    lp_peer_waits waits = {0};
    lp_require_memory(shows(job, RANKS) || shows(job, THREADS)
                          ? lp_imbalance_compute(job->trace, filter, &imbalance)
                          : lp_ranks_list(job->trace, filter->tracks, &imbalance.ranks));
    if (shows(job, PEERS) || shows(job, WAITS))
        lp_require_memory(lp_peer_waits_compute(job->trace, filter, &waits));
    job->has_ranks = imbalance.ranks.count && imbalance.ranks.ranks[0].number >= 0;
    write_overview(job, &imbalance);
    if (shows(job, RANKS))
        write_spreads(job, &imbalance.across_ranks, RANKS);
    if (shows(job, THREADS))
        write_spreads(job, &imbalance.across_threads, THREADS);
    if (shows(job, PEERS))
        write_waits(job, waits.totals, waits.total_count, PEERS);
    if (shows(job, WAITS))
        write_waits(job, waits.pairs, waits.pair_count, WAITS);
    if (shows(job, CLOCKS))
        write_clocks(job, &imbalance.ranks);
    if (job->chosen != CLOCKS && !imbalance.across_ranks.count && !imbalance.across_threads.count &&
        !waits.total_count)
        lp_report_line(job->report, LP_STYLE_PLAIN,
                       "There is nothing to compare. `lapse record --mpi --openmp` records the "
                       "ranks and threads of a parallel program.");
    lp_peer_waits_free(&waits);
    lp_imbalance_free(&imbalance);
}

static int run_imbalance(const lp_arguments *arguments) {
    lp_report report = lp_report_open(arguments);
    shown_part chosen = (shown_part)lp_option_choice(
        arguments, "show", part_names, report.format == LP_REPORT_CSV ? RANKS : USUAL);
    lapse_trace *trace = lp_trace_input_open(arguments->operands[0], 0);
    lp_filter filter = lp_trace_input_filter(arguments, trace);
    imbalance_job job = {&report, trace, lp_row_limit(arguments, &report), chosen, false};
    lp_json_begin_object(&report.json, NULL);
    write_report(&job, &filter);
    return lp_finish_answer(arguments, &report, trace, &filter, LP_ABOUT_ZONES);
}

static const lp_option options[] = {
    LP_OPTION_NAME("zones"),
    LP_OPTIONS_TRACKS,
    LP_OPTIONS_RANGE,
    {"show", 0, "TABLE", "only one table: ranks, threads, peers, waits (by pair) or clocks"},
    LP_OPTION_LIMIT,
    LP_OPTION_FORMAT,
    {0}};

static const lp_example examples[] = {
    {"Which rank holds the others up, and in what", "lapse imbalance run.lapse"},
    {"The threads of one rank", "lapse imbalance run.lapse --show threads -p '*rank 3'"},
    {"How far apart the clocks were", "lapse imbalance run.lapse --show clocks"},
    {0}};

const lp_command lp_imbalance_command = {
    .name = "imbalance",
    .summary = "which rank or thread holds the others up",
    .usage = "TRACE [OPTION]...",
    .description =
        "Shows for each zone the least, the mean and the most time that a rank spent in it, the "
        "same for the threads of a process, and the time spent waiting in MPI for each peer. "
        "Imbalance is how far the maximum is above the mean. Zones that work come first, and then "
        "those that wait, each ordered by the time between maximum and mean.",
    .options = options,
    .examples = examples,
    .min_operands = 1,
    .max_operands = 1,
    .run = run_imbalance};
