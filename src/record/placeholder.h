/* The pool that lets a program be sampled though it has none: see lp_drain_add_placeholder. */
#ifndef LAPSE_RECORD_PLACEHOLDER_H
#define LAPSE_RECORD_PLACEHOLDER_H

#include "capture/pool/pool.h"

/* Both return 0 or an errno value. */
int lp_make_placeholder_with(lp_os_mapping *mapping, const lp_settings *settings);
/* Makes it from the environment, which the program will inherit. Its base stays null if that asks
 * for neither samples nor switches. */
int lp_make_placeholder(lp_os_mapping *mapping);

#endif
