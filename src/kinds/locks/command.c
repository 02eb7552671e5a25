/* lapse locks: who waited, for how long, and behind whom. */
#include "cli/trace_cells.h"
#include "cli/trace_input.h"
#include "kinds/locks/stats.h"
#include "query/names.h"
#include "text/units.h"

typedef struct locks_job {
    lp_report *report;
    lapse_trace *trace;
    const lp_filter *filter;
    size_t limit;
    const char *address_title; /* only where names do not tell the locks apart */
} locks_job;

static bool has_twins(const lp_lock_stats *stats) {
    lp_map kinds = {0};
    for (size_t i = 0; i < stats->lock_count; i++)
        lp_require_memory(lp_map_insert(&kinds, stats->locks[i].lock.kind));
    bool twins = kinds.count < stats->lock_count;
    lp_map_free(&kinds);
    return twins;
}

static void write_lock(lp_table *table, const locks_job *job, lp_lock lock, bool is_sum) {
    lp_cell_name(table, job->trace, lock.kind);
    if (!is_sum)
        lp_cell_address(table, lock.address);
    else if (lp_report_is_for_people(job->report))
        lp_cell_string(table, "(the rest)");
    else
        lp_cell_null(table);
    lp_cell_pid(table, job->trace, lock.kind);
}

static void write_site(lp_table *table, const lapse_trace *trace, lapse_id site) {
    lp_buffer text = {0};
    lp_put_name_and_place(&text, trace, site);
    lp_cell_built(table, &text);
}

static void write_totals(const locks_job *job, const lp_lock_stats *stats) {
    bool gave_up = false, sums = false;
    for (size_t i = 0; i < stats->lock_count; i++) {
        gave_up |= stats->locks[i].gave_up > 0;
        sums |= stats->locks[i].is_sum;
    }
    const lp_column columns[] = {{"name", "lock", true},
                                 {"address", job->address_title, false},
                                 {"pid", lp_pid_title(job->trace), false},
                                 {"holds", "holds", false},
                                 {"threads", "threads", false},
                                 {"contended", "contended", false},
                                 {"gave_up", gave_up ? "gave up" : NULL, false},
                                 {"still_waiting", NULL, false},
                                 {"wait_ns", "waited", false},
                                 {"max_wait_ns", "longest", false},
                                 {"hold_ns", "held", false},
                                 {"max_hold_ns", "longest", false},
                                 LP_COLUMNS_PLACE("declared")};
    lp_table *table = LP_TABLE_BEGIN(job->report, "locks", columns);
    for (size_t i = 0; i < LP_MIN(stats->lock_count, job->limit); i++) {
        const lp_lock_totals *totals = &stats->locks[i];
        write_lock(table, job, totals->lock, totals->is_sum);
        lp_cell_count(table, totals->holds);
        lp_cell_count(table, totals->threads);
        lp_cell_count(table, totals->contended);
        lp_cell_count(table, totals->gave_up);
        lp_cell_count(table, totals->still_waiting);
        lp_cell_duration(table, totals->wait_ns);
        lp_cell_duration(table, totals->max_wait_ns);
        lp_cell_duration(table, totals->hold_ns);
        lp_cell_duration(table, totals->max_hold_ns);
        lp_table_style(table, LP_STYLE_FAINT);
        lp_cells_place(table, job->trace, totals->lock.kind);
    }
    if (lp_table_end(table) == 0)
        lp_report_line(job->report, LP_STYLE_PLAIN,
                       lapse_trace_count_events(job->trace, 0, LAPSE_EVENT_LOCK_OBTAIN)
                           ? "No locks match."
                           : "The trace has no locks. <lapse/pthread.h> and <lapse/lockable.hpp> "
                             "have wrappers that record them.");
    lp_report_rest(job->report, stats->lock_count, job->limit);
    if (sums)
        lp_report_line(job->report, LP_STYLE_FAINT,
                       "There are over %s locks, so all but the heaviest %s are summed by name.",
                       lp_count_label(LP_MOST_LOCK_ROWS).text,
                       lp_count_label(LP_HEAVIEST_LOCKS).text);
}

static void write_waits(const locks_job *job, const lp_lock_stats *stats) {
    const lp_column columns[] = {{"name", "lock", true},
                                 {"address", job->address_title, false},
                                 {"pid", lp_pid_title(job->trace), false},
                                 {"thread", "thread", true},
                                 {"behind", "behind", true},
                                 {"count", "waits", false},
                                 {"wait_ns", "waited", false},
                                 {"max_wait_ns", "longest", false},
                                 {"longest_start_ns", "at", false},
                                 {"longest_zone", "waiting in", true},
                                 {"longest_holder_zone", "held in", true}};
    if (stats->contention_count > 0) {
        lp_report_gap(job->report);
        lp_report_line(job->report, LP_STYLE_HEADING, "Who waited behind whom");
    }
    lp_table *table = LP_TABLE_BEGIN(job->report, "waits", columns);
    for (size_t i = 0; i < LP_MIN(stats->contention_count, job->limit); i++) {
        const lp_contention *waits = &stats->contentions[i];
        const lp_hold *longest = &waits->longest;
        write_lock(table, job, waits->lock, waits->is_sum);
        lp_cell_track(table, job->trace, waits->waiter);
        lp_cell_track(table, job->trace, waits->holder);
        lp_cell_count(table, waits->count);
        lp_cell_duration(table, waits->wait_ns);
        lp_cell_duration(table, lp_wait_within(longest, job->filter));
        lp_cell_time(table, LP_MAX(longest->wait_begin, job->filter->from));
        lp_cell_site(table, job->trace, longest->zone_site);
        write_site(table, job->trace, longest->behind_site);
    }
    lp_table_end(table);
    lp_report_rest(job->report, stats->contention_count, job->limit);
}

/* The other threads on the same lock that `hold` blocks, or that block it. */
static void write_others(lp_table *table, const lapse_trace *trace, const lp_lock_state *state,
                         const lp_hold *hold, int64_t time, bool blocked_by_it) {
    lp_buffer names = {0};
    for (const lp_hold *other = state->holds; other < state->holds + state->count; other++) {
        const lp_hold *holder = blocked_by_it ? hold : other,
                      *waiter = blocked_by_it ? other : hold;
        if (holder->depth == 0 && lp_hold_is_held_at(holder, time) &&
            lp_hold_is_awaited_at(waiter, time) && lp_hold_blocks(holder, waiter)) {
            lp_put_chars(&names, names.size ? ", " : "");
            lp_put_track_name(&names, trace, other->track);
        }
    }
    lp_cell_built(table, &names);
}

static void write_state(const locks_job *job, const char *key, int64_t time,
                        lp_warnings *warnings) {
    const lp_column columns[] = {{"name", "lock", true},
                                 {"address", "address", false},
                                 {"pid", lp_pid_title(job->trace), false},
                                 {"thread", "thread", true},
                                 {"state", "state", false},
                                 {"mode", "mode", false},
                                 {"since_ns", "since", false},
                                 {"zone", "in", true},
                                 {"blocks", "blocks", true},
                                 {"behind", "behind", true}};
    /* Other threads are needed to name those on the far side of a block. */
    lp_filter all_threads = *job->filter;
    all_threads.tracks = NULL;
    lp_lock_state state;
    lp_require_memory(lp_lock_state_at(job->trace, &all_threads, time, warnings, &state));
    lp_table *table = LP_TABLE_BEGIN(job->report, key, columns);
    for (size_t i = 0; i < state.count; i++) {
        const lp_hold *hold = &state.holds[i];
        if (!lp_filter_has_track(job->filter, hold->track))
            continue;
        bool held = lp_hold_is_held_at(hold, time);
        write_lock(table, job, hold->lock, false);
        lp_cell_track(table, job->trace, hold->track);
        lp_cell_string(table, held ? "holds" : "waits");
        lp_cell_string(table, hold->shared ? "shared" : "exclusive");
        lp_cell_time(table, held ? hold->obtain : hold->wait_begin);
        write_site(table, job->trace,
                   held && hold->marked_site ? hold->marked_site : hold->zone_site);
        write_others(table, job->trace, &state, hold, time, true);
        write_others(table, job->trace, &state, hold, time, false);
    }
    if (lp_table_end(table) == 0)
        lp_report_line(job->report, LP_STYLE_PLAIN, "No lock is held or awaited at %s.",
                       lp_time_label(time).text);
    lp_lock_state_free(&state);
}

static void write_summary(locks_job *job, bool only_waits) {
    lp_lock_stats stats;
    lp_require_memory(lp_lock_stats_compute(job->trace, job->filter, false, &stats));
    job->address_title = has_twins(&stats) ? "address" : NULL;
    bool is_csv = job->report->format == LP_REPORT_CSV, stuck = false;
    if (!only_waits)
        write_totals(job, &stats);
    if (only_waits || !is_csv)
        write_waits(job, &stats);
    for (size_t i = 0; i < stats.lock_count; i++)
        stuck |= stats.locks[i].still_waiting > 0;
    if (stuck && lp_report_is_for_people(job->report)) {
        lp_report_gap(job->report);
        lp_report_line(job->report, LP_STYLE_BAD,
                       "Threads were still waiting when the trace ended");
        write_state(job, "at_end", lapse_trace_get_info(job->trace)->end, NULL);
    }
    lp_report_warnings(job->report, &stats.warnings);
    lp_lock_stats_free(&stats);
}

static void write_moment(const locks_job *job, int64_t time) {
    lp_warnings warnings = {0};
    write_state(job, "state", time, &warnings);
    lp_report_warnings(job->report, &warnings);
    lp_warnings_free(&warnings);
}

static int run_locks(const lp_arguments *arguments) {
    lp_report report = lp_report_open(arguments);
    lapse_trace *trace = lp_trace_input_open(arguments->operands[0], 0);
    lp_filter filter = lp_trace_input_filter(arguments, trace);
    locks_job job = {&report, trace, &filter, lp_row_limit(arguments, &report), NULL};
    lp_json_begin_object(&report.json, NULL);
    int64_t end = lapse_trace_get_info(trace)->end, at = lp_option_duration(arguments, "at", end);
    if (lp_option_given(arguments, "at"))
        write_moment(&job, LP_MIN(at, end));
    else
        write_summary(&job, lp_option_given(arguments, "waits"));
    return lp_finish_answer(arguments, &report, trace, &filter, 0);
}

static const lp_option options[] = {
    LP_OPTION_NAME("locks"),
    LP_OPTIONS_TRACKS,
    LP_OPTIONS_RANGE,
    {"waits", 0, NULL, "only the table of who waited behind whom"},
    {"at", 0, "TIME", "show instead who holds and who awaits each lock at this moment"},
    LP_OPTION_LIMIT,
    LP_OPTION_FORMAT,
    {0}};

static const lp_example examples[] = {
    {"Which locks cost the most waiting", "lapse locks run.lapse"},
    {"What held the main thread up in one frame", "lapse locks run.lapse -t main --frames 1207"},
    {"Who held what at one moment", "lapse locks run.lapse --at 2.5s"},
    {0}};

const lp_command lp_locks_command = {
    .name = "locks",
    .summary = "who waited for locks, how long, and behind whom",
    .usage = "TRACE [OPTION]...",
    .description =
        "Shows for each lock how long it was awaited and held, and then which thread "
        "waited behind which, with the zones of the longest such wait. Threads that were "
        "still waiting at the end, as in a deadlock, are listed too.",
    .options = options,
    .examples = examples,
    .min_operands = 1,
    .max_operands = 1,
    .run = run_locks};
