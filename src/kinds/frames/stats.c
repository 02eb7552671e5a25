/* The first pass gives all but the percentiles, which lie between its extremes. Each further pass
 * counts the frames in equal cells of a percentile's range and keeps the cell with its rank, so two
 * such passes settle frames of up to four seconds. */
#include "kinds/frames/stats.h"

#include "common/containers.h"
#include "common/ranking.h"
#include "query/arithmetic.h"

#include <stdlib.h>

#define CELLS 65536

typedef struct frame_summer {
    const lp_frame_question *question;
    lp_frame_stats *stats;
    double mean, squares; /* running, by Welford's method */
    lp_ranking worst;
    bool failed;
} frame_summer;

LP_ORDER(compare_slowest_first, lp_frame, LP_COMPARE(lp_frame_duration(b), lp_frame_duration(a)),
         LP_RISING(end), LP_RISING(number));

static bool add_frame(void *context, const lp_frame *frame) {
    frame_summer *self = context;
    lp_frame_stats *stats = self->stats;
    if (lp_frame_left_out(frame)) {
        if (frame->is_startup)
            stats->startup = *frame;
        stats->interrupted += !frame->is_startup;
        return true;
    }
    int64_t ns = lp_frame_duration(frame), *extremes = stats->percentiles;
    extremes[LP_FRAME_MIN] = stats->count++ ? LP_MIN(extremes[LP_FRAME_MIN], ns) : ns;
    extremes[LP_FRAME_MAX] = LP_MAX(extremes[LP_FRAME_MAX], ns);
    stats->over_budget += ns > self->question->budget_ns;
    lp_accumulate(&stats->total_ns, ns);
    double from_mean = (double)ns - self->mean;
    self->mean += from_mean / (double)stats->count;
    self->squares += from_mean * ((double)ns - self->mean);
    self->failed = self->worst.limit && lp_ranking_wants(&self->worst, frame) &&
                   !lp_ranking_add(&self->worst, (void *)frame);
    return !self->failed;
}

typedef struct frame_search {
    int64_t low, high; /* the percentile is in this range */
    uint64_t rank;     /* among the frames in it, from 1 */
    unsigned shift;    /* a cell is this power of two wide */
    uint64_t cells[CELLS];
} frame_search;

static bool count_in_cells(void *searches, const lp_frame *frame) {
    int64_t ns = lp_frame_duration(frame);
    bool counts = !lp_frame_left_out(frame);
    for (frame_search *open = searches;
         counts && open < (frame_search *)searches + LP_FRAME_PERCENTILES; open++)
        if (ns >= open->low && ns <= open->high)
            open->cells[(ns - open->low) >> open->shift]++;
    return true;
}

/* Both return whether the range still has more than one value. */
static bool lay_out_cells(frame_search *open) {
    for (open->shift = 0; (open->high - open->low) >> open->shift >= CELLS;)
        open->shift++;
    return open->low < open->high;
}

static bool narrow(frame_search *open) {
    size_t last = (size_t)((open->high - open->low) >> open->shift), cell = 0;
    for (; cell < last && open->rank > open->cells[cell]; cell++)
        open->rank -= open->cells[cell];
    memset(open->cells, 0, (last + 1) * sizeof *open->cells);
    open->low += (int64_t)cell << open->shift;
    open->high = open->low + LP_MIN(open->high - open->low, ((int64_t)1 << open->shift) - 1);
    return lay_out_cells(open);
}

static bool find_percentiles(lapse_trace *trace, const lp_frame_question *question,
                             lp_frame_stats *stats) {
    static const double fractions[LP_FRAME_PERCENTILES] = {0, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99, 1};
    frame_search *searches = calloc(LP_FRAME_PERCENTILES, sizeof *searches);
    bool succeeded = searches, is_open = false;
    for (size_t i = 0; succeeded && i < LP_FRAME_PERCENTILES; i++) {
        searches[i].low = stats->percentiles[i == LP_FRAME_MAX ? LP_FRAME_MAX : LP_FRAME_MIN];
        searches[i].high = stats->percentiles[i == LP_FRAME_MIN ? LP_FRAME_MIN : LP_FRAME_MAX];
        searches[i].rank = lp_nearest_rank(fractions[i], stats->count);
        is_open |= lay_out_cells(&searches[i]);
    }
    while (succeeded && is_open) {
        succeeded = lp_frames_visit(trace, question->set, question->from, question->to,
                                    count_in_cells, searches);
        is_open = false;
        for (size_t i = 0; i < LP_FRAME_PERCENTILES; i++)
            is_open |= narrow(&searches[i]);
    }
    for (size_t i = 0; succeeded && i < LP_FRAME_PERCENTILES; i++)
        stats->percentiles[i] = searches[i].low;
    free(searches);
    return succeeded;
}

bool lp_frame_stats_compute(lapse_trace *trace, const lp_frame_question *question,
                            lp_frame_stats *stats) {
    *stats = (lp_frame_stats){0};
    frame_summer self = {question, stats,
                         .worst = {.limit = question->worst,
                                   .element_size = sizeof(lp_frame),
                                   .compare = compare_slowest_first}};
    if (!lp_frames_visit(trace, question->set, question->from, question->to, add_frame, &self) ||
        self.failed || !find_percentiles(trace, question, stats)) {
        lp_ranking_free(&self.worst);
        return false;
    }
    if (stats->count == 0)
        return true;
    lp_ranking_finish(&self.worst);
    stats->worst = self.worst.elements;
    stats->worst_count = self.worst.count;
    stats->mean_ns = lp_round((double)stats->total_ns / (double)stats->count);
    stats->deviation_ns = lp_round(sqrt(self.squares / (double)stats->count));
    return true;
}
