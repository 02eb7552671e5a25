/* How much a zone's time may differ between two runs by chance.
 *
 * There is one run on each side, so all that is known of the noise comes from within them: how a
 * zone's calls are spread, and what happened to the other zones. */
#ifndef LAPSE_COMPARE_NOISE_H
#define LAPSE_COMPARE_NOISE_H

#include "store/store.h"

typedef enum lp_compared_run {
    LP_BEFORE,
    LP_AFTER,
    LP_RUNS
} lp_compared_run;

typedef struct lp_zone_in_run {
    lp_durations durations;
    int64_t total_ns, self_ns;
} lp_zone_in_run;

/* One zone in both runs. */
typedef struct lp_pair {
    lp_zone_in_run runs[LP_RUNS];
} lp_pair;

/* What all the zones together tell of the machine. */
typedef struct lp_machine_noise {
    double *speeds; /* sorted: the change in the fast calls of each zone that does its own work */
    size_t speed_count;
    double lost[LP_RUNS];             /* time beyond that of fast calls, as a part of it */
    double longest_delay_ns[LP_RUNS]; /* of any call, beyond its zone's median */
    double negligible_ns;             /* a change in a zone's total that says nothing */
    int64_t clock_step_ns;
} lp_machine_noise;

bool lp_machine_noise_measure(const lp_pair *pairs, size_t count, int64_t clock_step_ns,
                              lp_machine_noise *machine);
void lp_machine_noise_free(lp_machine_noise *machine);
/* How much slower most zones got, as far as that is put down to the machine; negative if faster. */
double lp_machine_drift(const lp_machine_noise *machine);

/* after / before - 1 */
double lp_relative_change(double before, double after);
/* That of the median call. */
double lp_median_change(const lp_pair *pair);
/* By how much the zone could be slower in the run `slow` by chance. */
double lp_noise_of(const lp_pair *pair, const lp_machine_noise *machine, lp_compared_run slow);

#endif
