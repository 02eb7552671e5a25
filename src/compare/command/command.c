/* lapse diff: what got slower between runs before a change and after it, with a gate for CI. */
#include "cli/progress_bar.h"
#include "cli/table.h"
#include "cli/trace_input.h"
#include "compare/command/output.h"
#include "compare/command/recording.h"
#include "compare/diff.h"
#include "kinds/frames/options.h"
#include "kinds/switches/intervals.h"
#include "os/folders.h"
#include "os/os.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#define EXIT_REGRESSION 1
#define EXIT_UNDECIDED 3
#define TOPICS LP_ABOUT_ZONES

/* For --run. It looks after every pair of runs, so each look may take only a part of the risk. */
#define USUAL_TIME_LIMIT_NS (300 * LP_SECOND)
#define FEWEST_PAIRS 3
#define PAIRS_FOR_A_CLOSE_CALL 10
#define RISK_OF_A_LOOK (LP_USUAL_RISK / 5)

typedef struct diff_side {
    lp_measurement runs[LP_MOST_RUNS_A_SIDE];
    size_t count;
    /* They stay open for their warnings. Of recorded runs, that is only the last. */
    lapse_trace *traces[LP_MOST_RUNS_A_SIDE];
    const char *names[LP_MOST_RUNS_A_SIDE];
    size_t open_count;
} diff_side;

typedef struct diff_job {
    const lp_arguments *arguments;
    lp_diff_request request;
    lp_limits limits;
    diff_side sides[2];
    lp_diff diff;
} diff_job;

static void add_run(diff_job *job, bool is_after, size_t place, bool uses_switches) {
    diff_side *side = &job->sides[is_after];
    lapse_trace *trace = side->traces[place];
    lp_measuring how = {lp_trace_input_filter(job->arguments, trace),
                        lp_option_text(job->arguments, "frame-set"), uses_switches};
    if (how.frame_set) {
        lp_frame_sets sets;
        lp_require_memory(lp_frame_sets_load(trace, &sets));
        lp_option_frame_set(job->arguments, trace, &sets, &how.filter);
        free(sets.sets);
    }
    if (is_after)
        lp_measure_limits(&job->limits, job->arguments, trace, side->names[place], &how.filter);
    if (job->sides[0].open_count)
        lp_require_memory(lp_measure(trace, &how, &side->runs[side->count++]));
    lp_trace_input_filter_free(&how.filter);
}

static void compare(diff_job *job) {
    lp_diff_request *request = &job->request;
    request->before = job->sides[0].count;
    request->count = 0;
    for (const diff_side *side = job->sides; side < job->sides + 2; side++)
        for (size_t i = 0; i < side->count; i++)
            request->runs[request->count++] = &side->runs[i];
    lp_diff_free(&job->diff);
    lp_require_memory(lp_diff_compute(request, &job->diff));
}

static void compare_traces(diff_job *job, unsigned before) {
    const lp_arguments *arguments = job->arguments;
    size_t with_switches = 0;
    for (unsigned i = 0; i < arguments->operand_count; i++) {
        diff_side *side = &job->sides[i >= before];
        side->names[side->open_count] = arguments->operands[i];
        side->traces[side->open_count] = lp_trace_input_open(arguments->operands[i], 0);
        with_switches += lp_trace_has_switches(side->traces[side->open_count++]);
    }
    bool uses_switches = with_switches == arguments->operand_count;
    if (with_switches && !uses_switches)
        lp_notify("only some of the traces have context switches, so elapsed time is compared");
    for (int is_after = 0; is_after < 2; is_after++)
        for (size_t i = 0; i < job->sides[is_after].open_count; i++)
            add_run(job, is_after, i, uses_switches);
    if (before)
        compare(job);
}

static void record_run(diff_job *job, bool is_after) {
    diff_side *side = &job->sides[is_after];
    char name[32];
    snprintf(name, sizeof name, "%s-%zu.lapse", is_after ? "after" : "before", side->count + 1);
    lapse_trace_close(side->traces[0]);
    side->names[0] = job->arguments->operands[is_after];
    side->traces[0] = lp_record_run(side->names[0], lp_option_text(job->arguments, "keep"), name);
    side->open_count = 1;
    add_run(job, is_after, 0,
            job->sides[0].count ? job->sides[0].runs->uses_switches
                                : lp_trace_has_switches(side->traces[0]));
}

/* A slowdown whose interval reaches below the threshold gets some more runs to prove itself. */
static bool is_settled(const lp_diff *diff) {
    bool is_clear = diff->verdict == LP_SAME || !lp_has_compared(diff);
    for (size_t i = 0; i < lp_count_findings(diff); i++) {
        const lp_finding *found = lp_finding_at(diff, i);
        is_clear |=
            found->is_cause && (found->verdict == LP_ADDED || found->low > diff->threshold ||
                                diff->after_runs >= PAIRS_FOR_A_CLOSE_CALL);
    }
    return is_clear && diff->after_runs >= FEWEST_PAIRS;
}

static void compare_commands(diff_job *job) {
    const char *folder = lp_option_text(job->arguments, "keep");
    int64_t limit_ns = lp_option_duration(job->arguments, "time-limit", USUAL_TIME_LIMIT_NS);
    int error = folder ? lp_os_make_folder(folder) : 0;
    if (error && (error != EEXIST || lp_os_path_kind(folder) != LP_PATH_FOLDER))
        lp_fail("cannot make the folder %s: %s", folder, strerror(error));
    job->request.risk = RISK_OF_A_LOOK;
    int64_t start = lp_os_monotonic_ns(), pairs = 0, taken;
    do {
        /* Each side goes first in turn, which evens out a machine that is warming up. */
        record_run(job, pairs % 2);
        record_run(job, ++pairs % 2);
        compare(job);
        taken = lp_os_monotonic_ns() - start;
    } while (!is_settled(&job->diff) && pairs < LP_MOST_RUNS_A_SIDE &&
             taken + taken / pairs <= limit_ns);
    if (job->diff.verdict == LP_UNDECIDED && lp_has_compared(&job->diff) &&
        pairs < LP_MOST_RUNS_A_SIDE)
        lp_notify("the time limit of %s allows no more runs; --time-limit sets it",
                  lp_duration_label(limit_ns).text);
}

/* How many of the operands are the earlier side. */
static unsigned count_before(const lp_arguments *arguments, bool has_limits) {
    unsigned count = arguments->operand_count, before = count / 2, splits = 0;
    for (unsigned i = 0; i < arguments->given_count; i++)
        if (strcmp(arguments->given[i].option->name, "vs") == 0) {
            before = arguments->given[i].operands_before;
            splits++;
        }
    if (lp_option_given(arguments, "run") && (count != 2 || before != 1))
        lp_fail_usage(arguments,
                      "--run takes one command a side, each in quotes: --run 'OLD' --vs 'NEW'");
    if (splits > 1)
        lp_fail_usage(arguments, "--vs goes once, between the two sides");
    if (!splits && count > 2)
        lp_fail_usage(arguments, "put --vs between the runs before and those after");
    if (before == count || (!before && !has_limits))
        lp_fail_usage(arguments,
                      "too few arguments; name a trace before the change and one after it");
    if (!before && lp_option_given(arguments, "fail-above"))
        lp_fail_usage(arguments, "--fail-above needs a trace from before the change");
    if (LP_MAX(before, count - before) > LP_MOST_RUNS_A_SIDE)
        lp_fail_usage(arguments, "a side has at most %d runs", LP_MOST_RUNS_A_SIDE);
    return before;
}

static void require_with(const lp_arguments *arguments, const char *option, const char *needed) {
    if (lp_option_given(arguments, option) && !lp_option_given(arguments, needed))
        lp_fail_usage(arguments, "--%s goes with --%s", option, needed);
}

static int exit_status_of(const diff_job *job) {
    bool is_gate = lp_option_given(job->arguments, "fail-above");
    if (is_gate && !lp_has_compared(&job->diff))
        lp_fail("%s and %s have no zone in common, so there is nothing to judge",
                job->sides[0].names[0], job->sides[1].names[0]);
    if (lp_count_missed_limits(&job->limits) || (is_gate && job->diff.verdict == LP_SLOWER))
        return EXIT_REGRESSION;
    return lp_option_given(job->arguments, "fail-undecided") && job->diff.verdict == LP_UNDECIDED
               ? EXIT_UNDECIDED
               : 0;
}

static int finish(diff_job *job, lp_report *report) {
    lp_json_begin_array(&report->json, "trace_warnings");
    for (const diff_side *side = job->sides; side < job->sides + 2; side++)
        for (size_t i = 0; i < side->open_count; i++)
            lp_report_trace_warnings(report, side->traces[i], side->names[i], TOPICS);
    lp_json_end_array(&report->json);
    lp_json_end_object(&report->json);
    int status = lp_report_close(report);
    for (diff_side *side = job->sides; side < job->sides + 2; side++) {
        for (size_t i = 0; i < side->open_count; i++)
            lp_trace_input_close_about(side->traces[i], side->names[i], TOPICS);
        for (size_t i = 0; i < side->count; i++)
            lp_measurement_free(&side->runs[i]);
    }
    lp_diff_free(&job->diff);
    lp_limits_free(&job->limits);
    return status;
}

static int run_diff(const lp_arguments *arguments) {
    static const char *const measures[] = {"call", "total", NULL};
    lp_report report = lp_report_open(arguments);
    size_t limit = lp_row_limit(arguments, &report);
    const char *gate = lp_option_text(arguments, "fail-above");
    diff_job job = {
        arguments,
        {.threshold = gate ? lp_fraction_of("fail-above", gate, INFINITY) : LP_USUAL_THRESHOLD,
         .risk = LP_USUAL_RISK,
         .has_one_aspect = lp_option_given(arguments, "by"),
         .aspect = lp_option_choice(arguments, "by", measures, 0) ? LP_OF_TOTAL : LP_OF_CALL},
        .limits = lp_read_limits(arguments)};
    unsigned before = count_before(arguments, job.limits.count);
    require_with(arguments, "fail-undecided", "fail-above");
    require_with(arguments, "time-limit", "run");
    require_with(arguments, "keep", "run");
    if (lp_option_given(arguments, "run"))
        compare_commands(&job);
    else
        compare_traces(&job, before);
    report.exit_status = exit_status_of(&job);
    lp_json_begin_object(&report.json, NULL);
    lp_write_diff(&report, before ? &job.diff : NULL, &job.limits, limit);
    return finish(&job, &report);
}

static const lp_option options[] = {
    {"vs", 0, NULL, "goes between the runs before the change and those after it"},
    {"fail-above", 0, "PERCENT",
     "exit with 1 if anything got worse by more than this and by more than the noise"},
    {"fail-undecided", 0, NULL, "exit with 3 if the runs cannot decide that"},
    {"by", 0, "MEASURE",
     "judge zones only, and only by call (a typical one) or by total (all calls together)"},
    {"run", 0, NULL, "the two sides are shell commands: record them in turn until that decides"},
    {"time-limit", 0, "TIME", "start no runs that would end after this time (default: 5min)"},
    {"keep", 0, "FOLDER", "keep the traces of those runs there, in place of any of the same name"},
    {"max-frame", 0, "STATISTIC=TIME",
     "exit with 1 if the later frames exceed this, as in p99=16ms; may be repeated"},
    {"max-zone", 0, "PATTERN:STATISTIC=TIME", "or if a zone does, as in physics:mean=2ms"},
    {"max-memory", 0, "[POOL=]SIZE", "or if the peak of a memory pool does"},
    LP_OPTION_NAME("zones"),
    LP_OPTIONS_TRACKS,
    LP_OPTIONS_RANGE,
    LP_OPTION_LIMIT,
    LP_OPTION_FORMAT,
    {0}};

static const lp_example examples[] = {
    {"What changed", "lapse diff main.lapse branch.lapse"},
    {"Fail a CI job, and write a comment for the pull request",
     "lapse diff main-*.lapse --vs branch-*.lapse --fail-above 10% --format markdown"},
    {"Record as many runs as that takes",
     "lapse diff --run './old/game 100' --vs './new/game 100' --fail-above 10%"},
    {"Leave out the warm-up", "lapse diff main.lapse branch.lapse --frames 100:"},
    {"Only check budgets", "lapse diff branch.lapse --max-frame p99=16ms --max-memory 512M"},
    {0}};

const lp_command lp_diff_command = {
    .name = "diff",
    .summary = "what got slower or faster between runs, and whether budgets are kept",
    .usage = "BEFORE AFTER [OPTION]...\n"
             "BEFORE... --vs AFTER... [OPTION]...\n"
             "--run 'OLD COMMAND' --vs 'NEW COMMAND' [OPTION]...",
    .description =
        "Compares runs before a change with runs after it, and names what causes a slowdown: "
        "slower calls, more calls, hitches, more blocking, new zones, or all zones alike. It also "
        "compares frames, sampled functions and memory. Zones are matched by name, so code may "
        "move. A change counts only if it stands out from the noise, which is learnt from the "
        "runs; three a side, recorded with --context-switches, usually decide at 10%.\n\n"
        "The exit status is 1 for a regression under --fail-above or a missed budget, 2 for an "
        "error, 3 under --fail-undecided, and otherwise 0.",
    .options = options,
    .examples = examples,
    .keys = lp_diff_keys,
    .min_operands = 1,
    .max_operands = UINT_MAX,
    .run = run_diff};
