/* All that a comparison needs of one run. It holds no pointer into the trace, so any number of runs
 * can be compared with one trace open at a time. Its size follows the sites, not the zones. */
#ifndef LAPSE_COMPARE_MEASURE_MEASUREMENT_H
#define LAPSE_COMPARE_MEASURE_MEASUREMENT_H

#include "common/containers.h"
#include "compare/measure/series.h"
#include "index/durations.h"

/* A row of `lapse stats`. */
typedef struct lp_measured_zone {
    lapse_definition site; /* its id is that in the run's trace */
    lapse_text name, place;
    lp_durations durations;
    int64_t total_ns, self_ns; /* these three have elapsed time */

    double ns, own_ns; /* as in the slices: with and without its children */
    double blocked_ns;
    lp_series by_call, by_frame;
    bool is_chosen;       /* by the filter's names; the others only tell of the machine */
    bool is_apart;        /* from the processor and its speed: on a GPU, or on a lane */
    bool is_on_one_track; /* so its calls come in the same order in every run */
    bool has_waits;       /* they are not known, and so not left out */
    bool lacks_calls;     /* some were lost or discarded */
} lp_measured_zone;

/* The time of a zone directly inside another. Both are indices. */
typedef struct lp_measured_call {
    uint32_t parent, child;
    double ns, calls;
} lp_measured_call;

typedef enum lp_amount_kind {
    LP_FRAME_TIME,   /* a percentile */
    LP_SAMPLED_TIME, /* a function's own */
    LP_PEAK_MEMORY   /* a pool's */
} lp_amount_kind;

/* One number of a run that is not about a zone. */
typedef struct lp_amount {
    lp_amount_kind kind;
    lapse_text name;
    lapse_text part; /* if not empty, it is only this zone's part of that pool's peak */
    double value;
    double error;     /* its standard error, as a part of it */
    double inclusive; /* a function's time with what it called */
    double fraction;  /* a percentile's, from 0 to 1 */
} lp_amount;

typedef struct lp_measurement {
    lp_measured_zone *zones;
    size_t zone_count;
    lp_records calls; /* of lp_measured_call */
    lp_amount *amounts;
    size_t amount_count, amount_capacity;

    bool uses_switches;
    uint64_t frames;     /* 0 if there are too few to go by */
    double frame_ns;     /* the median */
    double frame_spread; /* the logarithm of their p90 over their p25 */
    double length_ns;    /* of the part of the trace that was measured */
    double preempted_ns; /* within zones */
    double sampled_ns;   /* in all */
    double sample_ns;    /* what one stands for, on average */
    double clock_step_ns;
    lp_text_pool *texts;
} lp_measurement;

#endif
