/* A zone's calls through one run, summed in slices of so many calls or so many frames.
 *
 * Runs that did the same work have the same work in the same slice, so comparing slice with slice
 * leaves out how much the calls differ among themselves. Where the work differs, that difference
 * shows as noise. Widths are powers of two, so that any two series have a width in common. */
#ifndef LAPSE_COMPARE_MEASURE_SERIES_H
#define LAPSE_COMPARE_MEASURE_SERIES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LP_MOST_SLICES 1024

/* Times leave out waiting, where the run was measured by its switches. */
typedef struct lp_slice {
    double calls, ns;
    double own_ns; /* without its children */
    float blocked_ns;
    float shortest_ns, longest_ns; /* of one call */
} lp_slice;

typedef struct lp_series {
    lp_slice *slices; /* from malloc */
    uint64_t units;   /* calls or frames */
    unsigned shift;   /* a slice has 1 << shift of them */
} lp_series;

/* The least with which so many units need at most `most_slices`. */
unsigned lp_series_shift(uint64_t units, size_t most_slices);
/* False if memory runs out. */
bool lp_series_create(lp_series *series, uint64_t units, size_t most_slices);

static inline size_t lp_count_slices(uint64_t units, unsigned shift) {
    return units ? (size_t)((units - 1) >> shift) + 1 : 0;
}

static inline void lp_slice_add(lp_slice *sum, const lp_slice *part) {
    if (part->calls > 0 && (sum->calls == 0 || part->shortest_ns < sum->shortest_ns))
        sum->shortest_ns = part->shortest_ns;
    sum->calls += part->calls;
    sum->ns += part->ns;
    sum->own_ns += part->own_ns;
    sum->blocked_ns += part->blocked_ns;
    sum->longest_ns = part->longest_ns > sum->longest_ns ? part->longest_ns : sum->longest_ns;
}

/* Both add it to `count` slices. The first gives those 1 << shift units each, and leaves out what
 * lies beyond. The second spreads all of it over them evenly. */
void lp_series_align(const lp_series *series, unsigned shift, lp_slice *sums, size_t count);
void lp_series_spread(const lp_series *series, lp_slice *sums, size_t count);

#endif
