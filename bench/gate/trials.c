/* gate_trials LABEL ZONE TRIALS TRACE...: rows of rates from a pool of runs; with no arguments, the
 * table's head.
 *
 * Each trace is measured once, as `lapse diff` does it, and each trial compares runs that are drawn
 * at random. A trace's name starts with its variant. With the variable VERBOSE, wrong answers go to
 * standard error. */
#include "compare/diff.h"
#include "compare/wording.h"
#include "query/names.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#define THRESHOLD 0.1
#define ALL_SLOWER 1.15

enum {
    MOST_TRACES = 256
};

typedef enum variant {
    UNCHANGED,
    SLOWER_25,
    SLOWER_15,
    HITCH,
    ALL_ALIKE, /* the unchanged runs once more, with all times stretched */
    VARIANTS
} variant;

static const char *const prefixes[] = {"unchanged", "slower25", "slower15", "hitch", "unchanged"};

typedef struct run_pool {
    lp_measurement runs[VARIANTS][MOST_TRACES];
    size_t counts[VARIANTS];
} run_pool;

static void stretch_series(lp_series *series) {
    for (size_t i = 0; i < lp_count_slices(series->units, series->shift); i++) {
        series->slices[i].ns *= ALL_SLOWER;
        series->slices[i].own_ns *= ALL_SLOWER;
        series->slices[i].blocked_ns *= (float)ALL_SLOWER;
        series->slices[i].shortest_ns *= (float)ALL_SLOWER;
        series->slices[i].longest_ns *= (float)ALL_SLOWER;
    }
}

static void stretch(lp_measurement *run) {
    for (lp_measured_zone *zone = run->zones; zone < run->zones + run->zone_count; zone++) {
        stretch_series(&zone->by_call);
        stretch_series(&zone->by_frame);
        zone->ns *= ALL_SLOWER;
        zone->own_ns *= ALL_SLOWER;
        zone->blocked_ns *= ALL_SLOWER;
    }
    for (size_t i = 0; i < run->calls.count; i++)
        ((lp_measured_call *)run->calls.all)[i].ns *= ALL_SLOWER;
    for (size_t i = 0; i < run->amount_count; i++)
        run->amounts[i].value *= run->amounts[i].kind == LP_PEAK_MEMORY ? 1 : ALL_SLOWER;
    run->frame_ns *= ALL_SLOWER;
    run->length_ns *= ALL_SLOWER;
    run->preempted_ns *= ALL_SLOWER;
}

static void add_trace(run_pool *pool, const char *path, bool uses_switches) {
    lapse_error error;
    lapse_trace *trace = lapse_trace_open(path, 0, &error);
    if (!trace)
        errx(1, "%s", error.text);
    for (variant which = 0; which < VARIANTS; which++) {
        if (strncmp(lp_base_name(path), prefixes[which], strlen(prefixes[which])) != 0)
            continue;
        lp_measurement *run = &pool->runs[which][pool->counts[which]++];
        if (!lp_measure(trace, &(lp_measuring){LP_FILTER_ALL, NULL, uses_switches}, run))
            errx(1, "out of memory");
        if (which == ALL_ALIKE)
            stretch(run);
    }
    lapse_trace_close(trace);
}

static void shuffle(size_t *order, size_t count) {
    static unsigned short seed[3];
    for (size_t i = 0; i < count; i++) {
        size_t other = (size_t)(erand48(seed) * (double)(i + 1));
        order[i] = i == other ? i : order[other];
        order[other] = i;
    }
}

/* No recording is on both sides. */
static lp_diff_request draw(const run_pool *pool, variant which, size_t runs) {
    lp_diff_request request = {
        .before = runs, .count = 2 * runs, .threshold = THRESHOLD, .risk = LP_USUAL_RISK};
    size_t before[MOST_TRACES], after[MOST_TRACES];
    if (pool->counts[UNCHANGED] < 2 * runs || pool->counts[which] < runs)
        errx(1, "the pool is too small");
    shuffle(before, pool->counts[UNCHANGED]);
    shuffle(after, pool->counts[which]);
    for (size_t i = 0; i < runs; i++) {
        request.runs[i] = &pool->runs[UNCHANGED][before[i]];
        request.runs[runs + i] =
            &pool->runs[which]
                       [which == UNCHANGED || which == ALL_ALIKE ? before[runs + i] : after[i]];
    }
    return request;
}

static bool names(const lp_diff *diff, const char *cause) {
    for (size_t i = 0; i < lp_count_findings(diff); i++) {
        const lp_finding *found = lp_finding_at(diff, i);
        if (found->is_cause &&
            (cause ? strcmp(found->label.bytes, cause) == 0 : found->aspect == LP_OF_ALL_ZONES))
            return true;
    }
    return false;
}

static void tell(void *unused, lp_sentence_kind kind, const char *text) {
    (void)unused;
    fprintf(stderr, "%s%s\n", kind == LP_HEADLINE ? "" : "    ", text);
}

/* For an unchanged build, how often it fails or is undecided; else how often the cause is named, or
 * it passes as the same. */
static void print_rates(const run_pool *pool, variant which, size_t runs, const char *zone,
                        long trials) {
    long first = 0, second = 0;
    for (long trial = 0; trial < trials; trial++) {
        lp_diff_request request = draw(pool, which, runs);
        lp_diff diff;
        if (!lp_diff_compute(&request, &diff))
            errx(1, "out of memory");
        bool counts = which == UNCHANGED ? diff.verdict == LP_SLOWER
                                         : names(&diff, which == ALL_ALIKE ? NULL : zone);
        first += counts;
        second += diff.verdict == (which == UNCHANGED ? LP_UNDECIDED : LP_SAME);
        if (counts == (which == UNCHANGED) && getenv("VERBOSE")) {
            fprintf(stderr, "%s, %zu a side: ", which == ALL_ALIKE ? "all" : prefixes[which], runs);
            lp_describe_diff(&diff, tell, NULL);
        }
        lp_diff_free(&diff);
    }
    printf(" %.3g (%.3g) |", 100 * (double)first / (double)trials,
           100 * (double)second / (double)trials);
}

int main(int count, char **arguments) {
    if (count < 5 || count > MOST_TRACES) {
        puts("| Program | Time | One run a side: 25 % slower | Unchanged | Three: 15 % slower | A "
             "hitch | All 15 % slower | Unchanged |\n"
             "|---|---|--:|--:|--:|--:|--:|--:|");
        return 0;
    }
    static run_pool pool;
    long trials = strtol(arguments[3], NULL, 10);
    for (int uses_switches = 1; uses_switches >= 0; uses_switches--) {
        for (int i = 4; i < count; i++)
            add_trace(&pool, arguments[i], uses_switches);
        printf("| %s | %s |", arguments[1], uses_switches ? "running" : "elapsed");
        print_rates(&pool, SLOWER_25, 1, arguments[2], trials);
        print_rates(&pool, UNCHANGED, 1, arguments[2], trials);
        for (variant which = SLOWER_15; which <= VARIANTS; which++)
            print_rates(&pool, which % VARIANTS, 3, arguments[2], trials);
        printf("\n");
        for (variant which = 0; which < VARIANTS; which++)
            while (pool.counts[which])
                lp_measurement_free(&pool.runs[which][--pool.counts[which]]);
    }
    return 0;
}
