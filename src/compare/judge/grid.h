/* One row's slices from all runs side by side, and the evidence that they give of each aspect. */
#ifndef LAPSE_COMPARE_JUDGE_GRID_H
#define LAPSE_COMPARE_JUDGE_GRID_H

#include "compare/judge/comparison.h"

/* A hitch is seen if one column in so many has it. */
#define LP_HITCH_RARITY 40

/* It is large, so allocate it; only what a row needs is touched. */
typedef struct lp_grid {
    size_t before, count;      /* of the runs that have the row */
    size_t runs[LP_MOST_RUNS]; /* which those are */
    size_t columns;
    bool is_by_frame;
    bool is_even;  /* a column stands for as much in every run */
    bool is_burst; /* its calls are all within a few frames */
    bool is_apart, has_waits, lacks_calls;

    /* From lp_grid_calls on. Times of calls are logarithms, and only full columns have any. */
    size_t full[LP_MOST_SLICES], full_count; /* the columns that have calls in every run */
    double logs[LP_MOST_RUNS][LP_MOST_SLICES], weights[LP_MOST_SLICES]; /* by place among those */
    double usual[LP_MOST_SLICES];      /* what the work in a column adds to a call */
    double levels[LP_MOST_RUNS];       /* and what a run does, where nothing disturbed it */
    double middles[LP_MOST_RUNS];      /* the same in its median column */
    double unsteadiness[LP_MOST_RUNS]; /* how far above the level its slower columns are */
    double effective_columns;          /* as many equal ones would be as telling */
    double call_ns;                    /* the earlier side's mean */

    lp_slice slices[LP_MOST_RUNS][LP_MOST_SLICES];
    lp_weighted room[LP_MOST_SLICES];
} lp_grid;

/* For a row that both sides have. It matches calls if every run made the same ones in one order,
 * or else frames, or else parts of the runs. */
void lp_grid_fill(lp_grid *grid, const lp_comparing *comparing, const lp_row_facts *facts);

/* Gives the calls of a column the same time in children in every run, so that only the zone's own
 * code differs. */
void lp_grid_hold_children(lp_grid *grid);

/* Makes all calls of a slice like its shortest, which is the likeliest to have had no waits. */
void lp_grid_take_shortest(lp_grid *grid);

/* Each sets the question's runs, values and batches, and zeroes the rest. The first must be called
 * before the others. */
void lp_grid_calls(lp_grid *grid, lp_question *question);
void lp_grid_counts(const lp_grid *grid, lp_question *question);
void lp_grid_totals(const lp_grid *grid, lp_question *question);
/* Returns the part of a later call that is blocked. */
double lp_grid_blocking(const lp_grid *grid, lp_question *question);
/* These values are nanoseconds: by how much the longest call exceeds the usual one in the worst
 * fortieth of the columns. Returns how long the usual one is, or 0 if there are too few to tell. */
double lp_grid_hitches(lp_grid *grid, lp_question *question);

/* Adds to these a run's time if none of its calls had been interrupted, and its real time. */
void lp_grid_steady_time(const lp_grid *grid, size_t run, double *steady_ns, double *real_ns);

#endif
