#include "cli/table.h"
#include "kinds/waits/stats.h"
#include "query/names.h"
#include "query/own_call.h"
#include "query/table.h"

/* These two take a stack. */
static lp_cell function_of(const void *row, lp_cell_context *context) {
    (void)row;
    const lapse_symbol *call =
        lp_programs_own_call(context->trace, (lapse_stack_id)context->field.integer).symbol;
    return lp_string_cell(call ? lp_function_of(context->trace, call->function)->name : NULL);
}

static lp_cell place_of(const void *row, lp_cell_context *context) {
    (void)row;
    const lapse_symbol *call =
        lp_programs_own_call(context->trace, (lapse_stack_id)context->field.integer).symbol;
    return call && *call->file && call->line > 0
               ? lp_format_cell(context, LP_CELL_TEXT, "%s:%d", lp_base_name(call->file),
                                (int)call->line)
               : LP_NULL_CELL;
}

static lp_cell reason_of(const void *row, lp_cell_context *context) {
    (void)row;
    return lp_string_cell(lp_wait_reason_name((unsigned)context->field.integer));
}

static lp_cell awaited_by_group(const void *row, lp_cell_context *context) {
    const lp_wait_group *group = row;
    const char *detail =
        *group->object || group->key.reason != LAPSE_WAIT_OTHER ? group->object : group->call;
    if (group->key.reason == LP_WAIT_SHORT)
        return lp_string_cell("(under 1 ms)");
    if (strncmp(detail, "pipe:[", strlen("pipe:[")) == 0)
        detail += strlen("pipe:");
    return lp_format_cell(context, LP_CELL_TEXT, "%s%s%s%s", lp_wait_reason_name(group->key.reason),
                          *detail ? " " : "", detail,
                          *detail && group->has_other_objects ? " and others" : "");
}

static lp_cell waker_of_group(const void *row, lp_cell_context *context) {
    const lp_wait_group *group = row;
    return lp_format_cell(context, LP_CELL_TEXT, "%s%s", group->waker,
                          group->key.is_inferred ? " (inferred)" : "");
}

#define REASON_MEANING "what it was blocked on; [Waits](waits.md#reasons) lists the values"
#define FUNCTION_MEANING "the innermost function that is not the C library's or the runtime's"
#define BEHIND_MEANING "the thread that ended the wait, or that held the mutex"
#define INFERRED_MEANING "whether only timing suggests that thread"

/* clang-format off */
#define GROUP(member) LP_FIELD(lp_wait_group, member)
#define GROUP_VIA(getter, member) LP_FIELD_VIA(getter, lp_wait_group, member)
const lp_column lp_wait_group_columns[] = {
    {"total_ns", LP_AS_DURATION, GROUP(total_ns), "all waits that are alike", .title = "waited"},
    {"count", LP_AS_COUNT, GROUP(count), LP_LIKEWISE, .title = "waits"},
    {"max_ns", LP_AS_DURATION, GROUP(max_ns), "the longest, and when it began", .title = "longest"},
    {"longest_start_ns", LP_AS_TIME, GROUP(longest_start), LP_LIKEWISE},
    LP_PID_COLUMN(GROUP(track)),
    {"thread", LP_AS_TRACK, GROUP(track), "threads of one name count as one", LP_SHORT_TITLE("thread")},
    {"reason", LP_AS_TEXT, GROUP_VIA(reason_of, key.reason), REASON_MEANING},
    {"call", LP_AS_TEXT, GROUP(call), "the system call", LP_OR_NULL},
    {"object", LP_AS_TEXT, GROUP(object), "the file, socket or lock of the longest", LP_OR_NULL},
    {NULL, LP_AS_TEXT, LP_GOT_BY(awaited_by_group), LP_SHORT_TITLE("on")},
    {"behind_thread", LP_AS_TEXT, GROUP(waker), BEHIND_MEANING, LP_OR_NULL},
    {"inferred", LP_AS_BOOL, GROUP(key.is_inferred), INFERRED_MEANING},
    {NULL, LP_AS_TEXT, LP_GOT_BY(waker_of_group), LP_SHORT_TITLE("behind")},
    {"zone", LP_AS_SITE, GROUP(key.zone_site), "the innermost zone around them", LP_SHORT_TITLE("zone")},
    {"function", LP_AS_TEXT, GROUP_VIA(function_of, key.stack), FUNCTION_MEANING, LP_SHORT_TITLE("in")},
    {"place", LP_AS_TEXT, GROUP_VIA(place_of, key.stack), "the file and line in that", .title = "where",
     .flags = LP_MAY_SHORTEN | LP_FAINT},
    {"stack", LP_AS_STACK, GROUP(key.stack), "a line for each call, innermost first",
     .when = LP_WITH_WAIT_STACKS},
    {0}};

#define TOTAL(member) LP_FIELD(lp_wait_stats, member)
const lp_column lp_wait_total_columns[] = {
    {"count", LP_AS_COUNT, TOTAL(profile.all.samples), "all waits that were chosen"},
    {"total_ns", LP_AS_DURATION, TOTAL(profile.all.ns), LP_LIKEWISE},
    {"short_count", LP_AS_COUNT, TOTAL(brief.samples), "those of under a millisecond"},
    {"short_ns", LP_AS_DURATION, TOTAL(brief.ns), LP_LIKEWISE},
    {"unseen_count", LP_AS_COUNT, TOTAL(unseen.samples), "the longer ones that have no stack"},
    {"unseen_ns", LP_AS_DURATION, TOTAL(unseen.ns), LP_LIKEWISE},
    {0}};
/* clang-format on */

static void open_waits(lp_rows *rows) {
    rows->cursor = lp_wait_cursor_open(rows->context.trace, &rows->filter);
    rows->failed = !rows->cursor;
}

static const void *next_wait(lp_rows *rows) {
    return lp_wait_cursor_next(rows->cursor);
}

static void close_waits(lp_rows *rows) {
    rows->failed |= !lp_wait_cursor_close(rows->cursor);
}

static lp_cell object_of(const void *row, lp_cell_context *context) {
    lp_put_wait_object(&context->scratch, row);
    return lp_scratch_cell(context, LP_CELL_TEXT);
}

/* clang-format off */
#define WAIT(member) LP_FIELD(lp_blocked_wait, member)
LP_GETTER(duration_of, lp_blocked_wait, lp_int_cell(row->end - row->begin))
LP_GETTER(ending_of, lp_blocked_wait, lp_string_cell(lp_wait_ending_name(row->ending)))
LP_GETTER(waker_of, lp_blocked_wait,
          row->outside_waker.size ? lp_text_cell(row->outside_waker) : lp_int_cell(row->waker))

/* A row is an lp_listed_wait, which starts with an lp_blocked_wait. */
const lp_table lp_waits_tables[] = {
    {"waits", "a time in which a thread was blocked", LP_COLUMNS(
        LP_THREAD_COLUMN(lp_blocked_wait),
        {"start_ns", LP_AS_TIME, WAIT(begin), "when it left the processor", LP_BOUNDS},
        {"end_ns", LP_AS_TIME, WAIT(end), "when it ran again, or was last seen", LP_BOUNDS},
        {"duration_ns", LP_AS_DURATION, LP_GOT_BY(duration_of), "from start_ns to end_ns"},
        {"reason", LP_AS_TEXT, LP_FIELD_VIA(reason_of, lp_blocked_wait, reason),
         "what it was blocked on; short if for under 1 ms"},
        {"call", LP_AS_TEXT, WAIT(call), "the system call", LP_OR_NULL},
        {"object", LP_AS_TEXT, LP_GOT_BY(object_of), "the file, socket or lock", LP_OR_NULL},
        {"ended_by", LP_AS_TEXT, LP_GOT_BY(ending_of), "thread, timeout or interrupt, if it is known"},
        {"behind_thread", LP_AS_THREAD, LP_GOT_BY(waker_of), BEHIND_MEANING},
        {"inferred", LP_AS_BOOL, WAIT(is_inferred), INFERRED_MEANING},
        LP_ZONE_COLUMN(lp_listed_wait),
        {"function", LP_AS_TEXT, LP_FIELD_VIA(function_of, lp_blocked_wait, stack), FUNCTION_MEANING,
         .topics = LP_ABOUT_STACKS},
        LP_STACK_COLUMNS(WAIT(stack)),
        {"behind_thread_id", LP_AS_THREAD_ID, WAIT(waker), "joins threads.id"},
        LP_TRACK_ID_COLUMNS(lp_blocked_wait), LP_ZONE_ID_COLUMN(lp_listed_wait)),
     LP_ABOUT(SWITCHES) | LP_ABOUT(WAITS), 0, open_waits, next_wait, close_waits,
     .first = LAPSE_EVENT_SWITCH_OUT, .last = LAPSE_EVENT_SWITCH_OUT},
    {0}};
/* clang-format on */
