/* The pool that lets a program be sampled though it has none: see lp_drain_add_stand_in. */
#ifndef LAPSE_RECORD_STAND_IN_H
#define LAPSE_RECORD_STAND_IN_H

#include "capture/pool/pool.h"

/* Makes it from the environment, which the program will inherit. Its base stays null if that asks
 * for neither samples nor switches. Returns 0 or an errno value. */
int lp_make_stand_in(lp_os_mapping *mapping);

#endif
