/* lapse imbalance: which rank or thread holds the others up. */
#include "cli/table.h"
#include "cli/trace_input.h"
#include "kinds/ranks/imbalance.h"
#include "kinds/ranks/peer_waits.h"
#include "kinds/switches/intervals.h"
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

enum {
    OF_RANKS = 1 << RANKS,
    OF_THREADS = 1 << THREADS,
    OF_PEERS = 1 << PEERS,
    OF_PAIRS = 1 << WAITS,
    HAS_RANKS = 1 << USUAL,
    HAS_NO_RANKS = HAS_RANKS << 1,
    HAS_TWINS = HAS_RANKS << 2,
    HAS_SWITCHES = HAS_RANKS << 3
};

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

static lapse_text name_of(const lapse_trace *trace, const lp_spread *spread) {
    return spread->key.name.size ? spread->key.name
                                 : lp_text_of(lp_name_of(trace, (lapse_id)spread->key.site));
}

static lp_style style_of(const void *spread, const void *data) {
    (void)data;
    return ((const lp_spread *)spread)->waits ? LP_STYLE_FAINT : LP_STYLE_PLAIN;
}

static lp_cell unless_negative(int64_t number) {
    return lp_int_cell_if(number >= 0, number);
}

/* clang-format off */
LP_GETTER(if_known, void, unless_negative(context->field.integer))

#define SPREAD(member) LP_FIELD(lp_spread, member)
LP_GETTER(zone_name, lp_spread, lp_text_cell(name_of(context->trace, row)))
LP_GETTER(mean_of, lp_spread, lp_int_cell(lp_spread_mean_ns(row)))
LP_GETTER(imbalance_of, lp_spread, lp_real_cell(lp_spread_imbalance(row)))
LP_GETTER(slowest_rank, lp_spread, unless_negative(lp_rank_of(context->trace, row->slowest)))
LP_GETTER(kind_of, lp_spread, lp_string_cell(lp_spread_kind(row)))
#define IS_KNOWN (row->of_slowest.running_ns || row->of_slowest.waiting_ns)
LP_GETTER(if_switched, lp_spread, IS_KNOWN ? context->field : LP_NULL_CELL)
LP_GETTER(mean_running, lp_spread, lp_int_cell_if(IS_KNOWN, row->sum_running_ns / row->members))
#define RUN_TIME(member) LP_AS_DURATION, LP_FIELD_VIA(if_switched, lp_spread, member)
const lp_column lp_spread_columns[] = {
    {"name", LP_AS_TEXT, LP_GOT_BY(zone_name), "the zone's name", LP_SHORT_TITLE("zone")},
    {"ranks", LP_AS_COUNT, SPREAD(members), "how many are compared", .when = OF_RANKS},
    {"threads", LP_AS_COUNT, SPREAD(members), "how many are compared", .title = "threads",
     .when = OF_THREADS},
    {"ran", LP_AS_COUNT, SPREAD(ran), "those that have the zone", .title = "ran on",
     .title_when = OF_RANKS},
    {"min_ns", LP_AS_DURATION, SPREAD(min_ns), "of the time that each spent in it", .title = "min"},
    {"mean_ns", LP_AS_DURATION, LP_GOT_BY(mean_of), LP_LIKEWISE, .title = "mean"},
    {"max_ns", LP_AS_DURATION, SPREAD(max_ns), LP_LIKEWISE, .title = "max"},
    {"imbalance", LP_AS_SHARE, LP_GOT_BY(imbalance_of),
     "how far the maximum is above the mean, as a share", .title = "imbalance"},
    {"slowest_thread", LP_AS_TRACK, SPREAD(slowest), "who has the maximum",
     LP_SHORT_TITLE("slowest thread"), .when = OF_THREADS},
    {"rank", LP_AS_INTEGER, LP_GOT_BY(slowest_rank), LP_LIKEWISE, .title = "in rank",
     .when = OF_THREADS, .title_when = HAS_RANKS},
    LP_PID_COLUMN(SPREAD(slowest), .when = OF_THREADS, .title_when = HAS_NO_RANKS),
    {"slowest_rank", LP_AS_INTEGER, LP_GOT_BY(slowest_rank), "who has the maximum",
     .title = "slowest rank", .when = OF_RANKS, .title_when = HAS_RANKS},
    {"slowest_pid", LP_AS_PID, SPREAD(slowest), LP_LIKEWISE, .title = "slowest pid",
     .when = OF_RANKS, .title_when = HAS_NO_RANKS},
    {"waits", LP_AS_BOOL, SPREAD(waits), "whether it mostly waits in MPI"},
    LP_FILE_COLUMNS(SPREAD(key.site)),
    {"running_ns", RUN_TIME(of_slowest.running_ns),
     "of the slowest one's time; null without context switches", .title = "it ran",
     .title_when = HAS_SWITCHES},
    {"preempted_ns", RUN_TIME(of_slowest.preempted_ns), LP_LIKEWISE, .title = "preempted",
     .title_when = HAS_SWITCHES},
    {"blocked_ns", RUN_TIME(of_slowest.blocked_ns), LP_LIKEWISE, .title = "blocked",
     .title_when = HAS_SWITCHES},
    {"mean_running_ns", LP_AS_DURATION, LP_GOT_BY(mean_running), "of the time that each ran in it"},
    {"max_running_ns", RUN_TIME(max_running_ns), LP_LIKEWISE},
    {"kind", LP_AS_TEXT, LP_GOT_BY(kind_of),
     "`work`; `blocked` or `preempted` if that makes the difference; `one thread` if no other runs it; `wait`",
     .title = "kind"},
    {NULL, LP_AS_PLACE, SPREAD(key.site), LP_SHORT_TITLE("where"), .when = HAS_TWINS},
    {0}};

#define WAIT(member) LP_FIELD(lp_peer_wait, member)
#define RANK(member) LP_AS_INTEGER, LP_FIELD_VIA(if_known, lp_peer_wait, member)
LP_GETTER(peer_name, lp_peer_wait, row->peer == LP_NO_PEER ? lp_string_cell("(collective)")
          : lp_format_cell(context, LP_CELL_TEXT, "rank %d", (int)row->peer))
LP_GETTER(longest_of, lp_peer_wait, lp_int_cell(lp_length(row->longest.begin, row->longest.end)))
const lp_column lp_peer_wait_columns[] = {
    {"rank", RANK(rank), "the one that waited", .title = "rank", .when = OF_PAIRS},
    {"peer", RANK(peer), "the rank waited for; null for a collective"},
    {NULL, LP_AS_TEXT, LP_GOT_BY(peer_name), .title = "waited for"},
    {"wait_ns", LP_AS_DURATION, WAIT(total_ns), "all the calls that waited", .title = "time"},
    {"count", LP_AS_COUNT, WAIT(count), LP_LIKEWISE, .title = "calls"},
    {"ranks", LP_AS_COUNT, WAIT(waiters), "how many waited", .title = "by ranks", .when = OF_PEERS},
    {"rank", RANK(rank), "the one that waited most", .title = "most by", .when = OF_PEERS},
    {"max_wait_ns", LP_AS_DURATION, LP_GOT_BY(longest_of),
     "the longest call: its time, start and name", .title = "longest"},
    {"longest_start_ns", LP_AS_TIME, WAIT(longest.begin), LP_LIKEWISE, .title = "at"},
    {"longest_call", LP_AS_SITE, WAIT(longest.site), LP_LIKEWISE, LP_SHORT_TITLE("in")},
    {0}};

LP_GETTER(offset_of, lp_rank, lp_int_cell_if(row->is_dated, row->clock_offset_ns))
LP_GETTER(drift_of, lp_rank, row->clock_error_ns < 0 ? LP_NULL_CELL
          : lp_real_cell(round(row->clock_drift * 1e9) / 1e3))
static const lp_column clock_columns[] = {
    {"rank", LP_AS_INTEGER, LP_FIELD_VIA(if_known, lp_rank, number), "whose clock it is",
     .title = "rank"},
    {"pid", LP_AS_PID, LP_FIELD(lp_rank, process), LP_LIKEWISE, .title = "pid"},
    {"host", LP_AS_DETAIL, LP_FIELD(lp_rank, host), LP_LIKEWISE, LP_SHORT_TITLE("host")},
    {"offset_ns", LP_AS_DURATION, LP_GOT_BY(offset_of), "how far it was ahead of the first rank's",
     .title = "ahead by"},
    {"drift_ppm", LP_AS_REAL, LP_GOT_BY(drift_of), "how much faster it ran",
     .title = "drift (ppm)"},
    {"error_ns", LP_AS_DURATION, LP_FIELD_VIA(if_known, lp_rank, clock_error_ns),
     "how well it is aligned", .title = "error"},
    {0}};

LP_GETTER(rank_count, lp_ranks,
          lp_int_cell(((imbalance_job *)context->data)->has_ranks ? (int64_t)row->count : 0))
static const lp_column overview_columns[] = {
    {"rank_count", LP_AS_COUNT, LP_GOT_BY(rank_count), "how many the trace has"},
    {"host_count", LP_AS_COUNT, LP_FIELD(lp_ranks, hosts), LP_LIKEWISE},
    {"clock_error_ns", LP_AS_DURATION, LP_FIELD_VIA(if_known, lp_ranks, clock_error_ns),
     "the largest; null unless every clock was measured"},
    {0}};
/* clang-format on */

static void write_spreads(const imbalance_job *job, const lp_spreads *spreads, shown_part kind) {
    unsigned conditions = 1u << kind | (job->has_ranks ? HAS_RANKS : HAS_NO_RANKS);
    conditions |= lp_trace_has_switches(job->trace) ? HAS_SWITCHES : 0;
    for (size_t i = 0; i < LP_MIN(spreads->count, job->limit); i++)
        if (lp_store_name_is_shared(job->trace, (lapse_id)spreads->rows[i].key.site))
            conditions |= HAS_TWINS;
    write_heading(job, spreads->count,
                  kind == THREADS  ? "Across the threads of a process, where each zone is worst"
                  : job->has_ranks ? "Across ranks"
                                   : "Across processes");
    LP_WRITE_TABLE(job->report, spreads->rows, spreads->count, job->limit, part_names[kind],
                   lp_spread_columns, job->trace, NULL, conditions, style_of);
}

static void write_waits(const imbalance_job *job, const lp_peer_wait *waits, size_t count,
                        shown_part kind) {
    write_heading(job, count,
                  kind == PEERS ? "Waiting in MPI, by peer" : "Who waited for whom in MPI");
    LP_WRITE_TABLE(job->report, waits, count, job->limit, part_names[kind], lp_peer_wait_columns,
                   job->trace, NULL, 1u << kind);
}

static void write_clocks(const imbalance_job *job, const lp_ranks *ranks) {
    write_heading(job, ranks->count, "Clocks, as they were before they were aligned");
    LP_WRITE_TABLE(job->report, ranks->ranks, ranks->count, job->limit, part_names[CLOCKS],
                   clock_columns, job->trace);
}

static void write_overview(const imbalance_job *job, const lp_imbalance *imbalance) {
    const lp_ranks *ranks = &imbalance->ranks;
    lp_write_members(job->report, overview_columns, ranks, job->trace, job);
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
    if (worst->of_slowest.preempted_ns > worst->max_ns / 10)
        lp_report_line(job->report, LP_STYLE_PLAIN,
                       "It ran for %s of that, and was preempted for %s%s.",
                       lp_duration_label(worst->of_slowest.running_ns).text,
                       lp_duration_label(worst->of_slowest.preempted_ns).text,
                       lp_spread_is_by_preemption(worst) ? ", which makes the difference" : "");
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

static const lp_keys keys[] = {
    {.columns = overview_columns},
    {lp_spread_columns, "ranks", .conditions = OF_RANKS},
    {lp_spread_columns, "threads", "--show threads", .conditions = OF_THREADS},
    {lp_peer_wait_columns, "peers", "--show peers", .conditions = OF_PEERS},
    {lp_peer_wait_columns, "waits", "--show waits", .conditions = OF_PAIRS},
    {clock_columns, "clocks", .with = "--show clocks"},
    {0}};

const lp_command lp_imbalance_command = {
    .name = "imbalance",
    .summary = "which rank or thread holds the others up",
    .usage = "TRACE [OPTION]...",
    .description =
        "Shows for each zone the least, the mean and the most time that a rank spent in it, the "
        "same for the threads of a process, and the time spent waiting in MPI for each peer. "
        "Imbalance is how far the maximum is above the mean. With context switches, the slowest "
        "one's time is divided into running, preempted and blocked. Zones whose work is uneven "
        "come first, "
        "then those that preemption made uneven, those that only one thread runs and those that "
        "wait, each ordered by the time between maximum and mean.",
    .options = options,
    .examples = examples,
    .keys = keys,
    .min_operands = 1,
    .max_operands = 1,
    .run = run_imbalance};
