/* Exact percentiles without keeping the durations.
 *
 * A row's histogram tells which bucket holds a percentile, how many zones it has, and the rank in
 * there. A pass over the zones then either lists those few durations, or counts the range in finer
 * cells and keeps the cell with the rank, whichever takes less room. All share a fixed budget, so
 * more rows mean more passes and not more memory; nearly always one pass is enough. */
#include "kinds/zones/stats/rows.h"
#include "query/arithmetic.h"
#include "query/scan.h"

#include <stdatomic.h>
#include <stdlib.h>

#define CELL_BUDGET (2u << 20)
#define FEWEST_CELLS 4
#define PENDING_CELLS 256

typedef struct percentile_search {
    int64_t low, high;    /* the answer is in this range */
    uint64_t count, rank; /* of the durations in the range, and among them, from 1 */
    size_t first_cell, cell_count;
    unsigned shift; /* a cell is this power of two wide */
    bool lists;     /* or else the first cell counts the durations, and the others hold them */
} percentile_search;

/* A search's range as the pass tests it; the width is 0 once the search is over. */
typedef struct window {
    uint64_t low, width;
} window;

/* Where a row's windows are, in rows. Those of a zone whose row is not known yet let all through.
 */
enum {
    UNKNOWN_ROW,
    NO_ROW,
    FIRST_ROW
};

typedef struct exact_pass {
    percentile_search *searches; /* for each row, one for each percentile */
    window *windows;             /* likewise, after two rows' worth for UNKNOWN_ROW and NO_ROW */
    size_t per_row;
    atomic_uint_fast64_t *cells; /* the end of the scan publishes them */
} exact_pass;

/* Cores that counted straight into a busy cell would fight over it. */
typedef struct pending_count {
    size_t cell;
    uint64_t count;
} pending_count;

typedef struct exact_worker {
    lp_row_finder finder;
    const exact_pass *pass;
    /* While the site alone tells the row, on tracks with this key. */
    lp_stats_key key_of_track;
    uint32_t *row_of_site, *row_of_code;
    size_t id_count, codes_capacity;
    pending_count pending[PENDING_CELLS];
} exact_worker;

static percentile_search start_search(const lp_durations *durations, const uint64_t *counts,
                                      double fraction) {
    uint64_t rank = lp_nearest_rank(fraction, durations->count);
    if (rank == 1 || rank == durations->count) {
        int64_t extreme = rank == 1 ? durations->min : durations->max;
        return (percentile_search){.low = extreme, .high = extreme};
    }
    uint32_t at = 0;
    for (; at + 1 < durations->bucket_count && rank > counts[at]; at++)
        rank -= counts[at];
    uint32_t bucket = durations->first_bucket + at;
    return (percentile_search){
        .low = LP_MAX(lp_durations_bucket_start(bucket), durations->min),
        .high = LP_MIN(lp_durations_bucket_start(bucket + 1) - 1, durations->max),
        .count = counts[at],
        .rank = rank};
}

static uint64_t width_of(const percentile_search *candidate) {
    return candidate->low < candidate->high ? (uint64_t)(candidate->high - candidate->low) + 1 : 0;
}

/* Plans a search's next pass within `most` cells, and returns how many it takes. */
static size_t lay_out(percentile_search *open, size_t most) {
    uint64_t width = width_of(open);
    open->lists = open->count < LP_MIN(width, most);
    for (open->shift = 0; width && (width - 1) >> open->shift >= most;)
        open->shift++;
    uint64_t cells = open->lists ? open->count + 1 : width ? ((width - 1) >> open->shift) + 1 : 0;
    return open->cell_count = (size_t)cells;
}

/* Returns the number of cells that the next pass needs. */
static size_t share_out_cells(exact_pass *shared, size_t count) {
    for (size_t most = CELL_BUDGET;; most /= 2) {
        size_t cells = 0;
        for (size_t i = 0; i < count; i++) {
            percentile_search *each = &shared->searches[i];
            each->first_cell = cells;
            cells += lay_out(each, most);
            shared->windows[FIRST_ROW * shared->per_row + i] =
                (window){(uint64_t)each->low, width_of(each)};
        }
        if (cells <= CELL_BUDGET || most == FEWEST_CELLS)
            return cells;
    }
}

static void settle(const exact_pass *shared, pending_count *pending) {
    if (pending->count)
        atomic_fetch_add_explicit(&shared->cells[pending->cell], pending->count,
                                  memory_order_relaxed);
    pending->count = 0;
}

static void count_duration(exact_worker *self, size_t row, int64_t duration) {
    const exact_pass *shared = self->pass;
    for (size_t i = row * shared->per_row; i < (row + 1) * shared->per_row; i++) {
        const percentile_search *open = &shared->searches[i];
        if (!open->cell_count || duration < open->low || duration > open->high)
            continue;
        if (open->lists) {
            atomic_uint_fast64_t *list = &shared->cells[open->first_cell];
            uint64_t listed = atomic_fetch_add_explicit(list, 1, memory_order_relaxed);
            if (listed < open->count)
                atomic_store_explicit(&list[1 + listed], (uint64_t)duration, memory_order_relaxed);
            continue;
        }
        size_t cell = open->first_cell + (size_t)((duration - open->low) >> open->shift);
        pending_count *pending = &self->pending[cell % PENDING_CELLS];
        if (pending->cell != cell)
            settle(shared, pending);
        pending->cell = cell;
        pending->count++;
    }
}

static bool site_decides_row(const exact_worker *self) {
    return !self->finder.by_parent && !self->finder.by_notes;
}

/* The row, or NO_ROW if all of its percentiles are known, as those under 128 ns always are. */
static uint32_t if_searched(const exact_pass *shared, uint32_t row) {
    for (size_t i = 0; i < shared->per_row; i++)
        if (shared->windows[row * shared->per_row + i].width)
            return row;
    return NO_ROW;
}

static LP_OUT_OF_LINE void count_candidate(exact_worker *self, const lp_zone_run *run,
                                           const lp_ended_zone *zone) {
    uint32_t row = self->row_of_code[zone->code];
    if (row == UNKNOWN_ROW)
        row = if_searched(self->pass, NO_ROW + lp_find_row(&self->finder, zone));
    if (site_decides_row(self))
        self->row_of_code[zone->code] = self->row_of_site[run->block->sites[zone->code]] = row;
    if (row != NO_ROW && zone->begin >= run->from && !(zone->flags & LAPSE_ZONE_UNFINISHED))
        count_duration(self, row - FIRST_ROW, zone->end - zone->begin);
}

/* The loop that every zone passes through. Few are in any window. */
static inline void count_zones(exact_worker *self, const lp_zone_run *run, size_t per_row) {
    const window *const windows = self->pass->windows;
    const uint32_t *const row_of_code = self->row_of_code;
    for (const lp_ended_zone *zone = run->first, *end = run->end; zone < end; zone++) {
        uint32_t row = row_of_code[zone->code];
        if (row == NO_ROW)
            continue;
        const window *of_row = windows + row * per_row;
        uint64_t duration = (uint64_t)(zone->end - zone->begin);
        LP_UNROLL
        for (size_t i = 0; i < per_row; i++)
            if (LP_RARELY(duration - of_row[i].low < of_row[i].width)) {
                count_candidate(self, run, zone);
                break;
            }
    }
}

static bool recall_rows(exact_worker *self, const lp_zone_block *block) {
    if (memcmp(&self->key_of_track, &self->finder.key_of_track, sizeof self->key_of_track) != 0) {
        free(self->row_of_site);
        self->row_of_site = NULL;
        self->key_of_track = self->finder.key_of_track;
    }
    if (!self->row_of_site)
        self->row_of_site = calloc(self->id_count, sizeof *self->row_of_site);
    if (!self->row_of_site ||
        !LP_RESERVE(self->row_of_code, self->codes_capacity, block->code_count))
        return false;
    for (size_t code = 0; code < block->code_count; code++)
        self->row_of_code[code] =
            site_decides_row(self) ? self->row_of_site[block->sites[code]] : UNKNOWN_ROW;
    return true;
}

static bool count_run(void *state, const lp_zone_run *run) {
    const size_t usual_per_row = 3;
    exact_worker *self = state;
    if (!lp_row_finder_start(&self->finder, run) || !recall_rows(self, run->block))
        return false;
    if (self->pass->per_row == usual_per_row)
        count_zones(self, run, usual_per_row);
    else
        count_zones(self, run, self->pass->per_row);
    return true;
}

static int compare_cells(const void *left, const void *right, void *context) {
    (void)context;
    uint64_t a = *(const atomic_uint_fast64_t *)left, b = *(const atomic_uint_fast64_t *)right;
    return LP_COMPARE(a, b);
}

static void narrow(percentile_search *open, atomic_uint_fast64_t *cells) {
    cells += open->first_cell;
    if (open->lists) {
        /* A damaged block leaves fewer than the index promised. */
        uint64_t listed = cells[0];
        listed = LP_MIN(listed, open->count);
        lp_sort(cells + 1, (size_t)listed, sizeof *cells, compare_cells, NULL);
        if (listed)
            open->low = (int64_t)cells[LP_MIN(open->rank, listed)];
        open->high = open->low;
        return;
    }
    size_t cell = 0;
    for (; cell + 1 < open->cell_count && open->rank > cells[cell]; cell++)
        open->rank -= cells[cell];
    open->count = cells[cell];
    open->low += (int64_t)cell << open->shift;
    open->high = open->low + LP_MIN(open->high - open->low, ((int64_t)1 << open->shift) - 1);
}

/* Lets through little more than the windows, each of which lies within a bucket. Its lengths are
 * from malloc; null if memory runs out. */
static lp_zone_filter make_zone_filter(const exact_pass *shared, const lp_stats_rows *rows,
                                       size_t id_count) {
    const lp_stats_row *all = rows->records.all;
    uint64_t *lengths = calloc(id_count, sizeof *lengths);
    lp_zone_filter zone_filter = {
        .end_depth = LAPSE_MAX_DEPTH, .shortest = INT64_MAX, .lengths = lengths};
    for (size_t i = 0; lengths && i < rows->records.count * shared->per_row; i++) {
        const percentile_search *open = &shared->searches[i];
        if (open->cell_count) {
            zone_filter.shortest = LP_MIN(zone_filter.shortest, open->low);
            lengths[all[i / shared->per_row].key.site] |=
                lp_length_bit(open->low) | lp_length_bit(open->high);
        }
    }
    return zone_filter;
}

static bool run_pass(const lp_stats_plan *plan, lp_stats_rows *rows, exact_pass *shared,
                     size_t cell_count) {
    exact_worker *workers = calloc(LP_MAX_WORKERS, sizeof *workers);
    if (!workers)
        return false;
    shared->cells = calloc(cell_count, sizeof *shared->cells);
    for (size_t i = 0; i < LP_MAX_WORKERS; i++) {
        workers[i].finder = (lp_row_finder){.plan = plan, .rows = rows};
        workers[i].pass = shared;
        workers[i].id_count = (size_t)lapse_trace_get_info(plan->trace)->last_id + 1;
    }
    lp_site_choice choice = lp_stats_choice(plan);
    lp_zone_filter zone_filter = make_zone_filter(shared, rows, workers->id_count);
    choice.zone_filter = plan->request->groups & LP_BY_PARENT ? NULL : &zone_filter;
    lp_scan scan = {.filter = &plan->request->filter,
                    .choice = &choice,
                    .visit = count_run,
                    .states = workers,
                    .state_size = sizeof *workers,
                    .notes = lp_stats_note_detail(plan)};
    bool succeeded = shared->cells && zone_filter.lengths && lp_scan_zones(plan->trace, &scan);
    for (size_t i = 0; i < LP_MAX_WORKERS; i++) {
        for (size_t k = 0; k < PENDING_CELLS; k++)
            settle(shared, &workers[i].pending[k]);
        lp_row_finder_free(&workers[i].finder);
        free(workers[i].row_of_site);
        free(workers[i].row_of_code);
    }
    for (size_t i = 0; succeeded && i < rows->records.count * shared->per_row; i++)
        if (shared->searches[i].cell_count)
            narrow(&shared->searches[i], shared->cells);
    free((void *)zone_filter.lengths);
    free(shared->cells);
    free(workers);
    return succeeded;
}

bool lp_stats_refine(const lp_stats_plan *plan, lp_stats_rows *rows) {
    lp_stats_row *all = rows->records.all;
    size_t per_row = plan->request->fraction_count, count = rows->records.count * per_row;
    exact_pass shared = {.searches = calloc(count + 1, sizeof(percentile_search)),
                         .windows = calloc(count + FIRST_ROW * per_row + 1, sizeof(window)),
                         .per_row = per_row};
    bool succeeded = shared.searches && shared.windows;
    if (succeeded)
        shared.windows[UNKNOWN_ROW].width = UINT64_MAX;
    uint64_t room[LP_DURATION_BUCKETS];
    for (size_t row = 0; succeeded && row < rows->records.count; row++) {
        const lp_durations *durations = &all[row].summary.durations;
        const uint64_t *counts = lp_durations_counts(durations, room);
        for (size_t i = 0; i < per_row; i++)
            shared.searches[row * per_row + i] =
                start_search(durations, counts, plan->request->fractions[i]);
    }
    for (size_t cells; succeeded && (cells = share_out_cells(&shared, count)) > 0;)
        succeeded = run_pass(plan, rows, &shared, cells);
    for (size_t i = 0; succeeded && i < count; i++)
        all[i / per_row].percentiles[i % per_row] = shared.searches[i].low;
    free(shared.searches);
    free(shared.windows);
    return succeeded;
}
