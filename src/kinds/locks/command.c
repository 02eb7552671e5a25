/* lapse locks: who waited, for how long, and behind whom. */
#include "cli/table.h"
#include "cli/trace_input.h"
#include "kinds/locks/conditions.h"
#include "kinds/locks/stats.h"
#include "query/names.h"
#include "query/own_call.h"
#include "text/units.h"

#include <stdlib.h>

enum {
    HAS_TWINS = 1, /* names do not tell the locks apart */
    GAVE_UP = 2,
    WITH_STACKS = 4
};

typedef struct locks_job {
    lp_report *report;
    lapse_trace *trace;
    const lp_filter *filter;
    size_t limit;
    unsigned conditions;
} locks_job;

static bool has_twins(const lp_lock_stats *stats) {
    lp_map kinds = {0};
    for (size_t i = 0; i < stats->lock_count; i++)
        lp_require_memory(lp_map_insert(&kinds, stats->locks[i].lock.kind));
    bool twins = kinds.count < stats->lock_count;
    lp_map_free(&kinds);
    return twins;
}

static lp_cell address_of(lp_lock lock, bool is_sum, const lp_cell_context *context) {
    return is_sum ? lp_string_cell(context->for_people ? "(the rest)" : NULL)
                  : lp_int_cell((int64_t)lock.address);
}

typedef struct lock_moment {
    lp_lock_state state;
    int64_t time;
} lock_moment;

/* The other threads on the same lock that `hold` blocks, or that block it. */
static lp_cell others(const lp_hold *hold, lp_cell_context *context, bool blocked_by_it) {
    const lock_moment *at = context->data;
    for (const lp_hold *other = at->state.holds; other < at->state.holds + at->state.count;
         other++) {
        const lp_hold *holder = blocked_by_it ? hold : other,
                      *waiter = blocked_by_it ? other : hold;
        if (holder->depth == 0 && lp_hold_is_held_at(holder, at->time) &&
            lp_hold_is_awaited_at(waiter, at->time) && lp_hold_blocks(holder, waiter)) {
            lp_put_chars(&context->scratch, context->scratch.size ? ", " : "");
            lp_put_track_name(&context->scratch, context->trace, other->track);
        }
    }
    return lp_scratch_cell(context, LP_CELL_TEXT);
}

static lp_cell function_in(lapse_stack_id stack, const lp_cell_context *context) {
    return lp_string_cell(lp_programs_own_function(context->trace, stack));
}

static lp_cell place_of(lapse_id zone, lapse_stack_id stack, const lp_cell_context *context) {
    return stack && !zone && context->for_people ? function_in(stack, context) : lp_int_cell(zone);
}

/* clang-format off */
#define LOCK_COLUMNS(row, address_getter) \
    {"name", LP_AS_NAME, LP_FIELD(row, lock.kind), "the lock's name", LP_SHORT_TITLE("lock")}, \
    {"address", LP_AS_ADDRESS, LP_GOT_BY(address_getter), \
     "which lock of that name; null for a sum of many", .title = "address", \
     .title_when = HAS_TWINS}, \
    LP_PID_COLUMN(LP_FIELD(row, lock.kind))

#define TOTAL(member) LP_FIELD(lp_lock_totals, member)
LP_GETTER(totals_address, lp_lock_totals, address_of(row->lock, row->is_sum, context))
const lp_column lp_lock_totals_columns[] = {
    LOCK_COLUMNS(lp_lock_totals, totals_address),
    {"holds", LP_AS_COUNT, TOTAL(holds), "how often it was obtained", .title = "holds"},
    {"threads", LP_AS_COUNT, TOTAL(threads), "how many used it", .title = "threads"},
    {"contended", LP_AS_COUNT, TOTAL(contended), "holds that waited behind another thread",
     .title = "contended"},
    {"gave_up", LP_AS_COUNT, TOTAL(gave_up), "tries that failed", .title = "gave up",
     .title_when = GAVE_UP},
    {"still_waiting", LP_AS_COUNT, TOTAL(still_waiting), "threads that did at the end"},
    {"wait_ns", LP_AS_DURATION, TOTAL(wait_ns), "all waits, and the longest", .title = "waited"},
    {"max_wait_ns", LP_AS_DURATION, TOTAL(max_wait_ns), LP_LIKEWISE, .title = "longest"},
    {"hold_ns", LP_AS_DURATION, TOTAL(hold_ns), "all holds, and the longest", .title = "held"},
    {"max_hold_ns", LP_AS_DURATION, TOTAL(max_hold_ns), LP_LIKEWISE, .title = "longest"},
    LP_PLACE_COLUMNS("declared", TOTAL(lock.kind)),
    {0}};

#define WAITS(member) LP_FIELD(lp_contention, member)
LP_GETTER(waits_address, lp_contention, address_of(row->lock, row->is_sum, context))
LP_GETTER(longest_wait, lp_contention, lp_int_cell(lp_wait_within(&row->longest, context->data)))
LP_GETTER(longest_start, lp_contention,
          lp_int_cell(LP_MAX(row->longest.wait_begin, ((lp_filter *)context->data)->from)))
LP_GETTER(waiting_in, lp_contention, place_of(row->longest.zone_site, row->longest.stack, context))
LP_GETTER(held_in, lp_contention,
          place_of(row->longest.behind_site, row->longest.behind_stack, context))
static const lp_column wait_columns[] = {
    LOCK_COLUMNS(lp_contention, waits_address),
    {"thread", LP_AS_TRACK, WAITS(waiter), "the one that waited", LP_SHORT_TITLE("thread")},
    {"behind", LP_AS_TRACK, WAITS(holder), "the one that held the lock", LP_SHORT_TITLE("behind")},
    {"count", LP_AS_COUNT, WAITS(count), "how many such waits", .title = "waits"},
    {"wait_ns", LP_AS_DURATION, WAITS(wait_ns), "all of them, and the longest", .title = "waited"},
    {"max_wait_ns", LP_AS_DURATION, LP_GOT_BY(longest_wait), LP_LIKEWISE, .title = "longest"},
    {"longest_start_ns", LP_AS_TIME, LP_GOT_BY(longest_start), "when that began", .title = "at"},
    {"longest_zone", LP_AS_SITE, LP_GOT_BY(waiting_in), "its zone, and the holder's",
     LP_SHORT_TITLE("waiting in")},
    {"longest_holder_zone", LP_AS_NAME_AND_PLACE, LP_GOT_BY(held_in), LP_LIKEWISE,
     LP_SHORT_TITLE("held in")},
    {"stack", LP_AS_STACK, WAITS(longest.stack), "where it waited, and where the holder let go",
     .title = "waited in:", .when = WITH_STACKS},
    {"holder_stack", LP_AS_STACK, WAITS(longest.behind_stack), LP_LIKEWISE,
     .title = "the holder let go in:", .when = WITH_STACKS},
    {0}};

#define NOTIFIED(member) LP_FIELD(lp_condition_waits, member)
LP_GETTER(awaited_in, lp_condition_waits, function_in(row->stack, context))
LP_GETTER(notified_in, lp_condition_waits, function_in(row->notifier_stack, context))
static const lp_column condition_columns[] = {
    {"name", LP_AS_NAME, NOTIFIED(key.kind), "the condition variable's name, or its mutex's",
     LP_SHORT_TITLE("condition")},
    LP_PID_COLUMN(NOTIFIED(key.waiter)),
    {"thread", LP_AS_TRACK, NOTIFIED(key.waiter), "the one that waited", LP_SHORT_TITLE("thread")},
    {"notifier", LP_AS_TRACK, NOTIFIED(key.notifier),
     "the last to notify during the wait; null if none did", LP_SHORT_TITLE("notified by")},
    {"count", LP_AS_COUNT, NOTIFIED(count), "how many such waits ended", .title = "waits"},
    {"timed_out", LP_AS_COUNT, NOTIFIED(timed_out), "how many at their deadline",
     .title = "timed out"},
    {"wait_ns", LP_AS_DURATION, NOTIFIED(wait_ns), "all of them, and the longest",
     .title = "waited"},
    {"max_wait_ns", LP_AS_DURATION, NOTIFIED(max_wait_ns), LP_LIKEWISE, .title = "longest"},
    {"function", LP_AS_TEXT, LP_GOT_BY(awaited_in), "under `--locks`, that one's and the notifier's",
     LP_SHORT_TITLE("waiting in")},
    {"notifier_function", LP_AS_TEXT, LP_GOT_BY(notified_in), LP_LIKEWISE,
     LP_SHORT_TITLE("notified in")},
    {0}};

#define IS_HELD lp_hold_is_held_at(row, ((lock_moment *)context->data)->time)
LP_GETTER(hold_address, lp_hold, address_of(row->lock, false, context))
LP_GETTER(state_of, lp_hold, lp_string_cell(IS_HELD ? "holds" : "waits"))
LP_GETTER(mode_of, lp_hold, lp_string_cell(row->shared ? "shared" : "exclusive"))
LP_GETTER(since, lp_hold, lp_int_cell(IS_HELD ? row->obtain : row->wait_begin))
LP_GETTER(zone_of, lp_hold,
          place_of(IS_HELD && row->marked_site ? row->marked_site : row->zone_site,
                   IS_HELD && row->release_stack ? row->release_stack : row->stack, context))
LP_GETTER(blocks, lp_hold, others(row, context, true))
LP_GETTER(behind, lp_hold, others(row, context, false))
static const lp_column state_columns[] = {
    LOCK_COLUMNS(lp_hold, hold_address),
    {"thread", LP_AS_TRACK, LP_FIELD(lp_hold, track), "the holder or the waiter",
     LP_SHORT_TITLE("thread")},
    {"state", LP_AS_TEXT, LP_GOT_BY(state_of), "`holds` or `waits`", .title = "state"},
    {"mode", LP_AS_TEXT, LP_GOT_BY(mode_of), "`shared` or `exclusive`", .title = "mode"},
    {"since_ns", LP_AS_TIME, LP_GOT_BY(since), "when that began", .title = "since"},
    {"zone", LP_AS_NAME_AND_PLACE, LP_GOT_BY(zone_of), "where it holds or waits",
     LP_SHORT_TITLE("in")},
    {"blocks", LP_AS_TEXT, LP_GOT_BY(blocks), "the threads that wait for it",
     LP_SHORT_TITLE("blocks")},
    {"behind", LP_AS_TEXT, LP_GOT_BY(behind), "those that it waits for", LP_SHORT_TITLE("behind")},
    {0}};
/* clang-format on */

static void write_totals(const locks_job *job, const lp_lock_stats *stats) {
    unsigned conditions = job->conditions;
    bool sums = false, has_automatic = false;
    for (size_t i = 0; i < stats->lock_count; i++) {
        conditions |= stats->locks[i].gave_up ? GAVE_UP : 0;
        sums |= stats->locks[i].is_sum;
        const lapse_definition *kind =
            lapse_trace_definition(job->trace, stats->locks[i].lock.kind);
        has_automatic |= kind && (kind->flags & LAPSE_LOCK_IS_AUTOMATIC);
    }
    if (!LP_WRITE_TABLE(job->report, stats->locks, stats->lock_count, job->limit, "locks",
                        lp_lock_totals_columns, job->trace, NULL, conditions))
        lp_report_line(
            job->report, LP_STYLE_PLAIN,
            lapse_trace_count_events(job->trace, 0, LAPSE_EVENT_LOCK_OBTAIN) ? "No locks match."
            : lapse_trace_count_events(job->trace, 0, LAPSE_EVENT_CONDITION_WAIT)
                ? "No thread waited for a lock."
                : "The trace has no locks. <lapse/pthread.h> and <lapse/lockable.hpp> "
                  "have wrappers that record them, and --locks records any that is contended.");
    if (has_automatic)
        lp_report_line(job->report, LP_STYLE_FAINT,
                       "Under --locks a hold counts only if it waited, or kept a thread waiting.");
    if (sums)
        lp_report_line(job->report, LP_STYLE_FAINT,
                       "There are over %s locks, so all but the heaviest %s are summed by name.",
                       lp_count_label(LP_MOST_LOCK_ROWS).text,
                       lp_count_label(LP_HEAVIEST_LOCKS).text);
}

static void write_waits(const locks_job *job, const lp_lock_stats *stats) {
    if (stats->contention_count > 0) {
        lp_report_gap(job->report);
        lp_report_line(job->report, LP_STYLE_HEADING, "Who waited behind whom");
    }
    LP_WRITE_TABLE(job->report, stats->contentions, stats->contention_count, job->limit, "waits",
                   wait_columns, job->trace, job->filter, job->conditions);
}

static void write_conditions(const locks_job *job) {
    lp_condition_waits *waits;
    size_t count;
    lp_require_memory(lp_condition_waits_compute(job->trace, job->filter, &waits, &count));
    if (count > 0) {
        lp_report_gap(job->report);
        lp_report_line(job->report, LP_STYLE_HEADING, "Who waited for whose notification");
    }
    LP_WRITE_TABLE(job->report, waits, count, job->limit, "conditions", condition_columns,
                   job->trace);
    free(waits);
}

static void write_state(const locks_job *job, const char *key, int64_t time,
                        lp_warnings *warnings) {
    /* Other threads are needed to name those on the far side of a block. */
    lp_filter all_threads = *job->filter;
    all_threads.tracks = NULL;
    lock_moment at = {.time = time};
    lp_require_memory(lp_lock_state_at(job->trace, &all_threads, time, warnings, &at.state));
    lp_table_writer *table = lp_table_begin(
        job->report, &(lp_listing){key, state_columns, job->trace, &at, .conditions = HAS_TWINS});
    for (size_t i = 0; i < at.state.count; i++)
        if (lp_filter_has_track(job->filter, at.state.holds[i].track))
            lp_table_row(table, &at.state.holds[i]);
    if (!lp_table_end(table))
        lp_report_line(job->report, LP_STYLE_PLAIN, "No lock is held or awaited at %s.",
                       lp_time_label(time).text);
    lp_lock_state_free(&at.state);
}

static void write_summary(locks_job *job, bool only_waits) {
    lp_lock_stats stats;
    lp_require_memory(lp_lock_stats_compute(job->trace, job->filter, false, &stats));
    job->conditions |= has_twins(&stats) ? HAS_TWINS : 0;
    bool is_csv = job->report->format == LP_REPORT_CSV, stuck = false;
    if (!only_waits)
        write_totals(job, &stats);
    if (only_waits || !is_csv)
        write_waits(job, &stats);
    if (!only_waits && !is_csv)
        write_conditions(job);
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
    locks_job job = {&report, trace, &filter, lp_row_limit(arguments, &report),
                     lp_option_given(arguments, "stacks") ? WITH_STACKS : 0};
    lp_json_begin_object(&report.json, NULL);
    int64_t end = lapse_trace_get_info(trace)->end, at = lp_option_duration(arguments, "at", end);
    if (lp_option_given(arguments, "at"))
        write_moment(&job, LP_MIN(at, end));
    else if (lp_option_given(arguments, "conditions"))
        write_conditions(&job);
    else
        write_summary(&job, lp_option_given(arguments, "waits") || job.conditions);
    return lp_finish_answer(arguments, &report, trace, &filter,
                            job.conditions & WITH_STACKS ? LP_ABOUT_STACKS : 0);
}

static const lp_option options[] = {
    LP_OPTION_NAME("locks"),
    LP_OPTIONS_TRACKS,
    LP_OPTIONS_RANGE,
    {"waits", 0, NULL, "only the table of who waited behind whom"},
    {"stacks", 0, NULL, "that table, with the stacks of waiter and holder that --locks records"},
    {"conditions", 0, NULL, "only the table of waits for condition variables"},
    {"at", 0, "TIME", "show instead who holds and who awaits each lock at this moment"},
    LP_OPTION_LIMIT,
    LP_OPTION_FORMAT,
    {0}};

static const lp_example examples[] = {
    {"Which locks cost the most waiting", "lapse locks run.lapse"},
    {"What held the main thread up in one frame", "lapse locks run.lapse -t main --frames 1207"},
    {"Who held what at one moment", "lapse locks run.lapse --at 2.5s"},
    {0}};

static const lp_keys keys[] = {{lp_lock_totals_columns, .list = "locks"},
                               {wait_columns, .list = "waits"},
                               {wait_columns, "waits", "--stacks", .conditions = WITH_STACKS},
                               {condition_columns, "conditions", .with = "--conditions"},
                               {state_columns, "state", .with = "--at 1us"},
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
    .keys = keys,
    .min_operands = 1,
    .max_operands = 1,
    .run = run_locks};
