#include "compare/judge/grid.h"

#include <math.h>

/* A machine only ever adds time, so a run's level is that of its faster columns. */
#define FAST_COLUMNS 0.15
#define SLOW_COLUMNS 0.75
/* What is longer than in another run by more than this, as a logarithm, was interrupted. */
#define INTERRUPTED 0.4
#define FEWEST_HITCHES 2
#define EVEN_ENOUGH 1.1

/* ---- Filling ---- */

typedef struct extent {
    uint64_t fewest, most; /* units */
    size_t fewest_slices;
    unsigned shift;
} extent;

static const lp_series *series_of(const lp_row_member *member, bool by_frame) {
    return by_frame ? &member->zone->by_frame : &member->zone->by_call;
}

static extent extent_of(const lp_row_member *first, const lp_row_member *end, bool by_frame) {
    extent all = {.fewest = UINT64_MAX, .fewest_slices = LP_MOST_SLICES};
    for (; first < end; first++) {
        const lp_series *series = series_of(first, by_frame);
        all = (extent){LP_MIN(all.fewest, series->units), LP_MAX(all.most, series->units),
                       LP_MIN(all.fewest_slices, lp_count_slices(series->units, series->shift)),
                       LP_MAX(all.shift, series->shift)};
    }
    return all;
}

static bool is_full(const lp_grid *grid, size_t column) {
    for (size_t run = 0; run < grid->count; run++)
        if (grid->slices[run][column].calls == 0)
            return false;
    return true;
}

/* Returns how many columns have calls in every run. Of runs with unequal numbers of frames, it
 * takes those that all have. */
static size_t fill(lp_grid *grid, const lp_row_member *first, const lp_row_member *end,
                   bool by_frame) {
    extent all = extent_of(first, end, by_frame);
    bool is_equal = all.fewest == all.most, is_aligned = is_equal || by_frame;
    grid->is_by_frame = by_frame;
    grid->is_even = is_aligned || (double)all.most <= EVEN_ENOUGH * (double)all.fewest;
    grid->columns = is_equal   ? lp_count_slices(all.fewest, all.shift)
                    : by_frame ? (size_t)((LP_MAX(all.fewest, 1) - 1) >> all.shift)
                               : all.fewest_slices;
    for (size_t run = 0; run < grid->count; run++) {
        memset(grid->slices[run], 0, grid->columns * sizeof(lp_slice));
        for (; first < end && first->run == grid->runs[run]; first++)
            if (is_aligned)
                lp_series_align(series_of(first, by_frame), all.shift, grid->slices[run],
                                grid->columns);
            else
                lp_series_spread(series_of(first, by_frame), grid->slices[run], grid->columns);
    }
    size_t full = 0;
    for (size_t column = 0; column < grid->columns; column++)
        full += is_full(grid, column);
    return full;
}

void lp_grid_fill(lp_grid *grid, const lp_comparing *comparing, const lp_row_facts *facts) {
    const lp_row_member *first = comparing->members + facts->first;
    const lp_row_member *end = comparing->members + facts->end;
    bool is_in_order = true;
    grid->before = facts->runs[0];
    grid->count = 0;
    grid->is_apart = grid->has_waits = grid->lacks_calls = false;
    for (const lp_row_member *member = first; member < end; member++) {
        if (member == first || member->run != member[-1].run)
            grid->runs[grid->count++] = member->run;
        is_in_order &= member->zone->is_on_one_track;
        grid->is_apart |= member->zone->is_apart;
        grid->has_waits |= member->zone->has_waits;
        grid->lacks_calls |= member->zone->lacks_calls;
    }
    extent calls = extent_of(first, end, false);
    size_t frames = fill(grid, first, end, true);
    grid->is_burst = grid->columns >= 2 * LP_BATCHES && frames < LP_BATCHES / 2;
    if ((is_in_order && calls.fewest == calls.most) ||
        frames < LP_MIN(LP_BATCHES, calls.fewest_slices))
        fill(grid, first, end, false);
}

void lp_grid_hold_children(lp_grid *grid) {
    for (size_t column = 0; column < grid->columns; column++) {
        double inside[LP_MOST_RUNS];
        if (!is_full(grid, column))
            continue;
        for (size_t run = 0; run < grid->before; run++) {
            const lp_slice *slice = &grid->slices[run][column];
            inside[run] = fmax(slice->ns - slice->own_ns, 0) / slice->calls;
        }
        double usual = lp_real_median(inside, grid->before);
        for (size_t run = 0; run < grid->count; run++) {
            lp_slice *slice = &grid->slices[run][column];
            slice->ns = slice->own_ns + slice->calls * usual;
        }
    }
}

void lp_grid_take_shortest(lp_grid *grid) {
    for (size_t run = 0; run < grid->count; run++)
        for (lp_slice *slice = grid->slices[run]; slice < grid->slices[run] + grid->columns;
             slice++)
            slice->ns = slice->calls * slice->shortest_ns;
}

/* ---- Evidence ---- */

static lp_evidence *start(const lp_grid *grid, lp_question *question) {
    lp_evidence *evidence = &question->evidence;
    evidence->before = grid->before;
    evidence->count = grid->count;
    evidence->has_batches = true;
    evidence->expected = evidence->bias = 0;
    memset(evidence->doubts, 0, sizeof evidence->doubts);
    memcpy(question->runs, grid->runs, grid->count * sizeof *grid->runs);
    question->follows_machine = question->is_level = false;
    question->risk = question->least = 0;
    return evidence;
}

static size_t batch_start(const lp_grid *grid, size_t batch) {
    return grid->columns * batch / LP_BATCHES;
}

/* A column weighs as its least time, since more may be an interruption. */
static void take_logarithms(lp_grid *grid) {
    double sum = 0, squares = 0;
    grid->full_count = 0;
    for (size_t column = 0; column < grid->columns; column++) {
        if (!is_full(grid, column))
            continue;
        size_t place = grid->full_count++;
        double weight = INFINITY;
        for (size_t run = 0; run < grid->count; run++) {
            const lp_slice *slice = &grid->slices[run][column];
            grid->logs[run][place] = log(fmax(slice->ns / slice->calls, 1));
            weight = fmin(weight, fmax(slice->ns, 1));
        }
        grid->full[place] = column;
        grid->weights[place] = weight;
        sum += weight;
        squares += weight * weight;
    }
    grid->effective_columns = sum * sum / squares;
}

/* Of the full columns from `first` up to `end`; NaN if there are none. */
static double level_of(lp_grid *grid, size_t run, size_t first, size_t end, double fraction) {
    for (size_t i = first; i < end; i++)
        grid->room[i - first] =
            (lp_weighted){grid->logs[run][i] - grid->usual[i], grid->weights[i]};
    return end > first ? lp_weighted_quantile(grid->room, end - first, fraction) : NAN;
}

/* How each run's column differs from its fast ones. Returns how many were not interrupted, and
 * gives only those. */
static size_t find_strays(const lp_grid *grid, size_t place, double *strays) {
    double least = INFINITY;
    size_t count = 0;
    for (size_t run = 0; run < grid->count; run++)
        least = fmin(least, grid->logs[run][place] - grid->levels[run]);
    for (size_t run = 0; run < grid->count; run++)
        if ((strays[count] = grid->logs[run][place] - grid->levels[run]) <= least + INTERRUPTED)
            count++;
    return count;
}

/* The part of the differences between columns that all runs have, and that is therefore the work's.
 * It is their intraclass correlation, with outliers held to a few times the usual size. */
static double share_of_work(lp_grid *grid) {
    double between = 0, within = 0, strays[LP_MOST_RUNS];
    for (size_t i = 0; i < grid->full_count; i++)
        grid->room[i] = (lp_weighted){grid->usual[i], grid->weights[i]};
    double centre = lp_weighted_quantile(grid->room, grid->full_count, 0.5);
    for (size_t i = 0; i < grid->full_count; i++)
        grid->room[i].value = fabs(grid->room[i].value - centre);
    double most = 2 * lp_weighted_quantile(grid->room, grid->full_count, 0.75);
    for (size_t i = 0; i < grid->full_count; i++) {
        double sum = 0, squares = 0;
        size_t count = find_strays(grid, i, strays);
        if (count < 2)
            continue;
        double runs = (double)count;
        for (size_t run = 0; run < count; run++) {
            double stray = fmax(fmin(strays[run] - centre, most), -most);
            sum += stray;
            squares += stray * stray;
        }
        between += grid->weights[i] * sum * sum / runs;
        within += grid->weights[i] * (squares - sum * sum / runs) / (runs - 1);
    }
    return between > within ? 1 - within / between : 0;
}

static void find_usual(lp_grid *grid) {
    double strays[LP_MOST_RUNS];
    for (size_t run = 0; run < grid->count; run++)
        grid->levels[run] = level_of(grid, run, 0, grid->full_count, FAST_COLUMNS);
    for (size_t i = 0; i < grid->full_count; i++)
        grid->usual[i] = lp_real_median(strays, find_strays(grid, i, strays));
}

/* Matching takes the work out, but it also hands a part of each run's noise to the others. So it
 * goes only as far as the runs agree. */
static void find_levels(lp_grid *grid) {
    memset(grid->usual, 0, grid->full_count * sizeof *grid->usual);
    find_usual(grid);
    double share = share_of_work(grid);
    for (size_t i = 0; i < grid->full_count; i++)
        grid->usual[i] *= share;
    for (size_t run = 0; run < grid->count; run++) {
        grid->levels[run] = level_of(grid, run, 0, grid->full_count, FAST_COLUMNS);
        grid->middles[run] = level_of(grid, run, 0, grid->full_count, 0.5);
        grid->unsteadiness[run] =
            level_of(grid, run, 0, grid->full_count, SLOW_COLUMNS) - grid->levels[run];
    }
}

static lp_slice sum_of(const lp_grid *grid, size_t run, size_t first, size_t end) {
    lp_slice sum = {0};
    for (size_t column = first; column < end; column++)
        lp_slice_add(&sum, &grid->slices[run][column]);
    return sum;
}

void lp_grid_calls(lp_grid *grid, lp_question *question) {
    lp_evidence *evidence = start(grid, question);
    question->is_level = true;
    take_logarithms(grid);
    find_levels(grid);
    grid->call_ns = 0;
    for (size_t run = 0; run < grid->count; run++) {
        evidence->values[run] = grid->levels[run];
        evidence->doubts[run] =
            LP_DOUBT_OF_UNSTEADINESS * fmin(grid->unsteadiness[run], INTERRUPTED);
        for (size_t batch = 0, first = 0, end = 0; batch < LP_BATCHES; batch++, first = end) {
            while (end < grid->full_count && grid->full[end] < batch_start(grid, batch + 1))
                end++;
            evidence->batches[run][batch] = level_of(grid, run, first, end, FAST_COLUMNS);
        }
        lp_slice all = sum_of(grid, run, 0, grid->columns);
        grid->call_ns +=
            run < grid->before ? fmax(all.ns / all.calls, 1) / (double)grid->before : 0;
    }
}

/* A batch gets its run's value, and by how much it is more than an even part of the sum. */
static void add_sums(const lp_grid *grid, bool of_calls, lp_question *question) {
    lp_evidence *evidence = start(grid, question);
    for (size_t run = 0; run < grid->count; run++) {
        lp_slice all = sum_of(grid, run, 0, grid->columns);
        double whole = fmax(of_calls ? all.calls : all.ns, 1);
        evidence->values[run] = log(whole);
        for (size_t batch = 0; batch < LP_BATCHES; batch++) {
            lp_slice part =
                sum_of(grid, run, batch_start(grid, batch), batch_start(grid, batch + 1));
            evidence->batches[run][batch] =
                log(whole) + LP_BATCHES * (of_calls ? part.calls : part.ns) / whole - 1;
        }
    }
}

void lp_grid_counts(const lp_grid *grid, lp_question *question) {
    add_sums(grid, true, question);
}

void lp_grid_totals(const lp_grid *grid, lp_question *question) {
    add_sums(grid, false, question);
    /* A sum has all that disturbed its run. That is no doubt if all of a side's runs have it. */
    for (size_t run = 0; run < grid->count; run++) {
        size_t first = run < grid->before ? 0 : grid->before,
               end = first ? grid->count : grid->before;
        double least = end - first > 1 ? INFINITY : 0;
        for (size_t other = first; other < end; other++)
            least = fmin(least, grid->unsteadiness[other]);
        question->evidence.doubts[run] = 0.7 * (grid->unsteadiness[run] - least / 2);
    }
}

double lp_grid_blocking(const lp_grid *grid, lp_question *question) {
    lp_evidence *evidence = start(grid, question);
    double share = 0;
    for (size_t run = 0; run < grid->count; run++) {
        lp_slice all = sum_of(grid, run, 0, grid->columns);
        double blocked = all.blocked_ns / all.calls, whole = grid->call_ns + blocked;
        evidence->values[run] = log(whole);
        share += run < grid->before ? 0 : blocked / whole / (double)(grid->count - grid->before);
        for (size_t batch = 0; batch < LP_BATCHES; batch++) {
            lp_slice part =
                sum_of(grid, run, batch_start(grid, batch), batch_start(grid, batch + 1));
            evidence->batches[run][batch] =
                part.calls > 0 ? log(whole) + (part.blocked_ns / part.calls - blocked) / whole
                               : NAN;
        }
    }
    return share;
}

/* The lesser of the two sides', so that a hitch in the same place of every later run stands out. */
static double usual_longest(const lp_grid *grid, size_t column, const double *scales) {
    double longest[LP_MOST_RUNS];
    for (size_t run = 0; run < grid->count; run++)
        longest[run] = grid->slices[run][column].longest_ns / scales[run];
    return fmin(lp_real_median(longest, grid->before),
                lp_real_median(longest + grid->before, grid->count - grid->before));
}

double lp_grid_hitches(lp_grid *grid, lp_question *question) {
    lp_evidence *evidence = start(grid, question);
    evidence->has_batches = false;
    size_t count = grid->full_count;
    if (!grid->is_even || count < LP_HITCH_RARITY)
        return 0;
    double usual[LP_MOST_SLICES], scales[LP_MOST_RUNS];
    for (size_t run = 0; run < grid->count; run++)
        scales[run] = exp(grid->middles[run] - grid->middles[0]);
    for (size_t i = 0; i < count; i++)
        usual[i] = usual_longest(grid, grid->full[i], scales);
    double rank = fmax(FEWEST_HITCHES, floor((double)count / LP_HITCH_RARITY));
    for (size_t run = 0; run < grid->count; run++) {
        for (size_t i = 0; i < count; i++)
            grid->room[i] = (lp_weighted){
                grid->slices[run][grid->full[i]].longest_ns - usual[i] * scales[run], 1};
        evidence->values[run] =
            fmax(lp_weighted_quantile(grid->room, count, 1 - (rank - 0.5) / (double)count), 0);
        evidence->doubts[run] = grid->unsteadiness[run] / 2;
    }
    for (size_t i = 0; i < count; i++)
        grid->room[i] = (lp_weighted){usual[i], 1};
    return fmax(lp_weighted_quantile(grid->room, count, 0.5), 1);
}

void lp_grid_steady_time(const lp_grid *grid, size_t run, double *steady_ns, double *real_ns) {
    for (size_t i = 0; i < grid->full_count; i++) {
        const lp_slice *slice = &grid->slices[run][grid->full[i]];
        double least = INFINITY;
        for (size_t other = 0; other < grid->count; other++)
            least = fmin(least, grid->logs[other][i] - grid->middles[other]);
        *steady_ns += slice->calls * exp(least + grid->middles[run]);
        *real_ns += slice->ns;
    }
}
