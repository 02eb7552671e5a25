#ifndef LAPSE_TESTS_FUZZ_OWN_DRAIN_H
#define LAPSE_TESTS_FUZZ_OWN_DRAIN_H

#include "capture/drain/drain.h"

/* Drains this very process, which has two sites, the parameters "speed" and "fog", and a flight
 * recorder. It has no thread. */
lp_drain *fuzz_own_drain(void);

#endif
