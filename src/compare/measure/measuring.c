#include "compare/measure/measuring.h"

#include "compare/measure/zone_pass.h"
#include "kinds/frames/stats.h"
#include "kinds/memory/stats.h"
#include "kinds/samples/profile.h"
#include "query/names.h"
#include "query/overview.h"

#include <math.h>
#include <stdlib.h>

#define FEWEST_FRAMES 8

static bool add_amount(lp_measurement *run, lp_amount amount) {
    lp_amount *added =
        lp_text_pool_keep(&run->texts, &amount.name) && lp_text_pool_keep(&run->texts, &amount.part)
            ? LP_APPEND(run->amounts, run->amount_count, run->amount_capacity)
            : NULL;
    if (added)
        *added = amount;
    return added;
}

/* ---- Frames ---- */

typedef struct frame_pass {
    uint64_t seen;
    lp_durations durations;
    lp_frame_edges *edges;
    bool failed;
} frame_pass;

static bool count_frame(void *context, const lp_frame *frame) {
    frame_pass *self = context;
    self->seen++;
    self->failed =
        !lp_frame_left_out(frame) && !lp_durations_add(&self->durations, lp_frame_duration(frame));
    return !self->failed;
}

static bool note_edge(void *context, const lp_frame *frame) {
    frame_pass *self = context;
    lp_frame_edges *edges = self->edges;
    if (++self->seen >> edges->shift > edges->count)
        edges->ends[edges->count++] = frame->end;
    return edges->count < LP_MOST_SLICES - 1;
}

/* From the ranks that lie one standard error to either side. */
static double error_of_percentile(const lp_durations *durations, double fraction) {
    double reach = sqrt(fraction * (1 - fraction) / (double)durations->count);
    double low = (double)lp_durations_percentile(durations, fmax(fraction - reach, 0));
    double high = (double)lp_durations_percentile(durations, fmin(fraction + reach, 1));
    return log(fmax(high, 1) / fmax(low, 1)) / 2;
}

static bool add_percentiles(lapse_trace *trace, const lp_frame_question *question,
                            const lp_durations *durations, lp_measurement *run) {
    static const struct {
        const char *name;
        double fraction;
        lp_frame_percentile which;
    } wanted[] = {
        {"p50", 0.5, LP_FRAME_P50}, {"p95", 0.95, LP_FRAME_P95}, {"p99", 0.99, LP_FRAME_P99}};
    lp_frame_stats stats;
    if (!lp_frame_stats_compute(trace, question, &stats))
        return false;
    free(stats.worst);
    run->frame_ns = (double)stats.percentiles[LP_FRAME_P50];
    run->frame_spread = log(fmax((double)stats.percentiles[LP_FRAME_P90], 1) /
                            fmax((double)stats.percentiles[LP_FRAME_P25], 1));
    bool added = true;
    /* With too few frames beyond it, a percentile is only the slowest one. */
    for (size_t i = 0; added && i < sizeof wanted / sizeof *wanted &&
                       (1 - wanted[i].fraction) * (double)stats.count > 1.5;
         i++)
        added =
            add_amount(run, (lp_amount){LP_FRAME_TIME, lp_text_of(wanted[i].name),
                                        .value = (double)stats.percentiles[wanted[i].which],
                                        .error = error_of_percentile(durations, wanted[i].fraction),
                                        .fraction = wanted[i].fraction});
    return added;
}

static bool measure_frames(lapse_trace *trace, const lp_measuring *request, lp_frame_edges *edges,
                           lp_measurement *run) {
    const lp_filter *filter = &request->filter;
    lp_frame_sets sets;
    if (!lp_frame_sets_load(trace, &sets))
        return false;
    const lp_frame_set *set = lp_frame_sets_find(trace, &sets, request->frame_set, filter);
    lp_frame_question question = {.set = set ? set->id : 0, .from = filter->from, .to = filter->to};
    free(sets.sets);
    frame_pass pass = {.edges = edges};
    bool measured = !question.set || (lp_frames_visit(trace, question.set, filter->from, filter->to,
                                                      count_frame, &pass) &&
                                      !pass.failed);
    if (measured && pass.durations.count >= FEWEST_FRAMES) {
        run->frames = pass.seen;
        edges->shift = lp_series_shift(run->frames + 1, LP_MOST_SLICES);
        pass.seen = 0;
        measured =
            lp_frames_visit(trace, question.set, filter->from, filter->to, note_edge, &pass) &&
            add_percentiles(trace, &question, &pass.durations, run);
    }
    lp_durations_free(&pass.durations);
    return measured;
}

/* ---- Samples and memory ---- */

static bool measure_functions(lapse_trace *trace, const lp_filter *filter, lp_measurement *run) {
    lp_profile profile = {0};
    if (!lapse_trace_count_events(trace, 0, LAPSE_EVENT_SAMPLE))
        return true;
    if (!lp_profile_compute(trace, filter, (lp_zone_kinds){0}, &profile))
        return false;
    run->sampled_ns = (double)profile.all.ns;
    run->sample_ns = run->sampled_ns / fmax((double)profile.all.samples, 1);
    lp_hot_spots spots = {0};
    lp_buffer room = {0};
    bool measured = lp_profile_spots(trace, &profile, LP_FUNCTIONS, LP_SPOTS_BY_SELF, &spots);
    for (size_t i = 0; measured && i < spots.count; i++) {
        const lp_hot_spot *spot = &spots.spots[i];
        measured = add_amount(
            run,
            (lp_amount){LP_SAMPLED_TIME, lp_text_of(lp_spot_name(trace, spot, LP_FUNCTIONS, &room)),
                        .value = (double)spot->self.ns, .inclusive = (double)spot->total.ns});
    }
    lp_buffer_free(&room);
    free(spots.spots);
    free(profile.stacks);
    return measured;
}

static bool add_peaks(const lapse_trace *trace, const lp_memory_totals *totals, size_t count,
                      bool are_parts, lp_measurement *run) {
    bool added = true;
    for (const lp_memory_totals *each = totals; added && each < totals + count; each++)
        added =
            (are_parts && !each->site) ||
            add_amount(run, (lp_amount){LP_PEAK_MEMORY, lp_text_of(lp_name_of(trace, each->pool)),
                                        lp_text_of(lp_name_of(trace, each->site)),
                                        .value = (double)each->peak_bytes});
    return added;
}

static bool measure_memory(lapse_trace *trace, const lp_filter *filter, lp_measurement *run) {
    lp_memory_stats stats;
    if (!lapse_trace_count_events(trace, 0, LAPSE_EVENT_ALLOCATE))
        return true;
    if (!lp_memory_stats_compute(trace, filter, LP_MEMORY_BY_ZONE, 0, false, &stats))
        return false;
    bool measured = add_peaks(trace, stats.pools, stats.pool_count, false, run) &&
                    add_peaks(trace, stats.sites, stats.site_count, true, run);
    lp_memory_stats_free(&stats);
    return measured;
}

bool lp_measure(lapse_trace *trace, const lp_measuring *request, lp_measurement *run) {
    const lp_filter *filter = &request->filter;
    const char *step = lp_property(trace, 0, "timer_resolution_ns");
    *run =
        (lp_measurement){.calls = LP_RECORDS_OF(uint64_t, lp_measured_call),
                         .uses_switches = request->uses_switches,
                         .length_ns = (double)LP_MIN(filter->to, lapse_trace_get_info(trace)->end) -
                                      (double)LP_MAX(filter->from, 0),
                         .clock_step_ns = step ? fmax(strtod(step, NULL), 0) : 0};
    lp_frame_edges edges = {0};
    bool measured =
        measure_frames(trace, request, &edges, run) && lp_measure_zones(trace, filter, &edges, run);
    /* Whoever names zones asks about nothing else. */
    if (filter->names.count)
        run->amount_count = 0;
    else
        measured =
            measured && measure_functions(trace, filter, run) && measure_memory(trace, filter, run);
    if (!measured)
        lp_measurement_free(run);
    return measured;
}

void lp_measurement_free(lp_measurement *run) {
    for (size_t i = 0; i < run->zone_count; i++) {
        lp_durations_free(&run->zones[i].durations);
        free(run->zones[i].by_call.slices);
        free(run->zones[i].by_frame.slices);
    }
    free(run->zones);
    lp_records_free(&run->calls);
    free(run->amounts);
    lp_text_pool_free(run->texts);
    *run = (lp_measurement){0};
}
