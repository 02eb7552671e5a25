/* lapse counters: page faults and the processor's counters, by function and by zone. */
#include "cli/table.h"
#include "cli/trace_input.h"
#include "kinds/counters/tally.h"
#include "query/names.h"
#include "store/calls.h"
#include "text/units.h"

#include <math.h>
#include <stdlib.h>

/* With more counters than this, people get self or total but not both. */
#define MOST_SIDE_BY_SIDE 2

/* The conditions of the columns. The ratio comes after the counters. */
#define RATIO LP_COUNTERS
#define IS_RECORDED(counter) (1u << (counter))
#define SHOWS_SELF(counter) (IS_RECORDED(counter) << (RATIO + 1))
#define SHOWS_TOTAL(counter) (SHOWS_SELF(counter) << (RATIO + 1))

typedef struct counters_job {
    lp_report *report;
    lapse_trace *trace;
    lp_patterns names;
    lp_counter_tally tally;
    lapse_counter order;
    bool by_total;
    size_t limit;
} counters_job;

static lp_cell ratio_cell(const lp_counted *counts, lp_cell_context *context) {
    double ratio = lp_instructions_per_cycle(counts);
    return isnan(ratio)          ? LP_NULL_CELL
           : context->for_people ? lp_format_cell(context, LP_CELL_NUMERAL, "%.2f", ratio)
                                 : lp_real_cell(ratio);
}

typedef struct counter_row {
    const char *name;
    uint64_t count, scaled, cut, lost;
} counter_row;

/* clang-format off */
LP_GETTER(self_ratio, lp_tally_row, ratio_cell(&row->self, context))
LP_GETTER(total_ratio, lp_tally_row, ratio_cell(&row->total, context))
#define COUNTER(key, counter, its_title, self_meaning, total_meaning) \
    {key, LP_AS_COUNT, LP_FIELD(lp_tally_row, self.of[LAPSE_COUNTER_##counter]), self_meaning, \
     .title = its_title, .when = IS_RECORDED(LAPSE_COUNTER_##counter), \
     .title_when = SHOWS_SELF(LAPSE_COUNTER_##counter)}, \
    {"total_" key, LP_AS_COUNT, LP_FIELD(lp_tally_row, total.of[LAPSE_COUNTER_##counter]), \
     total_meaning, .title = "total " its_title, .when = IS_RECORDED(LAPSE_COUNTER_##counter), \
     .title_when = SHOWS_TOTAL(LAPSE_COUNTER_##counter)}
#define LIKEWISE(key, counter, its_title) COUNTER(key, counter, its_title, LP_LIKEWISE, LP_LIKEWISE)
#define COUNTER_COLUMNS(meaning) \
    COUNTER("page_faults", PAGE_FAULTS, "faults", meaning, LP_LIKEWISE), \
    LIKEWISE("major_faults", MAJOR_FAULTS, "major faults"), \
    LIKEWISE("cycles", CYCLES, "cycles"), \
    LIKEWISE("instructions", INSTRUCTIONS, "instructions"), \
    LIKEWISE("cache_references", CACHE_REFERENCES, "cache refs"), \
    LIKEWISE("cache_misses", CACHE_MISSES, "cache misses"), \
    LIKEWISE("branches", BRANCHES, "branches"), \
    LIKEWISE("branch_misses", BRANCH_MISSES, "branch misses"), \
    {"ipc", LP_AS_REAL, LP_GOT_BY(self_ratio), "instructions per cycle; null if either is 0", \
     .title = "IPC", .when = IS_RECORDED(RATIO), .title_when = SHOWS_SELF(RATIO)}, \
    {"total_ipc", LP_AS_REAL, LP_GOT_BY(total_ratio), LP_LIKEWISE, .title = "total IPC", \
     .when = IS_RECORDED(RATIO), .title_when = SHOWS_TOTAL(RATIO)}

#define FUNCTION lp_function_of(context->trace, row->id)
LP_GETTER(function_name, lp_tally_row, lp_string_cell(FUNCTION->name))
LP_GETTER(function_module, lp_tally_row, lp_int_cell(FUNCTION->module))
static const lp_column function_columns[] = {
    {"name", LP_AS_TEXT, LP_GOT_BY(function_name), "the function", LP_SHORT_TITLE("function")},
    COUNTER_COLUMNS("in its own code, and with what it called; only the recorded counters"),
    {"module", LP_AS_FILE, LP_GOT_BY(function_module), "its executable or library"},
    {0}};

LP_GETTER(site_name, lp_tally_row, row->id ? lp_int_cell(row->id)
                                           : lp_string_cell("(outside zones)"))
static const lp_column zone_columns[] = {
    {"name", LP_AS_SITE, LP_GOT_BY(site_name), "the site, or `(outside zones)`",
     LP_SHORT_TITLE("zone")},
    COUNTER_COLUMNS("outside its children, and with them; only the recorded counters"),
    LP_FILE_COLUMNS(LP_FIELD(lp_tally_row, id)),
    {0}};

#define SUM(member) LP_FIELD(counter_row, member)
static const lp_column counter_columns[] = {
    {"name", LP_AS_TEXT, SUM(name), "as in `--counters`"},
    {"count", LP_AS_COUNT, SUM(count), "what the functions' own counts add up to"},
    {"scaled", LP_AS_COUNT, SUM(scaled), "of that, what scaling for multiplexing has added"},
    {"cut", LP_AS_COUNT, SUM(cut), "of that, what has a stack that is cut short"},
    {"lost", LP_AS_COUNT, SUM(lost), "what was dropped besides, and is in no row"},
    {0}};
/* clang-format on */

static double percent_of(uint64_t part, uint64_t whole) {
    return 100.0 * (double)part / (double)LP_MAX(whole, 1);
}

static void describe_counter(lp_report *report, const counter_row *sum) {
    lp_buffer line = {0};
    lp_put_format(&line, "%s %s", lp_count_label(sum->count).text, sum->name);
    if (sum->scaled)
        lp_put_format(&line, ", scaled up from %.0f%% of the time",
                      percent_of(sum->count - sum->scaled, sum->count));
    if (sum->cut)
        lp_put_format(&line, "; the callers of %.1f%% are not all known",
                      percent_of(sum->cut, sum->count));
    if (sum->lost)
        lp_put_format(&line, "; %s more were dropped", lp_count_label(sum->lost).text);
    lp_require_memory(!line.failed);
    lp_report_line(report, sum->lost ? LP_STYLE_BAD : LP_STYLE_PLAIN, "%s", lp_buffer_chars(&line));
    lp_buffer_free(&line);
}

static void write_sums(const counters_job *job) {
    const lp_counter_tally *tally = &job->tally;
    counter_row sums[LP_COUNTERS];
    size_t count = 0;
    for (unsigned i = 0; i < LP_COUNTERS; i++)
        if (tally->recorded & IS_RECORDED(i))
            sums[count++] = (counter_row){lp_counter_name(i), tally->all.of[i], tally->scaled.of[i],
                                          tally->cut.of[i], tally->lost.of[i]};
    if (job->report->format == LP_REPORT_JSON)
        LP_WRITE_TABLE(job->report, sums, count, count, "counters", counter_columns, job->trace);
    for (size_t i = 0; i < count; i++)
        describe_counter(job->report, &sums[i]);
    double ratio = lp_instructions_per_cycle(&tally->all);
    if (!isnan(ratio))
        lp_report_line(job->report, LP_STYLE_PLAIN, "%.2f instructions per cycle", ratio);
    if (!count)
        lp_report_line(job->report, LP_STYLE_PLAIN,
                       "The trace has no counters. Record them with lapse record --counters LIST.");
}

static unsigned conditions_of(const counters_job *job) {
    const unsigned both =
        IS_RECORDED(LAPSE_COUNTER_CYCLES) | IS_RECORDED(LAPSE_COUNTER_INSTRUCTIONS);
    unsigned recorded = job->tally.recorded;
    bool shows_both = __builtin_popcount(recorded) <= MOST_SIDE_BY_SIDE;
    recorded |= (recorded & both) == both ? IS_RECORDED(RATIO) : 0;
    return recorded | (shows_both || !job->by_total ? recorded * SHOWS_SELF(0) : 0) |
           (shows_both || job->by_total ? recorded * SHOWS_TOTAL(0) : 0);
}

static void write_rows(const counters_job *job, bool of_zones) {
    lp_tally_rows all = of_zones ? job->tally.zones : job->tally.functions;
    lp_sort_tally_rows(all, job->order, job->by_total);
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++) {
        uint32_t id = all.rows[i].id;
        if (lp_patterns_match(job->names,
                              lp_text_of(of_zones ? lp_name_of(job->trace, id)
                                                  : lp_function_of(job->trace, id)->name)))
            all.rows[count++] = all.rows[i];
    }
    if (count)
        lp_report_gap(job->report);
    LP_WRITE_TABLE(job->report, all.rows, count, job->limit, of_zones ? "zones" : "functions",
                   of_zones ? zone_columns : function_columns, job->trace, NULL,
                   conditions_of(job));
}

static lapse_counter chosen_order(const lp_arguments *arguments, const lp_counter_tally *tally) {
    const char *names[LP_COUNTERS + 1] = {0};
    for (unsigned i = 0; i < LP_COUNTERS; i++)
        names[i] = lp_counter_name(i);
    int order = lp_option_choice(arguments, "sort", names, (int)lp_usual_counter(tally));
    if (lp_option_given(arguments, "sort") && !(tally->recorded & IS_RECORDED(order)))
        lp_fail("cannot sort by %s: the trace does not have that counter", names[order]);
    return (lapse_counter)order;
}

static int run_counters(const lp_arguments *arguments) {
    lp_report report = lp_report_open(arguments);
    lapse_trace *trace = lp_trace_input_open(arguments->operands[0], 0);
    lp_filter filter = lp_trace_input_filter(arguments, trace);
    lp_zone_kinds inside = {.names = lp_option_patterns(arguments, "zone")};
    counters_job job = {&report, trace, filter.names,
                        .by_total = lp_option_given(arguments, "total"),
                        .limit = lp_row_limit(arguments, &report)};
    lp_require_memory(lp_tally_compute(trace, &filter, inside,
                                       lp_option_given(arguments, "inlined"), &job.tally));
    job.order = chosen_order(arguments, &job.tally);
    bool only_zones = lp_option_given(arguments, "zones");
    const lapse_trace_info *info = lapse_trace_get_info(trace);
    bool has_zones = info->zones || info->unfinished_zones;
    lp_json_begin_object(&report.json, NULL);
    write_sums(&job);
    if (only_zones || report.format == LP_REPORT_JSON ||
        (has_zones && report.format != LP_REPORT_CSV))
        write_rows(&job, true);
    if (!only_zones)
        write_rows(&job, false);
    lp_tally_free(&job.tally);
    free((void *)inside.names.patterns);
    return lp_finish_answer(arguments, &report, trace, &filter,
                            LP_ABOUT(COUNTERS) | LP_ABOUT_STACKS | LP_ABOUT_ZONES);
}

static const lp_option options[] = {
    {"zones", 0, NULL, "only the table of zones"},
    {"zone", 'z', "PATTERN",
     "only what was counted inside zones with this name, at any depth; may be repeated"},
    {"inlined", 0, NULL, "list functions that were inlined, too"},
    LP_OPTION_NAME("zones and functions"),
    LP_OPTIONS_TRACKS,
    LP_OPTIONS_RANGE,
    {"sort", 's', "COUNTER", "by this counter (default: cycles, or else the first)"},
    {"total", 0, NULL, "sort by, and show, the counts with children and called functions"},
    LP_OPTION_LIMIT,
    LP_OPTION_FORMAT,
    {0}};

static const lp_example examples[] = {
    {"Where the counts fell", "lapse counters run.lapse"},
    {"Who causes them in one kind of zone", "lapse counters run.lapse --zone physics --total"},
    {0}};

static const lp_keys keys[] = {
    {counter_columns, .list = "counters"},
    {zone_columns, .list = "zones", .conditions = IS_RECORDED(RATIO + 1) - 1},
    {function_columns, .list = "functions", .conditions = IS_RECORDED(RATIO + 1) - 1},
    {0}};

const lp_command lp_counters_command = {
    .name = "counters",
    .summary = "page faults, cycles, instructions and misses, by zone and function",
    .usage = "TRACE [OPTION]...",
    .description = "Shows what lapse record --counters counted in each zone and function: by "
                   "itself, and in total with its children or what it called. With cycles and "
                   "instructions it adds instructions per cycle (IPC).",
    .options = options,
    .examples = examples,
    .keys = keys,
    .min_operands = 1,
    .max_operands = 1,
    .run = run_counters};
