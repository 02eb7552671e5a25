/* How much a zone's time may differ between two runs by chance.
 *
 * There is one run on each side, so all that is known of the noise comes from within them: how a
 * zone's calls are spread, and what happened to the other zones. */
#ifndef LAPSE_ANALYSIS_NOISE_H
#define LAPSE_ANALYSIS_NOISE_H

#include "store/store.h"

/* One zone in both runs. */
typedef struct lp_pair {
    lp_site_summary before, after;
} lp_pair;

/* What all the zones together tell of the machine. */
typedef struct lp_machine_noise {
    double *speeds; /* sorted: the change in the fast calls of each zone that does its own work */
    size_t speed_count;
    double interruptions; /* the part of the time that calls lost to long interruptions */
    int64_t clock_step_ns, heaviest_ns;
} lp_machine_noise;

bool lp_machine_noise_measure(const lp_pair *pairs, size_t count, int64_t clock_step_ns,
                              lp_machine_noise *machine);
void lp_machine_noise_free(lp_machine_noise *machine);
/* How much slower the other zones got, as far as that is put down to the machine. Without a pair,
 * how much slower all of them got. Negative for faster. */
double lp_machine_drift(const lp_machine_noise *machine, const lp_pair *except);

/* after / before - 1 */
double lp_relative_change(double before, double after);
/* That of the median call. */
double lp_median_change(const lp_pair *pair);
/* The largest change, in the direction that the zone did change, that could be chance. */
double lp_noise_of(const lp_pair *pair, const lp_machine_noise *machine, bool slower);

#endif
