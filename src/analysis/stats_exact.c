/* Exact percentiles without keeping the durations.
 *
 * A row's histogram tells which bucket holds a percentile, and its rank in there. Each pass over
 * the zones counts that range in finer cells and keeps the cell with the rank, until the range is
 * one nanosecond wide. The cells share a fixed budget, so more rows mean more passes and not more
 * memory; for a few hundred rows of zones under a millisecond, one pass is enough. */
#include "analysis/arithmetic.h"
#include "analysis/scan.h"
#include "analysis/stats_rows.h"

#include <stdatomic.h>
#include <stdlib.h>

#define CELL_BUDGET (2u << 20)
#define FEWEST_CELLS 4

typedef struct search {
    int64_t low, high; /* the answer is in this range */
    uint64_t rank;     /* among the durations in the range, from 1 */
    unsigned shift;    /* a cell is this power of two wide */
    size_t first_cell;
} search;

typedef struct pass {
    lp_stats_rows *rows;
    search *searches; /* for each row, one for each percentile */
    size_t per_row;
    atomic_uint_fast64_t *cells; /* only counted into; the end of the scan publishes them */
} pass;

typedef struct worker {
    _Alignas(64) lp_row_finder finder;
    const pass *pass;
} worker;

static search start_search(const lp_durations *durations, double fraction) {
    uint64_t rank = lp_nearest_rank(fraction, durations->count);
    if (rank == 1 || rank == durations->count) {
        int64_t extreme = rank == 1 ? durations->min : durations->max;
        return (search){.low = extreme, .high = extreme};
    }
    uint64_t room[LP_DURATION_BUCKETS];
    const uint64_t *counts = lp_durations_counts(durations, room);
    uint32_t bucket = 0;
    for (; bucket + 1 < durations->bucket_count && rank > counts[bucket]; bucket++)
        rank -= counts[bucket];
    bucket += durations->first_bucket;
    int64_t low = lp_durations_bucket_start(bucket), next = lp_durations_bucket_start(bucket + 1);
    return (search){LP_MAX(low, durations->min), LP_MIN(next - 1, durations->max), rank, 0, 0};
}

static size_t cells_of(const search *open) {
    return (size_t)((uint64_t)(open->high - open->low) >> open->shift) + 1;
}

static bool is_open(const search *candidate) {
    return candidate->low < candidate->high;
}

/* Returns the number of cells that the next pass needs. */
static size_t share_out_cells(search *searches, size_t count) {
    size_t open = 0, cells = 0;
    for (size_t i = 0; i < count; i++)
        open += is_open(&searches[i]);
    for (size_t i = 0; open && i < count; i++) {
        if (!is_open(&searches[i]))
            continue;
        searches[i].shift = 0;
        while (cells_of(&searches[i]) > LP_MAX(CELL_BUDGET / open, FEWEST_CELLS))
            searches[i].shift++;
        searches[i].first_cell = cells;
        cells += cells_of(&searches[i]);
    }
    return cells;
}

static bool count_zone(void *state, const lp_scanned_zone *scanned) {
    worker *self = state;
    const pass *shared = self->pass;
    const lapse_zone *zone = scanned->zone;
    const lp_stats_row *row = lp_find_row(&self->finder, shared->rows, zone, false);
    if (!row || (zone->flags & LAPSE_ZONE_UNFINISHED))
        return !self->finder.failed;
    int64_t duration = lp_length(zone->begin, zone->end);
    size_t index = (size_t)(row - (const lp_stats_row *)shared->rows->records.all);
    for (size_t i = index * shared->per_row; i < (index + 1) * shared->per_row; i++) {
        const search *wanted = &shared->searches[i];
        if (is_open(wanted) && duration >= wanted->low && duration <= wanted->high) {
            size_t cell = wanted->first_cell + (size_t)((duration - wanted->low) >> wanted->shift);
            atomic_fetch_add_explicit(&shared->cells[cell], 1, memory_order_relaxed);
        }
    }
    return true;
}

static void narrow(search *open, const atomic_uint_fast64_t *cells) {
    size_t cell = 0;
    cells += open->first_cell;
    for (; cell + 1 < cells_of(open) && open->rank > cells[cell]; cell++)
        open->rank -= cells[cell];
    open->low += (int64_t)cell << open->shift;
    open->high = open->low + LP_MIN(open->high - open->low, ((int64_t)1 << open->shift) - 1);
}

static bool run_pass(const lp_stats_plan *plan, pass *shared, size_t cell_count) {
    shared->cells = calloc(cell_count, sizeof *shared->cells);
    worker workers[LP_MAX_WORKERS];
    for (size_t i = 0; i < LP_MAX_WORKERS; i++)
        workers[i] = (worker){.finder.plan = plan, .pass = shared};
    lp_scan scan = {&plan->request->filter, false, count_zone, workers, sizeof *workers};
    bool succeeded = shared->cells && lp_scan_zones(plan->trace, &scan);
    for (size_t i = 0; succeeded && i < shared->rows->records.count * shared->per_row; i++)
        if (is_open(&shared->searches[i]))
            narrow(&shared->searches[i], shared->cells);
    for (size_t i = 0; i < LP_MAX_WORKERS; i++)
        lp_row_finder_free(&workers[i].finder);
    free(shared->cells);
    return succeeded;
}

bool lp_stats_refine(const lp_stats_plan *plan, lp_stats_rows *rows) {
    lp_stats_row *all = rows->records.all;
    size_t per_row = plan->request->fraction_count, count = rows->records.count * per_row;
    pass shared = {rows, calloc(count + 1, sizeof(search)), per_row, NULL};
    if (!shared.searches)
        return false;
    for (size_t i = 0; i < count; i++)
        shared.searches[i] = start_search(&all[i / per_row].summary.durations,
                                          plan->request->fractions[i % per_row]);
    bool succeeded = true;
    for (size_t cells; succeeded && (cells = share_out_cells(shared.searches, count)) > 0;)
        succeeded = run_pass(plan, &shared, cells);
    for (size_t i = 0; i < count; i++)
        all[i / per_row].percentiles[i % per_row] = shared.searches[i].low;
    free(shared.searches);
    return succeeded;
}
